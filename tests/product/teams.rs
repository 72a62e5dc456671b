//! Servers that share a real PostgreSQL, while it starts late, crashes, hangs or loses an answer.

use crate::database::{Database, PASSWORD};
use crate::harness::{Home, Rpc, eventually, summaries};
use crate::served::{self, Served};
use crate::server::Server;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

fn exported(home: &Home) -> Vec<Value> {
    home.run(&["export"]).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn two_servers_lose_and_duplicate_nothing_when_the_database_crashes_under_their_writes() {
    let Some(database) = Database::start() else { return };
    let homes = [(); 2].map(|()| Home::with_config(&served::config(&database.url("postgres"))));
    database.crash();
    let mut servers = homes.each_ref().map(Served::start);
    eventually("a complaint", || servers.iter().all(|server| server.log().contains("waiting for the store")));
    servers[0].await_health(503);
    database.resume();
    servers.iter().for_each(|server| server.await_health(200));

    let written = AtomicUsize::new(0);
    let is_over = AtomicBool::new(false);
    let write = |server: &Served, writer: &str| {
        let texts = (0..).map(|number| format!("{writer} {number}")).take_while(|_| !is_over.load(SeqCst));
        let store = |text: String| {
            let mut outcome = Err(String::new());
            // On a slow machine the outage may outlast storage.timeoutMs. The client is then told, and tries again.
            eventually("a write", || {
                outcome = server.call("mymem_store", json!({"text": text, "category": "events"}));
                outcome.is_ok()
            });
            written.fetch_add(1, SeqCst);
            (outcome.unwrap()["id"].as_str().unwrap().to_owned(), text)
        };
        texts.map(store).collect::<Vec<_>>()
    };
    let acknowledged: BTreeSet<_> = std::thread::scope(|scope| {
        let writers = [(0, "alder"), (0, "birch"), (1, "cedar"), (1, "damson")];
        let writers = writers
            .map(|(index, name)| (&servers[index], name))
            .map(|(server, name)| scope.spawn(move || write(server, name)));
        for round in 0..3 {
            let before = written.load(SeqCst);
            eventually("more writes", || written.load(SeqCst) > before + 60);
            if round < 2 {
                database.crash();
                database.resume();
            }
        }
        is_over.store(true, SeqCst);
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });

    let kept = exported(&homes[0]);
    let pair = |line: &Value| ["id", "text"].map(|key| line[key].as_str().unwrap().to_owned()).into();
    assert_eq!((kept.len(), kept.iter().map(pair).collect()), (acknowledged.len(), acknowledged));
    for (server, others) in servers.iter_mut().zip(["cedar 0", "alder 0"]) {
        assert_eq!(summaries(&server.call("mymem_recall", json!({"query": others})).unwrap())[0], others);
        assert_eq!(server.stop(), Some(0));
        assert!(!server.log().contains(PASSWORD));
    }
    assert!(!homes[0].path().join("memory.db").exists());
}

#[derive(Clone, Copy, PartialEq)]
enum Loss {
    /// The server never gets the next COMMIT.
    Commit,
    /// It commits, and the connection breaks before its answer.
    Answer,
    /// It commits, and the connection goes silent.
    Silence,
}

fn forward(mut from: TcpStream, mut to: TcpStream, admits: impl Fn(&[u8]) -> bool + Send + 'static) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && (!admits(&buffer[..length]) || to.write_all(&buffer[..length]).is_ok())
        {}
        let _ = to.shutdown(Shutdown::Both);
    });
}

/// Relays connections to a database, and loses what it is told to.
fn relay(port: u16, loss: Arc<Mutex<Option<Loss>>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let loss = Arc::clone(&loss);
            let mark = Arc::new(Mutex::new(None));
            let seen = Arc::clone(&mark);
            let [from, to, cut_early, cut_late] = [(); 4].map(|()| client.try_clone().unwrap());
            let upward = move |bytes: &[u8]| {
                let lost = loss.lock().unwrap().take_if(|_| bytes == b"Q\0\0\0\x0bCOMMIT\0");
                *mark.lock().unwrap() = lost;
                lost != Some(Loss::Commit) || cut_early.shutdown(Shutdown::Both).is_err()
            };
            let downward = move |_: &[u8]| match *seen.lock().unwrap() {
                Some(Loss::Answer) => cut_late.shutdown(Shutdown::Both).is_err(),
                lost => lost.is_none(),
            };
            forward(from, server.try_clone().unwrap(), upward);
            forward(server, to, downward);
        }
    });
    own_port
}

