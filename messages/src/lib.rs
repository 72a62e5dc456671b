//! The messages that the dashboard translates, each with a code and named values.
//!
//! Results and faults hold plain English strings, because the released WIT types cannot gain a field for a code. So
//! the codes travel beside a result:
//!
//! 1. Each message of the catalogue is a function that returns its English text.
//! 2. While [`collect`] runs, such a function also records its code and values.
//! 3. A reader pairs each text of the result with the [`Message`] that has the same text, and translates the code.
//!
//! A value may be the text of another message, which the reader pairs in the same way.
//!
//! ```
//! let (fix, messages) = mymem_messages::collect(|| mymem_messages::run_command("mymem setup"));
//! assert_eq!(fix, "Run `mymem setup`");
//! assert_eq!(messages[0].code, "run_command");
//! assert_eq!(messages[0].values, [("command".to_owned(), "mymem setup".to_owned())]);
//! ```

mod catalogue;
mod collector;

pub use catalogue::*;
pub use collector::{Message, collect, is_collecting, record};
