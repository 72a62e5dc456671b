//! The command line, as a person uses it.

use crate::harness::{Home, summaries};
use serde_json::{Value, json};

#[test]
fn a_memory_is_stored_corrected_restored_and_forgotten() {
    let home = Home::new();
    let stored = home.json(&["store", "Paint is teal", "--category", "entities", "--tags", "shed,colour"]);
    assert_eq!((&stored["action"], &stored["candidates"]), (&json!("created"), &json!([])));
    let old = stored["id"].as_str().unwrap();
    let updated = home.json(&["update", &old[..6], "--text", "Paint is ochre"]);
    assert_eq!(updated["supersedes"], old);
    let new = updated["id"].as_str().unwrap();
    assert_eq!((home.recall("ochre"), home.recall("teal")), (vec!["Paint is ochre".to_owned()], vec![]));
    assert_eq!(summaries(&home.json(&["list"])), ["Paint is ochre"]);
    assert_eq!(home.json(&["stats"])["total"], 1);
    assert_eq!(
        summaries(&home.json(&["recall", "paint", "--tags", "SHED", "--type", "knowledge"])),
        ["Paint is ochre"]
    );
    assert!(home.run(&["show", new]).stdout.contains("Paint is teal  (superseded"));
    home.run(&["update", old, "--text", "Paint is red"]).assert_fails(2, &format!("replaced by {new}"));

    let listed = home.json(&["forget", "--query", "paint"]);
    assert_eq!((&listed["forgotten"], &listed["candidates"][0]["id"]), (&json!([]), &json!(new)));
    assert_eq!(home.json(&["forget", new])["forgotten"], json!([new, old]));
    assert_eq!(home.recall("paint"), [""; 0]);
    home.json(&["undo", new]);
    assert_eq!(home.recall("paint"), ["Paint is ochre"]);
    home.json(&["undo"]);
    assert_eq!(home.recall("paint"), ["Paint is teal"]);
    let actions: Vec<_> =
        home.json(&["audit"])["changes"].as_array().unwrap().iter().map(|change| change["action"].clone()).collect();
    assert_eq!(actions, ["reverted", "restored", "forgotten", "superseded", "created"]);
}

#[test]
fn full_text_comes_only_on_request() {
    let home = Home::new();
    let long = format!("窑温记录{}", "很长的笔记。".repeat(1500));
    assert_eq!(home.run_with_input(&["store", "-"], &long).status, 0);
    assert!(home.json(&["recall", "窑温"])["memories"][0].get("content").is_none());
    assert_eq!(home.json(&["recall", "窑温", "--include-full-text"])["memories"][0]["content"], long);
    assert_eq!(summaries(&home.json(&["recall", "窑温", "--max-chars-per-item", "5"])), ["窑温记录…"]);
}

#[test]
fn agents_and_audiences_are_kept_apart_on_every_path() {
    let home = Home::new();
    let private = home.store("Planning a surprise trip");
    home.json(&["store", "The trip budget is shared", "--scope", "global"]);
    assert_eq!(summaries(&home.json(&["recall", "trip", "--agent", "shop"])), ["The trip budget is shared"]);
    for stranger in [["--agent", "shop"], ["--audience", "sender:telegram:1002"], ["--audience", "chat:telegram:-5"]] {
        for action in [&["show", &private][..], &["forget", &private], &["update", &private, "--importance", "1"]] {
            home.run(&[action, &stranger].concat()).assert_fails(1, "no memory has the id");
        }
    }
    assert_eq!(home.json(&["stats", "--audience", "sender:telegram:1002"])["total"], 0);
    home.run(&["export", "--audience", "sender:telegram:1002"]).assert_fails(1, "only the owner");
    home.run(&["recall", "trip", "--agent", "shop", "--scope", "agent:main"]).assert_fails(1, "scopes.agentAccess");
}

#[test]
fn a_scope_name_is_an_exact_value() {
    let home = Home::with_config(&json!({"scopes": {"agentAccess": {"main": ["team-a_1%'", "team-a_1x'"]}}}));
    home.store("Standup is at nine");
    assert_eq!(home.json(&["recall", "standup"])["memories"][0]["scope"], "team-a_1%'");
    assert_eq!(summaries(&home.json(&["recall", "standup", "--scope", "team-a_1x'"])), [""; 0]);
}

