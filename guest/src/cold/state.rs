//! Where the daily pass over old memories has got to in this instance.

use crate::api::Level;
use crate::call::Call;
use crate::model::{NamespaceKey, Timestamp};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Cooling {
    /// The namespace in hand, and its next group.
    pub cursor: Option<(NamespaceKey, u32)>,
    pub finished: BTreeMap<NamespaceKey, Timestamp>,
    /// The archive's last failure, after which it is left alone for a while.
    pub outage: Option<(Timestamp, String)>,
    /// How many summaries the chat model has been asked for since `summaries_since`.
    summaries_asked: u32,
    summaries_since: Timestamp,
}

impl Cooling {
    /// The count of a fixed window of one day. None once that has passed.
    pub(super) fn summaries_today(&self, now: Timestamp) -> Option<u32> {
        (now < self.summaries_since.plus(Timestamp::DAY)).then_some(self.summaries_asked)
    }

    pub(super) fn count_summaries(&mut self, count: u32, now: Timestamp) {
        if self.summaries_today(now).is_none() {
            self.summaries_asked = 0;
            self.summaries_since = now;
        }
        self.summaries_asked += count;
    }

    /// Only the first failure of an outage is logged and kept.
    pub(super) fn note_outage(&mut self, call: &Call, cause: String) {
        if self.outage.is_none() {
            call.host.log(Level::Warn, &format!("the archive will be tried again: {cause}"));
            self.outage = Some((call.now, cause));
        }
    }
}
