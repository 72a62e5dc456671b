//! The `/mymem` chat command.

use crate::Engine;
use crate::api::*;
use crate::testing::*;

fn command(rig: &mut Rig, text: &str) -> String {
    rig.call(Engine::on_command, &MessageRequest { text: text.into() }).unwrap().text
}

#[test]
fn the_owner_lists_questions_forgets_and_restores_in_either_language() {
    for (fact, question, [list, why, forget, undo], forgot) in [
        ("My dentist is Dr Okoro", "Who is my dentist?", ["list", "why", "forget", "undo"], "Forgot"),
        ("我的牙医是林医生", "我的牙医是谁？", ["列表", "为什么", "忘记", "撤销"], "已忘记"),
    ] {
        let mut rig = Rig::new();
        rig.say(fact);
        let listed = command(&mut rig, list);
        let (id, summary) = listed.split_once("  ").unwrap();
        assert_eq!(summary, fact);
        rig.prompt(question);
        rig.chat(question, fact);
        assert!(command(&mut rig, why).contains(&format!("“{fact}”")));
        assert!(command(&mut rig, &format!("{forget} {question}")).contains(id) && rig.texts() == [fact]);
        assert!(command(&mut rig, &format!("{forget} {id}")).starts_with(forgot) && rig.texts().is_empty());
        assert!(command(&mut rig, undo).contains(fact) && rig.texts() == [fact]);
        assert!(command(&mut rig, "nonsense").contains("/mymem why"));
    }
}

#[test]
fn nothing_said_during_a_pause_is_kept_even_when_a_reset_replays_it() {
    let (mut rig, history) = (Rig::new(), [user("We decided to sell the boat"), user("I keep bees")]);
    command(&mut rig, "pause");
    rig.turn(&history[..1]);
    assert!(command(&mut rig, "状态").contains("已暂停"));
    command(&mut rig, "resume");
    rig.turn(&history);
    rig.reset(&history);
    rig.maintain();
    assert!(rig.texts() == ["I keep bees"] && !rig.store_holds("boat"));
    assert!(command(&mut rig, "status").starts_with("Memories: 1\nCapture: on"));
}

#[test]
fn nobody_else_may_use_it_nor_the_owner_in_a_group() {
    for caller in [guest("1002"), in_group(owner(), "family")] {
        let mut rig = Rig::new();
        rig.caller = caller;
        rig.store("I keep bees");
        assert!(command(&mut rig, "list").starts_with("Only the owner"));
    }
}
