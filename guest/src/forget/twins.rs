//! Twins: a fact that the assistant stored, and one that was captured from the same turn, in other words.
//!
//! Forgetting one must not leave the other to tell the same. But a twin may also tell something else, which must not be
//! lost. So its other clauses are kept, and if they cannot be told apart it stays and is named to the caller.

use crate::api::Result;
use crate::call::Call;
use crate::episodes::{self, Matcher};
use crate::index::{Corpus, Doc, Marker, Row};
use crate::language::{guess_category, is_standing, statements};
use crate::model::{Id, Memory, Origin, Provenance};
use crate::reconcile::Versions;
use crate::text::{self, Wording};

const MAX_READ: usize = 64;

/// What joins the items of a list.
const LIST_WORDS: &str = "and|or|和|跟|及|与|與";

/// What becomes of the twins of a fact that is forgotten.
#[derive(Default)]
pub struct Twins {
    /// They go with it. Each has only the words that say the same, since only those are followed further.
    pub same: Versions,
    /// The other statements that those made, as facts of their own.
    pub remainders: Vec<Memory>,
    /// They stay, though they may say the same.
    pub doubtful: Vec<Id>,
}

impl Twins {
    pub fn of(call: &Call, facts: &Corpus, episodes: &Corpus, fact: &Memory) -> Result<Self> {
        let matcher = Matcher::of(fact);
        let mut twins = Self::default();
        for (doc, twin) in find(facts, fact, Row::is_current)? {
            let clauses: Vec<&str> = text::sentences(&twin.text).into_iter().flat_map(text::clauses).collect();
            let telling = matcher.telling_clauses(clauses.clone());
            let others = clauses.iter().filter(|clause| !telling.contains(clause)).map(|it| text::bare_clause(it));
            let (statements, remarks): (Vec<&str>, Vec<&str>) = others.partition(|it| statements::has_statement(it));
            let source =
                Provenance { quote: twin.source.quote.as_ref().map(|_| telling.join(" ")), ..twin.source.clone() };
            let same = Memory { text: telling.join(" "), summary: None, source, ..twin.clone() };

            // A remark that is no fact by itself lives on in its passage. An earlier version may tell something else.
            let has_one_source = share_a_source(episodes, fact, &same)?;
            let loses_nothing = (remarks.is_empty() || has_one_source)
                && (statements.is_empty() || call.transaction().has_room(&twin.namespace)?)
                && twin.supersedes.is_none()
                && !twin.is_abridged();
            if loses_nothing && says_the_same(&same, &matcher, has_one_source) {
                // A delete that was undone has left its remainders.
                let is_new =
                    |words: &&str| !facts.marked(Marker::Statement(words)).any(|it| facts.row(it).is_current());
                twins
                    .remainders
                    .extend(statements.into_iter().filter(is_new).map(|words| remainder(call, &twin, words)));
                twins.same.push((doc, same));
            } else {
                twins.doubtful.push(twin.id);
            }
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

/// Whether two facts were drawn from one clause of a passage.
fn share_a_source(episodes: &Corpus, left: &Memory, right: &Memory) -> Result<bool> {
    let clauses = |fact: &Memory| -> Result<Vec<(Doc, String)>> {
        let mut found = Vec::new();
        for (doc, passage, sentences) in episodes::sources(episodes, fact)? {
            found.extend(sentences.in_text(&passage.text).into_iter().map(|clause| (doc, clause.to_owned())));
        }
        Ok(found)
    };
    let theirs = clauses(right)?;
    Ok(clauses(left)?.iter().any(|clause| theirs.contains(clause)))
}

/// Whether a twin says what a fact does. One that adds no telling word always does. Any other must come from the
/// fact's source, and have its long number or half of the telling words of either.
fn says_the_same(twin: &Memory, fact: &Matcher, has_one_source: bool) -> bool {
    let own = Matcher::of(twin).clues_in(&twin.text).len();
    let shared = fact.clues_in(&twin.text).len();
    let words = text::bare_clause(&twin.text);
    // The fact may lack a list's other items.
    let is_a_list = words.contains('、') || Wording::new(words).has(LIST_WORDS);
    let has_half = 2 * shared >= own.min(fact.clues.len()) || fact.character_coverage(words) >= 0.5;
    // Several words in common, and some that only the fact has, may be two values for one subject.
    let may_differ = shared > 1 && shared < fact.clues.len() && !fact.has_numbers_in(words);
    let is_alike = (has_half && !may_differ) || fact.numbers.has_long_one_in(words);
    shared >= own || (has_one_source && is_alike && !is_a_list)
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
