//! Both kinds of forgetting follow a fact into what was said.

use super::*;
use crate::api::Value;

const TOLD: &str = "I am allergic to kumquats. Is the bakery open at six?";

/// A fact that was said, echoed at once, echoed in a later conversation, and asked for.
fn with_echoes() -> (Rig, String) {
    let mut rig = Rig::new();
    rig.converse(&[(TOLD, "Noted, no kumquats for you. Six is early!")]);
    rig.converse(&[("Suggest a dessert?", "Skip the kumquat tart. A pear crumble would do.")]);
    rig.converse(&[("Which fruit makes me ill?", "Kumquats do."), ("My son is allergic to pollen", "Poor boy.")]);
    let id = rig.list().into_iter().find(|fact| fact.content.contains("kumquats")).unwrap().id;
    (rig, id)
}

fn mentions(texts: &[String], word: &str) -> bool {
    texts.iter().any(|text| text.to_lowercase().contains(word))
}

#[test]
fn a_hard_delete_takes_the_source_and_every_echo_and_leaves_the_rest() {
    let (mut rig, id) = with_echoes();
    let mut other = rig.second_process();
    other.recalled("kumquats");
    rig.forget(&id, true).unwrap();
    rig.maintain();
    assert!(!rig.store_holds("umquat"));
    let left = rig.transcript();
    assert!(
        ["bakery open", "six is early", "pear crumble", "pollen"].iter().all(|words| mentions(&left, words)),
        "{left:?}"
    );
    for process in [&mut other, &mut rig.second_process()] {
        assert_eq!(process.recalled("kumquats"), "");
        assert!(process.recalled("bakery").contains("[…] Is the bakery open at six?"));
    }
}

#[test]
fn a_soft_delete_hides_the_same_and_an_undo_brings_it_back() {
    let (mut rig, id) = with_echoes();
    let before = rig.transcript();
    rig.forget(&id, false).unwrap();
    assert!(!mentions(&rig.transcript(), "kumquat"));
    assert_eq!(rig.recalled("kumquats"), "");
    assert!(!rig.prompt("What am I allergic to?").context.contains("umquat"));
    rig.undo_latest(None);
    assert_eq!(rig.transcript(), before);
    rig.forget(&id, false).unwrap();
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("umquat"));
}

#[test]
fn two_soft_deletes_in_one_passage_are_undone_in_any_order() {
    let mut rig = Rig::new();
    rig.converse(&[("I live in Leeds. I am allergic to kumquats.", "Noted.")]);
    let facts = rig.list();
    facts.iter().for_each(|fact| _ = rig.forget(&fact.id, false).unwrap());
    let [leeds, kumquats] =
        ["Leeds", "kumquats"].map(|word| facts.iter().find(|it| it.content.contains(word)).unwrap());
    rig.undo_latest(Some(&leeds.id));
    assert_eq!(rig.transcript()[0], "I live in Leeds. […]");
    rig.undo_latest(Some(&kumquats.id));
    assert_eq!(rig.transcript()[0], "I live in Leeds. I am allergic to kumquats.");
}

#[test]
fn a_fact_in_the_assistants_own_words_takes_the_message_that_it_came_from() {
    let mut rig = Rig::new();
    rig.chat("How do I oil a locker hinge?", "Use a drop of graphite.");
    let id = rig.store("User's gym locker number is 4471").id;
    rig.chat("jot down that 4471 is the locker I got", "Done: 4471.");
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("4471 ") && !rig.store_holds(": 4471"));
    assert!(mentions(&rig.transcript(), "locker hinge"));
}

#[test]
fn a_chinese_fact_takes_its_echo_and_leaves_a_sibling() {
    let mut rig = Rig::new();
    rig.converse(&[("我住在杭州。周末想去爬山。", "好的，杭州很美。爬山记得带水。"), ("我姐姐住在北京", "知道了。")]);
    let id = rig.list().into_iter().find(|fact| fact.content.contains("杭州")).unwrap().id;
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("杭州"));
    let left = rig.transcript();
    assert!(mentions(&left, "周末想去爬山") && mentions(&left, "记得带水") && mentions(&left, "北京"), "{left:?}");
}

#[test]
fn a_short_fact_does_not_take_other_remarks_with_its_word() {
    let mut rig = Rig::new();
    rig.converse(&[("The dog next door barks all night, what can be done?", "Ask its owner to keep the dog in.")]);
    rig.pass(Timestamp::DAY);
    let id = rig.store("I have a dog").id;
    let before = rig.transcript();
    rig.forget(&id, true).unwrap();
    assert_eq!(rig.transcript(), before);
}

#[test]
fn the_turn_that_forgets_does_not_bring_the_words_back() {
    let (mut rig, id) = with_echoes();
    rig.chat("Please forget the thing about kumquats", "Do you want it erased for good?");
    rig.forget(&id, true).unwrap();
    rig.chat("yes", "I have deleted the note on kumquats. Anything else?");
    assert!(!rig.store_holds("umquat"));
    rig.chat("Where do kumquats grow?", "In warm places.");
    assert!(mentions(&rig.transcript(), "kumquats grow"));
}

