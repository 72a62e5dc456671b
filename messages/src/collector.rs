//! Collects the messages that one piece of work writes.
//!
//! The collector is thread-local, as a log's is, so that code which only builds an error needs no handle to it.

use std::cell::RefCell;

/// Bounds what one call can make its caller hold, with room for two notices on each of an import's 1,000 lines.
/// Any further message has no code.
const MAX_MESSAGES: usize = 2048;

/// One use of a message of the catalogue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    /// The English text, as it stands in a result or an error.
    pub text: String,
    /// The name of its function in the catalogue.
    pub code: String,
    /// The name and the text of each value in it.
    pub values: Vec<(String, String)>,
}

impl Message {
    /// The text of the value with this name.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, text)| text.as_str())
    }
}

thread_local! {
    /// `None` outside [`collect`].
    static COLLECTED: RefCell<Option<Vec<Message>>> = const { RefCell::new(None) };
}

/// Puts the previous collector back, even if the work panics.
struct Restore(Option<Vec<Message>>);

impl Drop for Restore {
    fn drop(&mut self) {
        COLLECTED.set(self.0.take());
    }
}

/// Runs `work`, and also gives each distinct message that it wrote on this thread.
pub fn collect<T>(work: impl FnOnce() -> T) -> (T, Vec<Message>) {
    let _restore = Restore(COLLECTED.replace(Some(Vec::new())));
    let outcome = work();
    (outcome, COLLECTED.take().unwrap_or_default())
}

/// Whether this thread is inside [`collect`].
pub fn is_collecting() -> bool {
    COLLECTED.with_borrow(Option::is_some)
}

/// Adds a message to this thread's collection, if there is one. A host passes on the component's messages with it.
pub fn record(message: Message) {
    COLLECTED.with_borrow_mut(|collected| {
        if let Some(messages) = collected
            && messages.len() < MAX_MESSAGES
            && messages.iter().all(|earlier| earlier.text != message.text)
        {
            messages.push(message);
        }
    });
}

/// Records a text that a function of the catalogue has written, and gives it back.
pub(crate) fn written(code: &str, values: &[(&str, &dyn std::fmt::Display)], text: String) -> String {
    if is_collecting() {
        let values = values.iter().map(|(name, value)| ((*name).to_owned(), value.to_string())).collect();
        record(Message { text: text.clone(), code: code.to_owned(), values });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{dropped_as_repeat, outscored, result_limit, stage_idle};

    #[test]
    fn a_value_that_is_a_message_is_collected_too() {
        let (text, messages) = collect(|| dropped_as_repeat(outscored(1, 2)));
        assert_eq!(text, "it repeats a better result: it scores 1, and the last result 2");
        let [inner, outer] = &messages[..] else { panic!("{messages:?}") };
        assert_eq!((inner.code.as_str(), outer.code.as_str()), ("outscored", "dropped_as_repeat"));
        assert_eq!(outer.values, [("scores".to_owned(), inner.text.clone())]);
    }

    #[test]
    fn nothing_is_kept_outside_a_collection_or_after_a_panic() {
        assert_eq!(stage_idle(), "nothing to do");
        assert!(std::panic::catch_unwind(|| collect(|| panic!("{}", stage_idle()))).is_err());
        assert!(!is_collecting());
        assert_eq!(collect(|| ()).1, []);
    }

    #[test]
    fn a_collection_has_no_repeats_and_is_bounded() {
        assert_eq!(collect(|| [stage_idle(), stage_idle()]).1.len(), 1);
        assert_eq!(collect(|| (0..2 * MAX_MESSAGES).map(result_limit).collect::<Vec<_>>()).1.len(), MAX_MESSAGES);
    }
}
