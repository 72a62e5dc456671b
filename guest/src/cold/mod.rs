//! Keeps old memories small, and lets go of those that the user's rules say to.
//!
//! Only records move. A memory keeps its place in the index and its vector, so it ranks the same at any temperature.
//! `docs/cold-storage.md` has the whole picture.

mod exchange;
mod pack;
mod policy;
pub mod report;
pub mod retention;
mod state;
mod summary;
#[cfg(test)]
mod tests;

pub use pack::{settle, take_summary};
pub use state::Cooling;
pub use summary::PROMPT;
