//! Takes in a hook's messages: marks each as processed, leaves out what may not be kept, and queues the jobs.

use super::episodes;
use super::{cases, coding, habits};
use crate::api::{ResetReason, Result, ToolError};
use crate::call::Call;
use crate::conversation::{
    Activity, Conversation, ConversationContext, Delivered, RecentTurns, Seen, Unreviewed, is_paused,
};
use crate::deletion::Fingerprints;
use crate::handoff::{Chain, Handoff};
use crate::index::IndexCache;
use crate::language::{self, reach, statements, talk};
use crate::model::{Id, Timestamp, Turn, scope};
use crate::queue::{self, Review, Task};
use crate::store::{Transaction, Versioned};
use crate::{Host, reflect, text};

/// One conversation, while a hook works on it.
pub struct Intake {
    pub conversation: Versioned<Conversation>,
    activity: Versioned<Activity>,
    /// The turns that had not been seen.
    pub new: Vec<Turn>,
    /// The same turns whole, for episodes.
    whole: Vec<Turn>,
    /// The messages that were taken back, by their time and speaker.
    taken_back: Vec<(Timestamp, Option<String>)>,
    /// The given turns that belong to the open conversation.
    open: Vec<Turn>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    TurnEnd,
    Reset,
}

/// The messages, each with whether it has been delivered before.
pub fn with_seen(conversation: &Conversation, delivered: Vec<Delivered>, hook: Hook) -> Vec<(Delivered, Seen)> {
    let seen: Vec<Seen> =
        delivered.iter().map(|message| conversation.seen(message.mark, hook == Hook::Reset)).collect();
    // What comes before the oldest message that is still marked has been processed too.
    let start = seen.iter().position(|seen| conversation.trimmed && *seen != Seen::Never).unwrap_or(0);
    delivered.into_iter().zip(seen).skip(start).collect()
}

impl Intake {
    pub fn new(host: &dyn Host, conversation: Versioned<Conversation>) -> Result<Self> {
        let activity = Activity::read(host, &conversation.value.context.private)?;
        Ok(Self {
            conversation,
            activity,
            new: Vec::new(),
            whole: Vec::new(),
            taken_back: Vec::new(),
            open: Vec::new(),
        })
    }

    /// Marks messages as processed, and keeps those that are not paused, off the record or forgotten.
    pub fn take_in(
        &mut self,
        call: &Call,
        recent: &mut RecentTurns,
        transaction: &mut Transaction,
        messages: Vec<(Delivered, Seen)>,
        hook: Hook,
    ) -> Result<()> {
        let audience = &self.conversation.value.context.private.audience;
        let forgotten = Fingerprints::read(call.host, audience)?.value;
        let is_paused = is_paused(call.host, audience)?;
        let mut hides_reply = false;
        // What the last user's message told that has been forgotten since. The reply may repeat it.
        let mut told = Fingerprints::default();
        for (mut message, seen) in messages {
            if seen == Seen::Never {
                self.receive(call, recent, transaction, &mut message)?;
            }
            if message.turn.by_user {
                hides_reply = message.off_record.is_some();
            }
            if is_paused {
                self.activity.value.count("skipped: paused", u64::from(message.turn.by_user && seen == Seen::Never));
                self.conversation.value.seal();
            } else if !hides_reply {
                let said = time_said(&message, hook);
                if seen == Seen::Never {
                    self.whole.push(forgotten.scrub_message(&message.whole, said, &mut told));
                }
                self.add(without_forgotten(message.turn, &forgotten, said), seen);
            }
        }
        let conversation = &mut self.conversation.value;
        conversation.context_starts = conversation.in_context_from(call.now);
        conversation.touched = call.now;
        Ok(())
    }

    /// Keeps the new turns as episodes, and hides those that were taken back.
    pub fn keep_episodes(
        &mut self,
        call: &Call,
        indexes: &mut IndexCache,
        transaction: &mut Transaction,
        given: Vec<Id>,
    ) -> Result<()> {
        let conversation = &mut self.conversation.value;
        for (said, speaker) in &self.taken_back {
            episodes::hide_since(call, indexes, transaction, &conversation.context, *said, speaker.as_deref())?;
        }
        episodes::keep(call, transaction, conversation, &mut self.activity.value, &self.whole, given)
    }

