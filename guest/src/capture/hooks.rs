//! The end of a turn and the end of a conversation. Both only queue jobs, so neither waits for a model.

use super::conversation::Seen;
use super::turn::Delivered;
use super::{Activity, Conversation, Setting, Turn, read_messages, rules};
use crate::access::Access;
use crate::api::{ResetReason, ResetRequest, Result, TurnRequest};
use crate::govern::Forgotten;
use crate::jobs::{self, Task};
use crate::model::Moment;
use crate::store::{Transaction, Versioned};
use crate::{Engine, reflect};

/// How long ordinary turns wait for others, to share one model call.
const BATCH_WAIT: i64 = 2 * Moment::MINUTE;

pub fn on_turn_end(engine: &mut Engine, access: &Access, request: &TurnRequest) -> Result<()> {
    let Some(setting) = Setting::of(access) else { return Ok(()) };
    let mut transaction = Transaction::new(engine);
    let mut activity = Activity::read(&*engine.host, &setting.private)?;
    if access.automation.is_some() {
        activity.value.count("skipped: automated turn", 1);
        transaction.save(&activity);
        return transaction.commit();
    }
    let delivered = read_messages(access, &request.messages, engine.now)?;
    let mut conversation = Conversation::read(&*engine.host, setting, engine.now)?;
    let (new, _) = take_in(engine, &mut conversation.value, delivered, false)?;
    if new.is_empty() {
        return Ok(());
    }
    queue_capture(engine, &mut transaction, &mut conversation.value, &mut activity.value, &new, BATCH_WAIT);
    transaction.save(&conversation);
    transaction.save(&activity);
    transaction.commit()?;
    engine.recent.extend(conversation.value.setting.id(), new);
    Ok(())
}

pub fn on_reset(engine: &mut Engine, access: &Access, request: &ResetRequest) -> Result<()> {
    if access.automation.is_some() {
        return Ok(());
    }
    let mut conversations = Conversation::in_session(&*engine.host, access)?;
    let own = Setting::of(access).map(|setting| Conversation::read(&*engine.host, setting, engine.now)).transpose()?;
    conversations.retain(|other| other.value.is_open() && own.as_ref().is_none_or(|own| own.key != other.key));
    let mut endings: Vec<_> = conversations.into_iter().map(|other| (other, Vec::new())).collect();
    endings.extend(own.zip(Some(read_messages(access, &request.messages, engine.now)?)));
    let ids: Vec<_> = endings.iter().map(|(conversation, _)| conversation.value.setting.id()).collect();

    let mut transaction = Transaction::new(engine);
    for (conversation, delivered) in endings {
        end(engine, &mut transaction, conversation, delivered, request.reason)?;
    }
    transaction.commit()?;
    if request.reason != ResetReason::Compaction {
        ids.into_iter().for_each(|id| drop(engine.recent.take(id)));
    }
    Ok(())
}

fn end(
    engine: &Engine,
    transaction: &mut Transaction,
    mut record: Versioned<Conversation>,
    delivered: Vec<Delivered>,
    reason: ResetReason,
) -> Result<()> {
    let conversation = &mut record.value;
    let mut activity = Activity::read(&*engine.host, &conversation.setting.private)?;
    let (new, given) = take_in(engine, conversation, delivered, true)?;
    queue_capture(engine, transaction, conversation, &mut activity.value, &new, 0);
    let waiting = jobs::hasten(engine, transaction, &conversation.setting)?;
    if reason != ResetReason::Compaction {
        let known = [engine.recent.of(conversation.setting.id()), &waiting, &conversation.notes];
        let turns = gather(engine, &conversation.setting, given, &known.concat())?;
        if !engine.config.reflection {
            activity.value.count("reflection skipped: switched off", 1);
        } else if conversation.is_open() && turns.iter().any(|turn| turn.by_user) {
            jobs::enqueue(engine, transaction, conversation, Task::Reflect, reflect::excerpt(turns), 0);
        } else {
            activity.value.count("reflection skipped: no turns to review", 1);
        }
        conversation.close();
    }
    transaction.save(&record);
    transaction.save(&activity);
    Ok(())
}

/// Marks messages as processed. Gives the new ones, and all that belong to the open conversation.
fn take_in(
    engine: &Engine,
    conversation: &mut Conversation,
    delivered: Vec<Delivered>,
    is_replay: bool,
) -> Result<(Vec<Turn>, Vec<Turn>)> {
    let forgotten = Forgotten::read(&*engine.host, &conversation.setting.private.audience)?.value;
    let seen: Vec<Seen> = delivered.iter().map(|message| conversation.seen(message.mark, is_replay)).collect();
    // What comes before the oldest message that is still marked has been processed too.
    let start = seen.iter().position(|seen| conversation.trimmed && *seen != Seen::Never).unwrap_or(0);
    let (mut new, mut open) = (Vec::new(), Vec::new());
    for (Delivered { mut turn, mark, is_dated }, seen) in delivered.into_iter().zip(seen).skip(start) {
        let said = if is_dated || !is_replay { turn.at } else { Moment(0) };
        turn.text = forgotten.scrub(&turn.text, said);
        if seen == Seen::Never {
            conversation.mark(mark);
            conversation.turns += u32::from(turn.by_user);
            conversation.note(reflect::notes(&turn));
            new.push(turn.clone());
        }
        if seen != Seen::BeforeReset {
            open.push(turn);
        }
    }
    conversation.touched = engine.now;
    Ok((new, open))
}

fn queue_capture(
    engine: &Engine,
    transaction: &mut Transaction,
    conversation: &mut Conversation,
    activity: &mut Activity,
    turns: &[Turn],
    wait: i64,
) {
    let spoken = || turns.iter().filter(|turn| turn.by_user);
    if spoken().next().is_none() {
        return;
    }
    activity.count("turns", spoken().count() as u64);
    activity.last_turn = Some(engine.now);
    if !engine.config.auto_capture {
        return activity.count("skipped: autoCapture is off", 1);
    }
    if spoken().all(|turn| rules::is_chatter(&turn.text)) {
        return activity.count("skipped: small talk", 1);
    }
    let is_explicit = spoken().take(8).any(|turn| rules::has_statement(&turn.text));
    for chunk in jobs::chunks(turns) {
        jobs::enqueue(engine, transaction, conversation, Task::Capture, chunk, if is_explicit { 0 } else { wait });
    }
}

/// The ending conversation: what the hook was given, and whatever else is still known of it.
fn gather(engine: &Engine, setting: &Setting, mut turns: Vec<Turn>, known: &[Turn]) -> Result<Vec<Turn>> {
    let forgotten = Forgotten::read(&*engine.host, &setting.private.audience)?.value;
    for turn in known {
        let text = forgotten.scrub(&turn.text, turn.at);
        if !turns.iter().any(|given| given.text.contains(&text)) {
            let place = turns.iter().position(|given| given.at > turn.at).unwrap_or(turns.len());
            turns.insert(place, Turn { text, ..turn.clone() });
        }
    }
    turns.retain(|turn| !turn.text.is_empty());
    Ok(turns)
}
