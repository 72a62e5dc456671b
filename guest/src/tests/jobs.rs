//! Jobs are durable, claimed once, and safe to repeat.

use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;

fn bee_model(request: &ChatRequest) -> Result<String> {
    let memory = json!({"summary": "User is a beekeeper", "quote": "I keep bees"});
    let decision = json!({"text": "Add a hive", "quote": "second hive"});
    Ok(if request.system.starts_with("You review") {
        json!({"decisions": [decision]})
    } else {
        json!({"memories": [memory]})
    }
    .to_string())
}

#[test]
fn a_turn_waits_for_the_model_and_rules_take_over_after_the_stated_time() {
    for comes_back in [true, false] {
        let mut rig = Rig::new();
        rig.script_chat(|_| Err(Fault::Unavailable("HTTP 429 insufficient_quota".into())));
        rig.turn(&[user("I keep bees"), user("ugh, why do you never get this right")]);
        assert!(rig.maintain().waiting[0].contains("insufficient_quota"));
        assert!(rig.second_process().maintain().waiting[0].contains("no chat model"));
        assert_eq!((rig.texts().len(), rig.chat_calls(), rig.step(false).wait_ms), (0, 1, Some(2000)));
        if comes_back {
            rig.script_chat(bee_model);
        }
        rig.pass(if comes_back { Timestamp::MINUTE } else { 30 * Timestamp::MINUTE });
        while rig.step(false).did.is_some() {}
        assert_eq!(rig.texts(), [if comes_back { "User is a beekeeper" } else { "I keep bees" }]);
    }
}

#[test]
fn an_unusable_reply_loses_no_turn() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Ok(r#"{"memories":[{"summary":"User keeps b"#.into()));
    rig.say("I keep bees");
    assert_eq!((rig.chat_calls(), rig.texts()), (1, vec!["I keep bees".to_owned()]));
}

#[test]
fn a_leased_job_is_left_alone_until_its_holder_stops_renewing() {
    let mut first = Rig::new();
    let mut second = first.second_process();
    first.script_chat(bee_model);
    second.script_chat(bee_model);
    first.turn(&[user("I keep bees")]);
    first.step(true);
    for _ in 0..5 {
        first.pass(5 * Timestamp::SECOND);
        first.engine.heartbeat().unwrap();
        assert!(second.maintain().held);
    }
    first.pass(Timestamp::MINUTE);
    second.maintain();
    first.maintain();
    assert_eq!((first.chat_calls(), second.chat_calls(), first.texts().len()), (0, 1, 1));
}

#[test]
fn a_job_that_two_processes_run_at_once_has_the_effect_of_one() {
    let outcome = |seed: u64, races: bool| {
        let (mut random, mut rig) = (fastrand::Rng::with_seed(seed), Rig::new());
        let has_model = random.bool();
        let equip = move |rig: &Rig| {
            rig.host.embedder.replace(word_embedder("words", 64));
            if has_model {
                rig.script_chat(bee_model);
            }
        };
        equip(&rig);
        for serial in 0..6 {
            let said =
                ["I keep bees", "We decided on a second hive", "我养蜜蜂", "I no longer keep bees"][random.usize(..4)];
            let messages = [Message { id: Some(serial.to_string()), ..user(said) }];
            if random.bool() {
                rig.turn(&messages)
            } else {
                rig.reset(&messages)
            }
            rig.pass(Timestamp::SECOND);
        }
        (0..random.usize(..12)).for_each(|_| drop(rig.step(true)));
        // Just before this process commits, its lease runs out and another does all the same work.
        let mut rival = rig.second_process();
        equip(&rival);
        let race = move || {
            rival.pass(Timestamp::MINUTE);
            rival.maintain();
        };
        rig.host.before_commit.replace(races.then(|| Box::new(race) as Box<dyn FnOnce()>));
        rig.maintain();
        (rig.texts(), ["captured", "repeats", "reflections", "waiting jobs", "vectors"].map(|name| rig.count(name)))
    };
    for seed in 0..60 {
        assert_eq!(outcome(seed, true), outcome(seed, false), "seed {seed}");
    }
}

