//! Where assistants and other memory systems keep what could be imported.

use super::{conversations, entries};
use crate::agents::Agent;
use crate::openclaw::Installed;
use serde::Serialize;
use std::path::PathBuf;

#[derive(Serialize)]
pub struct Found {
    pub what: &'static str,
    pub path: PathBuf,
    /// The program that keeps it, as `setup --target` names it.
    #[serde(skip)]
    pub target: Option<&'static str>,
}

/// It looks at names, and at the start of a file where its name does not tell.
pub fn found(with_conversations: bool) -> Vec<Found> {
    let mut found = of_openclaw(with_conversations);
    let projects = Agent::ClaudeCode.folder().map(|folder| folder.join("projects")).ok();
    let projects =
        projects.filter(|it| with_conversations && !conversations::claude_code::transcripts_in(it).is_empty());
    let target = Some(Agent::ClaudeCode.name());
    found.extend(projects.map(|path| Found { what: "Claude Code's conversations", path, target }));
    found.extend(of_mnemon());
    found
}

fn of_openclaw(with_conversations: bool) -> Vec<Found> {
    let Some(Installed { state, .. }) = Installed::find() else { return Vec::new() };
    let offer = |what, path| Found { what, path, target: Some("openclaw") };
    let mut found = Vec::new();
    let is_backup =
        |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("memory-backup-"));
    let newest = entries(&state.join("memory/backups")).into_iter().rfind(is_backup);
    found.extend(newest.map(|path| offer("the newest backup of an earlier memory plugin", path)));
    if with_conversations && conversations::are_in_state(&state) {
        found.push(offer("OpenClaw's conversations and session-memory files", state));
    }
    found
}

fn of_mnemon() -> Vec<Found> {
    let given = std::env::var_os("MNEMON_DATA_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(root) = given.or_else(|| Some(std::env::home_dir()?.join(".mnemon"))) else { return Vec::new() };
    let stores = entries(&root.join("data")).into_iter().chain([root]).map(|folder| folder.join("mnemon.db"));
    stores.filter(|path| path.is_file()).map(|path| Found { what: "a Mnemon store", path, target: None }).collect()
}