#[test]
fn wrong_arguments_name_the_cause_and_change_nothing() {
    let home = Home::new();
    let id = home.store("Bins go out on Monday");
    let before = home.run(&["export"]).stdout;
    for (args, cause) in [
        (&["store", " "][..], "text is empty"),
        (&["store"], "text is required"),
        (&["store", &"x".repeat(32_001)], "limit of 32000 characters"),
        (&["store", "tea", "--category", "preference"], "use preferences"),
        (&["store", "tea", "--category", "decision"], "use events"),
        (&["store", "tea", "--importance", "7"], "importance must be from 0 to 1"),
        (&["store", "tea", "--importance", "NaN"], "importance must be a number"),
        (&["store", "tea", "--colour", "red"], "--colour"),
        (&["recall", "tea", "--limit", "51"], "limit must be from 1 to 50"),
        (&["recall", "tea", "--limit", "-1"], "limit must be a whole number"),
        (&["recall", "tea", "--as-of", "soonish"], "asOf must be a time"),
        (&["update", &id], "nothing to change"),
        (&["forget"], "give memoryId"),
        (&["forget", "ab"], "too short"),
        (&["link", &id, &id, "--kind", "causal"], "same memory"),
        (&["hook", "lunch"], "there are prompt-build"),
    ] {
        let ran = home.run(&[args, &["--json"]].concat());
        ran.assert_fails(2, cause);
        assert_eq!(ran.stdout, "");
    }
    assert_eq!(home.run(&["export"]).stdout, before);
}

#[test]
fn stored_text_cannot_steer_a_terminal() {
    let home = Home::new();
    let id = home.store("fern \u{1b}[2J\u{7} pot");
    for printed in [home.run(&["show", &id]), home.run(&["recall", "fern", "--include-full-text"])] {
        assert!(printed.stdout.contains("pot") && !printed.stdout.contains(['\u{1b}', '\u{7}']), "{printed:?}");
    }
}

#[test]
fn hooks_work_from_separate_processes() {
    let home = Home::new();
    let hook = |event, args: Value| {
        let ran =
            home.run_with_input(&["hook", event], &json!({"caller": {"session": "s1"}, "args": args}).to_string());
        serde_json::from_str::<Value>(&ran.stdout).unwrap()
    };
    let said = "I keep bees. We still need to price a second hive.";
    assert_eq!(hook("turn-end", json!({"messages": [{"role": "user", "text": said}]})), json!({}));
    assert_eq!(home.json(&["maintain"]), json!({}));
    hook("reset", json!({"reason": "new"}));
    home.json(&["maintain"]);
    let injection = hook("prompt-build", json!({"prompt": "Do I keep bees?"}));
    let context = injection["context"].as_str().unwrap();
    assert!(context.contains("I keep bees.") && context.contains("price a second hive"), "{context}");
}

#[test]
fn a_hard_delete_leaves_the_words_in_no_file() {
    let home = Home::new();
    home.import((0..300).map(|number| json!({"text": format!("Filler note {number}")})));
    let mut gateway = home.rpc();
    gateway.say("My spare key is under the xylofern");
    gateway.call("hook.reset", json!({"reason": "new"}));
    gateway.call("maintain", json!({}));
    let id = home.json(&["recall", "xylofern"])["memories"][0]["id"].as_str().unwrap().to_owned();
    let id = home.json(&["update", &id, "--text", "My spare key is behind the xylofern"])["id"].take();
    assert!(home.holds("xylofern"));
    home.json(&["forget", id.as_str().unwrap(), "--hard"]);
    assert!(!home.holds("xylofern"));
    assert_eq!(gateway.recall("xylofern"), [""; 0]);
}

#[test]
fn an_empty_home_variable_means_the_default_home() {
    let home = Home::new();
    let stored = home.command().env("MYMEM_HOME", "").env("HOME", home.path()).args(["store", "tea"]).output().unwrap();
    assert!(stored.status.success() && home.path().join(".mymem/memory.db").exists(), "{stored:?}");
}

#[test]
fn words_need_no_quotes_and_wrong_usage_points_to_the_help() {
    let home = Home::new();
    home.json(&["remember", "I", "like", "green", "tea", "--tags", "drinks"]);
    assert_eq!(home.json(&["search", "green", "tea"])["memories"][0]["summary"], "I like green tea");
    home.run(&["update"]).assert_fails(2, "See `mymem update --help`");
}

#[test]
fn completions_know_the_flags_of_a_tool() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Home::new().run(&["completions", shell]).stdout.contains("include-full-text"), "{shell}");
    }
}
