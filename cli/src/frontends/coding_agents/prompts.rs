//! Holds a prompt until its reply comes. Each hook is a process of its own, and Stop does not repeat the prompt.

use super::off_record;
use crate::failure::{Kind, Result};
use crate::service::Service;
use crate::spool;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;

const VERSION: u64 = 1;
/// A prompt this old belongs to a conversation that was killed.
const ABANDONED: Duration = Duration::from_secs(6 * 3600);

#[derive(Deserialize)]
pub struct PendingPrompt {
    pub caller: Value,
    pub text: String,
    /// The ids of the memories that went with it.
    #[serde(default)]
    pub recalled: Vec<String>,
    #[serde(skip)]
    path: PathBuf,
}

impl PendingPrompt {
    /// A damaged file is removed once it is old. One that needs a key or a newer MyMem goes on waiting.
    fn read(service: &Service, path: PathBuf) -> Option<Self> {
        let damaged = match spool::read(&service.settings().ok()?.location, &path) {
            Ok(content) if content["version"].as_u64() > Some(VERSION) => return None,
            Ok(content) => match Self::deserialize(content) {
                Ok(held) => return Some(Self { path, ..held }),
                Err(_) => true,
            },
            Err(failure) => failure.kind == Kind::Invalid,
        };
        if damaged && is_abandoned(&path) && std::fs::remove_file(&path).is_ok() {
            crate::warn(format!("removed {}, which was damaged", path.display()));
        }
        None
    }

    /// When it was typed, if that was too long ago for the time of its delivery to stand in.
    pub fn abandoned_at(&self) -> Option<Timestamp> {
        let written = self.path.metadata().ok()?.modified().ok()?;
        Timestamp::try_from(written).ok().filter(|_| is_abandoned(&self.path))
    }

    /// One that stays is delivered again, which changes nothing.
    pub fn release(self) {
        let _ = std::fs::remove_file(self.path);
    }
}

/// Names the files of one conversation, which may move to another project before the reply comes.
fn prefix(caller: &Value) -> String {
    format!("{:.16}-", crate::encoding::sha256(caller["session"].to_string().as_bytes()))
}

/// A prompt has a file of its own, so one that could not be delivered is not overwritten by the next.
pub fn hold(service: &Service, caller: &Value, text: &str, recalled: &[&str]) -> Result<()> {
    let path = service.sources.home.prompts().join(format!("{}{}.json", prefix(caller), mymem_host::unix_time_ms()));
    let text = off_record::empty_private_spans(text);
    service.spool_turn(&path, &json!({"version": VERSION, "caller": caller, "text": text, "recalled": recalled}))
}

/// A conversation's latest prompt.
pub fn of(service: &Service, caller: &Value) -> Option<PendingPrompt> {
    due(service, Some(caller)).into_iter().rfind(|held| held.caller["session"] == caller["session"])
}

/// The prompts that conversations have abandoned, and those of the caller's own, oldest first.
pub fn due(service: &Service, caller: Option<&Value>) -> Vec<PendingPrompt> {
    let prefix = caller.map(prefix);
    let is_callers = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        prefix.as_ref().is_some_and(|prefix| name.starts_with(prefix))
    };
    let files = spool::files(&service.sources.home.prompts()).into_iter();
    files
        .filter(|path| is_callers(path) || is_abandoned(path))
        .filter_map(|path| PendingPrompt::read(service, path))
        .collect()
}

fn is_abandoned(path: &Path) -> bool {
    let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
    age() > Some(ABANDONED)
}
