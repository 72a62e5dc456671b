//! Chunking: cuts a message into passages of about 500 characters, between sentences, list items and blocks of code.

use super::is_cjk;
use super::segments::{self, Block, Segment};

/// Lengths are widths, in which a CJK character counts double, since it says more.
const TARGET: usize = 500;
/// A message or a sentence up to this long is not worth cutting.
const MAX_PROSE: usize = 700;
/// A longer block of code is cut between its lines.
const MAX_CODE: usize = 2000;

pub fn passages(message: &str) -> Vec<String> {
    let message = message.trim_end().trim_start_matches('\n');
    if width(message) <= MAX_PROSE {
        return Vec::from_iter(message.contains(char::is_alphanumeric).then(|| message.to_owned()));
    }
    let units = units(&segments::segments(message));
    let packed = pack(units.iter().map(String::as_str), TARGET);
    let worded = packed.iter().filter(|passage| passage.contains(char::is_alphanumeric));
    worded.map(|passage| passage.trim_end().trim_start_matches('\n').to_owned()).collect()
}

fn width(text: &str) -> usize {
    text.chars().map(|character| 1 + usize::from(is_cjk(character))).sum()
}

/// What should stay together: a short line whole, and a lead-in with what it introduces.
fn units(segments: &[Segment]) -> Vec<String> {
    let mut units: Vec<String> = Vec::new();
    let mut lead_in = String::new();
    for line in segments.chunk_by(|left, right| !left.text.contains('\n') && !right.is_code) {
        let whole: String = line.iter().map(|segment| segment.text).collect();
        if line.last().is_some_and(Segment::leads_in) && width(&lead_in) + width(&whole) <= TARGET / 2 {
            lead_in.push_str(&whole);
            continue;
        }
        let pieces = if width(&whole) <= TARGET { vec![whole] } else { line.iter().flat_map(pieces).collect() };
        units.extend(pieces.into_iter().map(|piece| std::mem::take(&mut lead_in) + &piece));
    }
    units.push(lead_in);
    units
}

/// A segment, or its parts if it is too long. Each part of a block of code has its own fences.
fn pieces(segment: &Segment) -> Vec<String> {
    if width(segment.text) <= if segment.is_code { MAX_CODE } else { MAX_PROSE } {
        return vec![segment.text.to_owned()];
    }
    if !segment.is_code {
        return pack(segments::words(segment.text), TARGET);
    }
    let block = Block::of(segment.text);
    let lines =
        block.lines.iter().flat_map(|line| if width(line) > MAX_CODE { segments::words(line) } else { vec![*line] });
    pack(lines, MAX_CODE).iter().map(|lines| block.fenced(lines) + "\n").collect()
}

/// Next-fit packing: joins neighbours for as long as they stay within a width.
fn pack<'a>(pieces: impl IntoIterator<Item = &'a str>, most: usize) -> Vec<String> {
    let mut packed: Vec<String> = Vec::new();
    let mut filled = 0;
    for piece in pieces {
        filled += width(piece);
        match packed.last_mut().filter(|_| filled <= most) {
            Some(last) => last.push_str(piece),
            None => {
                packed.push(piece.to_owned());
                filled = width(piece);
            }
        }
    }
    packed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_space(text: &str) -> String {
        text.split_whitespace().collect()
    }

    #[test]
    fn no_word_is_lost_and_no_passage_is_long() {
        let pieces = [
            "The kiln is hot. ",
            "1. ",
            "Run:\n",
            "\n\n",
            "`a. b` ",
            "```\nx = 1\n```\n",
            "窑很热。",
            "word ",
            "# A\n",
        ];
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let message: String = (0..random.usize(1..600)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let cut = passages(&message);
            let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
            assert_eq!(letters(&cut.concat()), letters(&message), "seed {seed}");
            assert!(cut.iter().all(|passage| width(passage) <= MAX_CODE + TARGET), "seed {seed}");
        }
    }

    #[test]
    fn code_stays_whole_with_its_lead_in() {
        let code = format!("Run this:\n```sh\n{}```", "find . -name '*.log' | xargs gzip\n".repeat(20));
        let message = format!("{}\n\n{code}\n\n{}", "The logs grow. ".repeat(30), "That is all. ".repeat(30));
        assert!(passages(&message).contains(&code));
    }

    #[test]
    fn each_part_of_a_long_block_is_a_block() {
        let lines: String = (0..400).map(|number| format!("    total += {number}\n")).collect();
        let cut = passages(&format!("```py\n{lines}```"));
        assert!(cut.len() > 2);
        let inner = cut.iter().map(|part| part.strip_prefix("```py\n").unwrap().strip_suffix("```").unwrap());
        assert_eq!(inner.collect::<String>(), lines);
    }

    #[test]
    fn text_without_stops_or_spaces_is_cut_too() {
        for message in ["窑".repeat(3000), "kiln ".repeat(3000), "k".repeat(9000)] {
            let cut = passages(&message);
            assert!(cut.iter().all(|passage| width(passage) <= TARGET));
            assert_eq!(without_space(&cut.concat()), without_space(&message));
        }
    }
}
