//! Keeps the component's notes in step with their files. It only ever reads those.

mod checks;
mod link;
mod read;
mod scan;
mod sync;

pub use checks::check;
pub use link::{adopt_intents, link, unlink};
pub use read::{read, status};
pub use scan::is_mirrored;
pub use sync::{catch_up, sync, sync_or_warn, watch};

use crate::failure::Result;
use crate::service::{Request, Service};
use serde_json::{Value, json};

/// Calls the component as the owner of an agent.
fn call_as(service: &Service, agent: &str, method: &str, args: Value) -> Result<Value> {
    let request = Request::from_params(method, json!({"caller": {"agent": agent}}))?;
    service.call(Request { args, ..request })
}
