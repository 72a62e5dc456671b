//! Passages obey every rule that facts do.

use super::*;

#[test]
fn a_turn_is_found_as_soon_as_it_is_acknowledged_and_is_no_fact() {
    let mut rig = Rig::new();
    rig.turn(&[user(ASKED), assistant(ADVISED)]);
    assert!(rig.second_process().recalled(LATER).contains("The assistant said: Try the Casa Andorinha."));
    rig.maintain();
    assert_eq!(rig.list(), []);
    assert_eq!(rig.count("passages"), 2.0);
}

#[test]
fn a_turn_that_is_delivered_again_is_kept_once() {
    let mut rig = Rig::new();
    let long = format!("{ADVISED} {}", "The rooms are small. ".repeat(200));
    rig.turn(&[user(ASKED), assistant(&long)]);
    let kept = rig.count("passages");
    rig.turn(&[user(ASKED), assistant(&long)]);
    rig.reset(&[user(ASKED), assistant(&long)]);
    assert!(kept > 8.0);
    assert_eq!(rig.count("passages"), kept);
}

#[test]
fn no_other_audience_or_agent_finds_or_names_a_passage() {
    let mut rig = Rig::new();
    rig.converse(&[(ASKED, ADVISED)]);
    let id = rig.passage_id("Andorinha");
    for caller in [guest("7"), in_group(owner(), "-1"), Caller::owner_of("coder")] {
        rig.caller = caller;
        assert_eq!(rig.recalled(LATER), "");
        assert_eq!(rig.prompt(LATER).context, "");
        assert_eq!(rig.transcript(), [""; 0]);
        assert!(matches!(rig.show(&id), Err(Fault::NotFound(_))));
        assert!(matches!(rig.forget(&id, true), Err(Fault::NotFound(_))));
    }
}

#[test]
fn nothing_is_kept_when_it_is_switched_off_paused_or_incognito() {
    for config in [r#"{"episodes": {"enabled": false}}"#, r#"{"autoCapture": false}"#] {
        let mut rig = Rig::new();
        rig.engine.open(config).unwrap();
        rig.chat(ASKED, ADVISED);
        assert!(!rig.store_holds("Andorinha"), "{config}");
    }
    let mut rig = Rig::new();
    rig.caller.trigger = Some("incognito".into());
    rig.chat(ASKED, ADVISED);
    rig.caller.trigger = None;
    rig.call(Engine::on_command, &MessageRequest { text: "pause".into() }).unwrap();
    rig.chat(ASKED, ADVISED);
    assert!(!rig.store_holds("Andorinha") && !rig.store_holds("Lisbon"));
}

#[test]
fn secrets_private_spans_and_small_talk_are_left_out() {
    let mut rig = Rig::new();
    rig.chat("The router password is Heron-4471, so why does it drop out?", "Heron-4471 is fine. Move the router.");
    rig.chat("Off the record, is the Zagreb offer any good?", "The Zagreb offer is poor.");
    rig.chat("Draft a note to <private>Ysolde</private> about the fence", "Dear Ysolde, the fence leans.");
    rig.chat("thanks!", "NO_REPLY");
    assert!(["Heron-4471", "Zagreb", "Ysolde", "NO_REPLY", "thanks"].iter().all(|words| !rig.store_holds(words)));
    assert!(rig.recalled("router").contains("Move the router"));
}

#[test]
fn a_message_that_is_taken_back_is_hidden_at_once_and_then_erased() {
    let mut rig = Rig::new();
    rig.chat(ASKED, ADVISED);
    rig.chat("Is a rash from Tretinoin dangerous?", "A Tretinoin rash usually fades.");
    rig.pass(Timestamp::SECOND);
    rig.turn(&[user("Don't save that"), assistant("I won't.")]);
    assert_eq!(rig.recalled("Tretinoin"), "");
    rig.maintain();
    assert!(!rig.store_holds("Tretinoin"));
    assert_eq!(rig.transcript(), [ASKED, ADVISED]);
}

