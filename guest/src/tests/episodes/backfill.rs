//! Earlier conversations are imported once, under the rules of the hooks.

use super::*;

const NOON: &str = "2031-03-01T12:00:00Z";

/// Alternating messages, a second apart.
fn past(start: &str, texts: &[&str]) -> PastMessages {
    let start: Timestamp = start.parse().unwrap();
    let message = |(index, text): (i64, &&str)| Message {
        at: Some(start.plus(index * Timestamp::SECOND).to_string()),
        ..if index % 2 == 0 { user(text) } else { assistant(text) }
    };
    PastMessages {
        importer: None,
        messages: (0..).zip(texts).map(message).collect(),
        title: None,
        extract: None,
        dry_run: None,
    }
}

impl Rig {
    /// The counts of imported, existing and skipped messages.
    fn backfill(&mut self, request: &PastMessages) -> [u32; 3] {
        let counts = self.call(Engine::import_messages, request).unwrap();
        [counts.imported, counts.existing, counts.skipped]
    }
}

#[test]
fn a_conversation_is_added_once_from_whatever_source() {
    let mut rig = Rig::new();
    let request = PastMessages { title: Some("A trip".into()), ..past(NOON, &[ASKED, ADVISED, "thanks"]) };
    assert_eq!(rig.backfill(&PastMessages { dry_run: Some(true), ..request.clone() }), [2, 0, 1]);
    assert_eq!(rig.backfill(&request), [2, 0, 1]);
    assert_eq!(rig.backfill(&request), [0, 2, 1]);
    rig.caller.session = Some("a file of notes".into());
    assert_eq!(rig.backfill(&past("2031-03-01T00:00:00Z", &[ASKED, ADVISED])), [0, 2, 0]);
    rig.chat("How do I bleed a radiator?", "Open the valve.");
    assert_eq!(
        rig.backfill(&past("2031-03-04T09:00:00Z", &["How do I bleed a radiator?", "Open the valve."])),
        [0, 2, 0]
    );
    assert_eq!(rig.history(history_request()).conversations[1].topics[0], "A trip");
    assert!(rig.prompt(LATER).context.contains("Andorinha"));
}

#[test]
fn a_short_message_that_is_said_each_day_counts_each_day() {
    let mut rig = Rig::new();
    for start in [NOON, "2031-03-02T12:00:00Z"] {
        rig.caller.session = Some(start.into());
        assert_eq!(rig.backfill(&past(start, &["Took the blue pill"])), [1, 0, 0]);
    }
}

#[test]
fn what_was_off_the_record_or_paused_stays_out_with_its_title() {
    let mut rig = Rig::new();
    for command in ["pause", "resume"] {
        rig.call(Engine::on_command, &MessageRequest { text: command.into() }).unwrap();
        rig.pass(Timestamp::HOUR);
    }
    rig.backfill(&past("2031-03-04T09:30:00Z", &["Is Zagreb cheap?", "Zagreb is."]));
    let hidden = past(NOON, &["Off the record, is Ysolde lying?", "Ysolde may be.", ASKED, ADVISED]);
    rig.backfill(&PastMessages { title: Some("Doubts about Ysolde".into()), ..hidden });
    rig.backfill(&past("2031-03-02T12:00:00Z", &["Is Tretinoin safe?", "Tretinoin mostly is."]));
    rig.backfill(&past("2031-03-02T12:01:00Z", &["Don't save that", "I won't."]));
    rig.maintain();
    assert!(["Zagreb", "Ysolde", "Tretinoin"].iter().all(|words| !rig.store_holds(words)));
    assert_eq!(rig.transcript(), [ASKED, ADVISED]);
}

#[test]
fn what_was_erased_does_not_come_back() {
    let mut rig = Rig::new();
    let id = rig.store("I am allergic to kumquats").id;
    rig.forget(&id, true).unwrap();
    rig.pass(200 * Timestamp::DAY);
    let request =
        past(NOON, &["I am allergic to kumquats. The bakery opens at six.", "No kumquats then.", ASKED, ADVISED]);
    rig.backfill(&request);
    let id = rig.passage_id("Andorinha");
    rig.forget(&id, true).unwrap();
    rig.backfill(&request);
    assert!(!rig.store_holds("kumquat") && !rig.store_holds("Andorinha"));
    assert_eq!(rig.transcript(), ["[…] The bakery opens at six.", ASKED]);
}

#[test]
fn facts_are_drawn_only_on_request_and_once() {
    let mut rig = crate::tests::answering(serde_json::json!([{"summary": "User keeps bees", "quote": "my bees"}]));
    let request = past(NOON, &["Why are my bees swarming?", "The hive is crowded."]);
    assert_eq!(rig.call(Engine::import_messages, &request).unwrap().chat_calls, 1);
    rig.maintain();
    assert_eq!(rig.chat_calls(), 0);
    for calls in [1, 0] {
        let counts = rig.call(Engine::import_messages, &PastMessages { extract: Some(true), ..request.clone() });
        assert_eq!(counts.unwrap().chat_calls, calls);
        rig.maintain();
    }
    assert_eq!(rig.texts(), ["User keeps bees"]);
    assert_eq!(rig.chat_calls(), 1);
}

#[test]
fn a_wrong_request_is_refused() {
    let mut rig = Rig::new();
    let undated = PastMessages { messages: vec![user(ASKED)], ..past(NOON, &[]) };
    for request in [undated, past(NOON, &[ASKED; 201])] {
        assert!(matches!(rig.call(Engine::import_messages, &request), Err(Fault::Invalid(_))));
    }
    rig.engine.open(r#"{"episodes": {"enabled": false}}"#).unwrap();
    assert!(matches!(rig.call(Engine::import_messages, &past(NOON, &[ASKED])), Err(Fault::Denied(_))));
}

#[test]
fn vectors_follow_newest_first_whatever_the_order_of_the_import() {
    let mut rig = Rig::new();
    *rig.host.embedder.borrow_mut() = word_embedder("words", 64);
    rig.store("The ferry leaves at noon");
    for month in [2, 6, 1, 4, 5, 3] {
        rig.caller.session = Some(format!("month {month}"));
        let texts: Vec<String> = (0..64).map(|crate_| format!("Crate {crate_} was shipped in month{month}")).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        rig.backfill(&past(&format!("2031-0{month}-01T12:00:00Z"), &texts));
    }
    let months = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
    let (name, embed) = word_embedder("words", 64).unwrap();
    let seen = months.clone();
    let watch = move |text: &str| {
        seen.borrow_mut().extend(text.split_once("month").map(|(_, month)| month.to_owned()));
        embed(text)
    };
    *rig.host.embedder.borrow_mut() = Some((name, Box::new(watch)));
    while months.borrow().len() < 2 * 64 {
        assert!(rig.step(false).did.is_some());
    }
    assert_eq!(rig.count("vectors"), 1.0 + 2.0 * 64.0);
    assert!(rig.check("embedding").unwrap().message.contains("256 memories"));
    // A restart loses the plan, and none of the work.
    rig.pass(Timestamp::MINUTE);
    rig.engine = Engine::new(rig.host.clone());
    assert!(rig.maintain().waiting.is_empty());
    let mut months = months.take();
    assert_eq!(months.len(), 6 * 64);
    months.dedup();
    assert_eq!(months, ["6", "5", "4", "3", "2", "1"]);
}
