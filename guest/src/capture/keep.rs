//! The checks that every extracted statement must pass on its way into memory.

use crate::api::{Action, Category, Result};
use crate::call::Call;
use crate::conversation::{Activity, ConversationContext};
use crate::index::IndexCache;
use crate::language::{Extracted, vital};
use crate::model::{Memory, Origin, Provenance, Turn};
use crate::reconcile::{self, Edits, Statement};
use crate::store::Transaction;
use crate::store::audit::Via;
use crate::text;

/// What `mymem stats` and the doctor call the statements that a full guest or group had no room for.
pub const OVER_STORAGE_BUDGET: &str = "dropped: over the storage budget";

/// Stores what was extracted from some turns.
pub fn keep(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    context: &ConversationContext,
    turns: &[Turn],
    extracted: Vec<Extracted>,
    activity: &mut Activity,
) -> Result<()> {
    let habits = context.habits.as_ref().filter(|habits| **habits != context.writes_to);
    let (general, local) = extracted.into_iter().partition(|found| found.is_general_habit && habits.is_some());
    keep_in(call, indexes, transaction, context, turns, local, activity)?;
    let Some(habits) = habits else { return Ok(()) };
    keep_in(
        call,
        indexes,
        transaction,
        &ConversationContext { writes_to: habits.clone(), ..context.clone() },
        turns,
        general,
        activity,
    )
}

/// Stores statements in the namespace that the context writes to.
fn keep_in(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    context: &ConversationContext,
    turns: &[Turn],
    extracted: Vec<Extracted>,
    activity: &mut Activity,
) -> Result<()> {
    if extracted.is_empty() {
        return Ok(());
    }
    let namespaces = std::slice::from_ref(&context.writes_to);
    if !transaction.has_room(&context.writes_to)? {
        activity.count(OVER_STORAGE_BUDGET, extracted.len() as u64);
        return Ok(());
    }
    indexes.load(namespaces)?;
    let mut edits = Edits::by(&context.agent).via(Some(Via::Capture));
    for found in extracted {
        let Some(turn) = turns.get(found.turn) else { continue };
        let verdict = found.verdict.clone();
        let is_qualified = found.is_qualified;
        let cause = found.cause;
        let memory = as_memory(call, context, turn, found);
        if text::tells_only_a_secret(&memory.text) {
            activity.count("dropped: secret", 1);
            continue;
        }
        let statement = Statement { verdict, is_qualified, ..Statement::new(memory, &context.zone) };
        let corpus = indexes.corpus(namespaces);
        let stored = reconcile::reconcile(&corpus, &mut edits, statement, call.now)?.stored;
        if let Some((cause, effect)) = cause.zip(stored.id.parse().ok()) {
            reconcile::link_cause(&corpus, &mut edits, cause, effect)?;
        }
        let is_repeat = matches!(stored.action, Action::Skipped | Action::Supported);
        activity.count(if is_repeat { "repeats" } else { "captured" }, 1);
        activity.last_capture = Some(call.now);
    }
    edits.write(call, transaction)
}

fn as_memory(call: &Call, context: &ConversationContext, turn: &Turn, found: Extracted) -> Memory {
    let source = Provenance {
        origin: Origin::Capture,
        agent: context.agent.clone(),
        session: context.session.clone(),
        speaker: turn.speaker.clone(),
        quote: found.quote.as_deref().map(text::redact),
    };
    let words = text::redact(&found.text);
    let mut memory = Memory {
        summary: found.summary.as_deref().map(text::redact),
        importance: found.importance,
        confidence: found.confidence,
        entities: found.entities.into_iter().filter(|name| !text::holds_secret(name)).collect(),
        tags: found.is_personal.then(|| Memory::PERSONAL_TAG.to_owned()).into_iter().collect(),
        happens: found.happens,
        situations: found.situations.into_iter().filter(|situation| !text::holds_secret(situation)).collect(),
        standing: found.standing && found.category == Category::Preferences,
        ..Memory::new(call.new_id(), context.writes_to.clone(), &words, found.category, turn.at, source)
    };
    // A model takes a time word for an end too readily, so what is important never expires on its word.
    memory.valid_until = found.expires.filter(|_| found.importance < 0.8 && !vital::is_about_health(&memory));
    memory
}
