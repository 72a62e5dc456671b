//! Finds the preferences and limits that should govern a request for advice.
//!
//! The gate asks whether a memory resembles a prompt, and "I'm vegan" does not resemble "suggest dinner". So this
//! searches the preferences alone, and matches them by topic as well as by words and by meaning.

use super::filter::Filter;
use super::merge;
use super::pipeline::Question;
use super::query::Origin;
use super::vector::VectorScores;
use crate::api::{Result, Role};
use crate::episodes::View;
use crate::index::{ByDoc, Corpus, Doc, Marker, Row, best, by_doc, by_keyword};
use crate::language::bearing::{self, Bearing, TopicMix};
use crate::language::{statements, talk};
use crate::lifecycle;
use crate::model::Memory;
use crate::text::{self, Term};

/// How many candidates each index gives, and how many of a collection's best are read.
const CANDIDATES: usize = 24;
const READ: usize = 12;
/// The weights of the share of the request's words that a preference holds, and of its vector's lift.
/// Topical affinity, from 0 to 1, has the weight 1.
const WORDS_WEIGHT: f32 = 0.8;
const MEANING_WEIGHT: f32 = 3.0;
/// What a limit gains over a taste, and a fact over a sentence that capture did not keep.
const LIMIT_BONUS: f32 = 0.15;
const FACT_BONUS: f32 = 0.05;
/// The least score, without vectors and with them. It is low, since a reader can pass over a line and cannot guess one.
const MIN_SCORE: [f32; 2] = [0.18, 0.5];
/// The least share of the best score.
const MIN_SHARE: f32 = 0.3;
/// A prompt with no more keywords than this may go on from the request before it.
const FOLLOW_UP_KEYWORDS: usize = 5;

/// A preference that bears on a request.
pub struct Governing {
    /// A fact, or a passage of the user's.
    pub memory: Memory,
    pub words: String,
    pub score: f32,
}

/// The words that ask for advice, if the prompt does. A short follow-up, such as "something cheaper?", takes the request
/// before it along.
pub fn request_in(prompt: &str, recent: &[(Role, String)]) -> Option<String> {
    let is_short = prompt.len() < 200
        && text::keywords(prompt).len() <= FOLLOW_UP_KEYWORDS * if prompt.is_ascii() { 1 } else { 3 };
    let earlier = recent.iter().rfind(|(role, _)| *role == Role::User).map(|(_, said)| said);
    let may_follow = is_short && !statements::is_chatter(prompt);
    match earlier.filter(|earlier| may_follow && bearing::asks_for_advice(earlier)) {
        Some(earlier) if !bearing::asks_for_advice(prompt) || TopicMix::of(prompt).is_vague() => {
            Some(format!("{prompt}\n{earlier}"))
        }
        _ => bearing::asks_for_advice(prompt).then(|| prompt.to_owned()),
    }
}

/// The best first.
pub fn governing([facts, episodes]: &[Corpus; 2], questions: &[Question; 2], request: &str) -> Result<Vec<Governing>> {
    let topics = TopicMix::of(request);
    let framing = talk::framing_terms();
    let asked = questions[0].query.terms.iter().filter(|it| it.origin != Origin::Borrowed);
    let terms: Vec<Term> = asked.map(|it| it.token.term).filter(|term| !framing.contains(term)).collect();
    let view = merge::view(facts, &questions[0]);
    let mut found = Vec::new();
    for (corpus, question) in [facts, episodes].into_iter().zip(questions).filter(|(corpus, _)| !corpus.is_empty()) {
        found.extend(Finder { corpus, question, topics: &topics, terms: &terms }.find(&view)?);
    }
    let mut found = without_repeats(found);
    let least = found.first().map_or(0.0, |best| MIN_SHARE * best.score);
    found.retain(|it| it.score >= least);
    Ok(found)
}

struct Finder<'a> {
    corpus: &'a Corpus<'a>,
    question: &'a Question,
    topics: &'a TopicMix,
    terms: &'a [Term],
}

/// What the indexes say of a candidate.
#[derive(Clone, Copy, Default)]
struct Evidence {
    affinity: f32,
    words: f32,
    /// None without vectors.
    lift: Option<f32>,
}

impl Evidence {
    fn score(self) -> f32 {
        self.affinity + WORDS_WEIGHT * self.words + MEANING_WEIGHT * self.lift.unwrap_or_default()
    }
}

