//! The people and things that a query names and the store knows.

use super::pool::Candidate;
use super::query::Query;
use super::weights::Signal;
use crate::index::{Corpus, Marker, Row};
use crate::text::{self, Wording};

/// Bounds the look-ups for a long query.
const MOST_GUESSES: usize = 200;
const LONGEST_CJK_NAME: usize = 4;
/// Speakers that are roles, and so also everyday words.
const ROLES: [&str; 8] = ["user", "assistant", "system", "owner", "human", "agent", "用户", "助手"];

#[derive(Default)]
pub struct Names {
    /// In the order that the query names them, with their [`Row::speaker`].
    pub speakers: Vec<(String, u32)>,
    pub knows_entity: bool,
}

impl Names {
    pub fn find(corpus: &Corpus, query: &Query) -> Self {
        let mut names = Self::default();
        let (question, referents) = (Wording::new(&query.question), Wording::new(&query.referents.join(" ")));
        for guess in question.words().chain(referents.words()).flat_map(guesses).take(MOST_GUESSES) {
            let Some(doc) = corpus.marked(Marker::Speaker(guess)).next().filter(|_| !ROLES.contains(&guess)) else {
                continue;
            };
            let speaker = corpus.row(doc).speaker;
            if !text::terms(guess).is_empty() && names.speakers.iter().all(|(_, known)| *known != speaker) {
                names.speakers.push((guess.to_owned(), speaker));
            }
        }
        let known = |name: &String| corpus.marked(Marker::Entity(name)).next().is_some();
        names.knows_entity = text::entities(&query.question).iter().chain(&query.referents).any(known);
        names
    }

    /// Where the query names a memory's speaker, from 0.
    pub fn place(&self, row: &Row) -> Option<usize> {
        self.speakers.iter().position(|(_, speaker)| *speaker == row.speaker)
    }

    pub fn describe(&self, row: &Row, candidate: &mut Candidate) {
        candidate[Signal::Named] = f32::from(self.place(row).is_some());
        candidate[Signal::First] = f32::from(self.place(row) == Some(0));
    }
}

/// A word, or each stretch of a CJK run that could be a name.
fn guesses(word: &str) -> Vec<&str> {
    if !word.starts_with(text::is_cjk) {
        return vec![word];
    }
    let bounds: Vec<usize> = word.char_indices().map(|(index, _)| index).chain([word.len()]).collect();
    let from = |start: usize| bounds.iter().skip(start + 2).take(LONGEST_CJK_NAME - 1).map(move |end| (start, *end));
    (0..bounds.len()).flat_map(from).map(|(start, end)| &word[bounds[start]..end]).collect()
}
