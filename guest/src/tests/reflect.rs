//! Reflections and handoffs.

use crate::Engine;
use crate::api::*;
use crate::testing::*;
use serde_json::json;

fn planning() -> [Message; 3] {
    [
        user("Help me plan the irrigation. Let's go with drip lines."),
        assistant("```\nvalve open 06:00\n```"),
        user("还需要给北边的苗床询价。"),
    ]
}

fn latest_handoff(rig: &mut Rig) -> Result<HandoffFile> {
    let request =
        HandoffRequest { name: None, model: None, insights: vec![], state: vec![], open_loops: vec![], code: vec![] };
    rig.call(Engine::mmr_write, &request)
}

#[test]
fn the_handoff_is_there_at_once_and_for_the_first_turns_only() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Err(Fault::Unavailable("hanging".into())));
    rig.reset(&planning());
    rig.reset(&planning());
    rig.reset(&[]);
    assert_eq!((rig.chat_calls(), rig.count("reflection skipped: no turns to review")), (0, 2.0));
    for turn in 0..7 {
        let context = rig.prompt("Good morning").context;
        let is_whole =
            ["<mymem-handoff>", "drip lines", "苗床询价", "valve open 06:00"].iter().all(|part| context.contains(part));
        assert!(if turn < 5 { is_whole } else { context.is_empty() }, "turn {turn}: {context}");
        rig.say("Good morning");
    }
    assert_eq!(rig.count("reflections"), 0.0);
}

#[test]
fn a_conversation_about_something_else_gets_one_line_of_the_handoff() {
    let mut rig = Rig::new().without_episodes();
    rig.reset(&planning());
    rig.maintain();
    for unrelated in ["What is the capital of Peru?", "帮我写一首关于月亮的诗"] {
        let context = rig.prompt(unrelated).context;
        assert!(
            context.contains("苗床询价") && !context.contains("drip") && context.chars().count() < 160,
            "{context}"
        );
    }
    for related in ["Where were we?", "How long should the drip lines be?", "苗床多少钱"] {
        assert!(rig.prompt(related).context.contains("valve open 06:00"), "{related}");
    }
}

#[test]
fn a_reflection_is_grounded_stays_out_of_recall_and_returns_when_relevant() {
    let mut rig = Rig::new().without_episodes();
    let review = json!({
        "task": {"text": "Planning garden irrigation", "quote": "plan the irrigation"},
        "decisions": [{"text": "Drip lines were chosen for the slope", "quote": "go with drip lines"}, {"text": "Buy a tractor", "quote": "tractor"}],
        "lessons": [{"text": "Open valves before sunrise", "quote": "valve open 06:00"}],
        "preferences": [{"text": "Likes early starts", "quote": "valve open 06:00"}],
    });
    rig.script_chat(move |request| {
        Ok(if request.system.starts_with("You review") { review.to_string() } else { r#"{"memories": []}"#.into() })
    });
    rig.reset(&planning());
    rig.maintain();
    let handoff = latest_handoff(&mut rig).unwrap();
    assert_eq!(
        (handoff.model.as_deref(), &*handoff.insights[0]),
        (Some("scripted chat"), "Decided: Drip lines were chosen for the slope")
    );
    assert!(!rig.store_holds("tractor") && !rig.store_holds("early starts"));
    assert_eq!((rig.recall("drip lines slope"), rig.texts()), (vec![], vec!["Open valves before sunrise".to_owned()]));
    (0..5).for_each(|_| rig.say("hello"));
    assert_eq!(rig.prompt("What is the capital of Peru?").context, "");
    assert!(rig.prompt("Why drip lines on the slope?").context.contains("Decided: Drip lines were chosen"));
}

#[test]
fn a_reset_without_messages_uses_the_turns_seen_even_after_a_restart() {
    for restarts in [false, true] {
        let mut rig = Rig::new();
        rig.turn(&planning());
        rig.maintain();
        let mut rig = if restarts { rig.second_process() } else { rig };
        rig.reset(&[]);
        rig.maintain();
        let context = rig.prompt("Where were we?").context;
        assert!(context.contains("drip lines") && context.contains("苗床询价"), "{context}");
    }
}

#[test]
fn turns_from_before_an_earlier_reset_are_not_reviewed_again() {
    let mut rig = Rig::new();
    rig.reset(&planning());
    rig.pass(1000);
    rig.reset(&[&planning()[..], &[user("We decided to paint the shed")]].concat());
    rig.maintain();
    let handoff = latest_handoff(&mut rig).unwrap();
    assert_eq!(
        (&*handoff.name, handoff.insights),
        ("main.chat.v2", vec!["Decided: We decided to paint the shed".to_owned()])
    );
    let report = rig.call(Engine::mmr_verify, &ChainRequest { files: vec![] }).unwrap();
    assert_eq!((report.status, report.checks.len()), (Health::Ok, 2));
}

#[test]
fn a_compaction_hands_off_and_leaves_the_conversation_open() {
    let mut rig = Rig::new();
    rig.turn(&planning());
    (0..6).for_each(|_| rig.say("go on"));
    rig.call(
        Engine::on_reset,
        &ResetRequest { reason: ResetReason::Compaction, messages: vec![], tool_errors: vec![] },
    )
    .unwrap();
    rig.maintain();
    assert!(rig.prompt("go on").context.contains("drip lines") && rig.count("reflections") == 0.0);
    rig.reset(&[]);
    rig.maintain();
    assert_eq!(rig.count("reflections"), 1.0);
}

#[test]
fn a_personal_fact_is_not_handed_to_an_unrelated_prompt() {
    let mut rig = Rig::new();
    rig.reset(&[user("I love the bees that I keep on the roof"), assistant("Lovely.")]);
    rig.maintain();
    assert_eq!(rig.prompt("What is the capital of Peru?").context, "");
    let context = rig.prompt("Where do I keep my bees?").context;
    assert!(context.contains("<mymem-reflection>") && context.contains("<mymem-memories>"), "{context}");
}

#[test]
fn a_reflection_does_not_repeat_a_fact_that_has_changed_since() {
    let mut rig = Rig::new();
    rig.reset(&[user("My favourite tea is oolong")]);
    rig.maintain();
    rig.say("My favourite tea is sencha");
    let context = rig.prompt("What is my favourite tea?").context;
    assert!(context.contains("sencha") && !context.contains("<mymem-reflection>"), "{context}");
}
