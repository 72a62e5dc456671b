//! Every family of records, registered once for forgetting, export and repair.
//!
//! The tests' host refuses to write a record of a family that is not listed here.

mod checks;
mod text;

pub use text::Removal;

use crate::api::{Entry, Flaw, Result};
use crate::archive::Folder;
use crate::archive::purge::Purge;
use crate::call::Call;
use crate::conversation::{Activity, Conversation, Pauses, Unreviewed, prompt_log};
use crate::deletion::{ErasedAt, Fingerprints, Tombstone};
use crate::handoff::Handoff;
use crate::index::Space;
use crate::intents::Intent;
use crate::learn::scenes::Scene;
use crate::model::NoteSource;
use crate::profile::condensed::Condensed;
use crate::queue::Job;
use crate::queue::budget::DailyUsage;
use crate::queue::lease::Lease;
use crate::reflect::Reflection;
use crate::store::manifest::BatchManifest;
use crate::store::{self, Transaction, audit, keys};
use crate::{Host, team};
use checks::{json, unchecked};

/// The records whose keys start with one name.
struct Family {
    name: &'static str,
    /// Says what is wrong with a record, if anything.
    check: fn(&Call, &Entry) -> Result<Option<String>>,
    content: Content,
}

enum Content {
    /// Facts, passages and notes. A [`Transaction`] erases them by slot, and an export pages through them.
    Memories,
    /// What can be made again from other records, and so is dropped when it is damaged. An erase drops its part.
    Derived,
    /// Ids, hashes, counts and times, which hold nothing that a user said.
    Bookkeeping,
    /// User text outside memories.
    Text {
        /// Applies a deletion, or its undo.
        scrub: fn(&dyn Host, &mut Transaction, &Removal) -> Result<()>,
        /// None if it is only kept while work is under way, or is made again after an import.
        export: Option<Export>,
    },
    /// The originals of lines that a soft delete hid. They are scrubbed with the list that they are from.
    Withheld,
    /// Damaged records of any family, which `quarantine` searches as bytes.
    Quarantined,
}

/// Gives the export lines of one scope, or of all.
type Export = fn(&dyn Host, Option<&str>) -> Result<Vec<String>>;

const fn family(name: &'static str, check: fn(&Call, &Entry) -> Result<Option<String>>, content: Content) -> Family {
    Family { name, check, content }
}

/// A family of lists, one for each agent and audience, whose lines a deletion takes out.
const fn lists<T: text::ListItem>() -> Family {
    let content = Content::Text { scrub: text::scrub_lists::<T>, export: Some(text::export_lists::<T>) };
    family(T::FAMILY, checks::list::<T>, content)
}

static FAMILIES: &[Family] = &[
    family("memory", checks::memory, Content::Memories),
    family("batch", checks::batch, Content::Memories),
    lists::<Reflection>(),
    lists::<Handoff>(),
    lists::<Intent>(),
    family("conversation", json::<Conversation>, Content::Text { scrub: text::scrub_conversations, export: None }),
    family("job", json::<Job>, Content::Text { scrub: text::scrub_jobs, export: None }),
    family("scenes", json::<Vec<Scene>>, Content::Text { scrub: text::scrub_scenes, export: None }),
    family("condensed", json::<Vec<Condensed>>, Content::Text { scrub: text::scrub_condensed, export: None }),
    family("withheld", checks::withheld, Content::Withheld),
    family("damaged", unchecked, Content::Quarantined),
    family("vector", checks::vector, Content::Derived),
    family("snapshot", checks::snapshot, Content::Derived),
    family("patch", unchecked, Content::Derived),
    family("shelf", json::<BatchManifest>, Content::Derived),
    family("notes", json::<NoteSource>, Content::Derived),
    family("open", json::<Unreviewed>, Content::Derived),
    family("lease", json::<Lease>, Content::Derived),
    family("budget", json::<DailyUsage>, Content::Derived),
    family(keys::FORMAT, json::<store::Format>, Content::Derived),
    family(keys::EMBEDDER, json::<Space>, Content::Derived),
    // A head is checked against the records that it counts, by `repair`.
    family("head", unchecked, Content::Derived),
    family(keys::PROBE, unchecked, Content::Bookkeeping),
    family("activity", json::<Activity>, Content::Bookkeeping),
    family(keys::ARCHIVE, json::<Folder>, Content::Bookkeeping),
    family("audit", json::<audit::Record>, Content::Bookkeeping),
    family(keys::IMPORTS, json::<store::imports::Imports>, Content::Bookkeeping),
    family("erased", json::<ErasedAt>, Content::Bookkeeping),
    family("forgotten", json::<Fingerprints>, Content::Bookkeeping),
    family("paused", json::<bool>, Content::Bookkeeping),
    family("pauses", json::<Pauses>, Content::Bookkeeping),
    family("prompts", json::<Vec<prompt_log::Entry>>, Content::Bookkeeping),
    family("purge", json::<Purge>, Content::Bookkeeping),
    family("team", json::<team::Base>, Content::Bookkeeping),
    family("tombstone", json::<Tombstone>, Content::Bookkeeping),
];

fn family_of(key: &str) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| family.name == keys::family(key))
}

#[cfg(any(test, fuzzing))]
pub fn is_registered(key: &str) -> bool {
    family_of(key).is_some()
}

/// What is wrong with a record. None for a sound one, and for one of a family that this release does not know.
pub fn flaw(call: &Call, entry: &Entry) -> Result<Option<Flaw>> {
    let Some(family) = family_of(&entry.key) else { return Ok(None) };
    let is_derived = matches!(family.content, Content::Derived);
    Ok((family.check)(call, entry)?.map(|cause| Flaw { key: entry.key.clone(), cause, is_derived }))
}

/// Applies a deletion, or its undo, to all user text outside memories.
pub fn scrub(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    for family in FAMILIES {
        if let Content::Text { scrub, .. } = family.content {
            scrub(host, transaction, removal)?;
        }
    }
    Ok(())
}

/// The records that [`scrub`] cannot edit, since they are damaged.
pub fn damaged_text(call: &Call) -> Result<Vec<Entry>> {
    let mut damaged = Vec::new();
    for family in FAMILIES.iter().filter(|family| matches!(family.content, Content::Text { .. } | Content::Withheld)) {
        for entry in store::scan_prefix(call.host, &format!("{}/", family.name))? {
            if (family.check)(call, &entry)?.is_some() {
                damaged.push(entry);
            }
        }
    }
    Ok(damaged)
}

/// The export lines of all lasting user text outside memories, in one scope or in all.
pub fn export(host: &dyn Host, scope: Option<&str>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for family in FAMILIES {
        if let Content::Text { export: Some(export), .. } = family.content {
            lines.extend(export(host, scope)?);
        }
    }
    Ok(lines)
}
