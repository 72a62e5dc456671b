//! The durable jobs of conversations. A job's record, and the text in it, is deleted when it is done.

use super::attempts::Attempt;
use super::stored::{self, StoredJob};
use super::task::{Remainder, Review, Task};
use crate::api::Result;
use crate::call::Call;
use crate::conversation::{Conversation, ConversationContext};
use crate::deletion::Fingerprints;
use crate::model::{Audience, Excerpt, Id, Memory, Timestamp, Turn};
use crate::store::{self, Transaction, Versioned, keys};
use crate::{Host, text};
use serde::{Deserialize, Serialize};

/// The most conversation, in characters, that goes into one extraction call.
pub const BATCH_CHARS: usize = 8000;

/// Stands for the conversation in the keys of the jobs that were set aside.
pub const SET_ASIDE: Id = Id(0);

/// How long upkeep waits, so that it does not compete with the conversation that caused it.
const UPKEEP_WAIT: i64 = Timestamp::MINUTE;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "StoredJob", into = "StoredJob")]
pub struct Job {
    pub task: Task,
    pub context: ConversationContext,

    pub made: Timestamp,
    pub due: Timestamp,
    /// Whether the process that made it had a chat model. One that has none then leaves it alone for a while.
    pub wants_model: bool,
    pub failure: Option<Failure>,
    pub attempt: Attempt,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub at: Timestamp,
    pub cause: String,
    /// Calls that got no reply.
    pub outages: u32,
    /// Replies that could not be used.
    pub rejections: u32,
}

impl Job {
    fn new(call: &Call, task: Task, context: ConversationContext, wait: i64) -> Self {
        let wants_model = call.host.describe().chat.is_some();
        Self {
            task,
            context,

            made: call.now,
            due: call.now.plus(if wants_model { wait } else { 0 }),
            wants_model,
            failure: None,
            attempt: Attempt::first(call),
        }
    }
}

pub fn enqueue(call: &Call, transaction: &mut Transaction, conversation: &mut Conversation, task: Task, wait: i64) {
    conversation.jobs += 1;
    let job = Job::new(call, task, conversation.context.clone(), wait);
    transaction.put(keys::job(job.context.id(), job.made, conversation.jobs), &job);
}

/// A review is dated when its conversation was last touched, since its reflection and its handoff take that time.
pub fn enqueue_review(call: &Call, transaction: &mut Transaction, conversation: &mut Conversation, task: Task) {
    conversation.jobs += 1;
    let job = Job { made: conversation.touched, ..Job::new(call, task, conversation.context.clone(), 0) };
    transaction.put(keys::job(job.context.id(), job.made, conversation.jobs), &job);
}

/// Queues work on a conversation that is being imported, which has no record of its own.
pub fn enqueue_imported(call: &Call, transaction: &mut Transaction, context: &ConversationContext, tasks: Vec<Task>) {
    // It keeps the jobs in order, and apart from those of another call at the same instant.
    let first = (call.new_id().0 >> 44) << 12;
    for (number, task) in (first..).zip(tasks) {
        let job = Job::new(call, task, context.clone(), 0);
        transaction.put(keys::job(job.context.id(), job.made, number), &job);
    }
}

/// Queues a model's second look at some memories, if this process has a model. Rules have had the first.
pub fn enqueue_upkeep(
    call: &Call,
    transaction: &mut Transaction,
    memories: &[Memory],
    task: impl FnOnce(Vec<Excerpt>) -> Task,
) {
    let Some(first) = memories.first().filter(|_| call.host.describe().chat.is_some()) else { return };
    let excerpt = |memory: &Memory| Excerpt {
        text: text::shorten(&memory.mask(&text::shorten(&memory.text, 600)), 400),
        at: memory.at,
    };
    let job =
        Job::new(call, task(memories.iter().map(excerpt).collect()), ConversationContext::upkeep(first), UPKEEP_WAIT);
    let number = stored::identity(&job) >> 32;
    transaction.put(keys::job(job.context.id(), job.made, number), &job);
}

/// Cuts turns into batches of at most [`BATCH_CHARS`], and a longer turn between its sentences.
pub fn chunks(turns: &[Turn]) -> Vec<Vec<Turn>> {
    let mut chunks: Vec<Vec<Turn>> = Vec::new();
    let mut room: usize = 0;
    for turn in turns {
        let mut rest = turn.text.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(cut_point(rest));
            let brought_in = if after.is_empty() { turn.brought_in.clone() } else { String::new() };
            let chars = piece.chars().count() + brought_in.chars().count();
            if chars > room {
                chunks.push(Vec::new());
                room = BATCH_CHARS;
            }
            room = room.saturating_sub(chars);
            if let Some(chunk) = chunks.last_mut() {
                chunk.push(Turn { brought_in, ..turn.part(piece) });
            }
            rest = after;
        }
    }
    chunks.retain(|chunk| chunk.iter().any(|turn| turn.by_user));
    chunks
}

fn cut_point(message: &str) -> usize {
    let Some((limit, _)) = message.char_indices().nth(BATCH_CHARS) else { return message.len() };
    let last_sentence = text::sentences(&message[..limit]).pop().and_then(|last| message[..limit].rfind(last));
    last_sentence.filter(|start| *start > 0).unwrap_or(limit)
}

/// Makes a conversation's waiting captures due now, and gives the turns made since its last reflection was queued.
pub fn hasten(call: &Call, transaction: &mut Transaction, context: &ConversationContext) -> Result<Vec<Turn>> {
    let mut turns = Vec::new();
    for mut job in of_conversation(call.host, context)? {
        // It has just had a message taken out, and what was read here still holds that.
        if transaction.has_written(&job.key) {
            continue;
        }
        match &job.value.task {
            Task::Capture { turns: waiting } => turns.extend(waiting.iter().cloned()),
            Task::Review(Review { reflects: true, .. }) => turns.clear(),
            _ => {}
        }
        if job.value.due > call.now && job.value.failure.is_none() {
            job.value.due = call.now;
            transaction.save(&job);
        }
    }
    Ok(turns)
}

/// Takes a speaker's message, and the replies since, out of a conversation's waiting jobs.
pub fn withdraw(
    host: &dyn Host,
    transaction: &mut Transaction,
    context: &ConversationContext,
    is_withdrawn: impl Fn(&Turn) -> bool,
) -> Result<()> {
    for mut job in of_conversation(host, context)? {
        match job.value.task.withdraw(&is_withdrawn) {
            Remainder::All => {}
            Remainder::Some => transaction.save(&job),
            Remainder::Nothing => transaction.remove(&job),
        }
    }
    Ok(())
}

fn of_conversation(host: &dyn Host, context: &ConversationContext) -> Result<Vec<Versioned<Job>>> {
    store::all(host, &format!("{}{}/", keys::JOBS, context.id()))
}

/// Takes what was forgotten out of an audience's waiting jobs.
pub fn scrub(
    host: &dyn Host,
    transaction: &mut Transaction,
    audience: &Audience,
    forgotten: &Fingerprints,
) -> Result<()> {
    for mut job in
        store::all::<Job>(host, keys::JOBS)?.into_iter().filter(|job| job.value.context.private.audience == *audience)
    {
        if job.value.task.scrub(forgotten) {
            transaction.save(&job);
        }
    }
    Ok(())
}