#[test]
fn a_process_with_the_old_embedder_does_not_switch_the_store_back() {
    let mut old = Rig::new();
    old.host.embedder.replace(word_embedder("old", 64));
    old.store("green canoe");
    let mut mistyped = old.second_process();
    mistyped.host.embedder.replace(Some(("typo".into(), Box::new(|_| Err(Fault::Unavailable("404".into()))))));
    mistyped.maintain();
    assert_eq!(old.count("vectors"), 1.0);

    let mut new = old.second_process();
    new.host.embedder.replace(word_embedder("new", 64));
    new.maintain();
    old.store("red kayak");
    assert!(old.maintain().waiting[0].contains("now uses the embedder new"));
    assert_eq!((old.recall("kayak").len(), new.count("vectors")), (1, 1.0));
    new.maintain();
    assert_eq!(new.count("vectors"), 2.0);
}

#[test]
fn a_loaded_index_gains_the_first_vectors_whoever_makes_them() {
    let mut maker = Rig::new();
    import_notes(&mut maker, 0..200);
    let (mut prompt, mut late) = (maker.second_process(), maker.second_process());
    for rig in [&mut maker, &mut prompt, &mut late] {
        assert_eq!(rig.count("vectors"), 0.0);
    }
    maker.host.embedder.replace(word_embedder("words", 64));
    while maker.step(true).did.is_some() {
        prompt.count("vectors");
    }
    for rig in [&mut maker.second_process(), &mut maker, &mut prompt, &mut late] {
        assert_eq!(rig.count("vectors"), 200.0);
    }
}

#[test]
fn an_abandoned_conversation_leaves_no_notes_behind() {
    let mut rig = Rig::new().without_episodes();
    rig.say("The next step is pricing a valve");
    assert!(rig.store_holds("pricing a valve"));
    rig.pass(91 * Timestamp::DAY);
    rig.maintain();
    assert!(!rig.store_holds("pricing a valve"));
}

/// A server that has an embedder and nothing to do, and another process on its store.
fn idle_server() -> (Rig, Rig) {
    let mut server = Rig::new();
    server.host.embedder.replace(word_embedder("words", 64));
    server.store("green canoe");
    server.maintain();
    let other = server.second_process();
    (server, other)
}

fn import_notes(rig: &mut Rig, numbers: std::ops::Range<u32>) {
    rig.import(numbers.map(|number| json!({"text": format!("note {number}")}))).unwrap();
}

#[test]
fn upkeep_waits_while_another_process_imports_and_turns_do_not() {
    let (mut server, mut other) = idle_server();
    for first in (0..120).step_by(40) {
        import_notes(&mut other, first..first + 40);
    }
    let progress = server.step(false);
    assert!(progress.did.is_none() && progress.held && progress.wait_ms < Some(10), "{progress:?}");
    assert_eq!(server.recall("119")[0], "note 119");

    server.reset(&[user("Remember that I keep bees on the roof."), assistant("PromptLog.")]);
    while server.step(false).did.is_some() {}
    assert!(server.texts().iter().any(|text| text.contains("bees")));
    assert!(server.count("vectors") < 10.0);

    server.pass(Timestamp::SECOND);
    while server.step(false).did.is_some() {}
    assert!(server.count("vectors") > 120.0 && !server.step(false).held);
}

#[test]
fn upkeep_waits_for_neither_a_few_writes_nor_its_own_import_nor_in_a_flush() {
    let (mut server, mut other) = idle_server();
    import_notes(&mut other, 0..20);
    assert!(server.step(false).did.is_some());
    import_notes(&mut server, 20..200);
    assert!(server.step(false).did.is_some());
    import_notes(&mut other, 200..400);
    assert!(server.step(false).did.is_none());
    server.maintain();
    assert_eq!(server.count("vectors"), 401.0);
}

#[test]
fn upkeep_does_not_wait_for_ever() {
    let (mut server, other) = idle_server();
    let writes: Vec<_> = (0..100).map(|number| Write { key: format!("probe/{number}"), value: None }).collect();
    import_notes(&mut server, 0..20);
    let waited = (0..10_000).position(|_| {
        crate::Host::commit(&*other.host, &[], &writes, false).unwrap();
        server.pass(Timestamp::SECOND / 4);
        server.step(false).did.is_some()
    });
    assert_eq!(waited, Some(10 * 60 * 4));
}
