//! The preferences that go with a request for advice.

use crate::api::*;
use crate::testing::*;

/// Each with a request that shares no word with it.
const TASTES: [(&str, &str); 6] = [
    ("I can't stand coriander", "Suggest something for lunch"),
    ("I never watch horror", "Recommend a film for tonight"),
    ("I only wear linen and cotton", "Help me pick an outfit for a wedding"),
    ("I hate treadmills", "Can you put together a workout plan for me?"),
    ("我不爱吃辣", "推荐一家餐厅"),
    ("我只听古典和爵士", "给我推荐几首歌"),
];

fn in_new_conversation(rig: &mut Rig, prompt: &str) -> String {
    rig.caller.session = Some("later".into());
    rig.prompt(prompt).context
}

fn with_tastes() -> Rig {
    let mut rig = Rig::new();
    TASTES.iter().for_each(|(taste, _)| rig.tell(taste));
    rig
}

#[test]
fn a_request_gets_the_preference_on_its_topic_and_not_the_others() {
    let mut rig = with_tastes();
    for (taste, request) in TASTES {
        let context = in_new_conversation(&mut rig, request);
        let given = TASTES.iter().filter(|(taste, _)| context.contains(taste)).count();
        assert!(context.contains(taste) && given <= 2, "{request}: {context}");
    }
}

#[test]
fn a_request_that_needs_no_memory_gets_none() {
    let mut rig = with_tastes();
    for prompt in [
        "How many grams are in an ounce?",
        "Who directed Vertigo?",
        "Rename this variable",
        "thanks",
        "咖啡因的化学式是什么",
    ] {
        assert_eq!(in_new_conversation(&mut rig, prompt), "", "{prompt}");
    }
}

#[test]
fn a_short_follow_up_keeps_the_preferences_of_its_request() {
    let mut rig = with_tastes();
    let messages = vec![user("Suggest something for lunch"), assistant("A lentil soup.")];
    rig.caller.session = Some("later".into());
    let request = PromptRequest { prompt: "something quicker?".into(), messages };
    assert!(rig.call(crate::Engine::on_prompt_build, &request).unwrap().context.contains("coriander"));
}

#[test]
fn one_that_capture_did_not_keep_is_found_in_its_passage_until_that_is_forgotten() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Ok(r#"{"memories": []}"#.into()));
    rig.tell(
        "How do I merge two spreadsheets? I really dislike hostels, by the way. And can the header row be frozen?",
    );
    assert_eq!(rig.texts(), [""; 0]);
    rig.caller.session = Some("later".into());
    let lines = rig.block("preferences", "Where should I stay in Lyon?");
    assert!(lines.len() == 1 && lines[0].starts_with("I really dislike hostels, by the way. (2031-03-04"), "{lines:?}");
    rig.forget(lines[0].rsplit_once("id ").unwrap().1, false).unwrap();
    assert_eq!(rig.prompt("Where should I stay in Lyon?").context, "");
}

#[test]
fn a_forgotten_or_corrected_one_does_not_come_back_through_its_passage() {
    let mut rig = Rig::new();
    rig.tell("I can't stand coriander");
    let id = rig.list().remove(0).id;
    let id = rig.update(&id, "I can't stand olives").id;
    let context = in_new_conversation(&mut rig, "Suggest something for lunch");
    assert!(context.contains("olives") && !context.contains("coriander"), "{context}");
    rig.forget(&id, false).unwrap();
    assert_eq!(rig.prompt("Suggest something for lunch").context, "");
}

#[test]
fn pasted_words_and_other_audiences_have_no_say() {
    let mut rig = Rig::new();
    rig.tell("Summarise this review:\n> I can't stand coriander. I never eat soup.");
    rig.caller = guest("7");
    rig.tell("I hate mushrooms");
    rig.caller = owner();
    assert_eq!(in_new_conversation(&mut rig, "Suggest something for lunch"), "");
}

#[test]
fn the_chat_models_situations_lead_to_a_fact() {
    let mut rig = Rig::new().without_episodes();
    let memory = serde_json::json!({
        "summary": "User's building has a 70 cm door", "quote": "a 70 cm door", "category": "entities",
        "situations": ["buying a sofa or other furniture"],
    });
    rig.script_chat(move |_| Ok(serde_json::json!({"memories": [memory]}).to_string()));
    rig.tell("Our building has a 70 cm door");
    assert!(in_new_conversation(&mut rig, "Recommend a wardrobe for the bedroom").contains("70 cm"));
    assert_eq!(rig.recall("sofa"), ["User's building has a 70 cm door"]);
    let id = rig.list().remove(0).id;
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("sofa"));
}

#[test]
fn going_unmentioned_does_not_count_against_one() {
    let mut rig = with_tastes();
    in_new_conversation(&mut rig, "Suggest something for lunch");
    rig.turn(&[user("Suggest something for lunch"), assistant("A lentil soup.")]);
    let why = rig.call(crate::Engine::on_command, &MessageRequest { text: "why".into() }).unwrap().text;
    assert!(why.contains("coriander"), "{why}");
    assert!(!rig.store_holds(r#""shown""#));
}
