//! The memory as native code, for `./x bench` to compare with the same code in wasmtime.
//!
//! Standard input holds a store's records, then queries with their vectors: each a line of
//! `record|query text|bytes LENGTH NAME`, then the content. It prints the microseconds that each search took.

use mymem_guest::api::*;
use mymem_guest::{Engine, Host};
use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufRead, Read};
use std::rc::Rc;
use std::time::{Instant, SystemTime};

/// A store that is only read, and an embedder that knows only the queries.
struct Replay {
    records: BTreeMap<String, Value>,
    queries: Vec<(String, Vec<f32>)>,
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
        Ok(keys.iter().map(|key| self.records.get_key_value(key).map(entry)).collect())
    }
    fn scan(&self, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>> {
        Ok(self.records.range(start.to_owned()..end.to_owned()).take(limit as usize).map(entry).collect())
    }
    fn commit(&self, _: &[Expectation], _: &[Write], _: bool) -> Result<()> {
        absent()
    }
    fn changes(&self, since: Option<Position>, _: u32) -> Result<ChangePage> {
        Ok(ChangePage { keys: Vec::new(), next: Position { generation: 1, sequence: 1 }, restart: since.is_none() })
    }
    fn describe(&self) -> ModelSet {
        let name = match self.records.get("embedder") {
            Some(Value::Text(json)) => serde_json::from_str::<serde_json::Value>(json).ok(),
            _ => None,
        };
        let embedder = name.and_then(|space| Some(Model { name: space["name"].as_str()?.into(), problem: None }));
        ModelSet { embedder, reranker: None, chat: None }
    }
    fn embed(&self, texts: &[String], _: Purpose) -> Result<Vec<Vec<f32>>> {
        let known = |text: &String| self.queries.iter().find(|(query, _)| query == text);
        texts.iter().map(|text| known(text).map_or_else(absent, |(_, vector)| Ok(vector.clone()))).collect()
    }
    fn rerank(&self, _: &str, _: &[String]) -> Result<Vec<f32>> {
        absent()
    }
    fn chat(&self, _: &ChatRequest) -> Result<ChatReply> {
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

fn read() -> std::result::Result<Replay, Box<dyn Error>> {
    let mut replay = Replay { records: BTreeMap::new(), queries: Vec::new(), started: Instant::now() };
    let (mut input, mut line) = (std::io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        let [kind, form, length, name] = line.trim_end().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            return Err(format!("cannot read the line {line:?}").into());
        };
        let mut content = vec![0; length.parse()?];
        input.read_exact(&mut content)?;
        match (kind, form) {
            ("query", _) => replay.queries.push((name.into(), bytemuck::pod_collect_to_vec(&content))),
            (_, "text") => drop(replay.records.insert(name.into(), Value::Text(String::from_utf8(content)?))),
            _ => drop(replay.records.insert(name.into(), Value::Bytes(content))),
        }
        line.clear();
    }
    Ok(replay)
}

fn repeated<T>(mut call: impl FnMut() -> Result<T>) -> std::result::Result<T, String> {
    loop {
        match call() {
            Err(Fault::Again) => {}
            outcome => return outcome.map_err(|fault| fault.cause().to_owned()),
        }
    }
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let replay = Rc::new(read()?);
    let mut engine = Engine::new(replay.clone());
    let caller = Caller {
        agent: "main".into(),
        session: None,
        sender: None,
        owner: true,
        chat: ChatKind::Direct,
        channel: None,
        chat_id: None,
        trigger: None,
        zone: None,
    };
    for (number, (query, _)) in replay.queries.iter().enumerate() {
        let request = ExplainRequest {
            query: query.clone(),
            memory_id: None,
            limit: None,
            scope: None,
            category: None,
            type_: None,
            tags: Vec::new(),
            as_of: None,
        };
        let explanation = repeated(|| engine.mymem_explain(&caller, &request))?;
        println!("{}", explanation.stages.iter().map(|stage| stage.micros).sum::<u64>());
        while number == 0 && repeated(|| engine.work(&WorkRequest { flush_since: None }))?.did.is_some() {}
    }
    Ok(())
}
