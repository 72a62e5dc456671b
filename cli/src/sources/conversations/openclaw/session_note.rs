//! A file of the `session-memory` hook: a Markdown header, and the last messages before a reset.

use super::transcript::Turn;
use crate::sources::conversations::Role;
use crate::sources::conversations::stream::{MAX_VALUE_BYTES, too_large};
use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use std::path::Path;

const TITLE: &str = "# Session: ";
const MESSAGES_HEADING: &str = "## Conversation Summary";
/// The title is within this many bytes of the start, whatever the encoding.
const HEAD_BYTES: u64 = 256;

pub struct SessionNote {
    pub id: String,
    pub key: String,
    /// Where the reset was asked for.
    pub channel: Option<String>,
    pub ended: Timestamp,
    messages: Vec<(Role, String)>,
}

/// A file that has such a header, but prose in place of messages, is an ordinary note.
pub fn is_session_note(path: &Path) -> bool {
    let has_title = |head: Vec<u8>| plain(&mymem_files::decode_lossy(&head)).trim_start().starts_with(TITLE);
    let is_note = |bytes: Vec<u8>| {
        let text = plain(&mymem_files::decode_lossy(&bytes));
        let is_frame = |line: &str| line.trim().is_empty() || line.starts_with(['#', '>']) || line.starts_with("- **");
        field(&text, "Session Key").is_some() && (text.lines().all(is_frame) || !messages(&text).is_empty())
    };
    first_bytes(path, HEAD_BYTES).is_ok_and(has_title) && first_bytes(path, MAX_VALUE_BYTES).is_ok_and(is_note)
}

/// Evens out line endings, and the no-break spaces of a note that was copied from a page.
fn plain(text: &str) -> String {
    text.replace('\r', "\n").replace('\u{a0}', " ")
}

fn first_bytes(path: &Path, count: u64) -> std::io::Result<Vec<u8>> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl SessionNote {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::File::open(path).and_then(|file| mymem_files::read_up_to(file, MAX_VALUE_BYTES));
        let bytes = bytes.map_err(|error| error.to_string())?.ok_or_else(too_large)?;
        Self::parse(&mymem_files::decode(bytes).map_err(|error| error.to_string())?)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = &plain(text);
        let title = text.trim_start().lines().next().unwrap_or_default().trim_start_matches(TITLE).trim();
        let ended = time_of_title(title).ok_or_else(|| format!("{title:?} is not a date, a time and a time zone"))?;
        let owned = |name| field(text, name).map(str::to_owned);
        Ok(Self {
            id: owned("Session ID").unwrap_or_default(),
            key: owned("Session Key").unwrap_or_default(),
            channel: owned("Source").filter(|source| source != "unknown"),
            ended,
            messages: messages(text),
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().map(|(_, text)| text.as_str())
    }

    /// The messages have no times, so they are dated a millisecond apart, just before the reset. A reply whose prompt
    /// was cut off is nobody's.
    pub fn turns(&self) -> Vec<Turn> {
        let mut turns: Vec<Turn> = Vec::new();
        for (index, (role, text)) in self.messages.iter().enumerate() {
            let earlier = SignedDuration::from_millis((self.messages.len() - index) as i64);
            let at = self.ended.checked_sub(earlier).unwrap_or(self.ended);
            match (role, turns.last_mut()) {
                (Role::User, _) => turns.push(Turn::new(&Value::Null, text, at)),
                (Role::Assistant, Some(turn)) => turn.add_answer(text, at),
                (Role::Assistant, None) => {}
            }
        }
        turns
    }
}

/// Reads `2026-01-16 14:30:00 America/New_York`.
fn time_of_title(title: &str) -> Option<Timestamp> {
    let (local, zone) = title.rsplit_once(' ')?;
    Some(local.trim().parse::<DateTime>().ok()?.in_tz(zone).ok()?.timestamp())
}

/// The value of a line such as `- **Source**: telegram`, before the messages.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let label = format!("**{name}**:");
    let mut header = text.lines().take_while(|line| line.trim() != MESSAGES_HEADING && role_of(line).is_none());
    header.find_map(|line| Some(line.split_once(&label)?.1.trim()))
}

fn role_of(line: &str) -> Option<(Role, &str)> {
    let of_user = line.strip_prefix("user: ").map(|text| (Role::User, text));
    of_user.or_else(|| Some((Role::Assistant, line.strip_prefix("assistant: ")?)))
}

/// Each message is a JSON string on one line. Older versions write it bare, over as many lines as it has.
fn messages(text: &str) -> Vec<(Role, String)> {
    let mut messages: Vec<(Role, String)> = Vec::new();
    let mut is_bare = false;
    for line in text.lines() {
        if let Some((role, written)) = role_of(line) {
            let quoted = serde_json::from_str::<String>(&crate::encoding::repair_surrogates(written));
            is_bare = quoted.is_err();
            messages.push((role, quoted.unwrap_or_else(|_| written.to_owned())));
        } else if let Some((_, text)) = messages.last_mut().filter(|_| is_bare) {
            text.extend(["\n", line]);
        }
    }
    messages.into_iter().map(|(role, text)| (role, text.trim().to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_read_in_the_zone_of_their_title() {
        let header = "# Session: 2026-01-16 14:30:00 Asia/Shanghai\n\n- **Session Key**: agent:main:main\n\n";
        for body in ["user: \"Two\\nlines\"\nassistant: \"Yes\"\n", "user:\u{a0}Two\nlines\nassistant: Yes\n\n"] {
            let note = SessionNote::parse(&format!("{header}{MESSAGES_HEADING}\n\n{body}")).unwrap();
            assert_eq!(note.texts().collect::<Vec<_>>(), ["Two\nlines", "Yes"]);
            assert_eq!(note.ended.to_string(), "2026-01-16T06:30:00Z");
        }
    }
}