#[test]
fn a_commit_whose_outcome_is_unknown_happens_exactly_once() {
    let Some(database) = Database::start() else { return };
    let loss = Arc::new(Mutex::new(None));
    let port = relay(database.port, Arc::clone(&loss));
    let url = database.url("postgres").replace(&format!(":{}/", database.port), &format!(":{port}/"));
    let home = Home::with_config(&json!({"storage": {"url": url, "timeoutMs": 3000}}));
    for (number, lost) in [Loss::Commit, Loss::Answer, Loss::Silence].into_iter().enumerate() {
        *loss.lock().unwrap() = Some(lost);
        // A commit that was repeated would come back as a known statement.
        assert_eq!(home.json(&["store", &format!("Kiln {number}"), "--category", "events"])["action"], "created");
        assert!(loss.lock().unwrap().is_none());
        assert_eq!(exported(&home).len(), number + 1);
    }
}

#[test]
fn a_call_times_out_and_the_next_one_works() {
    let Some(database) = Database::start() else { return };
    let home = Home::with_config(&json!({"storage": {"url": database.url("postgres")}}));
    home.store("tea");
    let mut holder = database.psql("postgres").stdin(std::process::Stdio::piped()).spawn().unwrap();
    holder.stdin.as_mut().unwrap().write_all(b"BEGIN; LOCK mymem_store IN EXCLUSIVE MODE;\n").unwrap();
    let locks = "SELECT count(*) FROM pg_locks WHERE relation = 'mymem_store'::regclass AND mode = 'ExclusiveLock'";
    eventually("the lock", || database.sql("postgres", locks) == "1");
    assert_eq!(home.recall("tea"), ["tea"]);
    let hasty =
        home.file("hasty.json", json!({"storage": {"url": database.url("postgres"), "timeoutMs": 300}}).to_string());
    home.run(&["store", "coffee", "--config", &hasty]).assert_fails(1, "timeout");
    holder.wait().unwrap();
    assert_eq!(home.json(&["store", "coffee"])["action"], "created");
}

#[test]
fn a_job_is_claimed_once() {
    let Some(database) = Database::start() else { return };
    let model = Server::start();
    let mut config = served::config(&database.url("postgres"));
    model.set_chat_reply(&json!({"memories": []}));
    config["llm"] = model.model("chat");
    let homes = [(); 3].map(|()| Home::with_config(&config));
    let tasks: Vec<String> = (0..8).map(|number| format!("I keep {number} hives of bees on the north slope")).collect();
    for task in &tasks {
        let turn = json!({"caller": {"session": task}, "args": {"messages": [{"role": "user", "text": task}]}});
        assert_eq!(homes[0].run_with_input(&["hook", "turn-end"], &turn.to_string()).status, 0);
    }
    let _servers = homes[..2].iter().map(Served::start).collect::<Vec<_>>();
    std::thread::scope(|scope| homes.iter().for_each(|home| drop(scope.spawn(|| home.json(&["maintain"])))));
    assert_eq!(tasks.iter().map(|task| model.requests_with(task).len()).collect::<Vec<_>>(), [1; 8]);
    assert_eq!(database.sql("postgres", "SELECT count(*) FROM mymem_records WHERE key LIKE 'job/%'"), "0");
}

