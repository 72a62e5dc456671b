//! Reads the marks that OpenClaw and coding agents put around text that the user did not type.

use super::Split;
use super::cues::SPEAKS_AS_SOMEONE;
use crate::text::{Pattern, listed, pattern};
use std::collections::BTreeMap;
use std::ops::Range;

const EXTERNAL_OPENING: &str = "<<<EXTERNAL_UNTRUSTED_CONTENT";
const EXTERNAL_CLOSING: &str = "<<<END_EXTERNAL_UNTRUSTED_CONTENT";
const HISTORY_OPENINGS: [&str; 2] = ["[Chat messages since your last reply", "[Recent chat messages"];
const CURRENT_MESSAGE: &str = "[Current message - respond to this]";
const QUEUE_OPENING: &str = "[Queued messages";

static TAG: Pattern = pattern!(r"<(?<closes>/?)(?<name>[A-Za-z][\w:-]{0,40})(\s[^<>]{0,400})?>");
/// These have no end mark, so all that follows is brought in.
static OPEN_ENDED: Pattern = pattern!(
    r"(?i)^(\[?forwarded (from|message)\b|-* ?(begin forwarded|forwarded|original) message|\[thread (history|starter)",
    r"|\[inter-session message\]|\[queue overflow\]|security notice:|\[?(转发|轉發|轉寄)(自|的?(消息|訊息|邮件|郵件)))",
);
static ONE_LINE: Pattern = pattern!(
    r"^(\[(media (attached|unavailable)|User sent media|Sticker|Forwarded image|Replying to:|Image:|Video:)",
    r"|System( \(untrusted\))?: |<media:|Current message:$)",
);
static MEDIA_SECTION: Pattern = pattern!(r"^\[(?<kind>Image|Video|Audio)( \d+/\d+)?\] ?(?<rest>.*)");
static VOICE_NOTE: Pattern = pattern!(r"^\[Audio transcript[^\]]*\]: *(?<words>.*)");
/// What stands before a person's words on their line: a placeholder, or an envelope with the sender's name.
static LINE_PREFIX: Pattern = pattern!(
    r"^((\[(Image|Pasted text) #\d+[^\]]*\] ?)+|\[[^\]]{1,120}\d{4}-\d\d-\d\d \d\d:\d\d[^\]]{0,30}\] ([^:]{1,60}: )?)"
);

/// Whose words the next line holds.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Own,
    /// After the heading of an attachment, whose labelled parts follow.
    Media {
        is_audio: bool,
        is_caption: bool,
    },
    /// Until a line that starts with this.
    Until(&'static str),
    BroughtIn,
}

pub fn split(message: &str) -> Split {
    let mut split = Split::default();
    let rest = cut(message, &external_blocks(message), &mut split);
    let rest = cut(&rest, &tagged_blocks(&rest), &mut split);
    let mut rest = rest.trim();
    if HISTORY_OPENINGS.iter().any(|opening| rest.starts_with(opening)) {
        let (history, current) = rest.rsplit_once(CURRENT_MESSAGE).unwrap_or((rest, ""));
        split.push_brought_in(history);
        rest = current;
    }
    match rest.strip_prefix(QUEUE_OPENING) {
        Some(queue) => {
            let items = queue.split("\n---\nQueued #").skip(1).filter_map(|item| item.split_once('\n'));
            items.for_each(|(_, item)| read_lines(item, &mut split));
        }
        None => read_lines(rest, &mut split),
    }
    split
}

/// Moves some ranges, which are in order, to what was brought in, and gives the rest.
fn cut(text: &str, ranges: &[Range<usize>], split: &mut Split) -> String {
    let mut rest = String::new();
    let mut position = 0;
    for range in ranges {
        rest.extend([&text[position..range.start], "\n"]);
        split.push_brought_in(&text[range.clone()]);
        position = range.end;
    }
    rest + &text[position..]
}

/// A block ends at the last closing mark before the next block, so that its content cannot close it early.
fn external_blocks(text: &str) -> Vec<Range<usize>> {
    let starts: Vec<usize> = text.match_indices(EXTERNAL_OPENING).map(|(start, _)| start).collect();
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    let block = |(start, limit): (&usize, usize)| {
        let closing = text[*start..limit].rfind(EXTERNAL_CLOSING).map(|closing| start + closing);
        let end = closing.and_then(|closing| Some(closing + text[closing..limit].find(">>>")? + 3));
        *start..end.unwrap_or(limit)
    };
    starts.iter().zip(limits).map(block).collect()
}

