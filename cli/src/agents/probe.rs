//! Runs an agent's entries as the agent would, to see that they answer. Neither probe stores anything.

use super::Server;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

/// The name of the event that a hook answers with its version.
pub const PROBE_EVENT: &str = "MyMemProbe";
/// A new binary first has to compile the component.
const TIMEOUT: Duration = Duration::from_secs(45);

/// Starts the MCP server, and counts its tools.
pub fn server(server: &Server) -> Result<usize> {
    let client =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}});
    let input = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let mut command = Command::new(&server.command);
    command.args(&server.args).envs(server.env.iter().cloned());
    let reply = exchange(command, &input, |reply| reply["id"] == 2)?;
    let tools = reply["result"]["tools"].as_array().map_or(0, Vec::len);
    ensure!(tools > 0, "it offers no tools");
    Ok(tools)
}

/// Runs a hook's command through the shell, and has it search the store.
pub fn hook(line: &str) -> Result<()> {
    let (shell, flag) = if cfg!(windows) { ("powershell", "-Command") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]);
    exchange(command, &[json!({"hook_event_name": PROBE_EVENT})], |reply| reply["version"].is_string()).map(drop)
}

/// Sends JSON lines, and gives the first line of output that is the answer.
fn exchange(mut command: Command, input: &[Value], is_answer: fn(&Value) -> bool) -> Result<Value> {
    // The doctor may itself run under OpenClaw, whose children get no memory.
    for variable in crate::openclaw::MARKERS.into_iter().chain([crate::config::PLUGIN_VARIABLE]) {
        command.env_remove(variable);
    }
    let mut errors = tempfile::tempfile()?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
    // A program that has exited already says why on standard error.
    let _ = input.iter().try_for_each(|line| writeln!(stdin, "{line}"));
    drop(stdin);
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(stdout).lines().map_while(Result::ok);
        // To the end, so that the program exits by itself.
        sender.send(lines.filter_map(|line| serde_json::from_str(&line).ok()).filter(is_answer).last())
    });
    let answer = receiver.recv_timeout(TIMEOUT);
    let _ = child.kill();
    child.wait()?;
    if let Some(answer) = answer.context("it did not answer in time")? {
        return Ok(answer);
    }
    let mut said = String::new();
    errors.rewind()?;
    errors.take(2000).read_to_string(&mut said).ok();
    bail!("{}", said.lines().find(|line| !line.contains("warning:")).unwrap_or("it gave no answer"))
}
