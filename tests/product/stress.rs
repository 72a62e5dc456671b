//! Kills at random moments, a full disk, and many writers. Nothing that was acknowledged may be lost.

use crate::encryption::{KEY, with_key};
use crate::harness::{Home, Rpc};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// For each of writes, jobs, tier moves and imports.
const KILLS: usize = 50;

/// Seeded fractions from 0 to 1.
fn rolls(seed: u64) -> impl FnMut() -> f64 {
    let mut count = 0_u64;
    move || {
        count += 1;
        xxhash_rust::xxh3::xxh3_64_with_seed(&count.to_le_bytes(), seed) as f64 / u64::MAX as f64
    }
}

fn texts(home: &Home) -> Vec<String> {
    let exported = home.run(&["export"]);
    assert_eq!(exported.status, 0, "{}", exported.stderr);
    let lines = exported.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["type"] == "memory").map(|line| line["text"].as_str().unwrap().to_owned()).collect()
}

/// The store opens, is sound, and holds each of some texts once.
#[track_caller]
fn assert_keeps(home: &Home, acknowledged: &[String]) {
    let all = texts(home);
    let wanted = acknowledged.iter().collect::<BTreeSet<_>>();
    let distinct: BTreeSet<_> = all.iter().collect();
    assert_eq!((wanted.difference(&distinct).next(), distinct.len()), (None, all.len()));
    for name in ["database", "records"] {
        let check = home.check(name);
        assert_eq!(check["status"], "ok", "{check}");
    }
}

/// Runs the commands that `next` readies, and kills each somewhere in the time that one takes, until enough were hit.
fn kill_commands(home: &Home, kills: usize, mut next: impl FnMut(usize) -> Vec<String>) {
    let mut roll = rolls(kills as u64);
    let mut killed = 0;
    let mut longest = Duration::from_secs(120);
    for round in 0.. {
        let mut command = home.command();
        let mut child = command.args(next(round)).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let started = Instant::now();
        let life = if round == 0 { longest } else { longest.mul_f64(roll()) };
        while started.elapsed() < life && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        match output.status.code() {
            Some(0) => longest = started.elapsed(),
            Some(_) => panic!("round {round}: {output:?}"),
            // So that the last moments are still reached when the commands grow slower.
            None => (killed, longest) = (killed + 1, longest.mul_f64(1.02)),
        }
        if killed == kills {
            return;
        }
    }
}

/// Posts requests, kills the sidecar soon after some reply, and says how many were acknowledged.
fn kill_sidecar(mut rpc: Rpc, requests: Vec<(&str, Value)>, roll: &mut impl FnMut() -> f64) -> usize {
    let acknowledged = 1 + (roll() * (requests.len() / 2) as f64) as usize;
    requests.into_iter().for_each(|(method, args)| _ = rpc.post(method, args));
    for _ in 0..acknowledged {
        let reply = rpc.receive();
        assert!(reply["error"].is_null(), "{reply}");
    }
    std::thread::sleep(Duration::from_millis(3).mul_f64(roll()));
    acknowledged
}

fn event(text: &str) -> Value {
    json!({"text": text, "category": "events"})
}

#[test]
fn kills_during_writes_lose_nothing() {
    let home = Home::new();
    let mut roll = rolls(1);
    let mut acknowledged = Vec::new();
    for round in 0..KILLS {
        let texts: Vec<_> = (0..24).map(|number| format!("kiln {round}-{number}")).collect();
        let count =
            kill_sidecar(home.rpc(), texts.iter().map(|text| ("mymem_store", event(text))).collect(), &mut roll);
        acknowledged.extend_from_slice(&texts[..count]);
    }
    assert_keeps(&home, &acknowledged);
}

#[test]
fn kills_during_jobs_lose_nothing() {
    let home = Home::new();
    let mut roll = rolls(2);
    let mut acknowledged = Vec::new();
    kill_commands(&home, KILLS, |round| {
        let mut rpc = home.rpc();
        for turn in 0..2 + (roll() * 3.0) as usize {
            rpc.caller["session"] = format!("s{round}-{turn}").into();
            acknowledged.push(format!("r{round}t{turn}x"));
            rpc.say(&format!("Remember that parcel r{round}t{turn}x came by bicycle"));
        }
        vec!["maintain".into()]
    });
    home.json(&["maintain"]);
    // On a busy machine, five kills in a row can hit one job. That looks like a poison job, so it is set aside whole.
    if home.check("jobs")["status"] != "ok" {
        assert_keeps(&home, &[]);
        home.run(&["doctor", "--repair"]);
        home.json(&["maintain"]);
    }
    let captured = texts(&home);
    for parcel in &acknowledged {
        assert_eq!(captured.iter().filter(|text| text.contains(parcel)).count(), 1, "{parcel}");
    }
    assert_keeps(&home, &[]);
}

fn old_lines(round: usize, count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(move |number| {
        let text = format!(
            "Entry {round}-{number} is about the orchard. {}",
            "The pears ripened late that year. ".repeat(number % 12)
        );
        json!({"text": text.trim(), "at": format!("{}-03-04T09:00:00Z", [2015, 2024, 2025][number % 3])})
    })
}

fn texts_of(lines: impl Iterator<Item = Value>) -> impl Iterator<Item = String> {
    lines.map(|line| line["text"].as_str().unwrap().to_owned())
}

