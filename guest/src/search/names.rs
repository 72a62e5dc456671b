//! The people and things that a query names and the store knows.

use super::pool::Candidate;
use super::query::Query;
use super::weights::Signal;
use crate::index::{Corpus, Marker, Row};
use crate::text::{self, Wording};

/// Bounds the look-ups for a long query.
const MAX_GUESSES: usize = 200;
const MAX_CJK_NAME_CHARS: usize = 4;
/// A name in this share of the memories is as telling as a speaker's.
const PROMINENT_SHARE: f32 = 0.05;
/// Speakers that are roles, and so also everyday words.
const ROLES: [&str; 8] = ["user", "assistant", "system", "owner", "human", "agent", "用户", "助手"];

pub struct Names {
    /// In the order that the query names them, with their [`Row::speaker`].
    pub speakers: Vec<(String, u32)>,
    /// How much the store is about what the query names: 1 for a speaker, and near 0 for a name it mentions in passing.
    pub familiarity: f32,
}

impl Names {
    pub fn find(corpus: &Corpus, query: &Query) -> Self {
        let has_speakers = corpus.partitions.iter().any(|partition| partition.has_speakers);
        let mut names =
            Self { speakers: if has_speakers { speakers(corpus, query) } else { Vec::new() }, familiarity: 0.0 };
        let known = |name: &String| corpus.marked(Marker::Entity(name)).next().is_some();
        let prominence = |name: &String| {
            let matching_docs = text::terms(name).into_iter().map(|term| corpus.frequency(term)).min().unwrap_or(0);
            (matching_docs as f32 / corpus.len().max(1) as f32 / PROMINENT_SHARE).min(1.0).sqrt()
        };
        names.familiarity = if !names.speakers.is_empty() || query.referents.iter().any(known) {
            1.0
        } else {
            text::entities(&query.question).iter().filter(|name| known(name)).map(prominence).fold(0.0, f32::max)
        };
        names
    }

    /// Where the query names a memory's speaker, from 0.
    pub fn position(&self, row: &Row) -> Option<usize> {
        self.speakers.iter().position(|(_, speaker)| *speaker == row.speaker)
    }

    pub fn describe(&self, row: &Row, candidate: &mut Candidate) {
        candidate[Signal::Named] = f32::from(self.position(row).is_some());
        candidate[Signal::First] = f32::from(self.position(row) == Some(0));
    }
}

fn speakers(corpus: &Corpus, query: &Query) -> Vec<(String, u32)> {
    let mut speakers: Vec<(String, u32)> = Vec::new();
    let question = Wording::new(&query.question);
    let referents = Wording::new(&query.referents.join(" "));
    for guess in question.words().chain(referents.words()).flat_map(guesses).take(MAX_GUESSES) {
        let Some(doc) = corpus.marked(Marker::Speaker(guess)).next().filter(|_| !ROLES.contains(&guess)) else {
            continue;
        };
        let speaker = corpus.row(doc).speaker;
        if !text::terms(guess).is_empty() && speakers.iter().all(|(_, known)| *known != speaker) {
            speakers.push((guess.to_owned(), speaker));
        }
    }
    speakers
}

/// A word, or each stretch of a CJK run that could be a name.
fn guesses(word: &str) -> Vec<&str> {
    if !word.starts_with(text::is_cjk) {
        return vec![word];
    }
    let bounds: Vec<usize> = word.char_indices().map(|(index, _)| index).chain([word.len()]).collect();
    let from = |start: usize| bounds.iter().skip(start + 2).take(MAX_CJK_NAME_CHARS - 1).map(move |end| (start, *end));
    (0..bounds.len()).flat_map(from).map(|(start, end)| &word[bounds[start]..end]).collect()
}
