//! The mirror of note files. tests/js/e2e/switch.test.js runs it in a real gateway.

use crate::harness::{Home, Rpc, eventually};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

/// A home that is set up for an OpenClaw with the default workspace.
struct Workspace {
    home: Home,
}

impl Workspace {
    fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self { home: Home::with_config(&json!({})) };
        files.iter().for_each(|(name, text)| workspace.write(name, text));
        workspace.link();
        workspace
    }

    fn link(&self) {
        let state = self.home.beside("openclaw");
        fs::create_dir_all(&state).unwrap();
        fs::write(state.join("openclaw.json"), "{}").unwrap();
        let link = json!({"version": 1, "openclaw": {"config": state.join("openclaw.json"), "state": state}});
        fs::write(self.home.path().join("notes.json"), link.to_string()).unwrap();
        self.home.json(&["notes"]);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.beside("openclaw/workspace").join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }
}

/// Each hit as "path:line text".
fn search(rpc: &mut Rpc, query: &str) -> Vec<String> {
    let line = |hit: &Value| {
        format!("{}:{} {}", hit["path"].as_str().unwrap_or("-"), hit["lines"]["first"], hit["text"].as_str().unwrap())
    };
    rpc.call("excerpts", json!({"query": query}))["excerpts"].as_array().unwrap().iter().map(line).collect()
}

fn context(rpc: &mut Rpc, prompt: &str) -> String {
    rpc.call("hook.prompt-build", json!({"prompt": prompt}))["context"].as_str().unwrap().to_owned()
}

#[test]
fn a_prompt_follows_an_addition_an_edit_a_rename_and_a_removal() {
    let workspace = Workspace::new(&[]);
    let mut rpc = workspace.home.rpc();
    let mut gets = |words: &str| context(&mut rpc, "What is the allotment gate code?").contains(words);
    workspace.write("memory/a.md", "- The allotment gate code is 4471\n");
    eventually("the addition", || gets("4471 (memory/a.md#L1"));
    workspace.write("memory/a.md", "\n\n- The allotment gate code is 9020\n");
    eventually("the edit", || gets("9020 (memory/a.md#L3") && !gets("4471"));
    fs::rename(workspace.path("memory/a.md"), workspace.path("memory/b.md")).unwrap();
    eventually("the rename", || gets("memory/b.md#L3") && !gets("memory/a.md"));
    fs::remove_file(workspace.path("memory/b.md")).unwrap();
    eventually("the removal", || !gets("9020"));
}

#[test]
fn notes_reach_no_guest_no_group_and_no_other_agent() {
    let workspace = Workspace::new(&[("memory/mara.md", "# Mara\n- Allergic to sesame\n")]);
    let mut rpc = workspace.home.rpc();
    assert_eq!(search(&mut rpc, "Mara allergic"), ["memory/mara.md:2 Mara: Allergic to sesame"]);
    let guest = json!({"agent": "main", "sender": "7", "channel": "telegram", "chat": "direct", "owner": false});
    let group = json!({"agent": "main", "channel": "telegram", "chat": "group", "chatId": "-5", "owner": true});
    for caller in [guest, group, json!({"agent": "shop"})] {
        rpc.caller = caller;
        assert!(search(&mut rpc, "Mara allergic").is_empty());
        assert!(!context(&mut rpc, "What is Mara allergic to?").contains("sesame"));
        assert!(!rpc.request("notes.read", json!({"path": "memory/mara.md"})).to_string().contains("sesame"));
    }
}

#[test]
fn only_what_openclaw_leaves_out_of_the_system_prompt_is_injected() {
    let filler =
        |from: usize| (from..from + 500).map(|n| format!("- Shelf {n} holds nothing at all\n")).collect::<String>();
    let text = format!("- The kiln fires at cone six\n{}- The kayak hangs in the barn\n{}", filler(0), filler(500));
    let workspace = Workspace::new(&[("MEMORY.md", &text)]);
    let mut rpc = workspace.home.rpc();
    rpc.caller["session"] = "agent:main:main".into();
    assert!(!context(&mut rpc, "What does the kiln fire at?").contains("cone six"));
    assert!(search(&mut rpc, "kiln")[0].contains("cone six"));
    assert!(context(&mut rpc, "Where does the kayak hang?").contains("barn"));
}

#[test]
fn an_earlier_import_is_not_doubled_and_its_old_lines_go() {
    let workspace = Workspace { home: Home::with_config(&json!({})) };
    workspace.write("memory/notes.md", "- Lives at 14 Alder Row\n- Parks behind the bakery\n");
    workspace.home.json(&["import", workspace.path("memory/notes.md").to_str().unwrap()]);
    workspace.write("memory/notes.md", "- Lives at 3 Birch Lane\n- Parks behind the bakery\n");
    workspace.link();
    assert_eq!(workspace.home.recall("parks, lives Alder Row").len(), 2);
    assert_eq!(workspace.home.recall("lives Alder Row")[0], "Lives at 3 Birch Lane");
}

