//! Keeps a poison job, one that traps or overruns the component, from being retried without end.
//!
//! A trap commits nothing and ends the instance. So an instance first writes its name on a job, and a job that one
//! instance after another has had to take up is split, left to rules, and at last set aside in a dead-letter queue.

use super::jobs::{Failure, Job, SET_ASIDE};
use super::schedule::Schedule;
use crate::Host;
use crate::api::{Level, Result};
use crate::call::Call;
use crate::model::{Id, Timestamp};
use crate::store::{self, Transaction, Versioned, keys};
use crate::text::hash;
use serde::{Deserialize, Serialize};

/// From these numbers of takeovers, a job is split, is done by rule, and is set aside. The first is no sign of
/// trouble, since one process often queues a job and another does it.
const SPLIT_FROM: u32 = 2;
const BY_RULE_FROM: u32 = 3;
const SET_ASIDE_FROM: u32 = 5;
/// How long an instance that has just taken a job up is left to finish it.
const HEAD_START: i64 = 2 * Timestamp::SECOND;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The instance that may run the job.
    pub by: Id,
    pub at: Timestamp,
    pub takeovers: u32,
}

pub enum Takeover {
    NotNeeded,
    /// This step was spent on it.
    Done(&'static str),
    TooEarly,
}

impl Attempt {
    pub fn first(call: &Call) -> Self {
        Self { by: call.instance, at: call.now, takeovers: 0 }
    }

    pub fn is_suspect(&self) -> bool {
        self.takeovers >= SPLIT_FROM
    }

    pub fn rules_out_the_model(&self) -> bool {
        self.takeovers >= BY_RULE_FROM
    }
}

/// Makes a job this instance's, unless it is already. A lease, if it holds one, has shown that no one else is at it.
pub fn take_over(call: &Call, schedule: &mut Schedule, job: &Versioned<Job>, holds_lease: bool) -> Result<Takeover> {
    let last = &job.value.attempt;
    if last.by == call.instance {
        return Ok(Takeover::NotNeeded);
    }
    if last.takeovers > 0 && !holds_lease && (last.at..last.at.plus(HEAD_START)).contains(&call.now) {
        schedule.progress.held = true;
        schedule.wake_at(last.at.plus(HEAD_START));
        return Ok(Takeover::TooEarly);
    }
    let mut job = job.clone();
    job.value.attempt = Attempt { takeovers: last.takeovers + 1, ..Attempt::first(call) };
    let pieces = if job.value.attempt.is_suspect() { job.value.task.split() } else { Vec::new() };
    let mut transaction = call.transaction();
    let did = if pieces.len() > 1 {
        transaction.remove(&job);
        for (number, task) in pieces.into_iter().enumerate() {
            let attempt = Attempt { takeovers: SPLIT_FROM - 1, ..Attempt::first(call) };
            transaction.put(format!("{}{number:x}", job.key), &Job { task, attempt, ..job.value.clone() });
        }
        "split a job that did not finish"
    } else if job.value.attempt.takeovers >= SET_ASIDE_FROM {
        set_aside(call, &mut transaction, job);
        "set aside a job that keeps failing"
    } else {
        transaction.save(&job);
        "took a job"
    };
    transaction.commit()?;
    Ok(Takeover::Done(did))
}

fn set_aside(call: &Call, transaction: &mut Transaction, mut job: Versioned<Job>) {
    let cause = "it stopped the memory component each time, and was set aside".to_owned();
    call.host.log(Level::Warn, &format!("job {}: {cause}", job.key));
    job.value.failure = Some(Failure { at: call.now, cause, ..Failure::default() });
    transaction.remove(&job);
    transaction.put(keys::job(SET_ASIDE, job.value.made, hash(&[&job.key]) >> 32), &job.value);
}

pub fn all_set_aside(host: &dyn Host) -> Result<Vec<Versioned<Job>>> {
    store::all(host, &format!("{}{SET_ASIDE}/", keys::JOBS))
}

/// Gives each job that was set aside one more try.
pub fn retry_set_aside(call: &Call, transaction: &mut Transaction) -> Result<()> {
    for job in all_set_aside(call.host)? {
        transaction.remove(&job);
        let key = keys::job(job.value.context.id(), job.value.made, hash(&[&job.key]) >> 32);
        let attempt = Attempt { takeovers: SET_ASIDE_FROM - 1, ..Attempt::first(call) };
        transaction.put(key, &Job { attempt, failure: None, ..job.value });
    }
    Ok(())
}
