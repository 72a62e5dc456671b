//! The records here are written as MyMem 1.0 left them. `tests/product/mistakes.rs` opens a store that it wrote itself.

use super::guesses;
use crate::api::{Category, ExamineRequest};
use crate::model::{Audience, Id, Memory, Namespace, Origin, Provenance, Timestamp};
use crate::testing::Rig;

fn captured(rig: &Rig, id: u64, text: &str) -> Memory {
    let source = Provenance {
        origin: Origin::Capture,
        agent: "main".into(),
        session: None,
        speaker: None,
        quote: Some(text.into()),
    };
    let at = Timestamp(rig.host.world.now.get()).plus(id as i64 - 30 * Timestamp::DAY);
    let namespace = Namespace::new("agent:main", Audience::Owner);
    Memory { confidence: 0.8, ..Memory::new(Id(id), namespace, text, Category::Profile, at, source) }
}

fn write(rig: &mut Rig, memories: &[Memory]) {
    let mut transaction = rig.engine.transaction().unwrap();
    for memory in memories {
        transaction.insert(memory).unwrap();
    }
    transaction.commit().unwrap();
}

fn superseded(old: &str, new: &str) -> Rig {
    let mut rig = Rig::new();
    let entities = Vec::from_iter(guesses::subject(old));
    let new = Memory { supersedes: Some(Id(1)), entities, ..captured(&rig, 2, new) };
    let old = Memory { superseded_by: Some(new.id), valid_until: Some(new.at), ..captured(&rig, 1, old) };
    write(&mut rig, &[old, new]);
    rig
}

/// The summaries of what is found.
fn review(rig: &mut Rig, repair: bool) -> Vec<String> {
    let mut request = ExamineRequest { after: None, repair };
    let mut found = Vec::new();
    loop {
        let page = rig.engine.review_mistakes(&request).unwrap();
        found.extend(page.mistakes.into_iter().map(|mistake| mistake.summary));
        request.after = page.next;
        if request.after.is_none() {
            return found;
        }
    }
}

#[test]
fn a_fact_that_a_remark_retired_is_listed_and_brought_back_once() {
    for (old, new) in [
        ("My address is 4 Mill Lane", "My address is hard to find"),
        ("I work at Initech", "I also work at Hooli"),
        ("我叫林晓", "我叫了一辆出租车"),
        ("我的邮箱是lin@example.org", "我的邮箱是公司配的"),
    ] {
        let mut rig = superseded(old, new);
        assert_eq!((review(&mut rig, false), rig.texts().len()), (vec![old.to_owned()], 1));
        assert_eq!((review(&mut rig, true), rig.texts().len()), (vec![old.to_owned()], 2));
        assert_eq!(review(&mut rig, false), [""; 0]);
    }
}

#[test]
fn a_likely_change_comes_back_behind_the_newer_fact() {
    for (old, new, question) in
        [("I live in Leeds", "I live in Porto", "Where do I live?"), ("我住在成都", "我住在杭州", "我住在哪里")]
    {
        let mut rig = superseded(old, new);
        review(&mut rig, true);
        assert_eq!(rig.recall(question), [new, old]);
    }
}

#[test]
fn what_a_proof_a_model_or_the_user_retired_stays_retired() {
    for (old, new) in [
        ("My email is ida@example.org", "My email is berg@example.net"),
        ("我吃香菜", "我不吃香菜"),
        ("User drives a red hatchback", "User sold the car and cycles"),
    ] {
        assert_eq!(review(&mut superseded(old, new), true), [""; 0], "{old}");
    }
    for (old, new) in [("I live in Leeds", "I moved to Porto"), ("我住在成都", "我搬到杭州了")] {
        let mut rig = Rig::new();
        let id = rig.store(old).id;
        rig.update(&id, new);
        assert_eq!(review(&mut rig, true), [""; 0]);
    }
}

#[test]
fn a_fact_that_a_later_version_disproves_stays_retired() {
    let mut rig = superseded("My phone number is 555 0142", "My phone number is easy to remember");
    rig.update(&Id(2).to_string(), "My phone number is 555 0199");
    assert!(!review(&mut rig, true).concat().contains("0142"));
}

#[test]
fn an_end_that_was_not_stated_and_an_order_that_was_a_remark_are_taken_back() {
    let mut rig = Rig::new();
    let midnight = Some("2031-02-03T00:00:00Z".parse().unwrap());
    let expired = [
        "I am on warfarin, the clinic started me today",
        "我今天开始在备孕",
        "I am working from home today",
        "我今天在家休假",
    ];
    let orders = ["Never heard of that library.", "Never use emoji."];
    let mut memories: Vec<_> =
        (1..).zip(expired).map(|(id, text)| Memory { valid_until: midnight, ..captured(&rig, id, text) }).collect();
    memories.extend((5..).zip(orders).map(|(id, text)| Memory { standing: true, ..captured(&rig, id, text) }));
    write(&mut rig, &memories);
    assert_eq!(review(&mut rig, true), [expired[0], expired[1], orders[0]]);
    assert_eq!(rig.texts().len(), 4);
    let context = rig.prompt("What is 17 times 23?").context;
    assert!(context.contains(orders[1]) && !context.contains(orders[0]), "{context}");
}

#[test]
fn the_habits_and_conventions_of_a_developer_are_not_guesses() {
    let mut rig = Rig::new();
    rig.as_agent("project:orchard").say("In all my projects, write the tests first. Don't use lodash in this project.");
    assert_eq!(review(&mut rig, true), [""; 0]);
    let context = rig.prompt("Add a pause menu").context;
    assert!(context.contains("tests first") && context.contains("lodash"), "{context}");
}
