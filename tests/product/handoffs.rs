//! .mmr files through the command line.

use crate::harness::Home;
use serde_json::json;

#[test]
fn another_agent_resumes_from_a_file() {
    let home = Home::new();
    let code = "a\r\n[[/CODE]]\n>OPEN_LOOPS\n";
    let code_file = home.file("code.txt", code);
    let file = home.file("handoff.mmr", "");
    let content = [
        "--insight",
        "Drip lines win",
        "--state",
        "$pump.schedule=06:00",
        "--open-loop",
        "给北边的苗床询价",
        "--code",
        &code_file,
    ];
    let written = home.json(&[&["mmr", "write", &file][..], &content].concat());
    assert_eq!(home.json(&["mmr", "read", &written["hash"].as_str().unwrap()[..12]])["code"], json!([code]));

    let other = Home::new();
    assert_eq!(other.json(&["mmr", "read", &file, "--resume", "--agent", "shop"])["integrity"], "verified");
    let mut rpc = other.rpc();
    assert_eq!(rpc.call("hook.prompt-build", json!({"prompt": "Go ahead"}))["context"], "");
    rpc.caller = json!({"agent": "shop"});
    assert!(
        rpc.call("hook.prompt-build", json!({"prompt": "Go ahead"}))["context"]
            .as_str()
            .unwrap()
            .contains("$pump.schedule=06:00")
    );
}

#[test]
fn a_chain_verifies_in_any_order_and_shows_a_gap_or_an_edit() {
    let home = Home::new();
    let files = ["first", "second", "third"].map(|name| {
        let file = home.file(name, "");
        home.json(&["mmr", "write", &file, "--insight", name]);
        file
    });
    let verify = |files: &[&String]| {
        home.run(&[&["mmr", "verify"][..], &files.iter().map(|file| file.as_str()).collect::<Vec<_>>()].concat())
    };
    assert!(verify(&[&files[2], &files[0], &files[1]]).stdout.ends_with("Status: ok\n"));
    let gap = verify(&[&files[0], &files[2]]);
    assert!(gap.status == 1 && gap.stdout.contains("third: the file before it is missing"), "{gap:?}");
    let edited = home.file("edited", std::fs::read_to_string(&files[1]).unwrap().replace("- second", "- other"));
    assert!(verify(&[&edited]).stdout.contains("it changed after it was written"));
    let foreign = verify(&[&home.file("foreign", "@SESSION a.b.v1\r\n>KEY_INSIGHTS\r\n- x\r\n@CHECKSUM #7a3f9b2\r\n")]);
    assert!(foreign.status == 0 && foreign.stdout.contains("unverified"), "{foreign:?}");
    verify(&[&home.file("broken", "@SESSION a\n[[CODE]]\n")]).assert_fails(1, "broken: line 2");
}
