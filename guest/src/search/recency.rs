//! Of two statements on one subject, puts the later one first.
//!
//! Rules cannot tell whether a later statement ends an earlier one, so both stay. Whoever reads them can tell, as long
//! as the later one is there, and comes first.

use super::pipeline::Search;
use super::pool::Candidate;
use super::weights::Signal;
use crate::api::Result;
use crate::index::{ByDoc, Doc, Ranking, Row};
use crate::model::Memory;
use crate::{lifecycle, text};

/// By how much a later statement outscores an earlier one.
pub const LEAD: f32 = 0.01;
/// How many rivals are asked for rivals of their own.
const MAX_FOLLOWED: usize = 16;
const READ_CHARS: usize = 200;
/// Fewer words in common, such as "I" or 我的, name no subject. A CJK character counts as two thirds of a word.
const MIN_SHARED_WORDS: usize = 2;
const MIN_SHARED_CHARACTERS: usize = 3;

/// Adds the later sides of the results' conflicts to a ranking, and lifts each later statement over its earlier ones.
pub fn lift_later(search: &mut Search, ranking: &mut Ranking, memories: &mut ByDoc<Memory>) -> Result<()> {
    let corpus = search.corpus;
    // Imports are archives, in which every line stands for its own time.
    let is_statement = |doc: &Doc| {
        let row = corpus.row(*doc);
        row.has(Row::CONFLICTED) || !row.has(Row::IMPORTED | Row::DERIVED)
    };
    let mut docs: Vec<Doc> =
        ranking.iter().take(search.question.limit).map(|(doc, _)| *doc).filter(is_statement).collect();
    if docs.is_empty() {
        return Ok(());
    }
    let rivals = rivals_of(search, &docs, memories)?;
    docs.extend(ranking.iter().map(|(doc, _)| *doc).filter(is_statement).chain(rivals));
    docs.sort_unstable();
    docs.dedup();
    for doc in &docs {
        if !memories.contains_key(doc) {
            memories.insert(*doc, corpus.memory(*doc)?);
        }
    }
    let openings: ByDoc<Vec<String>> = docs.iter().map(|doc| (*doc, opening_words(&memories[doc].text))).collect();
    let follows = |later: Doc, earlier: Doc| {
        let is_rival = memories[&earlier].conflicts.contains(&memories[&later].id);
        let matches_as_well = search.keywords.held(earlier) & !search.keywords.held(later) == 0;
        let is_alike = || {
            let new = corpus.row(later);
            let old = corpus.row(earlier);
            matches_as_well
                && new.speaker == old.speaker
                && new.utility >= 0.0
                && share_subject(&openings[&later], &openings[&earlier])
        };
        (is_rival || is_alike()) && lifecycle::is_later(corpus, later, earlier, search.question.now)
    };
    let pairs = docs.iter().flat_map(|later| docs.iter().map(move |earlier| (*later, *earlier)));
    let pairs: Vec<(Doc, Doc)> =
        pairs.filter(|(later, earlier)| later != earlier && follows(*later, *earlier)).collect();
    // Each pass carries a lift one step along a chain of statements.
    for _ in 0..docs.len() {
        if !pairs
            .iter()
            .fold(false, |lifted, (later, earlier)| lift(search, ranking, memories, *later, *earlier) | lifted)
        {
            break;
        }
    }
    ranking.sort_by(|left, right| right.1.total_cmp(&left.1));
    Ok(())
}

/// What conflicts with some results, and what conflicts with that in turn, by a breadth-first search.
fn rivals_of(search: &Search, results: &[Doc], memories: &mut ByDoc<Memory>) -> Result<Vec<Doc>> {
    let corpus = search.corpus;
    let mut found = results.to_vec();
    let mut next = 0;
    while let Some(doc) = found.get(next).copied().filter(|_| next < results.len() + MAX_FOLLOWED) {
        if !memories.contains_key(&doc) {
            memories.insert(doc, corpus.memory(doc)?);
        }
        for rival in memories[&doc].conflicts.iter().filter_map(|id| corpus.find(*id)) {
            if search.filter.admits(rival) && !corpus.row(rival).has(Row::WRONG) && !found.contains(&rival) {
                found.push(rival);
            }
        }
        next += 1;
    }
    Ok(found.split_off(results.len()))
}

/// Says whether the later one had to be lifted.
fn lift(search: &mut Search, ranking: &mut Ranking, memories: &ByDoc<Memory>, later: Doc, earlier: Doc) -> bool {
    let position = |doc: Doc| ranking.iter().position(|(ranked, _)| *ranked == doc);
    let Some(to_beat) = position(earlier).map(|index| ranking[index].1) else { return false };
    // The later one takes the place that the earlier would have had, if nothing had put it in doubt.
    let doubt = memories[&later].confidence - memories[&earlier].confidence;
    let mut undoubted = Candidate::default();
    if memories[&earlier].confidence <= lifecycle::DOUBTED {
        undoubted[Signal::Confidence] = doubt.max(0.0) as f32;
    }
    let to_beat = to_beat + search.scorer.score(&undoubted);
    let index = position(later);
    if index.is_some_and(|index| ranking[index].1 > to_beat) {
        return false;
    }
    let candidate = search.pool.entry(later).or_default();
    candidate[Signal::Later] += to_beat + LEAD - search.scorer.score(candidate);
    let score = search.scorer.score(candidate);
    match index {
        Some(index) => ranking[index].1 = score,
        None => ranking.push((later, score)),
    }
    true
}

fn opening_words(statement: &str) -> Vec<String> {
    let wording = text::Wording::new(&text::shorten(statement, READ_CHARS));
    let is_filler = |word: &&str| text::listed!(*word, "actually" "also" "new" "now" "still" "these" "days");
    let words =
        wording.words().filter(|word| !is_filler(word)).map(|word| word.replace("现在", "").replace("現在", ""));
    let pieces =
        |word: String| if word.contains(text::is_cjk) { word.chars().map(String::from).collect() } else { vec![word] };
    words.flat_map(pieces).collect()
}

/// Whether two statements open alike for half of the shorter one, as "I drive a Golf" and "I drive a van now" do.
fn share_subject(left: &[String], right: &[String]) -> bool {
    let shared = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let is_cjk = left.first().is_some_and(|first| first.contains(text::is_cjk));
    shared >= if is_cjk { MIN_SHARED_CHARACTERS } else { MIN_SHARED_WORDS } && 2 * shared >= left.len().min(right.len())
}
