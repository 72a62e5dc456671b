//! Passwords that the assistant makes up. They have no label of their own, since the request had it.

use super::labels::names_a_secret;
use super::values::is_password_like;
use crate::text::{Wording, shape};
use std::ops::Range;

/// How much of a message is read for a request.
const OPENING_CHARS: usize = 192;
/// A technical name such as Pbkdf2Sha256 has no more runs of digits than this.
const MAX_DIGIT_RUNS: usize = 2;

/// How plainly a message asks for a password or a key.
#[derive(Clone, Copy)]
pub enum Request {
    /// It names one. A word of the reply must look like nothing else.
    Possible,
    /// It also has a verb of making.
    Plain,
}

impl Request {
    pub fn of(message: &str) -> Option<Self> {
        let opening = shape::shorten(message, OPENING_CHARS);
        let verbs = "generate|create|make|suggest|give me|come up with|need|生成|给我|給我|帮我|幫我";
        names_a_secret(&opening).then(|| if Wording::new(&opening).has(verbs) { Self::Plain } else { Self::Possible })
    }

    /// The words that the reply sets apart, at the end of a line or between marks, and that look like a password.
    pub fn offered_in(self, reply: &str) -> Vec<Range<usize>> {
        let is_mark = |character: char| matches!(character, '`' | '"');
        let set_apart = |run: Range<usize>| {
            let written = &reply[run.clone()];
            let marked = written.strip_prefix(is_mark).and_then(|rest| Some(rest.split_once(is_mark)?.0));
            let bold = || written.strip_prefix("**").and_then(|rest| Some(rest.rsplit_once("**")?.0));
            let ends_line = reply[run.end..].chars().next().is_none_or(|next| next == '\n' || next == '\r');
            let value = marked.or_else(bold).or(ends_line.then_some(written)).filter(|it| self.is_met_by(it))?;
            let start = shape::offset(reply, value);
            Some(start..start + value.len())
        };
        super::runs(reply, |byte| byte.is_ascii_graphic()).filter_map(set_apart).collect()
    }

    fn is_met_by(self, value: &str) -> bool {
        let could_be_a_name = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte))
            && super::runs(value, |byte| byte.is_ascii_digit()).count() <= MAX_DIGIT_RUNS;
        is_password_like(value)
            && !value.ends_with([';', ')', ',', '.'])
            && (matches!(self, Self::Plain) || !could_be_a_name)
    }
}
