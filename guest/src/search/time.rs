//! Favours memories from the period that a query names. It excludes none: people misremember dates.

use super::bounded::Bounded;
use super::pool::{Candidate, Support};
use super::weights::Signal;
use crate::index::{Corpus, Doc, Ranking, TopK};
use crate::language;
use crate::model::{Timestamp, Zone};
use mymem_messages as messages;
use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

/// Things are told for some days after they happen, and less often ahead.
const DAYS_AFTER: f32 = 5.0;
const DAYS_BEFORE: f32 = 1.7;
/// From this distance, a time is not near at all.
const MAX_DISTANCE: f32 = 5.0;
/// "Today" is mostly the time of a request, and not of what it needs.
const TODAY: f32 = 0.3;

pub struct Period {
    /// In rising order.
    spans: Vec<Range<i64>>,
    strength: f32,
    pub in_words: String,
}

impl Period {
    pub fn named_in(question: &str, now: Timestamp, zone: &Zone) -> Option<Self> {
        let today = zone.date(now);
        let days = language::named_days(question, today)?;
        let spans = days.iter().filter_map(|days| zone.span(days)).collect();
        let last = days.last()?;
        let is_today = days.len() == 1 && last.start == today && today.tomorrow().is_ok_and(|next| next == last.end);
        let describe = if days.len() > 1 { messages::yearly_period } else { messages::period };
        let in_words = describe(last.start, last.end);
        Some(Self { spans, strength: if is_today { TODAY } else { 1.0 }, in_words })
    }

    /// How far a time is outside the period, in units that each make it less likely by a factor of e.
    fn distance(&self, at: i64) -> f32 {
        let next = self.spans.partition_point(|span| span.end <= at);
        let days = |milliseconds: i64| milliseconds.max(0) as f32 / Timestamp::DAY as f32;
        let early = self.spans.get(next).map_or(f32::MAX, |span| days(span.start - at) / DAYS_BEFORE);
        let late = self.spans[..next].last().map_or(f32::MAX, |span| days(at + 1 - span.end) / DAYS_AFTER);
        early.at_most(late)
    }

    /// From 0 to 1.
    pub fn nearness(&self, at: i64) -> f32 {
        let distance = self.distance(at);
        if distance < MAX_DISTANCE { self.strength * (-distance).exp() } else { 0.0 }
    }

    /// Memories from the period, the longest first, for a question that names little else.
    pub fn members(&self, corpus: &Corpus, count: usize, admit: impl Fn(Doc) -> bool) -> Ranking {
        let mut longest = TopK::new(count);
        let floor = Cell::new(0.0);
        for span in &self.spans {
            corpus.each_within(
                span.start..=span.end - 1,
                |summary| summary.length() >= floor.get(),
                |doc, _| {
                    if admit(doc) {
                        longest.push(doc, corpus.summary(doc).length());
                        floor.set(longest.floor);
                    }
                },
            );
        }
        longest.finish()
    }

    /// No time outside this has any nearness.
    pub fn reach(&self) -> RangeInclusive<i64> {
        let margin = (MAX_DISTANCE * DAYS_AFTER.max(DAYS_BEFORE)) as i64 * Timestamp::DAY;
        self.spans.first().map_or(0, |first| first.start - margin)
            ..=self.spans.last().map_or(0, |last| last.end + margin)
    }

    pub fn describe(&self, at: i64, candidate: &mut Candidate) {
        let is_within = self.distance(at) == 0.0;
        candidate[Signal::Within] = self.strength * f32::from(is_within);
        candidate[Signal::Near] = self.nearness(at);
        candidate.support_if(is_within, if self.strength < 1.0 { Support::Loose } else { Support::Firm });
    }
}
