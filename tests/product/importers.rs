//! Memories brought from other systems, and the Markdown export.

use crate::harness::{Home, summaries};
use serde_json::{Value, json};

fn texts(home: &Home) -> Vec<String> {
    let lines = home.run(&["export"]).stdout;
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].as_str().unwrap().into()).collect()
}

fn shown(home: &Home, query: &str) -> String {
    home.json(&["show", home.json(&["recall", query])["memories"][0]["id"].as_str().unwrap()]).to_string()
}

fn row(id: &str, text: &str, category: &str, metadata: &Value) -> Value {
    json!({"id": id, "text": text, "category": category, "scope": "agent:main", "importance": 0.8,
        "timestamp": 1_700_000_000_000u64, "metadata": metadata.to_string()})
}

#[test]
fn rows_of_the_typescript_plugin_keep_their_state_in_any_container() {
    let replaced = json!({"superseded_by": "new", "invalidated_at": 1_710_000_000_000u64, "state": "confirmed"});
    let rows = [
        row("new", "Rides a tandem", "preference", &json!({"supersedes": "old", "l1_overview": "- Rides a unicycle"})),
        row("old", "Rides a unicycle", "preference", &replaced),
        row("zh", "用户养蜜蜂", "fact", &json!({"l2_content": "用户在屋顶养了三箱蜜蜂", "memory_category": "profile"})),
        row("gone", "Rides the ferry", "fact", &json!({"state": "archived"})),
        row("past", "Rides to the vet tomorrow", "other", &json!({"valid_until": 1_700_090_000_000u64})),
        row("odd", "The kiln is in the yard", "entity", &json!("not an object")),
        row("blank", " ", "other", &json!({})),
    ];
    let home = Home::new();
    let export = format!("\u{feff}{:#}", json!({"version": "1.0", "count": 7, "memories": rows})).replace('\n', "\r\n");
    let file = home.file("export.json", export);
    assert_eq!(home.json(&["import", &file, "--dry-run"])["imported"], 6);
    assert_eq!(home.json(&["import", &file]), json!({"imported": 6, "existing": 0, "ignored": 1}));
    assert_eq!(home.recall("rides"), ["Rides a tandem"]);
    assert!(shown(&home, "tandem").contains("Rides a unicycle"));
    let hit = &home.json(&["recall", "屋顶", "--include-full-text"])["memories"][0];
    let found = ["summary", "content", "category", "externalId", "at"].map(|key| hit[key].as_str().unwrap());
    assert_eq!(found, ["用户养蜜蜂", "用户在屋顶养了三箱蜜蜂", "profile", "zh", "2023-11-14T22:13:20Z"]);

    let backup: String = rows.iter().map(|row| format!("{row}\n")).collect();
    for content in [backup, json!(rows).to_string(), json!({"memories": rows}).to_string()] {
        assert_eq!(home.json(&["import", &home.file("again", content)])["existing"], 6);
    }
}

#[test]
fn an_export_that_the_old_plugin_cut_off_is_named() {
    let home = Home::new();
    let rows: Vec<_> = (0..200).map(|number| row(&number.to_string(), "A note", "fact", &json!({}))).collect();
    let warnings = |rows: &[Value]| home.run(&["import", &home.file("rows.json", json!(rows).to_string())]).stderr;
    assert!(warnings(&rows).contains("exactly 200 memories"));
    assert_eq!(warnings(&rows[1..]), "");
    let wrong = json!([rows[0], {"id": "x"}]).to_string();
    assert!(home.run(&["import", &home.file("rows.json", wrong)]).stdout.contains("memory 2: text is missing"));
    home.run(&["import", &home.file("rows.json", "{\n\"memories\": [")]).assert_fails(1, "not JSON");
}

#[test]
fn a_mnemon_database_comes_with_its_edges() {
    let home = Home::new();
    let path = home.file("mnemon.db", "");
    let database = rusqlite::Connection::open(&path).unwrap();
    let tables = r#"PRAGMA journal_mode = WAL;
        CREATE TABLE insights (id TEXT PRIMARY KEY, content, category, importance, tags, entities, source,
            access_count, created_at, updated_at, deleted_at, embedding);
        CREATE TABLE edges (source_id, target_id, edge_type, weight, metadata, created_at);
        INSERT INTO insights (id, content, category, importance, tags, entities, created_at, deleted_at, embedding) VALUES
            ('a', 'Frost cracked the valve', 'fact', 5, '["garden"]', 'null', '2024-01-02T08:00:00Z', NULL, x'00ff'),
            ('b', 'The beds dried out', 'context', 3, '[]', '[]', '2024-03-02T08:00:00+08:00', NULL, NULL),
            ('c', 'Water at noon', 'decision', 2, '[]', '[]', '2024-04-02T08:00:00Z', NULL, NULL),
            ('d', 'Water at dawn', 'decision', 2, '[]', '[]', '2024-05-02T08:00:00Z', NULL, NULL),
            ('e', 'A mistake', 'general', 1, '[]', '[]', '2024-05-02T08:00:00Z', '2024-06-01 10:00:00', NULL);
        INSERT INTO edges (source_id, target_id, edge_type, weight) VALUES ('a', 'b', 'causal', 0.9),
            ('d', 'c', 'supersedes', 1), ('a', 'e', 'entity', 1), ('a', 'lost', 'semantic', 1), ('a', 'd', 'narrative', 1);"#;
    database.execute_batch(tables).unwrap();

    let skipped = json!({"edges of a retired type": 1, "edges to insights that are gone": 2, "insights that were deleted in Mnemon": 1});
    assert_eq!(home.json(&["import", &path]), json!({"imported": 4, "existing": 0, "ignored": 0, "skipped": skipped}));
    assert!(home.recall("Why did the beds dry out?").contains(&"Frost cracked the valve".into()));
    assert_eq!(home.recall("water"), ["Water at dawn"]);
    assert_eq!(summaries(&home.json(&["recall", "valve", "--tags", "garden"])), ["Frost cracked the valve"]);
    assert_eq!(home.json(&["import", &path])["existing"], 4);
    home.run(&["import", home.path().join("memory.db").to_str().unwrap()]).assert_fails(1, "this is a MyMem store");
}

