//! Finds Chinese personal names, which have no capital or space to mark them.
//!
//! A name is a surname and one or two more characters, or a surname after 老 or 小. A unigram language model compares
//! that reading with the best division of the same stretch into dictionary words. Each score is the log-odds against
//! reading every character as a word by itself.

use crate::{simplified, table};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::LazyLock;

/// These stand before a surname in a familiar name, as in 老周.
const FAMILIAR_PREFIXES: [char; 2] = ['老', '小'];
const FAMILIAR_PREFIX_SCORE: i32 = 2;
/// Keeps a common word from being read as the end of a name, on weak evidence.
const SECOND_CHARACTER_PENALTY: i32 = 1;
const MAX_WORD_CHARACTERS: usize = 4;

type Scores = LazyLock<FxHashMap<char, i32>>;

static SURNAMES: Scores = LazyLock::new(|| table::by_character(include_str!("../tables/surname-characters.txt")));
static GIVEN: Scores = LazyLock::new(|| table::by_character(include_str!("../tables/given-name-characters.txt")));

/// The names in a text, as they are written there.
pub fn chinese_names(text: &str) -> Vec<&str> {
    if text.is_ascii() {
        return Vec::new();
    }
    let plain = simplified(text);
    let characters: Vec<char> = plain.chars().collect();
    let offsets: Vec<usize> = plain.char_indices().map(|(offset, _)| offset).chain([plain.len()]).collect();
    let mut names = Vec::new();
    let mut start = 0;
    while start < characters.len() {
        let length = name_length(&characters, start);
        names.extend(length.map(|length| &text[offsets[start]..offsets[start + length]]));
        start += length.unwrap_or(1);
    }
    names
}

/// The length of the name that starts at a position, if that reading beats all others.
fn name_length(characters: &[char], start: usize) -> Option<usize> {
    let [short, long] = name_scores(&characters[start..])?;
    let from = start.saturating_sub(MAX_WORD_CHARACTERS - 1);
    let to = characters.len().min(start + 3 + MAX_WORD_CHARACTERS);
    let as_words = |range: Range<usize>| best_division(&characters[range]);
    let readings = [(2, short), (3, long)].into_iter().filter_map(|(length, score)| {
        Some((score.filter(|score| *score > 0)? + as_words(from..start) + as_words(start + length..to), length))
    });
    // Of two equal readings, the shorter is taken.
    let (best, length) = readings.rev().max_by_key(|(score, _)| *score)?;
    (best > as_words(from..to)).then_some(length)
}

/// The scores of the first two characters as a name, and of the first three.
fn name_scores(characters: &[char]) -> Option<[Option<i32>; 2]> {
    let [first, second, rest @ ..] = characters else { return None };
    if FAMILIAR_PREFIXES.contains(first) {
        return Some([Some(FAMILIAR_PREFIX_SCORE + SURNAMES.get(second)?), None]);
    }
    let short = SURNAMES.get(first)? + GIVEN.get(second)?;
    let third = rest.first().and_then(|third| GIVEN.get(third));
    Some([Some(short), third.map(|third| short + third - SECOND_CHARACTER_PENALTY)])
}

/// The score of the best division into dictionary words, by the Viterbi algorithm.
fn best_division(characters: &[char]) -> i32 {
    let mut best = vec![0; characters.len() + 1];
    for end in 1..=characters.len() {
        let words = (end.saturating_sub(MAX_WORD_CHARACTERS)..end - 1).filter_map(|start| {
            let word: String = characters[start..end].iter().collect();
            let score: i32 = table::look_up(include_str!("../tables/chinese-words.txt"), &word)?.parse().ok()?;
            Some(best[start] + score)
        });
        best[end] = words.fold(best[end - 1], i32::max);
    }
    best[characters.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_wherever_it_stands() {
        for name in ["李娜", "陈静", "王小明", "刘建国", "赵敏", "黃雅婷", "孙浩", "老周", "小林", "吴磊"]
        {
            for frame in ["{}是我的同事", "我和{}明天去爬山", "这件事要问{}", "{}喜欢喝茶", "把报告发给{}了"]
            {
                let sentence = frame.replace("{}", name);
                assert_eq!(chinese_names(&sentence), [name], "{sentence}");
            }
        }
    }

    #[test]
    fn a_word_that_opens_with_a_surname_is_none() {
        for sentence in ["周末很高兴，马上就明白了", "黄金周买了一张照片", "老师讲了两个小时的金融", "白天去江南很方便"]
        {
            assert_eq!(chinese_names(sentence), [""; 0], "{sentence}");
        }
    }
}
