//! Recall quality through the binary: with the real default embedder, and on the project's own banks.

use crate::harness::Home;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Output};

const BENCH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench");

/// Names what a machine cannot supply. CI must supply everything.
fn skip(what: &str, cause: &str) {
    assert!(std::env::var_os("CI").is_none(), "{what}: {cause}");
    // Written past the test harness, which hides `eprintln!`.
    std::io::stderr().write_all(format!("SKIPPED {what}: {cause}\n").as_bytes()).unwrap();
}

fn bench(args: &[&str]) -> Option<Output> {
    let mut command = Command::new("python3");
    command.current_dir(BENCH).args(["-B", "recall.py", "--mymem", env!("CARGO_BIN_EXE_mymem")]).args(args);
    command.output().inspect_err(|error| skip("a test of the evaluator, which needs python3", &error.to_string())).ok()
}

#[test]
fn the_local_embedder_recalls_and_injects_across_languages_in_a_store_of_three() {
    let home = Home::with_config(&json!({"retrieval": {"deadlineMs": 14_000}}));
    let pulled = home.run(&["models", "pull"]);
    if pulled.status != 0 && pulled.stderr.contains("download") {
        return skip("the test of recall with the local embedder", &pulled.stderr);
    }
    assert_eq!(pulled.status, 0, "{pulled:?}");
    let texts = ["My sister works as a dentist in Toronto", "我对海鲜过敏", "The garage code is 4821"];
    let ids = texts.map(|text| home.store(text));
    home.json(&["maintain"]);
    let mut rpc = home.rpc();
    for (question, answer) in [("我姐姐是做什么工作的？", 0), ("Am I allergic to seafood?", 1)] {
        assert_eq!(rpc.recall(question)[0], texts[answer]);
        let injected = rpc.call("hook.prompt-build", json!({"prompt": question}));
        assert_eq!(injected["memories"][0]["id"], ids[answer], "{question}: {injected}");
    }
    for prompt in ["How tall is the Eiffel Tower?", "彩虹有几种颜色？", "Rewrite this in the passive voice"] {
        assert_eq!(rpc.call("hook.prompt-build", json!({"prompt": prompt}))["memories"], json!([]), "{prompt}");
    }
}

#[test]
fn the_everyday_banks_are_recalled_with_no_model() {
    let Some(output) = bench(&["data/everyday", "--imported", "--without", "gate", "--json"]) else { return };
    assert!(output.status.success(), "{output:?}");
    let figures: Value = serde_json::from_slice(&output.stdout).unwrap();
    let figure = |row: &str, name: &str| figures[row][name].as_f64().unwrap();
    for (name, least) in [("R@5", 0.95), ("inject", 0.85), ("quiet", 0.97)] {
        assert!(figure("everyday", name) >= least, "{name}: {figures}");
    }
    assert!(figure("everyday without gate", "quiet") < 0.9, "{figures}");
}

#[test]
fn the_evaluator_names_a_bad_line() {
    let home = Home::new();
    let bank = home.file("bank.jsonl", "\n{\"type\": \"query\", \"text\": \"why?\"}\n");
    let Some(output) = bench(&[bank.trim_end_matches("bank.jsonl")]) else { return };
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("bank.jsonl:2: expected a memory"), "{output:?}");
}
