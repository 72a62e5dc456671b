//! The end of a turn and the end of a conversation. Both keep episodes and queue jobs, so neither waits for a model.

use super::intake::{Hook, Intake, with_seen};
use crate::access::Access;
use crate::api::{ResetReason, ResetRequest, Result, TurnRequest};
use crate::call::Call;
use crate::conversation::{
    Activity, Conversation, ConversationContext, Depth, LiveState, RecentTurns, Seen, read_messages,
};
use crate::index::IndexCache;
use crate::learn;
use crate::model::Timestamp;
use crate::store::Versioned;

/// How long ordinary turns wait for others, to share one model call.
const BATCH_WAIT: i64 = 2 * Timestamp::MINUTE;

pub fn on_turn_end(
    call: &Call,
    indexes: &mut IndexCache,
    live: &mut LiveState,
    access: &Access,
    request: &TurnRequest,
) -> Result<()> {
    let Some(context) = ConversationContext::of(access) else { return Ok(()) };
    let id = context.id();
    let mut transaction = call.transaction();
    if access.automation.is_some() {
        let mut activity = Activity::read(call.host, &context.private)?;
        activity.value.count("skipped: automated turn", 1);
        transaction.save(&activity);
        return transaction.commit();
    }
    let delivered = read_messages(access, &request.messages, call.now, Depth::Whole)?;
    let conversation = Conversation::read(call.host, context, call.now)?;
    let messages = with_seen(&conversation.value, delivered, Hook::TurnEnd);
    if messages.iter().all(|(_, seen)| *seen != Seen::Never) {
        return Ok(());
    }
    let mut intake = Intake::new(call.host, conversation)?;
    intake.take_in(call, &mut live.recent, &mut transaction, messages, Hook::TurnEnd)?;

    live.offers.add(id, request.recalled.iter().filter_map(|id| id.parse().ok()));
    let given = live.offers.of(id).map(|offer| offer.all().collect()).unwrap_or_default();
    intake.keep_episodes(call, indexes, &mut transaction, given)?;

    let exchange = learn::Exchange { turns: &intake.new, success: request.success != Some(false) };
    let conversation = &mut intake.conversation.value;
    learn::count_use(call, indexes, &live.offers, access, &mut transaction, conversation, &exchange)?;
    live.prompts.save_turn(call.host, &mut transaction, &conversation.context, &conversation.served)?;
    intake.queue_capture(call, &mut transaction, BATCH_WAIT);
    intake.queue_cases(call, &mut transaction, &request.tool_errors, &intake.new.clone());
    intake.save(&mut transaction);
    transaction.commit()?;
    live.recent.extend(id, intake.new);
    live.offers.withdraw(id);
    Ok(())
}

pub fn on_reset(
    call: &Call,
    indexes: &mut IndexCache,
    recent: &mut RecentTurns,
    access: &Access,
    request: &ResetRequest,
) -> Result<()> {
    if access.automation.is_some() {
        return Ok(());
    }
    let mut others = Conversation::in_session(call.host, access)?;
    let own =
        ConversationContext::of(access).map(|context| Conversation::read(call.host, context, call.now)).transpose()?;
    let is_going_on = |other: &Conversation| other.is_open() || other.context_starts.is_some();
    others.retain(|other| is_going_on(&other.value) && own.as_ref().is_none_or(|own| own.key != other.key));
    let mut endings: Vec<_> = others.into_iter().map(|other| (other, Vec::new(), &[][..])).collect();
    let delivered = read_messages(access, &request.messages, call.now, Depth::Whole)?;
    endings.extend(own.map(|own| (own, delivered, &request.tool_errors[..])));

    let mut transaction = call.transaction();
    let mut ended = Vec::new();
    for (conversation, delivered, tool_errors) in endings {
        ended.push(conversation.value.context.id());
        let messages = with_seen(&conversation.value, delivered, Hook::Reset);
        let mut intake = Intake::new(call.host, conversation)?;
        intake.take_in(call, recent, &mut transaction, messages, Hook::Reset)?;
        intake.keep_episodes(call, indexes, &mut transaction, Vec::new())?;
        intake.end(call, indexes, recent, &mut transaction, request.reason, tool_errors)?;
    }
    transaction.commit()?;
    if request.reason != ResetReason::Compaction {
        ended.into_iter().for_each(|id| drop(recent.take(id)));
    }
    Ok(())
}

/// Ends a conversation that has lain idle, as a reset would.
pub fn end_idle(
    call: &Call,
    indexes: &mut IndexCache,
    recent: &mut RecentTurns,
    conversation: Versioned<Conversation>,
) -> Result<()> {
    let id = conversation.value.context.id();
    let mut transaction = call.transaction();
    Intake::new(call.host, conversation)?.end(call, indexes, recent, &mut transaction, ResetReason::Reset, &[])?;
    transaction.commit()?;
    recent.take(id);
    Ok(())
}
