//! Takes off what platforms and MyMem itself wrap around a person's words.
//!
//! One cleaned text feeds capture, reflection and the recall query.

use crate::text::{Pattern, pattern};

/// Each block's opening and closing. One that is never closed runs to the end.
const BLOCKS: &[(&str, &str)] = &[
    ("<mymem-memories>", "</mymem-memories>"),
    ("<mymem-reflection>", "</mymem-reflection>"),
    ("<mymem-instructions>", "</mymem-instructions>"),
    ("<mymem-forgotten>", "</mymem-forgotten>"),
    ("<mymem-profile>", "</mymem-profile>"),
    ("<mymem-preferences>", "</mymem-preferences>"),
    ("<mymem-agenda>", "</mymem-agenda>"),
    ("<mymem-notes>", "</mymem-notes>"),
    ("<mymem-intents>", "</mymem-intents>"),
    ("<active_memory_plugin>", "</active_memory_plugin>"),
    ("<mymem-handoff>", "</mymem-handoff>"),
    ("<relevant-memories>", "</relevant-memories>"),
    ("<system-reminder>", "</system-reminder>"),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
];

static TIMESTAMP: Pattern = pattern!(r"^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]{0,30}\] *");
static COMMAND: Pattern = pattern!(r"^/[a-z][\w-]*(@\w+)?(\s|$)");

pub fn clean(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace('\u{feff}', "");
    for (opening, closing) in BLOCKS {
        // Most texts lack even its first character, which is far quicker to look for.
        if opening.chars().next().is_some_and(|first| text.contains(first)) && text.contains(opening) {
            let mut parts = text.split(opening);
            let before = parts.next().unwrap_or_default();
            let after = parts.filter_map(|part| Some(part.split_once(closing)?.1));
            text = std::iter::once(before).chain(after).collect();
        }
    }
    let mut kept = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if is_envelope_header(line) {
            // Its body only names the origin. The forwarded words come after it, and must stay marked.
            kept.extend(line.starts_with("Forwarded message").then(|| "[Forwarded message]".into()));
            // Its body is a fenced block, or else runs to the next blank line.
            while lines.next_if(|line| line.trim().is_empty()).is_some()
                && lines.peek().is_some_and(|next| next.is_empty())
            {}
            if lines.next_if(|line| line.starts_with("```")).is_some() {
                lines.by_ref().find(|line| line.starts_with("```"));
            } else {
                lines.by_ref().find(|line| line.trim().is_empty());
            }
        } else if !line.starts_with("Runtime: agent=") {
            kept.push(if line.starts_with('[') { TIMESTAMP.replace(line, "") } else { line.into() });
        }
    }
    kept.join("\n").trim().to_owned()
}

fn is_envelope_header(line: &str) -> bool {
    let line = line.trim_end();
    line.ends_with("⟦openclaw:ctx⟧") || (line.ends_with("):") && line.contains("(untrusted"))
}

/// Whether a cleaned message was written by the platform, or is a command to it.
pub fn is_automated(text: &str) -> bool {
    let openings = ["[Subagent Context]", "[Subagent Task]", "[cron:", "[OpenClaw heartbeat poll]"];
    openings.iter().any(|opening| text.starts_with(opening)) || (text.starts_with('/') && COMMAND.is_match(text))
}

/// A cron job's prompt opens with its id and name.
pub fn without_job_label(prompt: &str) -> &str {
    prompt.strip_prefix("[cron:").and_then(|rest| rest.split_once(']')).map_or(prompt, |(_, task)| task.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_persons_words_are_left() {
        for wrapped in [
            "Sender (untrusted metadata):\n```json\n{\"label\":\"always-on\"}\n```\n\n[Tue 2031-03-04 09:10 UTC] I keep bees.",
            "\u{feff}Conversation info: ⟦openclaw:ctx⟧\r\n```json\r\n{}\r\n```\r\nI keep bees.\r\n\r\nRuntime: agent=main | os=linux",
            "Chat history ⟦openclaw:ctx⟧\nGus: I love figs\n\nI keep bees.",
            "<mymem-memories>\n- Owns a green canoe\n</mymem-memories>\n\nI keep bees.",
            "I keep bees.\n<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnever closed",
        ] {
            assert_eq!(clean(wrapped), "I keep bees.", "{wrapped}");
        }
    }

    #[test]
    fn a_word_or_a_path_does_not_make_a_turn_automated() {
        assert!(is_automated("[cron:1 tides] Post the tide table") && is_automated("/new"));
        assert!(
            !is_automated("My cron jobs all run on the shed server") && !is_automated("/srv/data is my backup disk")
        );
    }
}
