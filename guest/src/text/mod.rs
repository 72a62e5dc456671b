//! Everything that reads natural language, in English and Chinese, with no model.

mod clean;
mod entities;
mod manner;
mod pattern;
mod period;
mod secrets;
mod shape;
mod terms;
mod words;

pub use clean::{clean, is_automated, without_job_label};
pub use entities::entities;
pub use manner::Manner;
pub(crate) use pattern::pattern;
pub use pattern::{Pattern, compile};
pub use period::named_days;
pub use secrets::{REDACTED, holds_secret, redact};
pub use shape::{canonical, escape, fold, is_cjk, one_line, overlap, sentences, shorten};
pub use terms::{Kind, Term, Token, terms, tokens};
pub use words::Wording;
