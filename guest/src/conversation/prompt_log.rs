//! What went with the latest prompts.
//!
//! A prompt never writes. Its entry waits in this instance, and is stored with the commit that ends its turn, or else
//! by background work. The record holds ids and sizes only, so forgetting has nothing to reach in it. The prompt's
//! first words never leave this instance's memory.

use super::context::ConversationContext;
use super::offers::Served;
use super::pauses::is_paused;
use crate::api::*;
use crate::call::Call;
use crate::model::{Id, Namespace, Timestamp, is_default};
use crate::store::{self, Transaction, Versioned, keys};
use crate::{Host, language, text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

/// Per agent and audience.
const MAX_KEPT: usize = 30;
/// In this instance, for all of them.
const MAX_NOTED: usize = 256;
const NOTED_FOR: i64 = Timestamp::DAY;
const WORDS_CHARS: usize = 200;
/// How long an entry waits for the end of its turn.
const TIMEOUT: i64 = Timestamp::MINUTE;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    pub at: Timestamp,
    pub session: Option<String>,
    pub memories: Vec<Given>,
    /// The characters in each block.
    pub blocks: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub id: Id,
    #[serde(skip_serializing_if = "is_default")]
    pub instruction: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub used: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub irrelevant: bool,
}

/// The prompts that this instance built, oldest first.
#[derive(Default)]
pub struct PromptLog(VecDeque<Note>);

struct Note {
    namespace: Namespace,
    entry: Entry,
    words: String,
    /// Whether a read of the store has shown that it needs no more writing.
    is_stored: bool,
}

impl PromptLog {
    /// Notes what went with a prompt, unless its audience has paused capture.
    pub fn note(&mut self, host: &dyn Host, context: &ConversationContext, prompt: &str, entry: Entry) -> Result<()> {
        if is_paused(host, &context.private.audience)? {
            return Ok(());
        }
        // A secret is recognised whole, so the cut to length comes after.
        let words = match language::off_record(prompt) {
            Some(_) => String::new(),
            None => text::one_line(&text::redact(&text::shorten(prompt, 4 * WORDS_CHARS)), WORDS_CHARS),
        };
        self.0.push_back(Note { namespace: context.private.clone(), entry, words, is_stored: false });
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTED));
        Ok(())
    }

    /// The first words of a recent prompt that this instance built.
    pub fn words(&self, prompt: Id, now: Timestamp) -> Option<&str> {
        let note = self.0.iter().find(|note| note.entry.id == prompt)?;
        (note.entry.at.plus(NOTED_FOR) > now).then_some(&note.words)
    }

    /// Adds the waiting entries to the commit that ends a turn, with the memories that its reply drew on.
    pub fn save_turn(
        &mut self,
        host: &dyn Host,
        transaction: &mut Transaction,
        context: &ConversationContext,
        served: &[Served],
    ) -> Result<()> {
        let is_here = |note: &&Note| note.namespace == context.private && note.entry.session == context.session;
        let Some(latest) = self.0.iter().rfind(is_here).map(|note| note.entry.id) else { return Ok(()) };
        let (mut record, mut has_changed) = self.read(host, &context.private)?;
        for given in record.value.iter_mut().filter(|entry| entry.id == latest).flat_map(|entry| &mut entry.memories) {
            if served.iter().any(|served| served.id == given.id && served.used) {
                given.used = true;
                has_changed = true;
            }
        }
        if has_changed {
            transaction.save(&record);
        }
        Ok(())
    }

    /// Stores the entries whose turn has not ended in time, and drops old words. Says whether it wrote.
    pub fn save_overdue(&mut self, call: &Call, flush: bool) -> Result<bool> {
        self.0.retain(|note| !note.is_stored || note.entry.at.plus(NOTED_FOR) > call.now);
        let is_due = |note: &&Note| !note.is_stored && (flush || note.entry.at.plus(TIMEOUT) <= call.now);
        while let Some(namespace) = self.0.iter().find(is_due).map(|note| note.namespace.clone()) {
            if let (record, true) = self.read(call.host, &namespace)? {
                let mut transaction = call.transaction();
                transaction.save(&record);
                return transaction.commit().map(|()| true);
            }
        }
        Ok(false)
    }

    /// A namespace's entries, oldest first, with those that wait here, and whether any does.
    pub fn read(&mut self, host: &dyn Host, namespace: &Namespace) -> Result<(Versioned<Vec<Entry>>, bool)> {
        let mut record: Versioned<Vec<Entry>> = store::get_or_default(host, &keys::prompts(namespace.key()))?;
        let stored: Vec<Id> = record.value.iter().map(|entry| entry.id).collect();
        let mut waiting: Vec<&mut Note> =
            self.0.iter_mut().filter(|note| !note.is_stored && note.namespace == *namespace).collect();
        record
            .value
            .extend(waiting.iter().map(|note| &note.entry).filter(|entry| !stored.contains(&entry.id)).cloned());
        record.value.sort_by_key(|entry| (entry.at, entry.id));
        record.value.drain(..record.value.len().saturating_sub(MAX_KEPT));
        for note in &mut waiting {
            note.is_stored =
                stored.contains(&note.entry.id) || record.value.iter().all(|kept| kept.id != note.entry.id);
        }
        let has_new = waiting.iter().any(|note| !note.is_stored);
        Ok((record, has_new))
    }
}
