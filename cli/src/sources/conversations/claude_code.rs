//! Claude Code's transcripts: `~/.claude/projects/PROJECT/SESSION.jsonl`. Like the hooks, this keeps what the user
//! typed, and each text of the replies.

use super::model::{given, text_of, time};
use super::openclaw::Installation;
use super::reading::Reading;
use super::{Agent, Conversation, Message, Role, entries, has_ending, note_files, stream};
use crate::failure::Result;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How the messages start that Claude Code writes in the user's name.
const WRITTEN_FOR_THE_USER: [&str; 11] = [
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<teammate-message",
    "<agent-message",
    "<cross-session",
    "[Request interrupted",
    "Another Claude session sent a message",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];
/// What OpenClaw puts in the prompts that it passes on.
const OPENCLAW_MARKS: [&str; 3] =
    ["⟦openclaw:ctx⟧\n", "(untrusted metadata):\n```json", "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\n"];
const RUN_BY_OPENCLAW: &str = "Claude Code conversations that OpenClaw ran, whose audience is unknown";
const EMPTY: &str = "transcripts of subagents, or with nothing typed";

/// Whether a prompt is the user's own, and not one that Claude Code wrote for them.
pub fn is_typed(text: &str) -> bool {
    !text.trim().is_empty() && !WRITTEN_FOR_THE_USER.iter().any(|start| text.trim_start().starts_with(start))
}

/// Whether a line belongs to a subagent, or is something that Claude Code adds to the conversation.
pub fn is_aside(line: &Value) -> bool {
    ["isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage"].iter().any(|flag| line[flag] == true)
}

/// Whether a prompt came from a task or another agent.
pub fn is_relayed(prompt: &Value) -> bool {
    prompt["origin"]["kind"].as_str().is_some_and(|kind| kind != "human")
}

pub(super) fn is_line(line: &Value) -> bool {
    let is_message = (line["type"] == "user" || line["type"] == "assistant") && line["message"].is_object();
    line["type"].is_string() && (is_message || line["sessionId"].is_string() || line["leafUuid"].is_string())
}

pub(super) fn is_transcript(path: &Path) -> bool {
    stream::open(path).is_ok_and(|source| stream::has_early_line(source, is_line))
}

/// The transcripts of one project's folder, of the folder of all projects, or of Claude Code's own folder.
pub fn transcripts_in(folder: &Path) -> Vec<PathBuf> {
    let files_in = |folder: &Path| -> Vec<PathBuf> {
        entries(folder).into_iter().filter(|path| path.is_file() && has_ending(path, &["jsonl"])).collect()
    };
    let of_projects = |folder: &Path| entries(folder).iter().flat_map(|project| files_in(project)).collect::<Vec<_>>();
    // A damaged transcript among good ones is reported when it is read.
    let if_transcripts = |files: Vec<PathBuf>| files.iter().any(|path| is_transcript(path)).then_some(files);
    // A folder of notes is not searched for transcripts.
    let has_notes = || entries(folder).iter().any(|path| note_files::is_markdown(path));
    if_transcripts(of_projects(&folder.join("projects")))
        .or_else(|| if_transcripts(files_in(folder)))
        .or_else(|| if has_notes() { None } else { if_transcripts(of_projects(folder)) })
        .unwrap_or_default()
}

pub(super) fn read(files: &[PathBuf], reading: &mut Reading) -> Result<()> {
    let openclaw = Installation::of_user();
    reading.each(files, |file, reading| {
        let mut transcript = Transcript::default();
        stream::read_lines(&file.display().to_string(), stream::open(file), reading, |line| transcript.add(&line));
        if transcript.turns.is_empty() {
            reading.skip(EMPTY, 1);
        } else if transcript.was_run_by(&openclaw) {
            reading.skip(RUN_BY_OPENCLAW, 1);
        } else {
            transcript.conversations(file).into_iter().try_for_each(|part| reading.hand_over(part))?;
        }
        Ok(())
    })
}

#[derive(Default)]
struct Transcript {
    id: Option<String>,
    /// The one that the user gave, and the one that Claude Code made.
    titles: [Option<String>; 2],
    /// Whether a person sat at Claude Code's own terminal.
    is_interactive: bool,
    turns: Vec<Turn>,
}

struct Turn {
    /// Where it began.
    folder: PathBuf,
    messages: Vec<Message>,
}

