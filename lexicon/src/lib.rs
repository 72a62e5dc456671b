//! Tables of words, names and characters, which come from public dictionaries. `README.md` gives their sources.

mod chinese_names;
mod english;
mod script;
mod table;

pub use chinese_names::chinese_names;
pub use english::{is_english_word, is_given_name};
pub use script::simplified;
