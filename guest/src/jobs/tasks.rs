//! What each kind of job asks of the chat model, and what it does with the answer or without one.

use super::{Job, Task};
use crate::Engine;
use crate::api::{ChatRequest, Result};
use crate::capture::{self, Activity, Turn, cases, extract, habits};
use crate::cold;
use crate::govern::{cause, judge};
use crate::learn;
use crate::reflect;
use crate::store::Transaction;

/// Leaves room for a model that reasons before it answers.
const MAX_TOKENS: u32 = 4096;

/// Asks the model, if `by_model`, and adds the results to the transaction. Says what was done.
pub fn perform(
    engine: &mut Engine,
    transaction: &mut Transaction,
    job: &Job,
    turns: &[Turn],
    by_model: bool,
    activity: &mut Activity,
) -> Result<&'static str> {
    let Job { setting, task, .. } = job;
    let mut ask = |engine: &Engine, system: &str, prompt: String| -> Result<String> {
        let request = ChatRequest {
            agent: setting.agent.clone(),
            system: system.into(),
            prompt,
            json: true,
            max_tokens: MAX_TOKENS,
        };
        let reply = engine.host.chat(&request)?;
        activity.count_chat(&reply);
        Ok(reply.text)
    };
    let transcript = || capture::transcript(turns, &setting.zone);
    let extracted = match task {
        Task::Capture if by_model => {
            let known = extract::known(engine, setting, turns)?;
            let answer = ask(engine, extract::PROMPT, extract::material(&known, turns, &setting.zone))?;
            extract::by_model(&answer, &known, turns, &setting.zone, activity)?
        }
        Task::Capture => capture::by_rule(turns),
        Task::Habits => habits::as_memories(turns),
        Task::Cases => cases::as_memories(turns),
        Task::Review { handoff, reflects } => {
            let answer = by_model.then(|| ask(engine, reflect::PROMPT, transcript())).transpose()?;
            let lasting = reflect::conclude(engine, transaction, job, answer.as_deref(), *handoff, *reflects)?;
            capture::keep(engine, transaction, setting, turns, lasting, activity)?;
            return Ok("reviewed a conversation");
        }
        Task::Judge { old, new } if by_model => {
            let answer = ask(engine, judge::PROMPT, transcript())?;
            return judge::apply(engine, transaction, &setting.writes_to, [*old, *new], &answer)
                .map(|()| "compared two memories");
        }
        Task::Cause { old, new } if by_model => {
            let answer = ask(engine, cause::PROMPT, transcript())?;
            return cause::apply(engine, transaction, &setting.writes_to, [*old, *new], &answer)
                .map(|()| "looked for a cause");
        }
        Task::Summarise { scene, members } if by_model => {
            let answer = ask(engine, learn::SUMMARY_PROMPT, transcript())?;
            return learn::take_summary(engine, transaction, &setting.writes_to, *scene, members, &answer)
                .map(|()| "wrote a summary");
        }
        Task::Digest { group, slots, sources } if by_model => {
            let answer = ask(engine, cold::PROMPT, transcript())?;
            return cold::take_summary(engine, transaction, &setting.writes_to, (*group, *slots, *sources), &answer)
                .map(|()| "summarised a batch");
        }
        Task::Judge { .. } | Task::Cause { .. } | Task::Summarise { .. } | Task::Digest { .. } => {
            return Ok("kept what rules had decided");
        }
    };
    activity.count("skipped: nothing worth keeping", u64::from(extracted.is_empty()));
    capture::keep(engine, transaction, setting, turns, extracted, activity)?;
    Ok("captured a batch of turns")
}
