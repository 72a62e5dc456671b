//! Utility, corrections, exploration, scenes and patterns.

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;

fn injected(rig: &mut Rig, prompt: &str) -> Vec<String> {
    rig.prompt(prompt).memories.into_iter().map(|memory| memory.id).collect()
}

fn scenes(rig: &mut Rig) -> Vec<Scene> {
    rig.call(Engine::mymem_scenes, &StatsRequest { scope: None }).unwrap().scenes
}

#[test]
fn a_memory_that_replies_draw_on_rises_unless_learning_is_off() {
    for (config, learns) in [("{}", true), (r#"{"learningMemory": {"enabled": false}}"#, false)] {
        let mut rig = Rig::new();
        rig.engine.open(config).unwrap();
        rig.store("My kiln manual lives upstairs");
        rig.pass(Timestamp::DAY);
        rig.store("My kiln gloves look worn");
        let second = rig.recall("kiln").remove(1);
        for _ in 0..4 {
            rig.prompt("What about my kiln?");
            rig.chat("What about my kiln?", &second);
        }
        assert_eq!(rig.recall("kiln")[0] == second, learns);
    }
}

#[test]
fn a_recall_writes_nothing() {
    let mut rig = Rig::new();
    rig.store("My kiln is gas-fired");
    let before = rig.host.world.records.borrow().clone();
    for number in 0..500 {
        rig.caller.session = Some(number.to_string());
        assert_eq!((rig.recall("kiln").len(), injected(&mut rig, "How is my kiln fired?").len()), (1, 1));
    }
    assert_eq!(*rig.host.world.records.borrow(), before);
}

#[test]
fn a_corrected_memory_stops_being_injected_until_it_is_confirmed() {
    for (fact, question, correction) in [
        ("My dentist is Dr Okoro", "Who is my dentist?", "No, that's wrong."),
        ("我的牙医是林医生", "我的牙医是谁？", "不对，你记错了"),
    ] {
        for has_message_hook in [true, false] {
            let mut rig = Rig::new();
            let id = rig.store(fact).id;
            assert_eq!(injected(&mut rig, question), [id.as_str()]);
            rig.chat(question, fact);
            if has_message_hook {
                rig.call(Engine::on_message, &MessageRequest { text: correction.into() }).unwrap();
                assert_eq!(injected(&mut rig, question), [""; 0]);
            }
            rig.chat(correction, "Sorry.");
            assert!(rig.show(&id).unwrap().memory.figures.contains(&("wrong".into(), 1.0)));
            assert_eq!(injected(&mut rig, question), [""; 0]);
            assert_eq!(rig.recall(question)[0], fact);
            assert_eq!(rig.store(fact).action, Action::Supported);
            assert_eq!(injected(&mut rig, question), [id]);
        }
    }
}

#[test]
fn a_reply_that_was_wrong_for_other_reasons_does_not_silence_a_memory() {
    let mut rig = Rig::new();
    rig.store("My dentist is Dr Okoro");
    rig.prompt("Write a haiku about my dentist");
    rig.chat("Write a haiku about my dentist", "Bright lamp overhead.");
    rig.chat("That's wrong, a haiku has three lines", "Sorry.");
    assert_eq!(injected(&mut rig, "Who is my dentist?").len(), 1);
}

#[test]
fn an_unproven_runner_up_appears_now_and_then_in_the_last_place() {
    let mut rig = Rig::new();
    rig.engine.open(r#"{"autoRecallMaxItems": 2}"#).unwrap();
    rig.store("My glaze recipe uses feldspar");
    rig.store("My glaze recipe needs sieving");
    for _ in 0..3 {
        rig.prompt("What is my glaze recipe?");
        rig.chat("What is my glaze recipe?", "It uses feldspar and needs sieving.");
    }
    let newcomer = rig.store("Crawling spoils my glaze recipe").id;
    let places: Vec<_> = (0..300)
        .filter_map(|_| injected(&mut rig, "What is my glaze recipe?").iter().position(|id| *id == newcomer))
        .collect();
    assert!((10..60).contains(&places.len()) && places.iter().all(|place| *place == 1), "{places:?}");
}

#[test]
fn a_scene_gathers_its_subject_and_brings_its_key_members_along() {
    for (facts, question) in [
        (
            ["Marta runs the pottery class", "Marta drinks only rooibos", "Gave Marta a lift on rainy days"],
            "Which class does Marta run?",
        ),
        (["小林负责灌溉系统", "小林只喝红茶", "小林住在河对岸"], "小林负责什么系统？"),
    ] {
        let mut rig = Rig::new();
        rig.script_chat(|_| Ok(r#"{"summary": "A close colleague"}"#.into()));
        let ids = facts.map(|fact| rig.store(fact).id);
        rig.store("The kiln is gas-fired");
        rig.maintain();
        let [scene] = &scenes(&mut rig)[..] else { panic!("{:?}", scenes(&mut rig)) };
        assert_eq!((scene.members.len(), &*scene.summary), (3, "A close colleague"));
        let context = rig.prompt(question).context;
        assert!(facts.iter().all(|fact| context.contains(fact)) && context.contains("A close colleague"), "{context}");
        rig.forget(&ids[1], false).unwrap();
        assert!(!rig.prompt(question).context.contains("colleague"));
        rig.forget(&ids[1], true).unwrap();
        assert!(!rig.store_holds("colleague"));
    }
}

#[test]
fn imported_notes_form_a_scene_on_request_or_with_a_new_memory_and_lines_of_talk_never_do() {
    for is_requested in [true, false] {
        let mut rig = Rig::new();
        let notes = ["Marta runs the pottery class", "Marta drinks only rooibos", "Marta keeps geese"];
        rig.import(notes.map(|text| serde_json::json!({"text": text}))).unwrap();
        rig.import([r#"{"text": "Marta is here, hello!", "speaker": "Ana"}"#]).unwrap();
        rig.maintain();
        assert_eq!(scenes(&mut rig).len(), 0);
        if is_requested {
            rig.call(Engine::mymem_compact, &StatsRequest { scope: None }).unwrap();
        } else {
            rig.store("Marta rides a tandem");
            rig.maintain();
        }
        assert_eq!(scenes(&mut rig)[0].members.len(), if is_requested { 3 } else { 4 });
    }
}

#[test]
fn similar_cases_become_one_pattern_which_forgetting_follows() {
    let english = ["north", "south", "east", "west"]
        .map(|bed| format!("The {bed} pump stalled on an airlock; fixed by bleeding the line"));
    let chinese = ["北", "南", "东", "西"].map(|bed| format!("{bed}边的水泵因为气堵停转，排气之后解决了"));
    for (cases, answer) in [
        (english.clone(), None),
        (chinese, Some("not json")),
        (english, Some(r#"{"summary": "Bleed the line first"}"#)),
    ] {
        let mut rig = Rig::new();
        answer.inspect(|answer| {
            rig.script_chat({
                let answer = answer.to_string();
                move |_| Ok(answer.clone())
            })
        });
        rig.store("The printer jammed; fixed by drying the paper");
        let mut ids = Vec::new();
        for case in &cases {
            ids.push(rig.store(case).id);
            rig.pass(Timestamp::DAY);
            rig.maintain();
        }
        let patterns: Vec<_> = rig.list().into_iter().filter(|memory| memory.category == Category::Patterns).collect();
        let [pattern] = &patterns[..] else { panic!("{patterns:?}") };
        assert_eq!((&pattern.members, &*pattern.source.origin, &*pattern.layer), (&ids, "derived", "reflection"));
        assert_eq!(pattern.content.contains(&cases[3]), answer.is_none_or(|answer| !answer.contains("summary")));
        rig.forget(&ids[3], true).unwrap();
        rig.maintain();
        assert!(rig.texts().len() == 4 && !rig.store_holds(&cases[3]) && !rig.store_holds("Bleed"));
    }
}
