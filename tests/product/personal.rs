//! `mymem profile`, `agenda`, `pin` and `unpin`, and what `stats` says of injection.

use crate::harness::Home;
use serde_json::json;

#[test]
fn the_profile_is_printed_and_follows_a_pin() {
    let home = Home::new();
    assert_eq!(home.run(&["profile"]).stdout, "The profile is empty.\n");
    let allergy = home.store("I am allergic to walnuts");
    let key = home.store("The spare key is under the blue pot");
    home.json(&["pin", &key]);
    let expected = format!(
        "safety     I am allergic to walnuts (id {allergy})\npinned     The spare key is under the blue pot (id {key})\n"
    );
    assert_eq!(home.run(&["profile"]).stdout, expected);
    home.json(&["unpin", &key]);
    assert_eq!(home.json(&["profile"])["lines"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["profile", "--audience", "sender:telegram:7"])["context"], "");
}

#[test]
fn the_agenda_lists_the_days_that_are_asked_for() {
    let home = Home::new();
    assert!(home.run(&["agenda"]).stdout.starts_with("Nothing is coming up by "));
    home.store("Choir is every Wednesday at 7pm");
    let listed = home.run(&["agenda", "--days", "14"]).stdout;
    assert_eq!(
        listed.lines().filter(|line| line.starts_with("Wed ") && line.contains("19:00, weekly  Choir")).count(),
        2,
        "{listed}"
    );
    home.run(&["agenda", "--days", "400"]).assert_fails(2, "days must be from 1 to 366");
}

#[test]
fn the_statistics_list_what_each_turn_was_given() {
    let home = Home::new();
    home.store("I am allergic to walnuts");
    let prompt = json!({"caller": {"session": "s"}, "args": {"prompt": "What is the capital of Peru?"}});
    let given: serde_json::Value =
        serde_json::from_str(&home.run_with_input(&["hook", "prompt-build"], &prompt.to_string()).stdout).unwrap();
    let size = given["context"].as_str().unwrap().chars().count();
    assert_eq!(home.json(&["stats"])["injected"][0]["characters"], size);
    assert!(home.run(&["stats"]).stdout.contains(&format!("{size}  profile {size}")));
}