impl Transcript {
    fn add(&mut self, line: &Value) {
        let owned = |field: &str| given(&line[field]).map(str::to_owned);
        let attachment = &line["attachment"];
        match line["type"].as_str() {
            _ if is_aside(line) => {}
            Some("custom-title") => self.titles[0] = owned("customTitle"),
            Some("ai-title") => self.titles[1] = owned("aiTitle"),
            Some("user") => self.add_prompt(line, line, &line["message"]["content"]),
            // The user typed this while a reply was under way.
            Some("attachment") if attachment["type"] == "queued_command" && !is_aside(attachment) => {
                self.add_prompt(line, attachment, &attachment["prompt"]);
            }
            Some("assistant") if line["message"]["model"] != "<synthetic>" => self.add_reply(line),
            _ => {}
        }
    }

    fn add_prompt(&mut self, line: &Value, prompt: &Value, content: &Value) {
        let text = text_of(content);
        let at = time(&line["timestamp"]).or_else(|| Some(self.turns.last()?.messages.last()?.at));
        let Some(at) = at.filter(|_| is_typed(&text) && !is_relayed(prompt)) else { return };
        self.id = given(&line["sessionId"]).map(str::to_owned);
        self.is_interactive = line["entrypoint"] == "cli";
        let folder = given(&line["cwd"]).map(PathBuf::from).or_else(|| Some(self.turns.last()?.folder.clone()));
        self.turns
            .push(Turn { folder: folder.unwrap_or_default(), messages: vec![Message::new(Role::User, &text, at)] });
    }

    fn add_reply(&mut self, line: &Value) {
        let text = text_of(&line["message"]["content"]);
        let Some(turn) = self.turns.last_mut().filter(|_| !text.is_empty()) else { return };
        let at = time(&line["timestamp"]).unwrap_or(turn.messages[0].at);
        turn.messages.push(Message::new(Role::Assistant, &text, at));
    }

    /// OpenClaw can use Claude Code as its model, and its guests' words are then prompts here.
    fn was_run_by(&self, openclaw: &Installation) -> bool {
        let is_passed_on = |turn: &Turn| {
            openclaw.works_in(&turn.folder) || OPENCLAW_MARKS.iter().any(|mark| turn.messages[0].text.contains(mark))
        };
        !self.is_interactive && self.turns.iter().any(is_passed_on)
    }

    /// One for each folder that decides a project.
    fn conversations(self, file: &Path) -> Vec<Conversation> {
        let id = self.id.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let title = self.titles.into_iter().flatten().next();
        let start = self.turns.first().map(|turn| turn.folder.clone()).unwrap_or_default();
        let mut deciding: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        let mut conversations: Vec<Conversation> = Vec::new();
        for Turn { folder, messages } in self.turns {
            let folder = deciding.entry(folder).or_insert_with_key(|folder| deciding_folder(folder, &start));
            let agent = Agent::Project(folder.clone());
            match conversations.last_mut().filter(|last| last.agent == agent) {
                Some(last) => last.messages.extend(messages),
                None => {
                    let (session, title) = (format!("claude-code:{id}"), title.clone());
                    conversations.push(Conversation { agent, session, title, messages, ..Conversation::default() });
                }
            }
        }
        conversations
    }
}

/// A step into a subfolder does not leave the project that a conversation started in, unless that is a repository of
/// its own.
fn deciding_folder(folder: &Path, start: &Path) -> PathBuf {
    let mut steps = folder.ancestors().take_while(|step| *step != start);
    let stays = start.is_absolute() && folder.starts_with(start) && !steps.any(|step| step.join(".git").exists());
    if stays { start } else { folder }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::super::model::lines;
    use super::*;
    use serde_json::json;

    #[test]
    fn a_prompt_typed_during_a_reply_is_kept_and_a_tasks_report_is_not() {
        let mut transcript = Transcript::default();
        for mut line in [
            json!({"type": "user", "message": {"content": "Run the tests"}}),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Skip the slow ones"}}),
            json!({"type": "assistant", "message": {"content": "They are running."}}),
            json!({"type": "user", "origin": {"kind": "task-notification"}, "message": {"content": "Exit code 0"}}),
            json!({"type": "assistant", "message": {"content": "All passed."}}),
        ] {
            line["timestamp"] = "2026-02-01T09:00:00Z".into();
            transcript.add(&line);
        }
        let expected = [
            "User: Run the tests",
            "User: Skip the slow ones",
            "Assistant: They are running.",
            "Assistant: All passed.",
        ];
        assert_eq!(lines(&transcript.conversations(Path::new("s.jsonl"))[0]), expected);
    }
}
