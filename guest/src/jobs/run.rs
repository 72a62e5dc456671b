//! Runs a conversation's next batch of jobs: with the chat model if it can, and by rule when that is final.

use super::lease::{self, Claim};
use super::queue::{BATCH_CHARS, Failure};
use super::{Job, Outlook, Task, retry_wait, tasks};
use crate::Engine;
use crate::api::{Fault, Level, Result};
use crate::capture::{Activity, Turn};
use crate::model::Moment;

use crate::store::{self, Transaction, Versioned, keys};

/// Unusable replies before rules take over.
const MOST_REJECTIONS: u32 = 3;

pub(super) fn step(engine: &mut Engine, outlook: &mut Outlook) -> Result<Option<String>> {
    let mut jobs = store::all::<Job>(&*engine.host, keys::JOBS)?;
    // A repeated call keeps its time, so leaving out later jobs keeps its batch, and its request, the same.
    jobs.retain(|job| job.value.made <= engine.now || job.value.made > engine.now.plus(10 * Moment::MINUTE));
    let model = engine.host.describe().chat;
    let problem = model.map_or(Some("this process has no chat model".to_owned()), |model| model.problem);
    for queue in jobs.chunk_by(|left, right| left.value.setting.id() == right.value.setting.id()) {
        let first = &queue[0].value;
        let failure = first.failure.as_ref();
        let patience_ends = first.made.plus(i64::from(engine.config.rules_after_minutes) * Moment::MINUTE);
        let is_out_of_patience = engine.now >= patience_ends;
        let by_rule = match (&problem, failure) {
            (Some(_), _) => !first.wants_model || is_out_of_patience,
            (None, Some(failure)) => {
                failure.rejections >= MOST_REJECTIONS || (failure.outages > 0 && is_out_of_patience)
            }
            (None, None) => false,
        };
        let batch = &queue[..batch_length(queue)];
        if by_rule || first.task.needs_no_model() {
            return run(engine, batch, false).map(Some);
        }
        if let Some(problem) = &problem {
            outlook.waiting(format!("capture waits for the chat model until {patience_ends}: {problem}"));
            outlook.wake_at(patience_ends);
            continue;
        }
        let due = match failure {
            Some(_) => first.due,
            None if batch.len() < queue.len() => engine.now,
            None => queue.iter().map(|job| job.value.due).min().unwrap_or(first.due),
        };
        let outage = failure.filter(|failure| failure.at < first.due);
        if !outlook.is_due(due, outage.map(|failure| failure.at)) {
            outage.inspect(|outage| outlook.waiting(format!("capture waits for the chat model: {}", outage.cause)));
            continue;
        }
        match lease::claim(engine, outlook, first.setting.id(), queue.first())? {
            Claim::Mine => return run(engine, batch, true).map(Some),
            Claim::JustTaken => return Ok(Some("took a job".into())),
            Claim::Theirs => {}
        }
    }
    Ok(None)
}

/// Captures in a row share one model call. Any other job has its own.
fn batch_length(queue: &[Versioned<Job>]) -> usize {
    let mut chars = 0;
    let fitting = queue.iter().take_while(|job| {
        chars += job.value.chars();
        job.value.task == Task::Capture && chars <= BATCH_CHARS
    });
    fitting.count().max(1)
}

/// Commits a batch's results together with the removal of its jobs, or else notes why it must be tried again.
fn run(engine: &mut Engine, batch: &[Versioned<Job>], by_model: bool) -> Result<String> {
    let (mut job, now) = (batch[0].clone(), engine.now);
    let turns: Vec<Turn> = batch.iter().flat_map(|job| job.value.turns.iter().cloned()).collect();
    let mut activity = Activity::read(&*engine.host, &job.value.setting.private)?;
    let mut transaction = Transaction::new(engine);
    let did = match tasks::perform(engine, &mut transaction, &job.value, &turns, by_model, &mut activity.value) {
        Ok(did) => {
            batch.iter().for_each(|job| transaction.remove(job));
            did
        }
        Err(fault @ (Fault::Unavailable(_) | Fault::Rejected(_))) => {
            let failure = job.value.failure.get_or_insert_with(Failure::default);
            let is_outage = matches!(fault, Fault::Unavailable(_));
            *(if is_outage { &mut failure.outages } else { &mut failure.rejections }) += 1;
            (failure.at, failure.cause) = (now, fault.cause().to_owned());
            job.value.due = now.plus(if is_outage { retry_wait(failure.outages) } else { 0 });
            engine.host.log(Level::Warn, &format!("a job will be retried: {}", fault.cause()));
            activity.value.count("chat failures", 1);
            transaction = Transaction::new(engine);
            transaction.save(&job);
            "put off a job"
        }
        Err(fault) => return Err(fault),
    };
    transaction.save(&activity);
    lease::release(&mut transaction, job.value.setting.id());
    transaction.commit()?;
    Ok(did.into())
}
