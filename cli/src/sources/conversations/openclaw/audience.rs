//! Works out whom a stored turn belongs to, by the rules of `plugin/src/identity.js`. A chat is private, and a sender
//! is the owner, only on positive evidence.

use super::store::Chats;
use super::transcript::Label;
use super::{Audience, Installation};
use mymem_session_key::{Chat, SessionKey};

const WEB_CHAT: &str = "webchat";

/// What is known of a session, apart from its messages.
pub struct Evidence<'a> {
    /// Empty if it is not known.
    pub key: SessionKey<'a>,
    pub chats: &'a Chats,
    /// The channel of its latest message, which says nothing of the others.
    pub last_channel: Option<&'a str>,
    pub installation: &'a Installation,
    /// Whether the user says that nobody else has talked to the assistant in private.
    pub is_only_user: bool,
}

impl Evidence<'_> {
    /// None if it is not known.
    pub fn audience(&self, label: &Label) -> Option<Audience> {
        let group = |channel: &str, id: &str| Audience::Group { channel: channel.into(), chat_id: id.into() };
        if let Some((channel, id)) = self.key.group() {
            return Some(group(channel, id));
        }
        let chat = label.chat.as_ref().and_then(|reference| self.chats.get(reference));
        if let Some(chat) = chat.filter(|chat| chat.is_shared) {
            return Some(group(&chat.channel, &chat.id));
        }
        if chat.is_none() && !self.is_direct(label) {
            return None;
        }
        let (keyed_channel, peer) = self.key.peer().unzip();
        let channel = label.channel.as_deref().or(keyed_channel.flatten());
        if self.is_owner(label, channel) {
            return Some(Audience::Owner);
        }
        // A session of one person is that person's, unless a message says otherwise.
        let peer = peer.filter(|_| label.sender.is_none() && label.is_owner.is_none());
        match (label.sender.as_deref().or(peer), channel) {
            (Some(peer), _) if label.is_owner.is_none() && self.installation.lists_owner(peer, channel) => {
                Some(Audience::Owner)
            }
            _ if label.is_owner.is_none() && self.is_only_user => Some(Audience::Owner),
            (Some(sender), Some(channel)) => Some(Audience::Guest { channel: channel.into(), sender: sender.into() }),
            (None, _) if label.is_owner.is_none() && self.reaches_only_owner() => Some(Audience::Owner),
            _ => None,
        }
    }

    /// OpenClaw's own verdict, or else the configured list of owners.
    pub fn is_owner(&self, label: &Label, channel: Option<&str>) -> bool {
        let is_listed = || label.sender.as_ref().is_some_and(|sender| self.installation.lists_owner(sender, channel));
        label.is_owner.unwrap_or_else(is_listed)
    }

    /// For a message whose chat is not in the store.
    fn is_direct(&self, label: &Label) -> bool {
        if label.is_in_group == Some(true) || self.key.chat() == Some(Chat::Group) {
            return false;
        }
        let is_local = label.channel.as_deref().map_or(label.sender.is_none() && label.is_owner.is_some(), is_local);
        let is_main = self.installation.is_main(self.key) && !self.installation.routes_groups_to_main();
        let is_routed_as_direct = is_main || self.key.chat() == Some(Chat::Direct) || self.key.is_local();
        is_local || is_routed_as_direct || label.is_in_group == Some(false) || self.is_vouched_for(label)
    }

    /// An archive without a key may be a group's, but then its messages name their senders.
    fn is_vouched_for(&self, label: &Label) -> bool {
        self.is_only_user && self.key.0.is_empty() && label.sender.is_none()
    }

    fn reaches_only_owner(&self) -> bool {
        let channel = self.last_channel.filter(|channel| !is_local(channel));
        (self.key.is_local() && channel.is_none()) || self.installation.admits_only_owner(channel)
    }
}

/// Whether a channel is one of the gateway's own clients, such as `gateway:sessions.reset`.
fn is_local(channel: &str) -> bool {
    channel == WEB_CHAT || channel.starts_with("gateway")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn check(key: &str, label: &Label, settings: Value, is_only_user: bool) -> Option<Audience> {
        let (installation, chats) = (&Installation::with_settings(settings), &Chats::new());
        Evidence { key: SessionKey(key), chats, last_channel: None, installation, is_only_user }.audience(label)
    }

    fn telegram(allowed: &[u32]) -> Value {
        let channels = json!({"telegram": {"dmPolicy": "allowlist", "allowFrom": allowed}});
        json!({"commands": {"ownerAllowFrom": ["telegram:1"]}, "channels": channels})
    }

    #[test]
    fn a_message_that_names_nobody_is_the_owners_only_where_nobody_else_can_write() {
        let guest = Audience::Guest { channel: "telegram".into(), sender: "2".into() };
        for (key, settings, expected) in [
            ("agent:main:main", telegram(&[1]), Some(Audience::Owner)),
            ("agent:main:main", json!({}), Some(Audience::Owner)),
            ("agent:main:main", telegram(&[1, 2]), None),
            ("agent:main:main", json!({"channels": {"signal": {}}}), None),
            ("agent:main:main", json!({"session": {"groupScope": "main"}}), None),
            ("agent:main:main", Value::Null, None),
            ("agent:main:dashboard:7", telegram(&[1, 2]), Some(Audience::Owner)),
            ("agent:main:telegram:direct:1", telegram(&[1, 2]), Some(Audience::Owner)),
            ("agent:main:telegram:work:direct:2", telegram(&[1, 2]), Some(guest)),
            ("agent:main:direct:2", telegram(&[1, 2]), None),
            ("agent:main:matrix:room:7", json!({}), None),
            ("", json!({}), None),
        ] {
            assert_eq!(check(key, &Label::default(), settings.clone(), false), expected, "{key} {settings}");
        }
    }

    #[test]
    fn the_user_can_vouch_only_for_what_openclaw_left_open() {
        let vouched = |label: Label| check("agent:main:main", &label, telegram(&[1, 2]), true);
        assert_eq!(vouched(Label::default()), Some(Audience::Owner));
        assert_eq!(vouched(Label { is_owner: Some(false), ..Label::default() }), None);
        assert_eq!(vouched(Label { is_in_group: Some(true), ..Label::default() }), None);
    }

    #[test]
    fn the_owner_on_a_channel_is_not_in_private_where_groups_share_the_session() {
        let label =
            Label { is_owner: Some(true), sender: Some("1".into()), channel: Some("irc".into()), ..Label::default() };
        assert_eq!(check("agent:main:main", &label, json!({}), false), Some(Audience::Owner));
        assert_eq!(check("agent:main:main", &label, json!({"session": {"groupScope": "main"}}), false), None);
    }
}
