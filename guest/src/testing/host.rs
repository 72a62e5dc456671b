//! An in-memory host with a fake clock and scripted models.
//!
//! It is strict: it answers `pending` once for each request to a model or the archive, so every operation that makes
//! one is tested for replay. It also refuses a record whose family is not registered.

use crate::api::*;
use crate::store::keys;
use crate::{Host, registry, text};
use std::any::Any;
use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub type EmbedScript = Box<dyn Fn(&str) -> Result<Vec<f32>>>;
pub type RerankScript = Box<dyn Fn(&str, &str) -> Result<f32>>;
pub type ChatScript = Box<dyn Fn(&ChatRequest) -> Result<String>>;

/// How often a real host repeats a call for `pending`.
const MAX_ROUNDS: usize = 8;

/// What processes share.
#[derive(Default)]
pub struct World {
    pub records: RefCell<BTreeMap<String, (Value, u64)>>,
    pub objects: RefCell<BTreeMap<String, Vec<u8>>>,
    feed: RefCell<Vec<String>>,
    pub now: Cell<i64>,
    pub seeds: Cell<u64>,
}

/// One process's capabilities.
#[derive(Default)]
pub struct FakeHost {
    pub world: Rc<World>,
    pub embedder: RefCell<Option<(String, EmbedScript)>>,
    pub reranker: RefCell<Option<RerankScript>>,
    pub chat: RefCell<Option<ChatScript>>,
    pub chats: RefCell<Vec<ChatRequest>>,
    /// None when there is no archive, and otherwise whether it can be reached.
    pub archive: Cell<Option<bool>>,
    /// Runs once, just before the next commit, as another process would in a race.
    pub before_commit: RefCell<Option<Box<dyn FnOnce()>>>,
    /// How many records it has handed out.
    pub reads: Cell<usize>,
    /// Writing a fact that holds this word panics, which stands for a trap.
    pub poison: Cell<Option<&'static str>>,
    /// The answers to the requests of the call in progress, by request.
    answers: RefCell<BTreeMap<String, Rc<dyn Any>>>,
    /// The requests that have been answered `pending` in this round.
    pending: RefCell<BTreeSet<String>>,
    commits: Cell<usize>,
}

impl FakeHost {
    pub fn on(world: Rc<World>) -> Self {
        Self { world, ..Self::default() }
    }

    /// Repeats a call for as long as it asks, and holds it to the contract of `pending` in the WIT.
    pub fn replay<T>(&self, mut call: impl FnMut() -> Result<T>) -> Result<T> {
        self.answers.take();
        let mut rounds = 0;
        for _ in 0..10_000 {
            self.pending.take();
            let seed = self.world.seeds.get();
            let commits = self.commits.get();
            match call() {
                Err(Fault::Again) => {}
                Err(Fault::Pending) => {
                    assert!(!self.pending.borrow().is_empty(), "a call said `pending`, and had asked for nothing");
                    assert_eq!(self.commits.get(), commits, "a call committed, and then said `pending`");
                    rounds += 1;
                    assert!(rounds <= MAX_ROUNDS, "each replay of a call asks for something else");
                    self.world.seeds.set(seed);
                }
                outcome => return outcome,
            }
        }
        panic!("the call never ends");
    }

    /// Works out the answer to a new request, and gives it only once the call has been repeated.
    fn deferred<T: Clone + 'static>(&self, request: String, answer: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.answers.borrow().contains_key(&request) {
            let answer = Rc::new(answer());
            self.answers.borrow_mut().insert(request.clone(), answer);
            self.pending.borrow_mut().insert(request.clone());
        }
        if self.pending.borrow().contains(&request) {
            return Err(Fault::Pending);
        }
        self.answers.borrow()[&request].downcast_ref::<Result<T>>().unwrap().clone()
    }

    fn objects(&self) -> Result<RefMut<'_, BTreeMap<String, Vec<u8>>>> {
        let is_there = self.archive.get() == Some(true);
        is_there.then(|| self.world.objects.borrow_mut()).ok_or(Fault::Unavailable("the archive is away".into()))
    }
}

impl Host for FakeHost {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Entry>>> {
        let records = self.world.records.borrow();
        self.reads.update(|reads| reads + keys.len());
        Ok(keys.iter().map(|key| records.get_key_value(key).map(entry)).collect())
    }

