//! Caps the chat calls that guests and groups make on the owner's account, each day.

use crate::api::Result;
use crate::call::Call;
use crate::model::{Audience, Timestamp};
use crate::store::{self, Transaction};
use serde::{Deserialize, Serialize};

/// What `mymem stats` and the doctor call the batches that rules did in place of the model.
pub const SKIPPED: &str = "by rule: over the chat budget";
const FAMILY: &str = "budget/";

/// A fixed-window counter. The window is a day in UTC.
#[derive(Default, Serialize, Deserialize)]
pub struct DailyUsage {
    day: i64,
    calls: u32,
}

/// The key and the limit of each counter that an audience draws on: its own, and that of all guests and groups.
fn counters(call: &Call, audience: &Audience) -> Vec<(String, u32)> {
    let limits = &call.config.guests;
    match audience {
        Audience::Owner => Vec::new(),
        _ => vec![
            (format!("{FAMILY}{}", audience.key()), limits.chat_calls),
            (format!("{FAMILY}all"), limits.total_chat_calls),
        ],
    }
}

fn spent_today(call: &Call, key: &str) -> Result<DailyUsage> {
    let day = call.now.0.div_euclid(Timestamp::DAY);
    let known = store::get_or_default::<DailyUsage>(call.host, key)?.value;
    Ok(if known.day == day { known } else { DailyUsage { day, calls: 0 } })
}

pub fn allows_a_call(call: &Call, audience: &Audience) -> Result<bool> {
    for (key, limit) in counters(call, audience) {
        if spent_today(call, &key)?.calls >= limit {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn count_a_call(call: &Call, transaction: &mut Transaction, audience: &Audience) -> Result<()> {
    for (key, _) in counters(call, audience) {
        let spent = spent_today(call, &key)?;
        transaction.put(key, &DailyUsage { calls: spent.calls + 1, ..spent });
    }
    Ok(())
}
