//! Read-only views of the store.

mod browse;
mod doctor;

pub use browse::{audit, list, show, stats};
pub use doctor::doctor;
