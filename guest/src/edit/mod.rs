//! The changes that a caller asks for by name: store, update, link, rate, resolve, move and undo.

mod link;
mod rate;
mod relocate;
mod resolve;
mod save;
mod undo;
mod update;

pub use link::link;
pub use rate::rate;
pub use relocate::move_memories;
pub use resolve::resolve;
pub use save::{keep_secret, store};
pub use undo::undo;
pub use update::{archive, promote, unpin, update};
