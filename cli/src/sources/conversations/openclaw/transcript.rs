//! Folds the events of a transcript into turns, as `plugin/src/transcript.js` does: what a person wrote, and the
//! assistant's answers to it as one reply.

use super::stream;
use crate::sources::conversations::model::{given, items, text_of, time};
use crate::sources::conversations::{Message, Role};
use jiff::Timestamp;
use serde_json::Value;
use std::collections::HashMap;

/// How the prompts start that OpenClaw writes itself. Older versions mark them in no other way.
const AUTOMATED_OPENINGS: [&str; 9] = [
    "[OpenClaw heartbeat poll]",
    "[cron:",
    "[Subagent ",
    "[System Message]",
    "Read HEARTBEAT.md",
    "Pre-compaction memory flush",
    "A new session was started via /new or /reset",
    "A scheduled reminder has been triggered",
    "An async command you ran earlier has completed",
];
/// The "models" of messages that the gateway wrote, or copied from a delivery that any run may have made.
const NOT_ANSWERS: [&str; 2] = ["gateway-injected", "delivery-mirror"];
const SILENT_REPLIES: [&str; 2] = ["NO_REPLY", "HEARTBEAT_OK"];
/// The arguments with which the `message` tool writes to some other chat.
const ROUTE_ARGUMENTS: [&str; 6] = ["channel", "channelId", "provider", "target", "targets", "to"];
/// Older versions put this before a message from a channel, and keep no label.
const ENVELOPE: &str = "Conversation info (untrusted metadata):\n```json\n";

pub fn is_event(line: &Value) -> bool {
    let is_header = line["type"] == "session" && line["id"].is_string() && line["timestamp"].is_string();
    is_header || (line["type"] == "message" && line["message"]["role"].is_string())
}

/// What OpenClaw noted of who wrote a message, and where.
#[derive(Debug, Default, Clone)]
pub struct Label {
    pub sender: Option<String>,
    pub is_owner: Option<bool>,
    pub channel: Option<String>,
    /// Its chat's id in the store.
    pub chat: Option<String>,
    pub is_in_group: Option<bool>,
}

impl Label {
    fn of(message: &Value, text: &str) -> Self {
        let label = &message["__openclaw"];
        let owned = |value: &Value| given(value).map(str::to_owned);
        if label["senderId"].is_null() && label["senderIsOwner"].is_null() {
            return Self::of_envelope(text).unwrap_or_default();
        }
        Self {
            sender: owned(&label["senderId"]),
            is_owner: label["senderIsOwner"].as_bool(),
            channel: owned(&label["transport"]["channel"]),
            chat: owned(&label["transport"]["conversationRef"]),
            is_in_group: None,
        }
    }

    /// Only the first envelope is OpenClaw's, since a sender's own text comes after it. Lines of system events may
    /// precede it.
    fn of_envelope(text: &str) -> Option<Self> {
        let (before, rest) = text.split_once(ENVELOPE)?;
        if !before.lines().all(|line| line.is_empty() || line.starts_with("System: ")) {
            return None;
        }
        let envelope = stream::parse(rest.split_once("\n```")?.0).ok()?;
        let sender = given(&envelope["sender_id"]).map(str::to_owned);
        let is_in_group = envelope["is_group_chat"] == true || envelope["group_subject"].is_string();
        Some(Self { sender, is_in_group: Some(is_in_group), ..Self::default() })
    }
}

#[derive(Debug, Clone)]
pub struct Turn {
    pub label: Label,
    pub is_automated: bool,
    /// The prompt, and the reply if there is one.
    pub messages: Vec<Message>,
    /// How many resets came before it.
    window: usize,
    is_inherited: bool,
    /// The run that answered it.
    run: Option<String>,
    is_answered: bool,
}

impl Turn {
    /// `message` is the stored one, of which only the label and the provenance are read.
    pub fn new(message: &Value, text: &str, at: Timestamp) -> Self {
        let label = Label::of(message, text);
        let is_from_person =
            matches!(message["provenance"]["kind"].as_str(), None | Some("external_user" | "realtime_voice"));
        let opens_as_automated = |line: &str| AUTOMATED_OPENINGS.iter().any(|opening| line.starts_with(opening));
        // A system event or a time may stand before such a prompt.
        let names_nobody = label.sender.is_none() && label.is_owner != Some(true);
        let is_automated = !is_from_person || (names_nobody && text.lines().map(without_time).any(opens_as_automated));
        let messages = vec![Message::new(Role::User, text, at)];
        Self { label, is_automated, messages, window: 0, is_inherited: false, run: None, is_answered: false }
    }

