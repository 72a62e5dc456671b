//! Follows a deletion into the mirrored notes. MyMem never writes to their files, so it names those.

use super::Deletion;
use crate::api::{Result, State};
use crate::episodes::Matcher;
use crate::index::{Corpus, Doc, IndexCache, Row, by_keyword};
use crate::model::{Memory, Origin, Timestamp};
use crate::text;
use mymem_messages as messages;
use std::collections::{BTreeMap, BTreeSet};

/// How many notes are compared with each memory.
const CANDIDATES: usize = 200;
/// An assistant's note puts a fact in its own words. It tells the fact if it has this share of the telling words,
/// and every rare one. Less would take in whatever else is noted about the same person.
const REWORDED_SHARE: f32 = 0.8;

impl Deletion<'_> {
    /// Adds the notes that tell what it deletes.
    pub(super) fn add_notes(&mut self, indexes: &IndexCache) -> Result<()> {
        let corpus = indexes.corpus(self.namespaces);
        if !corpus.partitions.iter().any(|it| it.namespace.is_notes() && !it.rows().is_empty()) {
            return Ok(());
        }
        let mut taken: BTreeSet<Doc> = self.memories.iter().map(|(doc, _)| *doc).collect();
        let mut notes = Vec::new();
        let memories = self.memories.iter().map(|(_, memory)| memory).chain(&self.unstored);
        for memory in memories.filter(|memory| memory.source.origin != Origin::Derived) {
            let matcher = Matcher::of(memory);
            let is_new_note = |doc: Doc| corpus.row(doc).has(Row::NOTE) && !taken.contains(&doc);
            let near = by_keyword(&corpus, &matcher.terms, CANDIDATES, is_new_note);
            let docs: Vec<Doc> = near.into_iter().map(|(doc, _)| doc).collect();
            let telling = docs.iter().copied().zip(corpus.memories(&docs)?).filter(|(_, note)| tells(note, &matcher));
            notes.extend(telling.filter(|(doc, _)| taken.insert(*doc)));
        }
        self.memories.extend(notes);
        Ok(())
    }

    /// A line for each file that holds its words.
    pub(super) fn files(&self) -> Vec<String> {
        let mut lines_by_file: BTreeMap<(&str, bool), BTreeSet<u32>> = BTreeMap::new();
        for (_, memory) in &self.memories {
            if let Some(place) = memory.place.as_ref().filter(|place| !place.outdated && !place.file.is_empty()) {
                lines_by_file.entry((&place.file, memory.namespace.is_notes())).or_default().insert(place.first_line);
            }
        }
        let name = |((file, is_mirrored), lines): ((&str, bool), BTreeSet<u32>)| match is_mirrored {
            true => messages::file_still_holds(file, lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")),
            false => messages::file_may_hold(file),
        };
        lines_by_file.into_iter().map(name).collect()
    }
}

pub fn tells(note: &Memory, matcher: &Matcher) -> bool {
    let (lead, body) = note.lead_and_body();
    let is_reworded = |sentence: &str| {
        let held = matcher.clues_in(sentence);
        held.len() > 1
            && held.len() as f32 >= REWORDED_SHARE * matcher.clues.len() as f32
            && matcher.clues.iter().all(|clue| held.contains(clue) || !matcher.is_distinctive(clue))
    };
    text::sentences(body).into_iter().any(|sentence| {
        let led = format!("{lead}{sentence}");
        matcher.is_restated_by(sentence) || matcher.is_restated_by(&led) || is_reworded(&led)
    })
}

/// The notes that were hidden at one of some times.
pub fn hidden_at(corpus: &Corpus, times: &BTreeSet<Timestamp>) -> Result<Vec<(Doc, Memory)>> {
    let is_hidden = |row: &Row| row.has(Row::NOTE) && row.state() == Some(State::Forgotten);
    let docs: Vec<Doc> = corpus.rows().filter(|(_, row)| is_hidden(row)).map(|(doc, _)| doc).collect();
    let notes = docs.iter().copied().zip(corpus.memories(&docs)?);
    Ok(notes.filter(|(_, note)| note.forgotten_at.is_some_and(|at| times.contains(&at))).collect())
}
