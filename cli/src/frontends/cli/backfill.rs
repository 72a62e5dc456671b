//! The part of `mymem import` that sends past conversations to the component.

use super::progress::Progress;
use super::{Context, consent};
use crate::failure::{Kind, Result};
use crate::projects::Project;
use crate::sources::conversations::{Agent, Audience, Conversation, Conversations, Findings, Message};
use crate::sources::conversations::{Outcome, Reading, Role};
use mymem_models::Models;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;

/// The component takes at most 200 messages, with 2,000,000 characters in all.
const PAGE_MESSAGES: usize = 200;
const PAGE_BYTES: usize = 1 << 20;
const NOT_KEPT: &str = "messages that are small talk, commands, off the record or forgotten";

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub dry_run: bool,
    pub extract: bool,
    /// Whether the user has agreed to the calls that `extract` takes.
    pub is_agreed: bool,
    pub is_only_user: bool,
}

/// The component's counts of messages.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub imported: u64,
    pub existing: u64,
    skipped: u64,
    pub chat_calls: u64,
}

/// What one pass over the conversations did.
#[derive(Default)]
pub struct Backfilled {
    /// How many had new messages.
    pub conversations: u64,
    pub counts: Counts,
    pub findings: Findings,
}

pub fn are_episodes_kept(context: &Context) -> bool {
    // A config that cannot be read is named by the first call.
    context.service.sources.read().unwrap_or_default()["episodes"]["enabled"] != false
}

/// The component recognises the messages that it has, so an interrupted run is resumed by running it again.
pub fn run(context: &Context, conversations: &Conversations, options: Options) -> Result<Backfilled> {
    if !are_episodes_kept(context) {
        return Err(Kind::Failed.because("episodes.enabled is false in the config, so no conversation can be imported"));
    }
    super::context::require_owner()?;
    let settings = context.service.settings()?;
    if options.extract && Models::from_config(&settings.document)?.chat.is_none() {
        return Err(Kind::Failed
            .because("--extract needs a chat model, and none is configured. Set llm.model, or leave --extract out"));
    }
    if options.extract && !options.dry_run {
        let calls = pass(context, conversations, Options { dry_run: true, ..options })?.counts.chat_calls;
        agree_to(calls, options.is_agreed)?;
    }
    pass(context, conversations, options)
}

fn agree_to(calls: u64, is_agreed: bool) -> Result<()> {
    crate::warn(format!("Calls to the chat model that extracting facts takes: {calls}"));
    if calls == 0 || is_agreed || consent::confirm("Make them?") {
        return Ok(());
    }
    Err(Kind::Failed.because("Nothing was imported. To agree to those calls, add --yes"))
}

fn pass(context: &Context, conversations: &Conversations, options: Options) -> Result<Backfilled> {
    let mut sender = Sender { context, options, projects: HashMap::new(), done: Backfilled::default() };
    let progress = Progress::logged();
    let mut visit = |conversation, share: f64| {
        let show = |Counts { imported, existing, .. }: &Counts| {
            let verb = if options.dry_run { "checked" } else { "read" };
            progress.show(&format!("{verb} {:.0}%: {imported} new messages, {existing} already there", share * 100.0));
        };
        match sender.send(&conversation, show) {
            Ok(()) => Ok(Outcome::Taken),
            Err(failure) if matches!(failure.kind, Kind::Invalid | Kind::Failed) => {
                Ok(Outcome::Refused(failure.message))
            }
            Err(failure) => Err(failure.kind.because(format!("{failure}. Run the import again to go on from here"))),
        }
    };
    let mut reading = Reading::new(&mut visit);
    conversations.read(options.is_only_user, &mut reading)?;
    let mut findings = reading.findings;
    let not_kept = sender.done.counts.skipped as usize;
    findings.skipped.extend((not_kept > 0).then_some((NOT_KEPT, not_kept)));
    Ok(Backfilled { findings, ..sender.done })
}

struct Sender<'a> {
    context: &'a Context,
    options: Options,
    /// The project of each folder so far.
    projects: HashMap<PathBuf, String>,
    done: Backfilled,
}

