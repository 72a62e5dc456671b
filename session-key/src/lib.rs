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

    /// The agent that it belongs to, if the key names one.
    pub fn agent(self) -> Option<&'a str> {
        Some(self.0.strip_prefix("agent:")?.split_once(':')?.0)
    }

    /// What follows the agent, such as `main`.
    pub fn name(self) -> &'a str {
        self.0.strip_prefix("agent:").and_then(|rest| rest.split_once(':')).map_or(self.0, |(_, name)| name)
    }

    /// The channel and the id of the group that it belongs to, if the key names one.
    pub fn group(self) -> Option<(&'a str, &'a str)> {
        let (channel, id) = self.address(["group", "channel"])?;
        Some((channel?, id))
    }

    /// The person that it belongs to, with their channel, as far as the key names them.
    pub fn peer(self) -> Option<(Option<&'a str>, &'a str)> {
        self.address(["direct", "dm"])
    }

    /// Whether only the gateway's own clients start it, such as the dashboard and the terminal.
    pub fn is_local(self) -> bool {
        ["dashboard:", "webchat:", "tui-"].iter().any(|start| self.name().starts_with(start))
    }

    /// Whether it is a webhook's, a cron job's or an isolated heartbeat's.
    pub fn is_for_automation(self) -> bool {
        ["hook:", "cron:"].iter().any(|start| self.name().starts_with(start)) || self.0.ends_with(":heartbeat")
    }

    /// The channel and the peer, if one of these kinds follows at most a channel and an account.
    fn address(self, kinds: [&str; 2]) -> Option<(Option<&'a str>, &'a str)> {
        let name = self.name();
        let position = name.split(':').take(3).position(|part| kinds.contains(&part))?;
        let peer = name.splitn(position + 2, ':').nth(position + 1).filter(|peer| !peer.is_empty())?;
        Some((name.split(':').next().filter(|_| position > 0), without_thread(peer)))
    }
}

/// A chat's id without its channel, kind or thread: `discord:channel:777` is `777`, and `-100500:topic:7` is `-100500`.
pub fn chat_id<'a>(channel: &str, address: &'a str) -> &'a str {
    let after = |text: &'a str, part: &str| text.strip_prefix(part)?.strip_prefix(':');
    let local = after(address, channel).unwrap_or(address);
    let kinds = ["channel", "chat", "direct", "dm", "group", "room", "thread", "user"];
    without_thread(kinds.into_iter().find_map(|kind| after(local, kind)).unwrap_or(local))
}

fn without_thread(peer: &str) -> &str {
    let before_id = peer.rsplit_once(':').map_or("", |(before, _)| before);
    before_id.strip_suffix(":thread").or(before_id.strip_suffix(":topic")).unwrap_or(peer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_names_its_group_or_its_peer() {
        for (key, group, peer) in [
            ("agent:main:telegram:group:-1:topic:7", Some(("telegram", "-1")), None),
            ("agent:main:matrix:home:channel:!a:example.org", Some(("matrix", "!a:example.org")), None),
            ("agent:main:telegram:direct:group", None, Some((Some("telegram"), "group"))),
            ("agent:main:direct:7:thread:2", None, Some((None, "7"))),
            ("agent:main:main", None, None),
        ] {
            let read = SessionKey(key);
            assert_eq!((read.agent(), read.group(), read.peer()), (Some("main"), group, peer), "{key}");
        }
        assert_eq!(chat_id("discord", "discord:channel:777:thread:5"), "777");
    }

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
