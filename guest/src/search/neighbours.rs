//! Sentence-window retrieval: gives a passage the ones beside it, since "Biscuit" means little without its question.

use super::found::{Found, Neighbour};
use super::pipeline::Search;
use super::voices;
use crate::api::Result;
use crate::config::Step;
use crate::episodes::{self, View};
use crate::index::{Doc, Row};
use crate::language::talk;
use crate::text::{self, Manner, Wording};

/// How many passages on each side are considered.
const REACH: i32 = 2;

/// A reply with fewer new terms than this only acknowledges what it follows.
const MIN_NEW_TERMS: usize = 3;

pub fn add(search: &Search, view: &View, results: &mut [Found]) -> Result<()> {
    let corpus = search.corpus;
    let wants_answers = talk::asks_for_assistants_words(&search.question.query.question);
    for found in results.iter_mut().filter(|_| search.question.steps.runs(Step::Context)) {
        let Some(passage) = found.passage() else { continue };
        let Some(doc) = corpus.find(passage.id) else { continue };
        let asked = text::keywords(&passage.text);
        let manner = corpus.row(doc).manner;
        // A request need not have a question mark.
        let is_statement =
            !manner.has(Manner::ASKS) && !wants_answers && (found.source.is_some() || tells_of_oneself(&passage.text));
        let other_half = counterpart(search, doc);
        let candidates = candidates(search, doc, other_half);
        let records = corpus.memories(&candidates.iter().map(|(doc, _)| *doc).collect::<Vec<_>>())?;

        for ((near, distance), record) in candidates.into_iter().zip(records) {
            let viewed = view.read(record)?;
            let is_counterpart = other_half.is_some_and(|(it, _)| it == near);
            let new_terms = || text::keywords(&viewed.passage.text).iter().filter(|it| !asked.contains(it)).count();
            let only_acknowledges = is_counterpart && distance > 0 && is_statement && new_terms() < MIN_NEW_TERMS;
            if !viewed.passage.text.is_empty() && !only_acknowledges {
                let is_needed = match distance {
                    _ if is_counterpart => distance < 0 || !is_statement,
                    1 if manner.has(Manner::ENDS_IN_QUESTION) => true,
                    -1 if corpus.row(near).manner.has(Manner::ENDS_IN_QUESTION) && search.keywords.held(near) != 0 => {
                        true
                    }
                    _ => {
                        distance.abs() == 1
                            && corpus.row(near).is_own_words()
                            && search.keywords.held(near) & !search.keywords.held(doc) != 0
                    }
                };
                found.around.push(Neighbour { viewed, distance, is_counterpart, is_needed });
            }
        }
    }
    Ok(())
}

/// "My kiln is new" does, and "Name my kiln" does not.
fn tells_of_oneself(words: &str) -> bool {
    let wording = Wording::new(words);
    (wording.has("i|we|我") || wording.opens_with("my|our")) && !talk::asks_for_advice(words) && !is_request(words)
}

fn is_request(words: &str) -> bool {
    Wording::new(words).has("please|give me|tell me|show me|find me|write me|help me|i need a|i want a|i need some|请|請|帮我|幫我|给我|給我")
}

fn score(search: &Search, doc: Doc) -> Option<f32> {
    search.pool.get(&doc).map(|candidate| search.scorer.score(candidate))
}

/// The passage of the other half of an exchange that matches best, or else the nearest, with its distance.
fn counterpart(search: &Search, doc: Doc) -> Option<(Doc, i32)> {
    let corpus = search.corpus;
    let parts: Vec<(Doc, i32)> = match corpus.row(doc).has(Row::BY_ASSISTANT) {
        true => episodes::prompt_of(corpus, doc).take(voices::REACH).map(|part| (part, -1)).collect(),
        false => episodes::reply_to(corpus, doc).take(voices::REACH).zip(1..).collect(),
    };
    let admitted = parts.into_iter().filter(|(part, _)| search.filter.admits(*part));
    admitted
        .reduce(|best, next| if search.keywords.score(next.0) > search.keywords.score(best.0) { next } else { best })
}

/// The passages near one, each with its distance. The other half of its exchange comes first. The rest follow by
/// distance, and then by score.
fn candidates(search: &Search, doc: Doc, other_half: Option<(Doc, i32)>) -> Vec<(Doc, i32)> {
    let corpus = search.corpus;
    let before =
        std::iter::successors(corpus.previous(doc), |doc| corpus.previous(*doc)).zip((1..=REACH).map(|it| -it));
    let after = std::iter::successors(corpus.next(doc), |doc| corpus.next(*doc)).zip(1..=REACH);
    // Among remarks that stand alone, a neighbour is only worth its room if it matches too.
    let is_dialogue = super::context::dialogue(corpus, doc) > 0.0;
    let is_useful = |near: Doc| is_dialogue || search.keywords.score(near) > 0.0;
    let mut near: Vec<(Doc, i32)> = before.chain(after).collect();
    near.retain(|(near, _)| {
        search.filter.admits(*near) && is_useful(*near) && other_half.is_none_or(|(it, _)| it != *near)
    });
    near.retain(|(near, _)| !corpus.row(*near).has(Row::TITLE));
    let worth = |(near, _): &(Doc, i32)| score(search, *near).unwrap_or(0.0);
    near.sort_by(|left, right| left.1.abs().cmp(&right.1.abs()).then(worth(right).total_cmp(&worth(left))));
    other_half.into_iter().chain(near).collect()
}
