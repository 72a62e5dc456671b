//! A conversation of ChatGPT's data export. Its `mapping` is a tree, with a branch for each edit and each retry.

use super::model::{given, items, time};
use super::{Conversation, Message, Role};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

/// Parts a marker's kind from its arguments, and those from each other.
const MARKER_SEPARATOR: char = '\u{e202}';
/// What the app draws as a citation, a link or a widget: private-use markers, stray ones, and two older forms.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?<space> ?)\x{e200}(?<body>[^\x{e200}\x{e201}]*)\x{e201}",
        r"[\x{e200}-\x{e206}]",
        r" ?【[^【】\n]*†[^【】\n]*】",
        r" ?(&#8203;)?:contentReference\[oaicite:[0-9]+\]\{index=[0-9]+\}",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

pub fn is_not_to_remember(conversation: &Value) -> bool {
    conversation["is_do_not_remember"] == true || conversation["is_temporary_chat"] == true
}

pub fn read(conversation: &Value) -> Result<Conversation, String> {
    let branch = current_branch(conversation)?;
    let first_time = || branch.iter().find_map(|message| time(&message["create_time"]));
    let mut at = time(&conversation["create_time"]).or_else(first_time);
    let mut messages = Vec::new();
    for message in &branch {
        at = time(&message["create_time"]).or(at);
        if let Some((role, text)) = shown(message) {
            messages.push(Message::new(role, &text, at.ok_or("it has no `create_time`")?));
        }
    }
    let id = given(&conversation["conversation_id"]).or(given(&conversation["id"]));
    let id = id.map_or_else(|| conversation["create_time"].to_string(), str::to_owned);
    let title = given(&conversation["title"]).map(str::to_owned);
    Ok(Conversation { session: format!("chatgpt:{id}"), title, messages, ..Conversation::default() })
}

/// The messages from the root to `current_node`, or to the newest message if that is not known.
fn current_branch(conversation: &Value) -> Result<Vec<&Value>, String> {
    let Some(nodes) = conversation["mapping"].as_object() else { return Ok(Vec::new()) };
    let newest = || nodes.values().max_by_key(|node| time(&node["message"]["create_time"]));
    let leaf = conversation["current_node"].as_str().and_then(|id| nodes.get(id)).or_else(newest);
    let ancestors = std::iter::successors(leaf, |node| nodes.get(node["parent"].as_str()?));
    let mut branch: Vec<&Value> = ancestors.take(nodes.len() + 1).map(|node| &node["message"]).collect();
    if branch.len() > nodes.len() {
        return Err("the parents of its messages go in a circle".into());
    }
    branch.reverse();
    Ok(branch)
}

/// What the user saw of a message. That leaves out instructions, reasoning, and what went to or came from a tool.
fn shown(message: &Value) -> Option<(Role, String)> {
    let role = match message["author"]["role"].as_str()? {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        _ => return None,
    };
    let flags = ["is_visually_hidden_from_conversation", "is_user_system_message", "is_thinking_preamble_message"];
    let is_hidden = flags.iter().any(|flag| message["metadata"][flag] == true);
    let is_for_a_tool = message["recipient"].as_str().is_some_and(|recipient| recipient != "all");
    let is_reasoning = message["channel"] == "analysis";
    let content = &message["content"];
    let is_text = matches!(content["content_type"].as_str(), None | Some("text" | "multimodal_text"));
    if is_hidden || is_for_a_tool || is_reasoning || !is_text {
        return None;
    }
    let words = |part| if is_spoken(part) { &part["text"] } else { part };
    let text = items(&content["parts"]).iter().map(words).filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
    let text = if role == Role::Assistant { without_markers(&text) } else { text };
    (!text.trim().is_empty()).then_some((role, text))
}

fn is_spoken(part: &Value) -> bool {
    part["content_type"] == "audio_transcription"
}

fn without_markers(text: &str) -> String {
    let replacement = |marker: &Captures| {
        let words = marker.name("body").and_then(|body| words_of_marker(body.as_str()));
        words.map(|words| format!("{}{words}", &marker["space"])).unwrap_or_default()
    };
    MARKER.replace_all(text, replacement).into_owned()
}

/// The words that a marker shows in its sentence, such as the name of a hotel. A citation has none.
fn words_of_marker(body: &str) -> Option<String> {
    match body.split(MARKER_SEPARATOR).collect::<Vec<_>>()[..] {
        [kind, fields, ..] if kind.ends_with("entity") => {
            serde_json::from_str::<Value>(fields).ok()?[1].as_str().map(str::to_owned)
        }
        ["url", label, address] if address.starts_with("http") => Some(format!("{label} ({address})")),
        ["url" | "link_title" | "video", label, ..] => Some(label.to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::model::lines;
    use super::*;
    use serde_json::json;

    #[test]
    fn citations_go_and_names_stay() {
        for (marked, plain) in [
            ("It opens at six \u{e200}cite\u{e202}turn0search1\u{e201}.", "It opens at six."),
            ("Try \u{e200}entity\u{e202}[\"hotel\",\"Casa Lume\",0]\u{e201} first", "Try Casa Lume first"),
            ("\u{e200}url\u{e202}Tides\u{e202}https://example.org\u{e201}", "Tides (https://example.org)"),
            ("\u{e203}Six\u{e204}【4†source】. :contentReference[oaicite:0]{index=0}", "Six."),
            ("【注意】带伞", "【注意】带伞"),
        ] {
            assert_eq!(without_markers(marked), plain);
        }
    }

    #[test]
    fn without_a_current_node_the_newest_branch_is_read_and_a_circle_is_refused() {
        let node = |parent: &str, role: &str, text: &str, at: u32| {
            let message = json!({"author": {"role": role}, "create_time": at, "content": {"parts": [text]}});
            json!({"parent": parent, "message": message})
        };
        let mut conversation = json!({"mapping": {
            "a": node("root", "user", "Name a fig", 1),
            "c": node("a", "assistant", "Brown Turkey", 3),
            "b": node("a", "assistant", "Mission", 2),
        }});
        assert_eq!(lines(&read(&conversation).unwrap()), ["User: Name a fig", "Assistant: Brown Turkey"]);
        conversation["mapping"]["a"]["parent"] = "c".into();
        assert!(read(&conversation).unwrap_err().contains("circle"));
    }
}