impl Finder<'_> {
    fn find(&self, view: &View) -> Result<Vec<Governing>> {
        let candidates = self.candidates()?;
        let ranked = best(candidates.iter().map(|(doc, evidence)| (*doc, evidence.score())).collect(), READ);
        let docs: Vec<Doc> = ranked.into_iter().map(|(doc, _)| doc).collect();
        let mut found = Vec::new();
        for (doc, memory) in docs.iter().zip(self.corpus.memories(&docs)?) {
            found.extend(self.judge(memory, candidates[doc], view)?);
        }
        Ok(found)
    }

    fn candidates(&self) -> Result<ByDoc<Evidence>> {
        let Self { corpus, question, .. } = *self;
        let filter = Filter::new(corpus, question);
        let marker = Marker::Preference.term();
        let admit = |doc: Doc| {
            let row = corpus.row(doc);
            row.is_own_words()
                && !row.has(Row::STANDING | Row::WRONG)
                && corpus.count(doc, marker).is_some()
                && !lifecycle::is_doubted(row)
                && filter.admits(doc)
        };
        let affinities = self.affinities();
        let by_topic =
            best(affinities.iter().map(|(doc, sum)| (*doc, *sum)).filter(|(doc, _)| admit(*doc)).collect(), CANDIDATES);
        let mut candidates: ByDoc<Evidence> = by_topic.into_iter().map(|(doc, _)| (doc, Evidence::default())).collect();
        for (doc, share) in by_keyword(corpus, self.terms, CANDIDATES, admit) {
            candidates.entry(doc).or_default().words = share.min(1.0);
        }
        let vectors = question.vector.as_ref().zip(question.background.as_ref());
        let scores = vectors.map(|(vector, background)| VectorScores::search(corpus, vector, background, admit));
        if let Some(mut scores) = scores.transpose()?.flatten() {
            for (doc, _) in scores.nearest.iter().take(CANDIDATES) {
                candidates.entry(*doc).or_default();
            }
            scores.read(corpus, &candidates.keys().copied().collect::<Vec<_>>())?;
            for (doc, evidence) in &mut candidates {
                evidence.lift = scores.cosine(*doc).and_then(|cosine| scores.lift(cosine));
            }
        }
        for (doc, evidence) in &mut candidates {
            evidence.affinity = affinities.get(doc).copied().unwrap_or_default();
        }
        Ok(candidates)
    }

    /// An estimate of [`TopicMix::affinity`] for each preference, from the postings of the request's topics.
    fn affinities(&self) -> ByDoc<f32> {
        let mut sums = by_doc(CANDIDATES);
        for (topic, probability) in &self.topics.0 {
            self.corpus.postings(Marker::Topic(*topic).term(), |doc, count, _| {
                *sums.entry(doc).or_default() += (probability * count as f32 / Marker::TOPIC_STEPS).sqrt();
            });
        }
        sums
    }

    /// Reads a candidate, and scores its best preference. A passage loses what was forgotten or replaced.
    fn judge(&self, mut memory: Memory, evidence: Evidence, view: &View) -> Result<Option<Governing>> {
        if memory.passage.is_some() {
            let viewed = view.read(memory)?;
            if viewed.caveat.is_some() {
                return Ok(None);
            }
            memory = viewed.passage;
        }
        let Bearing { facet, mut preferences } = Bearing::of(&memory);
        preferences.retain(|it| !it.sentence.as_deref().is_some_and(bearing::is_passing_remark));
        let bonus = LIMIT_BONUS * f32::from(facet.is_some_and(bearing::is_limit))
            + FACT_BONUS * f32::from(memory.passage.is_none());
        let scored = preferences.into_iter().map(|preference| {
            let words = preference.sentence.unwrap_or_else(|| memory.masked_summary());
            let evidence = Evidence {
                affinity: preference.strength * preference.topics.affinity(self.topics),
                words: evidence.words * self.share_in(&words, &memory),
                lift: evidence.lift.map(|lift| preference.strength.sqrt() * lift),
            };
            (evidence.score() + bonus * evidence.affinity.sqrt(), words)
        });
        let least = MIN_SCORE[usize::from(evidence.lift.is_some())];
        let best = scored.max_by(|left, right| left.0.total_cmp(&right.0)).filter(|(score, _)| *score >= least);
        Ok(best.map(|(score, words)| Governing { memory, words, score }))
    }

    /// Of the request's terms that a passage holds, the share that one of its sentences does.
    fn share_in(&self, sentence: &str, memory: &Memory) -> f32 {
        let held = |text: &str| text::keywords(text).iter().filter(|term| self.terms.contains(term)).count() as f32;
        if memory.passage.is_some() { held(sentence) / held(&memory.text).max(1.0) } else { 1.0 }
    }
}

/// A fact and the sentence that it came from are one preference, in the fact's words and with the better score.
fn without_repeats(mut found: Vec<Governing>) -> Vec<Governing> {
    found.sort_by_key(|it| (it.memory.passage.is_some(), std::cmp::Reverse(it.memory.at)));
    let mut distinct: Vec<Governing> = Vec::new();
    for next in found {
        let repeats = |known: &&mut Governing| {
            let is_quoted = |quote: &String| next.memory.at == known.memory.at && next.words.contains(quote.as_str());
            known.memory.source.speaker == next.memory.source.speaker
                && (known.memory.source.quote.as_ref().is_some_and(is_quoted)
                    || text::canonical(&known.words) == text::canonical(&next.words))
        };
        match distinct.iter_mut().find(repeats) {
            Some(known) => known.score = known.score.max(next.score),
            None => distinct.push(next),
        }
    }
    distinct.sort_by(|left, right| right.score.total_cmp(&left.score));
    distinct
}
