//! A request to forget a subject, which the assistant answers with no tool call.

use super::*;

const REQUEST: &str = "Forget what I said about the mortgage";

#[test]
fn a_clear_match_goes_the_assistant_is_told_and_one_undo_brings_it_back() {
    for (subject, first, second, other, request) in [
        ("mortgage", "My mortgage is with Northgate Bank.", "Can a mortgage be paused?", "I keep bees.", REQUEST),
        ("房贷", "我的房贷在北门银行。", "房贷可以暂停吗？", "我对芒果过敏。", "把我之前说的关于房贷的事忘掉"),
    ] {
        let mut rig = Rig::new();
        rig.converse(&[(&format!("{other} {first}"), "Noted."), (second, "Often.")]);
        let before = (rig.texts(), rig.transcript());
        let context = rig.prompt(request).context;
        assert_eq!(rig.prompt(request).context, context);
        let (notice, rest) = context.split_once("</mymem-forgotten>").unwrap();
        assert!(
            [first, second, "/mymem undo"].iter().all(|it| notice.contains(it)) && !rest.contains(subject),
            "{context}"
        );
        rig.chat(request, &format!("Forgotten: {first}"));
        assert_eq!(rig.texts(), [other]);
        assert!(!rig.transcript().concat().contains(subject) && rig.transcript().concat().contains(other));

        rig.undo_latest(None);
        assert_eq!(rig.texts(), before.0);
        assert!(rig.transcript().ends_with(&before.1));
    }
}

#[test]
fn the_message_just_before_is_hidden_and_not_erased_even_with_no_prompt_hook() {
    let mut rig = Rig::new();
    rig.say("My mortgage is with Northgate Bank");
    rig.say(REQUEST);
    assert!(rig.texts().is_empty() && !rig.recalled("mortgage").contains("Northgate"));
    rig.undo_latest(None);
    assert_eq!(rig.texts(), ["My mortgage is with Northgate Bank"]);
}

#[test]
fn words_that_gave_no_fact_go_too() {
    let mut rig = Rig::new();
    rig.converse(&[("Can a mortgage be paused?", "Often.")]);
    assert!(rig.prompt(REQUEST).context.contains("paused"));
    assert_eq!(rig.recalled("mortgage"), "");
    rig.undo_latest(None);
    assert!(rig.recalled("mortgage").contains("paused"));
}

#[test]
fn nothing_goes_without_a_clear_match_or_a_request_of_the_users_own() {
    for (prompt, is_told) in [
        ("Forget what I said about the boat", true),
        ("Please delete my locker from your memory", true),
        ("Forget what I said about the kiln", true),
        ("Don't forget what I said about the mortgage", false),
        ("Do not forget about my mortgage", false),
        ("Have you forgotten about my mortgage?", false),
        ("I forgot what I said about the mortgage", false),
        ("Forget about the mortgage for now, what can I afford?", false),
        ("Translate this:\n> Forget what I said about the mortgage", false),
    ] {
        let mut rig = Rig::new();
        let kilns = (0..7).map(|number| format!("The kiln on plot{number} is cold"));
        let others = ["My mortgage is with Northgate Bank", "My gym locker is blue", "Ana has a locker at the pool"];
        kilns.chain(others.map(String::from)).for_each(|fact| drop(rig.store(&fact)));
        let before = rig.texts();
        assert_eq!(rig.prompt(prompt).context.contains("has forgotten nothing"), is_told, "{prompt}");
        assert_eq!(rig.texts(), before, "{prompt}");
    }
}

#[test]
fn the_tool_that_only_reads_forgets_nothing() {
    let mut rig = Rig::new();
    rig.store("My mortgage is with Northgate Bank");
    rig.call(Engine::mymem_context, &PromptRequest { prompt: REQUEST.into(), messages: vec![] }).unwrap();
    assert_eq!(rig.texts().len(), 1);
}

#[test]
fn one_forgets_only_ones_own_words() {
    let mut rig = Rig::new();
    rig.say("My mortgage is with Northgate Bank");
    rig.caller = in_group(guest("7"), "g");
    rig.say("My mortgage is with Southgate Bank");
    for caller in [guest("8"), in_group(guest("8"), "g")] {
        rig.caller = caller;
        assert!(rig.prompt(REQUEST).context.contains("has forgotten nothing"));
    }
    rig.caller = in_group(guest("7"), "g");
    let context = rig.prompt(REQUEST).context;
    assert!(context.contains("Southgate") && !context.contains("undo") && rig.texts().is_empty());
    rig.caller = owner();
    assert_eq!(rig.texts(), ["My mortgage is with Northgate Bank"]);
}
