//! Capture with a chat model: one call reads a batch of turns and compares it with what is known.

use super::{Activity, Setting, Turn, reply, transcript};
use crate::api::{Category, Purpose, Result, State};
use crate::govern::Advice;
use crate::index::{Doc, Row};
use crate::model::{Id, Memory, Moment, Zone};
use crate::{Engine, limits, recall, text};
use serde_json::{Value, json};

pub const PROMPT: &str = include_str!("extract.prompt.txt");
const MOST_PER_BATCH: usize = 40;
const QUOTE_CHARS: usize = 600;
/// Known memories shown for each of the user's turns, and in all.
const KNOWN_PER_TURN: usize = 5;
const MOST_KNOWN: usize = 20;

/// A statement drawn from a turn.
#[derive(Debug, Clone)]
pub struct Extracted {
    pub summary: Option<String>,
    pub text: String,
    pub category: Option<Category>,
    pub importance: f64,
    pub confidence: f64,
    pub entities: Vec<String>,
    pub quote: Option<String>,
    /// An index into the batch's turns.
    pub turn: usize,
    pub standing: bool,
    pub expires: Option<Moment>,
    pub advice: Option<(Id, Advice)>,
}

impl Extracted {
    pub fn verbatim(words: &str, importance: f64, turn: usize) -> Self {
        Self {
            summary: None,
            text: words.to_owned(),
            category: None,
            importance,
            confidence: 0.8,
            entities: Vec::new(),
            quote: Some(words.to_owned()),
            turn,
            standing: false,
            expires: None,
            advice: None,
        }
    }
}

/// The memories that some turns may repeat or change.
pub fn known(engine: &mut Engine, setting: &Setting, turns: &[Turn]) -> Result<Vec<Memory>> {
    let places = std::slice::from_ref(&setting.writes_to);
    engine.load(places)?;
    let spoken: Vec<&str> = turns.iter().filter(|turn| turn.by_user).map(|turn| turn.text.as_str()).collect();
    let has_vectors = engine.corpus(places).embedded() > 0;
    let vector = if has_vectors { engine.embed_one(&spoken.join("\n"), Purpose::Query)?.ready() } else { None };
    let corpus = engine.corpus(places);
    let in_force =
        |doc: Doc| corpus.row(doc).state_at(engine.now) == Some(State::Current) && !corpus.row(doc).has(Row::DERIVED);
    let mut found =
        vector.map(|vector| corpus.nearest(&vector, KNOWN_PER_TURN, in_force)).transpose()?.unwrap_or_default();
    for words in spoken {
        found.extend(recall::by_keyword(&corpus, &text::terms(&text::shorten(words, 1000)), KNOWN_PER_TURN, in_force));
    }
    found.sort_by(|left, right| right.1.total_cmp(&left.1));
    let mut docs: Vec<Doc> = found.into_iter().take(MOST_KNOWN).map(|(doc, _)| doc).collect();
    docs.sort_unstable();
    docs.dedup();
    corpus.memories(&docs)
}

pub fn material(known: &[Memory], turns: &[Turn], zone: &Zone) -> String {
    let lines = known.iter().map(|memory| format!("{}\n", json!({"known": memory.id, "summary": memory.summary()})));
    lines.chain([transcript(turns, zone)]).collect()
}

/// Reads the model's reply. A memory whose quote the user never wrote is dropped.
pub fn by_model(
    answer: &str,
    known: &[Memory],
    turns: &[Turn],
    zone: &Zone,
    activity: &mut Activity,
) -> Result<Vec<Extracted>> {
    let object = reply::object_with(answer, &["memories"])?;
    let items = reply::items(&object, "memories");
    let grounded: Vec<_> =
        items.iter().filter_map(|item| read_item(item, known, turns, zone)).take(MOST_PER_BATCH).collect();
    activity.count("dropped: no supporting quote", (items.len() - grounded.len()) as u64);
    Ok(grounded)
}

fn read_item(item: &Value, known: &[Memory], turns: &[Turn], zone: &Zone) -> Option<Extracted> {
    let quote = reply::field(item, "quote").filter(|quote| !text::terms(quote).is_empty())?;
    let turn = turns.iter().rposition(|turn| turn.by_user && turn.text.contains(quote))?;
    let summary = reply::field(item, "summary");
    let content = reply::field(item, "content").or(summary)?;
    let names = item["entities"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let shown = reply::field(item, "known").and_then(|id| known.iter().find(|memory| memory.id.to_string() == id));
    let last_day = reply::field(item, "until").and_then(|date| zone.read("until", date).ok());
    Some(Extracted {
        summary: summary
            .filter(|summary| *summary != content)
            .map(|summary| text::one_line(summary, limits::SUMMARY_CHARS)),
        text: text::shorten(content, limits::TEXT_CHARS),
        category: reply::field(item, "category").and_then(Category::from_loose_name),
        importance: item["importance"].as_f64().map_or(Memory::DEFAULT_IMPORTANCE, |value| value.clamp(0.0, 1.0)),
        confidence: 0.9,
        entities: names.take(limits::ENTITIES).map(|name| text::one_line(name, limits::NAME_CHARS)).collect(),
        quote: Some(quote.chars().take(QUOTE_CHARS).collect()),
        turn,
        standing: item["standing"] == true,
        expires: last_day.map(|day| day.plus(Moment::DAY)).filter(|end| *end > turns[turn].at),
        advice: shown.map(|memory| memory.id).zip(reply::field(item, "relation").and_then(Advice::from_name)),
    })
}