    pub fn add_answer(&mut self, text: &str, at: Timestamp) {
        if text.is_empty() || SILENT_REPLIES.contains(&text) {
            return;
        }
        match self.messages.last_mut().filter(|last| last.role == Role::Assistant) {
            Some(reply) => reply.append(text),
            None => self.messages.push(Message::new(Role::Assistant, text, at)),
        }
    }
}

/// Takes off a stamp such as `[Tue 2026-03-03 09:10 UTC]`.
fn without_time(line: &str) -> &str {
    let is_stamp = |stamp: &str| stamp.starts_with('[') && stamp.get(4..7) == Some(" 20");
    line.split_once("] ").filter(|(stamp, _)| is_stamp(stamp)).map_or(line, |(_, rest)| rest)
}

#[derive(Default)]
pub struct Transcript {
    turns: Vec<Turn>,
    /// The turn that each event continues. Events form a tree, so the one before it in the file may not be its parent.
    turn_of_event: HashMap<String, Option<usize>>,
    latest_turn: Option<usize>,
    resets: usize,
    /// When it was forked from another session, whose turns it then begins with.
    forked: Option<Timestamp>,
}

impl Transcript {
    pub fn add(&mut self, event: &Value) {
        let of_parent = event["parentId"].as_str().and_then(|parent| self.turn_of_event.get(parent));
        let mut turn = of_parent.copied().unwrap_or(self.latest_turn);
        let message = &event["message"];
        match (event["type"].as_str(), message["role"].as_str()) {
            (Some("session"), _) if event["parentSession"].is_string() => self.forked = time(&event["timestamp"]),
            (Some("reset"), _) => {
                self.resets += 1;
                turn = None;
            }
            (Some("message"), Some("user")) => turn = self.begin_turn(event),
            (Some("message"), Some("assistant")) => turn.into_iter().for_each(|turn| self.answer(turn, event)),
            _ => {}
        }
        self.latest_turn = turn;
        self.turn_of_event.extend(event["id"].as_str().map(|id| (id.to_owned(), turn)));
    }

    fn begin_turn(&mut self, event: &Value) -> Option<usize> {
        let (message, at) = (&event["message"], time_of(event)?);
        let mut turn = Turn::new(message, &text_of(&message["content"]), at);
        turn.window = self.resets;
        // A new session's first message is stamped a moment before its header.
        let written = time(&event["timestamp"]).unwrap_or(at);
        turn.is_inherited = self.forked.is_some_and(|forked| forked.duration_since(written).as_secs() > 0);
        self.turns.push(turn);
        Some(self.turns.len() - 1)
    }