const NOTES: &str = "---\ntitle: notes\n---\n# Long-term memory\n\nI keep **bees**.\n\n## Noor\n\n\
    - Birthday is 4 May\n- Owns two dogs\n  - Pip\n  - Tuck\n\n<!-- tidy later -->\n\nAllergic to:\n\n1. nuts\n2. 花粉\n\n\
    ## Boiler\n\nReset it with\n\n```\nboil --reset\n```\n\n| Part | Shop |\n|---|---|\n| Valve | [Ode](https://ode.example) |\n\n---\n";

#[test]
fn a_workspace_gives_its_notes_and_not_its_instructions() {
    let home = Home::new();
    let workspace = std::path::PathBuf::from(home.file("Memory.md", NOTES.replace('\n', "\r\n"))).with_file_name("");
    home.file("AGENTS.md", "Be kind");
    std::fs::create_dir(workspace.join("memory")).unwrap();
    home.file("memory/2025-03-09-ferry.md", "# 2025-03-09\n\n## 14:00\n\n* 订了去海岛的渡轮\n");
    assert_eq!(home.json(&["import", workspace.to_str().unwrap()])["imported"], 8);
    let expected = [
        "I keep bees.",
        "Noor: Birthday is 4 May",
        "Noor: Owns two dogs\n  - Pip\n  - Tuck",
        "Noor > Allergic to: nuts",
        "Noor > Allergic to: 花粉",
        "Boiler: Reset it with\n```\nboil --reset\n```",
        "Boiler: Part: Valve; Shop: Ode (https://ode.example)",
        "订了去海岛的渡轮",
    ];
    assert_eq!(texts(&home), expected);
    assert_eq!(home.json(&["recall", "渡轮"])["memories"][0]["at"], "2025-03-09T00:00:00Z");
    assert_eq!(home.json(&["import", &home.file("Memory.md", NOTES.replace(' ', "\u{a0}"))])["existing"], 7);
}

#[test]
fn a_handoff_gives_its_items() {
    let home = Home::new();
    let handoff = "@SESSION garden.pump.v1\n$TIME 2026-03-01T09:30:00Z\n>KEY_INSIGHTS\n- Drip lines beat sprinklers\n\
        >STATE_OBJECTS\n$pump.schedule=06:00\n>OPEN_LOOPS\n- Price a valve\n[[CODE]]\nrun\n[[/CODE]]\n@CHECKSUM #1234567\n";
    let ran = home.run(&["import", &home.file("garden.mmr", handoff)]);
    assert!(ran.stdout.contains("Skipped code blocks") && ran.stderr.contains("checksum"), "{ran:?}");
    assert_eq!(texts(&home), ["Drip lines beat sprinklers", "$pump.schedule=06:00", "Open: Price a valve"]);
}

#[test]
fn setup_offers_what_it_finds_and_imports_nothing() {
    let home = Home::new();
    let user = std::path::PathBuf::from(home.file("unused", "")).with_file_name("");
    for folder in ["openclaw/workspace", "openclaw/memory/backups", ".mnemon/data/default"] {
        std::fs::create_dir_all(user.join(folder)).unwrap();
    }
    home.file("openclaw/openclaw.json", "{}");
    home.file("openclaw/workspace/MEMORY.md", NOTES);
    home.file("openclaw/memory/backups/memory-backup-2026-01-01.jsonl", "");
    let backup = home.file("openclaw/memory/backups/memory-backup-2026-01-02.jsonl", "");
    let mnemon = home.file(".mnemon/data/default/mnemon.db", "");
    let mut setup = home.command();
    setup.env("HOME", &user).env_remove("MNEMON_DATA_DIR").args([
        "setup",
        "--no-models",
        "--target",
        "openclaw",
        "--json",
    ]);
    let result: Value = serde_json::from_slice(&setup.output().unwrap().stdout).unwrap();
    let found: Vec<_> =
        result["importable"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect();
    assert_eq!(found, [&backup, &mnemon], "the workspace is mirrored");
    assert_eq!(texts(&home), [""; 0]);
}

#[test]
fn the_markdown_export_shows_current_memories_as_text() {
    let home = Home::new();
    let risky = "# Use <b>*both*</b>\n1. [taps](x) & a_b";
    home.import([
        json!({"text": risky, "category": "patterns", "at": "2025-01-02"}),
        json!({"text": "我住在成都", "category": "profile", "at": "2024-05-06"}),
    ]);
    home.json(&["forget", &home.store("An old plan")]);
    let markdown = home.run(&["export", "--format", "markdown"]).stdout;
    assert!(
        markdown.starts_with("# Memories\n\n## agent:main\n\n### Profile\n\n- 我住在成都 (2024-05-06)\n"),
        "{markdown}"
    );
    let copy = Home::new();
    copy.json(&["import", &copy.file("memories.md", markdown)]);
    assert_eq!(
        texts(&copy),
        [
            "agent:main > Profile: 我住在成都 (2024-05-06)".into(),
            format!("agent:main > Patterns: {risky} (2025-01-02)")
        ]
    );
}
