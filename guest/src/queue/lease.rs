//! Leases, which keep two processes from paying a model for the same work.
//!
//! A lease is short and its holder renews it, so the work of a killed process is soon free again.

use super::jobs::Job;
use super::schedule::Schedule;
use crate::api::Result;
use crate::call::Call;
use crate::model::{Id, Timestamp};
use crate::store::{self, Transaction, Versioned, keys};
use serde::{Deserialize, Serialize};

const TERM: i64 = 12 * Timestamp::SECOND;

#[derive(Serialize, Deserialize)]
pub struct Lease {
    holder: Id,
    until: Timestamp,
}

pub enum Claim {
    Mine,
    /// This step was spent on taking the lease.
    JustTaken,
    Theirs,
}

/// The claim loses if its job has been done since it was read.
pub fn claim(call: &Call, schedule: &mut Schedule, work: Id, job: Option<&Versioned<Job>>) -> Result<Claim> {
    let known = store::get::<Lease>(call.host, &keys::lease(work))?;
    match &known.value {
        Some(lease) if lease.holder == call.instance => return Ok(Claim::Mine),
        // One that was taken while a clock was ahead has run out.
        Some(lease) if lease.until > call.now && !call.now.is_behind(lease.until) => {
            schedule.progress.held = true;
            schedule.wake_at(lease.until);
            return Ok(Claim::Theirs);
        }
        _ => {}
    }
    let mut transaction = call.transaction();
    transaction.expect(&known);
    job.into_iter().for_each(|job| transaction.expect(job));
    extend(call, &mut transaction, work);
    transaction.commit()?;
    Ok(Claim::JustTaken)
}

pub fn extend(call: &Call, transaction: &mut Transaction, work: Id) {
    transaction.put(keys::lease(work), &Lease { holder: call.instance, until: call.now.plus(TERM) });
}

pub fn release(transaction: &mut Transaction, work: Id) {
    transaction.delete(keys::lease(work));
}

pub fn renew_leases(call: &Call) -> Result<()> {
    let mut transaction = call.transaction();
    for lease in store::all::<Lease>(call.host, keys::LEASES)? {
        // One that has run out belongs to no work in hand.
        if lease.value.holder == call.instance && lease.value.until > call.now {
            transaction.save(&Versioned { value: Lease { until: call.now.plus(TERM), ..lease.value }, ..lease });
        }
    }
    transaction.commit()
}
