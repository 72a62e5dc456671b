//! Finds brought-in text that no host has marked, from the way in which a message leads into it or refers back to it.

use super::cues::*;
use super::{Split, blocks};
use crate::text::{Wording, sentences};
use std::ops::Range;

/// How much of a text is read to tell whether someone speaks in it.
const OPENING_BYTES: usize = 400;
/// After so many passages, the rest of a message counts as brought in. That keeps the cost linear.
const MAX_PASSAGES: usize = 8;
/// A longer quotation counts as one that is never closed.
const QUOTATION_BYTES: usize = 4000;
const QUOTATION_MARKS: [(char, char); 4] = [('"', '"'), ('“', '”'), ('「', '」'), ('『', '』')];

/// With an attachment, words such as "this file" point to that, and not to what follows them.
pub fn split(message: &str, has_attachment: bool) -> Split {
    let mut split = Split::default();
    let prose = blocks::without_blocks(message, &mut split);
    let mut prose = prose.trim();
    let has_attachment = has_attachment || !split.brought_in.is_empty();
    let closing_request = prose.rsplit_once('\n').filter(|(before, last)| points_back(last.trim(), before));
    if let Some((pasted, request)) = closing_request.filter(|_| !has_attachment) {
        split.push_brought_in(pasted);
        split.push_own(request);
        return split;
    }
    for _ in 0..MAX_PASSAGES {
        let Some(passage) = first_passage(prose, has_attachment) else {
            split.push_own(prose);
            return split;
        };
        split.push_own(&prose[..passage.start]);
        split.push_brought_in(&prose[passage.clone()]);
        prose = prose[passage.end..].trim_start();
    }
    split.push_brought_in(prose);
    split
}

/// The first stretch in which the user does not speak for themselves.
fn first_passage(prose: &str, has_attachment: bool) -> Option<Range<usize>> {
    let mut has_asked = false;
    let mut line_start = 0;
    for line in prose.split_inclusive('\n') {
        let line_end = line_start + line.len();
        let is_rule = line.trim().len() >= 3 && line.trim().chars().all(|mark| "-=_*—".contains(mark));
        if HEADER.is_match(line.trim()) || (is_rule && has_asked) {
            return Some(line_start..prose.len());
        }
        let mut introduces = false;
        for (offset, sentence) in sentences_with_offsets(line) {
            let start = line_start + offset;
            if let Some(passage) = passage_at(sentence, &prose[start..], has_attachment) {
                return Some(start + passage.start..start + passage.end);
            }
            if line_end < prose.len() {
                introduces |= !has_attachment && introduces_next_lines(sentence);
                has_asked |= REQUEST.is_match(sentence);
            }
        }
        if introduces {
            return Some(line_end..prose.len());
        }
        line_start = line_end;
    }
    None
}

/// The passage that starts in a sentence or straight after it. `onwards` is the sentence and all that follows.
fn passage_at(sentence: &str, onwards: &str, has_attachment: bool) -> Option<Range<usize>> {
    if MAKE_BELIEVE.is_match(sentence) {
        return Some(0..end_of_make_believe(onwards));
    }
    let report = REPORTED.find(sentence).filter(|report| opens_as_someone(&onwards[report.end()..]));
    if let Some(report) = report {
        let quoted = onwards[report.start()..].trim_start_matches(|next: char| !is_opening_mark(next) && next != '\n');
        let start = onwards.len() - quoted.len();
        let is_adjacent = start <= report.end() + 1;
        return Some(0..quotation(quoted).filter(|_| is_adjacent).map_or(onwards.len(), |length| start + length));
    }
    if let Some(length) = quoted_speech(sentence, onwards) {
        return Some(0..length);
    }
    // Unmarked text has no clear end.
    end_of_lead(sentence, onwards).filter(|_| !has_attachment).map(|start| start..onwards.len())
}

fn end_of_make_believe(onwards: &str) -> usize {
    let back = sentences_with_offsets(onwards).find(|(start, sentence)| *start > 0 && BACK_TO_LIFE.is_match(sentence));
    back.map_or(onwards.len(), |(start, _)| start)
}

fn sentences_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    sentences(text).into_iter().scan(0, |position, sentence| {
        let start = *position + text[*position..].find(sentence).unwrap_or_default();
        *position = start + sentence.len();
        Some((start, sentence))
    })
}

fn is_opening_mark(character: char) -> bool {
    QUOTATION_MARKS.iter().any(|(opening, _)| *opening == character)
}

