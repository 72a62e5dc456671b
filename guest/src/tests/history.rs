//! The record of what went with each prompt.

use crate::Engine;
use crate::Host;
use crate::api::*;
use crate::model::{Audience, Namespace, Timestamp};
use crate::store::keys;
use crate::testing::*;

const QUESTION: &str = "Remind me, when is my boiler serviced?";

fn furnished() -> (Rig, String) {
    let mut rig = Rig::new();
    let id = rig.store("My boiler is serviced every October").id;
    rig.maintain();
    (rig, id)
}

fn prompts(rig: &mut Rig) -> Vec<PastPrompt> {
    rig.call(Engine::mymem_prompts, &StatsRequest { scope: None }).unwrap().prompts
}

#[test]
fn a_prompt_writes_nothing_and_its_turn_stores_ids_but_no_words() {
    let (rig, id) = furnished();
    let mut rig = rig.without_episodes();
    let before = rig.host.world.records.borrow().clone();
    let injected = rig.prompt(QUESTION).context;
    assert!(*rig.host.world.records.borrow() == before);
    let own = prompts(&mut rig).remove(0);
    assert_eq!((own.words.as_deref(), &own.memories[0].memory.id), (Some(QUESTION), &id));
    assert_eq!(own.blocks, [("memories".to_owned(), injected.chars().count() as f64)]);

    rig.chat(QUESTION, "Every October.");
    let seen = prompts(&mut rig.second_process()).remove(0);
    assert_eq!((seen.id, seen.words, seen.memories[0].used), (own.id, None, true));
    assert!(!rig.store_holds("Remind me"));
    rig.pass(Timestamp::DAY);
    assert_eq!(prompts(&mut rig)[0].words, None);
}

#[test]
fn prompts_whose_turns_never_end_are_stored_by_background_work_up_to_the_limit() {
    let (mut rig, _) = furnished();
    for _ in 0..40 {
        rig.prompt(QUESTION);
    }
    while rig.step(false).did.is_some() {}
    assert!(prompts(&mut rig.second_process()).is_empty());
    rig.pass(Timestamp::MINUTE);
    assert!(rig.step(false).did.is_some() && rig.step(false).did.is_none());
    assert_eq!(prompts(&mut rig.second_process()).len(), 30);
}

#[test]
fn incognito_and_paused_chats_leave_no_entry() {
    let (mut rig, _) = furnished();
    rig.caller.trigger = Some("incognito".into());
    rig.prompt(QUESTION);
    rig.caller = owner();
    rig.call(Engine::on_command, &MessageRequest { text: "pause".into() }).unwrap();
    assert_eq!(rig.prompt(QUESTION).memories.len(), 1);
    rig.chat(QUESTION, "Every October.");
    assert!(prompts(&mut rig).is_empty() && !rig.store_holds("prompts/"));
}

#[test]
fn neither_an_erased_memory_nor_a_secret_shows() {
    let (mut rig, id) = furnished();
    for prompt in [QUESTION, "My key is sk-abcdefghijklmnopqrstuvwxyz012345"] {
        rig.pass(1);
        rig.prompt(prompt);
    }
    rig.second_process().forget(&id, true).unwrap();
    let shown = format!("{:?}", prompts(&mut rig));
    assert!(shown.contains("My key") && !shown.contains("boiler") && !shown.contains("abcdefgh"), "{shown}");
}

#[test]
fn not_relevant_counts_once_for_a_prompt_and_can_be_taken_back() {
    let (mut rig, id) = furnished();
    rig.prompt(QUESTION);
    let prompt_id = prompts(&mut rig).remove(0).id;
    for (irrelevant, count) in [(true, 1.0), (true, 1.0), (false, 0.0)] {
        let request = RateRequest { prompt_id: prompt_id.clone(), memory_id: id.clone(), irrelevant };
        rig.call(Engine::mymem_rate, &request).unwrap();
        assert!(rig.show(&id).unwrap().memory.figures.contains(&("irrelevant".into(), count)));
        assert_eq!(prompts(&mut rig.second_process())[0].memories[0].irrelevant, irrelevant);
    }
}

#[test]
fn a_record_of_format_1_is_read() {
    let (mut rig, id) = furnished();
    let record = format!(
        r#"[{{"id":"00000000000000a1","at":"2031-03-01T08:00:00Z","session":"s0",
            "memories":[{{"id":"{id}","used":true}}],"blocks":{{"memories":180}}}}]"#
    );
    let key = keys::prompts(Namespace::new("agent:main", Audience::Owner).key());
    rig.host.commit(&[], &[Write { key, value: Some(Value::Text(record)) }], false).unwrap();
    let read = prompts(&mut rig).remove(0);
    assert_eq!((&*read.at, read.memories[0].used, read.blocks[0].1), ("2031-03-01T08:00:00Z", true, 180.0));
}
