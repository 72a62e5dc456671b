//! Every change to the set of memories: admitting, correcting, linking and forgetting.

mod admit;
mod classify;
mod edits;
mod forget;
mod forgotten;
mod relate;
mod update;

pub use admit::{admit, store};
pub use classify::guess_category;
pub use edits::Edits;
pub use forget::forget;
pub use forgotten::Forgotten;
pub use relate::{link, link_by_meaning};
pub use update::{undo, update, versions};
