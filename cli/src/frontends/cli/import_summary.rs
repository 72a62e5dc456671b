//! What an import did, of memories and of conversations, as text and as JSON.

use crate::sources::conversations::UNKNOWN_AUDIENCE;
use mymem_messages::Message;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The text shows this many notices. `--json` has them all.
const SHOWN_NOTICES: usize = 10;
const SHOWN_SAMPLES: usize = 8;
const SAMPLE_CODE: &str = "would_keep";

#[derive(Default)]
pub struct Summary {
    pub imported: u64,
    pub existing: u64,
    /// How many of the imported are messages of conversations.
    pub messages: u64,
    /// The fields of the result that only some imports have.
    pub details: serde_json::Map<String, Value>,
    /// What was imported, in words.
    pub lines: Vec<String>,
    pub skipped: BTreeMap<String, usize>,
    pub notices: Vec<String>,
    /// Why a file could not be read to its end.
    pub bad_file: Option<String>,
    samples: Vec<Value>,
}

pub fn is_sample(notice: &str, coded: &[Message]) -> bool {
    coded.iter().any(|message| message.code == SAMPLE_CODE && message.text == notice)
}

impl Summary {
    /// Takes the samples among the messages of a dry run.
    pub fn add_samples(&mut self, coded: &[Message]) {
        let sample =
            |it: &Message| json!({"text": it.value("words"), "at": it.value("time"), "state": it.value("state")});
        self.samples.extend(coded.iter().filter(|message| message.code == SAMPLE_CODE).map(sample));
    }

    /// A systematic sample, so that it spans the whole input.
    fn shown_samples(&self) -> impl Iterator<Item = &Value> {
        self.samples.iter().step_by(self.samples.len().div_ceil(SHOWN_SAMPLES).max(1))
    }

    /// Adds its fields to a result.
    pub fn to_json(&self, mut result: Value) -> Value {
        result["imported"] = self.imported.into();
        result["existing"] = self.existing.into();
        self.details.iter().for_each(|(name, value)| result[name] = value.clone());
        self.skipped.iter().for_each(|(reason, count)| result["skipped"][reason] = (*count).into());
        if !self.samples.is_empty() {
            result["samples"] = self.shown_samples().cloned().collect();
        }
        if !self.notices.is_empty() {
            result["notices"] = json!(self.notices);
        }
        result
    }

    pub fn text(&self) -> String {
        let mut lines = self.lines.clone();
        lines.extend((!self.samples.is_empty()).then(|| "For example:".to_owned()));
        for sample in self.shown_samples() {
            let [text, at, state] = ["text", "at", "state"].map(|key| sample[key].as_str().unwrap_or_default());
            lines.push(format!(
                "  {at:.10}  {text}{}",
                if state == "current" { String::new() } else { format!(" ({state})") }
            ));
        }
        lines.extend(self.skipped.iter().map(|(reason, count)| format!("Skipped {reason}: {count}")));
        if self.skipped.contains_key(UNKNOWN_AUDIENCE) {
            lines.push(
                "If nobody but you has talked to this assistant in private, --only-me takes more of them.".into(),
            );
        }
        lines.extend(self.notices.iter().take(SHOWN_NOTICES).map(|notice| format!("Note: {notice}")));
        if self.notices.len() > SHOWN_NOTICES {
            lines.push(format!("{} more notes are in the output of --json.", self.notices.len() - SHOWN_NOTICES));
        }
        mymem_escape::for_person(&lines.join("\n"))
    }
}
