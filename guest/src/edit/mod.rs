//! The changes that a caller asks for by name, to one memory or to many, and their undo.

mod bulk;
mod link;
mod log;
mod next_version;
mod rate;
mod relocate;
mod resolve;
mod restore;
mod review;
mod save;
#[cfg(test)]
mod tests;
mod undo;
mod undo_import;
mod update;

pub use bulk::bulk;
pub use link::link;
pub use log::list_changes;
pub use rate::rate;
pub use relocate::move_memories;
pub use resolve::resolve;
pub use review::{settle, to_review};
pub use save::{keep_secret, store};
pub use undo::undo;
pub use update::{archive, promote, revise, revive, unpin, update};

use crate::access::Access;
use crate::api::{Changed, Fault, Result};
use crate::call::Call;
use crate::model::Id;
use crate::reconcile::Edits;
use crate::store::audit::Via;

/// In one commit, so that no prompt waits long for it.
const MAX_AT_ONCE: usize = 100;

/// A caller in a conversation is the assistant. A person at the dashboard or the command line is in none.
fn edits_of(access: &Access) -> Edits {
    Edits::by(&access.agent).via(access.session.as_ref().map(|_| Via::Assistant))
}

/// The id of a call's change, or of the earlier one that it goes on with.
fn change_id(call: &Call, given: Option<&str>) -> Result<Id> {
    let wrong = |_| Fault::Invalid("change must be the `change` of an earlier call".into());
    given.map_or(Ok(call.change), |given| given.parse().map_err(wrong))
}

fn changed(change: Id, memories: impl IntoIterator<Item = Id>) -> Changed {
    let memories: Vec<String> = memories.into_iter().map(|id| id.to_string()).collect();
    Changed { change: (!memories.is_empty()).then(|| change.to_string()), memories, unreached: Vec::new() }
}
