//! Notices a request about how to answer that the user keeps making, and so need not make again.

use crate::api::Category;
use crate::language::Extracted;
use crate::language::statements::own_sentences;
use crate::model::{Id, Turn};
use crate::text::{self, Pattern, hash, pattern};

const TIMES: u32 = 3;
const MAX_TRACKED: usize = 200;

static REQUEST: Pattern = pattern!(
    r"^(please,? )?(use|answer|reply|respond|keep it|make it|be (more|less|brief|concise)|(give|show) me (a|the) (table|list|short)",
    r"|don't (use|add|include)|no \w+s\b|shorter|in \w+,? please)|^请?(用|不要用|别用|不要加|简短|简单点|详细|列成|短一点)",
);

/// Counts a turn's requests, by hash, and gives those that it has now made for the third time.
pub fn observe(counts: &mut Vec<(Id, u32)>, turn: &Turn) -> Vec<Turn> {
    let mut formed = Vec::new();
    for sentence in own_sentences(&turn.text).into_iter().take(MAX_TRACKED).filter(|sentence| sentence.len() <= 80) {
        let plain = text::straighten(&text::canonical(sentence));
        if !REQUEST.is_match(&plain) || text::holds_secret(sentence) {
            continue;
        }
        let words: String =
            plain.replace("please", "").replace('请', "").chars().filter(|c| c.is_alphanumeric()).collect();
        let id = Id(hash(&[turn.speaker.as_deref().unwrap_or_default(), &words]));
        let times = 1 + counts.iter().position(|(known, _)| *known == id).map_or(0, |index| counts.remove(index).1);
        counts.push((id, times));
        formed.extend((times == TIMES).then(|| turn.part(sentence)));
    }
    counts.drain(..counts.len().saturating_sub(MAX_TRACKED));
    formed
}

pub fn as_memories(requests: &[Turn]) -> Vec<Extracted> {
    let memory = |(index, request): (usize, &Turn)| {
        let lead = if request.text.contains(text::is_cjk) { "我经常要求：" } else { "I often ask: " };
        let text = format!("{lead}{}", request.text);
        Extracted { text, category: Category::Preferences, ..Extracted::verbatim(&request.text, 0.6, index) }
    };
    requests.iter().enumerate().map(memory).collect()
}
