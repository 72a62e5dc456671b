//! The latest messages of a coding agent's transcript. No format is promised, so a line that is not understood
//! is passed over, and capture does not depend on it.

use crate::agents::Agent;
use crate::sources::conversations::claude_code::{is_aside, is_relayed, is_typed};
use jiff::Timestamp;
use serde_json::Value;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

/// Most of a transcript is tool output.
const TAIL_BYTES: u64 = 4 << 20;
const MAX_TURNS: usize = 100;

pub struct Message {
    pub role: &'static str,
    pub text: String,
    pub at: Option<Timestamp>,
    /// Where its turn began, if the transcript says.
    pub folder: Option<PathBuf>,
}

/// What the user typed, and each text of the replies. A reply has several where tool calls interrupt it.
pub fn read(program: Agent, path: &str) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    let mut folder = None;
    for line in tail(path).unwrap_or_default().lines().filter_map(parse) {
        let found = match program {
            Agent::ClaudeCode => of_claude_code(&line),
            Agent::Codex => of_codex(&line),
            Agent::Cursor => of_cursor(&line),
        };
        let found = found.filter(|(_, text)| is_typed(text));
        let is_prompt = found.as_ref().is_some_and(|(role, _)| *role == "user");
        // Codex names the folder in a line before the prompt.
        let named = if is_prompt { &line["cwd"] } else { &line["payload"]["cwd"] };
        if let Some(named) = named.as_str().filter(|_| is_prompt || line["type"] == "turn_context") {
            folder = Some(PathBuf::from(named));
        }
        let Some((role, text)) = found else { continue };
        let at = line["timestamp"].as_str().and_then(|at| at.parse().ok());
        messages.push(Message { role, text, at, folder: folder.clone() });
    }
    // The tail may start in the middle of a turn, whose folder is then unknown.
    let prompts = (0..messages.len()).filter(|&index| messages[index].role == "user");
    let first_prompt = prompts.rev().take(MAX_TURNS).last().unwrap_or(messages.len());
    messages.split_off(first_prompt)
}

fn tail(path: &str) -> Option<String> {
    let length = std::fs::metadata(path).ok().filter(|file| file.is_file())?.len();
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    Some(mymem_files::decode_lossy(&bytes).into_owned())
}

fn parse(line: &str) -> Option<Value> {
    serde_json::from_str(&crate::encoding::repair_surrogates(line)).ok()
}

fn of_claude_code(line: &Value) -> Option<(&'static str, String)> {
    let role = role(&line["type"])?;
    let is_left_out = is_aside(line) || (role == "user" && is_relayed(line));
    (!is_left_out).then(|| (role, text(&line["message"]["content"])))
}

/// Its events are what the user saw. The other lines also hold what Codex wrote in the user's name.
fn of_codex(line: &Value) -> Option<(&'static str, String)> {
    let event = Some(&line["payload"]).filter(|_| line["type"] == "event_msg")?;
    match (event["type"].as_str()?, event["item"]["type"].as_str()) {
        ("item_completed", Some("UserMessage")) => Some(("user", text(&event["item"]["content"]))),
        ("item_completed", Some("AgentMessage")) => Some(("assistant", text(&event["item"]["content"]))),
        ("user_message", _) => Some(("user", text(&event["message"]))),
        ("agent_message", _) => Some(("assistant", text(&event["message"]))),
        _ => None,
    }
}

/// Around the `user_query` of a prompt is what the editor attached.
fn of_cursor(line: &Value) -> Option<(&'static str, String)> {
    let role = role(&line["role"])?;
    let text = text(&line["message"]["content"]);
    if role == "assistant" {
        return Some((role, text));
    }
    Some((role, text.rsplit_once("<user_query>")?.1.split_once("</user_query>")?.0.trim().to_owned()))
}

fn role(name: &Value) -> Option<&'static str> {
    ["user", "assistant"].into_iter().find(|role| name == role)
}

/// A text, or the text among some blocks.
fn text(content: &Value) -> String {
    let is_text = |block: &&Value| block["type"].as_str().is_some_and(|kind| kind.eq_ignore_ascii_case("text"));
    let blocks = content.as_array().into_iter().flatten().filter(is_text).map(|block| &block["text"]);
    [content].into_iter().chain(blocks).filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}
