//! Shorthand for calling the engine in tests, as a host would.

mod host;

pub use host::*;

use crate::Host;
use crate::api::*;
use crate::model::Timestamp;
use crate::store::frame;
use crate::{Engine, search};
use std::rc::Rc;

pub fn owner() -> Caller {
    Caller { session: Some("s1".into()), ..Caller::owner_of("main") }
}

pub fn guest(sender: &str) -> Caller {
    Caller { owner: false, sender: Some(sender.into()), channel: Some("telegram".into()), ..owner() }
}

pub fn in_group(speaker: Caller, chat: &str) -> Caller {
    Caller {
        chat: ChatKind::Group,
        chat_id: Some(chat.into()),
        channel: Some("telegram".into()),
        session: Some(chat.into()),
        ..speaker
    }
}

pub fn user(text: &str) -> Message {
    Message { role: Role::User, text: text.into(), at: None, id: None, sender: None, owner: None }
}

pub fn assistant(text: &str) -> Message {
    Message { role: Role::Assistant, ..user(text) }
}

pub fn store_request(text: &str) -> StoreRequest {
    StoreRequest { text: text.into(), category: None, importance: None, scope: None, tags: vec![], entities: vec![] }
}

pub fn update_request(id: &str) -> UpdateRequest {
    UpdateRequest { memory_id: id.into(), text: None, importance: None, category: None, feedback: None }
}

/// One process, and who is calling it.
pub struct Rig {
    pub host: Rc<FakeHost>,
    pub engine: Engine,
    pub caller: Caller,
}

impl Rig {
    /// A new store, on Tuesday 2031-03-04 at 09:00 UTC.
    pub fn new() -> Self {
        let world = Rc::new(World::default());
        world.now.set("2031-03-04T09:00:00Z".parse::<Timestamp>().unwrap().0);
        Self::on(world)
    }

    /// For a test of what capture and reflection alone keep.
    pub fn without_episodes(mut self) -> Self {
        self.engine.open(r#"{"episodes": {"enabled": false}}"#).unwrap();
        self
    }

    fn on(world: Rc<World>) -> Self {
        let host = Rc::new(FakeHost::on(world));
        Self { engine: Engine::new(host.clone()), host, caller: owner() }
    }

    /// Another process on the same store, with no models.
    pub fn second_process(&self) -> Self {
        Self::on(Rc::clone(&self.host.world))
    }

    pub fn script_chat(&self, script: impl Fn(&ChatRequest) -> Result<String> + 'static) {
        self.host.chat.replace(Some(Box::new(script)));
    }

    pub fn pass(&self, milliseconds: i64) {
        self.host.world.now.update(|now| now + milliseconds);
    }

    /// Calls an export as a host does: again for as long as it asks.
    pub fn call<Q, R>(&mut self, export: fn(&mut Engine, &Caller, &Q) -> Result<R>, request: &Q) -> Result<R> {
        self.host.replay(|| export(&mut self.engine, &self.caller, request))
    }

    pub fn store(&mut self, text: &str) -> Stored {
        self.call(Engine::mymem_store, &store_request(text)).unwrap()
    }

    pub fn store_all(&mut self, texts: &[&str]) {
        for text in texts {
            self.store(text);
        }
    }

    pub fn update(&mut self, id: &str, text: &str) -> Updated {
        self.call(Engine::mymem_update, &UpdateRequest { text: Some(text.into()), ..update_request(id) }).unwrap()
    }

    pub fn forget(&mut self, id: &str, hard: bool) -> Result<Forgotten> {
        self.call(
            Engine::mymem_forget,
            &ForgetRequest { memory_id: Some(id.into()), query: None, scope: None, hard: Some(hard) },
        )
    }

    pub fn show(&mut self, id: &str) -> Result<Shown> {
        self.call(Engine::mymem_show, &MemoryRequest { memory_id: id.into() })
    }

    /// The summaries that a query finds.
    pub fn recall(&mut self, query: &str) -> Vec<String> {
        let found = self.call(Engine::mymem_recall, &search::plain_request(query)).unwrap();
        found.memories.into_iter().map(|hit| hit.summary).collect()
    }

    /// The current memories, newest first.
    pub fn list(&mut self) -> Vec<Detail> {
        let request = ListRequest { limit: Some(500), offset: None, scope: None, category: None, state: None };
        self.call(Engine::mymem_list, &request).unwrap().memories
    }

    /// The texts of the current memories, sorted.
    pub fn texts(&mut self) -> Vec<String> {
        let mut texts: Vec<_> = self.list().into_iter().map(|memory| memory.content).collect();
        texts.sort();
        texts
    }

    /// One figure of `activity` in the statistics.
    pub fn count(&mut self, name: &str) -> f64 {
        let activity = self.call(Engine::mymem_stats, &StatsRequest { scope: None }).unwrap().activity;
        activity.into_iter().find(|(known, _)| known == name).map_or(0.0, |(_, count)| count)
    }

    pub fn import(&mut self, lines: impl IntoIterator<Item = impl ToString>) -> Result<Imported> {
        let lines = (1..).zip(lines).map(|(number, json)| Line { number, repeat: 0, json: json.to_string() }).collect();
        self.call(Engine::import_lines, &ImportRequest { lines, scope: None, dry_run: None })
    }

    pub fn prompt(&mut self, prompt: &str) -> Injection {
        self.call(Engine::on_prompt_build, &PromptRequest { prompt: prompt.into(), messages: vec![] }).unwrap()
    }

    /// The lines of one block of what a prompt gets, without its label.
    pub fn block(&mut self, name: &str, prompt: &str) -> Vec<String> {
        let context = self.prompt(prompt).context;
        let inside = context.split_once(&format!("<mymem-{name}>")).and_then(|(_, rest)| rest.split_once("</mymem-"));
        inside
            .iter()
            .flat_map(|(inside, _)| inside.lines())
            .filter_map(|line| line.strip_prefix("- "))
            .map(str::to_owned)
            .collect()
    }

    /// One turn of the user's, captured.
    pub fn tell(&mut self, message: &str) {
        self.turn(&[user(message), assistant("Noted.")]);
        self.maintain();
        self.pass(Timestamp::MINUTE);
    }

    pub fn turn(&mut self, messages: &[Message]) {
        self.call(
            Engine::on_turn_end,
            &TurnRequest { messages: messages.into(), success: Some(true), tool_errors: vec![], recalled: vec![] },
        )
        .unwrap();
    }

    pub fn reset(&mut self, messages: &[Message]) {
        let request = ResetRequest { reason: ResetReason::New, messages: messages.into(), tool_errors: vec![] };
        self.call(Engine::on_reset, &request).unwrap();
    }

    /// One step of work. With `flush`, waiting jobs are due.
    pub fn step(&mut self, flush: bool) -> Progress {
        let request = WorkRequest { flush_since: flush.then(|| self.host.now()), cool: None };
        self.call(|engine, _, request| engine.work(request), &request).unwrap()
    }

    /// Works until nothing is left to do now.
    pub fn maintain(&mut self) -> Progress {
        (0..10_000).map(|_| self.step(true)).find(|progress| progress.did.is_none()).expect("work never ends")
    }

    /// Whether any record holds these words.
    pub fn store_holds(&self, words: &str) -> bool {
        let holds = |value: &Value| match value {
            Value::Text(text) => text.contains(words),
            Value::Bytes(bytes) => frame::unpack(bytes).is_ok_and(|(_, text)| text.contains(words)),
        };
        self.host.world.records.borrow().iter().any(|(key, (value, _))| key.contains(words) || holds(value))
    }
}
