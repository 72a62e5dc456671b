//! Whichever record is damaged, recall goes on, the damage is found, and a repair loses nothing else.

use crate::api::*;
use crate::model::Timestamp;
use crate::testing::{Rig, assistant, user, word_embedder};
use crate::{Engine, fuzzing};
use serde_json::json;

/// It has snapshots, patches, batches, vectors, a handoff, a reflection, a job and a conversation.
fn lived_in() -> Rig {
    let mut rig = Rig::new();
    rig.host.embedder.replace(word_embedder("words", 64));
    let line = |number| json!({"text": format!("Canoe trip {number}"), "at": if number < 8 { "2029-01-01" } else { "2031-03-01" }});
    rig.import((0..20).map(line)).unwrap();
    rig.pass(Timestamp::DAY);
    rig.reset(&[user("Let's go with drip lines."), assistant("The next step is pricing a valve.")]);
    let gone = rig.store("The oboe needs a reed").id;
    rig.forget(&gone, false).unwrap();
    rig.prompt("Which canoe trip?");
    rig.maintain();
    rig.turn(&[user("Remember that the kiln is cold")]);
    rig
}

fn examine(rig: &mut Rig, repair: bool) -> Vec<Flaw> {
    let (mut flaws, mut after) = (Vec::new(), None);
    loop {
        let page = rig.call(|engine, _, request| engine.examine(request), &ExamineRequest { after, repair }).unwrap();
        flaws.extend(page.flaws);
        after = page.next;
        if after.is_none() {
            return flaws;
        }
    }
}

fn cut_short(rig: &Rig, key: &str) -> Value {
    let mut records = rig.host.world.records.borrow_mut();
    let value = &mut records.get_mut(key).unwrap().0;
    match value {
        Value::Text(text) => drop(text.pop()),
        Value::Bytes(bytes) => bytes.truncate(bytes.len() / 2),
    }
    value.clone()
}

fn key_holding(rig: &Rig, family: &str, words: &str) -> String {
    let records = rig.host.world.records.borrow();
    let holds = |value: &Value| matches!(value, Value::Text(text) if text.contains(words));
    records.iter().find(|(key, (value, _))| key.starts_with(family) && holds(value)).unwrap().0.clone()
}

#[test]
fn any_one_record_can_be_damaged_or_lost() {
    let mut original = lived_in();
    assert_eq!(examine(&mut original, false), []);
    let keys: Vec<String> = original.host.world.records.borrow().keys().cloned().collect();
    for family in ["batch/", "snapshot/", "vector/", "job/", "handoffs/", "prompts/", "forgotten/"] {
        assert!(keys.iter().any(|key| key.starts_with(family)), "{family}");
    }
    for (key, is_lost) in keys.iter().flat_map(|key| [(key, false), (key, true)]) {
        let mut rig = fuzzing::copy_of(&original);
        rig.host.embedder.replace(word_embedder("words", 64));
        rig.host.world.now.set(original.host.world.now.get());
        let damaged = cut_short(&rig, key);
        rig.host.world.records.borrow_mut().retain(|other, _| !is_lost || other != key);
        let everything = RecallRequest { limit: Some(50), ..crate::search::plain_request("canoe trip") };
        let found = rig.call(Engine::mymem_recall, &everything).unwrap_or_else(|fault| panic!("{key}: {fault:?}"));
        assert!(!found.memories.is_empty() && !rig.prompt("Where were we?").context.is_empty(), "{key}");

        let flaws = examine(&mut rig, true);
        let is_noticed = flaws.iter().any(|flaw| flaw.key == *key);
        // A recall writes the embedder's record anew, and a patch holds nothing.
        assert!(is_noticed || is_lost || key == "embedder" || key.starts_with("patch/"), "{key}");
        let is_kept = rig.host.world.records.borrow().values().any(|(value, _)| *value == damaged);
        assert!(is_kept || flaws.iter().all(|flaw| flaw.is_derived), "{key}");
        rig.pass(Timestamp::MINUTE);
        rig.store("The ferry leaves at noon");
        rig.maintain();
        let left = rig.second_process().texts().iter().filter(|text| text.starts_with("Canoe")).count();
        let spared = match key.split('/').next() {
            Some("batch") => 12,
            Some("memory") => 19,
            _ => 20,
        };
        assert!(left >= spared && examine(&mut rig, false).is_empty(), "{key}: {left}");
    }
}

#[test]
fn nothing_overwrites_a_damaged_record_or_counts_on_a_damaged_head() {
    let mut rig = lived_in();
    let head = key_holding(&rig, "head/", "slots");
    rig.host.world.records.borrow_mut().entry(head).and_modify(|(value, _)| {
        let Value::Text(text) = value else { panic!() };
        let mut head: serde_json::Value = serde_json::from_str(text).unwrap();
        (head["slots"], head["embedded"], head["saved"]) = (json!(17), json!(17), json!([]));
        *text = head.to_string();
    });
    let refused = rig.call(Engine::mymem_store, &crate::testing::store_request("The ferry leaves at noon"));
    assert!(refused.unwrap_err().cause().contains("doctor --repair"));
    examine(&mut rig, true);

    let chain = key_holding(&rig, "handoffs/", "drip");
    let damaged = cut_short(&rig, &chain);
    let request = HandoffQuery { text: Some("@SESSION a".into()), hash: None, resume: Some(true) };
    assert!(rig.call(Engine::mmr_read, &request).unwrap_err().cause().contains(&chain));
    assert_eq!(rig.host.world.records.borrow()[&chain].0, damaged);
}

#[test]
fn a_hard_delete_reaches_damaged_records_that_hold_its_words_or_an_earlier_version() {
    let mut rig = lived_in();
    let first = rig.store("The code word is zanzibar").id;
    let second = rig.update(&first, "The kiln is cold").id;
    cut_short(&rig, &key_holding(&rig, "memory/", "zanzibar"));
    cut_short(&rig, &key_holding(&rig, "memory/", "trip 19"));
    examine(&mut rig, true);
    cut_short(&rig, &key_holding(&rig, "job/", "kiln"));
    assert_eq!(rig.forget(&second, true).unwrap().unreached, Vec::<String>::new());
    assert!(!rig.store_holds("zanzibar") && !rig.store_holds("kiln") && rig.store_holds("trip 19"));
}
