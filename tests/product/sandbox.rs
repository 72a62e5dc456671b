//! Misbehaving components, run with `--component`. `host/src/tests/manifest.rs` has the endless loops.

use crate::harness::{Home, Ran};
use std::path::Path;

/// Runs `mymem stats` on `misbehaving.wat` with one of its places filled in, and checks that the store is intact.
#[track_caller]
fn misbehave(place: &str, misdeed: &str) -> Ran {
    let home = Home::new();
    home.store("Paint is teal");
    let before = home.run(&["export"]).stdout;
    let source = include_str!("misbehaving.wat").replace(&format!(";; {place}"), misdeed);
    let ran = home.run(&["stats", "--component", &home.file("bad.wasm", wat::parse_str(source).unwrap())]);
    assert_eq!((home.run(&["export"]).stdout, home.recall("paint")), (before, vec!["Paint is teal".to_owned()]));
    assert_eq!(home.check("database")["status"], "ok");
    ran
}

#[test]
fn the_component_runs_when_it_behaves() {
    assert_eq!(misbehave("MISDEED", "").status, 0);
}

#[test]
fn a_memory_hog_is_stopped_whichever_way_it_grows() {
    let grow = "(loop $more (drop (memory.grow (i32.const 1000))) (br $more))";
    misbehave("MISDEED", grow).assert_fails(1, "stopped in mymem-stats: it needs more than its limit of 2048 MiB");
    misbehave("FIELDS", "(memory $second 30000)").assert_fails(1, "memory count too high");
    misbehave("FIELDS", "(table 1000000 funcref)").assert_fails(1, "its limit of 100000 table elements");
}

#[test]
fn a_trap_in_the_middle_of_a_commit_writes_none_of_it() {
    let ran = misbehave("MISDEED", "(call $write (i32.const 2) (i32.const 128))");
    ran.assert_fails(1, "stopped in mymem-stats: string pointer/length out of bounds");
}

#[test]
fn a_trap_between_two_commits_leaves_a_store_that_works() {
    // The first write gets the harmless key "for". The second, which would spoil the store, is never reached.
    let misdeed = "(i32.store (i32.const 132) (i32.const 3)) (call $write (i32.const 1) (i32.const 128)) (unreachable)
        (i32.store (i32.const 132) (i32.const 6)) (call $write (i32.const 1) (i32.const 128))";
    misbehave("MISDEED", misdeed).assert_fails(1, "stopped in mymem-stats: wasm trap: wasm `unreachable`");
}

#[test]
fn endless_recursion_is_stopped() {
    misbehave("FIELDS", "(func $deeper (call $deeper)) (start $deeper)").assert_fails(1, "call stack exhausted");
}

#[test]
fn an_import_that_the_manifest_does_not_grant_is_refused() {
    for name in ["wasi:filesystem/preopens@0.2.0", "mymem:memory/network@1.0.0", "other:package/store@1.0.0"] {
        let import = format!(r#"(import "{name}" (instance (export "reach" (func))))"#);
        misbehave("IMPORTS", &import).assert_fails(1, &format!("it imports {name}, which the manifest does not grant"));
    }
    let other_version = r#"(import "mymem:memory/clock@2.0.0" (instance (export "now" (func (result s64)))))"#;
    misbehave("IMPORTS", other_version).assert_fails(1, "mymem:memory/clock@2.0.0");
}

#[test]
fn an_oversized_reply_is_refused() {
    let reply = "(drop (memory.grow (i32.const 1100))) (i32.store (i32.const 8) (i32.const 68000000))";
    misbehave("MISDEED", reply).assert_fails(1, "it handed out more than its limit of 64 MiB");
}

#[test]
fn a_file_that_is_no_component_is_named() {
    let home = Home::new();
    for content in [&b""[..], b"tea", &wat::parse_str("(module)").unwrap()] {
        home.run(&["stats", "--component", &home.file("x.wasm", content)])
            .assert_fails(1, "x.wasm: it is not a WASM component");
    }
    home.run(&["stats", "--component", "no-such.wasm"]).assert_fails(1, "cannot load the component no-such.wasm");
    let empty = home.file("empty.wasm", wat::parse_str("(component)").unwrap());
    home.run(&["stats", "--component", &empty]).assert_fails(1, "does not export open of mymem:memory/memory@1.0.0");
}

#[test]
fn a_damaged_file_in_the_compiled_cache_is_compiled_again() {
    let home = Home::new();
    let cache = home.path().with_file_name("cache");
    let run = |args: &[&str]| home.command().env("XDG_CACHE_HOME", &cache).args(args).output().unwrap();
    assert!(run(&["store", "Paint is teal"]).status.success());
    let mut files = std::fs::read_dir(cache.join("mymem/compiled")).unwrap().map(|file| file.unwrap().path());
    let file = files.find(|path| path.extension().is_some_and(|ending| ending == "cwasm")).unwrap();
    let written = file.metadata().unwrap().modified().unwrap();
    assert!(run(&["recall", "paint"]).status.success());
    assert_eq!(file.metadata().unwrap().modified().unwrap(), written, "a whole file is used as it is");

    let mut damaged = std::fs::read(&file).unwrap();
    let length = damaged.len();
    damaged[length / 8..length / 2].fill(0xcc);
    std::fs::write(&file, &damaged).unwrap();
    assert!(String::from_utf8_lossy(&run(&["recall", "paint"]).stdout).contains("Paint is teal"));
    assert!(std::fs::read(&file).unwrap() != damaged);
}

#[test]
fn the_doctor_gives_the_hash_and_the_capabilities_of_the_build_in_use() {
    let home = Home::new();
    let released = Path::new(env!("CARGO_BIN_EXE_mymem")).with_file_name("mymem.wasm");
    let sha256 = |bytes: &[u8]| -> String {
        ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let report = home.run(&["doctor"]).stdout;
    let released_bytes = std::fs::read(&released).unwrap();
    assert!(report.contains(&sha256(&released_bytes)), "{report}");
    assert!(
        ["store (", "models (", "clock (", "random (", "log ("].iter().all(|held| report.contains(held)),
        "{report}"
    );
    home.json(&["remember", "tea", "--component", released.to_str().unwrap()]);
    assert_eq!(home.recall("tea"), ["tea"]);

    let other = wat::parse_str(include_str!("misbehaving.wat")).unwrap();
    let report = home.run(&["doctor", "--component", &home.file("other.wasm", &other)]).stdout;
    assert!(report.contains(&sha256(&other)) && report.contains("store (") && !report.contains("models ("), "{report}");
}
