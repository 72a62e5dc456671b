//! One pass over some files: where their conversations go, how far it has come, and what it has left out.

use super::Conversation;
use crate::failure::Result;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

/// Any more are only counted.
const NAMED_PROBLEMS: usize = 1000;
const REFUSED: &str = "conversations that the memory refused";
pub const BAD_CONVERSATION: &str = "conversations that cannot be read";
pub const BAD_LINE: &str = "lines that cannot be read";
const BAD_FILE: &str = "files that cannot be read to their end";

/// What became of a conversation that was handed over.
pub enum Outcome {
    Taken,
    /// With the cause, which concerns this conversation alone.
    Refused(String),
}

/// What a pass left out.
#[derive(Debug, Default)]
pub struct Findings {
    /// How many, by the reason.
    pub skipped: BTreeMap<&'static str, usize>,
    /// Each names a place, and what is wrong there.
    pub problems: Vec<String>,
    /// The first problem with a whole file, after which nobody knows how much is missing.
    pub bad_file: Option<String>,
}

/// Takes a conversation, and the share of all files that has been read.
type Visitor<'a> = &'a mut dyn FnMut(Conversation, f64) -> Result<Outcome>;

pub struct Reading<'a> {
    visit: Visitor<'a>,
    /// The shares of the whole at which the current part begins and ends.
    part: Range<f64>,
    share_of_part: f64,
    pub findings: Findings,
}

impl<'a> Reading<'a> {
    pub fn new(visit: Visitor<'a>) -> Self {
        Self { visit, part: 0.0..1.0, share_of_part: 0.0, findings: Findings::default() }
    }

    /// Reads parts in turn, each of which counts for an equal share of the progress.
    pub(super) fn each<T>(&mut self, parts: &[T], mut read: impl FnMut(&T, &mut Self) -> Result<()>) -> Result<()> {
        let whole = self.part.clone();
        let step = (whole.end - whole.start) / parts.len() as f64;
        for (index, part) in parts.iter().enumerate() {
            let start = whole.start + step * index as f64;
            (self.part, self.share_of_part) = (start..start + step, 0.0);
            read(part, self)?;
        }
        self.part = whole;
        Ok(())
    }

    pub(super) fn reach(&mut self, share_of_part: f64) {
        self.share_of_part = share_of_part.min(1.0);
    }

    pub(super) fn hand_over(&mut self, conversation: Conversation) -> Result<()> {
        let session = conversation.session.clone();
        let share = self.part.start + (self.part.end - self.part.start) * self.share_of_part;
        if let Outcome::Refused(cause) = (self.visit)(conversation, share)? {
            self.problem(REFUSED, session, cause);
        }
        Ok(())
    }

    pub(super) fn skip(&mut self, reason: &'static str, count: usize) {
        if count > 0 {
            *self.findings.skipped.entry(reason).or_default() += count;
        }
    }

    pub(super) fn problem(&mut self, reason: &'static str, place: impl Display, cause: impl Display) {
        self.skip(reason, 1);
        if self.findings.problems.len() < NAMED_PROBLEMS {
            self.findings.problems.push(format!("{place}: {cause}"));
        }
    }

    pub(super) fn bad_file(&mut self, place: impl Display, cause: impl Display) {
        self.findings.bad_file.get_or_insert_with(|| format!("{place}: {cause}"));
        self.problem(BAD_FILE, place, cause);
    }
}
