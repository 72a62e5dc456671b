//! Changing many memories on the command line, and taking that back.

use crate::harness::{Home, summaries};
use serde_json::{Value, json};

fn count(home: &Home) -> Value {
    home.json(&["list"])["total"].take()
}

fn library() -> Home {
    let home = Home::new();
    let book = |n: usize| json!({"text": format!("{} lent me book {n}", ["Mara", "Noor"][n % 2]), "at": format!("2025-06-{:02}", 1 + n % 30)});
    home.import((0..600).map(book));
    home
}

#[test]
fn several_ids_are_one_change_and_a_wrong_one_changes_nothing() {
    let home = Home::new();
    let ids =
        ["The kettle is blue", "The piano needs tuning", "Parking is behind the bakery"].map(|text| home.store(text));
    for hard in ["--hard=false", "--hard"] {
        home.run(&["forget", &ids[0], "ffffffffffffffff", hard]).assert_fails(1, "ffffffffffffffff");
        assert_eq!(count(&home), 3);
    }
    assert_eq!(home.json(&["forget", &ids[0], &ids[1][..6]])["forgotten"], json!(ids[..2]));
    assert!(home.run(&["undo"]).stdout.contains("(forgotten: 2 memories"));
    assert_eq!(count(&home), 3);
    home.json(&["forget", &ids[0], &ids[1], "--hard"]);
    assert!(!home.holds("kettle") && !home.holds("piano") && home.holds("bakery"));
}

#[test]
fn a_filter_is_previewed_until_it_is_confirmed() {
    let home = library();
    let filter = ["forget", "--query", "Mara", "--since", "2025-06-11", "--until", "2025-06-20"];
    let preview = home.run(&filter).stdout;
    assert!(preview.contains("Showing 20 of 100.") && preview.contains("add --yes"), "{preview}");
    home.run(&["forget", "--tag", "", "--yes"]).assert_fails(2, "--tag is empty");
    home.run(&["forget", "--yes"]).assert_fails(2, "ids");
    assert_eq!(count(&home), 600);
    home.json(&[&filter[..], &["--yes"]].concat());
    assert_eq!(count(&home), 500);
}

#[test]
fn each_bulk_action_is_one_entry_with_one_undo() {
    let home = library();
    for (command, filter) in [
        (&["forget", "--yes"][..], ["--state", "forgotten"]),
        (&["archive", "--yes"], ["--state", "archived"]),
        (&["recategorise", "--to", "cases", "--yes"], ["--category", "cases"]),
        (&["move", "--to", "global"], ["--scope", "global"]),
    ] {
        let changed = || home.json(&[&["find"], &filter[..]].concat())["total"].take();
        home.json(&[command, &["--query", "Mara", "--origin", "import"]].concat());
        assert_eq!((changed(), home.json(&["audit"])["changes"][0]["count"].take()), (json!(300), json!(300)));
        home.json(&["undo"]);
        assert_eq!(changed(), 0, "{command:?}");
    }
}

#[test]
fn an_import_of_any_kind_is_one_change_and_can_be_made_again() {
    let conversations = format!("{}/../tests/fixtures/conversations/chatgpt.json", env!("CARGO_MANIFEST_DIR"));
    let home = Home::new();
    home.store("The kettle is blue");
    let lines: String = (0..3000).map(|n| format!("{}\n", json!({"text": format!("Crate {n} is packed")}))).collect();
    let notes = home.file("notes.md", "- The hose leaks\n- The gate sticks\n");
    let kept = || [count(&home), home.json(&["history"])["total"].take()];
    for file in [home.file("crates.jsonl", lines), notes, conversations] {
        let imported = home.json(&["import", &file])["imported"].take();
        let whole = kept();
        home.json(&["undo"]);
        assert_eq!(kept(), [1, 0], "{file}");
        assert_eq!((home.json(&["import", &file])["imported"].take(), kept()), (imported, whole));
        let change = home.json(&["audit"])["changes"][0]["change"].take();
        home.json(&["undo", change.as_str().unwrap()]);
        assert_eq!(summaries(&home.json(&["list"])), ["The kettle is blue"]);
    }
}

#[test]
fn any_old_version_can_be_restored() {
    let home = Home::new();
    let first = home.store("The dial is at one");
    let second = home.json(&["update", &first, "--text", "The dial is at two"])["id"].take();
    home.json(&["update", second.as_str().unwrap(), "--text", "The dial is at three"]);
    home.json(&["revive", &first]);
    assert_eq!(home.recall("dial"), ["The dial is at one"]);
}
