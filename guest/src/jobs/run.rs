//! Runs a conversation's next batch of jobs: with the chat model if it can, and by rule when that is final.

use super::lease::{self, Claim};
use super::queue::{BATCH_CHARS, Failure};
use super::{Job, Outlook, Task, retry_wait};
use crate::Engine;
use crate::api::{Fault, Level, Result};
use crate::capture::{self, Activity, Turn};
use crate::model::Moment;
use crate::reflect::{self, Reflection};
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
        if by_rule {
            return finish(engine, batch, None).map(Some);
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
        match lease::claim(engine, outlook, first.setting.id())? {
            Claim::Mine => return ask(engine, batch).map(Some),
            Claim::JustTaken => return Ok(Some("took a job".into())),
            Claim::Theirs => {}
        }
    }
    Ok(None)
}

/// Captures in a row share one model call. A reflection has its own.
fn batch_length(queue: &[Versioned<Job>]) -> usize {
    let mut chars = 0;
    let fitting = queue.iter().take_while(|job| {
        chars += job.value.chars();
        job.value.task == Task::Capture && chars <= BATCH_CHARS
    });
    fitting.count().max(1)
}

fn turns_of(batch: &[Versioned<Job>]) -> Vec<Turn> {
    batch.iter().flat_map(|job| job.value.turns.iter().cloned()).collect()
}

fn ask(engine: &mut Engine, batch: &[Versioned<Job>]) -> Result<String> {
    let Job { task, setting, .. } = &batch[0].value;
    let request = match task {
        Task::Capture => capture::request(setting, &turns_of(batch)),
        Task::Reflect => reflect::request(setting, &turns_of(batch)),
    };
    let mut activity = Activity::read(&*engine.host, &setting.private)?;
    let outcome = engine.host.chat(&request).and_then(|reply| {
        activity.value.count_chat(&reply);
        finish(engine, batch, Some((&reply.text, activity.clone())))
    });
    let (mut job, now) = (batch[0].clone(), engine.now);
    let failure = job.value.failure.get_or_insert_with(Failure::default);
    match outcome {
        Err(Fault::Unavailable(cause)) => {
            (failure.cause, failure.outages) = (cause, failure.outages + 1);
            job.value.due = now.plus(retry_wait(failure.outages));
        }
        Err(Fault::Rejected(cause)) => {
            (failure.cause, failure.rejections) = (cause, failure.rejections + 1);
            job.value.due = now;
        }
        outcome => return outcome,
    }
    failure.at = now;
    engine.host.log(Level::Warn, &format!("a job will be retried: {}", failure.cause));
    activity.value.count("chat failures", 1);
    let mut transaction = Transaction::new(engine);
    transaction.save(&job);
    transaction.save(&activity);
    lease::release(&mut transaction, setting.id());
    transaction.commit()?;
    Ok("put off a job".into())
}

/// Commits a batch's results together with the removal of its jobs. With no model's answer, rules give them.
fn finish(
    engine: &mut Engine,
    batch: &[Versioned<Job>],
    answer: Option<(&str, Versioned<Activity>)>,
) -> Result<String> {
    let Job { task, setting, made, .. } = &batch[0].value;
    let (turns, mut transaction) = (turns_of(batch), Transaction::new(engine));
    let (answer, mut activity) = match answer {
        Some((answer, activity)) => (Some(answer), activity),
        None => (None, Activity::read(&*engine.host, &setting.private)?),
    };
    let did = match task {
        Task::Capture => {
            let extracted = match answer {
                Some(answer) => capture::by_model(answer, &turns, &mut activity.value)?,
                None => capture::by_rule(&turns),
            };
            capture::keep(engine, &mut transaction, setting, &turns, extracted, &mut activity.value)?;
            "captured a batch of turns"
        }
        Task::Reflect => {
            let reflection = Reflection {
                id: engine.new_id(),
                place: setting.private.clone(),
                from: turns.iter().map(|turn| turn.at).min().unwrap_or(*made),
                at: *made,
                session: setting.session.clone(),
                insights: answer
                    .map_or_else(|| Ok(reflect::by_rule(&turns)), |answer| reflect::by_model(answer, &turns))?,
            };
            let mut reflections = reflect::read(&*engine.host, &setting.private)?;
            if reflect::add(&mut reflections.value, reflection) {
                activity.value.count("reflections", 1);
                transaction.save(&reflections);
            }
            "reflected on a conversation"
        }
    };
    batch.iter().for_each(|job| transaction.remove(job));
    transaction.save(&activity);
    lease::release(&mut transaction, setting.id());
    transaction.commit()?;
    Ok(did.into())
}
