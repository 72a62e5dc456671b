//! Finds the memories that came from a message.

use crate::api::Result;
use crate::conversation::ConversationContext;
use crate::index::{Corpus, Doc};
use crate::model::{Memory, Origin, Timestamp};

/// The memories of some loaded namespaces that were captured from one message.
pub fn captured_from(
    corpus: &Corpus,
    context: &ConversationContext,
    said: Timestamp,
    speaker: Option<&str>,
) -> Result<Vec<(Doc, Memory)>> {
    let mut docs: Vec<Doc> = Vec::new();
    corpus.each_within(said.0..=said.0, |_| true, |doc, _| docs.push(doc));
    let mut captured: Vec<_> = docs.iter().copied().zip(corpus.memories(&docs)?).collect();
    captured.retain(|(_, memory)| {
        let source = &memory.source;
        source.origin == Origin::Capture && source.session == context.session && source.speaker.as_deref() == speaker
    });
    Ok(captured)
}
