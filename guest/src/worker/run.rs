//! Runs a conversation's next batch of jobs: with the chat model if it can, and by rule when that is final.

use super::tasks::{self, Performed};
use super::work_list::WorkList;
use crate::api::{Fault, Level, Result};
use crate::call::Call;
use crate::conversation::Activity;
use crate::embedding::Embedder;
use crate::index::IndexCache;
use crate::llm::Chat;
use crate::model::{Id, Timestamp, Turn};
use crate::queue::attempts::{self, Attempt, Takeover};
use crate::queue::lease::{self, Claim};
use crate::queue::{BATCH_CHARS, Failure, Job, Schedule, Task, budget, retry_wait};
use crate::store::{self, Versioned, keys};

/// Unusable replies before rules take over.
const MAX_REJECTIONS: u32 = 3;
/// The most jobs that share one model call, and so the most that a step reads.
const MAX_BATCH_JOBS: u32 = 32;

/// Who does a batch.
#[derive(Clone, Copy, PartialEq)]
enum Worker {
    Model,
    Rules,
    RulesOverBudget,
}

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    work_list: &mut WorkList,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    work_list.visit(schedule, |schedule, id| look(call, indexes, embedder, schedule, id))
}

fn look(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    schedule: &mut Schedule,
    conversation: Id,
) -> Result<Option<String>> {
    let queue = read_queue(call, schedule, conversation)?;
    let Some(first) = queue.first() else { return Ok(None) };
    let batch = &queue[..batch_length(&queue)];
    let is_full = batch.len() < queue.len() || batch.len() == MAX_BATCH_JOBS as usize;
    let Some(worker) = choose_worker(call, schedule, batch, is_full)? else { return Ok(None) };
    schedule.goes_on = true;
    if worker == Worker::Model {
        match lease::claim(call, schedule, conversation, Some(first))? {
            Claim::Mine => {}
            Claim::JustTaken => return Ok(Some("took a job".into())),
            Claim::Theirs => return Ok(None),
        }
    }
    match attempts::take_over(call, schedule, first, worker == Worker::Model)? {
        Takeover::NotNeeded => schedule.goes_on = false,
        Takeover::Done(did) => return Ok(Some(did.into())),
        Takeover::TooEarly => return Ok(None),
    }
    run(call, indexes, embedder, batch, worker).map(Some)
}

/// The first jobs of a conversation that can be read.
fn read_queue(call: &Call, schedule: &mut Schedule, conversation: Id) -> Result<Vec<Versioned<Job>>> {
    let prefix = format!("{}{conversation}/", keys::JOBS);
    let mut start = prefix.clone();
    let mut queue = Vec::new();
    while queue.is_empty() {
        let page = call.host.scan(&start, &keys::end_of(&prefix), MAX_BATCH_JOBS)?;
        let Some(last) = page.last() else { break };
        start = keys::just_after(&last.key);
        for entry in page {
            let Some(value) = store::decode_or_warn::<Job>(call.host, &entry) else { continue };
            // A repeated call keeps its time, so leaving out later jobs keeps its batch, and its request, the same.
            if value.made > call.now && !call.now.is_behind(value.made) {
                schedule.wake_at(value.made);
                return Ok(queue);
            }
            let ends_batch = !value.task.is_capture() || !queue.is_empty() && batch_length(&queue) < queue.len();
            queue.push(Versioned { key: entry.key, value, version: entry.version });
            if ends_batch {
                break;
            }
        }
    }
    Ok(queue)
}

/// None while the batch waits for the model, or for more turns to share its call.
fn choose_worker(
    call: &Call,
    schedule: &mut Schedule,
    batch: &[Versioned<Job>],
    is_full: bool,
) -> Result<Option<Worker>> {
    let first = &batch[0].value;
    let failure = first.failure.as_ref();
    let model = call.host.describe().chat;
    let problem = model.map_or(Some("this process has no chat model".to_owned()), |model| model.problem);
    // A job that was made while the clock was ahead has waited long enough.
    let is_from_the_future = call.now.is_behind(first.made);
    let timeout = first.made.plus(i64::from(call.config.rules_after_minutes) * Timestamp::MINUTE);
    let has_timed_out = call.now >= timeout || is_from_the_future;
    let is_final = match (&problem, failure) {
        (Some(_), _) => !first.wants_model || has_timed_out,
        (None, Some(failure)) => failure.rejections >= MAX_REJECTIONS || (failure.outages > 0 && has_timed_out),
        (None, None) => false,
    };
    if is_final || first.task.needs_no_model() || first.attempt.rules_out_the_model() {
        return Ok(Some(Worker::Rules));
    }
    if let Some(problem) = problem {
        schedule.waiting(format!("capture waits for the chat model until {timeout}: {problem}"));
        schedule.wake_at(timeout);
        return Ok(None);
    }
    if !budget::allows_a_call(call, &first.context.private.audience)? {
        return Ok(Some(Worker::RulesOverBudget));
    }
    let due = match failure {
        Some(_) => first.due,
        None if is_full || is_from_the_future => call.now,
        None => batch.iter().map(|job| job.value.due).min().unwrap_or(first.due),
    };
    let outage = failure.filter(|failure| failure.at < first.due);
    if schedule.is_due(due, outage.map(|failure| failure.at)) {
        return Ok(Some(Worker::Model));
    }
    if let Some(outage) = outage {
        schedule.waiting(format!("capture waits for the chat model: {}", outage.cause));
        schedule.wake_at(timeout);
    }
    Ok(None)
}

