//! Everything that reads natural language, in English and Chinese, with no model.

mod clean;
mod entities;
mod pattern;
mod secrets;
mod shape;
mod terms;

pub use clean::{clean, is_automated};
pub use entities::entities;
pub use pattern::Pattern;
pub(crate) use pattern::pattern;
pub use secrets::{holds_secret, redact};
pub use shape::{canonical, escape, fold, is_cjk, one_line, overlap, sentences, shorten};
pub use terms::{Term, terms};
