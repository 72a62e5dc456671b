//! Calls, as a program that embeds the library makes them.

use crate::bindings::models::{Model, ModelSet, Purpose};
use crate::bindings::types::{Caller, MemoryRequest, StatsRequest, StoreRequest, Stored};
use crate::manifest::MANIFEST;
use crate::{Component, Error, Fault, InMemoryStore, JsonExport, Memory, Models, Reply, Result, TrapCause};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::{Arc, mpsc};
use std::time::Instant;

fn memory() -> Memory<InMemoryStore> {
    let component = Component::compile_cached(mymem_component::BYTES, mymem_component::HASH).unwrap();
    Memory::new(&component, InMemoryStore::default()).unwrap()
}

fn owner() -> Value {
    json!({"agent": "main", "owner": true, "chat": "direct"})
}

fn remember(memory: &Memory<InMemoryStore>, text: &str) -> Result<Reply<Stored>> {
    let request = StoreRequest {
        text: text.to_owned(),
        category: None,
        importance: None,
        scope: None,
        tags: Vec::new(),
        entities: Vec::new(),
    };
    memory.call(|api, store| api.call_mymem_store(store, &Caller::owner("main"), &request))
}

fn total(memory: &Memory<InMemoryStore>) -> u64 {
    let request = StatsRequest { scope: None };
    memory.call(|api, store| api.call_mymem_stats(store, &Caller::owner("main"), &request)).unwrap().value.total.into()
}

/// An embedder that runs a function before each answer.
struct Embedder<F>(F);

impl<F: Fn(&[String]) + Send + Sync> Models for Embedder<F> {
    fn describe(&self) -> ModelSet {
        ModelSet { embedder: Some(Model { name: "scripted".into(), problem: None }), reranker: None, chat: None }
    }

    fn embed(&self, texts: &[String], _: Purpose, _: Instant) -> std::result::Result<Vec<Vec<f32>>, Fault> {
        (self.0)(texts);
        Ok(texts.iter().map(|text| (0..64).map(|index| ((text.len() + index) % 7) as f32).collect()).collect())
    }
}

/// Lends an embedder that answers nothing until the sender is dropped.
fn lend_blocked_embedder(memory: &Memory<InMemoryStore>) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    memory.lend(Box::new(Embedder(move |_: &[String]| assert!(released.lock().recv().is_err()))), None);
    release
}

#[test]
fn a_typed_call_and_a_json_call_reach_the_same_memory() {
    let memory = memory();
    let stored = remember(&memory, "Paint is teal").unwrap().value;
    let found = memory.call_json("mymem-recall", vec![owner(), json!({"query": "paint"})]).unwrap().value;
    assert_eq!(found["memories"][0]["id"], stored.id);
}

#[test]
fn both_kinds_of_call_give_the_same_fault() {
    let memory = memory();
    let request = MemoryRequest { memory_id: "0123abcd".into() };
    let typed = memory.call(|api, store| api.call_mymem_show(store, &Caller::owner("main"), &request)).unwrap_err();
    let from_json = memory.call_json("mymem-show", vec![owner(), json!({"memoryId": "0123abcd"})]).unwrap_err();
    assert!(matches!(typed, Error::Fault(Fault::NotFound(_))), "{typed:?}");
    assert_eq!(typed, from_json);
}

#[test]
fn json_that_does_not_fit_the_wit_is_refused() {
    let memory = memory();
    for arguments in [vec![owner()], vec![owner(), json!({})], vec![owner(), json!({"text": "a", "colour": 1})]] {
        assert!(matches!(memory.call_json("mymem-store", arguments), Err(Error::Arguments(_))));
    }
    assert!(matches!(memory.call_json("no-such-export", Vec::new()), Err(Error::Incompatible(_))));
}

#[test]
fn a_typed_call_is_replayed_with_the_answer_and_commits_once() {
    let memory = memory();
    let asked = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&asked);
    memory.lend(Box::new(Embedder(move |texts: &[String]| seen.lock().extend_from_slice(texts))), None);
    remember(&memory, "Paint is teal").unwrap();
    assert_eq!(asked.lock().iter().filter(|text| text.contains("Paint is teal")).count(), 1);
    assert_eq!(total(&memory), 1);
}

#[test]
fn a_call_that_waits_for_a_model_holds_up_no_other() {
    let memory = memory();
    let release = lend_blocked_embedder(&memory);
    let mut waiting =
        memory.begin(JsonExport::new("mymem-store", vec![owner(), json!({"text": "Paint is teal"})]), None);
    assert_eq!(waiting.advance(), Ok(None));
    assert_eq!(total(&memory), 0);
    drop(release);
    waiting.finish().unwrap();
    assert_eq!(total(&memory), 1);
}

#[test]
fn a_call_goes_on_without_a_model_that_misses_its_deadline() {
    let memory = memory();
    let _never_released = lend_blocked_embedder(&memory);
    let export = JsonExport::new("mymem-store", vec![owner(), json!({"text": "Paint is teal"})]);
    let mut call = memory.begin(export, Some(Instant::now()));
    assert_eq!(call.advance(), Ok(None));
    call.finish().unwrap();
    assert_eq!(total(&memory), 1);
}

#[test]
fn the_config_outlasts_a_trap_and_a_refused_config() {
    let mut manifest = MANIFEST.clone();
    manifest.limits.memory_bytes = 24 << 20;
    let manifest = Box::leak(Box::new(manifest));
    let component = Component::compile_with(mymem_component::BYTES, Some(mymem_component::HASH), manifest).unwrap();
    let memory = Memory::new(&component, InMemoryStore::default()).unwrap();
    memory.configure(&json!({"scopes": {"agentAccess": {"main": ["project:garden"]}}})).unwrap();
    assert!(matches!(memory.configure(&json!({"autoRecall": 7})), Err(Error::Config(_))));

    let trap = remember(&memory, &"x".repeat(25 << 20)).unwrap_err();
    assert!(matches!(trap, Error::Trap { cause: TrapCause::MemoryLimit(_), .. }), "{trap:?}");

    let in_garden = || vec![owner(), json!({"text": "Paint is teal", "scope": "project:garden"})];
    memory.call_json("mymem-store", in_garden()).unwrap();
    assert!(self::memory().call_json("mymem-store", in_garden()).is_err());
}

#[test]
fn a_reply_tells_of_a_redaction_and_of_an_erase() {
    let memory = memory();
    let stored = remember(&memory, "The shed is blue, and its wifi password is Heron-4471").unwrap();
    assert!(!stored.notices.is_empty() && !stored.has_erased, "{stored:?}");
    let forget = json!({"memoryId": stored.value.id, "hard": true});
    assert!(memory.call_json("mymem-forget", vec![owner(), forget]).unwrap().has_erased);
}

#[test]
fn a_switched_store_is_used_and_a_closed_memory_refuses_calls() {
    let memory = memory();
    remember(&memory, "Paint is teal").unwrap();
    memory.switch_store(InMemoryStore::default());
    assert_eq!(total(&memory), 0);
    memory.close();
    assert_eq!(remember(&memory, "Paint is teal").unwrap_err(), Error::Closed);
}

#[test]
fn bytes_that_are_no_component_do_not_load() {
    assert!(matches!(Component::compile(b"not a component"), Err(Error::Load(_))));
}
