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
const MAX_NAME_CHARACTERS: usize = 4;

type Scores = LazyLock<FxHashMap<char, i32>>;

const SURNAME_TABLE: &str = include_str!("../tables/surnames.txt");
static SURNAMES: Scores = LazyLock::new(|| table::by_character(SURNAME_TABLE));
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
    let readings = name_readings(&characters[start..])?;
    let from = start.saturating_sub(MAX_WORD_CHARACTERS - 1);
    let to = characters.len().min(start + MAX_NAME_CHARACTERS + MAX_WORD_CHARACTERS);
    let as_words = |range: Range<usize>| best_division(&characters[range]);
    let likely = readings.into_iter().filter(|(score, _)| *score > 0);
    let readings = likely.map(|(score, length)| (score + as_words(from..start) + as_words(start + length..to), length));
    // Of two equal readings, the shorter is taken.
    let (best, length) = readings.rev().max_by_key(|(score, _)| *score)?;
    (best > as_words(from..to)).then_some(length)
}

/// Each way to read the first characters as a name, with its score and its length, the shortest first.
fn name_readings(characters: &[char]) -> Option<Vec<(i32, usize)>> {
    let [first, second, ..] = characters else { return None };
    if FAMILIAR_PREFIXES.contains(first) {
        return Some(vec![(FAMILIAR_PREFIX_SCORE + SURNAMES.get(second)?, 2)]);
    }
    let single = *SURNAMES.get(first)?;
    let (surname, length) = score_in(SURNAME_TABLE, &characters[..2]).map_or((single, 1), |compound| (compound, 2));
    let given = &characters[length..];
    let one = *GIVEN.get(given.first()?)?;
    let two = given.get(1).and_then(|next| GIVEN.get(next)).map(|next| {
        // A given name may be a word too, as 建国 is. It then has that word's score, and its weaker character's.
        let as_word = word_score(&given[..2]).map_or(i32::MIN, |word| word + one.min(*next));
        (one + next).max(as_word) - SECOND_CHARACTER_PENALTY
    });
    Some([(surname + one, length + 1)].into_iter().chain(two.map(|two| (surname + two, length + 2))).collect())
}

fn word_score(characters: &[char]) -> Option<i32> {
    score_in(include_str!("../tables/chinese-words.txt"), characters)
}

fn score_in(table: &str, characters: &[char]) -> Option<i32> {
    table::look_up(table, &String::from_iter(characters))?.parse().ok()
}

/// The score of the best division into dictionary words, by the Viterbi algorithm.
fn best_division(characters: &[char]) -> i32 {
    let mut best = vec![0; characters.len() + 1];
    for end in 1..=characters.len() {
        let words = (end.saturating_sub(MAX_WORD_CHARACTERS)..end - 1)
            .filter_map(|start| Some(best[start] + word_score(&characters[start..end])?));
        best[end] = words.fold(best[end - 1], i32::max);
    }
    best[characters.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_wherever_it_stands() {
        for name in ["李娜", "陈静", "王小明", "王建国", "歐陽倩", "赵敏", "黃雅婷", "孙浩", "老周", "小林", "吴磊"]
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
