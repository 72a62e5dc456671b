//! Finds brought-in text whose layout shows where it starts and ends: code, block quotes, chats and signed letters.

use super::Split;
use super::cues::{ABOUT_SELF, SPEAKS_AS_SOMEONE};
use crate::text::{Pattern, pattern};
use std::ops::Range;

const FENCES: [&str; 3] = ["```", "~~~", "\"\"\""];

/// A greeting and a signature, each on a line of its own, and what is between them.
static SIGNED_LETTER: Pattern = pattern!(
    r"(?ms)^((Hi|Hello|Hey) [\w ]{2,30}[,!]|[^\n]{1,10}[你您家]好[，,：:！!]) *$.*?",
    r"^((Best|Kind |Warm |Best )?([Rr]egards|wishes)?|Thanks|Thank you|Cheers|Sincerely|Yours \w+|祝好|[谢謝]{2})[,，！!] *\n[^\n]{1,30}$",
    r"|^[^\n]{1,12}[：:] *$.*?^此致.*",
);
/// A greeting or a closing that no one would write to an assistant.
static TO_OTHERS: Pattern = pattern!(r"(?i)^\w+ (team|all|everyone|everybody|folks|colleagues)\b|^(各位|大家)|\n此致");
/// A name and a colon, as in a chat or a form.
static NAMED_LINE: Pattern = pattern!(r"^([A-Z][a-z]+( [A-Z][a-z]+)?: |[^\x00-\x7f]{1,3}[:：])");
/// The same after a time, as messengers export it.
static STAMPED_LINE: Pattern =
    pattern!(r"^\[?[0-9/., -]{0,14}\d:\d\d[0-9:APMapm ,/.]{0,16}(\] ?|- )[^:：\n]{1,30}[:：]");
/// A name and a time above a message, as it is copied from a messenger's window.
static CHAT_HEADER: Pattern = pattern!(
    r"^([A-Z][\w.]+( [A-Z][\w.]+)?|[^\x00-\x7f]{1,8}),? +(— )?\[?((Today|Yesterday) at |[0-9/.-]{8,10},? )?\d?\d:\d\d(:\d\d)?( ?[AP]M)?\]?$"
);
/// Begins a line of a form that the user filled in, and is no one's name.
static LABEL: Pattern = pattern!(
    r"(?i)^((note|update|background|context|correction|edit|also|reminder|remember|work|home|family|health|diet|food|goal|job",
    r"|name|age|location|allergies|hobbies|problem|question)s?:",
    r"|([记記]住|背景|更正|[补補]充|另外|工作|家庭|健康|[饮飲]食|目[标標]|姓名|年[龄齡]|[职職][业業]|[爱愛]好|[问問][题題])[:：])",
);

/// Moves the blocks to what was brought in, and gives the rest.
pub fn without_blocks(message: &str, split: &mut Split) -> String {
    let prose = without_code_and_quotes(message, split);
    let prose = without(prose.trim(), chat, split);
    without(prose.trim(), signed_letter, split)
}

fn without(prose: &str, find: fn(&str) -> Option<Range<usize>>, split: &mut Split) -> String {
    let Some(block) = find(prose) else { return prose.to_owned() };
    split.push_brought_in(&prose[block.clone()]);
    [&prose[..block.start], &prose[block.end..]].concat()
}

fn without_code_and_quotes(message: &str, split: &mut Split) -> String {
    let mut prose = String::new();
    let mut open_fence = None;
    for line in message.lines() {
        let was_fenced = open_fence.is_some();
        let is_mark = |fence: &&str| line.matches(*fence).count() % 2 == 1;
        open_fence = match open_fence {
            Some(fence) => Some(fence).filter(|fence| !is_mark(fence)),
            None => FENCES.into_iter().find(is_mark),
        };
        let fence_start = FENCES.iter().filter_map(|fence| line.find(fence)).min().filter(|_| !was_fenced);
        let is_brought_in = was_fenced || line.trim_start().starts_with('>');
        let (own, brought_in) = line.split_at(if is_brought_in { 0 } else { fence_start.unwrap_or(line.len()) });
        if !brought_in.is_empty() || was_fenced {
            split.push_brought_in(brought_in);
        }
        if !own.is_empty() || line.is_empty() && !was_fenced {
            prose.extend([own, "\n"]);
        }
    }
    prose
}

/// A pasted chat, from its first speaker to the end of its last speaker's paragraph.
fn chat(prose: &str) -> Option<Range<usize>> {
    let mut speakers = Vec::new();
    let mut has_time = false;
    let mut has_label = false;
    let mut position = 0;
    for whole in prose.split_inclusive('\n') {
        let line = whole.trim();
        if line.contains([':', '：']) {
            let is_header = position + whole.len() < prose.len() && CHAT_HEADER.is_match(line);
            let is_timed = is_header || STAMPED_LINE.is_match(line);
            let name = NAMED_LINE.find(line).map(|name| name.as_str());
            has_label |= name.is_some_and(|name| LABEL.is_match(name) || ABOUT_SELF.is_match(name));
            has_time |= is_timed;
            if is_timed || name.is_some() {
                speakers.push(position);
            }
        }
        position += whole.len();
    }
    let start = *speakers.first()?;
    let last = *speakers.last()?;
    let end = prose[last..].find("\n\n").map_or(prose.len(), |length| last + length);
    let is_chat = has_time || (speakers.len() > 1 && !has_label);
    (is_chat && SPEAKS_AS_SOMEONE.is_match(&prose[start..end])).then_some(start..end)
}

/// One that is the whole message is the user's own, unless it is addressed to others.
fn signed_letter(prose: &str) -> Option<Range<usize>> {
    prose.lines().nth(3)?;
    let letter = SIGNED_LETTER.find(prose)?;
    (letter.len() < prose.len() || TO_OTHERS.is_match(letter.as_str())).then(|| letter.range())
}