impl Sender<'_> {
    fn send(&mut self, conversation: &Conversation, show: impl Fn(&Counts)) -> Result<()> {
        let caller = self.caller(conversation)?;
        let imported_before = self.done.counts.imported;
        let mut title = conversation.title.as_deref();
        for page in pages(&conversation.messages) {
            let messages: Value = page.iter().map(to_json).collect();
            let Options { extract, dry_run, .. } = self.options;
            let args = json!({
                "messages": messages, "title": title.take(), "extract": extract, "dryRun": dry_run,
                "importer": {"agent": self.context.caller["agent"], "session": super::context::IMPORT_SESSION},
            });
            let counts = self.context.call_as(&caller, "import.messages", args)?;
            let counts: Counts = serde_json::from_value(counts).map_err(|error| Kind::Trapped.because(error))?;
            let total = &mut self.done.counts;
            total.imported += counts.imported;
            total.existing += counts.existing;
            total.skipped += counts.skipped;
            total.chat_calls += counts.chat_calls;
            show(total);
        }
        self.done.conversations += u64::from(self.done.counts.imported > imported_before);
        Ok(())
    }

    /// The caller that the hooks would have had.
    fn caller(&mut self, conversation: &Conversation) -> Result<Value> {
        let mut caller = match &conversation.audience {
            Audience::Given => self.context.caller.clone(),
            Audience::Owner => json!({"owner": true, "chat": "direct"}),
            Audience::Guest { channel, sender } => {
                json!({"owner": false, "chat": "direct", "channel": channel, "sender": sender})
            }
            Audience::Group { channel, chat_id } => {
                json!({"owner": false, "chat": "group", "channel": channel, "chatId": chat_id})
            }
        };
        let given = &self.context.caller["agent"];
        caller["agent"] = match &conversation.agent {
            Agent::Named(agent) => agent.as_str().into(),
            Agent::Project(folder) if given == "main" => self.project_of(folder)?.into(),
            Agent::Project(_) | Agent::Given => given.clone(),
        };
        caller["session"] = conversation.session.as_str().into();
        Ok(caller)
    }

    fn project_of(&mut self, folder: &PathBuf) -> Result<String> {
        if !folder.is_absolute() {
            let advice = "Name its project with --project";
            return Err(Kind::Invalid.because(format!("its folder {folder:?} is no path on this system. {advice}")));
        }
        if !self.projects.contains_key(folder) {
            let find = if self.options.dry_run { Project::preview } else { Project::find };
            self.projects.insert(folder.clone(), find(&self.context.service.sources.home, folder)?.name);
        }
        Ok(self.projects[folder].clone())
    }
}

fn to_json(message: &Message) -> Value {
    let Message { role, text, at, sender, is_from_owner } = message;
    json!({"role": role, "text": text, "at": format!("{at:.3}"), "sender": sender, "owner": is_from_owner})
}

/// Cuts before a user's message where it can, so that a reply stays with what it answers.
fn pages(mut messages: &[Message]) -> Vec<&[Message]> {
    let mut pages = Vec::new();
    while !messages.is_empty() {
        let mut bytes = 0;
        let fits = |message: &&Message| {
            bytes += message.text.len();
            bytes <= PAGE_BYTES
        };
        let most = messages.iter().take(PAGE_MESSAGES).take_while(fits).count().max(1);
        let begins_turn = |index: &usize| messages.get(*index).is_none_or(|next| next.role == Role::User);
        let (page, rest) = messages.split_at((1..=most).rev().find(begins_turn).unwrap_or(most));
        pages.push(page);
        messages = rest;
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_ends_before_a_prompt_unless_one_turn_fills_it() {
        let lengths = |turn_length: usize, count: usize| {
            let role = |index: usize| if index.is_multiple_of(turn_length) { Role::User } else { Role::Assistant };
            let messages: Vec<_> =
                (0..count).map(|it| Message::new(role(it), "a", jiff::Timestamp::UNIX_EPOCH)).collect();
            pages(&messages).iter().map(|page| page.len()).collect::<Vec<_>>()
        };
        assert_eq!(lengths(3, 400), [198, 198, 4]);
        assert_eq!(lengths(250, 250), [200, 50]);
    }
}
