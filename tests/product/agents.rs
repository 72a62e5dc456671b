//! `mymem setup` for coding agents, in a scratch home folder.

use crate::openclaw::User;
use serde_json::{Value, json};
use std::fs;
use std::process::{Command, Stdio};

const SETTINGS: &str = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\r\n\t\t\t\t\"hooks\": [{\"type\": \"command\", \"command\": \"mymem stats\"}]\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}\r\n";
const STATE: &str = "{\n  \"numStartups\": 12345678901234567890,\n  \"cost\": 1.50\n}";
const CURSOR: &str = "{\n  // Mine\n  \"mcpServers\": {\n    \"maps\": {\"command\": \"maps\"},\n  },\n}\n";
const CODEX: &str =
    "# Mine\r\nmodel = 'o3' # for now\r\n\r\n[mcp_servers.maps]\r\ncommand = \"maps\"\r\n\r\n[tui]\r\nx = 1\r\n";
const FILES: [(&str, &str); 4] = [
    (".claude/settings.json", SETTINGS),
    (".claude.json", STATE),
    (".cursor/mcp.json", CURSOR),
    (".codex/config.toml", CODEX),
];

fn read(user: &User, name: &str) -> String {
    fs::read_to_string(user.path(name)).unwrap()
}

fn parse(user: &User, name: &str) -> Value {
    serde_json::from_str(read(user, name).trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn setup_wires_the_installed_agents_and_remove_gives_their_files_back_byte_for_byte() {
    let user = User::new();
    FILES.iter().for_each(|(name, text)| user.write(name, text));
    assert_eq!(user.json("setup --yes")["status"], "ok");
    let binary = env!("CARGO_BIN_EXE_mymem");
    let args = json!(["--home", user.path(".mymem"), "mcp", "--project", "."]);
    assert_eq!(
        parse(&user, ".claude.json")["mcpServers"]["mymem"],
        json!({"type": "stdio", "command": binary, "args": args})
    );
    assert!(read(&user, ".cursor/mcp.json").contains(binary));
    let codex: toml_edit::DocumentMut = read(&user, ".codex/config.toml").parse().unwrap();
    assert_eq!(codex["mcp_servers"]["mymem"]["command"].as_str(), Some(binary));
    assert!(codex["mcp_servers"]["mymem"]["env_vars"].to_string().contains("OPENCLAW_CLI"));
    let hooks = &parse(&user, ".claude/settings.json")["hooks"];
    assert_eq!((hooks.as_object().unwrap().len(), hooks["Stop"].as_array().unwrap().len()), (5, 2));
    for agent in [".claude", ".cursor", ".codex"] {
        assert!(read(&user, &format!("{agent}/skills/mymem/SKILL.md")).starts_with("---\nname: mymem\n"));
    }

    assert_eq!(user.json("setup")["agents"], json!({"claude-code": [], "cursor": [], "codex": []}));
    user.json("setup --remove");
    for (name, text) in FILES {
        assert_eq!(read(&user, name), text);
    }
    assert!([".claude/skills", ".cursor/hooks.json", ".codex/hooks.json"].iter().all(|name| !user.path(name).exists()));
}

#[test]
fn setup_makes_nothing_for_an_absent_agent_unless_asked_and_removes_what_it_made() {
    let user = User::new();
    assert_eq!(user.json("setup")["agents"], json!({}));
    user.json("setup --target cursor,codex");
    assert!(
        user.path(".cursor/mcp.json").exists()
            && user.path(".codex/config.toml").exists()
            && !user.path(".claude").exists()
    );
    user.json("setup --remove");
    assert_eq!([".cursor", ".codex"].map(|name| fs::read_dir(user.path(name)).unwrap().count()), [0, 0]);
}

#[test]
fn a_hook_command_works_in_a_shell_whatever_the_home_is_called() {
    let user = User::new();
    let home = user.path("it's$HOME;茶");
    user.json("setup --target claude-code");
    user.json(&format!("setup --target claude-code --agent coder --home {}", home.display()));
    user.json(&format!("remember Orchard-deploys-on-Thursdays --agent coder --home {}", home.display()));
    let groups = &parse(&user, ".claude/settings.json")["hooks"]["UserPromptSubmit"];
    assert_eq!(groups.as_array().unwrap().len(), 1);
    user.write("event.json", r#"{"session_id": "s", "prompt": "Which day does Orchard deploy on?"}"#);
    let mut shell = Command::new("sh");
    shell.args(["-c", groups[0]["hooks"][0]["command"].as_str().unwrap()]).env("HOME", user.path(""));
    shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).stderr(Stdio::inherit());
    let output = shell.stdin(fs::File::open(user.path("event.json")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Thursdays"), "{output:?}");
}

#[test]
fn what_is_the_users_own_or_cannot_be_read_is_left_alone() {
    let user = User::new();
    let files = [
        (".claude/settings.json", r#"{"hooks": {"Stop": 3}}"#),
        (".codex/config.toml", "key = 's3cret"),
        (".cursor/mcp.json", r#"{"mcpServers": {"mymem": {"url": "https://team.example/mcp"}}}"#),
        (".cursor/skills/mymem/SKILL.md", "My own"),
    ];
    files.iter().for_each(|(name, text)| user.write(name, text));
    let output = user.run("setup --yes");
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && !report.contains("s3cret"));
    assert!(report.contains("hooks.Stop is not a list") && report.contains("it is not TOML"), "{report}");
    user.run("setup --remove");
    assert!(files.iter().all(|(name, text)| read(&user, name) == *text) && !user.path(".claude.json").exists());
}

#[test]
fn remove_gives_openclaws_memory_slot_back() {
    let before =
        json!({"allow": ["telegram"], "slots": {"memory": "other"}, "load": {"paths": ["~/x"]}, "entries": {}});
    let user = User::with_config(&json!({"plugins": before}).to_string());
    user.json("setup");
    assert_eq!(user.settings()["plugins"]["slots"]["memory"], "mymem");
    user.json("setup --remove");
    assert_eq!(user.settings()["plugins"], before);
    assert_eq!(user.json("setup --remove")["openclaw"]["changes"], json!([]));
}

#[test]
fn setup_wires_no_coding_agent_unasked() {
    let user = User::new();
    FILES.iter().for_each(|(name, text)| user.write(name, text));
    assert_eq!(user.json("setup")["skipped"], json!(["claude-code", "cursor", "codex"]));
    assert!(FILES.iter().all(|(name, text)| read(&user, name) == *text));
    user.json("setup --target codex");
    assert_eq!(user.json("setup")["skipped"], json!(["claude-code", "cursor"]));
}

/// `script` lends it a terminal.
#[cfg(target_os = "linux")]
#[test]
fn setup_says_what_it_captures_and_asks_at_a_terminal() {
    let user = User::new();
    FILES.iter().for_each(|(name, text)| user.write(name, text));
    user.write("answers", "y\n\nno\n");
    let mut script = Command::new("script");
    script.args(["-qec", &format!("'{}' setup", env!("CARGO_BIN_EXE_mymem")), "/dev/null"]);
    script.env_clear().env("HOME", user.path("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let output = script.stdin(fs::File::open(user.path("answers")).unwrap()).output().unwrap();
    let shown = String::from_utf8_lossy(&output.stdout);
    assert_eq!(shown.matches("in a memory for each repository").count(), 3, "{shown}");
    assert_eq!(user.json("setup")["skipped"], json!(["cursor", "codex"]));
}

/// The doctor's checks of one agent, as "status: message".
fn checks(user: &User, agent: &str) -> String {
    let report = user.json("doctor");
    let of_agent = report["checks"].as_array().unwrap().iter().filter(|check| check["name"] == agent);
    of_agent.map(|check| format!("{}: {}\n", check["status"].as_str().unwrap(), check["message"])).collect()
}

#[test]
fn the_doctor_warns_of_an_entry_of_1_0_and_setup_upgrades_it() {
    let user = User::new();
    let entry = json!({"command": env!("CARGO_BIN_EXE_mymem"), "args": ["--home", user.path(".mymem"), "mcp"]});
    user.write(".cursor/mcp.json", &json!({"mcpServers": {"mymem": entry}}).to_string());
    let before = checks(&user, "cursor");
    assert!(before.contains("shares everything") && before.contains("no hook for") && !before.contains("fail"));
    user.json("setup");
    assert!(checks(&user, "cursor").starts_with("ok"));
    user.json("setup --agent coder");
    assert!(checks(&user, "cursor").contains("all repositories share one memory"));
    assert_eq!(checks(&user, "codex"), "");
}

#[test]
fn the_doctor_runs_each_entry_and_names_what_stops_it() {
    let user = User::new();
    user.json("setup --target claude-code");
    assert!(checks(&user, "claude-code").starts_with("ok") && !user.path(".mymem/projects.json").exists());
    for (name, cause) in [(".claude/settings.json", "hooks do not work"), (".claude.json", "does not start")] {
        user.write(name, &read(&user, name).replace(env!("CARGO_BIN_EXE_mymem"), "/moved/mymem"));
        let found = checks(&user, "claude-code");
        assert!(found.starts_with("fail") && found.contains(cause) && found.contains("/moved/mymem"), "{found}");
    }
}

#[test]
fn codex_passes_on_the_variables_that_the_config_names_and_must_trust_the_hooks() {
    let user = User::new();
    user.write(".codex/config.toml", "[mcp_servers.mymem]\ncommand = 'old'\nenv_vars = [{ name = 'MINE' }]\n");
    user.json("setup");
    user.write(
        ".mymem/config.json",
        r#"{"llm": {"model": "m", "apiKey": "${LLM_KEY}", "baseURL": "http://${LLM_HOST}/v1"}}"#,
    );
    let found = checks(&user, "codex");
    assert!(found.contains("does not pass LLM_HOST, LLM_KEY") && found.contains("not trusted"), "{found}");
    user.json("setup");
    let settings = read(&user, ".codex/config.toml");
    assert!(["MINE", "LLM_KEY", "LLM_HOST", "HTTPS_PROXY"].iter().all(|name| settings.matches(name).count() == 1));
    let trust = ["session_start", "user_prompt_submit", "stop", "pre_compact", "session_end"].map(|event| {
        format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", user.path(".codex/hooks.json").display())
    });
    user.write(".codex/config.toml", &(settings + &trust.concat()));
    assert!(checks(&user, "codex").starts_with("ok"));
}
