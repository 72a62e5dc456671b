//! No job and no guest can stall the queue, and the cost of each stays the same as they grow in number.

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Works as a host does: a trap ends the instance, and a new one goes on. Counts the traps.
fn maintain_through_traps(rig: &mut Rig) -> usize {
    let mut traps = 0;
    loop {
        match catch_unwind(AssertUnwindSafe(|| rig.maintain())) {
            Ok(progress) if progress.held => rig.pass(Timestamp::MINUTE),
            Ok(_) => return traps,
            Err(_) => {
                traps += 1;
                assert!(traps < 20, "the job is retried without end");
                rig.engine = Engine::new(rig.host.clone());
            }
        }
    }
}

/// Asserts that ten times the items take at most about ten times the reads of the store.
fn assert_linear(items: usize, reads: impl Fn(usize) -> usize) {
    let [few, many] = [items, 10 * items].map(reads);
    assert!(many <= 12 * few, "{few} reads, then {many}");
}

fn reads_of_maintain(rig: &Rig) -> usize {
    let mut process = rig.second_process();
    process.maintain();
    process.host.reads.get()
}

#[test]
fn a_job_that_traps_is_split_until_only_the_cause_is_set_aside() {
    for (sentences, poison) in [
        (["I keep bees.", "I own a quokka.", "I play the oboe."], "quokka"),
        (["我养了蜜蜂。", "我有一只袋鼠。", "我会吹双簧管。"], "袋鼠"),
    ] {
        let mut rig = Rig::new();
        rig.host.poison.set(Some(poison));
        rig.turn(&[user(&sentences.join(" "))]);
        rig.pass(Timestamp::SECOND);
        rig.turn(&[user("I row on Sundays.")]);
        assert!(maintain_through_traps(&mut rig) > 0);
        assert_eq!(rig.texts().len(), 3, "{:?}", rig.texts());
        let check = rig.check("jobs").unwrap();
        assert!(check.status != Health::Ok && check.message.contains("set aside"), "{check:?}");

        rig.host.poison.set(None);
        let mut request = ExamineRequest { after: None, repair: true };
        while let Some(next) = rig.engine.review_mistakes(&request).unwrap().next {
            request.after = Some(next);
        }
        rig.maintain();
        assert_eq!((rig.texts().len(), rig.check("jobs").unwrap().status), (4, Health::Ok));
    }
}

#[test]
fn a_turn_of_many_statements_is_kept_whole_in_short_steps() {
    for statement in [|number| format!("I own crate k{number}x."), |number| format!("我有一个叫k{number}x的箱子。")]
    {
        let mut rig = Rig::new();
        rig.turn(&[user(&(0..300).map(statement).collect::<Vec<String>>().join(" "))]);
        let mut captured = 0.0;
        while rig.step(true).did.is_some() {
            let before = std::mem::replace(&mut captured, rig.count("captured"));
            assert!(captured - before <= 8.0);
        }
        assert_eq!(rig.texts().len(), 300);
    }
}

#[test]
fn each_audience_costs_the_same() {
    assert_linear(150, |audiences| {
        let mut rig = Rig::new();
        for number in 0..audiences {
            rig.caller =
                if number % 2 == 0 { guest(&number.to_string()) } else { in_group(owner(), &number.to_string()) };
            rig.turn(&[user(if number % 4 < 2 { "I keep bees" } else { "我养了蜜蜂" })]);
        }
        reads_of_maintain(&rig)
    });
}

#[test]
fn each_waiting_job_costs_the_same() {
    for conversations in [1, usize::MAX] {
        assert_linear(60, |jobs| {
            let mut rig = Rig::new();
            for number in 0..jobs {
                rig.caller.session = Some((number % conversations).to_string());
                rig.pass(Timestamp::SECOND);
                rig.turn(&[user(&format!("Tell me about valve {number}"))]);
            }
            reads_of_maintain(&rig)
        });
    }
}

#[test]
fn each_version_costs_the_same_to_erase() {
    assert_linear(200, |versions| {
        let mut rig = Rig::new();
        let mut id = rig.store("The dial is at 0").id;
        for number in 1..versions {
            id = rig.update(&id, &format!("The dial is at {number}")).id;
        }
        let mut process = rig.second_process();
        assert_eq!(process.forget(&id, true).unwrap().forgotten.len(), versions);
        process.host.reads.get()
    });
}

#[test]
fn past_the_days_chat_budget_rules_capture_for_a_guest_and_the_owner_has_none() {
    let mut rig = Rig::new();
    let config = json!({"guests": {"chatCallsPerDay": 2, "totalChatCallsPerDay": 3}, "reflection": {"idleMinutes": 0}});
    rig.engine.open(&config.to_string()).unwrap();
    rig.script_chat(|_| Ok(json!({"memories": []}).to_string()));
    let mut calls_of = |caller: Caller, wait: i64| {
        let before = rig.chat_calls();
        rig.caller = caller;
        rig.pass(wait);
        ["I keep bees", "我会吹双簧管", "I row on Sundays", "我有一条独木舟"].iter().for_each(|said| rig.say(said));
        rig.chat_calls() - before
    };
    assert_eq!(calls_of(guest("gus"), 0), 2);
    assert_eq!(calls_of(in_group(guest("ida"), "choir"), 0), 1);
    assert_eq!(calls_of(owner(), 0), 4);
    assert_eq!(calls_of(guest("gus"), Timestamp::DAY), 2);
    assert_eq!(rig.texts(), ["I row on Sundays", "我有一条独木舟"]);
    rig.caller = owner();
    assert!(rig.check("budgets").unwrap().message.contains("gus"));
}

#[test]
fn a_guest_has_a_storage_budget_and_an_erase_makes_room() {
    for words in ["The barn holds hay. ", "谷仓里放着干草。"] {
        let mut rig = Rig::new();
        rig.engine.open(r#"{"guests": {"storageKb": 8}}"#).unwrap();
        let note = |number| store_request(&format!("{number}: {}", words.repeat(100)));
        assert!((0..10).all(|number| rig.call(Engine::mymem_store, &note(number)).is_ok()));
        rig.caller = guest("gus");
        let refused = (0..10).find_map(|number| rig.call(Engine::mymem_store, &note(number)).err()).unwrap();
        assert!(refused.cause().contains("guests.storageKb"), "{refused:?}");
        for memory in rig.list() {
            rig.forget(&memory.id, true).unwrap();
        }
        assert!(rig.call(Engine::mymem_store, &note(99)).is_ok());
    }
}

#[test]
fn an_endless_id_is_refused() {
    let long = "7".repeat(600);
    for caller in [guest(&long), Caller { session: Some(long.clone()), ..owner() }, in_group(owner(), &long)] {
        let mut rig = Rig { caller, ..Rig::new() };
        assert!(rig.call(Engine::mymem_store, &store_request("A note")).unwrap_err().cause().contains("512"));
    }
}

#[test]
fn an_idle_conversation_is_reviewed_once_even_by_another_process() {
    let mut rig = Rig::new();
    rig.tell("We decided to use slate for the roof. I still need to order the gutter brackets.");
    let mut later = rig.second_process();
    later.pass(3 * Timestamp::HOUR);
    later.maintain();
    assert_eq!(later.count("reflections"), 0.0);
    for _ in 0..2 {
        later.pass(5 * Timestamp::HOUR);
        later.maintain();
        assert_eq!(later.count("reflections"), 1.0);
    }
    later.caller.session = Some("s2".into());
    assert!(later.prompt("Good morning").context.contains("gutter brackets"));
}
