//! A work list: the namespaces or conversations that one kind of step has yet to look at, and those that wait.
//!
//! The change feed adds to it, so a step reads only the record in hand, however many others there are.

use crate::api::{Fault, Progress, Result};
use crate::model::{Id, Timestamp};
use crate::queue::Schedule;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// How many items with nothing to do one call looks at before it lets other calls in.
pub const LOOKS_PER_CALL: usize = 16;

#[derive(Default)]
pub struct WorkList {
    /// In round-robin order, so that no item holds up the others.
    ready: VecDeque<Id>,
    is_ready: BTreeSet<Id>,
    resting: BTreeMap<Id, Rest>,
    alarms: BTreeSet<(Timestamp, Id)>,
    /// The latest flush, and the resting items that it has not seen.
    flush: Option<Flush>,
    unflushed: BTreeSet<Id>,
}

/// When a flush began, and whether it also moves old memories.
type Flush = (Timestamp, bool);

struct Rest {
    until: Option<Timestamp>,
    /// Why it waits.
    progress: Progress,
}

impl WorkList {
    /// Has an item looked at, after those that are already due.
    pub fn add(&mut self, id: Id) {
        if let Some(until) = self.resting.remove(&id).and_then(|rest| rest.until) {
            self.alarms.remove(&(until, id));
        }
        self.unflushed.remove(&id);
        if self.is_ready.insert(id) {
            self.ready.push_back(id);
        }
    }

    /// The item in hand. It stays the same while a call is repeated.
    pub fn first(&self) -> Option<Id> {
        self.ready.front().copied()
    }

    pub fn drop_first(&mut self) {
        if let Some(id) = self.ready.pop_front() {
            self.is_ready.remove(&id);
        }
    }

    pub fn move_first_to_back(&mut self) {
        self.ready.rotate_left(self.ready.len().min(1));
    }

    /// Adds what the resting items wait for.
    pub fn report(&self, schedule: &mut Schedule) {
        self.alarms.first().into_iter().for_each(|(until, _)| schedule.wake_at(*until));
        for Rest { progress, .. } in self.resting.values() {
            schedule.progress.held |= progress.held;
            progress.waiting.iter().for_each(|reason| schedule.waiting(reason.clone()));
        }
    }

    /// Looks at the items in turn, until one has had work done. `look` says what it did, if anything.
    pub fn visit(
        &mut self,
        schedule: &Schedule,
        mut look: impl FnMut(&mut Schedule, Id) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        for _ in 0..LOOKS_PER_CALL {
            let Some(id) = self.next(schedule) else { return Ok(None) };
            let mut found = schedule.blank();
            let outcome = look(&mut found, id);
            match outcome {
                Ok(None) => {
                    self.rest_first(id, found);
                    continue;
                }
                Err(Fault::Pending | Fault::Again | Fault::Conflict) => {}
                Ok(Some(_)) if found.goes_on => {}
                // An item that fails goes to the back too.
                _ => self.move_first_to_back(),
            }
            return outcome;
        }
        Err(Fault::Again)
    }

    fn next(&mut self, schedule: &Schedule) -> Option<Id> {
        let flush = flush_of(schedule);
        if flush.is_some() && flush != self.flush {
            self.flush = flush;
            self.unflushed = self.resting.keys().copied().collect();
        }
        while let Some((_, id)) = self.alarms.first().copied().filter(|(until, _)| *until <= schedule.now) {
            self.add(id);
        }
        if let Some(id) = self.unflushed.first().copied().filter(|_| flush.is_some() && self.ready.is_empty()) {
            self.add(id);
        }
        self.first()
    }

    /// Puts the first item to rest until what it found says, or drops it if it waits for nothing.
    fn rest_first(&mut self, id: Id, found: Schedule) {
        self.drop_first();
        let until = found.progress.wait_ms.map(|wait| found.now.plus(i64::from(wait).max(1)));
        if until.is_none() && found.progress.waiting.is_empty() {
            return;
        }
        self.alarms.extend(until.map(|until| (until, id)));
        self.unflushed.extend(flush_of(&found).is_none().then_some(id));
        self.resting.insert(id, Rest { until, progress: found.progress });
    }
}

fn flush_of(schedule: &Schedule) -> Option<Flush> {
    schedule.flush_since.map(|since| (since, schedule.cooling_since.is_some()))
}
