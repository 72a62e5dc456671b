//! What the chat model is shown beside a batch of turns: the facts that they may change, and the reply that they answer.

use crate::api::{Category, Purpose, Result, State};
use crate::call::Call;
use crate::conversation::ConversationContext;
use crate::embedding::Embedder;
use crate::episodes::{self, View};
use crate::index::{self, Corpus, Doc, IndexCache, Marker, Ranking, Row, TopK};
use crate::language::statements;
use crate::llm::transcript;
use crate::model::{Memory, Turn, Zone};
use crate::text;
use serde_json::json;
use std::collections::BTreeSet;

/// How many known facts are shown: of the profile, of those lately drawn from this conversation, and by likeness.
const MAX_PROFILE: usize = 15;
const MAX_LATEST: usize = 4;
const MAX_NEAREST: usize = 24;
const NEAREST_PER_SENTENCE: usize = 4;
/// How many sentences are searched for.
const MAX_SENTENCES: usize = 24;
const REPLY_CHARS: usize = 2000;

pub struct Briefing {
    /// The facts that the turns may repeat or change.
    pub known: Vec<Memory>,
    /// The assistant's last reply before the turns, which the user may be accepting or answering.
    earlier_reply: String,
}

impl Briefing {
    pub fn gather(
        call: &Call,
        indexes: &mut IndexCache,
        embedder: &mut Embedder,
        context: &ConversationContext,
        turns: &[Turn],
    ) -> Result<Self> {
        let namespaces = &context.destinations();
        let episodes: Vec<_> = call.config.episodes.then(|| context.writes_to.episodes()).into_iter().collect();
        indexes.load(&[&namespaces[..], &episodes].concat())?;
        let facts = indexes.corpus(namespaces);
        let known = known(call, &facts, embedder, context, turns)?;
        let earlier_reply = earlier_reply(call, &facts, &indexes.corpus(&episodes), context, turns)?;
        Ok(Self { known, earlier_reply })
    }

    /// The JSON lines that the model reads.
    pub fn with_turns(&self, turns: &[Turn], zone: &Zone) -> String {
        let known = self.known.iter().map(|memory| {
            let mut line = json!({"known": memory.id, "summary": memory.masked_summary()});
            line["date"] = zone.date(memory.at).to_string().into();
            line
        });
        let reply = (!self.earlier_reply.is_empty()).then(|| json!({"role": "assistant", "text": self.earlier_reply}));
        known.chain(reply).map(|line| format!("{line}\n")).chain([transcript(turns, zone)]).collect()
    }
}

fn known(
    call: &Call,
    facts: &Corpus,
    embedder: &mut Embedder,
    context: &ConversationContext,
    turns: &[Turn],
) -> Result<Vec<Memory>> {
    let in_force =
        |doc: Doc| facts.row(doc).state_at(call.now) == Some(State::Current) && !facts.row(doc).has(Row::DERIVED);
    let sentences = sentences_to_search(turns);
    let mut rankings: Vec<Ranking> =
        sentences.iter().map(|it| index::by_keyword(facts, &text::terms(it), NEAREST_PER_SENTENCE, in_force)).collect();
    if facts.embedded() > 0 && !sentences.is_empty() {
        for vector in embedder.embed(call, &sentences, Purpose::Query)?.ready().into_iter().flatten().flatten() {
            rankings.push(facts.nearest(&vector, NEAREST_PER_SENTENCE, in_force)?);
        }
    }
    // Round-robin, so that every sentence gets its best match before any gets its second.
    let mut docs = BTreeSet::new();
    for rank in 0..NEAREST_PER_SENTENCE {
        for (doc, _) in rankings.iter().filter_map(|ranking| ranking.get(rank)) {
            docs.extend((docs.len() < MAX_NEAREST).then_some(*doc));
        }
    }

    // A new home shares no word with the old one, and "it has been moved to Friday" none with the appointment.
    let speakers: BTreeSet<u32> = turns.iter().map(|turn| turn.speaker.as_deref().map_or(0, Row::short_hash)).collect();
    let mut profile = TopK::new(MAX_PROFILE);
    for (doc, row) in facts.rows().filter(|(_, row)| row.category() == Category::Profile) {
        if speakers.contains(&row.speaker) && in_force(doc) {
            profile.push(doc, row.importance);
        }
    }
    docs.extend(profile.finish().into_iter().map(|(doc, _)| doc));
    let of_conversation: Vec<Doc> = facts.marked(conversation(context)).filter(|doc| in_force(*doc)).collect();
    docs.extend(of_conversation.iter().rev().take(MAX_LATEST));
    facts.memories(&Vec::from_iter(docs))
}

/// The user's sentences, with those that state something first.
fn sentences_to_search(turns: &[Turn]) -> Vec<String> {
    let spoken = turns.iter().filter(|turn| turn.by_user).flat_map(|turn| text::sentences(&turn.text));
    let mut sentences: Vec<&str> = spoken.filter(|sentence| !statements::is_chatter(sentence)).collect();
    sentences.sort_by_cached_key(|sentence| !statements::has_statement(sentence));
    sentences.into_iter().take(MAX_SENTENCES).map(|sentence| text::shorten(sentence, 1000)).collect()
}

fn conversation(context: &ConversationContext) -> Marker<'static> {
    Marker::Conversation(Row::short_hash(context.session.as_deref().unwrap_or_default()))
}

/// It is read from the episodes, so it lacks whatever has been forgotten, and any copy of pasted text.
fn earlier_reply(
    call: &Call,
    facts: &Corpus,
    episodes: &Corpus,
    context: &ConversationContext,
    turns: &[Turn],
) -> Result<String> {
    let Some(first) = turns.first().filter(|first| first.by_user) else { return Ok(String::new()) };
    let last = episodes.marked(conversation(context)).filter(|doc| episodes.row(*doc).at < first.at.0).max();
    let backwards = std::iter::successors(last, |doc| episodes.previous(*doc));
    let mut docs: Vec<Doc> = backwards.take_while(|doc| episodes.row(*doc).has(Row::BY_ASSISTANT)).collect();
    docs.retain(|doc| !episodes.row(*doc).has(Row::BROUGHT_IN));
    let view = View::new(facts, call.now, episodes::Purpose { unasked: true, ..Default::default() });
    let mut reply = String::new();
    for doc in docs.into_iter().rev() {
        if reply.chars().count() < REPLY_CHARS {
            reply.extend([&view.read(episodes.memory(doc)?)?.passage.text, "\n"]);
        }
    }
    Ok(text::shorten(reply.trim(), REPLY_CHARS))
}
