//! Which memories a request admits. It applies before any list is cut.

use crate::api::{Category, Channel, State};
use crate::index::{Corpus, Doc, Marker};
use crate::model::Timestamp;
use mymem_messages as messages;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conditions {
    pub category: Option<Category>,
    pub channel: Option<Channel>,
    pub tags: Vec<String>,
    pub as_of: Option<Timestamp>,
}

/// A reason's name, and a function that puts it in words. A search tests many memories, and only `explain` needs words.
pub type Refusal = (&'static str, fn() -> String);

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

    /// Why a memory is left out, if it is.
    pub fn refusal(&self, doc: Doc) -> Option<Refusal> {
        let (row, Conditions { category, channel, as_of, .. }) = (self.corpus.row(doc), self.conditions);
        Some(match (row.state(), as_of) {
            (None | Some(State::Forgotten), _) => ("forgotten", messages::dropped_as_forgotten),
            (_, Some(moment)) if !row.was_true_at(*moment) => ("asOf", messages::dropped_by_time),
            (Some(State::Archived), None) => ("archived", messages::dropped_as_archived),
            (Some(State::Superseded), None) => ("superseded", messages::dropped_as_superseded),
            (_, None) if row.valid_until <= self.now.0 => ("expired", messages::dropped_as_expired),
            _ if category.is_some_and(|wanted| wanted != row.category()) => ("filter", messages::dropped_by_category),
            _ if channel.is_some_and(|wanted| wanted != Channel::Both && wanted != row.category().channel()) => {
                ("filter", messages::dropped_by_type)
            }
            _ if !self.tagged.iter().all(|docs| docs.contains(&doc)) => ("filter", messages::dropped_by_tags),
            _ => return None,
        })
    }
}
