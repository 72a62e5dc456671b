//! What is kept of a conversation, with a chat model and without.

use super::answering;
use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;

const ENVELOPE: &str =
    "Sender (untrusted metadata):\n```json\n{\"label\":\"I always prefer tea\"}\n```\n\n[Tue 2031-03-04 09:10 UTC] ";

#[test]
fn one_cleaned_text_feeds_the_rules_and_the_model() {
    let mut rig = Rig::new();
    rig.say(&format!("{ENVELOPE}I keep bees."));
    rig.say(&format!("{ENVELOPE}我养蜜蜂。"));
    assert_eq!(rig.texts(), ["I keep bees.", "我养蜜蜂。"]);

    let mut rig = answering(json!([]));
    rig.say(&format!("{ENVELOPE}ok"));
    rig.say(&format!("{ENVELOPE}好的"));
    assert_eq!((rig.chat_calls(), rig.count("skipped: small talk")), (0, 2.0));
    rig.say(&format!("{ENVELOPE}I keep bees. My password is Tul1p-99"));
    let sent = &rig.host.chats.borrow()[0].prompt;
    assert!(sent.contains("I keep bees.") && !sent.contains("tea") && !sent.contains("Tul1p"), "{sent}");
    assert!(!rig.store_holds("Tul1p"));
}

#[test]
fn automated_turns_get_no_capture_no_recall_and_no_model_call() {
    for trigger in ["heartbeat", "cron", "subagent", "incognito", "system"] {
        let mut rig = answering(json!([]));
        rig.store("We debated moving the tide post to noon");
        rig.host.embedder.replace(Some(("none".into(), Box::new(|_| panic!("the embedder was called")))));
        rig.caller.trigger = Some(trigger.into());
        assert_eq!(rig.prompt("When did we move the tide post to?").context, "");
        rig.turn(&[user("I check the greenhouse fan daily")]);
        rig.reset(&[user("I check the greenhouse fan daily")]);
        assert!(!rig.store_holds("greenhouse"), "{trigger}");
    }
}

#[test]
fn only_a_cron_job_that_the_owner_lists_recalls_and_none_is_captured() {
    for (job, sender, recalls) in [("tides", None, true), ("tide", None, false), ("tides", Some("1002"), false)] {
        let mut rig = Rig::new();
        rig.engine.open(r#"{"autoRecallCronJobs": ["tides"]}"#).unwrap();
        rig.store("The tide table goes out in metres");
        (rig.caller.owner, rig.caller.sender) = (false, sender.map(Into::into));
        (rig.caller.trigger, rig.caller.session) = (Some("cron".into()), Some(format!("agent:main:cron:{job}:run:1")));
        assert_eq!(rig.prompt(&format!("[cron:{job} Daily] Post the tide table")).context.contains("metres"), recalls);
        assert_eq!(rig.recall("tide table").len(), usize::from(recalls));
        rig.turn(&[user("I check the greenhouse fan daily")]);
        assert!(!rig.store_holds("greenhouse"));
    }
}

#[test]
fn what_was_injected_or_said_by_the_assistant_is_never_captured() {
    for (known, new) in [("I own a green canoe", "I also play the oboe"), ("我有一条绿色的独木舟", "我还会吹双簧管")]
    {
        let mut rig = Rig::new();
        let id = rig.store(known).id;
        let injected = rig.prompt(known).context;
        assert!(injected.contains(known));
        rig.chat(&format!("{injected}\n\n{new}"), &format!("{known}. I love lentils. 我喜欢扁豆。"));
        assert_eq!(rig.texts().len(), 2);
        assert!(rig.texts().contains(&new.to_owned()));
        assert!(rig.show(&id).unwrap().memory.figures.contains(&("support".into(), 0.0)));
    }
}

#[test]
fn a_models_memory_needs_a_quote_from_the_user() {
    let mut rig = answering(json!([
        {"summary": "User keeps three hives", "content": "User keeps three hives behind the shed", "category": "Profile", "quote": "three hives"},
        {"summary": "User loves lentils", "quote": "You probably love lentils"},
        {"summary": "User is rich", "quote": "I am rich"},
        {"summary": "User is tall"},
        {"summary": "User's key is sk-abcdefghijklmnop1234", "quote": "hives"},
        "not an object",
    ])).without_episodes();
    rig.chat("Ideas for dinner? There are three hives behind my shed.", "You probably love lentils.");
    let [kept] = &rig.list()[..] else { panic!("{:?}", rig.texts()) };
    assert_eq!(
        (&*kept.summary, kept.category, kept.source.quote.as_deref()),
        ("User keeps three hives", Category::Profile, Some("three hives"))
    );
    assert!(!rig.store_holds("Ideas for dinner"));
}

#[test]
fn each_message_is_processed_once_across_restarts_and_compaction() {
    let history = [user("I keep bees"), assistant("Nice."), user("我会吹双簧管"), assistant("真棒。")];
    let mut rig = Rig::new();
    rig.turn(&history[..2]);
    rig.turn(&history);
    let mut rig = rig.second_process();
    rig.turn(&history);
    rig.turn(&history[2..]);
    rig.reset(&history.map(|message| Message { id: Some("given only now".into()), ..message }));
    rig.maintain();
    assert_eq!((rig.count("turns"), rig.count("captured"), rig.count("repeats")), (2.0, 2.0, 0.0));
}

#[test]
fn turns_share_one_model_call_and_a_long_conversation_is_cut_into_several() {
    let mut rig = answering(json!([])).without_episodes();
    for number in 0..5 {
        rig.turn(&[user(&format!("Tell me about valve {number}")), assistant("Certainly.")]);
        assert_eq!(rig.step(false).did, None);
    }
    rig.pass(3 * Timestamp::MINUTE);
    while rig.step(false).did.is_some() {}
    assert_eq!((rig.count("chat calls"), rig.count("chat input tokens")), (1.0, 100.0));

    let sentences: Vec<_> = (0..1200).map(|number| format!("Valve {number} leaks.")).collect();
    rig.say(&sentences.join(" "));
    let chats = rig.host.chats.borrow();
    assert!(chats.len() > 3 && chats.iter().all(|request| request.prompt.len() < 9000));
    assert!(
        sentences.iter().all(|sentence| chats.iter().filter(|request| request.prompt.contains(sentence)).count() == 1)
    );
}

#[test]
fn a_relative_date_counts_from_the_messages_time_and_zone() {
    for said in ["The parcel comes tomorrow", "快递明天到"] {
        let mut rig = Rig::new();
        rig.caller.zone = Some("America/Chicago".into());
        rig.turn(&[Message { at: Some("2031-03-05T05:30:00Z".into()), ..user(said) }]);
        rig.pass(3 * Timestamp::DAY);
        rig.maintain();
        assert_eq!(rig.texts(), [said]);
        let context = rig.prompt(said).context;
        assert!(context.contains("2031-03-05"), "{context}");
    }
}

#[test]
fn an_explicit_save_needs_no_model() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Err(Fault::Unavailable("down".into())));
    assert_eq!(rig.store("Locker 48 is mine").action, Action::Created);
    assert_eq!((rig.recall("locker"), rig.chat_calls()), (vec!["Locker 48 is mine".to_owned()], 0));
}

