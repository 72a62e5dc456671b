//! Keeps a hook's new messages as episodes, in the commit that acknowledges them.

use super::OVER_STORAGE_BUDGET;
use crate::api::Result;
use crate::call::Call;
use crate::conversation::{Activity, Conversation, ConversationContext};
use crate::deletion::Fingerprints;
use crate::episodes::{Recorded, Recorder};
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::language::{self, talk};
use crate::model::{Id, Memory, Origin, Timestamp, Turn};
use crate::store::Transaction;

/// An exchange that speaks of deleting is taken to be about the deletions of this long before it.
const DELETION_REACH: i64 = 15 * Timestamp::MINUTE;

/// How many of its latest passages stand in for the turns of a conversation.
const MAX_REVIEWED: usize = 120;

/// `messages` are whole. `given` is the memories that went with the turn's prompt.
pub fn keep(
    call: &Call,
    transaction: &mut Transaction,
    conversation: &mut Conversation,
    activity: &mut Activity,
    messages: &[Turn],
    given: Vec<Id>,
) -> Result<()> {
    if messages.is_empty() || !call.config.episodes || !call.config.auto_capture {
        return Ok(());
    }
    let forgotten = Fingerprints::read(call.host, &conversation.context.private.audience)?.value;
    let context = conversation.context.clone();
    let mut recorder = Recorder::new(call, &context, Origin::Capture);
    recorder.opens = !conversation.has_passages;
    recorder.given = given;
    for exchange in messages.chunk_by(|_, next| !next.by_user) {
        let deleted = deleted_during(exchange, &forgotten, call.now);
        for message in exchange {
            let message = Turn {
                brought_in: deleted.scrub_mentions(&message.brought_in),
                ..message.part(&deleted.scrub_mentions(&message.text))
            };
            match recorder.record(transaction, &message)? {
                Recorded::From(slot) => {
                    conversation.has_passages = true;
                    conversation.context_starts.get_or_insert(slot);
                }
                Recorded::NoRoom => activity.count(OVER_STORAGE_BUDGET, 1),
                Recorded::SmallTalk => {}
            }
        }
    }
    Ok(())
}

/// A turn ends after its tool calls. So "Forget my address" and "I have deleted 5 Mill Road" arrive once the deletion
/// is over, and would bring its words back.
fn deleted_during(exchange: &[Turn], forgotten: &Fingerprints, now: Timestamp) -> Fingerprints {
    let recent = forgotten.since(now.plus(-DELETION_REACH));
    let speaks_of_it = |message: &Turn| {
        talk::speaks_of_deletion(&message.text)
            || (message.by_user && language::subject_to_forget(&message.text).is_some())
    };
    let is_about_them = !recent.is_empty() && exchange.iter().any(speaks_of_it);
    if is_about_them { recent } else { Fingerprints::default() }
}

/// What episodes hold of a conversation since its last reset, for a review in a process that did not see its turns.
pub fn since_reset(call: &Call, indexes: &mut IndexCache, conversation: &Conversation) -> Result<Vec<Turn>> {
    if !conversation.has_passages || !conversation.is_open() || !call.config.episodes {
        return Ok(Vec::new());
    }
    let context = &conversation.context;
    let namespaces = [context.writes_to.episodes()];
    indexes.load(&namespaces)?;
    let episodes = indexes.corpus(&namespaces);
    let session = Row::short_hash(context.session.as_deref().unwrap_or_default());
    let is_live = |doc: &Doc| !episodes.row(*doc).has(Row::IMPORTED);
    let mut docs: Vec<Doc> =
        episodes.marked(Marker::Conversation(session)).filter(is_live).take(MAX_REVIEWED).collect();
    if let Some(first) = docs.iter().position(|doc| episodes.row(*doc).has(Row::OPENS)) {
        docs.truncate(first + 1);
    }
    docs.retain(|doc| episodes.row(*doc).is_current() && !episodes.row(*doc).has(Row::BROUGHT_IN));
    docs.reverse();
    let turn = |passage: Memory| Turn {
        by_user: passage.passage.as_ref().is_some_and(|it| it.is_own()),
        text: passage.visible_text(),
        at: passage.at,
        speaker: passage.source.speaker,
        brought_in: String::new(),
    };
    Ok(episodes.memories(&docs)?.into_iter().map(turn).collect())
}

/// Loads a conversation's episodes, and finds a speaker's passages from a time on, and those of the replies since.
pub fn said_since<'a>(
    indexes: &'a mut IndexCache,
    context: &ConversationContext,
    said: Timestamp,
    speaker: Option<&str>,
) -> Result<(Corpus<'a>, Vec<Doc>)> {
    let namespaces = [context.writes_to.episodes()];
    indexes.load(&namespaces)?;
    let episodes = indexes.corpus(&namespaces);
    let conversation = Row::short_hash(context.session.as_deref().unwrap_or_default());
    let speaker = speaker.map_or(0, Row::short_hash);
    let is_withdrawn = |row: &Row| row.at >= said.0 && (row.has(Row::BY_ASSISTANT) || row.speaker == speaker);
    let docs =
        episodes.marked(Marker::Conversation(conversation)).filter(|doc| is_withdrawn(episodes.row(*doc))).collect();
    Ok((episodes, docs))
}

/// Hides a message that was taken back, and the replies since, until its job has erased them.
pub fn hide_since(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    context: &ConversationContext,
    said: Timestamp,
    speaker: Option<&str>,
) -> Result<()> {
    let (corpus, docs) = said_since(indexes, context, said, speaker)?;
    for (doc, mut passage) in docs.iter().zip(corpus.memories(&docs)?) {
        passage.forgotten_at.get_or_insert(call.now);
        transaction.replace(doc.slot, &passage)?;
    }
    Ok(())
}
