//! Reads the chat model's reply to a batch of turns.

use crate::api::{Category, Result};
use crate::language::{self, Extracted, Quotable, statements};
use crate::llm::reply;
use crate::model::{Memory, ModelRelation, ModelVerdict, Occasion, Repeat, Timestamp, Turn, Zone};
use crate::{limits, text};
use serde_json::Value;

const MAX_PER_REPLY: usize = 200;
const QUOTE_CHARS: usize = 600;
const MAX_SITUATIONS: usize = 4;
const SITUATION_CHARS: usize = 80;

/// What a usable reply gave.
pub struct Reply {
    pub supported: Vec<Extracted>,
    /// How many memories were dropped, since their quotes are not among the user's own words.
    pub unsupported: usize,
}

pub fn read_reply(answer: &str, known: &[Memory], turns: &[Turn], zone: &Zone) -> Result<Reply> {
    let object = reply::object_with(answer, &["memories"])?;
    let items = reply::items(&object, "memories");
    let own_words: Vec<_> =
        turns.iter().map(|turn| Quotable::new(if turn.by_user { &turn.text } else { "" })).collect();
    let read = |item| read_item(item, known, turns, &own_words, zone);
    let supported: Vec<_> = items.iter().take(MAX_PER_REPLY).filter_map(read).collect();
    let is_misshapen = object["memories"].is_string() || object["memories"].is_number();
    Ok(Reply { unsupported: items.len() - supported.len() + usize::from(is_misshapen), supported })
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
    let shown = |key: &str| {
        reply::field(item, key).and_then(|id| known.iter().map(|memory| memory.id).find(|it| it.to_string() == id))
    };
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
        happens: occasions(item),
        situations: texts(item, "situations")
            .take(MAX_SITUATIONS)
            .map(|it| text::one_line(it, SITUATION_CHARS))
            .collect(),
        verdict: Some(ModelVerdict {
            judgement: shown("known").zip(reply::field(item, "relation").and_then(ModelRelation::from_name)),
            shown: known.iter().map(|memory| memory.id).collect(),
            since: turns[0].at,
        }),
        cause: shown("cause"),
        is_qualified: false,
        is_general_habit: item["everywhere"] == true,
        is_personal: item["personal"] == true,
    })
}

fn occasions(item: &Value) -> Vec<Occasion> {
    let repeats = reply::field(item, "repeats").and_then(Repeat::from_name);
    let readable = texts(item, "when").filter_map(|when| when.parse::<Occasion>().ok());
    readable
        .take(Occasion::MAX_PER_FACT)
        .map(|occasion| Occasion { repeats: repeats.or(occasion.repeats), ..occasion })
        .collect()
}

/// The texts of a list, which a model may also give as a single text.
fn texts<'a>(item: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    let values = item[key].as_array().map_or(std::slice::from_ref(&item[key]), Vec::as_slice);
    values.iter().filter_map(Value::as_str).map(str::trim).filter(|text| !text.is_empty())
}
