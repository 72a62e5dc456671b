//! `mymem share` and `mymem follow`, with two homes and real clones.

use crate::harness::Home;
use crate::repository::{Repository, turn};
use serde_json::{Value, json};
use std::fs;

const FILE: &str = ".mymem-team/facts.md";

struct Member {
    home: Home,
    clone: Repository,
}

impl Member {
    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        self.clone.json(&self.home, args)
    }

    fn id_of(&self, word: &str) -> String {
        self.json(&["recall", word])["memories"][0]["id"].as_str().unwrap().to_owned()
    }

    fn facts(&self) -> Vec<String> {
        self.clone.facts(&self.home)
    }

    fn file(&self) -> String {
        fs::read_to_string(self.clone.0.join(FILE)).unwrap()
    }

    fn write(&self, text: impl AsRef<[u8]>) {
        fs::write(self.clone.0.join(FILE), text).unwrap();
    }

    fn pull(&self) {
        self.clone.git("pull --no-rebase --no-edit origin main");
    }

    /// Commits, merges with the others, and pushes.
    fn publish(&self) {
        self.clone.commit();
        self.pull();
        self.clone.git("push origin main");
    }
}

/// Ana has shared three facts, and Ben has pulled them.
fn team() -> [Member; 2] {
    let homes = [Home::new(), Home::new()];
    let start = Repository::new(&homes[0].beside("start"), None);
    start.git("clone --bare . ../remote.git");
    let remote = homes[0].beside("remote.git");
    let [ana, ben] = homes.map(|home| {
        start.git(&format!("clone {} {}", remote.display(), home.beside("clone").display()));
        Member { clone: Repository(home.beside("clone")), home }
    });
    for fact in
        ["Deploys go out on Mondays", "Logs are kept for a week", "我们用 Redis 做缓存", "My dentist is Dr Quill"]
    {
        ana.json(&["store", fact]);
    }
    ana.home.store("The boiler is serviced in October");
    assert_eq!(ana.json(&["share"])["added"].as_array().unwrap().len(), 3);
    ana.publish();
    ben.pull();
    [ana, ben]
}

#[test]
fn nothing_is_taken_in_until_the_teammate_agrees() {
    let [_ana, ben] = team();
    let event = json!({"cwd": ben.clone.0, "session_id": "a", "prompt": "When do deploys go out?"}).to_string();
    let hook = || ben.home.run_with_input(&["hook", "UserPromptSubmit", "--from", "claude-code"], &event).stdout;
    let first: Value = serde_json::from_str(&hook()).unwrap();
    assert!(first["systemMessage"].as_str().unwrap().contains("mymem follow") && first["hookSpecificOutput"].is_null());
    assert_eq!(hook(), "");
    ben.home.run(&["share", "--project", ben.clone.0.to_str().unwrap()]).assert_fails(1, "mymem follow");
    assert_eq!(ben.json(&["follow", "--dry-run"])["added"].as_array().unwrap().len(), 3);
    assert_eq!(ben.facts(), [""; 0]);
    ben.json(&["follow"]);
    assert!(hook().contains("Mondays") && ben.home.recall("deploys").is_empty());
    ben.json(&["follow", "--stop"]);
    assert_eq!(hook(), "");
}

#[test]
fn two_clones_converge_after_edits_on_both_sides() {
    let [ana, ben] = team();
    ben.json(&["follow"]);
    ana.json(&["update", &ana.id_of("Mondays"), "--text", "Deploys go out on Thursdays"]);
    ana.json(&["store", "Metrics go to Grafana"]);
    ana.json(&["share"]);
    ben.json(&["forget", &ben.id_of("Logs")]);
    ben.json(&["store", "Mail goes through Postmark"]);
    ben.json(&["share"]);
    ana.publish();
    ben.publish();
    ana.pull();
    assert!(turn(&ben.home, &ben.clone.0, "a", "When do deploys go out?").contains("Thursdays"));
    let mut expected =
        ["Deploys go out on Thursdays", "Mail goes through Postmark", "Metrics go to Grafana", "我们用 Redis 做缓存"];
    assert_eq!(ben.facts(), expected);

    ben.write(ben.file().replace("Redis", "Valkey"));
    ben.publish();
    ana.pull();
    expected[3] = "我们用 Valkey 做缓存";
    for member in [&ana, &ben] {
        member.json(&["share"]);
        assert_eq!(member.facts().into_iter().filter(|fact| !fact.contains("Quill")).collect::<Vec<_>>(), expected);
    }
    assert!(ana.file() == ben.file() && ana.facts().len() == 5);
    assert!(!["Quill", "boiler", "Mondays", "Logs"].iter().any(|word| ana.file().contains(word)), "{}", ana.file());
}

#[test]
fn a_revert_brings_a_fact_back_and_an_old_branch_does_not() {
    let [ana, _ben] = team();
    let has_logs = || ana.facts().concat().contains("Logs");
    ana.clone.git("branch old");
    ana.json(&["forget", &ana.id_of("Logs")]);
    ana.json(&["share"]);
    ana.clone.commit();
    ana.clone.git("switch old");
    assert!(!has_logs());
    ana.clone.git("switch main");
    ana.clone.git("revert --no-edit HEAD");
    assert!(has_logs());
}

#[test]
fn a_file_from_windows_reads_the_same_and_keeps_its_line_endings() {
    let [ana, _ben] = team();
    let before = ana.facts();
    let windows = format!("\u{feff}{}", ana.file().replace('\n', "\r\n"));
    ana.write(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(ana.facts(), before);
    ana.write(&windows);
    ana.json(&["store", "Metrics go to Grafana"]);
    ana.json(&["share"]);
    assert!(ana.file().contains("Grafana\r\n") && !ana.file().replace("\r\n", "").contains('\n'));
}

#[test]
fn a_broken_file_or_a_link_is_named_and_changes_nothing() {
    let [ana, _ben] = team();
    let before = ana.facts();
    ana.write("<<<<<<< HEAD\n- Deploys are off\n");
    assert!(ana.home.check("team")["message"].as_str().unwrap().contains("merge conflict"));
    assert_eq!(ana.facts(), before);
    #[cfg(unix)]
    {
        let diary = ana.home.file("diary.md", "- Dear diary\n");
        fs::remove_file(ana.clone.0.join(FILE)).unwrap();
        std::os::unix::fs::symlink(&diary, ana.clone.0.join(FILE)).unwrap();
        ana.home.run(&["share", "--project", ana.clone.0.to_str().unwrap()]).assert_fails(1, "symbolic link");
        assert_eq!((ana.facts(), fs::read_to_string(diary).unwrap()), (before, "- Dear diary\n".into()));
    }
}

#[test]
fn the_formats_of_version_1_are_read() {
    let home = Home::from_fixture("v2/projects/home");
    let orchard = Repository::new(&home.beside("orchard"), Some("https://example.com/acme/orchard"));
    fs::create_dir(orchard.0.join(".mymem-team")).unwrap();
    let text = include_str!("../fixtures/v2/projects/facts.md");
    fs::write(orchard.0.join(FILE), format!("{text}\n- Deploys go out on Mondays\n\n- Metrics go to Grafana\n"))
        .unwrap();
    let expected =
        ["Deploys go out on Thursdays", "In all my projects, use pnpm", "Metrics go to Grafana", "我们用 Redis 做缓存"];
    assert_eq!(orchard.facts(&home), expected);
    assert_eq!(orchard.json(&home, &["share"])["added"], json!([]));
    assert_eq!(home.check("records")["status"], "ok");
}
