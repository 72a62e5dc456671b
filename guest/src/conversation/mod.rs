//! What is known of a conversation: where it takes place, its messages, and what went with its prompts.

mod activity;
mod context;
mod forgettings;
mod last_messages;
mod messages;
mod offers;
mod pauses;
pub mod prompt_log;
mod recent;
mod record;
mod unreviewed;

pub use activity::Activity;
pub use context::ConversationContext;
pub use forgettings::{Forgetting, Forgettings};
pub use messages::{Delivered, Depth, for_capture, read_messages};
pub use offers::{Offer, Offers, Served};
pub use pauses::{Pauses, is_paused, set_paused};
pub use prompt_log::PromptLog;
pub use recent::RecentTurns;
pub use record::{Conversation, Seen, scrub};
pub use unreviewed::Unreviewed;

/// What this instance holds of the conversations in progress. A prompt never writes, so this is not in the store.
#[derive(Default)]
pub struct LiveState {
    pub recent: RecentTurns,
    pub offers: Offers,
    pub forgettings: Forgettings,
    pub prompts: PromptLog,
}
