//! Keeps old memories small, and lets go of those that the user's rules say to.
//!
//! Only records move. A memory keeps its place in the index and its vector, so it ranks the same at any temperature.
//! `docs/cold-storage.md` has the whole picture.

pub mod archive;
mod pack;
mod pass;
mod policy;
pub mod purge;
pub mod report;
mod retention;
mod summary;
#[cfg(test)]
mod tests;

pub use pack::take_summary;
pub use pass::{Pass, step};
pub use summary::PROMPT;