#[test]
fn kills_during_tier_moves_lose_nothing() {
    let home = Home::with_config(&json!({"archive": {"folder": "archive"}}));
    let mut acknowledged = Vec::new();
    kill_commands(&home, KILLS, |round| {
        if round % 3 < 2 {
            home.import(old_lines(round, 60));
            acknowledged.extend(texts_of(old_lines(round, 60)));
        }
        vec!["maintain".into()]
    });
    assert_keeps(&home, &acknowledged);
    home.json(&["maintain"]);
    assert!(std::fs::read_dir(home.path().join("archive")).unwrap().next().is_some());
    assert_keeps(&home, &acknowledged);
}

#[test]
fn kills_during_imports_lose_nothing_and_a_second_run_completes_them() {
    let home = Home::new();
    let mut files = Vec::new();
    let mut all = Vec::new();
    kill_commands(&home, KILLS, |round| {
        if round % 4 == 0 || round == 1 {
            // What the run before left undone.
            files.last().into_iter().for_each(|file: &String| drop(home.json(&["import", file])));
            let lines = || (0..600).map(|number| json!({"text": format!("Note {round}-{number}")}));
            files.push(
                home.file(&format!("{round}.jsonl"), lines().map(|line| format!("{line}\n")).collect::<String>()),
            );
            all.extend(texts_of(lines()));
        }
        vec!["import".into(), files[files.len() - 1].clone()]
    });
    home.json(&["import", &files[files.len() - 1]]);
    assert_keeps(&home, &all);
}

#[test]
fn kills_while_encrypting_restoring_and_repairing_lose_nothing() {
    let home = Home::new();
    home.import(old_lines(0, 400));
    let saved = home.file("saved.mymem", "");
    home.json(&["backup", &saved]);
    home.configure(&with_key(KEY));
    let commands = [&["encrypt"][..], &["decrypt"], &["backup"], &["restore", &saved], &["doctor", "--repair"]];
    kill_commands(&home, 30, |round| commands[round % 5].iter().map(ToString::to_string).collect());
    assert_keeps(&home, &texts_of(old_lines(0, 400)).collect::<Vec<_>>());
    home.json(&["encrypt"]);
    assert!(!home.holds("orchard"));
}

#[test]
fn eight_processes_write_at_once_while_the_store_is_backed_up_and_encrypted() {
    let home = Home::new();
    home.store("The canoe is green");
    home.configure(&with_key(KEY));
    let text = |writer: usize, number: usize| format!("kiln {writer}-{number}");
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let mut rpc = home.rpc();
            scope.spawn(move || (0..60).for_each(|number| drop(rpc.call("mymem_store", event(&text(writer, number))))));
        }
        ["backup", "encrypt", "maintain", "decrypt", "encrypt"]
            .into_iter()
            .for_each(|command| drop(home.json(&[command])));
    });
    assert_keeps(&home, &(0..8 * 60).map(|index| text(index / 60, index % 60)).collect::<Vec<_>>());
    assert!(!home.holds("kiln"));
}

/// Writes until one is refused, and gives those that were not.
fn fill(rpc: &mut Rpc) -> Vec<String> {
    let mut acknowledged = Vec::new();
    loop {
        let text = format!("kiln {} {}", acknowledged.len(), "x".repeat(9000));
        match rpc.request("mymem_store", event(&text))["error"]["message"].as_str() {
            None => acknowledged.push(text),
            Some(cause) => {
                assert!(cause.contains("disk") && acknowledged.len() > 3, "{cause}");
                assert_eq!(rpc.recall("kiln 2").len(), 5.min(acknowledged.len()));
                return acknowledged;
            }
        }
    }
}

struct Mounted(std::path::PathBuf);

impl Drop for Mounted {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("-l").arg(&self.0).output();
    }
}

/// A small file system needs root. Without one, a limit on the size of files stands in.
#[test]
fn a_full_disk_refuses_writes_and_loses_nothing() {
    let home = Home::with_config(&json!({}));
    // The compiled component is then in the cache, which the limit would not let it into.
    home.json(&["stats"]);
    let plain = home.command();
    let mut limited = Command::new("sh");
    limited.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 2048; exec "$0" rpc"#]).arg(plain.get_program());
    let acknowledged = fill(&mut Rpc::start(&mut limited));
    assert_keeps(&home, &acknowledged);

    let home = Home::with_config(&json!({}));
    let mount = |options| Command::new("mount").args(["-t", "tmpfs", "-o", options, "tmpfs"]).arg(home.path()).output();
    if !mount("size=2m,mode=700").is_ok_and(|output| output.status.success()) {
        return;
    }
    let _mounted = Mounted(home.path());
    let id = home.store("The quokka is called Fern");
    let backup = home.json(&["backup"])["file"].take();
    // Another program fills the disk while MyMem does not run.
    std::fs::write(home.path().join("filler"), vec![1; 4 << 20]).unwrap_err();
    home.run(&["store", "tea"]).assert_fails(1, "full");
    assert_eq!(home.recall("quokka").len(), 1);
    std::fs::remove_file(home.path().join("filler")).unwrap();

    let mut rpc = home.rpc();
    let acknowledged = fill(&mut rpc);
    home.run(&["backup"]).assert_fails(1, "No space left");
    assert_eq!(home.json(&["backup", "--list"])["files"], json!([backup]));
    drop(rpc);
    assert_eq!(home.recall("quokka").len(), 1);
    assert!(mount("remount,size=64m").unwrap().status.success());
    assert_keeps(&home, &acknowledged);
    home.json(&["forget", &id, "--hard"]);
    assert!(!home.holds("quokka"));
}
