//! Reads JSON out of a model's reply, as models really write it.

use crate::api::{Fault, Result};
use crate::{limits, text};
use serde_json::{Map, Value};

/// Opening braces that are tried before a reply is given up on.
const MAX_STARTS: usize = 64;

/// The first object, after any reasoning, that has one of `keys`.
///
/// A reply with none is a failure, which is not the same as an answer that lists nothing.
pub fn object_with(reply: &str, keys: &[&str]) -> Result<Map<String, Value>> {
    let fits = |value: Value| match value {
        Value::Object(object) if keys.iter().any(|key| object.contains_key(*key)) => Some(object),
        _ => None,
    };
    let whole = serde_json::from_str(reply.trim_start_matches('\u{feff}')).ok().and_then(fits);
    let embedded = || {
        let answer = after_reasoning(reply);
        answer.match_indices('{').take(MAX_STARTS).find_map(|(start, _)| {
            serde_json::Deserializer::from_str(&answer[start..]).into_iter().next()?.ok().and_then(fits)
        })
    };
    let unusable = || Fault::Rejected(format!("the chat model's reply holds no whole JSON object with {:?}", keys[0]));
    whole.or_else(embedded).ok_or_else(unusable)
}

/// Some servers drop the opening tag. Reasoning that never closes holds no answer.
fn after_reasoning(reply: &str) -> &str {
    for (opening, closing) in [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")]
    {
        match reply.split_once(closing) {
            Some((_, answer)) => return answer,
            None if reply.trim_start().starts_with(opening) => return "",
            None => {}
        }
    }
    reply
}

/// The items under a key, which a model may also give as a single object.
pub fn items<'a>(object: &'a Map<String, Value>, key: &str) -> &'a [Value] {
    match object.get(key) {
        Some(Value::Array(items)) => items,
        Some(item @ Value::Object(_)) => std::slice::from_ref(item),
        _ => &[],
    }
}

/// A text field that is not blank.
pub fn field<'a>(item: &'a Value, key: &str) -> Option<&'a str> {
    item.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// The summary in a model's answer.
pub fn read_summary(answer: &str) -> Result<String> {
    let object = serde_json::Value::Object(object_with(answer, &["summary"])?);
    let summary = field(&object, "summary").filter(|summary| !text::holds_secret(summary));
    let summary = summary.ok_or(Fault::Rejected("the chat model's summary is empty".into()))?;
    Ok(text::one_line(summary, limits::SUMMARY_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_found_among_reasoning_fences_and_prose() {
        for reply in [
            r#"{"facts":["Grows figs"]}"#,
            r#"<think>maybe {"facts":["draft"]}</think>{"facts":["Grows figs"]}"#,
            r#"maybe {"facts":["draft"]}</think> {"facts":["Grows figs"]}"#,
            "Found {one} item:\n```json\n{\"facts\":[\"Grows figs\"]}\n```\nHope that helps {smile}",
            r#"{"result":{"facts":["Grows figs"]}}"#,
        ] {
            assert_eq!(object_with(reply, &["facts"]).unwrap()["facts"][0], "Grows figs", "{reply}");
        }
        let inner = r#"{"facts":["uses ```json {}``` and </think>"]}"#;
        assert_eq!(object_with(inner, &["facts"]).unwrap()["facts"][0], "uses ```json {}``` and </think>");
    }

    #[test]
    fn a_reply_that_nests_too_deeply_is_a_failure() {
        let reply = r#"{"facts":"#.repeat(100_000) + "[]" + &"}".repeat(100_000);
        assert!(matches!(object_with(&reply, &["facts"]), Err(Fault::Rejected(_))));
    }

    #[test]
    fn a_cut_off_or_missing_answer_is_a_failure() {
        for reply in [r#"{"facts":["Grows fi"#, "", "ack", r#"<think>so {"facts":["draft"]}"#] {
            assert!(matches!(object_with(reply, &["facts"]), Err(Fault::Rejected(_))), "{reply}");
        }
    }
}
