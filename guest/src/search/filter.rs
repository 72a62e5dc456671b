//! Which memories a request admits. It applies before any list is cut.

use crate::api::{Category, Channel, State};
use crate::index::{Corpus, Doc, Marker};
use crate::model::Timestamp;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conditions {
    pub category: Option<Category>,
    pub channel: Option<Channel>,
    pub tags: Vec<String>,
    pub as_of: Option<Timestamp>,
}

pub struct Filter<'a> {
    corpus: &'a Corpus<'a>,
    conditions: &'a Conditions,
    tagged: Vec<BTreeSet<Doc>>,
    now: Timestamp,
    /// It has no conditions.
    is_open: bool,
}

impl<'a> Filter<'a> {
    pub fn new(corpus: &'a Corpus, conditions: &'a Conditions, now: Timestamp) -> Self {
        let tagged = conditions.tags.iter().map(|tag| corpus.marked(Marker::Tag(tag)).collect()).collect();
        Self { corpus, conditions, tagged, now, is_open: *conditions == Conditions::default() }
    }

    #[inline]
    pub fn admits(&self, doc: Doc) -> bool {
        (self.is_open && self.corpus.summary(doc).is_lasting()) || self.refusal(doc).is_none()
    }

    /// The reason, and the reason in words, that a memory is left out.
    pub fn refusal(&self, doc: Doc) -> Option<(&'static str, &'static str)> {
        let (row, Conditions { category, channel, as_of, .. }) = (self.corpus.row(doc), self.conditions);
        Some(match (row.state(), as_of) {
            (None | Some(State::Forgotten), _) => ("forgotten", "it was forgotten"),
            (_, Some(moment)) if !row.was_true_at(*moment) => ("asOf", "it was not in force at that time"),
            (Some(State::Archived), None) => ("archived", "it was set aside; promote brings it back"),
            (Some(State::Superseded), None) => ("superseded", "a newer version replaced it; asOf finds it"),
            (_, None) if row.valid_until <= self.now.0 => ("expired", "it is no longer valid; asOf finds it"),
            _ if category.is_some_and(|wanted| wanted != row.category()) => ("filter", "it is of another category"),
            _ if channel.is_some_and(|wanted| wanted != Channel::Both && wanted != row.category().channel()) => {
                ("filter", "it is of the other type")
            }
            _ if !self.tagged.iter().all(|docs| docs.contains(&doc)) => ("filter", "it lacks one of the tags"),
            _ => return None,
        })
    }
}
