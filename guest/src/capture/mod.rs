//! Turns conversation into memories: the hooks that queue it, and the ways of extracting from it.

mod briefing;
pub mod cases;
pub mod coding;
pub mod episodes;
mod extract;
mod extractor;
mod fallback;
pub mod habits;
mod hooks;
mod intake;
mod keep;
mod source;

pub use briefing::Briefing;
pub use extractor::{Extractor, ModelExtractor, RuleExtractor};
pub use hooks::{end_idle, on_reset, on_turn_end};
pub use keep::{OVER_STORAGE_BUDGET, keep};
pub use source::captured_from;
