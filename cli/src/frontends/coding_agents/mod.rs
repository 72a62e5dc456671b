//! `mymem hook EVENT --from PROGRAM`: the hook events of Claude Code, Codex and Cursor as MyMem's hooks.

mod event;
mod off_record;
mod prompts;
mod transcript;

use super::cli::Context;
use super::detached;
use crate::agents::Agent;
use crate::failure::{Kind, Result};
use crate::projects::{self, Project, team};
use crate::service::{Request, Service};
use crate::sources::conversations::claude_code::is_typed;
use event::Event;
use prompts::PendingPrompt;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use transcript::Message;

/// What a conversation is taken to ask for once it has been compacted.
const RESUME: &str = "Continue where we left off";
/// It matches no memory, so it gets only what goes with every conversation's start.
const GREETING: &str = "Hello";
const RECENT_MESSAGES: usize = 6;
const ABANDONED_POLL: Duration = Duration::from_secs(3600);

/// Handles one event, and gives what to print. The event that the input names wins over the one that is given.
pub fn run(context: &Context, program: Agent, event: &str, input: &Value) -> Result<Option<Value>> {
    let event = Event::read(program, event, input)?;
    if event == Event::Ignored {
        return Ok(None);
    }
    if event == Event::Probe {
        return probe(&context.service).map(Some);
    }
    let Some(hook) = Hook::new(context, program, input)? else { return Ok(None) };
    match event {
        Event::Prompt => hook.prompt(),
        Event::Start => hook.start(GREETING),
        Event::Compacted => hook.start(RESUME),
        Event::Reply => hook.reply().map(|()| None),
        Event::Stop => hook.stop().map(|()| None),
        Event::Compacting => hook.reset("compaction").map(|()| None),
        Event::End => hook.reset("new").map(|()| None),
        Event::Ignored | Event::Probe => Ok(None),
    }
}

/// Answers `mymem doctor`, once a search has worked. It stores nothing.
fn probe(service: &Service) -> Result<Value> {
    call(service, "mymem_recall", &json!({"agent": "project:doctor"}), json!({"query": GREETING}))?;
    Ok(json!({"version": env!("CARGO_PKG_VERSION")}))
}

/// Has a server deliver the prompts of conversations that were killed, since no hook may ever run again.
pub fn watch_abandoned(service: &Arc<Service>) {
    let service = Arc::clone(service);
    std::thread::spawn(move || {
        loop {
            deliver_abandoned(&service).unwrap_or_else(crate::warn);
            std::thread::sleep(ABANDONED_POLL);
        }
    });
}

fn deliver_abandoned(service: &Service) -> Result<()> {
    prompts::due(service, None).into_iter().try_for_each(|held| deliver(service, held, Vec::new()))
}

struct Hook<'a> {
    context: &'a Context,
    program: Agent,
    /// None if the user has named an agent, which then has one memory everywhere.
    project: Option<Project>,
    caller: Value,
    input: &'a Value,
}

impl<'a> Hook<'a> {
    /// None in an editor's window that has no folder.
    fn new(context: &'a Context, program: Agent, input: &'a Value) -> Result<Option<Self>> {
        let mut caller = context.caller.clone();
        caller["session"] = format!("{}:{}", program.name(), event::session(input)).into();
        let mut project = context.project.clone();
        if caller["agent"] == "main" {
            let Some(folder) = event::folder(program, input) else { return Ok(None) };
            let found = project_of(&context.service, &folder)?;
            caller["agent"] = found.name.clone().into();
            project = Some(found);
        }
        Ok(Some(Self { context, program, project, caller, input }))
    }

    fn start(&self, prompt: &str) -> Result<Option<Value>> {
        Ok(event::output(self.program, "SessionStart", &self.injection(prompt, &[])?, None))
    }

