//! Has a conversation reviewed once it has lain idle, since a host may never reset it.

use super::work_list::WorkList;
use crate::api::Result;
use crate::call::Call;
use crate::capture;
use crate::conversation::{Conversation, RecentTurns, Unreviewed};
use crate::index::IndexCache;
use crate::model::{Id, Timestamp};
use crate::queue::Schedule;
use crate::store::{self, Versioned, keys};

/// A review that came this late would hand over stale work as if it were fresh.
const TOO_LATE: i64 = 14 * Timestamp::DAY;

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    recent: &mut RecentTurns,
    work_list: &mut WorkList,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    let Some(wait) = call.config.idle_time else { return Ok(None) };
    work_list.visit(schedule, |schedule, id| look(call, indexes, recent, schedule, id, wait))
}

fn look(
    call: &Call,
    indexes: &mut IndexCache,
    recent: &mut RecentTurns,
    schedule: &mut Schedule,
    id: Id,
    wait: i64,
) -> Result<Option<String>> {
    let record = store::get::<Unreviewed>(call.host, &keys::open(id))?;
    let Some(mark) = &record.value else { return Ok(None) };
    // A flush does not hasten it, since the conversation may go on.
    if mark.touched.plus(wait) > call.now {
        schedule.wake_at(mark.touched.plus(wait));
        return Ok(None);
    }
    let Versioned { key, value, version } = store::get::<Conversation>(call.host, &mark.conversation)?;
    let is_in_time = mark.touched.plus(wait + TOO_LATE) > call.now;
    match value.filter(|known| is_in_time && known.is_open() && known.touched == mark.touched) {
        Some(value) => capture::end_idle(call, indexes, recent, Versioned { key, value, version })?,
        None => {
            let mut transaction = call.transaction();
            transaction.remove(&record);
            transaction.commit()?;
        }
    }
    Ok(Some("ended an idle conversation".into()))
}
