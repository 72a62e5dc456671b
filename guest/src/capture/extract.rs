//! Capture with a chat model, and the checks that every extracted memory must pass.

use super::{Activity, Setting, Turn, dates, reply, transcript};
use crate::api::{Action, Category, ChatRequest, Result};
use crate::govern::{self, Edits};
use crate::model::{Memory, Origin, Provenance};
use crate::store::Transaction;
use crate::{Engine, limits, text};
use serde_json::Value;

const MOST_PER_BATCH: usize = 40;
const QUOTE_CHARS: usize = 600;

/// A statement that is grounded in a user's turn.
#[derive(Debug, Clone)]
pub struct Extracted {
    pub summary: Option<String>,
    pub text: String,
    pub category: Option<Category>,
    pub importance: f64,
    pub confidence: f64,
    pub entities: Vec<String>,
    pub quote: String,
    /// An index into the batch's turns.
    pub turn: usize,
}

impl Extracted {
    pub fn verbatim(words: &str, importance: f64, turn: usize) -> Self {
        let (text, quote) = (words.to_owned(), words.to_owned());
        Self { summary: None, text, category: None, importance, confidence: 0.8, entities: Vec::new(), quote, turn }
    }
}

pub fn request(setting: &Setting, turns: &[Turn]) -> ChatRequest {
    ChatRequest {
        agent: setting.agent.clone(),
        system: include_str!("extract.prompt.txt").to_owned(),
        prompt: transcript(turns, &setting.zone),
        json: true,
        max_tokens: 4096,
    }
}

/// Reads the model's reply. A memory whose quote the user never wrote is dropped.
pub fn by_model(answer: &str, turns: &[Turn], activity: &mut Activity) -> Result<Vec<Extracted>> {
    let object = reply::object_with(answer, &["memories"])?;
    let items = reply::items(&object, "memories");
    let grounded: Vec<_> = items.iter().filter_map(|item| read_item(item, turns)).take(MOST_PER_BATCH).collect();
    activity.count("dropped: no supporting quote", (items.len() - grounded.len()) as u64);
    Ok(grounded)
}

fn read_item(item: &Value, turns: &[Turn]) -> Option<Extracted> {
    let quote = reply::field(item, "quote").filter(|quote| !text::terms(quote).is_empty())?;
    let turn = turns.iter().rposition(|turn| turn.by_user && turn.text.contains(quote))?;
    let summary = reply::field(item, "summary");
    let content = reply::field(item, "content").or(summary)?;
    let names = item["entities"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Some(Extracted {
        summary: summary
            .filter(|summary| *summary != content)
            .map(|summary| text::one_line(summary, limits::SUMMARY_CHARS)),
        text: text::shorten(content, limits::TEXT_CHARS),
        category: reply::field(item, "category").and_then(Category::from_loose_name),
        importance: item["importance"].as_f64().map_or(Memory::DEFAULT_IMPORTANCE, |value| value.clamp(0.0, 1.0)),
        confidence: 0.9,
        entities: names.take(limits::ENTITIES).map(|name| text::one_line(name, limits::NAME_CHARS)).collect(),
        quote: quote.chars().take(QUOTE_CHARS).collect(),
        turn,
    })
}

/// Admits what was extracted from some turns.
pub fn keep(
    engine: &mut Engine,
    transaction: &mut Transaction,
    setting: &Setting,
    turns: &[Turn],
    extracted: Vec<Extracted>,
    activity: &mut Activity,
) -> Result<()> {
    let places = [setting.writes_to.clone()];
    engine.load(&places)?;
    activity.count("skipped: nothing worth keeping", u64::from(extracted.is_empty()));
    let mut edits = Edits::default();
    for found in extracted {
        if [Some(&found.text), found.summary.as_ref(), Some(&found.quote)]
            .into_iter()
            .flatten()
            .any(|part| text::holds_secret(part))
        {
            activity.count("dropped: secret", 1);
            continue;
        }
        let turn = &turns[found.turn];
        let pin = |statement: &str| dates::pin(statement, setting.zone.date(turn.at));
        let source = Provenance {
            origin: Origin::Capture,
            agent: setting.agent.clone(),
            session: setting.session.clone(),
            speaker: turn.speaker.clone(),
            quote: Some(found.quote),
        };
        let category = found.category.unwrap_or_else(|| govern::guess_category(&found.text));
        let memory = Memory {
            summary: found.summary.as_deref().map(pin),
            importance: found.importance,
            confidence: found.confidence,
            entities: found.entities,
            ..Memory::new(engine.new_id(), places[0].clone(), &pin(&found.text), category, turn.at, source)
        };
        let action = govern::admit(&engine.corpus(&places), &mut edits, memory, None)?.action;
        activity.count(if matches!(action, Action::Skipped | Action::Supported) { "repeats" } else { "captured" }, 1);
        activity.last_capture = Some(engine.now);
    }
    edits.write(transaction, None)
}
