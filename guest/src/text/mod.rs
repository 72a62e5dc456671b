//! Plain operations on text: folding, sentences, search terms, names and secrets.

pub mod calendar;
mod clauses;
mod dictionary;
mod entities;
mod everyday;
mod excerpt;
mod hash;
mod manner;
mod passages;
mod pattern;
mod secrets;
mod segments;
mod shape;
mod stemming;
mod terms;
mod words;

pub use clauses::{bare_clause, clauses};
pub use dictionary::joint_words;
pub use entities::{entities, entity_key, is_technical};
pub use everyday::is_everyday;
pub use excerpt::{Highlights, Room};
pub use hash::hash;
pub use manner::Manner;
pub use mymem_escape::for_model as escape;
pub use mymem_lexicon::simplified;
pub use passages::passages;
pub use pattern::{Pattern, Phrases, compile, phrases};
pub use secrets::{REDACTED, Redactor, asks_for_secret, bare_answer, holds_secret, redact, tells_only_a_secret};
pub use shape::{canonical, fold, is_cjk, offset, one_line, overlap, sentences, shorten, straighten};
pub use stemming::{Language, is_foreign};
pub use terms::{Kind, Term, Token, keywords, says_no_more, subject_terms, terms, tokens, tokens_as_written, unigrams};
pub use words::{Wording, could_be_base_verb};

pub(crate) use pattern::pattern;
pub(crate) use words::listed;
