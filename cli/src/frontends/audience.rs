//! An audience as people and the dashboard name it, and the part of a caller that puts it in one.

use crate::failure::{Kind, Result};
use serde_json::{Value, json};

pub fn caller(audience: &str) -> Result<Value> {
    let unescaped = |channel: &str| channel.replace("%3A", ":").replace("%25", "%");
    Ok(match audience.splitn(3, ':').collect::<Vec<_>>()[..] {
        ["owner"] => json!({"owner": true}),
        ["sender", channel, id] => json!({"owner": false, "channel": unescaped(channel), "sender": id}),
        ["chat", channel, id] => json!({"owner": false, "channel": unescaped(channel), "chat": "group", "chatId": id}),
        _ => return Err(Kind::Invalid.because("audience must be owner, sender:CHANNEL:ID or chat:CHANNEL:ID")),
    })
}

pub fn name(caller: &Value) -> String {
    let channel = caller["channel"].as_str().unwrap_or_default().replace('%', "%25").replace(':', "%3A");
    match (caller["chatId"].as_str(), caller["sender"].as_str()) {
        (Some(id), _) => format!("chat:{channel}:{id}"),
        (None, Some(id)) => format!("sender:{channel}:{id}"),
        (None, None) => "owner".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_comes_back_from_its_caller() {
        for audience in ["owner", "sender:telegram:1002", "chat:matrix%3Ahome:!room:example.org"] {
            assert_eq!(name(&caller(audience).unwrap()), audience);
        }
    }
}
