//! Which memories a request admits. It applies before any list is cut.

use super::pipeline::Question;
use crate::api::{Category, Channel, Omission, State};
use crate::index::{Corpus, Doc, Marker, Row};
use crate::model::{NamespaceKey, Timestamp};
use mymem_messages as messages;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conditions {
    pub category: Option<Category>,
    pub channel: Option<Channel>,
    pub tags: Vec<String>,
    pub as_of: Option<Timestamp>,
    /// When it was said, in milliseconds.
    pub period: Option<Range<i64>>,
    pub without: Option<Omission>,
}

impl Conditions {
    /// Passages have no category and no tags.
    pub fn admit_passages(&self) -> bool {
        self.category.is_none()
            && self.tags.is_empty()
            && self.channel != Some(Channel::Knowledge)
            && self.without != Some(Omission::Conversations)
    }
}

/// The passages that the model can still read in its context: those of one conversation, from a slot on.
#[derive(Debug, Clone, Copy)]
pub struct InContext {
    pub namespace: NamespaceKey,
    pub conversation: u32,
    pub from: u32,
}

/// A reason's name, and a function that puts it in words. A search tests many memories, and only `explain` needs words.
pub type Refusal = (&'static str, fn() -> String);

pub struct Filter<'a> {
    corpus: &'a Corpus<'a>,
    conditions: &'a Conditions,
    tagged: Vec<BTreeSet<Doc>>,
    now: Timestamp,
    /// These are for a prompt, and some are passages or notes.
    is_injecting: bool,
    in_context: Option<InContext>,
    workspace: Option<NamespaceKey>,
    /// It has no conditions.
    is_open: bool,
}

impl<'a> Filter<'a> {
    pub fn new(corpus: &'a Corpus, question: &'a Question) -> Self {
        let conditions = &question.conditions;
        let tagged = conditions.tags.iter().map(|tag| corpus.marked(Marker::Tag(tag)).collect()).collect();
        Self {
            corpus,
            conditions,
            tagged,
            now: question.now,
            is_injecting: question.unasked
                && corpus.partitions.iter().any(|it| !it.namespace.is_facts() && !it.rows().is_empty()),
            workspace: question.workspace,
            in_context: question.in_context,
            is_open: *conditions == Conditions::default(),
        }
    }

    #[inline]
    pub fn admits(&self, doc: Doc) -> bool {
        let meets_conditions = (self.is_open && self.corpus.summary(doc).is_lasting()) || self.refusal(doc).is_none();
        meets_conditions && (!self.is_injecting || self.may_inject(doc))
    }

    /// Brought-in text is never injected, since one pasted page could otherwise steer every later conversation.
    fn may_inject(&self, doc: Doc) -> bool {
        let partition = self.corpus.partition(doc);
        if partition.namespace.is_facts() {
            return true;
        }
        let context = self.in_context.filter(|context| doc.slot >= context.from && partition.key == context.namespace);
        // Reading a row misses the processor's cache, and a search tests thousands.
        if context.is_none() && !self.corpus.summary(doc).is_guarded() {
            return true;
        }
        let row = self.corpus.row(doc);
        let is_in_prompt = row.has(Row::IN_PROMPT) && self.workspace == Some(partition.key);
        let is_in_context = context.is_some_and(|it| row.conversation == it.conversation && !row.has(Row::IMPORTED));
        !row.has(Row::BROUGHT_IN | Row::WRONG) && !is_in_prompt && !is_in_context
    }

    /// Why a memory is left out, if it is.
    pub fn refusal(&self, doc: Doc) -> Option<Refusal> {
        let (row, Conditions { category, channel, as_of, period, .. }) = (self.corpus.row(doc), self.conditions);
        Some(match (row.state(), as_of) {
            (None | Some(State::Forgotten), _) => ("forgotten", messages::dropped_as_forgotten),
            (_, Some(moment)) if !row.was_true_at(*moment) => ("asOf", messages::dropped_by_time),
            _ if period.as_ref().is_some_and(|period| !period.contains(&row.at)) => ("asOf", messages::dropped_by_time),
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
