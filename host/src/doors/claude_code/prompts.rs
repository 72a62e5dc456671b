//! Holds a prompt until its reply comes. Each hook is a process of its own, and Stop does not repeat the prompt.

use crate::failure::{Kind, Result};
use crate::home::{self, Home};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;

const VERSION: u32 = 1;
/// A prompt this old belongs to a conversation that was killed.
const ABANDONED: Duration = Duration::from_secs(6 * 3600);

#[derive(Deserialize)]
pub struct Held {
    version: u32,
    pub caller: Value,
    pub text: String,
    /// The ids of the memories that went with it.
    #[serde(default)]
    pub recalled: Vec<String>,
    #[serde(skip)]
    path: PathBuf,
}

impl Held {
    fn read(path: PathBuf) -> Option<Self> {
        let held: Self = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        (held.version == VERSION).then_some(Self { path, ..held })
    }

    /// One that stays is delivered again, which changes nothing.
    pub fn release(self) {
        let _ = std::fs::remove_file(self.path);
    }
}

/// Names the files of one conversation.
fn prefix(caller: &Value) -> String {
    format!("{:.16}-", crate::encoding::sha256(caller.to_string().as_bytes()))
}

/// A prompt has a file of its own, so one that could not be delivered is not overwritten by the next.
pub fn hold(home: &Home, caller: &Value, text: &str, recalled: &[&str]) -> Result<()> {
    let path = home.prompts().join(format!("{}{}.json", prefix(caller), crate::capabilities::now()));
    let held = json!({"version": VERSION, "caller": caller, "text": text, "recalled": recalled});
    home::write_private(&path, held.to_string().as_bytes())
        .map_err(|error| Kind::Storage.because(format!("cannot write {}: {error}", path.display())))
}

/// A conversation's latest prompt.
pub fn of(home: &Home, caller: &Value) -> Option<Held> {
    unanswered(home, caller).into_iter().rfind(|held| held.caller == *caller)
}

/// The prompts of a conversation, oldest first, and those that others have abandoned.
pub fn unanswered(home: &Home, caller: &Value) -> Vec<Held> {
    let (files, prefix) = (std::fs::read_dir(home.prompts()).into_iter().flatten().flatten(), prefix(caller));
    let age = |file: &std::fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    let due =
        files.filter(|file| file.file_name().to_string_lossy().starts_with(&prefix) || age(file) > Some(ABANDONED));
    let mut paths: Vec<_> = due.map(|file| file.path()).collect();
    paths.sort();
    paths.into_iter().filter_map(Held::read).collect()
}