/// Captures in a row share one model call. Any other job has its own, and so has one that did not finish before.
fn batch_length(queue: &[Versioned<Job>]) -> usize {
    let mut chars = 0;
    let fitting = queue.iter().enumerate().take_while(|(index, job)| {
        let attempt = &job.value.attempt;
        let Task::Capture { turns } = &job.value.task else { return false };
        chars += turns.iter().map(Turn::chars).sum::<usize>();
        chars <= BATCH_CHARS && !attempt.is_suspect() && (*index == 0 || attempt.takeovers == 0)
    });
    fitting.count().max(1)
}

/// Commits a batch's results together with the removal of its jobs, or else notes why it must be tried again.
fn run(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    batch: &[Versioned<Job>],
    worker: Worker,
) -> Result<String> {
    let mut job = batch[0].clone();
    let mut activity = Activity::read(call.host, &job.value.context.private)?;
    let mut transaction = call.transaction();
    let mut chat = Chat::new(call.host, &job.value.context.agent);
    let allowed_chat = (worker == Worker::Model).then_some(&mut chat);
    let did = match tasks::perform(
        call,
        indexes,
        embedder,
        &mut transaction,
        &merged(batch),
        allowed_chat,
        &mut activity.value,
    ) {
        Ok(Performed { did, rest }) => {
            batch.iter().for_each(|job| transaction.remove(job));
            if let Some(task) = rest {
                let attempt = Attempt::first(call);
                transaction.put(job.key.clone(), &Job { task, attempt, failure: None, ..job.value.clone() });
            }
            did
        }
        Err(fault @ (Fault::Unavailable(_) | Fault::Rejected(_))) => {
            note_failure(call, &mut job.value, &fault, chat.reply.is_some());
            activity.value.count("chat failures", 1);
            transaction = call.transaction();
            transaction.save(&job);
            "put off a job"
        }
        Err(fault) => return Err(fault),
    };
    if let Some(reply) = &chat.reply {
        activity.value.count_chat(reply);
    }
    let was_rejected = job.value.failure.as_ref().is_some_and(|failure| failure.rejections > 0);
    if chat.reply.is_some() || (worker == Worker::Model && was_rejected) {
        budget::count_a_call(call, &mut transaction, &job.value.context.private.audience)?;
    }
    activity.value.count(budget::SKIPPED, u64::from(worker == Worker::RulesOverBudget));
    transaction.save(&activity);
    lease::release(&mut transaction, job.value.context.id());
    transaction.commit()?;
    Ok(did.into())
}

/// The first job of a batch, with the turns of the captures that share its model call.
fn merged(batch: &[Versioned<Job>]) -> Job {
    let mut job = batch[0].value.clone();
    for later in &batch[1..] {
        if let (Task::Capture { turns }, Task::Capture { turns: more }) = (&mut job.task, &later.value.task) {
            turns.extend_from_slice(more);
        }
    }
    job
}

fn note_failure(call: &Call, job: &mut Job, fault: &Fault, has_replied: bool) {
    let failure = job.failure.get_or_insert_with(Failure::default);
    failure.at = call.now;
    failure.cause = fault.cause().to_owned();
    job.due = call.now;
    job.attempt = Attempt::first(call);
    match fault {
        Fault::Unavailable(_) => {
            failure.outages += 1;
            job.due = call.now.plus(retry_wait(failure.outages));
        }
        _ if has_replied => failure.rejections += 1,
        // The service refused this very request, or cut its reply short, and would do so again.
        _ => failure.rejections = MAX_REJECTIONS,
    }
    call.host.log(Level::Warn, &format!("a job will be retried: {}", fault.cause()));
}
