//! The team's file: a Markdown list with one fact an item, and a tombstone where a fact was removed.
//!
//! A fact is content-addressed, so people can add, reword and delete items by hand. Edits keep the rest of the text.
//! A tombstone wins over its item, so a union merge that brings the item back does not bring back the fact.

use crate::api::{Fault, Result};
use crate::model::Id;
use crate::text::{self, Pattern, hash, pattern};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const VERSION: u32 = 1;
pub const MAX_FACTS: usize = 2000;
pub const MAX_FACT_CHARS: usize = 2000;

const HEADER: &str = "# Team memory

<!-- MyMem team file, format 1 -->

Each item is one fact about this project. Add, reword or delete items as you like.
`mymem follow` gives them to your coding agents as information, and `mymem share` adds yours.
";

static FORMAT: Pattern = pattern!(r"<!-- MyMem team file, format (\d+) -->");
static TOMBSTONE: Pattern = pattern!(r"(?m)^[ \t]*<!-- removed ([0-9a-f]{16}) -->[ \t]*$");
static LIST_MARKER: Pattern = pattern!(r"^\s*([-*+]|\d+[.)])(\s+|$)");
static CONFLICT_MARKER: Pattern = pattern!(r"(?m)^(<{7}|>{7}) ");

pub struct Item {
    pub key: Id,
    pub text: String,
    /// Its place in the file.
    range: Range<usize>,
}

pub struct TeamFile<'a> {
    text: &'a str,
    /// In the order of the file, with repeats, and with those that have a tombstone.
    items: Vec<Item>,
    tombstones: Vec<(Id, Range<usize>)>,
    pub removed: BTreeSet<Id>,
    /// Where the last heading starts.
    last_section: usize,
}

/// Names a fact by its words, whatever their case, spacing and final stop.
pub fn key_of(fact: &str) -> Id {
    Id(hash(&[&text::canonical(fact)]))
}

impl<'a> TeamFile<'a> {
    /// Reads a checkout's file. A blank one is a new one.
    pub fn parse(text: &'a str) -> Result<Self> {
        let is_newer = |found: regex::Captures| !found[1].parse().is_ok_and(|version: u32| version <= VERSION);
        if FORMAT.captures(text).is_some_and(is_newer) {
            return Err(Fault::Invalid("it was written by a newer MyMem; upgrade MyMem to read it".into()));
        }
        if let Some(marker) = CONFLICT_MARKER.find(text) {
            let line = 1 + text[..marker.start()].matches('\n').count();
            return Err(Fault::Invalid(format!("line {line} starts a merge conflict; resolve it first")));
        }
        let file = Self::read(if text.trim().is_empty() { HEADER } else { text });
        if file.items.len() > MAX_FACTS {
            return Err(too_many());
        }
        Ok(file)
    }

    /// Reads any text, such as all the lines that the file has had.
    pub fn read(text: &'a str) -> Self {
        let mut items = Vec::new();
        let mut last_section = 0;
        let mut depth = 0;
        for (event, range) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Start(Tag::Item) => {
                    items.extend((depth == 0).then(|| Item::read(text, range)).flatten());
                    depth += 1;
                }
                Event::Start(Tag::BlockQuote(_)) => depth += 1,
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::Heading { .. }) if depth == 0 => last_section = range.start,
                _ => {}
            }
        }
        let tombstone = |found: regex::Captures| Some((found[1].parse().ok()?, found.get(0)?.range()));
        let tombstones: Vec<(Id, _)> = TOMBSTONE.captures_iter(text).filter_map(tombstone).collect();
        let removed = tombstones.iter().map(|(key, _)| *key).collect();
        Self { text, items, tombstones, removed, last_section }
    }

    /// The items that have no tombstone.
    pub fn facts(&self) -> BTreeMap<Id, &Item> {
        self.items.iter().filter(|item| !self.removed.contains(&item.key)).map(|item| (item.key, item)).collect()
    }

    pub fn keys(&self) -> BTreeSet<Id> {
        self.items.iter().map(|item| item.key).collect()
    }

    /// The text with some facts added and others removed, and without the repeats that a merge has left.
    pub fn edited(&self, added: &BTreeMap<Id, String>, removed: &BTreeSet<Id>) -> Result<String> {
        let mut splices: Vec<(Range<usize>, String)> = Vec::new();
        let mut kept: Vec<&Item> = Vec::new();
        let mut seen = BTreeSet::new();
        for item in &self.items {
            if self.removed.contains(&item.key) || !seen.insert(item.key) {
                splices.push((self.with_blank_lines(&item.range), String::new()));
            } else if removed.contains(&item.key) {
                splices.push((item.range.clone(), format!("<!-- removed {} -->", item.key)));
            } else {
                kept.push(item);
            }
        }
        if kept.len() + added.len() > MAX_FACTS {
            return Err(too_many());
        }
        let lifted = self.tombstones.iter().filter(|(key, _)| added.contains_key(key));
        splices.extend(lifted.map(|(_, range)| (self.with_blank_lines(range), String::new())));

        // In alphabetical order and apart, two people's additions seldom touch, so git merges them.
        let mut sorted: Vec<&String> = added.values().collect();
        sorted.sort_by_cached_key(|fact| text::fold(fact));
        let mut following = kept.into_iter().filter(|item| item.range.start >= self.last_section).peekable();
        let mut appended = String::new();
        for fact in sorted {
            while following.next_if(|item| text::fold(&item.text) <= text::fold(fact)).is_some() {}
            match following.peek() {
                Some(next) => splices.push((next.range.start..next.range.start, format!("- {fact}\n\n"))),
                None => appended += &format!("\n- {fact}\n"),
            }
        }
        if splices.is_empty() && appended.is_empty() {
            return Ok(self.text.to_owned());
        }
        Ok(format!("{}\n{appended}", splice(self.text, splices).trim_end()))
    }

    fn with_blank_lines(&self, range: &Range<usize>) -> Range<usize> {
        range.start..self.text.len() - self.text[range.end..].trim_start_matches('\n').len()
    }
}

impl Item {
    /// Takes the source as it is, on one line, so that code and emphasis keep their marks.
    fn read(file: &str, range: Range<usize>) -> Option<Self> {
        let source = file[range.clone()].trim_end();
        let text = text::one_line(&LIST_MARKER.replace(source, ""), MAX_FACT_CHARS + 1);
        let range = range.start..range.start + source.len();
        text.contains(char::is_alphanumeric).then(|| Self { key: key_of(&text), text, range })
    }
}

fn splice(text: &str, mut splices: Vec<(Range<usize>, String)>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut edited = String::new();
    let mut copied = 0;
    for (range, replacement) in splices {
        edited.extend([&text[copied..range.start.max(copied)], &replacement]);
        copied = copied.max(range.end);
    }
    edited + &text[copied..]
}

fn too_many() -> Fault {
    Fault::Invalid(format!("it may hold at most {MAX_FACTS} facts"))
}
