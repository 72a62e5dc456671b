//! Learning from use: utility, exploration, scenes and patterns. `learningMemory.enabled` switches all of it.

mod curate;
mod evict;
mod explore;
mod patterns;
pub mod scenes;
mod usage;

pub use curate::{SUMMARY_PROMPT, compact, curate, take_summary};
pub use explore::explore;
pub use usage::{Exchange, count_use, notice_correction};