#[test]
fn forgetting_a_passage_takes_its_facts_and_one_undo_restores_both() {
    let (mut rig, _) = with_echoes();
    let facts = rig.texts();
    let before = rig.transcript();
    let id = rig.passage_id("bakery");
    rig.forget(&id, false).unwrap();
    assert!(!mentions(&rig.texts(), "kumquat") && !mentions(&rig.transcript(), "kumquat"));
    rig.undo_latest(None);
    assert_eq!(rig.texts(), facts);
    assert_eq!(rig.transcript(), before);
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("umquat") && !rig.store_holds("bakery"));
}

#[test]
fn a_shared_fact_is_followed_into_the_conversations_of_every_agent_that_reads_it() {
    let mut rig = Rig::new();
    let request = StoreRequest { scope: Some("global".into()), ..store_request("The boat is called Marguerite") };
    let id = rig.call(Engine::mymem_store, &request).unwrap().id;
    rig.caller = Caller::owner_of("coder");
    rig.chat("Name the branch after our vessel?", "I named it Marguerite.");
    rig.caller = guest("7");
    rig.chat("Who was Faust's love?", "That was Marguerite.");
    rig.caller = owner();
    rig.forget(&id, true).unwrap();
    assert!(!rig.store_holds("named it Marguerite") && rig.store_holds("That was Marguerite"));
}

#[test]
fn a_backup_loses_the_same_sentences_and_no_others() {
    let (mut rig, id) = with_echoes();
    let mut backup = Rig::new();
    backup.import(rig.export_all()).unwrap();
    rig.forget(&id, true).unwrap();
    let text = |(key, (value, _)): (&String, &(Value, u64))| match value {
        Value::Text(text) if key.starts_with("tombstone/") => Some(text.clone()),
        _ => None,
    };
    let tombstones: Vec<String> = rig.host.world.records.borrow().iter().filter_map(text).collect();
    let applied = backup.call(|engine, _, all: &Vec<String>| engine.apply_tombstones(all), &tombstones).unwrap();
    assert_eq!(applied.memories, 1);
    assert!(!backup.store_holds("umquat"));
    assert_eq!(backup.transcript(), rig.transcript());
}

#[test]
fn what_is_left_of_a_passage_is_embedded_anew() {
    let (mut rig, id) = with_echoes();
    rig.host.embedder.replace(word_embedder("words", 64));
    rig.maintain();
    let vectors = |rig: &Rig| -> Vec<Value> {
        rig.host
            .world
            .records
            .borrow()
            .iter()
            .filter(|(key, _)| key.starts_with("vector/"))
            .map(|it| it.1.0.clone())
            .collect()
    };
    let before = vectors(&rig);
    rig.forget(&id, true).unwrap();
    let kept = vectors(&rig).len();
    rig.maintain();
    assert_eq!(vectors(&rig).len(), kept + 3);
    assert_eq!(vectors(&rig).iter().filter(|vector| !before.contains(vector)).count(), 3);
}

/// What is left of a later reply once a fact has been erased.
fn later_reply(fact: &str, asked: &str, reply: &str) -> String {
    let mut rig = Rig::new();
    rig.converse(&[(fact, "OK.")]);
    let id = rig.list()[0].id.clone();
    rig.converse(&[(asked, reply)]);
    rig.converse(&[("Can Tobiah swim yet?", "No idea.")]);
    rig.forget(&id, true).unwrap();
    rig.transcript()[3].clone()
}

#[test]
fn an_echo_goes_in_chinese_in_code_and_though_the_user_says_the_word_later() {
    assert_eq!(later_reply("我对核桃过敏", "买什么点心？", "核桃酥不行。桂花糕可以。"), "[…]桂花糕可以。");
    assert_eq!(later_reply("My salary is 61,250", "A formula?", "pay = 61250\nprint(pay)"), "[…]\nprint(pay)");
    assert_eq!(later_reply("My son is called Tobiah", "A gift?", "Tobiah wants a kite. Or a drum."), "[…] Or a drum.");
}

#[test]
fn a_reply_that_shares_only_everyday_or_technical_words_stays() {
    for (fact, reply) in [
        ("I work at Quillon Labs", "It should work. Labs shed a lot."),
        ("I use Ansible for everything", "Use a playbook for everything. Run ansible twice."),
    ] {
        assert_eq!(later_reply(fact, "Any hints?", reply), reply);
    }
}

#[test]
fn a_stored_fact_that_keeps_one_word_of_its_turn_takes_that_sentence() {
    let mut rig = Rig::new();
    let id = rig.store("User was diagnosed with chronic gout by a specialist").id;
    rig.chat("so it turned out to be gout. What is a good film?", "Sorry about the gout. Try Paterson.");
    rig.forget(&id, true).unwrap();
    assert_eq!(rig.transcript(), ["[…] What is a good film?", "[…] Try Paterson."]);
}

