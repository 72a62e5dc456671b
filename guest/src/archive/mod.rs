//! Reads, writes and purges the objects in the host's archive.

mod objects;
pub mod purge;

pub use objects::{Folder, complete, note, prefix, recognise, reserve, restore, write};
