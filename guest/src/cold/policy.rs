//! Which temperature a memory should have.

use crate::config::Policy;
use crate::index::Row;
use crate::lifecycle::Tier;
use crate::model::{Temperature, Timestamp};

impl Policy {
    /// The core tier stays hot, since it is what prompts read most.
    pub fn temperature(&self, row: &Row, now: Timestamp) -> Temperature {
        if !self.is_enabled || (row.is_current() && Tier::of(row, now) == Tier::Core) {
            return Temperature::Hot;
        }
        let passed = self.after_days.iter().rposition(|days| days_untouched(row, now) >= i64::from(*days));
        Temperature::ALL[passed.map_or(0, |passed| passed + 1)]
    }
}

/// Since it happened, was written or was last used, whichever is latest.
pub fn days_untouched(row: &Row, now: Timestamp) -> i64 {
    let used = (row.used_at != 0).then_some(row.used_at);
    now.0.saturating_sub(row.at.max(row.valid_from).max(used.unwrap_or(i64::MIN))) / Timestamp::DAY
}