    fn prompt(&self) -> Result<Option<Value>> {
        let prompt = self.input["prompt"].as_str().ok_or_else(|| Kind::Invalid.because("the event has no prompt"))?;
        if !is_typed(prompt) {
            return Ok(None);
        }
        // A turn that was interrupted had no Stop. Failing to keep a turn is no reason to withhold what is known.
        self.deliver_unanswered().unwrap_or_else(crate::warn);
        let injection = self.injection(prompt, &self.recent_messages());
        let memories = injection.iter().filter_map(|injection| injection["memories"].as_array()).flatten();
        let mut recalled: Vec<_> = memories.filter_map(|memory| memory["id"].as_str()).collect();
        if self.program == Agent::Cursor {
            // Cursor does not promise to pass them on, so they are not judged by the reply.
            recalled.clear();
        }
        prompts::hold(self.service(), &self.caller, prompt, &recalled).unwrap_or_else(crate::warn);
        // Cursor has no way to show a note to the user.
        let offered = self.project.as_ref().filter(|_| self.program != Agent::Cursor);
        let note = offered.and_then(|project| team::offer(self.service(), project));
        Ok(event::output(self.program, "UserPromptSubmit", &injection?, note))
    }

    fn injection(&self, prompt: &str, recent: &[Value]) -> Result<Value> {
        self.project.iter().for_each(|project| team::sync_if_followed(self.service(), project));
        let injection =
            call(self.service(), "hook.prompt-build", &self.caller, json!({"prompt": prompt, "messages": recent}))?;
        self.service().save_prompts();
        Ok(injection)
    }

    /// The latest prompts, each with the last text of its reply.
    fn recent_messages(&self) -> Vec<Value> {
        let messages = self.own_messages();
        let runs = messages.chunk_by(|one, next| one.role == "assistant" && next.role == "assistant");
        let mut recent: Vec<Value> = runs.filter_map(<[Message]>::last).map(dated).collect();
        recent.split_off(recent.len().saturating_sub(RECENT_MESSAGES))
    }

    /// Ends the turn whose prompt is held.
    fn reply(&self) -> Result<()> {
        let Some(held) = prompts::of(self.service(), &self.caller) else { return Ok(()) };
        let written = self.last_turn().filter(|(prompt, _)| prompt.trim() == held.text.trim());
        deliver(self.service(), held, self.whole_reply(written.map(|(_, texts)| texts).unwrap_or_default()))?;
        detached::work_due(&self.context.service);
        Ok(())
    }

    /// As [`Hook::reply`], but it also finds a prompt that no hook has seen.
    fn stop(&self) -> Result<()> {
        if prompts::of(self.service(), &self.caller).is_some() {
            return self.reply();
        }
        let Some((prompt, written)) = self.last_turn() else { return Ok(()) };
        let prompt = json!({"role": "user", "text": prompt});
        turn_end(self.service(), &self.caller, prompt, self.whole_reply(written), &[])?;
        detached::work_due(&self.context.service);
        Ok(())
    }

    /// The transcript's last prompt, and the texts of the reply to it.
    fn last_turn(&self) -> Option<(String, Vec<String>)> {
        let messages = self.own_messages();
        let asked = messages.iter().rposition(|message| message.role == "user")?;
        let mut texts = messages.into_iter().skip(asked).map(|message| message.text);
        Some((texts.next()?, texts.collect()))
    }

    /// The event has only a reply's last text, and the transcript may not have that one yet.
    fn whole_reply(&self, mut written: Vec<String>) -> Vec<String> {
        if let Some(last) = event::reply(self.input) {
            written.pop_if(|text| text.trim() == last.trim());
            written.push(last.to_owned());
        }
        written
    }

    /// A conversation that went from one project to another leaves each its own part.
    fn reset(&self, reason: &str) -> Result<()> {
        self.deliver_unanswered()?;
        let mut parts = self.messages_by_agent();
        parts.entry(self.agent().to_owned()).or_default();
        for (agent, messages) in parts {
            let mut caller = self.caller.clone();
            caller["agent"] = agent.into();
            let messages: Vec<Value> = messages.iter().map(dated).collect();
            call(self.service(), "hook.reset", &caller, json!({"reason": reason, "messages": messages}))?;
        }
        detached::work_due(&self.context.service);
        Ok(())
    }

