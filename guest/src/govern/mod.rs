//! Every change to the set of memories: admitting, correcting, linking, ageing and forgetting.

mod admit;
pub mod audit;
pub mod cause;
mod claim;
mod classify;
mod edits;
mod forget;
mod forgotten;
pub mod judge;
pub mod lifecycle;
mod lifespan;
pub mod look_back;
mod relate;
mod resolve;
mod undo;
mod update;

pub use admit::{Advice, Statement, admit, store};
pub use classify::guess_category;
pub use edits::Edits;
pub use forget::{forget, remove};
pub use forgotten::Forgotten;
pub use lifespan::is_standing;

pub use relate::{attach, link, link_by_meaning};
pub use resolve::resolve;
pub use undo::undo;
pub use update::{archive, promote, supersede, update, versions};