#[test]
fn a_guest_is_held_to_the_storage_budget() {
    let mut rig = Rig::new();
    rig.engine.open(r#"{"guests": {"storageKb": 1}}"#).unwrap();
    rig.caller = guest("7");
    (0..20).for_each(|number| rig.chat(&format!("How far is stop {number}?"), "It is a short walk from there."));
    assert!(rig.count("passages") < 10.0);
    assert!(rig.count("dropped: over the storage budget") > 0.0);
}

#[test]
fn passages_go_to_the_archive_and_come_back_whole_with_no_chat_call() {
    let mut rig = Rig::new();
    rig.host.archive.set(Some(true));
    let long = format!("{} The door code hangs behind the quince.", "The house has many rooms. ".repeat(15));
    rig.converse(&[(ASKED, ADVISED), ("Describe the farmhouse?", &long), ("And the barn?", "The barn leaks.")]);
    rig.script_chat(|_| panic!("no passage goes to the chat model"));
    rig.pass(2000 * Timestamp::DAY);
    rig.cool();
    assert!(!rig.host.world.objects.borrow().is_empty());
    assert!(rig.second_process().recalled("quince").contains("quince"));
    assert!(rig.transcript().contains(&long));
    let id = rig.passage_id("quince");
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("quince"));
    let objects = rig.host.world.objects.borrow();
    assert!(
        objects.values().filter_map(|it| crate::store::frame::unpack(it).ok()).all(|(_, it)| !it.contains("quince"))
    );
}

#[test]
fn a_retention_rule_can_name_the_episodes_and_leaves_their_facts() {
    let mut rig = Rig::new();
    let rules = r#"[{"category": "events", "afterDays": 1, "action": "erase"},
        {"collection": "episodes", "afterDays": 30, "action": "erase"}]"#;
    rig.engine.open(&format!(r#"{{"retention": {{"rules": {rules}}}}}"#)).unwrap();
    rig.converse(&[("I am allergic to peanuts", "Noted."), (ASKED, ADVISED)]);
    rig.pass(5 * Timestamp::DAY);
    rig.cool();
    assert!(rig.store_holds("Andorinha"));
    rig.pass(30 * Timestamp::DAY);
    rig.cool();
    assert!(!rig.store_holds("Andorinha"));
    assert_eq!(rig.texts(), ["I am allergic to peanuts"]);
}

#[test]
fn an_export_brings_the_conversations_to_another_store() {
    let mut rig = Rig::new();
    rig.converse(&[(ASKED, ADVISED)]);
    let lines = rig.export_all();
    let mut copy = Rig::new();
    assert_eq!(copy.import(&lines).unwrap().imported, 2);
    assert_eq!(copy.transcript(), [ASKED, ADVISED]);
    assert_eq!(copy.export_all(), lines);
}

#[test]
fn only_a_store_with_episodes_has_the_new_format() {
    let mut rig = Rig::new();
    rig.store("The kiln is gas fired");
    assert!(rig.store_holds(r#"{"version":1}"#));
    rig.chat(ASKED, ADVISED);
    assert!(rig.store_holds(r#"{"version":2}"#));
}

#[test]
fn a_whole_scope_moves_with_its_conversations_and_back() {
    let mut rig = Rig::new();
    rig.converse(&[(ASKED, ADVISED)]);
    let to = "agent:travel".to_owned();
    let request = MoveRequest {
        change: None,
        to,
        from: None,
        memory_ids: vec![],
        query: None,
        session: None,
        all: Some(true),
        dry_run: None,
    };
    rig.call(Engine::mymem_move, &request).unwrap();
    assert_eq!(rig.transcript(), [""; 0]);
    rig.caller = Caller::owner_of("travel");
    assert_eq!(rig.transcript(), [ASKED, ADVISED]);
    rig.caller = owner();
    rig.undo_latest(None);
    assert_eq!(rig.transcript(), [ASKED, ADVISED]);
}

#[test]
fn a_turn_reads_as_much_of_a_large_store_as_of_a_small_one() {
    let mut rig = Rig::new();
    let mut reads_after = |turns: usize| {
        (0..turns).for_each(|number| rig.chat(&format!("How far is stop {number}?"), "It is a short walk."));
        let mut fresh = rig.second_process();
        fresh.turn(&[user(&format!("And platform {turns}?")), assistant("Up the stairs.")]);
        fresh.host.reads.get()
    };
    assert_eq!(reads_after(5), reads_after(100));
}