#[test]
fn a_models_advice_counts_only_for_a_memory_it_was_shown_and_never_hides_a_detail() {
    for (relation, known_is_shown, summary, expected) in [
        ("replaces", true, "User drives a blue van", &["User drives a blue van"][..]),
        ("replaces", false, "User drives a blue van", &["User drives a blue van", "User drives a red hatchback"]),
        ("delete", true, "User drives a blue van", &["User drives a blue van", "User drives a red hatchback"]),
        ("same", true, "User's car is a red hatchback", &["User drives a red hatchback"]),
        (
            "same",
            true,
            "User drives 2 red hatchbacks",
            &["User drives 2 red hatchbacks", "User drives a red hatchback"],
        ),
        ("same", true, "Ana drives a red Volvo", &["Ana drives a red Volvo", "User drives a red hatchback"]),
        ("refines", true, "It has a towbar", &["User drives a red hatchback\nIt has a towbar"]),
    ] {
        let mut rig = Rig::new();
        let request =
            StoreRequest { category: Some(Category::Entities), ..store_request("User drives a red hatchback") };
        let id = rig.call(Engine::mymem_store, &request).unwrap().id;
        rig.caller.session = Some("later".into());
        let said = if known_is_shown { "About what I drive: news" } else { "Some news" };
        let memory =
            json!({"summary": summary, "category": "entities", "quote": "news", "known": id, "relation": relation});
        rig.script_chat(move |_| Ok(json!({"memories": [memory]}).to_string()));
        rig.say(said);
        assert_eq!(rig.texts(), expected, "{relation}");
    }
}

#[test]
fn the_third_time_makes_a_request_a_preference() {
    for (request, kept) in [
        ("Use metric units please.", "I often ask: Use metric units please."),
        ("请用表格。", "我经常要求：请用表格。"),
    ] {
        let mut rig = Rig::new();
        for times in 1..=4 {
            rig.say(&format!("{request} How far is it?"));
            assert_eq!(rig.texts(), &[kept][..usize::from(times >= 3)]);
        }
    }
}

#[test]
fn a_failed_tool_call_and_its_fix_become_a_case() {
    let mut rig = Rig::new();
    let failure = |error: &str, fix: Option<&str>| ToolError {
        tool: Some("exec".into()),
        error: error.into(),
        fix: fix.map(Into::into),
    };
    let tool_errors = vec![
        failure("port 80 is in use", Some("serve --port 8080 --api-key=sk-abcdefghijklmnop1234")),
        failure("unsolved", None),
    ];
    let request = TurnRequest {
        messages: vec![user("Start the server"), assistant("Done.")],
        success: Some(true),
        tool_errors,
        recalled: vec![],
    };
    rig.call(Engine::on_turn_end, &request).unwrap();
    rig.maintain();
    let [case] = &rig.list()[..] else { panic!("{:?}", rig.texts()) };
    assert!(
        case.category == Category::Cases && case.content.contains("port 80 is in use") && case.content.contains("8080")
    );
    assert!(!rig.store_holds("abcdefgh"));

    let messages = vec![user("部署失败了"), assistant("原因是磁盘已满，清理后解决了。")];
    rig.call(
        Engine::on_reset,
        &ResetRequest { reason: ResetReason::New, messages, tool_errors: vec![failure("ENOSPC", None)] },
    )
    .unwrap();
    rig.maintain();
    assert_eq!(rig.recall("ENOSPC")[0], "调用 exec 失败：ENOSPC。解决办法：原因是磁盘已满，清理后解决了。");
}
