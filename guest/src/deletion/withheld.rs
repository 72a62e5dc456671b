//! Takes the lines that tell a deleted memory out of reflections, handoffs and notes, and puts them back on an undo.
//!
//! The list that readers see lacks the lines. Beside it lie the originals, and for each hidden line the deletions
//! that hide it. Every change rebuilds the whole list and filters it again, so undos may come in any order.

use super::fingerprints::Fingerprints;
use crate::Host;
use crate::api::Result;
use crate::model::{Id, Timestamp};
use crate::store::{self, Transaction, Versioned, keys};
use crate::text::hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const VERSION: u32 = 1;

/// An entry of a list, such as a reflection, whose lines may tell a memory.
pub trait Item: Clone + PartialEq + Serialize + DeserializeOwned {
    /// How many of them a list keeps.
    const MAX_KEPT: usize;

    fn id(&self) -> Id;

    /// When it was written.
    fn at(&self) -> Timestamp;

    /// Drops the lines that `keep` refuses. It is given each line in all of its wordings.
    fn retain_lines(&mut self, keep: impl FnMut(&[&str]) -> bool);

    fn is_empty(&self) -> bool;

    /// Called when the item before it is no longer the same.
    fn follow(&mut self, _previous: &Self) {}
}

#[derive(Clone, Copy)]
pub enum Scrub<'a> {
    /// A soft delete.
    Hide(&'a Fingerprints),
    /// The undo of the soft delete of these memories.
    Reveal(&'a BTreeSet<Id>),
    /// A hard delete, which also reaches the originals.
    Erase(&'a Fingerprints),
}

/// What soft deletes have taken out of one list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Withheld<T> {
    version: u32,
    /// The whole list, in order.
    items: Vec<Entry<T>>,
    /// For the hash of each hidden line, the deleted memories that it tells.
    hidden: BTreeMap<Id, BTreeSet<Id>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Entry<T> {
    id: Id,
    /// None if readers see it as it is.
    original: Option<T>,
}

impl<T> Default for Withheld<T> {
    fn default() -> Self {
        Self { version: VERSION, items: Vec::new(), hidden: BTreeMap::new() }
    }
}

impl<T: Item> Withheld<T> {
    pub fn is_empty(&self) -> bool {
        self.hidden.is_empty()
    }

    /// Changes the list that readers see, and itself to match.
    pub fn apply(&mut self, visible: &mut Vec<T>, scrub: Scrub) {
        let mut whole = self.whole_list(visible);
        match scrub {
            Scrub::Hide(words) => each_line(&whole, |item, line| {
                let told = line.iter().flat_map(|wording| words.told_by(wording));
                self.hidden.entry(line_hash(item, line)).or_default().extend(told);
            }),
            Scrub::Reveal(memories) => {
                self.hidden.values_mut().for_each(|hiders| hiders.retain(|memory| !memories.contains(memory)));
            }
            Scrub::Erase(words) => {
                let erased = words.memories();
                whole = filter(&whole, |item, line| {
                    self.hidden.get(&line_hash(item, line)).is_none_or(|hiders| hiders.is_disjoint(&erased))
                        && !line.iter().any(|wording| words.covers(wording, Timestamp(0)))
                });
            }
        }
        self.hidden.retain(|_, hiders| !hiders.is_empty());
        *visible = filter(&whole, |item, line| !self.hidden.contains_key(&line_hash(item, line)));

        // What has returned may be older than the list keeps.
        if visible.len() > T::MAX_KEPT {
            visible.drain(..visible.len() - T::MAX_KEPT);
            let oldest = whole.iter().position(|item| item.id() == visible[0].id());
            whole.drain(..oldest.unwrap_or(0));
        }
        self.keep_originals(whole, visible);
    }

    /// The list as it would be with no soft delete.
    fn whole_list(&self, visible: &[T]) -> Vec<T> {
        let mut whole = visible.to_vec();
        if self.items.is_empty() {
            return whole;
        }
        let mut cursor = 0;
        for Entry { id, original } in &self.items {
            match (whole[cursor..].iter().position(|item| item.id() == *id), original) {
                (Some(offset), Some(original)) => {
                    whole[cursor + offset] = original.clone();
                    cursor += offset + 1;
                }
                (Some(offset), None) => cursor += offset + 1,
                (None, Some(original)) => {
                    whole.insert(cursor, original.clone());
                    cursor += 1;
                }
                (None, None) => {}
            }
        }
        // Those that were added since follow an item that lacked some lines.
        for index in cursor.max(1)..whole.len() {
            let previous = whole[index - 1].clone();
            whole[index].follow(&previous);
        }
        whole
    }

    fn keep_originals(&mut self, whole: Vec<T>, visible: &[T]) {
        let mut lines = BTreeSet::new();
        each_line(&whole, |item, line| lines.extend([line_hash(item, line)]));
        self.hidden.retain(|line, _| lines.contains(line));
        let entry = |item: T| Entry { id: item.id(), original: (!visible.contains(&item)).then_some(item) };
        self.items = if self.is_empty() { Vec::new() } else { whole.into_iter().map(entry).collect() };
    }
}

/// The items with only the lines that `keep` accepts, and without those that this leaves empty.
pub fn filter<T: Item>(items: &[T], mut keep: impl FnMut(&T, &[&str]) -> bool) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    let mut follows_a_change = false;
    for original in items {
        let mut item = original.clone();
        item.retain_lines(|line| keep(original, line));
        let has_lost_lines = item != *original;
        if let Some(previous) = kept.last().filter(|_| follows_a_change) {
            item.follow(previous);
        }
        follows_a_change |= has_lost_lines;
        if !(has_lost_lines && item.is_empty()) {
            kept.push(item);
        }
    }
    kept
}

fn each_line<T: Item>(items: &[T], mut visit: impl FnMut(&T, &[&str])) {
    for item in items {
        item.clone().retain_lines(|line| {
            visit(item, line);
            true
        });
    }
}

/// The same words in a later item were said again, and so are another line.
fn line_hash<T: Item>(item: &T, line: &[&str]) -> Id {
    Id(hash(line) ^ item.id().0)
}

/// Scrubs each list under a prefix whose items `is_wanted` accepts. Its originals are a record of their own.
pub fn scrub_lists<T: Item>(
    host: &dyn Host,
    transaction: &mut Transaction,
    prefix: &str,
    is_wanted: impl Fn(&T) -> bool,
    scrub: Scrub,
) -> Result<()> {
    let mut wanted = BTreeSet::new();
    for list in store::all::<Vec<T>>(host, prefix)? {
        wanted.extend(list.value.iter().any(&is_wanted).then_some(list.key));
    }
    for withheld in store::all::<Withheld<T>>(host, &keys::withheld(prefix))? {
        let mut originals = withheld.value.items.iter().flat_map(|entry| &entry.original);
        let list = withheld.key.strip_prefix(keys::WITHHELD).filter(|_| originals.any(&is_wanted));
        wanted.extend(list.map(str::to_owned));
    }
    for key in wanted {
        let list: Versioned<Vec<T>> = store::get_or_default(host, &key)?;
        let withheld: Versioned<Withheld<T>> = store::get_or_default(host, &keys::withheld(&key))?;
        let mut new_list = list.clone();
        let mut new_withheld = withheld.clone();
        new_withheld.value.apply(&mut new_list.value, scrub);
        if new_list.value != list.value && list.version != store::DAMAGED {
            transaction.save(&new_list);
        }
        if new_withheld.value != withheld.value {
            if new_withheld.value.is_empty() { transaction.remove(&withheld) } else { transaction.save(&new_withheld) }
        }
    }
    Ok(())
}
