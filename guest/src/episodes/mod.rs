//! Episodes: what was said, by both sides, kept as short passages. `docs/episodes.md` has the whole picture.
//!
//! A passage is a [`Memory`] in a namespace of its own, so it is indexed, embedded, compressed, exported and repaired
//! as a fact is. It is never reconciled, evicted or listed.

pub mod conversations;
mod matcher;
mod numbers;
mod recorder;
mod sources;
mod view;

pub use matcher::Matcher;
pub use numbers::phone_number_forms;
pub use recorder::{Recorded, Recorder, message_id};
pub use sources::{TURN_TIME, drawn_from, facts_near, is_source, sources};
pub use view::{Caveat, Purpose, View, Viewed};

use crate::index::{Corpus, Doc, Row};
use crate::limits::SUMMARY_CHARS;
use crate::model::{Memory, Voice};
use crate::text;

const SPEAKER_CHARS: usize = 40;
/// How far back the start of a reply is looked for.
const MAX_REPLY_PASSAGES: usize = 100;

/// Whose words a passage holds, such as "The assistant said".
pub fn attribution(passage: &Memory) -> String {
    let speaker = passage.source.speaker.as_deref().map(|speaker| text::one_line(speaker, SPEAKER_CHARS));
    let speaker = speaker.as_deref().unwrap_or("The user");
    match passage.passage.as_ref().map_or((Voice::User, false), |passage| (passage.voice, passage.brought_in)) {
        (Voice::User, false) => format!("{speaker} said"),
        (Voice::User, true) => format!("{speaker} pasted or forwarded"),
        (Voice::Assistant, false) => "The assistant said".into(),
        (Voice::Assistant, true) => "The assistant quoted pasted text".into(),
        (Voice::Title, _) => "A conversation had the title".into(),
    }
}

/// The passages of the assistant's reply to the message that a user's passage is from, in order.
pub fn reply_to<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    let later = std::iter::successors(corpus.next(doc), |doc| corpus.next(*doc));
    let is_same_message = |doc: &Doc| corpus.row(*doc).has(Row::CONTINUES) && !corpus.row(*doc).has(Row::BY_ASSISTANT);
    later.skip_while(is_same_message).take_while(|doc| corpus.row(*doc).has(Row::BY_ASSISTANT))
}

/// The passages of the user's message that an assistant's passage answers, the last first.
pub fn prompt_of<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    let earlier = std::iter::successors(Some(doc), |doc| corpus.previous(*doc));
    let last_part = earlier.take(MAX_REPLY_PASSAGES).find(|doc| !corpus.row(*doc).has(Row::BY_ASSISTANT));
    let earlier_part = |doc: &Doc| corpus.previous(*doc).filter(|_| corpus.row(*doc).has(Row::CONTINUES));
    std::iter::successors(last_part, earlier_part).filter(|doc| !corpus.row(*doc).has(Row::TITLE | Row::BY_ASSISTANT))
}

/// One line for a fact or a passage. A passage's begins with who said it.
pub fn summary(memory: &Memory) -> String {
    match memory.passage {
        Some(_) => text::one_line(&format!("{}: {}", attribution(memory), memory.visible_text()), SUMMARY_CHARS),
        None => memory.summary(),
    }
}
