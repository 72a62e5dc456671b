//! Finds the facts that version 1.0 imported from a file, so that they are not doubled.
//!
//! It kept only the file's name, as their session, and several files may share one. But each import filled a run of
//! slots. So a run is the file's if the file still holds one of its items, or holds what its items are about.

use super::item::Item;
use crate::index::Doc;
use crate::model::Memory;
use crate::text::{self, Term, hash};
use std::collections::BTreeSet;

/// What a file holds, as hashes.
#[derive(Default)]
pub struct Contents {
    wordings: BTreeSet<u64>,
    headings: BTreeSet<u64>,
    terms: BTreeSet<Term>,
}

/// The texts that version 1.0 may have given an item: it took no more than the last two labels.
pub fn wordings(item: &Item, words: &str) -> Vec<String> {
    let last = |count: usize| item.labels.get(item.labels.len().checked_sub(count)?..);
    let led = |labels: &[String]| labels.iter().map(String::as_str).chain([words]).collect::<Vec<_>>().join(": ");
    (0..=2).filter_map(last).map(led).collect()
}

fn key(text: &str) -> u64 {
    hash(&[&text::canonical(text)])
}

impl Contents {
    pub fn add(&mut self, item: &Item, words: &str) {
        self.wordings.extend(wordings(item, words).iter().map(|wording| key(wording)));
        self.headings.extend(item.labels.iter().map(|label| key(label)));
        self.terms.extend(text::keywords(words));
    }

    /// Those of the facts with the file's name that came from it. They are given in the order of their slots.
    pub fn claim(&self, facts: &[(Doc, Memory)]) -> Vec<Doc> {
        let is_held = |(_, fact): &(Doc, Memory)| self.wordings.contains(&key(&fact.text));
        let is_akin = |(_, fact): &(Doc, Memory)| {
            let terms = text::keywords(&fact.text);
            fact.text.split_once(": ").is_some_and(|(heading, _)| self.headings.contains(&key(heading)))
                || 2 * terms.iter().filter(|term| self.terms.contains(term)).count() >= terms.len()
        };
        let runs =
            facts.chunk_by(|(left, _), (right, _)| left.partition == right.partition && left.slot + 1 == right.slot);
        runs.filter(|run| run.iter().any(is_held) || run.iter().all(is_akin)).flatten().map(|(doc, _)| *doc).collect()
    }
}
