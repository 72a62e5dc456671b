//! Reads OpenClaw's session keys, such as `agent:main:telegram:group:-100500`.
//!
//! No other Rust code looks inside one. The plugin must know a turn's kind before it sends or spools any of its text,
//! so it has the same in `plugin/src/session-key.js`.

/// The name of a conversation: `[agent:ID:][CHANNEL:[ACCOUNT:]]KIND:PEER`. A name of another form says nothing.
#[derive(Debug, Clone, Copy)]
pub struct SessionKey<'a>(pub &'a str);

/// Who can read a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chat {
    /// One person.
    Direct,
    /// Several people.
    Group,
}

/// The parts of a key that mark its turns as not a person's own, each with the caller's `trigger` for it.
const TRIGGERS: [(&str, &str); 3] = [(":incognito-", "incognito"), (":subagent:", "subagent"), (":cron:", "cron")];

impl<'a> SessionKey<'a> {
    /// The kind of chat, if the key names one.
    pub fn chat(self) -> Option<Chat> {
        let key = self.0.to_lowercase();
        let parts: Vec<_> = key.split(':').skip(if key.starts_with("agent:") { 2 } else { 0 }).collect();
        let (_peer, before) = parts.split_last()?;
        before.iter().find_map(|part| match *part {
            "group" | "channel" | "room" => Some(Chat::Group),
            "direct" | "dm" => Some(Chat::Direct),
            _ => None,
        })
    }

    /// What starts its turns, if the key says so.
    pub fn trigger(self) -> Option<&'static str> {
        TRIGGERS.iter().find(|(part, _)| self.0.contains(part)).map(|(_, trigger)| *trigger)
    }

    /// The id of the cron job that runs in it.
    pub fn cron_job(self) -> Option<&'a str> {
        self.0.split(':').skip_while(|part| *part != "cron").nth(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_names_its_chat_its_trigger_and_its_job() {
        for (key, chat, trigger, job) in [
            ("agent:main:main", None, None, None),
            ("agent:main:telegram:group:-1:topic:7", Some(Chat::Group), None, None),
            ("agent:main:Discord:work:Channel:777", Some(Chat::Group), None, None),
            ("agent:main:telegram:direct:group", Some(Chat::Direct), None, None),
            ("agent:group:main", None, None, None),
            ("agent:main:cron:tides:run:9", None, Some("cron"), Some("tides")),
            ("agent:main:subagent:1", None, Some("subagent"), None),
            ("agent:main:dashboard:incognito-1", None, Some("incognito"), None),
            ("", None, None, None),
        ] {
            let read = SessionKey(key);
            assert_eq!((read.chat(), read.trigger(), read.cron_job()), (chat, trigger, job), "{key}");
        }
    }
}