    /// Marks and counts a message that has not been seen, and follows what it asks about the message before it.
    fn receive(
        &mut self,
        call: &Call,
        recent: &mut RecentTurns,
        transaction: &mut Transaction,
        message: &mut Delivered,
    ) -> Result<()> {
        let conversation = &mut self.conversation.value;
        let activity = &mut self.activity.value;
        conversation.mark(message.mark);
        if !message.turn.by_user {
            activity.count("secrets redacted", message.secrets as u64);
            activity.last_messages.note_reply(message);
            return Ok(());
        }
        conversation.turns += 1;
        let id = conversation.context.id();
        let previous = activity.last_messages.before(id, &message.turn);
        let taken_back = activity.last_messages.follow(id, message, recent.of(id));
        activity.count("secrets redacted", message.secrets as u64);
        activity.count("skipped: off the record", u64::from(message.off_record.is_some()));
        activity.count("skipped: brought-in text", u64::from(!message.turn.brought_in.is_empty()));
        activity.count("skipped: the end of a very long message", u64::from(message.is_cut));
        let may_travel = conversation.context.habits.is_some() && call.config.auto_capture;
        if let Some(said) = previous.filter(|_| may_travel && reach::extends_previous_message(&message.turn.text)) {
            let task = Task::Generalise { said, follow_up: message.turn.clone() };
            queue::enqueue(call, transaction, conversation, task, 0);
        }
        // What is forgotten by its subject is only hidden, so that an undo can bring it back.
        let is_hidden =
            || talk::speaks_of_forgetting(&message.opening) && language::subject_to_forget(&message.opening).is_some();
        taken_back
            .filter(|_| !is_hidden())
            .map_or(Ok(()), |said| self.take_back(call, recent, transaction, said, &message.turn.speaker))
    }

    /// Takes a speaker's message, and the replies since, out of all that holds them.
    fn take_back(
        &mut self,
        call: &Call,
        recent: &mut RecentTurns,
        transaction: &mut Transaction,
        said: Timestamp,
        speaker: &Option<String>,
    ) -> Result<()> {
        let conversation = &mut self.conversation.value;
        let id = conversation.context.id();
        let is_withdrawn = |turn: &Turn| turn.at >= said && (!turn.by_user || turn.speaker == *speaker);
        conversation.notes.retain(|note| !is_withdrawn(note));
        self.whole.retain(|turn| !is_withdrawn(turn));
        self.taken_back.push((said, speaker.clone()));
        let turns = recent.take(id);
        recent.extend(id, turns.into_iter().filter(|turn| !is_withdrawn(turn)));
        queue::withdraw(call.host, transaction, &conversation.context, is_withdrawn)?;
        queue::enqueue(call, transaction, conversation, Task::Retract { said, speaker: speaker.clone() }, 0);
        Ok(())
    }

    fn add(&mut self, turn: Turn, seen: Seen) {
        if seen == Seen::Never && !turn.text.is_empty() {
            let conversation = &mut self.conversation.value;
            let mut notes = reflect::notes(&turn);
            // Each of a coding agent's hooks is a new process, and there may be no transcript to find the topic in.
            let needs_topic =
                scope::is_project(&conversation.context.agent) && !conversation.notes.iter().any(|note| note.by_user);
            if needs_topic
                && let Some(topic) = reflect::topic(&turn)
                && notes.iter().all(|note| note.text != topic)
            {
                notes.insert(0, turn.part(topic));
            }
            conversation.note(notes);
            self.new.push(turn.clone());
        }
        if seen != Seen::BeforeReset {
            self.open.push(turn);
        }
    }

    pub fn save(&self, transaction: &mut Transaction) {
        transaction.save(&self.conversation);
        Unreviewed::update(transaction, &self.conversation);
        transaction.save(&self.activity);
    }

    pub fn queue_capture(&mut self, call: &Call, transaction: &mut Transaction, wait: i64) {
        let conversation = &mut self.conversation.value;
        let activity = &mut self.activity.value;
        let spoken = || self.new.iter().filter(|turn| turn.by_user);
        if spoken().next().is_none() {
            return;
        }
        activity.count("turns", spoken().count() as u64);
        activity.last_turn = Some(call.now);
        if !call.config.auto_capture {
            return activity.count("skipped: autoCapture is off", 1);
        }
        if spoken().all(|turn| statements::is_chatter(&turn.text)) {
            return activity.count("skipped: small talk", 1);
        }
        let is_coding = conversation.context.is_coding();
        let is_explicit = spoken()
            .take(8)
            .any(|turn| statements::has_statement(&turn.text) || (is_coding && coding::has_statement(&turn.text)));
        for chunk in queue::chunks(&self.new) {
            queue::enqueue(
                call,
                transaction,
                conversation,
                Task::Capture { turns: chunk },
                if is_explicit { 0 } else { wait },
            );
        }
        let formed: Vec<Turn> = spoken().flat_map(|turn| habits::observe(&mut activity.habits, turn)).collect();
        if !formed.is_empty() {
            queue::enqueue(call, transaction, conversation, Task::Habits { requests: formed }, 0);
        }
    }

