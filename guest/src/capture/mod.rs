//! Turns conversation into memories: the hooks that queue it, and the two ways of extracting from it.

mod activity;
mod conversation;
mod dates;
mod extract;
mod hooks;
pub mod reply;
mod rules;
mod turn;

pub use activity::Activity;
pub use conversation::{Conversation, RecentTurns, Setting, scrub};
pub use extract::{Extracted, by_model, keep, request};
pub use hooks::{on_reset, on_turn_end};
pub use rules::{by_rule, own_sentences};
pub use turn::{Turn, read_messages, transcript};
