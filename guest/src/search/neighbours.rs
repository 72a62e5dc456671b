//! Sentence-window retrieval: gives a passage the ones beside it, since "Biscuit" means little without its question.

use super::found::{Found, Neighbour};
use super::pipeline::Search;
use super::voices;
use crate::api::Result;
use crate::config::Step;
use crate::episodes::{self, View};
use crate::index::{Doc, Row};
use crate::text::{self, tune::t};

/// How many passages on each side are considered.
const REACH: i32 = 2;
/// What a neighbour loses for each step, and gains for being the later one, on the scale of the scores.
const DISTANCE_COST: f32 = 1.0;
/// A reply with fewer new terms than this only acknowledges what it follows.
const MIN_NEW_TERMS: usize = 3;

pub fn add(search: &Search, view: &View, results: &mut [Found]) -> Result<()> {
    let corpus = search.corpus;
    for found in results.iter_mut().filter(|_| search.question.steps.runs(Step::Context)) {
        let Some(passage) = found.passage() else { continue };
        let Some(doc) = corpus.find(passage.id) else { continue };
        let asked = text::keywords(&passage.text);
        let is_statement = found.source.is_some() && !passage.text.contains(['?', '？']);
        let candidates = candidates(search, doc);
        let records = corpus.memories(&candidates.iter().map(|(doc, _)| *doc).collect::<Vec<_>>())?;
        let answer = answer_to(search, doc).map(|(answer, _)| answer);
        for ((near, distance), record) in candidates.into_iter().zip(records) {
            let viewed = view.read(record)?;
            let is_answer = Some(near) == answer;
            let new_terms = || text::keywords(&viewed.passage.text).iter().filter(|it| !asked.contains(it)).count();
            if !viewed.passage.text.is_empty() && !(is_answer && is_statement && new_terms() < MIN_NEW_TERMS) {
                found.around.push(Neighbour { viewed, distance, is_answer });
            }
        }
    }
    Ok(())
}

fn score(search: &Search, doc: Doc) -> Option<f32> {
    search.pool.get(&doc).map(|candidate| search.scorer.score(candidate))
}

/// The passage of the assistant's reply that matches best, or else its first, with its distance.
fn answer_to(search: &Search, doc: Doc) -> Option<(Doc, i32)> {
    let corpus = search.corpus;
    let reply = episodes::reply_to(corpus, doc).take(voices::REACH).filter(|_| !corpus.row(doc).has(Row::BY_ASSISTANT));
    let reply = reply.zip(1..).filter(|(part, _)| search.filter.admits(*part));
    reply.reduce(|best, next| if search.keywords.score(next.0) > search.keywords.score(best.0) { next } else { best })
}

/// The passages near one, each with its distance. The answer comes first, and the others by their scores.
fn candidates(search: &Search, doc: Doc) -> Vec<(Doc, i32)> {
    let corpus = search.corpus;
    let before =
        std::iter::successors(corpus.previous(doc), |doc| corpus.previous(*doc)).zip((1..=REACH).map(|it| -it));
    let after = std::iter::successors(corpus.next(doc), |doc| corpus.next(*doc)).zip(1..=REACH);
    let answer = answer_to(search, doc);
    // Among remarks that stand alone, a neighbour is only worth its room if it matches too.
    let is_dialogue = super::context::dialogue(corpus, doc) > 0.0;
    let is_useful = |near: Doc| is_dialogue || search.keywords.score(near) > 0.0;
    let mut near: Vec<(Doc, i32)> = before.chain(after).collect();
    near.retain(|(near, _)| {
        search.filter.admits(*near) && is_useful(*near) && answer.is_none_or(|(it, _)| it != *near)
    });
    near.retain(|(near, _)| !corpus.row(*near).has(Row::TITLE));
    let worth = |(near, distance): &(Doc, i32)| {
        score(search, *near).unwrap_or(0.0) - t("distance", DISTANCE_COST) * distance.abs() as f32
    };
    near.sort_by(|left, right| left.1.abs().cmp(&right.1.abs()).then(worth(right).total_cmp(&worth(left))));
    answer.into_iter().chain(near).collect()
}
