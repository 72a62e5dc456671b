//! Distils similar cases into a pattern: a derived memory that lists them as its members.

use crate::api::{Category, Result, State};
use crate::index::{self, Corpus, Doc, Marker};
use crate::model::{Id, Memory, Origin, Provenance, Timestamp};
use crate::reconcile::{self, Edits};
use crate::store::audit::Change;
use crate::text;

const MIN_CASES: usize = 3;
const MAX_CASES: usize = 8;
/// The share of its terms that a case must have in common with another.
const ALIKE: f32 = 0.4;

/// The cases like one, itself included, oldest first, if they are enough for a pattern.
pub fn cluster(corpus: &Corpus, case: &Memory, now: Timestamp) -> Result<Vec<Memory>> {
    let terms = text::terms(&text::shorten(&case.text, 600));
    let is_case = |doc: Doc| {
        corpus.row(doc).category() == Category::Cases && corpus.row(doc).state_at(now) == Some(State::Current)
    };
    let docs: Vec<Doc> =
        index::by_keyword(corpus, &terms, MAX_CASES, is_case).into_iter().map(|(doc, _)| doc).collect();
    let mut cases = corpus.memories(&docs)?;
    cases.retain(|other| {
        let other = text::terms(&text::shorten(&other.text, 600));
        text::overlap(&terms, &other) + text::overlap(&other, &terms) >= 2.0 * ALIKE
    });
    cases.sort_by_key(|case| (case.at, case.id));
    Ok(if cases.len() >= MIN_CASES { cases } else { Vec::new() })
}

/// Adds the pattern of some cases, as a new version of any that they had. Says whether there was anything to add.
/// With no model's wording, it names the latest case, whose fix is the likeliest to hold.
pub fn distil(
    corpus: &Corpus,
    edits: &mut Edits,
    id: Id,
    cases: &[Memory],
    wording: Option<&str>,
    now: Timestamp,
) -> Result<bool> {
    let Some(latest) = cases.last() else { return Ok(false) };
    let members: Vec<Id> = cases.iter().map(|case| case.id).collect();
    let mut derived: Vec<Doc> = members.iter().flat_map(|member| corpus.marked(Marker::Member(*member))).collect();
    derived.sort_unstable();
    let earlier = edits
        .view(corpus, derived.last().copied().as_slice())?
        .into_iter()
        .rfind(|known| known.members.iter().any(|id| members.contains(id)));
    // One that the user forgot, corrected or archived is not pressed on them again.
    let is_settled = |known: &Memory| {
        known.state_at(now) != State::Current
            || (wording.is_none() && members.iter().all(|id| known.members.contains(id)))
    };
    if earlier.as_ref().is_some_and(is_settled) {
        return Ok(false);
    }
    let count = cases.len();
    let summary = latest.summary();
    let plain = match summary.contains(text::is_cjk) {
        true => format!("同类问题已出现{count}次。最近一次：{summary}"),
        false => format!("This kind of problem has come up {count} times. Most recently: {summary}"),
    };
    let source =
        Provenance { origin: Origin::Derived, session: None, quote: None, speaker: None, ..latest.source.clone() };
    let words = wording.unwrap_or(&plain);
    let mut pattern = Memory {
        members,
        confidence: 0.8,
        ..Memory::new(id, latest.namespace.clone(), words, Category::Patterns, now, source)
    };
    if let Some(earlier) = earlier {
        reconcile::supersede(corpus, edits, earlier.id, &mut pattern)?;
    }
    edits.add(pattern, None, Change::Derived);
    Ok(true)
}
