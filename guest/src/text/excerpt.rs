//! Query-biased snippets: the part of a long text that matches a query, in whole sentences and whole lines of code.

use std::ops::Range;

use super::segments::{self, Block, Segment};
use super::{Term, shorten, tokens};

/// Less room than this is not worth the start of another sentence.
const MIN_FRAGMENT_CHARS: usize = 60;

/// The terms of a query, each with its weight. Only the first 64 count.
#[derive(Debug, Clone, Default)]
pub struct Highlights(pub Vec<(Term, f32)>);

/// How many characters an excerpt may have.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub prose: usize,
    /// Code that is cut is of little use, so a block that matches may take this many instead.
    pub code: usize,
}

impl Room {
    pub fn of(chars: usize) -> Self {
        Self { prose: chars, code: chars }
    }
}

fn length(text: &str) -> usize {
    text.chars().count()
}

impl Highlights {
    /// A bit for each of the terms that a text holds, itself or as a relative.
    fn held(&self, text: &str) -> u64 {
        let tokens = tokens(text);
        let is_held = |term: Term| tokens.iter().any(|token| token.term == term || token.family == Some(term));
        (0..64).zip(&self.0).filter(|(_, (term, _))| is_held(*term)).fold(0, |held, (bit, _)| held | 1 << bit)
    }

    fn weight(&self, held: u64) -> f32 {
        (0..64).zip(&self.0).filter(|(bit, _)| held >> bit & 1 != 0).map(|(_, (_, weight))| weight).sum()
    }

    /// The weight of the terms that a text holds.
    pub fn score(&self, text: &str) -> f32 {
        self.weight(self.held(text))
    }

    /// The whole text if it fits, and otherwise the part that matches best. An ellipsis marks each cut.
    pub fn excerpt(&self, text: &str, room: Room) -> String {
        if length(text) <= room.prose {
            return text.to_owned();
        }
        // In a very small room, even the marks of the cuts and the fences may not fit.
        shorten(&self.matching_part(text, room), room.prose.max(room.code))
    }

    fn matching_part(&self, text: &str, room: Room) -> String {
        let segments = segments::segments(text);
        let held: Vec<u64> = segments.iter().map(|segment| self.held(segment.text)).collect();
        let best = self.best(&held, 0, |_| true).unwrap_or(0);
        // What matches may only introduce the code that is wanted.
        let code = (best..segments.len()).take(2).find(|index| segments[*index].is_code);
        if let Some(code) = code.filter(|code| *code == best || segments[best].leads_in() || held[best] == 0) {
            return self.with_code(&segments, code, room);
        }
        if length(segments[best].text.trim()) + 2 > room.prose {
            let words = segments::words(segments[best].text.trim());
            let window = self.window(&words, room.prose.saturating_sub(2));
            let is_first = best == 0 && window.start == 0;
            let words = shorten(words[window].concat().trim(), room.prose.saturating_sub(2));
            return format!("{}{}…", if is_first { "" } else { "…" }, words.trim_end_matches('…'));
        }
        self.grow(&segments, &held, best, room.prose)
    }

    /// The first of the admitted pieces that adds most to the terms that are known, if any adds something.
    fn best(&self, held: &[u64], known: u64, admit: impl Fn(usize) -> bool) -> Option<usize> {
        let gains = (0..held.len()).rev().filter(|index| admit(*index)).map(|at| (at, self.weight(held[at] & !known)));
        gains.filter(|(_, gain)| *gain > 0.0).max_by(|left, right| left.1.total_cmp(&right.1)).map(|(index, _)| index)
    }

    /// Greedy selection: the best segment, then those with other terms, then what follows it and what precedes it.
    fn grow(&self, segments: &[Segment], held: &[u64], best: usize, room: usize) -> String {
        // With the marks of the cuts beside it.
        let cost = |index: usize| length(segments[index].text) + 2;
        let mut chosen = vec![best];
        let mut left = room.saturating_sub(cost(best) + 2);
        let mut known = held[best];
        // An answer often follows the sentence that matches, so a part of the room is kept for that.
        let reserved = if best + 1 < segments.len() { cost(best + 1).min(left / 2) } else { 0 };
        while let Some(next) = self.best(held, known, |at| cost(at) + if at == best + 1 { 0 } else { reserved } <= left)
        {
            chosen.push(next);
            left -= cost(next);
            known |= held[next];
        }
        let mut fragment = None;
        let mut add_while_fitting = |indexes: &mut dyn Iterator<Item = usize>, left: &mut usize| {
            for index in indexes {
                if chosen.contains(&index) {
                    continue;
                }
                let Some(rest) = left.checked_sub(cost(index)) else { return Some(index) };
                chosen.push(index);
                *left = rest;
            }
            None
        };
        let too_long = add_while_fitting(&mut (best + 1..segments.len()), &mut left);
        match too_long.filter(|index| left >= MIN_FRAGMENT_CHARS && is_prose(&segments[*index])) {
            Some(index) => fragment = Some((index, shorten(segments[index].text, left - 2))),
            None => _ = add_while_fitting(&mut (0..best).rev(), &mut left),
        }
        let mut parts: Vec<_> = chosen.into_iter().map(|index| (index, segments[index].text.to_owned())).collect();
        parts.extend(fragment);
        parts.sort_unstable();
        join(&parts, segments)
    }

