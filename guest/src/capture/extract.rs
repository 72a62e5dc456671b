//! Capture with a chat model: one call reads a batch of turns and compares it with what is known.

use crate::api::{Category, Purpose, Result, State};
use crate::call::Call;
use crate::conversation::{Activity, ConversationContext};
use crate::embedding::Embedder;
use crate::index::{self, Doc, IndexCache, Row};
use crate::language::{self, Extracted, Quotable, statements};
use crate::llm::{reply, transcript};
use crate::model::{Memory, ModelRelation, ModelVerdict, Timestamp, Turn, Zone};
use crate::{limits, text};
use serde_json::{Value, json};

pub const PROMPT: &str = include_str!("extract.prompt.txt");
const MAX_PER_REPLY: usize = 200;
const QUOTE_CHARS: usize = 600;
/// Known memories shown for each of the user's turns, and in all.
const KNOWN_PER_TURN: usize = 5;
const MAX_KNOWN: usize = 20;

/// The memories that some turns may repeat or change.
pub fn known(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    context: &ConversationContext,
    turns: &[Turn],
) -> Result<Vec<Memory>> {
    let namespaces = &context.destinations();
    indexes.load(namespaces)?;
    let spoken: Vec<&str> = turns.iter().filter(|turn| turn.by_user).map(|turn| turn.text.as_str()).collect();
    let has_vectors = indexes.corpus(namespaces).embedded() > 0;
    let vector = if has_vectors { embedder.embed_one(call, &spoken.join("\n"), Purpose::Query)?.ready() } else { None };
    let corpus = indexes.corpus(namespaces);
    let in_force =
        |doc: Doc| corpus.row(doc).state_at(call.now) == Some(State::Current) && !corpus.row(doc).has(Row::DERIVED);
    let mut found =
        vector.map(|vector| corpus.nearest(&vector, KNOWN_PER_TURN, in_force)).transpose()?.unwrap_or_default();
    for words in spoken {
        found.extend(index::by_keyword(&corpus, &text::terms(&text::shorten(words, 1000)), KNOWN_PER_TURN, in_force));
    }
    found.sort_by(|left, right| right.1.total_cmp(&left.1));
    let mut docs: Vec<Doc> = found.into_iter().take(MAX_KNOWN).map(|(doc, _)| doc).collect();
    docs.sort_unstable();
    docs.dedup();
    corpus.memories(&docs)
}

pub fn material(known: &[Memory], turns: &[Turn], zone: &Zone) -> String {
    let lines =
        known.iter().map(|memory| format!("{}\n", json!({"known": memory.id, "summary": memory.masked_summary()})));
    lines.chain([transcript(turns, zone)]).collect()
}

/// Reads the model's reply. A memory whose quote is not among the user's own words is dropped.
/// If that leaves none of those that it gave, rules read the turns instead.
pub fn by_model(
    answer: &str,
    known: &[Memory],
    turns: &[Turn],
    zone: &Zone,
    activity: &mut Activity,
) -> Result<Vec<Extracted>> {
    let object = reply::object_with(answer, &["memories"])?;
    let items = reply::items(&object, "memories");
    let own_words: Vec<_> =
        turns.iter().map(|turn| Quotable::new(if turn.by_user { &turn.text } else { "" })).collect();
    let read = |item| read_item(item, known, turns, &own_words, zone);
    let grounded: Vec<_> = items.iter().take(MAX_PER_REPLY).filter_map(read).collect();
    activity.count("dropped: no supporting quote", (items.len() - grounded.len()) as u64);
    Ok(if grounded.is_empty() && !items.is_empty() { statements::by_rule(turns) } else { grounded })
}

fn read_item(item: &Value, known: &[Memory], turns: &[Turn], own_words: &[Quotable], zone: &Zone) -> Option<Extracted> {
    let quote = reply::field(item, "quote").filter(|quote| !text::terms(quote).is_empty())?;
    let summary = reply::field(item, "summary");
    let content = reply::field(item, "content").or(summary)?;
    let (turn, quote) =
        own_words.iter().enumerate().rev().find_map(|(turn, words)| Some((turn, words.support(quote, content)?)))?;
    // A model that has miscopied a number is not trusted with the wording.
    let is_miscopied = summary.into_iter().chain([content]).any(|claim| own_words[turn].has_other_number(quote, claim));
    let (summary, content) = if is_miscopied { (None, quote) } else { (summary, content) };
    let importance = item["importance"].as_f64().map_or(Memory::DEFAULT_IMPORTANCE, |value| value.clamp(0.0, 1.0));
    let sentence = text::sentences(&turns[turn].text).into_iter().find(|sentence| sentence.contains(quote));
    let is_asked_for = sentence.is_some_and(statements::asks_to_remember);
    let names = item["entities"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let shown = reply::field(item, "known").and_then(|id| known.iter().find(|memory| memory.id.to_string() == id));
    let last_day = reply::field(item, "until").and_then(|date| zone.read("until", date).ok());
    Some(Extracted {
        summary: summary
            .filter(|summary| *summary != content)
            .map(|summary| text::one_line(summary, limits::SUMMARY_CHARS)),
        text: text::shorten(content, limits::TEXT_CHARS),
        category: reply::field(item, "category")
            .and_then(Category::from_loose_name)
            .unwrap_or_else(|| language::guess_category(content)),
        importance: if is_asked_for { importance.max(statements::ASKED_FOR) } else { importance },
        confidence: 0.9,
        entities: names.take(limits::ENTITIES).map(|name| text::one_line(name, limits::NAME_CHARS)).collect(),
        quote: Some(quote.chars().take(QUOTE_CHARS).collect()),
        turn,
        standing: item["standing"] == true,
        expires: last_day.map(|day| day.plus(Timestamp::DAY)).filter(|end| *end > turns[turn].at),
        verdict: Some(ModelVerdict {
            judgement: shown
                .map(|memory| memory.id)
                .zip(reply::field(item, "relation").and_then(ModelRelation::from_name)),
            shown: known.iter().map(|memory| memory.id).collect(),
            since: turns[0].at,
        }),
        is_qualified: false,
        is_general_habit: item["everywhere"] == true,
        is_personal: item["personal"] == true,
    })
}
