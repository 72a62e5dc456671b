//! Twins: a fact that the assistant stored, and one that was captured from the same turn, in other words.
//!
//! Forgetting one must not leave the other to tell the same. But a twin may also tell something else, which must not be
//! lost. So it goes only if that is sure to be safe, and is named to the caller otherwise.

use crate::api::Result;
use crate::call::Call;
use crate::episodes::{self, Matcher};
use crate::index::{Corpus, Doc, Row};
use crate::language::{guess_category, is_standing, statements};
use crate::model::{Id, Memory, Origin, Provenance};
use crate::text::{self, Pattern, pattern};

const MAX_READ: usize = 64;
/// A rewording may add this many telling words, as "it turned out to be gout" does to "has gout".
const MAX_ADDED_CLUES: usize = 1;

static CLAUSE_BREAK: Pattern = pattern!(r"[,;] +((and|but|so) )?| (and|but|so) |[，；、]");

/// What becomes of the twins of a fact that is forgotten.
#[derive(Default)]
pub struct Twins {
    /// They go with it.
    pub same: Vec<Doc>,
    /// The other statements that those made, as facts of their own.
    pub remainders: Vec<Memory>,
    /// They stay, though they may say the same.
    pub doubtful: Vec<Id>,
}

impl Twins {
    pub fn of(call: &Call, facts: &Corpus, fact: &Memory) -> Result<Self> {
        let matcher = Matcher::of(fact);
        let mut twins = Self::default();
        for (doc, twin) in find(facts, fact, Row::is_current)? {
            // A guest whose storage is full can still forget.
            let has_room = call.transaction().has_room(&twin.namespace)?;
            let Some(others) = other_statements(&twin, &matcher).filter(|it| has_room || it.is_empty()) else {
                twins.doubtful.push(twin.id);
                continue;
            };
            twins.same.push(doc);
            twins.remainders.extend(others.into_iter().map(|words| remainder(call, &twin, words)));
        }
        Ok(twins)
    }
}

/// The admitted twins of a fact that share a telling word with it.
pub fn find(facts: &Corpus, fact: &Memory, admit: impl Fn(&Row) -> bool) -> Result<Vec<(Doc, Memory)>> {
    if fact.passage.is_some() {
        return Ok(Vec::new());
    }
    let mut docs = episodes::facts_near(facts, fact, episodes::TURN_TIME, admit);
    docs.truncate(MAX_READ);
    let matcher = Matcher::of(fact);
    let is_twin = |(_, other): &(Doc, Memory)| {
        let origins = [fact.source.origin, other.source.origin];
        let speakers = fact.source.speaker.as_ref().zip(other.source.speaker.as_ref());
        origins.contains(&Origin::Tool)
            && origins.contains(&Origin::Capture)
            && speakers.is_none_or(|(own, theirs)| own == theirs)
            && !matcher.clues_in(&other.text).is_empty()
    };
    Ok(docs.iter().copied().zip(facts.memories(&docs)?).filter(is_twin).collect())
}

/// A twin's clauses on other matters. None unless each can stand alone, and the rest says what the fact does.
fn other_statements<'a>(twin: &'a Memory, fact: &Matcher) -> Option<Vec<&'a str>> {
    let own = Matcher::of(twin);
    let clauses = CLAUSE_BREAK.split(&twin.text).filter(|clause| !own.clues_in(clause).is_empty());
    let (telling, others): (Vec<&str>, Vec<&str>) = clauses.partition(|clause| !fact.clues_in(clause).is_empty());
    let telling = telling.join("\n");
    let shared = fact.clues_in(&telling).len();
    let added = own.clues_in(&telling).len().saturating_sub(shared);
    let says_the_same = added == 0 || (shared == fact.clues.len() && added <= MAX_ADDED_CLUES);
    // An earlier version may tell something else.
    let is_safe = twin.supersedes.is_none() && others.iter().all(|clause| statements::has_statement(clause));
    (says_the_same && is_safe).then_some(others)
}

fn remainder(call: &Call, twin: &Memory, words: &str) -> Memory {
    let source = Provenance { quote: None, ..twin.source.clone() };
    let memory = Memory::new(call.new_id(), twin.namespace.clone(), words, guess_category(words), twin.at, source);
    Memory {
        importance: twin.importance,
        valid_until: twin.valid_until,
        standing: twin.standing && is_standing(words),
        secret: twin.secret && text::holds_secret(words),
        ..memory
    }
}
