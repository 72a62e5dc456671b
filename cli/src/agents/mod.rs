//! Wires coding agents to MyMem, and unwires them. Only MyMem's own entries in their settings are touched.

mod checks;
mod hooks;
mod json;
mod probe;
mod toml;
mod variables;

pub use checks::checks;
pub use probe::PROBE_EVENT;
pub use variables::variables;

use crate::projects::WORKSPACE_FOLDER;
use crate::settings_file;
use anyhow::{Context, Result};
use mymem_files::Decoded;
use serde::Serialize;
use std::fs;
use std::path::{Path, PathBuf};

const SKILL: &str = include_str!("../../../plugin/skills/mymem/SKILL.md");
/// A skill without this line is the user's own.
const SKILL_MARK: &str = "<!-- `mymem setup` replaces this file unless you delete this line. -->";

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Cursor,
    Codex,
}

/// How an agent starts MyMem: the binary, and the options that go before a command.
pub struct Launch {
    pub binary: String,
    pub options: Vec<String>,
    /// False if the options name an agent, whose one memory then serves every repository.
    pub is_per_project: bool,
    /// The environment variables that the MCP server needs.
    pub variables: Vec<String>,
}

/// MyMem's MCP server, as an agent's settings have it.
struct Server {
    command: String,
    args: Vec<String>,
    env: Vec<(String, String)>,
    /// The variables that the agent passes on, if it filters them.
    passed_variables: Option<Vec<String>>,
}

/// One file that was changed.
#[derive(Serialize)]
pub struct Change {
    pub file: PathBuf,
    pub holds: &'static str,
    pub backup: Option<PathBuf>,
}

/// Gives a file's text with MyMem's entries, or without them when there is no launch. Blank means no file.
type Editor = fn(&str, Agent, Option<&Launch>) -> Result<String>;

const SERVER: &str = "MCP server";
const HOOKS: &str = "hooks";

impl Agent {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Cursor, Self::Codex];

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::Codex => "codex",
        }
    }

    pub fn is_installed(self) -> bool {
        self.folder().is_ok_and(|folder| folder.is_dir())
    }

    /// Where it keeps its settings and its conversations.
    pub fn folder(self) -> Result<PathBuf> {
        let (moved, name) = match self {
            Self::ClaudeCode => (variable("CLAUDE_CONFIG_DIR"), ".claude"),
            Self::Cursor => (None, ".cursor"),
            Self::Codex => (variable("CODEX_HOME"), ".codex"),
        };
        moved.map_or_else(|| Ok(user_folder()?.join(name)), Ok)
    }

    /// The events that it gets a hook for.
    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::Cursor => {
                &["sessionStart", "beforeSubmitPrompt", "afterAgentResponse", "stop", "preCompact", "sessionEnd"]
            }
            Self::ClaudeCode | Self::Codex => &["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"],
        }
    }

    /// Whether its settings have a hook of MyMem's, or a server that runs on this machine.
    pub fn is_wired(self) -> bool {
        self.server().is_ok_and(|server| server.is_some()) || self.hooks().is_ok_and(|hooks| !hooks.is_empty())
    }

    fn server(self) -> Result<Option<Server>> {
        let file = self.server_file()?;
        let reader = if self == Self::Codex { toml::read_server } else { json::read_server };
        reader(&read(&file)?).with_context(|| format!("cannot read {}", file.display()))
    }

    fn hooks(self) -> Result<Vec<hooks::Hook>> {
        let file = self.hooks_file()?;
        hooks::read(&read(&file)?, self).with_context(|| format!("cannot read {}", file.display()))
    }

    fn server_file(self) -> Result<PathBuf> {
        Ok(match self {
            Self::ClaudeCode => variable("CLAUDE_CONFIG_DIR").map_or_else(user_folder, Ok)?.join(".claude.json"),
            Self::Cursor => self.folder()?.join("mcp.json"),
            Self::Codex => self.folder()?.join("config.toml"),
        })
    }

    fn hooks_file(self) -> Result<PathBuf> {
        Ok(self.folder()?.join(if self == Self::ClaudeCode { "settings.json" } else { "hooks.json" }))
    }

    fn settings(self) -> Result<[(PathBuf, &'static str, Editor); 2]> {
        let server: Editor = if self == Self::Codex { toml::server } else { json::server };
        Ok([(self.server_file()?, SERVER, server), (self.hooks_file()?, HOOKS, hooks::edit)])
    }

    /// Adds MyMem, or removes it when there is no launch. A file that cannot be edited leaves all as they were.
    pub fn wire(self, launch: Option<&Launch>) -> Result<Vec<Change>> {
        let mut edits = Vec::new();
        for (file, holds, editor) in self.settings()? {
            let before = read_for_edit(&file)?;
            let after =
                editor(&before.text, self, launch).with_context(|| format!("{} was left as it is", file.display()))?;
            if after != before.text {
                edits.push((file, holds, before.with_original_mark(&after)));
            }
        }
        let mut changes = Vec::new();
        for (file, holds, text) in edits {
            let backup = write(&file, &text).with_context(|| format!("cannot write {}", file.display()))?;
            changes.push(Change { file, holds, backup });
        }
        let file = self.folder()?.join("skills/mymem/SKILL.md");
        let is_changed =
            update_skill(&file, launch.is_some()).with_context(|| format!("cannot write {}", file.display()))?;
        changes.extend(is_changed.then_some(Change { file, holds: "skill", backup: None }));
        Ok(changes)
    }
}

impl Launch {
    /// Cursor starts a server in the user's home folder, and the others start it where the conversation is.
    fn server_arguments(&self, agent: Agent) -> impl Iterator<Item = &str> {
        let folder = if agent == Agent::Cursor { WORKSPACE_FOLDER } else { "." };
        let project = self.is_per_project.then_some(["--project", folder]);
        self.options.iter().map(String::as_str).chain(["mcp"]).chain(project.into_iter().flatten())
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn user_folder() -> Result<PathBuf> {
    std::env::home_dir().context("this user has no home folder")
}

/// A file that does not exist is blank.
fn read_for_edit(file: &Path) -> Result<Decoded> {
    match settings_file::read(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Decoded::default()),
        outcome => outcome.with_context(|| format!("cannot read {}", file.display())),
    }
}

fn read(file: &Path) -> Result<String> {
    Ok(read_for_edit(file)?.text)
}

/// Gives the backup, if there was something to keep.
fn write(file: &Path, text: &str) -> Result<Option<PathBuf>> {
    let had_content = settings_file::backups(file).next().is_some_and(|backup| backup.exists());
    let is_empty = matches!(text.split_whitespace().collect::<String>().as_str(), "" | "{}" | r#"{"version":1}"#);
    if !file.exists() {
        mymem_files::write_private(file, text.as_bytes())?;
    } else if is_empty && !had_content && !file.is_symlink() {
        fs::remove_file(file)?;
    } else {
        return settings_file::save(file, text).map(Some);
    }
    Ok(None)
}

/// Says whether anything changed.
fn update_skill(file: &Path, is_wanted: bool) -> Result<bool> {
    let before = read(file)?;
    let after = if is_wanted { format!("{SKILL}\n{SKILL_MARK}\n") } else { String::new() };
    if before == after || !(before.is_empty() || before.contains(SKILL_MARK)) {
        return Ok(false);
    }
    if is_wanted {
        mymem_files::write_private(file, after.as_bytes())?;
    } else {
        fs::remove_file(file)?;
        // Only folders that are now empty go.
        file.ancestors().skip(1).take(2).for_each(|folder| drop(fs::remove_dir(folder)));
    }
    Ok(true)
}
