//! The methods `notes.read` and `notes.status`, behind OpenClaw's `memory_get` and `openclaw memory status`.

use super::scan::Scan;
use super::sync::{self, IS_A_CONVERSATION};
use crate::failure::{Kind, Result};
use crate::service::{Request, Service};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

#[derive(Deserialize)]
struct Wanted {
    path: String,
}

/// Gives the caller's agent, if the component lets that caller read notes.
fn admit(service: &Service, request: &Request) -> Result<String> {
    let (caller, is_from_person) = (request.caller.clone(), request.is_from_person);
    service.call(Request { method: "notes.list".into(), caller, args: json!({}), is_from_person })?;
    Ok(request.caller["agent"].as_str().unwrap_or_default().to_owned())
}

/// The text of one of the agent's mirrored files, as it is now. It is null for any other path.
pub fn read(service: &Service, request: &Request) -> Result<Value> {
    let agent = admit(service, request)?;
    let wanted = Wanted::deserialize(&request.args).map_err(|error| Kind::Invalid.because(error))?.path;
    let wanted = wanted.trim().replace('\\', "/");
    let whole = Some(Path::new(&wanted)).filter(|path| path.is_absolute()).and_then(|path| path.canonicalize().ok());
    let found = Scan::of(service)?.files.into_iter().find(|((holder, file), scanned)| {
        *holder == agent
            && (scanned.path == wanted.trim_start_matches("./") || whole.as_deref() == Some(Path::new(file)))
    });
    let Some(((_, file), scanned)) = found else { return Ok(json!({"path": wanted, "text": null})) };
    let text = sync::read_file(Path::new(&file))
        .map_err(|cause| Kind::Failed.because(format!("{}: {cause}", scanned.path)))?;
    Ok(json!({"path": scanned.path, "text": text}))
}

/// Brings the notes up to date, and says what the agent has.
pub fn status(service: &Service, request: &Request) -> Result<Value> {
    let agent = admit(service, request)?;
    sync::sync(service)?;
    let scan = Scan::of(service)?;
    let mut files = sync::mirrored(service)?;
    files.retain(|known| known.agent == agent);
    let (unread, read): (Vec<_>, Vec<_>) = files.iter().partition(|known| known.file.problem.is_some());
    let (conversations, unreadable): (Vec<&sync::Mirrored>, Vec<_>) =
        unread.iter().partition(|known| known.file.problem.as_deref() == Some(IS_A_CONVERSATION));
    let named =
        unreadable.iter().map(|it| format!("{}: {}", it.file.file, it.file.problem.as_deref().unwrap_or_default()));
    let folders =
        scan.folders.iter().filter(|(holder, _)| *holder == agent).map(|(_, folder)| folder.to_string_lossy());
    Ok(json!({
        "agent": agent,
        "folders": folders.collect::<Vec<_>>(),
        "files": read.len(),
        "notes": read.iter().map(|known| known.notes).sum::<u64>(),
        "conversations": conversations.len(),
        "problems": scan.problems.iter().cloned().chain(named).collect::<Vec<_>>(),
    }))
}