/// The length of the quotation with which a text opens. Straight marks do not show nesting, so it ends at the last one
/// on the line of the first.
fn quotation(text: &str) -> Option<usize> {
    let (opening, closing) = QUOTATION_MARKS.into_iter().find(|(opening, _)| text.starts_with(*opening))?;
    let inner = &text[opening.len_utf8()..text.floor_char_boundary(QUOTATION_BYTES)];
    let first = inner.find(closing)?;
    let line_end = inner[first..].find('\n').map_or(inner.len(), |length| first + length);
    let last = inner[..line_end].rfind(closing)?;
    Some(opening.len_utf8() + last + closing.len_utf8())
}

/// The length of a quotation that opens a sentence and is more than a title.
fn quoted_speech(sentence: &str, onwards: &str) -> Option<usize> {
    if !sentence.starts_with(is_opening_mark) || !opens_as_someone(sentence) {
        return None;
    }
    let Some(length) = quotation(onwards) else { return Some(onwards.len()) };
    let fills_its_line = onwards[length..].lines().next().is_none_or(|rest| rest.trim().is_empty());
    (fills_its_line || length >= sentence.len()).then_some(length)
}

/// Where a lead such as "translate:" hands over to a text.
fn end_of_lead(sentence: &str, onwards: &str) -> Option<usize> {
    let colon = sentence.split_inclusive([':', '：']).next().filter(|lead| lead.ends_with([':', '：']));
    match colon {
        Some(lead) if TEXT_TASK.is_match(lead) || BARE_TASK.is_match(lead) || SOURCE.is_match(lead) => Some(lead.len()),
        Some(lead) if announces_document(lead) && opens_as_someone(&sentence[lead.len()..]) => Some(lead.len()),
        Some(lead) if points(lead) && DOCUMENT.is_match(lead) && opens_as_someone(&onwards[lead.len()..]) => {
            Some(lead.len())
        }
        None if DOCUMENT.is_match(sentence) && hands_over(sentence) => Some(sentence.len()),
        _ => (TEXT_TASK.is_match(sentence) && !ABOUT_SELF.is_match(sentence)).then_some(sentence.len()),
    }
}

/// Whether a sentence about a document goes on to that document.
fn hands_over(sentence: &str) -> bool {
    let asks_about_anothers = POSSESSIVE.is_match(sentence) && REQUEST.is_match(sentence);
    let presents_it = (PRESENTS.is_match(sentence) || asks_about_anothers) && !ABOUT_SELF.is_match(sentence);
    presents_it || SOURCE.is_match(sentence) || FOLLOWS.is_match(sentence)
}

fn opens_as_someone(text: &str) -> bool {
    SPEAKS_AS_SOMEONE.is_match(&text[..text.floor_char_boundary(OPENING_BYTES)])
}

fn announces_document(lead: &str) -> bool {
    lead.ends_with([':', '：']) && DOCUMENT.is_match(lead) && !ABOUT_SELF.is_match(lead)
}

fn introduces_next_lines(sentence: &str) -> bool {
    announces_document(sentence)
        || BARE_TASK.is_match(sentence)
        || SOURCE.is_match(sentence)
        || (points(sentence) && (REQUEST.is_match(sentence) || DOCUMENT.is_match(sentence)))
}

/// Whether a sentence points to some text, as "this" does unless it is "this week".
fn points(sentence: &str) -> bool {
    POINTER.is_match(&TIME_POINTER.replace_all(sentence, "")) && !ABOUT_SELF.is_match(sentence)
}

/// Whether a message's last line asks about the text before it.
fn points_back(line: &str, before: &str) -> bool {
    let is_own_paragraph = before.ends_with('\n');
    let names_it = BACK_POINTER.is_match(line) || (is_own_paragraph && points(line) && DOCUMENT.is_match(line));
    let asks_about_it = names_it && REQUEST.is_match(line) && !REASONING.is_match(line);
    // "Translate good morning" brings its own text.
    let is_task_on_it = BARE_TASK.is_match(line)
        || (TEXT_TASK.is_match(line) && Wording::new(line).has("this|that|it|above|tldr|一下|成"));
    // A message that awaits a reply addresses someone, and the user's own account of it does not.
    let asks_for_reply = REPLY_TASK.is_match(line) && Wording::new(before).has("you|your|u|你|您");
    let presents_it = is_own_paragraph && PRESENTS.is_match(line) && DOCUMENT.is_match(line);
    (line.starts_with('^') || presents_it || asks_about_it || is_task_on_it || asks_for_reply)
        && !ABOUT_SELF.is_match(line)
}