    /// A block with its lead-in, or else the whole lines around its best match.
    fn with_code(&self, segments: &[Segment], code: usize, room: Room) -> String {
        let room = room.code.max(room.prose);
        let lead_in = code.checked_sub(1).filter(|before| !segments[*before].is_code);
        let lead_in = lead_in.filter(|before| length(segments[*before].text) <= room / 3);
        let mut parts = Vec::from_iter(lead_in.map(|before| (before, segments[before].text.to_owned())));
        let whole = segments[code].text;
        let left = room.saturating_sub(parts.iter().map(|(_, text)| length(text)).sum::<usize>() + 4);
        if length(whole) <= left {
            parts.push((code, whole.to_owned()));
            return join(&parts, segments);
        }
        let block = Block::of(whole);
        let left = left.saturating_sub(length(&block.fenced("")));
        let lines = shorten(&block.lines[self.window(&block.lines, left)].concat(), left);
        parts.push((code, block.fenced(&lines) + "\n…"));
        join(&parts, segments)
    }

    /// A sliding window over some pieces, which holds the most weight. The match lies near its start.
    fn window(&self, pieces: &[&str], room: usize) -> Range<usize> {
        let held: Vec<u64> = pieces.iter().map(|piece| self.held(piece)).collect();
        let from = |start: usize| {
            let fitting =
                pieces[start..].iter().scan(room, |left, piece| left.checked_sub(length(piece)).map(|it| *left = it));
            start..(start + fitting.count().max(1)).min(pieces.len())
        };
        let weight = |start: usize| self.weight(held[from(start)].iter().fold(0, |all, held| all | held));
        let weights: Vec<f32> = (0..pieces.len()).map(weight).collect();
        let most = weights.iter().copied().fold(0.0, f32::max);
        let first = weights.iter().position(|weight| *weight == most).unwrap_or(0);
        let equally_good = weights[first..].iter().take_while(|weight| **weight == most).count();
        let is_at_start = first == 0 && (most == 0.0 || 2 * equally_good <= from(0).len());
        from(if is_at_start { 0 } else { first + 2 * equally_good.saturating_sub(1) / 3 })
    }
}

/// A sentence with code in it is never cut, since half a command may do harm.
fn is_prose(segment: &Segment) -> bool {
    !segment.is_code && !segment.text.contains('`')
}

/// Joins the texts of some segments, which are in order, and marks what is left out.
fn join(parts: &[(usize, String)], segments: &[Segment]) -> String {
    let mut joined = String::new();
    let mut next = 0;
    for (index, text) in parts {
        if *index != next {
            joined.push_str(if joined.trim_end().ends_with('…') { " " } else { "… " });
        }
        if segments[*index].is_code && !joined.is_empty() && !joined.ends_with('\n') {
            joined.truncate(joined.trim_end().len());
            joined.push('\n');
        }
        // Blank lines are not worth their room.
        joined.push_str(text.trim_end());
        joined.push_str(match &text[text.trim_end().len()..] {
            "" => "",
            space if space.contains('\n') => "\n",
            _ => " ",
        });
        next = index + 1;
    }
    if next < segments.len() && !joined.trim_end().ends_with('…') {
        joined.push('…');
    }
    joined.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::keywords;

    fn excerpt(text: &str, query: &str, room: Room) -> String {
        Highlights(keywords(query).into_iter().map(|term| (term, 1.0)).collect()).excerpt(text, room)
    }

    #[test]
    fn the_match_and_what_follows_it_are_shown() {
        let filler = "Nothing much happened that day. ".repeat(20);
        let found = excerpt(&format!("{filler}Where is the key? Under the pot. {filler}"), "key", Room::of(80));
        assert!(found.starts_with("… Where is the key? Under the pot."), "{found}");
        let unbroken = format!("{0} 钥匙在花盆下面 {0}", "那天没有什么事情".repeat(60));
        assert!(excerpt(&unbroken, "钥匙", Room::of(80)).contains("钥匙在花盆下面"));
    }

    #[test]
    fn code_comes_whole_if_it_may_and_otherwise_in_whole_lines() {
        let lines: String = (0..30).map(|number| format!("step{number} && echo done\n")).collect();
        let text = format!("Some words. To deploy, run:\n```sh\n{lines}```\nGood luck.");
        assert!(excerpt(&text, "deploy", Room { prose: 100, code: 1000 }).contains(&format!("```sh\n{lines}```")));
        let cut = excerpt(&text, "step20", Room::of(120));
        assert!(cut.contains("step20 && echo done\n") && cut.ends_with("done\n```\n…"), "{cut}");
    }

    #[test]
    fn an_excerpt_keeps_to_its_room() {
        let pieces =
            ["The kiln is hot. ", "1. ", "Run:\n", "\n", "`a. b` ", "```\nkey = 1\n```\n", "窑很热。", "word ", "key "];
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String = (0..random.usize(1..200)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let room = random.usize(20..400);
            assert!(length(&excerpt(&text, "key 窑", Room::of(room))) <= room, "seed {seed}");
        }
    }
}
