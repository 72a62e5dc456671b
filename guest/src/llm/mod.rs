//! What is sent to the chat model, and how its reply is read.

mod chat;
pub mod reply;
mod transcript;

pub use chat::Chat;
pub use transcript::{excerpt_transcript, transcript};
