//! Decides how a new statement stands to the stored ones, and keeps versions, conflicts and links in step.

pub mod close_call;
pub mod conflicts;
mod decide;
mod edits;
mod hide;
mod judge;
pub mod look_back;
mod neighbours;
mod relate;
mod versions;

pub use decide::{Statement, reconcile};
pub use edits::Edits;
pub use hide::{set_forgotten, stamp};
pub use judge::relation_by_rule;
pub use relate::{attach, link_by_meaning, link_cause};
pub use versions::{Versions, derived_from, newer, older, reinstate, supersede, versions};
