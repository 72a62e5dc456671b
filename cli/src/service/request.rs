//! A request as every front end makes it, and who it is from.

use crate::failure::{Failure, Kind, Result};
use mymem_host::manifest::MANIFEST;
use mymem_session_key::{Chat, SessionKey};
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

const CALLER_FIELDS: [&str; 9] =
    ["agent", "session", "sender", "owner", "chat", "channel", "chatId", "trigger", "zone"];

static LOCAL_ZONE: LazyLock<Option<String>> = LazyLock::new(|| {
    let named = std::env::var("TZ").ok().map(|zone| zone.trim_start_matches(':').to_owned());
    named
        .filter(|zone| zone == "UTC" || (zone.contains('/') && !zone.contains([',', '.']) && !zone.starts_with('/')))
        .or_else(|| iana_time_zone::get_timezone().ok())
});

pub struct Request {
    pub method: String,
    pub caller: Value,
    pub args: Value,
    /// Whether a person typed it, rather than a model or a runtime sending it.
    pub is_from_person: bool,
}

impl Request {
    /// Reads `params` of the form `{caller, args}`.
    pub fn from_params(method: &str, mut params: Value) -> Result<Self> {
        if !params.is_object() && !params.is_null() {
            return Err(Kind::Invalid.because("params must be an object that holds caller and args"));
        }
        let mut args = params["args"].take();
        if MANIFEST.is_hook(method) {
            tidy_hook_args(&mut args);
        }
        Ok(Self {
            method: method.to_owned(),
            caller: complete_caller(params["caller"].take())?,
            args,
            is_from_person: false,
        })
    }

    /// Whether it comes from the owner, in private.
    pub fn is_from_owner(&self) -> bool {
        self.caller["owner"] == true && self.caller["chat"] == "direct"
    }

    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            match value {
                Value::String(text) => text.len() + 2,
                Value::Array(items) => items.iter().map(size).sum(),
                Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + size(value)).sum(),
                _ => 4,
            }
        }
        size(&self.caller) + size(&self.args)
    }
}

pub fn too_large() -> Failure {
    Kind::Invalid.because(format!("the request is over the limit of {} MiB", MANIFEST.limits.request_bytes >> 20))
}

/// Fills in the defaults. A caller who gives neither `sender` nor `owner` is the local user, and so the owner.
fn complete_caller(given: Value) -> Result<Value> {
    let mut caller = match given {
        Value::Object(caller) => caller,
        Value::Null => Map::new(),
        _ => return Err(Kind::Invalid.because("caller must be an object")),
    };
    let is_local = !caller.contains_key("sender") && !caller.contains_key("owner");
    caller.retain(|key, value| CALLER_FIELDS.contains(&key.as_str()) && !value.is_null());
    let session = SessionKey(caller.get("session").and_then(Value::as_str).unwrap_or_default());
    let session_chat = session.chat();
    // What the key says of its turns counts, whatever the caller claims.
    if let Some(trigger) = session.trigger() {
        caller.insert("trigger".into(), json!(trigger));
    }
    caller.entry("agent").or_insert(json!("main"));
    caller.entry("owner").or_insert(json!(is_local));
    if session_chat == Some(Chat::Group) {
        caller.insert("chat".into(), json!("group"));
    }
    // A chat with an id of its own is a group, unless something says otherwise.
    let is_named_chat = caller.get("chatId").is_some_and(|id| id != "" && Some(id) != caller.get("sender"));
    let is_group = session_chat.map_or(is_named_chat, |chat| chat == Chat::Group);
    caller.entry("chat").or_insert(json!(if is_group { "group" } else { "direct" }));
    caller.entry("zone").or_insert_with(|| json!(*LOCAL_ZONE));
    Ok(Value::Object(caller))
}

/// A transcript also holds system and tool messages, and replies with no text. A tool error may be a bare text.
fn tidy_hook_args(args: &mut Value) {
    if let Some(Value::Array(messages)) = args.get_mut("messages") {
        messages.retain(|message| {
            message["role"].as_str().is_none_or(|role| matches!(&*role.to_lowercase(), "user" | "assistant"))
        });
    }
    for message in args.get_mut("messages").and_then(Value::as_array_mut).into_iter().flatten() {
        if message["role"] == "assistant" && message["text"].is_null() {
            message["text"] = json!("");
        }
    }
    for error in args.get_mut("toolErrors").and_then(Value::as_array_mut).into_iter().flatten() {
        if !error["error"].is_string() {
            *error = json!({"error": error.as_str().map_or_else(|| error.to_string(), str::to_owned)});
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_caller_with_no_identity_is_the_owner_by_default() {
        let is_owner = |caller| Request::from_params("m", json!({"caller": caller})).unwrap().is_from_owner();
        assert!(is_owner(json!({"agent": "main"})) && is_owner(json!({"sender": "1", "owner": true})));
        for guest in [
            json!({"sender": "1"}),
            json!({"owner": false}),
            json!({"owner": null}),
            json!({"owner": true, "session": "agent:main:telegram:group:-1"}),
        ] {
            assert!(!is_owner(guest.clone()), "{guest}");
        }
    }
}
