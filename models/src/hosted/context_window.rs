//! Tells from a reply's token counts whether the server cut the prompt to fit its context window.

use crate::{ChatReply, ChatRequest};

pub const PROMPT_TRUNCATED: &str = "the prompt does not fit the model's context window";
/// Ollama's smallest default. It cuts a prompt to a whole window, or to half of one.
const MIN_WINDOW: u32 = 2_048;
/// How far from a power of two such a cut may end.
const WINDOW_SLACK: u32 = 4;

/// Whether the server read fewer tokens than any tokenizer makes of this prompt.
pub fn is_too_short(request: &ChatRequest, reply: &ChatReply) -> bool {
    // No window is smaller, so a lower count has another cause, such as a prompt cache.
    reply.input_tokens >= MIN_WINDOW / 2 && (reply.input_tokens as usize) < min_prompt_tokens(request)
}

/// Whether the prompt's length is just that of a window.
pub fn fills_a_window(reply: &ChatReply) -> bool {
    let mut windows = (MIN_WINDOW.ilog2() - 1..u32::BITS).map(|exponent| 1u32 << exponent);
    windows.any(|window| window.abs_diff(reply.input_tokens) <= WINDOW_SLACK)
}

/// Whether prompt and reply together fit any window.
pub fn fits_any_window(reply: &ChatReply) -> bool {
    reply.input_tokens.saturating_add(reply.output_tokens) < MIN_WINDOW && !fills_a_window(reply)
}

/// A generous estimate: a token for every two bytes.
pub fn max_prompt_tokens(request: &ChatRequest) -> u32 {
    u32::try_from((request.system.len() + request.prompt.len()) / 2).unwrap_or(u32::MAX)
}

/// A word takes at least one token, and so do three Chinese characters.
fn min_prompt_tokens(request: &ChatRequest) -> usize {
    let tokens = |word: &str| (word.chars().filter(|letter| ('一'..='鿿').contains(letter)).count() / 3).max(1);
    request.system.split_whitespace().chain(request.prompt.split_whitespace()).map(tokens).sum()
}
