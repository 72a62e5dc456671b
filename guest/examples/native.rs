//! The memory as native code, for `./x bench` to compare with the same code in wasmtime.
//!
//! Standard input holds a store's records, then queries with their vectors: each a line of
//! `text|bytes|query LENGTH NAME`, then the content. It answers each query with the microseconds that its stages took,
//! leaving out the last, which mostly waits for the store.

use mymem_guest::api::*;
use mymem_guest::{Engine, Host};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufRead, Read};
use std::rc::Rc;
use std::time::{Instant, SystemTime};

/// A store that is only read, and an embedder that knows only the current query.
struct Replay {
    records: RefCell<BTreeMap<String, Value>>,
    query_vector: RefCell<Vec<f32>>,
    started: Instant,
}

fn entry((key, value): (&String, &Value)) -> Entry {
    Entry { key: key.clone(), value: value.clone(), version: 1 }
}

fn absent<T>() -> Result<T> {
    Err(Fault::Unavailable("a replay only searches".into()))
}

impl Host for Replay {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Entry>>> {
        Ok(keys.iter().map(|key| self.records.borrow().get_key_value(key).map(entry)).collect())
    }
    fn scan(&self, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>> {
        Ok(self.records.borrow().range(start.to_owned()..end.to_owned()).take(limit as usize).map(entry).collect())
    }
    fn commit(&self, _: &[Expectation], _: &[Write], _: bool) -> Result<()> {
        absent()
    }
    fn changes(&self, since: Option<Position>, _: u32) -> Result<ChangePage> {
        Ok(ChangePage { keys: Vec::new(), next: Position { generation: 1, sequence: 1 }, restart: since.is_none() })
    }
    fn describe(&self) -> ModelSet {
        let name = match self.records.borrow().get("embedder") {
            Some(Value::Text(json)) => serde_json::from_str::<serde_json::Value>(json).ok(),
            _ => None,
        };
        let embedder = name.and_then(|space| Some(Model { name: space["name"].as_str()?.into(), problem: None }));
        ModelSet { embedder, reranker: None, chat: None }
    }
    fn embed(&self, texts: &[String], _: Purpose) -> Result<Vec<Vec<f32>>> {
        Ok(texts.iter().map(|_| self.query_vector.borrow().clone()).collect())
    }
    fn rerank(&self, _: &str, _: &[String]) -> Result<Vec<f32>> {
        absent()
    }
    fn chat(&self, _: &ChatRequest) -> Result<ChatReply> {
        absent()
    }
    fn locate(&self) -> Option<String> {
        None
    }
    fn fetch(&self, _name: &str) -> Result<Option<Vec<u8>>> {
        absent()
    }
    fn put(&self, _name: &str, _content: &[u8]) -> Result<Vec<u8>> {
        absent()
    }
    fn discard(&self, _name: &str) -> Result<()> {
        absent()
    }
    fn names(&self, _folder: &str) -> Result<Vec<String>> {
        absent()
    }
    fn now(&self) -> i64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
    }
    fn ticks(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }
    fn seed(&self) -> u64 {
        1
    }
    fn log(&self, _: Level, message: &str) {
        eprintln!("{message}");
    }
}

fn repeated<T>(mut call: impl FnMut() -> Result<T>) -> std::result::Result<T, String> {
    loop {
        match call() {
            Err(Fault::Again) => {}
            outcome => return outcome.map_err(|fault| fault.cause().to_owned()),
        }
    }
}

fn search(engine: &mut Engine, query: &str) -> std::result::Result<u64, String> {
    let caller = Caller::owner_of("main");
    let request = ExplainRequest {
        query: query.into(),
        memory_id: None,
        limit: None,
        scope: None,
        category: None,
        type_: None,
        tags: Vec::new(),
        as_of: None,
    };
    let stages = repeated(|| engine.mymem_explain(&caller, &request))?.stages;
    while repeated(|| engine.work(&WorkRequest { flush_since: None, cool: None }))?.did.is_some() {}
    Ok(stages.iter().filter(|stage| stage.name != "budget").map(|stage| stage.micros).sum())
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let replay =
        Rc::new(Replay { records: RefCell::default(), query_vector: RefCell::default(), started: Instant::now() });
    let (mut engine, mut input, mut line) = (Engine::new(replay.clone()), std::io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        let [kind, length, name] = line.trim_end().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err(format!("cannot read the line {line:?}").into());
        };
        let mut content = vec![0; length.parse()?];
        input.read_exact(&mut content)?;
        if kind == "query" {
            replay.query_vector.replace(bytemuck::pod_collect_to_vec(&content));
            println!("{}", search(&mut engine, name)?);
        } else {
            let value = if kind == "text" { Value::Text(String::from_utf8(content)?) } else { Value::Bytes(content) };
            replay.records.borrow_mut().insert(name.into(), value);
        }
        line.clear();
    }
    Ok(())
}
