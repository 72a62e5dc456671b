//! Runs `mymem` in a scratch home.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Only a hang takes this long. No test measures time.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Home {
    scratch: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn assert_fails(&self, status: i32, cause: &str) {
        assert!(self.status == status && self.stderr.contains(cause), "wanted {status} and {cause:?}: {self:?}");
    }
}

impl Home {
    pub fn new() -> Self {
        Self { scratch: tempfile::tempdir().unwrap() }
    }

    pub fn with_config(config: &Value) -> Self {
        let home = Self::new();
        home.configure(config);
        home
    }

    pub fn copy_of(folder: &Path) -> Self {
        let home = Self::new();
        copy_folder(folder, &home.path());
        home
    }

    pub fn from_fixture(name: &str) -> Self {
        Self::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(name))
    }

    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn configure(&self, config: &Value) {
        std::fs::create_dir_all(self.path()).unwrap();
        std::fs::write(self.path().join("config.json"), config.to_string()).unwrap();
    }

    /// A path in the same scratch folder as the home.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes a file beside the home, and gives its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.beside(name);
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// The binary, which sees neither the user's own OpenClaw nor their config.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mymem"));
        command.env("MYMEM_HOME", self.path()).env("TZ", "UTC").env_remove("MYMEM_PLUGIN_CONFIG");
        command.env("OPENCLAW_STATE_DIR", self.scratch.path().join("openclaw")).env_remove("OPENCLAW_CONFIG_PATH");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, "")
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Ran {
        let input = std::fs::File::open(self.file(&format!("stdin-{:?}", std::thread::current().id()), input)).unwrap();
        let output = self.command().args(args).stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.run(&[args, &["--json"]].concat());
        assert_eq!(ran.status, 0, "{args:?}: {ran:?}");
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// Stores a text, and gives its id.
    #[track_caller]
    pub fn store(&self, text: &str) -> String {
        self.json(&["store", text])["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn recall(&self, query: &str) -> Vec<String> {
        summaries(&self.json(&["recall", query]))
    }

    #[track_caller]
    pub fn import(&self, lines: impl IntoIterator<Item = Value>) -> Value {
        let content: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        self.json(&["import", &self.file("import.jsonl", content)])
    }

    /// One of the doctor's checks, whatever the exit status.
    #[track_caller]
    pub fn check(&self, name: &str) -> Value {
        let diagnosis: Value = serde_json::from_str(&self.run(&["doctor", "--json"]).stdout).unwrap();
        diagnosis["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).expect(name).clone()
    }

    /// Makes an automatic backup, and gives its path.
    #[track_caller]
    pub fn back_up(&self) -> String {
        self.json(&["backup"])["file"].as_str().unwrap().to_owned()
    }

    /// The paths of the copies in the home, oldest first.
    #[track_caller]
    pub fn backups(&self) -> Vec<String> {
        serde_json::from_value(self.json(&["backup", "--list"])["files"].take()).unwrap()
    }

    /// The texts in an export, sorted.
    #[track_caller]
    pub fn texts(&self) -> Vec<String> {
        let exported = self.run(&["export"]);
        assert_eq!(exported.status, 0, "{exported:?}");
        let text = |line: &str| Some(serde_json::from_str::<Value>(line).unwrap()["text"].as_str()?.to_owned());
        let mut texts: Vec<_> = exported.stdout.lines().filter_map(text).collect();
        texts.sort();
        texts
    }

    pub fn rpc(&self) -> Rpc {
        Rpc::start(self.command().arg("rpc"))
    }

    /// Whether any file under the home holds these bytes.
    pub fn holds(&self, words: &str) -> bool {
        fn holds(path: &Path, words: &[u8]) -> bool {
            match std::fs::read_dir(path) {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), words)),
                Err(_) => std::fs::read(path).unwrap_or_default().windows(words.len()).any(|window| window == words),
            }
        }
        holds(&self.path(), words.as_bytes())
    }
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for file in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(file.file_name());
        if file.path().is_dir() {
            copy_folder(&file.path(), &target);
        } else {
            std::fs::copy(file.path(), target).unwrap();
        }
    }
}

pub fn summaries(result: &Value) -> Vec<String> {
    result["memories"].as_array().unwrap().iter().map(|memory| memory["summary"].as_str().unwrap().to_owned()).collect()
}

/// Polls until a condition holds.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A running `mymem rpc`, which is killed when this is dropped.
pub struct Rpc {
    child: Child,
    input: Option<ChildStdin>,
    output: mpsc::Receiver<Value>,
    calls: u64,
    pub caller: Value,
}

impl Rpc {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { input: child.stdin.take(), child, output, calls: 0, caller: json!({"agent": "main", "session": "s1"}) }
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// The next line from the sidecar.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.output.recv_timeout(TIMEOUT).expect("the sidecar said nothing")
    }

    /// Sends a request, and gives its id.
    pub fn post(&mut self, method: &str, args: Value) -> u64 {
        self.calls += 1;
        let params = json!({"caller": self.caller, "args": args});
        self.send(json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}));
        self.calls
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, args: Value) -> Value {
        let id = self.post(method, args);
        let response = self.receive();
        assert_eq!(response["id"], id, "{response}");
        response
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn call(&mut self, method: &str, args: Value) -> Value {
        let mut response = self.request(method, args);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn recall(&mut self, query: &str) -> Vec<String> {
        summaries(&self.call("mymem_recall", json!({"query": query})))
    }

    #[track_caller]
    pub fn say(&mut self, text: &str) {
        let messages = json!([{"role": "user", "text": text}, {"role": "assistant", "text": "Noted."}]);
        self.call("hook.turn-end", json!({"messages": messages, "success": true}));
    }

    /// Closes its input, and gives its exit status.
    pub fn close(&mut self) -> i32 {
        self.input = None;
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
