//! `mymem_review`: a client with no hooks hands in a finished task, as a conversation that has just ended.

use super::tools::Client;
use crate::failure::{Kind, Result};
use crate::frontends::detached;
use serde_json::{Value, json};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How long the reply waits for a chat model. Clients give up on a tool after a minute.
const REVIEW_TIMEOUT: Duration = Duration::from_secs(10);

/// Gives the result, and its text for a model.
pub fn submit(client: &Client, hook: &str, mut args: Value) -> Result<(Value, String)> {
    check(&args)?;
    // Each task is a conversation of its own, and handing one in twice adds nothing.
    let mut caller = client.caller.clone();
    caller["session"] =
        format!("review:{:.16}", crate::encoding::sha256(args["messages"].to_string().as_bytes())).into();
    args["reason"] = "new".into();
    client.request(hook, &caller, args)?;

    let service = Arc::clone(&client.service);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(service.work_due()));
    match receiver.recv_timeout(REVIEW_TIMEOUT) {
        Ok(Ok(progress)) if progress["waiting"].is_null() => Ok((json!({"status": "reviewed"}), "Reviewed.".into())),
        _ => {
            // A client ends its local server whenever it likes.
            if !client.is_remote {
                detached::work_due(&client.service);
            }
            Ok((json!({"status": "queued"}), "Saved. It will be reviewed in the background.".into()))
        }
    }
}

/// A hook passes over what it cannot use. A model must be told instead.
fn check(args: &Value) -> Result<()> {
    let wrong = |cause: &str| Err(Kind::Invalid.because(cause));
    if args.as_object().is_some_and(|args| args.keys().any(|key| key != "messages" && key != "toolErrors")) {
        return wrong("the only arguments are messages and toolErrors");
    }
    let Some(messages) = args["messages"].as_array() else { return wrong("messages must be a list of {role, text}") };
    let is_by =
        |message: &Value, role: &str| message["role"].as_str().is_some_and(|given| given.eq_ignore_ascii_case(role));
    let is_sound =
        |message: &Value| (is_by(message, "user") || is_by(message, "assistant")) && message["text"].is_string();
    if let Some(index) = messages.iter().position(|message| !is_sound(message)) {
        return wrong(&format!("messages[{index}] must have a role, user or assistant, and a text"));
    }
    if !messages
        .iter()
        .any(|message| is_by(message, "user") && message["text"].as_str().is_some_and(|text| !text.trim().is_empty()))
    {
        return wrong("messages must hold something that the user said");
    }
    Ok(())
}