#[test]
fn an_echo_goes_though_its_name_holds_a_particle_or_its_number_has_another_form() {
    assert_eq!(later_reply("我在成都工作", "周末去哪玩？", "成都有很多茶馆。完成工作再去。"), "[…]完成工作再去。");
    assert_eq!(later_reply("我平时弹吉他", "送点什么好？", "吉他弦不错。其他都行。"), "[…]其他都行。");
    for (fact, echo) in [
        ("My mobile is 415-555-0142", "tel:+14155550142"),
        ("My landline is 020 7946 0123", "Ring +442079460123."),
        ("My mobile is +8613912345678", "Ring 139-1234-5678."),
    ] {
        assert_eq!(later_reply(fact, "A footer?", &format!("Best wishes\n{echo}")), "Best wishes\n[…]");
    }
}

/// A turn in which the assistant stores a fact, and that fact's id.
fn with_twin(said: &str, stored: &str) -> (Rig, String) {
    let mut rig = Rig::new();
    let id = rig.store(stored).id;
    rig.chat(said, "Saved.");
    assert_eq!(rig.texts().len(), 2, "{said}");
    (rig, id)
}

#[test]
fn a_captured_twin_goes_with_a_stored_fact_and_leaves_no_word_in_the_notes() {
    for (said, stored, word) in [
        ("I have gout", "User was diagnosed with chronic gout by a specialist", "gout"),
        ("I take colchicine for my gout", "User has gout", "gout"),
        ("I won 52,750 at a raffle in Hull", "User got a prize of 52750 pounds", "52,750"),
        ("我有痛风了", "用户被医生诊断出慢性痛风", "痛风"),
    ] {
        let (mut rig, id) = with_twin(said, stored);
        let before = rig.texts();
        rig.forget(&id, false).unwrap();
        assert_eq!(rig.recalled(word), "");
        rig.undo_latest(None);
        assert_eq!(rig.texts(), before);
        rig.forget(&id, true).unwrap();
        assert!(!rig.store_holds(word), "{said}");
    }
}

#[test]
fn what_else_a_twin_says_is_kept() {
    let (mut rig, id) = with_twin("I have gout, and my sister lives in Porto", "User has gout");
    rig.forget(&id, false).unwrap();
    rig.undo_latest(None);
    rig.forget(&id, true).unwrap();
    assert_eq!(rig.texts(), ["my sister lives in Porto"]);
    assert!(!rig.store_holds("gout"));

    for (said, stored) in [
        ("My son Theo is allergic to shellfish", "User's son Theo is allergic to walnuts"),
        ("我儿子对海鲜过敏", "用户的儿子对核桃过敏"),
        ("My son Theo plays chess at school", "Theo was born in Ghent at dawn"),
        ("I am allergic to walnuts and shellfish", "User has an allergic reaction to walnuts"),
    ] {
        let (mut rig, id) = with_twin(said, stored);
        rig.forget(&id, true).unwrap();
        assert!(rig.engine.notices().unwrap().concat().contains("may say the same"));
        assert_eq!(rig.texts(), [said]);
    }
}

#[test]
fn the_other_clauses_of_a_sentence_outlive_both_kinds_of_delete() {
    for (said, stored, gone, left) in [
        ("Since the biopsy I sleep badly, and the fuse box is in the loft.", "User had a biopsy", "biopsy", "fuse box"),
        ("My pager is 212-555-0119 and my boss's is 212-555-0164", "Pager: (212) 555-0119", "0119", "212-555-0164"),
        ("I am owed 41,300 by the estate, but I rent a flat", "User is owed 41300 EUR", "41,300", "rent a flat"),
        ("我前年得过肺炎，周末爱去钓鱼。", "用户曾患肺炎", "肺炎", "钓鱼"),
    ] {
        let mut rig = Rig::new();
        let id = rig.store(stored).id;
        rig.chat(said, "Saved.");
        rig.forget(&id, false).unwrap();
        assert!(!mentions(&rig.transcript(), gone) && mentions(&rig.transcript(), left), "{said}");
        rig.undo_latest(None);
        assert_eq!(rig.transcript()[0], said);
        rig.forget(&id, true).unwrap();
        assert!(!rig.store_holds(&format!("{gone} ")) && !rig.store_holds(said), "{said}");
        assert!(!mentions(&rig.transcript(), gone) && rig.recalled(left).contains(left), "{said}");
        assert!(!mentions(&rig.texts(), gone), "{said}");
    }
}

#[test]
fn the_sentence_that_a_stored_fact_rewords_leaves_the_notes_for_the_handoff() {
    let mut rig = Rig::new();
    let id = rig.store("User was diagnosed with chronic gout by a specialist").id;
    rig.chat("We decided to stop the long hikes because of gout", "That is wise.");

    rig.forget(&id, true).unwrap();
    let records = rig.host.world.records.borrow();
    let notes: Vec<_> = records.iter().filter(|(key, _)| key.starts_with("conversation/")).collect();
    assert!(!notes.is_empty() && !format!("{notes:?}").contains("gout"));
}
