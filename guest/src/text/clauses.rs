//! Divides a sentence into clauses, so that forgetting one statement can leave another that shares its sentence.

use super::words::listed;
use super::{is_cjk, offset};

/// The clauses, each with the mark that ends it. After "and" or a comma, an English one needs a subject, so that a
/// list stays whole.
pub fn clauses(sentence: &str) -> Vec<&str> {
    let words: Vec<&str> = sentence.split_inclusive([' ', '，']).collect();
    let breaks = (1..words.len()).filter(|index| is_break(words[index - 1], &words[*index..]));
    let starts: Vec<usize> = [0].into_iter().chain(breaks.map(|index| offset(sentence, words[index]))).collect();
    let ends = starts.iter().skip(1).copied().chain([sentence.len()]);
    let clauses = starts.iter().zip(ends).map(|(start, end)| sentence[*start..end].trim());
    clauses.filter(|clause| !clause.is_empty()).collect()
}

/// A clause without the conjunction that opens it, or the mark that joins it to the next.
pub fn bare_clause(clause: &str) -> &str {
    let rest = clause.split_once(' ').filter(|(first, _)| is_conjunction(first)).map_or(clause, |(_, rest)| rest);
    rest.trim_end_matches([',', ';', '，'])
}

fn is_break(before: &str, rest: &[&str]) -> bool {
    // Chinese is often typed with spaces for commas.
    if before.ends_with('，')
        || (before.trim_end().trim_end_matches(',').ends_with(is_cjk) && rest[0].starts_with(is_cjk))
    {
        return true;
    }
    let follows_a_mark = before.ends_with(", ") || before.ends_with("; ");
    match rest {
        ["so " | "but ", ..] if follows_a_mark => true,
        [first, second, ..] if is_conjunction(first) => opens_a_clause(second),
        [first, _, ..] => follows_a_mark && opens_a_clause(first),
        _ => false,
    }
}

fn is_conjunction(word: &str) -> bool {
    listed!(word.trim_end(), "and" "but" "so" "also" "plus" "though" "while")
}

/// Whether a word begins a subject, a question or a request.
fn opens_a_clause(word: &str) -> bool {
    let word = word.trim_end().split(['\'', '’']).next().unwrap_or_default().to_ascii_lowercase();
    listed!(&*word, "i" "we" "you" "he" "she" "they" "it" "there" "my" "our" "your" "his" "her" "their" "the"
        "can" "could" "would" "should" "do" "what" "how" "which" "where" "when" "please")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_cut_before_a_new_subject_and_not_in_a_list() {
        for marked in [
            "I keep bees,| and my brother keeps hens| but he's moving.",
            "It rains,| so pick a museum",
            "I like plums, pears and figs",
            "我养蜜蜂，|弟弟养鸡| 下周搬家",
            "call(a, i) and more",
        ] {
            let sentence = marked.replace('|', "");
            assert_eq!(clauses(&sentence), marked.split('|').map(str::trim).collect::<Vec<_>>());
        }
    }
}
