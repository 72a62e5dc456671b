//! The doctor's check of the mirror.

use super::read::status;
use crate::check::{Check, Status};
use crate::service::{Request, Service};
use mymem_messages as messages;
use serde_json::{Value, json};

const NAME: &str = "notes";
const NAMED_PROBLEMS: usize = 5;

/// It tests the mirror by bringing it up to date.
pub fn check(service: &Service, agent: &Value) -> Check {
    let request = Request::from_params("notes.status", json!({"caller": {"agent": agent}}));
    let found = match request.and_then(|request| status(service, &request)) {
        Ok(found) => found,
        Err(failure) => return Check::trouble(NAME, Status::Warn, failure.message, messages::fix_notes()),
    };
    let texts =
        |field: &str| found[field].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>();
    let (folders, problems) = (texts("folders"), texts("problems"));
    if !problems.is_empty() {
        let named = problems[..problems.len().min(NAMED_PROBLEMS)].join("; ");
        return Check::trouble(
            NAME,
            Status::Warn,
            messages::notes_unreadable(problems.len(), named),
            messages::fix_notes(),
        );
    }
    if folders.is_empty() {
        return Check::ok(NAME, messages::no_notes());
    }
    let mirrored = messages::notes_mirrored(&found["notes"], &found["files"], folders.join(", "));
    Check::ok(
        NAME,
        if found["conversations"] == 0 {
            mirrored
        } else {
            messages::notes_left_out(mirrored, &found["conversations"])
        },
    )
}
