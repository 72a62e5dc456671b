//! Erases what was captured from a message that the user has since taken off the record.

use crate::api::{Fault, Result};
use crate::call::Call;
use crate::capture::captured_from;
use crate::capture::episodes::said_since;
use crate::conversation::ConversationContext;
use crate::forget;
use crate::index::{Doc, IndexCache};
use crate::model::Timestamp;
use crate::reconcile::{self, Edits, conflicts};

/// Erases the facts and the passages of one message. It commits by itself, and asks to be repeated until nothing is left.
pub fn erase_captured(
    call: &Call,
    indexes: &mut IndexCache,
    context: &ConversationContext,
    said: Timestamp,
    speaker: Option<&str>,
) -> Result<()> {
    let namespaces = &context.destinations();
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let captured = captured_from(&corpus, context, said, speaker)?;
    if captured.is_empty() {
        return erase_passages(call, indexes, context, said, speaker);
    }
    // An erase takes every version, so what these replaced or cast doubt on is first set free.
    let mut edits = Edits::default();
    for (doc, memory) in &captured {
        if let Some(replaced) = memory.supersedes.and_then(|id| corpus.find(id)) {
            reconcile::reinstate(&corpus, &mut edits, replaced, *doc)?;
        }
        for rival in memory.conflicts.iter().filter_map(|id| corpus.find(*id)) {
            conflicts::clear_conflict(&corpus, &mut edits, rival, *doc)?;
        }
    }
    if edits.is_empty() {
        // One namespace at a time.
        let mut docs: Vec<Doc> = captured.iter().map(|(doc, _)| *doc).collect();
        docs.retain(|doc| doc.partition == captured[0].0.partition);
        forget::remove(call, indexes, namespaces, &docs, true, edits)?;
    } else {
        edits.commit(call)?;
    }
    Err(Fault::Again)
}

/// The hook has hidden them, which tells them from what has been said since.
fn erase_passages(
    call: &Call,
    indexes: &mut IndexCache,
    context: &ConversationContext,
    said: Timestamp,
    speaker: Option<&str>,
) -> Result<()> {
    let (corpus, mut docs) = said_since(indexes, context, said, speaker)?;
    docs.retain(|doc| !corpus.row(*doc).is_current());
    if docs.is_empty() {
        return Ok(());
    }
    forget::remove(call, indexes, &[context.writes_to.episodes()], &docs, true, Edits::default())?;
    Err(Fault::Again)
}
