//! Read-only views of the store.

mod browse;
mod cards;
mod doctor;
mod find;
mod graph;
mod journal;
mod losses;
mod overview;
mod prompts;

pub use browse::{audit, list, show, stats};
pub use cards::{cards, conflicts};
pub use doctor::doctor;
pub use find::{browse, find};
pub use graph::graph;
pub use journal::journal;
pub use overview::{directory, overview};
pub use prompts::prompts;
