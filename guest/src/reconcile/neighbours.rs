//! Finds the stored memories that a new statement may bear on.

use super::edits::Edits;
use crate::api::{Result, State};
use crate::index::{self, Corpus, Doc, Marker, Row};
use crate::language::Claim;
use crate::model::Memory;
use crate::text;
use std::collections::BTreeSet;

/// How many memories a statement is compared with, by keyword and again by vector.
pub const NEIGHBOURS: usize = 12;

/// The speaker's memories in force that a statement may bear on: some that are known, and those with its words.
pub fn neighbours(
    corpus: &Corpus,
    edits: &Edits,
    memory: &Memory,
    claim: Option<&Claim>,
    mut docs: Vec<Doc>,
    in_force: impl Fn(Doc) -> bool + Copy,
) -> Result<Vec<Memory>> {
    docs.extend(corpus.marked(Marker::Statement(&memory.text)).filter(|doc| in_force(*doc)).take(NEIGHBOURS));
    for wording in claim.into_iter().flat_map(|claim| [&memory.text, claim.earlier_wordings()]) {
        docs.extend(
            index::by_keyword(corpus, &text::terms(wording), NEIGHBOURS, in_force).into_iter().map(|(doc, _)| doc),
        );
    }
    let mut docs: BTreeSet<Doc> = docs.into_iter().collect();
    add_rivals(corpus, &mut docs)?;
    let mut neighbours = edits.view(corpus, &Vec::from_iter(docs))?;
    neighbours.retain(|old| {
        old.state_at(memory.at) == State::Current
            && old.source.speaker == memory.source.speaker
            && old.members.is_empty()
    });
    Ok(neighbours)
}

/// Follows open conflicts from some memories, since a third home need share no word with the second.
fn add_rivals(corpus: &Corpus, docs: &mut BTreeSet<Doc>) -> Result<()> {
    let limit = docs.len() + NEIGHBOURS;
    let mut unread: Vec<Doc> = docs.iter().copied().filter(|doc| corpus.row(*doc).has(Row::CONFLICTED)).collect();
    while let Some(doc) = unread.pop().filter(|_| docs.len() < limit) {
        let rivals = corpus.memory(doc)?.conflicts.into_iter().filter_map(|id| corpus.find(id));
        unread.extend(rivals.filter(|rival| corpus.row(*rival).is_current() && docs.insert(*rival)));
    }
    Ok(())
}