    fn deliver_unanswered(&self) -> Result<()> {
        prompts::due(self.service(), Some(&self.caller))
            .into_iter()
            .try_for_each(|held| deliver(self.service(), held, Vec::new()))
    }

    fn own_messages(&self) -> Vec<Message> {
        self.messages_by_agent().remove(self.agent()).unwrap_or_default()
    }

    /// The transcript's messages, by the project in which each turn began.
    fn messages_by_agent(&self) -> BTreeMap<String, Vec<Message>> {
        let follows_folder = self.context.caller["agent"] == "main";
        let mut agents: BTreeMap<PathBuf, String> = BTreeMap::new();
        agents.extend(event::folder(self.program, self.input).map(|folder| (folder, self.agent().to_owned())));
        let mut parts: BTreeMap<String, Vec<Message>> = BTreeMap::new();
        let path = self.input["transcript_path"].as_str();
        for message in path.map(|path| transcript::read(self.program, path)).unwrap_or_default() {
            let agent = match message.folder.clone().filter(|_| follows_folder) {
                None => self.agent(),
                Some(folder) => agents.entry(folder).or_insert_with_key(|folder| {
                    project_of(self.service(), folder).map_or(self.agent().to_owned(), |project| project.name)
                }),
            };
            parts.entry(agent.to_owned()).or_default().push(message);
        }
        parts
    }

    fn agent(&self) -> &str {
        self.caller["agent"].as_str().unwrap_or_default()
    }

    fn service(&self) -> &Service {
        &self.context.service
    }
}

/// Claude Code's folder follows its `cd`. Outside git, a step into a subfolder does not leave the one that it started in.
fn project_of(service: &Service, folder: &Path) -> Result<Project> {
    let start = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|start| start.is_absolute());
    let start = start.filter(|start| folder != start && folder.starts_with(start) && !projects::is_in_git(folder));
    Project::find(&service.sources.home, start.as_deref().unwrap_or(folder))
}

fn dated(message: &Message) -> Value {
    json!({"role": message.role, "text": message.text, "at": message.at.map(|at| at.to_string())})
}

fn deliver(service: &Service, held: PendingPrompt, mut reply: Vec<String>) -> Result<()> {
    // The reply may repeat what was taken out of the prompt.
    if off_record::has_private(&held.text) {
        reply.clear();
    }
    // With no reply, nothing can be said of whether the memories served.
    let recalled = if reply.is_empty() { &[] } else { &held.recalled[..] };
    let prompt = json!({"role": "user", "text": held.text, "at": held.abandoned_at().map(|at| at.to_string())});
    match turn_end(service, &held.caller, prompt, reply, recalled) {
        // It would be refused for ever, and hold up those behind it.
        Err(failure) if failure.kind == Kind::Invalid => crate::warn(format!("a prompt was not captured: {failure}")),
        outcome => outcome?,
    }
    held.release();
    Ok(())
}

/// A turn that has just ended goes without ids or times, so the same words are one message whichever way they came.
fn turn_end(service: &Service, caller: &Value, prompt: Value, reply: Vec<String>, recalled: &[String]) -> Result<()> {
    let reply = reply.into_iter().map(|text| json!({"role": "assistant", "text": text}));
    let messages: Vec<Value> = [prompt].into_iter().chain(reply).collect();
    call(service, "hook.turn-end", caller, json!({"messages": messages, "recalled": recalled})).map(drop)
}

fn call(service: &Service, method: &str, caller: &Value, args: Value) -> Result<Value> {
    service.call(Request::from_params(method, json!({"caller": caller, "args": args}))?)
}