    pub fn queue_cases(&mut self, call: &Call, transaction: &mut Transaction, errors: &[ToolError], turns: &[Turn]) {
        let cases = cases::describe(errors, turns, call.now);
        if call.config.auto_capture && !cases.is_empty() {
            queue::enqueue(call, transaction, &mut self.conversation.value, Task::Cases { cases }, 0);
        }
    }

    /// Queues the review of the conversation, which counts as having ended at its last touch.
    pub fn end(
        mut self,
        call: &Call,
        indexes: &mut IndexCache,
        recent: &RecentTurns,
        transaction: &mut Transaction,
        reason: ResetReason,
        errors: &[ToolError],
    ) -> Result<()> {
        self.queue_capture(call, transaction, 0);
        let mut waiting = queue::hasten(call, transaction, &self.conversation.value.context)?;
        if self.open.is_empty() && call.config.reflection {
            waiting.extend(episodes::since_reset(call, indexes, &self.conversation.value)?);
        }
        let turns = self.gather(call.host, recent, &waiting)?;
        self.queue_cases(call, transaction, errors, &turns);
        let reflects = reason != ResetReason::Compaction;
        if !call.config.reflection {
            self.activity.value.count("reflection skipped: switched off", u64::from(reflects));
        } else if self.conversation.value.is_open() && self.is_worth_a_review(&turns) {
            let turns = reflect::excerpt(turns);
            let handoff = self.hand_off(call, transaction, &turns)?;
            let task = Task::Review(Review { handoff, reflects, turns });
            queue::enqueue_review(call, transaction, &mut self.conversation.value, task);
        } else {
            self.activity.value.count("reflection skipped: no turns to review", u64::from(reflects));
        }
        // After a compaction too, the next turns are opening ones, and get the handoff.
        self.conversation.value.turns = 0;
        self.conversation.value.context_starts = None;
        if reflects {
            self.conversation.value.close();
        }
        self.save(transaction);
        Ok(())
    }

    /// In a project, one passing question must not take the place of the work that was handed over.
    fn is_worth_a_review(&self, turns: &[Turn]) -> bool {
        match &turns.iter().filter(|turn| turn.by_user).collect::<Vec<_>>()[..] {
            [] => false,
            [only] if scope::is_project(&self.conversation.value.context.agent) => {
                let is_question = only.text.ends_with(['?', '？']) && text::sentences(&only.text).len() == 1;
                !is_question || turns.iter().any(|turn| !reflect::notes(turn).is_empty())
            }
            _ => true,
        }
    }

    /// The ending conversation: what the hook was given, and whatever else is still known of it.
    fn gather(&mut self, host: &dyn Host, recent: &RecentTurns, waiting: &[Turn]) -> Result<Vec<Turn>> {
        let conversation = &self.conversation.value;
        let mut turns = std::mem::take(&mut self.open);
        let forgotten = Fingerprints::read(host, &conversation.context.private.audience)?.value;
        for turn in recent.of(conversation.context.id()).iter().chain(waiting).chain(&conversation.notes) {
            let text = forgotten.scrub(&turn.text, turn.at);
            if !turns.iter().any(|given| given.text.contains(&text)) {
                let position = turns.iter().position(|given| given.at > turn.at).unwrap_or(turns.len());
                turns.insert(position, Turn { text, ..turn.clone() });
            }
        }
        turns.retain(|turn| !turn.text.is_empty());
        Ok(turns)
    }

    /// Writes the handoff by rule, so that it is there for the very next turn. Gives its id, for the review to refine.
    fn hand_off(&self, call: &Call, transaction: &mut Transaction, turns: &[Turn]) -> Result<Id> {
        let id = call.new_id();
        let ConversationContext { agent, private, .. } = &self.conversation.value.context;
        let mut chain = Chain::read(call.host, private)?;
        let at = self.conversation.value.touched;
        // Another conversation may have ended while this one lay idle.
        let is_latest = chain.value.0.last().is_none_or(|last| last.at <= at || at == call.now);
        if let Some(document) = reflect::draft_handoff(&chain.value, agent, at, turns).filter(|_| is_latest) {
            chain.value.append(Handoff { id, namespace: private.clone(), at, document, chosen: false });
            transaction.save(&chain);
        }
        Ok(id)
    }
}

/// An undated message of a reset's transcript may be of any age.
fn time_said(message: &Delivered, hook: Hook) -> Timestamp {
    if message.is_dated || hook == Hook::TurnEnd { message.turn.at } else { Timestamp(0) }
}

/// A turn without the sentences that were forgotten after it was said.
fn without_forgotten(turn: Turn, forgotten: &Fingerprints, said: Timestamp) -> Turn {
    Turn { text: forgotten.scrub(&turn.text, said), brought_in: forgotten.scrub(&turn.brought_in, said), ..turn }
}