/// Elements such as `<file>` and `<ide_selection>`. People do not type their own words inside tags.
fn tagged_blocks(text: &str) -> Vec<Range<usize>> {
    if !text.contains('<') {
        return Vec::new();
    }
    let mut tags_by_name: BTreeMap<&str, Vec<(bool, Range<usize>)>> = BTreeMap::new();
    for tag in TAG.captures_iter(text) {
        let Some((whole, name)) = tag.get(0).zip(tag.name("name")) else { continue };
        if !listed!(name.as_str(), "a" "b" "br" "code" "em" "i" "s" "strong" "u") {
            tags_by_name.entry(name.as_str()).or_default().push((!tag["closes"].is_empty(), whole.range()));
        }
    }
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for (name, tags) in tags_by_name {
        // As above, an element runs to its last closing tag before it is opened again.
        for element in tags.chunk_by(|(closed, _), (closes, _)| !closed || *closes) {
            let Some(((false, first), (is_closed, last))) = element.first().zip(element.last()) else { continue };
            let opens_a_line = text[..first.start].chars().next_back().is_none_or(|before| before == '\n');
            let is_a_hosts_name = name.contains(['_', '-']) || name == "file";
            let content = text.get(first.end..last.start).unwrap_or_default();
            let is_in_a_sentence = || !opens_a_line && !content.contains('\n') && !SPEAKS_AS_SOMEONE.is_match(content);
            match is_closed {
                // Markup that the user talks about is part of their words.
                true if !is_a_hosts_name && is_in_a_sentence() => {}
                true => blocks.push(first.start..last.end),
                false if opens_a_line && is_a_hosts_name => blocks.push(first.start..text.len()),
                false => {}
            }
        }
    }
    blocks.sort_by_key(|block| block.start);
    blocks.dedup_by(|inner, outer| {
        let overlaps = inner.start < outer.end;
        if overlaps {
            outer.end = outer.end.max(inner.end);
        }
        overlaps
    });
    blocks
}

fn read_lines(text: &str, split: &mut Split) {
    let mut state = State::Own;
    for line in text.lines() {
        state = match state {
            State::BroughtIn => {
                split.push_brought_in(line);
                state
            }
            State::Until(closing) => {
                split.push_brought_in(line);
                if line.starts_with(closing) { State::Own } else { state }
            }
            State::Media { is_audio, is_caption } => read_media_line(line, is_audio, is_caption, split),
            State::Own => read_line(line, State::Own, split),
        };
    }
}

fn read_media_line(line: &str, is_audio: bool, is_caption: bool, split: &mut Split) -> State {
    let own_part = line.strip_prefix("User text:").or(line.strip_prefix("Transcript:").filter(|_| is_audio));
    let is_labelled = line.starts_with("Description:") || line.starts_with("Transcript:");
    match own_part {
        Some(words) => {
            split.push_own(words.trim_start());
            State::Media { is_audio, is_caption: true }
        }
        None if !is_labelled && (is_caption || is_audio) => {
            read_line(line, State::Media { is_audio, is_caption }, split)
        }
        None => {
            split.push_brought_in(line);
            State::BroughtIn
        }
    }
}

/// Reads a line that is the user's own unless it bears a mark. `state` holds for the next one if it bears none.
fn read_line(line: &str, state: State, split: &mut Split) -> State {
    let line =
        if line.starts_with('[') { LINE_PREFIX.find(line).map_or(line, |prefix| &line[prefix.end()..]) } else { line };
    let closing = [("[Replying to ", "[/Replying]"), ("[Reply chain", "[/Reply chain]")]
        .into_iter()
        .find_map(|(opening, closing)| line.starts_with(opening).then_some(closing));
    if let Some(section) = MEDIA_SECTION.captures(line) {
        let is_audio = &section["kind"] == "Audio";
        return match &section["rest"] {
            "" => State::Media { is_audio, is_caption: false },
            rest => read_media_line(rest, is_audio, false, split),
        };
    }
    if let Some(note) = VOICE_NOTE.captures(line) {
        let words: String =
            serde_json::from_str(&note["words"]).unwrap_or_else(|_| note["words"].trim_matches('"').into());
        split.push_own(&words);
        return state;
    }
    let next = match closing {
        Some(closing) => State::Until(closing),
        None if ONE_LINE.is_match(line) => state,
        None if OPEN_ENDED.is_match(line) => State::BroughtIn,
        None => {
            split.push_own(line.strip_prefix("User text:").unwrap_or(line));
            return state;
        }
    };
    split.push_brought_in(line);
    next
}
