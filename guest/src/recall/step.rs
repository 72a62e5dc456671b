//! The stages of a search.

pub use crate::config::{Step, Steps};