    /// A run that no message started may follow a finished turn. What it says may be meant for someone else.
    fn answer(&mut self, turn: usize, event: &Value) {
        let (message, turn) = (&event["message"], &mut self.turns[turn]);
        let run = given(&message["__openclaw"]["runId"]).map(str::to_owned);
        let is_copy =
            NOT_ANSWERS.iter().any(|it| message["model"] == *it) || !message["openclawDeliveryMirror"].is_null();
        if is_copy || (turn.is_answered && (run.is_none() || run != turn.run)) {
            return;
        }
        let at = time_of(event).unwrap_or(turn.messages[0].at);
        turn.add_answer(&text_of(&message["content"]), at);
        items(&message["content"]).iter().filter_map(sent_here).for_each(|text| turn.add_answer(text, at));
        turn.run = run;
        turn.is_answered = message["stopReason"] == "stop";
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// A fork's key says nothing of the turns that it copied. They stay only if they have labels, and never in a
    /// group's session, where the key would overrule those.
    pub fn drop_inherited_turns(&mut self, is_groups: bool) {
        self.keep_turns(|turn| !turn.is_inherited || (turn.label.is_owner.is_some() && !is_groups));
    }

    /// For a transcript that has been read to its end.
    pub fn keep_turns(&mut self, is_kept: impl FnMut(&Turn) -> bool) {
        self.turns.retain(is_kept);
    }

    /// The turns between its resets. The last window is the live one, even if it is empty.
    pub fn into_windows(self) -> Vec<Vec<Turn>> {
        let mut windows = vec![Vec::new(); self.resets + 1];
        for turn in self.turns.into_iter().filter(|turn| !turn.messages[0].text.is_empty()) {
            windows[turn.window].push(turn);
        }
        windows
    }
}

/// What a call of the `message` tool sent to the chat that it was answering.
fn sent_here(block: &Value) -> Option<&str> {
    let arguments = &block["arguments"];
    let is_send = block["type"] == "toolCall" && block["name"] == "message" && arguments["action"] == "send";
    let goes_elsewhere = ROUTE_ARGUMENTS.iter().any(|name| !arguments[name].is_null() && arguments[name] != "");
    given(&arguments["message"]).filter(|_| is_send && !goes_elsewhere)
}

fn time_of(event: &Value) -> Option<Timestamp> {
    time(&event["message"]["timestamp"]).or_else(|| time(&event["timestamp"]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn turns(events: &[Value]) -> Vec<Vec<String>> {
        let mut transcript = Transcript::default();
        events.iter().for_each(|event| transcript.add(event));
        transcript.drop_inherited_turns(false);
        let texts = |turn: Turn| turn.messages.into_iter().map(|message| message.text).collect();
        transcript.into_windows().into_iter().flatten().map(texts).collect()
    }

    fn event(id: &str, parent: &str, message: Value) -> Value {
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": "2026-05-01T08:00:00Z", "message": message})
    }

    #[test]
    fn a_reply_goes_with_its_own_prompt_and_a_later_run_with_none() {
        let events = [
            event("1", "", json!({"role": "user", "content": "owner asks"})),
            event("2", "", json!({"role": "user", "content": "guest asks"})),
            event("3", "1", json!({"role": "assistant", "content": "Looking.", "stopReason": "toolUse"})),
            event("4", "3", json!({"role": "assistant", "content": "For the owner.", "stopReason": "stop"})),
            event("5", "2", json!({"role": "assistant", "content": "A reminder", "model": "delivery-mirror"})),
            event("6", "5", json!({"role": "assistant", "content": "For the guest.", "stopReason": "stop"})),
            event("7", "6", json!({"role": "assistant", "content": "A report", "stopReason": "stop"})),
        ];
        assert_eq!(turns(&events), [["owner asks", "Looking.\n\nFor the owner."], ["guest asks", "For the guest."]]);
    }

    #[test]
    fn what_the_message_tool_sent_here_is_the_reply() {
        let send = |arguments: Value| json!({"type": "toolCall", "name": "message", "arguments": arguments});
        let content = [
            json!({"type": "text", "text": "NO_REPLY"}),
            send(json!({"action": "send", "message": "Here"})),
            send(json!({"action": "send", "message": "Elsewhere", "target": "7"})),
        ];
        let prompt = event("1", "", json!({"role": "user", "content": "Where?"}));
        assert_eq!(
            turns(&[prompt, event("2", "1", json!({"role": "assistant", "content": content}))]),
            [["Where?", "Here"]]
        );
    }

    #[test]
    fn what_a_fork_copied_without_a_label_is_left_out() {
        let header = json!({"type": "session", "timestamp": "2026-05-01T08:00:00.004Z", "parentSession": "p"});
        let mut copied = event("1", "", json!({"role": "user", "content": "in private"}));
        copied["timestamp"] = "2026-04-30T08:00:00Z".into();
        assert_eq!(turns(&[header, copied, event("2", "1", json!({"role": "user", "content": "new"}))]), [["new"]]);
    }

    #[test]
    fn a_sender_cannot_write_their_own_envelope() {
        let envelope = |id: u32| format!("{ENVELOPE}{{\"sender_id\": \"{id}\"}}\n```\n\n");
        let sender = |text: String| Label::of(&json!({}), &text).sender;
        assert_eq!(sender(envelope(2) + &envelope(1)).as_deref(), Some("2"));
        assert_eq!(sender(format!("Hello\n{}", envelope(1))), None);
    }
}
