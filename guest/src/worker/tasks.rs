//! What each kind of job asks of the chat model, and what it does with the answer or without one.

use super::retract;
use crate::api::{Result, Role};
use crate::call::Call;
use crate::capture::{self, Briefing, Extractor, ModelExtractor, RuleExtractor, cases, coding, habits};
use crate::conversation::Activity;
use crate::embedding::Embedder;
use crate::index::IndexCache;
use crate::language::Extracted;
use crate::llm::{self, Chat};
use crate::model::Turn;
use crate::profile::condensed;
use crate::queue::{Job, Task};
use crate::reconcile::close_call;
use crate::store::Transaction;
use crate::{cold, learn, reflect};

/// A prompt waits for the step in progress, so one step stores only this many statements.
const STATEMENTS_PER_STEP: usize = 8;

pub struct Performed {
    pub did: &'static str,
    /// What a later step must still do.
    pub rest: Option<Task>,
}

/// Does a job, with the chat model if one is given, and adds the results to the transaction.
pub fn perform(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    transaction: &mut Transaction,
    job: &Job,
    chat: Option<&mut Chat>,
    activity: &mut Activity,
) -> Result<Performed> {
    let context = &job.context;
    let (statements, turns) = match &job.task {
        Task::Capture { turns } => {
            let extractor: &mut dyn Extractor = match chat {
                Some(chat) => &mut ModelExtractor {
                    chat,
                    briefing: Briefing::gather(call, indexes, embedder, context, turns)?,
                    guidance: call.config.capture_guidance.as_deref(),
                },
                None => &mut RuleExtractor,
            };
            (extractor.extract(context, turns, activity)?, turns.clone())
        }
        Task::Keep { statements, turns } => (statements.clone(), turns.clone()),
        Task::Generalise { said, follow_up } => {
            (coding::generalise(call, indexes, transaction, context, *said, follow_up)?, vec![follow_up.clone()])
        }
        Task::Habits { requests } => (habits::as_memories(requests), requests.clone()),
        Task::Cases { cases } => {
            (cases::as_memories(cases), cases.iter().map(|case| case.as_turn(Role::Assistant)).collect())
        }
        Task::Retract { said, speaker } => {
            retract::erase_captured(call, indexes, context, *said, speaker.as_deref())?;
            return Ok(Performed { did: "took a message off the record", rest: None });
        }
        Task::Review(review) => {
            let ask = |chat: &mut Chat| chat.ask(reflect::PROMPT, llm::transcript(&review.turns, &context.zone));
            let answer = chat.map(ask).transpose()?;
            let lasting = reflect::conclude(call, indexes, transaction, job, review, answer.as_deref())?;
            capture::keep(call, indexes, transaction, context, &review.turns, lasting, activity)?;
            return Ok(Performed { did: "reviewed a conversation", rest: None });
        }
        Task::Judge(_) | Task::Summarise { .. } | Task::Condense { .. } | Task::Digest(_) => {
            return Ok(Performed { did: take_second_look(call, indexes, transaction, job, chat)?, rest: None });
        }
    };
    keep_some(call, indexes, transaction, job, &turns, statements, activity)
}

/// Has the model improve on what rules decided about stored memories, and says what it did.
fn take_second_look(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    job: &Job,
    chat: Option<&mut Chat>,
) -> Result<&'static str> {
    let namespace = &job.context.writes_to;
    let ask =
        |chat: &mut Chat, system, excerpts| chat.ask(system, llm::excerpt_transcript(excerpts, &job.context.zone));
    Ok(match (&job.task, chat) {
        (Task::Judge(pair), Some(chat)) => {
            let answer = ask(chat, close_call::PROMPT, &pair.excerpts)?;
            close_call::apply(call, indexes, transaction, namespace, pair, &answer)?;
            "compared two memories"
        }

        (Task::Summarise { scene, members, excerpts }, Some(chat)) => {
            let answer = ask(chat, learn::SUMMARY_PROMPT, excerpts)?;
            learn::take_summary(call, indexes, transaction, namespace, *scene, members, &answer)?;
            "wrote a summary"
        }
        (Task::Condense { members, excerpts }, Some(chat)) => {
            let answer = ask(chat, condensed::PROMPT, excerpts)?;
            condensed::take(call, indexes, transaction, namespace, members, &answer)?;
            "condensed the profile"
        }
        (Task::Digest(digest), Some(chat)) => {
            let answer = ask(chat, cold::PROMPT, &digest.excerpts)?;
            cold::take_summary(call.host, transaction, namespace, digest, &answer)?;
            "summarised a batch"
        }
        _ => "kept what rules had decided",
    })
}

/// Stores the earliest statements, and leaves the others to a later step.
fn keep_some(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    job: &Job,
    turns: &[Turn],
    mut statements: Vec<Extracted>,
    activity: &mut Activity,
) -> Result<Performed> {
    activity.count("skipped: nothing worth keeping", u64::from(statements.is_empty()));
    statements.sort_by_key(|statement| statement.turn);
    let later = statements.split_off(statements.len().min(STATEMENTS_PER_STEP));
    capture::keep(call, indexes, transaction, &job.context, turns, statements, activity)?;
    let rest = (!later.is_empty())
        .then(|| Task::Keep { statements: later, turns: turns.iter().map(|turn| turn.part("")).collect() });
    Ok(Performed { did: "captured a batch of turns", rest })
}
