//! Imports of files as people keep them.

use crate::harness::{Home, summaries};
use serde_json::{Value, json};

fn import(home: &Home, name: &str, content: impl AsRef<[u8]>) -> Value {
    home.json(&["import", &home.file(name, content)])
}

fn current(home: &Home) -> Vec<String> {
    let mut texts = summaries(&home.json(&["list"]));
    texts.sort();
    texts
}

fn day_of(home: &Home, query: &str) -> String {
    home.json(&["recall", query])["memories"][0]["at"].as_str().unwrap()[..10].to_owned()
}

#[test]
fn an_item_keeps_its_headings_its_label_its_day_and_its_code() {
    let home = Home::new();
    let text = "# House\n## Never do these\n### Email\n- Send replies without asking\n\n\
                ## Log\n### 2026-02-08\n- Replaced the valve\n\n\
                ## Server\n**Restart**\n- Run this:\n  ```\n  cd /srv\n  make up\n  ```\n";
    import(&home, "house.md", text);
    let texts = home.texts();
    assert_eq!(texts[0], "House > Log: Replaced the valve");
    assert_eq!(texts[1], "House > Never do these > Email: Send replies without asking");
    assert!(texts[2].starts_with("House > Server > Restart") && texts[2].contains("cd /srv\nmake up"), "{texts:?}");
    assert_eq!(day_of(&home, "valve"), "2026-02-08");
}

#[test]
fn an_imported_note_is_not_given_as_the_users_own_words() {
    let home = Home::new();
    import(&home, "MEMORY.md", "## About me\n- My name is Juniper\n");
    let context = home.rpc().call("hook.prompt-build", json!({"prompt": "Is my name Juniper?"}))["context"].take();
    let context = context.as_str().unwrap();
    assert!(context.starts_with("<mymem-notes>") && !context.contains("<mymem-memories>"), "{context}");
}

#[test]
fn a_second_import_of_a_note_takes_the_place_of_the_first() {
    let home = Home::new();
    import(&home, "notes.md", "- Lives at 14 Alder Row\n- Has a cat\n");
    import(&home, "notes.md", "- Has a cat\n- Lives at 3 Birch Lane\n");
    assert_eq!(current(&home), ["Has a cat", "Lives at 3 Birch Lane"]);
}

#[test]
fn a_second_export_carries_its_corrections_over() {
    let (home, copy) = (Home::new(), Home::new());
    let (desk, piano) = (home.store("The desk is by the window"), home.store("The piano needs tuning"));
    import(&copy, "first.jsonl", home.run(&["export"]).stdout);
    home.json(&["update", &desk, "--text", "The desk is in the hall"]);
    home.json(&["forget", &piano]);
    import(&copy, "second.jsonl", home.run(&["export"]).stdout);
    import(&copy, "first.jsonl", std::fs::read(copy.beside("first.jsonl")).unwrap());
    assert_eq!(current(&copy), ["The desk is in the hall"]);
}

#[test]
fn dates_are_read_as_people_write_them() {
    let home = Home::new();
    home.import([
        json!({"text": "Bought the kayak", "created_at": "2025/06/03"}),
        json!({"text": "Sold the piano", "date": "3 Jun 2025"}),
    ]);
    assert_eq!([day_of(&home, "kayak"), day_of(&home, "piano")], ["2025-06-03"; 2]);
}

#[test]
fn mem0s_export_gives_one_users_memories() {
    let home = Home::new();
    let row = |id: &str, user: &str, memory: &str| json!({"id": id, "memory": memory, "user_id": user, "created_at": "2025-03-01T09:00:00.123456-08:00"});
    let export = json!({"results": [row("a", "ana", "Is vegetarian"), row("b", "bo", "Hates olives")]});
    let file = home.file("mem0.json", format!("{export:#}"));
    home.run(&["import", &file]).assert_fails(1, "--user");
    assert_eq!(home.json(&["import", &file, "--user", "ana"])["skipped"]["memories of other users"], 1);
    assert_eq!((home.texts(), day_of(&home, "vegetarian")), (vec!["Is vegetarian".into()], "2025-03-01".into()));
}

#[test]
fn a_knowledge_graph_gives_a_fact_for_each_observation_and_relation() {
    let home = Home::new();
    let graph = [
        json!({"type": "entity", "name": "Jo_Park", "entityType": "person", "observations": ["Plays cello", "Left-handed"]}),
        json!({"type": "relation", "from": "Jo_Park", "to": "Acme", "relationType": "works_at"}),
    ];
    assert_eq!(home.import(graph.clone())["imported"], 3);
    assert_eq!(home.import(graph)["imported"], 0);
    assert_eq!(
        home.texts(),
        ["Jo Park (person): Left-handed", "Jo Park (person): Plays cello", "Jo Park works at Acme"]
    );
}

#[test]
fn a_dry_run_shows_samples_and_keeps_nothing() {
    let home = Home::new();
    let file = home.file("2026-02-08.md", "# Mara\n- Allergic to sesame\n");
    assert!(home.run(&["import", &file, "--dry-run"]).stdout.contains("  2026-02-08  Mara: Allergic to sesame\n"));
    assert!(home.texts().is_empty());
}

#[test]
fn a_config_may_have_comments_and_trailing_commas() {
    let home = Home::new();
    std::fs::create_dir_all(home.path()).unwrap();
    std::fs::write(home.path().join("config.json"), "\u{feff}{\r\n // Not now.\r\n \"autoCapture\": false,\r\n}")
        .unwrap();
    assert_eq!(home.check("capture")["state"], "off");
}
