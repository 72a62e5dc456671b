//! Marks and clears conflicts. Both sides of a conflict stay, and the earlier one is ranked down.

use super::edits::Edits;
use crate::api::Result;
use crate::index::{Corpus, Doc};
use crate::lifecycle::DOUBTED;
use crate::model::{Id, Memory};
use crate::text;

/// The confidence of a statement that rules captured, which is the lowest that any starts with.
const UNDOUBTED: f64 = 0.8;
const MAX_CONFLICTS: usize = 8;

/// Both stay, and the one that was said earlier is ranked down.
pub fn mark_conflict(stored: &mut Memory, new: &mut Memory) {
    if stored.at > new.at { mark_in_order(new, stored) } else { mark_in_order(stored, new) }
}

/// As [`mark_conflict`], when it is known which came first whatever their dates say.
pub fn mark_in_order(earlier: &mut Memory, later: &mut Memory) {
    let earlier_id = earlier.id;
    let later_id = later.id;
    for (memory, other) in [(&mut *earlier, later_id), (later, earlier_id)] {
        memory.conflicts.retain(|known| *known != other);
        memory.conflicts.insert(0, other);
        memory.conflicts.truncate(MAX_CONFLICTS);
    }
    earlier.confidence = earlier.confidence.min(DOUBTED);
}

/// Says that two memories do not disagree after all. The older gets its confidence back if nothing else doubts it.
pub fn clear_conflict(corpus: &Corpus, edits: &mut Edits, old: Doc, new: Doc) -> Result<()> {
    let newer = edits.change(corpus, new)?;
    newer.conflicts.retain(|other| other.0 != corpus.row(old).id);
    let confidence = newer.confidence;
    let older = edits.change(corpus, old)?;
    older.conflicts.retain(|other| other.0 != corpus.row(new).id);
    if older.conflicts.is_empty() {
        older.confidence = older.confidence.max(confidence);
    }
    Ok(())
}

/// Takes one rival from a memory's conflicts. With the last one goes the doubt.
pub fn withdraw_doubt(memory: &mut Memory, rival: Id) {
    memory.conflicts.retain(|other| *other != rival);
    if memory.conflicts.is_empty() && memory.confidence <= DOUBTED {
        memory.confidence = UNDOUBTED;
    }
}

/// Passes a memory's open conflicts to its next version, but for those that the new words agree with.
/// With `is_news`, that version is the later side of each.
pub fn inherit(corpus: &Corpus, edits: &mut Edits, old: &Memory, new: &mut Memory, is_news: bool) -> Result<()> {
    new.conflicts.clear();
    for doc in old.conflicts.iter().rev().filter_map(|rival| corpus.find(*rival)) {
        let rival = edits.change(corpus, doc)?;
        if text::canonical(&rival.text) == text::canonical(&new.text) {
            withdraw_doubt(rival, old.id);
            continue;
        }
        rival.conflicts.retain(|other| *other != old.id);
        if old.confidence <= DOUBTED && !is_news { mark_in_order(new, rival) } else { mark_in_order(rival, new) }
    }
    Ok(())
}