#[test]
fn a_store_moves_to_postgresql_and_back() {
    let Some(database) = Database::start() else { return };
    let model = Server::start();
    let url = database.create("team");
    let (own, back) = [(); 2].map(|()| Home::with_config(&json!({"embedding": model.model("e")}))).into();
    own.import(
        (0..2500)
            .map(|number| json!({"text": format!("Note {number} 茶"), "scope": format!("project:{}", number % 2)})),
    );
    let id = own.store("The canoe is green");
    let file = own.file("moved.mymem", "");
    let lines = exported(&own);
    own.json(&["backup", &file]);

    let team = Home::with_config(&json!({"embedding": model.model("e"), "storage": {"url": url}}));
    let mut running = team.rpc();
    assert_eq!(running.recall("canoe"), [""; 0]);
    team.json(&["restore", &file]);
    // Only the vectors know this word.
    assert_eq!(running.recall("the zorble is green"), ["The canoe is green"]);
    assert!(exported(&team) == lines);
    team.json(&["backup", &file]);
    back.json(&["restore", &file]);
    assert!(exported(&back) == lines && model.requests_with("Note 7 ").len() == 1);

    let table = || {
        database.sql("team", "CHECKPOINT");
        let path = database.sql("team", "SELECT pg_relation_filepath('mymem_records')");
        String::from_utf8_lossy(&std::fs::read(database.path("data").join(path)).unwrap()).contains("canoe is green")
    };
    assert!(table());
    team.json(&["forget", &id, "--hard"]);
    assert!(!table());
}

#[test]
fn tls_is_used_and_verified_as_the_url_says() {
    let Some(database) = Database::start() else { return };
    let check = |parameters: &str| {
        let home =
            Home::with_config(&json!({"storage": {"url": format!("{}?{parameters}", database.url("postgres"))}}));
        home.run(&["doctor"]).stdout
    };
    assert!(check("").contains("answers without TLS") && check("sslmode=require").contains("does not support TLS"));
    database.offer_tls();
    let trusting = |name| format!("sslmode=verify-full&sslrootcert={}", database.path(name).display());
    for (parameters, expected) in [
        (String::new(), "answers over TLS"),
        ("sslmode=require&channel_binding=require".into(), "answers over TLS"),
        ("sslmode=disable".into(), "answers without TLS"),
        (trusting("ca.pem"), "answers over TLS"),
        (trusting("other.pem"), "UnknownIssuer"),
        ("sslmode=verify-full".into(), "UnknownIssuer"),
        (trusting("openssl.cnf"), "holds no PEM certificate"),
    ] {
        let report = check(&parameters);
        assert!(report.contains(expected) && !report.contains(PASSWORD), "{parameters}: {report}");
    }
}

#[test]
fn a_server_that_can_never_use_its_database_says_so_and_exits() {
    let Some(database) = Database::start() else { return };
    let newer = database.create("newer");
    Home::with_config(&served::config(&newer)).store("tea");
    database.sql("newer", "UPDATE mymem_store SET schema_version = 2");
    database.sql("postgres", "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    for (url, cause) in [
        (database.url("postgres").replace(PASSWORD, "s3cret-wrong"), "password authentication failed"),
        (database.url("missing"), "\"missing\" does not exist"),
        (database.url("latin"), "its encoding is LATIN1"),
        (newer, "written by a newer MyMem"),
        ("mysql://ana:s3cret@127.0.0.1/team".into(), "storage.url must start with postgres://"),
        ("${MYMEM_TEST_UNSET}".into(), "needs the environment variable MYMEM_TEST_UNSET"),
    ] {
        let ran = Home::with_config(&served::config(&url)).run(&["serve", "--port", "0"]);
        ran.assert_fails(1, cause);
        assert!(!ran.stderr.contains("s3cret"), "{ran:?}");
    }
}

#[test]
fn a_process_that_sees_only_the_mirrored_config_does_not_fall_back_to_sqlite() {
    let Some(database) = Database::start() else { return };
    let home = Home::new();
    let url = database.url("postgres");
    let plugin = json!({"storage": {"url": url}, "dashboard": {"enabled": false}}).to_string();
    let mut earlier = home.rpc();
    earlier.call("mymem_store", json!({"text": "From before the move"}));
    let mut gateway = Rpc::start(home.command().args(["rpc", "--gateway"]).env("MYMEM_PLUGIN_CONFIG", plugin));
    gateway.call("mymem_store", json!({"text": "tea"}));

    let refusal = "storage.url is held only by OpenClaw";
    home.run(&["store", "coffee"]).assert_fails(1, refusal);
    home.run(&["backup", &home.file("saved.mymem", "")]).assert_fails(1, refusal);
    assert!(earlier.request("mymem_store", json!({"text": "coffee"})).to_string().contains(refusal));
    assert!(!home.holds(PASSWORD) && !home.holds("coffee"));
    home.configure(&json!({"storage": {"url": url}}));
    assert_eq!(earlier.recall("tea"), ["tea"]);
}
