//! Writes turns for a prompt.

use crate::api::Role;
use crate::model::{Excerpt, Turn, Zone};
use serde_json::json;

/// Turns as a model reads them: one JSON object a line, so that no text can pose as another speaker.
pub fn transcript(turns: &[Turn], zone: &Zone) -> String {
    let mut lines = Vec::new();
    for turn in turns {
        let mut line = json!({
            "role": if turn.by_user { "user" } else { "assistant" },
            "time": zone.local(turn.at).strftime("%a %Y-%m-%d %H:%M").to_string(),
        });
        if let Some(speaker) = &turn.speaker {
            line["speaker"] = speaker.as_str().into();
        }
        line["text"] = turn.text.as_str().into();
        lines.push(line.to_string());
        if !turn.brought_in.is_empty() {
            lines.push(json!({"role": "brought-in", "text": turn.brought_in}).to_string());
        }
    }
    lines.join("\n")
}

/// Excerpts of memories, as the user's words.
pub fn excerpt_transcript(excerpts: &[Excerpt], zone: &Zone) -> String {
    transcript(&excerpts.iter().map(|excerpt| excerpt.as_turn(Role::User)).collect::<Vec<_>>(), zone)
}
