//! A store of several segments, through the real component.

use crate::harness::{Home, summaries};
use serde_json::json;

#[test]
fn a_store_past_its_memory_limit_says_so_and_stays_readable() {
    let home = Home::new();
    let line = |number: usize| json!({"text": format!("Crate lot{number} holds part p{} for bay b{}", number * 7, number % 97)});
    home.import((0..9000).map(line));
    let first = home.json(&["recall", "lot3"])["memories"][0].clone();
    assert_eq!(first["summary"], line(3)["text"]);

    home.configure(&json!({"index": {"memoryMb": 1}}));
    let recalled = home.json(&["recall", "lot8999"]);
    assert_eq!(summaries(&recalled)[0], line(8999)["text"]);
    assert!(recalled["notes"][0].as_str().unwrap().contains("has outgrown the memory"), "{recalled}");
    assert!(home.run(&["show", first["id"].as_str().unwrap()]).stdout.contains("lot3 "));
    assert_eq!(home.run(&["export"]).stdout.lines().count(), 9000);
}