#[test]
fn forgetting_hides_a_note_names_its_file_and_leaves_it_unwritten() {
    let text = "- Tea\n- The user's locker combination is 8841\n";
    let workspace = Workspace::new(&[("memory/gym.md", text)]);
    let id = workspace.home.store("User's locker combination is 8841");
    let unreached = workspace.home.json(&["forget", &id])["unreached"].to_string();
    assert!(unreached.contains("gym.md, line 2"), "{unreached}");
    assert_eq!(fs::read_to_string(workspace.path("memory/gym.md")).unwrap(), text);

    fs::rename(workspace.path("memory/gym.md"), workspace.path("memory/pool.md")).unwrap();
    workspace.home.json(&["notes"]);
    assert!(workspace.home.recall("locker combination").is_empty());
    workspace.home.json(&["undo"]);
    assert_eq!(
        search(&mut workspace.home.rpc(), "locker combination").iter().filter(|hit| hit.contains("8841")).count(),
        2
    );
}

#[test]
fn forgetting_leaves_other_notes_on_the_same_person_and_outlasts_an_absent_file() {
    let workspace = Workspace::new(&[]);
    let text = "- Brother Ben lives in Oslo\n- Brother Ben has diabetes\n- Brother Ben owes me 300 euros\n";
    let id = workspace.home.store("My brother Ben lives in Oslo");
    workspace.write("memory/2026-03-01.md", text);
    assert!(workspace.home.json(&["forget", &id])["unreached"][0].as_str().unwrap().contains("line 1, which"));
    fs::remove_file(workspace.path("memory/2026-03-01.md")).unwrap();
    workspace.home.json(&["notes"]);
    workspace.write("memory/2026-03-01.md", text);
    let found = workspace.home.recall("Ben Oslo");
    assert!(found.len() == 2 && !found.concat().contains("Oslo"), "{found:?}");
}

#[test]
fn an_erased_note_stays_out_while_its_file_holds_it() {
    let workspace = Workspace::new(&[("memory/a.md", "- The safe is behind the Vermeer print\n")]);
    let id = workspace.home.json(&["recall", "safe"])["memories"][0]["id"].as_str().unwrap().to_owned();
    workspace.home.run(&["update", &id, "--text", "elsewhere"]).assert_fails(2, "a.md at line 1");
    workspace.home.json(&["forget", &id, "--hard"]);
    fs::remove_file(workspace.path("memory/a.md")).unwrap();
    workspace.write("memory/house.md", "- Tea\n- The safe is behind the Vermeer print\n");
    workspace.home.json(&["notes"]);
    assert!(!workspace.home.holds("Vermeer"));
}

#[test]
fn a_file_of_many_pages_keeps_its_headings_and_lines() {
    let items: String = (1..=2500).map(|n| format!("- Crate number{n} is packed\n")).collect();
    let workspace = Workspace::new(&[("memory/move.md", &format!("# Attic\n{items}"))]);
    assert_eq!(workspace.home.json(&["notes"])["notes"], 2500);
    assert_eq!(
        search(&mut workspace.home.rpc(), "number2400")[0],
        "memory/move.md:2401 Attic: Crate number2400 is packed"
    );
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_work() {
    let workspace = Workspace::new(&[("memory/big.md", &"a ".repeat(3 << 20))]);
    let utf16 = "\u{feff}# 备忘\r\n- 钥匙在花盆下面\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    workspace.write("memory/notepad.MD", utf16.collect::<Vec<_>>());
    let check = workspace.home.check("notes");
    assert!(check["status"] == "warn" && check["message"].as_str().unwrap().contains("big.md: it is over"), "{check}");
    assert_eq!(workspace.home.recall("钥匙"), ["备忘: 钥匙在花盆下面"]);
}

#[test]
fn a_saved_conversation_is_no_note() {
    let saved = "# Session: 2026-02-08 10:00:00 UTC\n\n- **Session Key**: agent:main:telegram:group:-5\n\
                 - **Session ID**: a1\n- **Source**: telegram\n\n## Conversation Summary\n\nuser: I am diabetic\n";
    let workspace = Workspace::new(&[("memory/2026-02-08-chat.md", saved)]);
    assert_eq!(workspace.home.json(&["notes"])["conversations"], 1);
    assert!(workspace.home.recall("diabetic").is_empty());
}

#[test]
fn a_secret_in_a_note_is_not_mirrored() {
    let workspace = Workspace::new(&[("memory/a.md", "- The router password is hunter2-Zx81!\n")]);
    assert!(workspace.home.holds("router") && !workspace.home.holds("hunter2"));
}
