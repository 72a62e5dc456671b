//! Where an OpenClaw keeps its workspaces and databases, and what MyMem reads there. It never writes to them.

use super::config_file::{ConfigFile, agents, at, expand_home, state_folder, variable};
use crate::sqlite_rows::rows;
use anyhow::{Result, anyhow};
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MAIN_AGENT: &str = "main";
/// OpenClaw's defaults for how much of one file goes into the system prompt, and of `USER.md`.
const PROMPT_CHARS: u64 = 20_000;
const USER_CHARS: u64 = 4000;

/// What OpenClaw's environment says, for the processes that do not have it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    pub config: PathBuf,
    pub state: PathBuf,
    /// From `OPENCLAW_WORKSPACE_DIR`.
    pub workspace: Option<PathBuf>,
}

pub struct Workspace {
    pub agent: String,
    pub is_default: bool,
    pub folder: PathBuf,
    /// `memory.search.extraPaths`, each with its pattern.
    pub extra_paths: Vec<(PathBuf, Option<String>)>,
    /// How many characters of `MEMORY.md` and of `USER.md` go into every system prompt.
    pub prompt_chars: [usize; 2],
}

impl Installed {
    /// The one that OpenClaw would run with here.
    pub fn find() -> Option<Self> {
        let whole = |path: PathBuf| std::path::absolute(&path).unwrap_or(path);
        let workspace = variable("OPENCLAW_WORKSPACE_DIR").map(|folder| whole(expand_home(&folder)));
        Some(Self { config: whole(ConfigFile::find()?), state: whole(expand_home(&state_folder())), workspace })
    }

    pub fn workspaces(&self) -> Result<Vec<Workspace>> {
        let settings = ConfigFile::read(&self.config)?.settings;
        let mut agents = agents(&settings);
        agents.extend(agents.is_empty().then_some((MAIN_AGENT, &Value::Null)));
        let marked = agents.iter().find(|(_, agent)| agent["default"] == true).map(|(id, _)| *id);
        let named = at(&settings, "agents.defaults.systemAgent.agentId").as_str();
        let default = marked.or((agents.len() == 1).then_some(agents[0].0)).or(named).unwrap_or(MAIN_AGENT);
        agents.iter().map(|(id, agent)| self.workspace(&settings, id, agent, *id == default)).collect()
    }

    fn workspace(&self, settings: &Value, id: &str, agent: &Value, is_default: bool) -> Result<Workspace> {
        let id = id.trim().to_lowercase();
        let defaults = at(settings, "agents.defaults");
        let folder = match (path_in(&agent["workspace"])?, path_in(&defaults["workspace"])?) {
            (Some(own), _) => own,
            (None, Some(shared)) if is_default => shared,
            (None, Some(shared)) => shared.join(&id),
            (None, None) if is_default => self.workspace.clone().unwrap_or(self.state.join("workspace")),
            (None, None) => self.state.join(format!("workspace-{id}")),
        };
        let mut extra_paths = Vec::new();
        for entry in [settings, agent].iter().filter_map(|it| at(it, "memory.search.extraPaths").as_array()).flatten() {
            let path = path_in(entry.get("path").unwrap_or(entry))?;
            extra_paths.extend(path.map(|path| (folder.join(path), entry["pattern"].as_str().map(str::to_owned))));
        }
        let setting = |key: &str| agent.get(key).unwrap_or(&defaults[key]);
        let is_always_given = setting("contextInjection").as_str().is_none_or(|mode| mode == "always");
        let chars = if is_always_given { setting("bootstrapMaxChars").as_u64().unwrap_or(PROMPT_CHARS) } else { 0 };
        let prompt_chars = [chars, chars.min(USER_CHARS)].map(|chars| chars as usize);
        Ok(Workspace { agent: id, is_default, folder, extra_paths, prompt_chars })
    }

    /// The files of a workspace that were written in a turn with untrusted content, such as a web page's.
    pub fn untrusted_files(&self, workspace: &Path) -> Result<BTreeSet<String>> {
        let digest =
            ring::digest::digest(&ring::digest::SHA256, workspace.to_string_lossy().replace('\\', "/").as_bytes());
        let query = format!(
            "SELECT value_json FROM plugin_state_entries WHERE plugin_id = 'core:memory-artifact-provenance' \
             AND namespace = 'workspace-files' AND entry_key LIKE '{}:%'",
            hex::encode(digest)
        );
        let entries = read_table(&self.state.join("state/openclaw.sqlite"), "plugin_state_entries", &query)?;
        let untrusted = |entry: Value| {
            let record: Value = serde_json::from_str(entry["value_json"].as_str()?).ok()?;
            record["relativePath"].as_str().filter(|_| record["originClass"] == "untrusted").map(str::to_owned)
        };
        Ok(entries.into_iter().filter_map(untrusted).collect())
    }

    /// The rows of an agent's standing intents that were made after a time, oldest first.
    pub fn intents_since(&self, agent: &str, milliseconds: i64) -> Result<Vec<Value>> {
        let database = self.state.join("agents").join(agent).join("agent/openclaw-agent.sqlite");
        let query = format!("SELECT * FROM standing_intents WHERE created_at > {milliseconds} ORDER BY created_at");
        read_table(&database, "standing_intents", &query)
    }
}

/// A path of the config, with `~` and `${VARIABLE}` filled in.
fn path_in(setting: &Value) -> Result<Option<PathBuf>> {
    let Some(text) = setting.as_str().map(str::trim).filter(|text| !text.is_empty()) else { return Ok(None) };
    let filled = mymem_config::expand(&format!("OpenClaw's path {text:?}"), text, &mymem_config::process_environment);
    Ok(Some(expand_home(&filled.map_err(|problem| anyhow!(problem))?)))
}

/// OpenClaw makes a database and a table only when it first needs them.
fn read_table(database: &Path, table: &str, query: &str) -> Result<Vec<Value>> {
    if !database.is_file() {
        return Ok(Vec::new());
    }
    let read = || {
        let connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        if connection.table_exists(None::<&str>, table)? { rows(&connection, query) } else { Ok(Vec::new()) }
    };
    read().map_err(|error| anyhow!("cannot read {}: {error}", database.display()))
}