    fn scan(&self, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>> {
        let records = self.world.records.borrow();
        let page: Vec<_> = records.range(start.to_owned()..end.to_owned()).take(limit as usize).map(entry).collect();
        self.reads.update(|reads| reads + page.len());
        Ok(page)
    }

    fn commit(&self, expect: &[Expectation], writes: &[Write], _erase: bool) -> Result<()> {
        self.before_commit.take().into_iter().for_each(|race| race());
        for write in writes.iter().filter(|write| write.key.starts_with(keys::MEMORIES)) {
            if let (Some(Value::Text(text)), Some(word)) = (&write.value, self.poison.get()) {
                assert!(!text.contains(word) || text.contains(r#""passage":"#), "the poison was written");
            }
        }
        let mut records = self.world.records.borrow_mut();
        let mut feed = self.world.feed.borrow_mut();
        if expect.iter().any(|expected| records.get(&expected.key).map_or(0, |record| record.1) != expected.version) {
            return Err(Fault::Conflict);
        }
        self.commits.update(|commits| commits + 1);
        for Write { key, value } in writes.iter().cloned() {
            assert!(registry::is_registered(&key), "the family of {key} is not in the registry");
            feed.push(key.clone());
            match value {
                Some(value) => records.insert(key, (value, feed.len() as u64)),
                None => records.remove(&key),
            };
        }
        Ok(())
    }

    fn changes(&self, since: Option<Position>, limit: u32) -> Result<ChangePage> {
        let feed = self.world.feed.borrow();
        let start = since.map_or(feed.len(), |since| since.sequence as usize);
        let keys: Vec<String> = feed[start..].iter().take(limit as usize).cloned().collect();
        let next = Position { generation: 1, sequence: (start + keys.len()) as u64 };
        Ok(ChangePage { keys, next, restart: since.is_none() })
    }

    fn describe(&self) -> ModelSet {
        let model = |name: &str| Model { name: name.into(), problem: None };
        ModelSet {
            embedder: self.embedder.borrow().as_ref().map(|(name, _)| model(name)),
            reranker: self.reranker.borrow().as_ref().map(|_| model("scripted reranker")),
            chat: self.chat.borrow().as_ref().map(|_| model("scripted chat")),
        }
    }

    fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        let embed = |text: &String| self.embedder.borrow().as_ref().unwrap().1(text);
        self.deferred(format!("embed {purpose:?} {texts:?}"), || texts.iter().map(embed).collect())
    }

    fn rerank(&self, query: &str, texts: &[String]) -> Result<Vec<f32>> {
        let score = |text: &String| self.reranker.borrow().as_ref().unwrap()(query, text);
        self.deferred(format!("rerank {query:?} {texts:?}"), || texts.iter().map(score).collect())
    }

    fn chat(&self, request: &ChatRequest) -> Result<ChatReply> {
        self.deferred(format!("chat {request:?}"), || {
            self.chats.borrow_mut().push(request.clone());
            Ok(ChatReply { text: self.chat.borrow().as_ref().unwrap()(request)?, input_tokens: 100, output_tokens: 10 })
        })
    }

    fn locate(&self) -> Option<String> {
        self.archive.get().map(|_| "a map".into())
    }

    fn fetch(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.deferred(format!("fetch {name}"), || Ok(self.objects()?.get(name).cloned()))
    }

    fn put(&self, name: &str, content: &[u8]) -> Result<Vec<u8>> {
        self.deferred(format!("put {name} {content:?}"), || {
            self.objects()?.insert(name.into(), content.into());
            Ok(content.into())
        })
    }

    fn discard(&self, name: &str) -> Result<()> {
        self.deferred(format!("discard {name}"), || self.objects().map(|mut objects| drop(objects.remove(name))))
    }

    fn names(&self, folder: &str) -> Result<Vec<String>> {
        self.deferred(format!("names {folder}"), || {
            Ok(self.objects()?.keys().filter(|name| name.starts_with(folder)).cloned().collect())
        })
    }

    fn now(&self) -> i64 {
        self.world.now.get()
    }

    fn ticks(&self) -> u64 {
        0
    }

    fn seed(&self) -> u64 {
        self.world.seeds.replace(self.world.seeds.get() + 1)
    }

    fn log(&self, _: Level, _: &str) {}
}

fn entry((key, (value, version)): (&String, &(Value, u64))) -> Entry {
    Entry { key: key.clone(), value: value.clone(), version: *version }
}

/// An embedder that puts texts close together as far as they share terms.
pub fn word_embedder(name: &str, dimensions: usize) -> Option<(String, EmbedScript)> {
    let embed = move |wording: &str| {
        let mut vector = vec![0.0; dimensions];
        for term in text::terms(wording) {
            let mut random = fastrand::Rng::with_seed(term.0);
            vector.iter_mut().for_each(|value| *value += random.f32() - 0.5);
        }
        Ok(vector)
    };
    Some((name.into(), Box::new(embed)))
}
