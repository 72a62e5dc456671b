//! A snapshot with a sound checksum and any content is either ignored, or can be searched and changed.

use crate::api::{self, Value};
use crate::index::Snapshot;
use crate::store::SEGMENT_SLOTS;
use crate::testing::{Rig, word_embedder};
use crate::{Engine, search};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

/// Enough for the vectors to be sketched.
const DIMENSIONS: usize = 512;
const WORDS: [&str; 5] = ["fig", "kiln", "Oboe", "canoe", "绿茶"];

thread_local! {
    static SAVED: Rig = {
        let mut rig = Rig::new();
        rig.host.embedder.replace(word_embedder("words", DIMENSIONS));
        let line = |number: usize| json!({"text": format!("{} {number}", WORDS[number % 5]), "session": format!("s{}", number % 2)});
        rig.import((0..SEGMENT_SLOTS as usize + 2).map(line)).expect("the lines are sound");
        let mut listed = rig.list();
        let from = listed.remove(4).id;
        let to = listed.remove(5).id;
        let link = api::LinkRequest { from, to, kind: api::LinkKind::Causal, weight: None };
        rig.call(Engine::mymem_link, &link).expect("both exist");
        rig.maintain();
        rig
    };
}

/// The first segment's one chunk.
fn first_snapshot(rig: &Rig) -> (String, Vec<u8>) {
    let records = rig.host.world.records.borrow();
    match records.iter().find(|(key, _)| key.starts_with("snapshot/")) {
        Some((key, (Value::Bytes(bytes), _))) => (key.clone(), bytes.clone()),
        _ => panic!("no snapshot was saved"),
    }
}

pub fn run(input: &[u8]) {
    let bytes = [input, &xxh3_64(input).to_le_bytes()].concat();
    if Snapshot::decode(&bytes, 0).is_none() {
        return;
    }
    let mut rig = SAVED.with(super::copy_of);
    rig.host.embedder.replace(word_embedder("words", DIMENSIONS));
    let (key, _) = first_snapshot(&rig);
    rig.host.world.records.borrow_mut().entry(key).and_modify(|(value, _)| *value = Value::Bytes(bytes));
    // A snapshot that lies may make a call fail. It may not make one panic or hang.
    let found = rig.call(Engine::mymem_recall, &search::plain_request("why the fig kiln last week"));
    let _ = rig.call(Engine::mymem_store, &crate::testing::store_request("fig 5"));
    if let Some(hit) = found.ok().and_then(|found| found.memories.into_iter().next()) {
        let _ = rig.forget(&hit.id, true);
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (_, mut bytes) = SAVED.with(first_snapshot);
    bytes.truncate(bytes.len() - size_of::<u64>());
    vec![bytes]
}

#[test]
fn a_row_that_points_outside_the_index_is_refused() {
    let decodes = |body: &[u8]| Snapshot::decode(&[body, &xxh3_64(body).to_le_bytes()].concat(), 0).is_some();
    let mut body = seeds().remove(0);
    assert!(decodes(&body));
    // After the version and the length of the rows.
    body[8 + std::mem::offset_of!(crate::index::Row, previous)..][..4].copy_from_slice(&252_u32.to_le_bytes());
    assert!(!decodes(&body));
}
