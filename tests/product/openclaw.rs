//! `mymem setup` and the doctor's checks of OpenClaw's config. tests/js runs the result in a real gateway.

use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

/// A user's home folder.
pub struct User(tempfile::TempDir);

impl User {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_config(text: &str) -> Self {
        let user = Self::new();
        user.write(".openclaw/openclaw.json", text);
        user
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn config(&self) -> String {
        fs::read_to_string(self.path(".openclaw/openclaw.json")).unwrap()
    }

    pub fn settings(&self) -> Value {
        serde_json::from_str(&self.config()).unwrap()
    }

    pub fn run(&self, command: &str) -> Output {
        let mut process = Command::new(env!("CARGO_BIN_EXE_mymem"));
        process.env_clear().env("HOME", self.0.path()).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        process.args(command.split(' ')).args(command.starts_with("setup").then_some("--no-models"));
        process.arg("--json").output().unwrap()
    }

    pub fn json(&self, command: &str) -> Value {
        let output = self.run(command);
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }
}

/// The checks that did not pass, as "name status: fix".
fn troubles(report: &Value) -> Vec<String> {
    let text = |check: &Value, key: &str| check[key].as_str().unwrap().to_owned();
    let checks = report["checks"].as_array().unwrap().iter();
    let ours = checks.filter(|check| text(check, "name").starts_with("openclaw") && check["status"] != "ok");
    ours.map(|check| format!("{} {}: {}", text(check, "name"), text(check, "status"), text(check, "fix"))).collect()
}

#[test]
fn setup_keeps_comments_backs_up_and_is_safe_to_repeat() {
    let original = "\u{feff}// Mine\r\n{\r\n  plugins: {\r\n    allow: ['telegram', /* for now */],\r\n  },\r\n  port: 0x10,\r\n}\r\n";
    let user = User::with_config(original);
    assert_eq!(troubles(&user.json("doctor")), ["openclaw warn: Run `mymem setup`"]);

    let report = user.json("setup");
    assert_eq!(report["status"], "ok", "{report}");
    assert!(report["checks"].as_array().unwrap().iter().any(|check| check["name"] == "trial"));
    assert!(report["openclaw"]["changes"].as_array().unwrap().contains(&json!("add \"mymem\" to plugins.allow")));
    assert_eq!(fs::read_to_string(report["openclaw"]["backup"].as_str().unwrap()).unwrap(), original);
    let edited = user.config();
    assert!(
        ["\u{feff}// Mine\r\n", "'telegram'", "/* for now */", "port: 0x10"].iter().all(|kept| edited.contains(kept)),
        "{edited}"
    );
    assert!(!edited.replace("\r\n", "").contains('\n'), "{edited:?}");
    assert!(Command::new(user.path(".mymem/plugin/bin/mymem")).arg("--version").output().unwrap().status.success());

    let again = &user.json("setup")["openclaw"];
    assert_eq!((&again["changes"], &again["backup"], user.config()), (&json!([]), &Value::Null, edited));
    assert_eq!(user.json("list")["memories"], json!([]));
}

#[test]
fn setup_without_openclaw_still_proves_the_memory() {
    let user = User::new();
    let report = user.json("setup");
    assert_eq!((&report["status"], &report["openclaw"]), (&json!("ok"), &Value::Null));
    assert!(!user.path(".openclaw").exists());
}

#[test]
fn setup_respects_an_explicit_false_and_says_what_it_costs() {
    let user = User::with_config(
        r#"{"plugins": {"allow": [], "entries": {"mymem": {"hooks": {"allowConversationAccess": false}}}}}"#,
    );
    assert_eq!(user.run("setup").status.code(), Some(1));
    let plugins = &user.settings()["plugins"];
    assert_eq!(
        (&plugins["entries"]["mymem"]["hooks"]["allowConversationAccess"], &plugins["allow"]),
        (&json!(false), &json!([]))
    );
    assert!(troubles(&user.json("doctor"))[0].starts_with("openclaw-conversation-access fail"));
}

#[test]
fn setup_replaces_the_typescript_plugin_but_keeps_a_checkout() {
    let config =
        r#"{"plugins": {"load": {"paths": ["~/other", "~/mymem"]}, "entries": {"mymem": {"config": {"a": 1}}}}}"#;
    for is_checkout in [false, true] {
        let user = User::with_config(config);
        user.write(
            if is_checkout { "mymem/plugin/openclaw.plugin.json" } else { "mymem/openclaw.plugin.json" },
            r#"{"id": "mymem"}"#,
        );
        user.write("mymem/plugin/src/sidecar.js", "");
        user.run("setup");
        let plugins = &user.settings()["plugins"];
        let expected = if is_checkout { "~/mymem".into() } else { user.path(".mymem/plugin") };
        assert_eq!(plugins["load"]["paths"], json!(["~/other", expected]));
        assert_eq!(plugins["entries"]["mymem"]["config"], json!({"a": 1}));
    }
}

#[test]
fn setup_leaves_alone_a_config_that_it_cannot_edit() {
    for (text, cause) in [
        ("{plugins: {", "line 1"),
        ("[]", "one object"),
        ("{plugins: {load: {paths: 'x'}}}", "plugins.load.paths is not a list"),
        ("{plugins: {$include: 'plugins.json5'}}", "set plugins.slots.memory to \"mymem\""),
        ("{$include: 'openclaw.json'}", "circle"),
    ] {
        let user = User::with_config(text);
        user.write(".openclaw/plugins.json5", "{allow: ['telegram']}");
        let output = user.run("setup");
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
        assert_eq!(user.config(), text);
    }
}

#[test]
fn doctor_gives_the_fix_for_each_wrong_setting() {
    let user = User::with_config("{}");
    user.run("setup");
    let sound = user.settings();
    let two_agents = json!({"main": {}, "shop": {}});
    for (key, value, expected) in [
        ("plugins.entries.mymem.enabled", json!(false), Some("openclaw-plugin fail: Run `openclaw config set")),
        ("plugins.load.paths", json!([]), Some("openclaw-plugin fail: Run `mymem setup`")),
        ("plugins.allow", json!(["telegram"]), Some("openclaw-allow-list fail: Add \"mymem\"")),
        ("plugins.deny", json!(["mymem"]), Some("openclaw-allow-list fail: Remove \"mymem\"")),
        ("plugins.slots.memory", json!("memory-core"), Some("openclaw-slot fail")),
        ("plugins.entries.mymem.hooks", json!({}), Some("openclaw-conversation-access fail")),
        ("plugins.entries.mymem.hooks.allowPromptInjection", json!(false), Some("openclaw-prompt-injection fail")),
        ("plugins.entries.memory-core", json!({}), Some("openclaw-memory-core warn")),
        ("tools.allow", json!(["group:memory"]), Some("openclaw-tools warn: Add \"mymem_recall\" to allow")),
        ("tools.allow", json!(["mymem_recall", "mymem_update", "mymem_doctor"]), None),
        ("tools.allow", json!(["MyMem_*"]), None),
        ("tools.profile", json!("minimal"), Some("openclaw-tools warn: Add \"mymem_recall\" to alsoAllow")),
        ("agents.entries.shop.tools.deny", json!(["*doctor"]), Some("openclaw-tools warn: Remove \"*doctor\"")),
        ("agents.defaults.sandbox.mode", json!("all"), Some("openclaw-tools warn: Add \"mymem\" to tools.sandbox")),
        ("channels.telegram", json!({}), Some("openclaw-owners warn: Add your id, as \"telegram:ID\"")),
        ("channels.telegram.enabled", json!(false), None),
        ("agents.entries", two_agents, Some("openclaw-model warn")),
    ] {
        let mut settings = sound.clone();
        *key.split('.').fold(&mut settings, |value, name| &mut value[name]) = value;
        user.write(".openclaw/included.json", &settings.to_string());
        user.write(".openclaw/openclaw.json", "{$include: ['included.json']}");
        let found = troubles(&user.json("doctor"));
        assert_eq!(found.len(), usize::from(expected.is_some()), "{key}: {found:?}");
        assert!(expected.is_none_or(|expected| found[0].starts_with(expected)), "{key}: {found:?}");
    }
}
