//! Shares a project's facts through a file in its repository.
//!
//! It is a three-way merge. The [`Base`] says which lines this store has seen, and which memory stands for each. So a
//! difference between the file and the base is the team's change, and one between the memories and the base is the user's.

mod file;
mod follow;
mod personal;
mod share;
#[cfg(test)]
mod tests;

pub use follow::{follow, leave};
pub use share::share;

use crate::access::Access;
use crate::api::{Fault, Result, TeamLine, TeamSync};
use crate::index::{Corpus, Doc, Marker};
use crate::model::{Id, Memory, Namespace, scope};
use crate::store::{self, Versioned, keys};
use crate::{Host, reconcile};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const VERSION: u32 = 1;

/// It holds hashes and ids, and so nothing that forgetting must reach.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Base {
    version: u32,
    /// The hash of the file as it was last followed.
    digest: Id,
    lines: BTreeMap<Id, Line>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Line {
    memory: Id,
    status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    /// It has been in the file, and its memory is as the user left it.
    Listed,
    /// Its memory was hidden because the team took the line out, perhaps only on this branch. It comes back with the line.
    Absent,
    /// The user retired its memory, and it got a tombstone. Another branch that has the line does not bring it back.
    Removed,
}

impl Base {
    fn read(host: &dyn Host, project: &Namespace) -> Result<Versioned<Self>> {
        let mut base = store::get_or_default::<Self>(host, &keys::team(project.key()))?;
        if base.value.version > VERSION {
            return Err(Fault::Storage("a newer MyMem follows this project's file; upgrade MyMem".into()));
        }
        base.value.version = VERSION;
        Ok(base)
    }
}

/// The caller's project. No other scope is ever written to a team's file.
fn project_of(access: &Access) -> Result<Namespace> {
    access.require_owner("share with a team")?;
    if !scope::is_project(&access.agent) {
        return Err(Fault::Invalid(format!("agent {} is no project, so it has no team's file", access.agent)));
    }
    access.writable(Some(&access.agent))
}

/// The memory that stands for a line: its newest version, unless that has other words. None if it is erased or moved.
fn memory_of(corpus: &Corpus, line: &Line) -> Result<Option<(Doc, Memory)>> {
    let Some(doc) = corpus.find(line.memory) else { return Ok(None) };
    let memory = corpus.memory(doc)?;
    if memory.superseded_by.is_none() {
        return Ok(Some((doc, memory)));
    }
    let newest = reconcile::versions(corpus, doc)?.swap_remove(0);
    Ok(Some(if file::key_of(&newest.1.text) == file::key_of(&memory.text) { newest } else { (doc, memory) }))
}

/// A current memory with these words.
fn current_with(corpus: &Corpus, words: &str) -> Option<Id> {
    let mut rows = corpus.marked(Marker::Statement(words)).map(|doc| corpus.row(doc));
    rows.find(|row| row.is_current()).map(|row| Id(row.id))
}

fn no_changes() -> TeamSync {
    TeamSync { needs_history: false, text: None, added: Vec::new(), removed: Vec::new(), left_out: Vec::new() }
}

fn report(id: Id, text: &str) -> TeamLine {
    TeamLine { id: id.to_string(), text: text.to_owned(), reason: None }
}
