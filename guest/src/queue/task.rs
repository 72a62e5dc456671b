//! The kinds of job, each with its payload.

use crate::api::Role;
use crate::deletion::Fingerprints;
use crate::language::Extracted;
use crate::model::{Excerpt, Id, Memory, Timestamp, Turn};
use crate::store::batch::Slots;
use crate::text;

/// How many tasks a divisible one is split into.
const PIECES: usize = 8;

#[derive(Debug, Clone)]
pub enum Task {
    /// Extracts statements from new turns.
    Capture {
        turns: Vec<Turn>,
    },
    /// Stores the statements that a capture found, and had no time for.
    Keep {
        statements: Vec<Extracted>,
        /// Who said each and when, with no text.
        turns: Vec<Turn>,
    },
    /// Erases what was captured from one message, which the user has since taken off the record.
    Retract {
        said: Timestamp,
        speaker: Option<String>,
    },
    /// Makes a general habit of what one message asked for.
    Generalise {
        said: Timestamp,
        /// The next message, which says that it holds everywhere.
        follow_up: Turn,
    },
    /// Stores requests that the user has made three times.
    Habits {
        requests: Vec<Turn>,
    },
    /// Stores failed tool calls, each with its ending.
    Cases {
        cases: Vec<Excerpt>,
    },
    Review(Review),
    /// Asks whether two memories disagree.
    Judge(Pair),

    /// Asks for the summary of a scene, or else of a pattern.
    Summarise {
        scene: Option<Id>,
        members: Vec<Id>,
        excerpts: Vec<Excerpt>,
    },
    /// Asks for a shorter wording of some lines of the profile.
    Condense {
        members: Vec<Id>,
        excerpts: Vec<Excerpt>,
    },
    Digest(Digest),
}

/// The review of a conversation that has ended or been compacted.
#[derive(Debug, Clone)]
pub struct Review {
    /// The handoff that rules wrote, for a model to refine.
    pub handoff: Id,
    /// A compaction only refines the handoff. A reset also reflects.
    pub reflects: bool,
    pub turns: Vec<Turn>,
}

/// Two memories for a model to compare.
#[derive(Debug, Clone)]
pub struct Pair {
    pub old: Id,
    pub new: Id,
    pub excerpts: Vec<Excerpt>,
}

impl Pair {
    pub fn of([old, new]: &[Memory; 2], excerpts: Vec<Excerpt>) -> Self {
        Self { old: old.id, new: new.id, excerpts }
    }
}

/// The summary of a batch in cold storage.
#[derive(Debug, Clone)]
pub struct Digest {
    pub group: u32,
    pub slots: Slots,
    /// The sample of the batch that the excerpts are from.
    pub sources: Slots,
    pub excerpts: Vec<Excerpt>,
}

/// What taking some turns out of a task has left of it.
pub enum Remainder {
    All,
    Some,
    Nothing,
}

impl Task {
    pub fn is_capture(&self) -> bool {
        matches!(self, Self::Capture { .. })
    }

    pub fn needs_no_model(&self) -> bool {
        matches!(
            self,
            Self::Keep { .. }
                | Self::Retract { .. }
                | Self::Generalise { .. }
                | Self::Habits { .. }
                | Self::Cases { .. }
        )
    }

    /// Up to [`PIECES`] tasks that do the same work, or none if it cannot be divided.
    pub fn split(&self) -> Vec<Self> {
        match self {
            Self::Keep { statements, turns } => {
                pieces(statements).map(|statements| Self::Keep { statements, turns: turns.clone() }).collect()
            }
            Self::Capture { turns } => pieces(&smallest_parts(turns)).map(|turns| Self::Capture { turns }).collect(),
            Self::Habits { requests } => pieces(requests).map(|requests| Self::Habits { requests }).collect(),
            Self::Cases { cases } => pieces(cases).map(|cases| Self::Cases { cases }).collect(),
            _ => Vec::new(),
        }
    }

    /// Takes out the turns that were taken off the record, and what came from them.
    pub fn withdraw(&mut self, is_withdrawn: impl Fn(&Turn) -> bool) -> Remainder {
        match self {
            Self::Capture { turns } | Self::Habits { requests: turns } | Self::Review(Review { turns, .. }) => {
                remove(turns, is_withdrawn)
            }
            Self::Cases { cases } => remove(cases, |case| is_withdrawn(&case.as_turn(Role::Assistant))),
            Self::Keep { statements, turns } if turns.iter().any(&is_withdrawn) => {
                statements.retain(|statement| !turns.get(statement.turn).is_some_and(&is_withdrawn));
                Remainder::Some
            }
            Self::Generalise { follow_up, .. } if is_withdrawn(follow_up) => Remainder::Nothing,
            _ => Remainder::All,
        }
    }

    /// Takes out every sentence and statement that tells something forgotten. Says whether there was any.
    pub fn scrub(&mut self, forgotten: &Fingerprints) -> bool {
        let mut has_changed = false;
        for words in self.texts_mut() {
            let scrubbed = forgotten.scrub(words, Timestamp(0));
            has_changed |= scrubbed.len() < words.len();
            *words = scrubbed;
        }
        if let Self::Keep { statements, .. } = self {
            let is_forgotten = |statement: &Extracted| {
                statement.quote.iter().chain([&statement.text]).any(|words| forgotten.covers(words, Timestamp(0)))
            };
            has_changed |= !matches!(remove(statements, is_forgotten), Remainder::All);
        }
        has_changed
    }

    /// It has no catch-all arm, so that a new kind of task must say where it holds user text.
    fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Capture { turns }
            | Self::Keep { turns, .. }
            | Self::Habits { requests: turns }
            | Self::Review(Review { turns, .. }) => {
                turns.iter_mut().flat_map(|turn| [&mut turn.text, &mut turn.brought_in]).collect()
            }
            Self::Generalise { follow_up, .. } => vec![&mut follow_up.text, &mut follow_up.brought_in],
            Self::Cases { cases: excerpts }
            | Self::Judge(Pair { excerpts, .. })
            | Self::Summarise { excerpts, .. }
            | Self::Condense { excerpts, .. }
            | Self::Digest(Digest { excerpts, .. }) => excerpts.iter_mut().map(|excerpt| &mut excerpt.text).collect(),
            Self::Retract { .. } => Vec::new(),
        }
    }
}

/// The user's turns, or the sentences of their only one.
fn smallest_parts(turns: &[Turn]) -> Vec<Turn> {
    let spoken: Vec<Turn> = turns.iter().filter(|turn| turn.by_user).cloned().collect();
    match &spoken[..] {
        [only] => text::sentences(&only.text).into_iter().map(|sentence| only.part(sentence)).collect(),
        _ => spoken,
    }
}

fn pieces<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    items.chunks(items.len().div_ceil(PIECES).max(1)).map(<[T]>::to_vec)
}

fn remove<T>(items: &mut Vec<T>, is_removed: impl Fn(&T) -> bool) -> Remainder {
    let before = items.len();
    items.retain(|item| !is_removed(item));
    match items.len() {
        left if left == before => Remainder::All,
        0 => Remainder::Nothing,
        _ => Remainder::Some,
    }
}
