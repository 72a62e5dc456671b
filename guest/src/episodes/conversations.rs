//! Gathers passages into conversations, and says what each was about.

use std::collections::BTreeSet;
use std::ops::Range;

use super::View;
use crate::api::Result;
use crate::index::{Bm25, Corpus, Doc, Row};
use crate::model::Memory;
use crate::text::{self, Term};

/// How many of a conversation's requests are read to choose its topics.
const MAX_READ: usize = 40;
/// How many of a message's first sentences may stand for it.
const SENTENCES: usize = 4;
const TOPIC_CHARS: usize = 110;
/// A long request is no better a topic for having more than this many new terms.
const COUNTED_TERMS: usize = 6;
/// A request with a smaller share of new terms goes on with an earlier topic.
const MIN_NEW_SHARE: f32 = 0.5;

/// The first passage of each conversation in a period, in milliseconds, the newest first.
/// One that began earlier starts where the period does.
pub fn starts(episodes: &Corpus, period: &Range<i64>) -> Vec<Doc> {
    let mut starts = Vec::new();
    episodes.each_within(
        period.start..=period.end - 1,
        |_| true,
        |doc, _| {
            let is_continued = episodes.previous(doc).is_some_and(|before| period.contains(&episodes.row(before).at));
            starts.extend((!is_continued).then_some(doc));
        },
    );
    starts.retain(|start| passages(episodes, *start, period).next().is_some());
    starts.sort_unstable_by_key(|doc| std::cmp::Reverse((episodes.row(*doc).at, *doc)));
    starts
}

/// The passages of a conversation within a period that have not been forgotten, in order.
pub fn passages<'a>(episodes: &'a Corpus, start: Doc, period: &'a Range<i64>) -> impl Iterator<Item = Doc> + 'a {
    let all = std::iter::successors(Some(start), |doc| episodes.next(*doc));
    all.take_while(|doc| period.contains(&episodes.row(*doc).at)).filter(|doc| episodes.row(*doc).is_current())
}

/// A line that says what a stretch of conversation was about.
pub struct Topic {
    /// Where it is from.
    pub passage: Memory,
    pub words: String,
}

/// Extractive summary: the title, the opening request, and then the requests that bring up the most new, rare terms.
/// They are in the order in which they were said.
pub fn topics(episodes: &Corpus, view: &View, docs: &[Doc], count: usize) -> Result<Vec<Topic>> {
    let is_request = |row: &Row| row.has(Row::TITLE) || (row.is_own_words() && !row.has(Row::CONTINUES));
    let mut requests: Vec<Doc> = docs.iter().copied().filter(|doc| is_request(episodes.row(*doc))).collect();
    if requests.is_empty() {
        requests.extend(docs.iter().find(|doc| !episodes.row(**doc).has(Row::BROUGHT_IN)));
    }
    let sample: Vec<Doc> = requests.iter().copied().step_by(requests.len().div_ceil(MAX_READ).max(1)).collect();
    let bm25 = Bm25::new(episodes);
    let mut seen: BTreeSet<Term> = BTreeSet::new();
    let mut scored: Vec<(usize, f32, Topic)> = Vec::new();
    for (index, (doc, passage)) in sample.iter().zip(episodes.memories(&sample)?).enumerate() {
        let passage = view.read(passage)?.passage;
        let novelty = |sentence: &str| {
            let terms = text::keywords(sentence);
            let new = terms.iter().filter(|term| !seen.contains(term));
            let mut weights: Vec<f32> = new.map(|term| bm25.idf(episodes.rough_frequency(*term))).collect();
            weights.sort_by(|left, right| right.total_cmp(left));
            let is_new = weights.len() as f32 >= MIN_NEW_SHARE * terms.len() as f32;
            weights.iter().take(COUNTED_TERMS).sum::<f32>() * f32::from(is_new)
        };
        let sentences = text::sentences(&passage.text).into_iter().take(SENTENCES).rev().map(|it| (it, novelty(it)));
        let Some((sentence, novelty)) = sentences.max_by(|left, right| left.1.total_cmp(&right.1)) else { continue };
        let words = text::one_line(sentence, TOPIC_CHARS);
        let opens = scored.is_empty() && (episodes.row(*doc).has(Row::TITLE) || text::keywords(sentence).len() > 2);
        seen.extend(text::keywords(&passage.text));
        if novelty > 0.0 || sample.len() == 1 {
            scored.push((index, if opens { f32::MAX } else { novelty }, Topic { passage, words }));
        }
    }
    scored.sort_by(|left, right| right.1.total_cmp(&left.1));
    scored.truncate(count);
    scored.sort_by_key(|(index, ..)| *index);
    Ok(scored.into_iter().map(|(.., topic)| topic).collect())
}
