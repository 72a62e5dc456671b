//! Runs the stages in order: gathers a bounded pool of candidates, describes each by its signals, and picks.

use super::filter::{Conditions, Filter, InContext};
use super::gate::Gate;
use super::hop::Hop;
use super::intent::Intent;
use super::keyword::Keywords;
use super::names::Names;
use super::pool::{Candidate, POOL_CAPACITY, Pool, Scorer, Support};
use super::query::{Origin, Query};
use super::time::Period;
use super::trace::Trace;
use super::vector::{Background, VectorScores};
use super::voices::{self, Wanted};
use super::weights::Signal;
use super::{context, fusion, graph, priors};
use crate::api::Result;
use crate::config::{Step, Steps};
use crate::episodes;
use crate::index::{ByDoc, Corpus, Doc, Ranking, Row, Vector, by_doc};
use crate::model::{Memory, NamespaceKey, Timestamp, Zone};
use crate::text::Wording;
use mymem_messages as messages;
use std::rc::Rc;

const KEYWORD_LEADERS: usize = 90;
/// What a match gains in the choice of those, by its speaker and by its time.
const NAMED_BONUS: f32 = 0.3;
const DATED_BONUS: f32 = 0.6;
/// And, among passages, by being the user's own words, or the assistant's if those are asked for.
const VOICE_BONUS: f32 = 0.4;
/// Passages found beyond the limit, to take the places of those that are shown with another result.
const SPARE_PASSAGES: usize = 8;
const PERIOD_MEMBERS: usize = 40;
pub const POOL: usize = 120;
/// The neighbours of this many of the best join the pool.
const CONTEXT_LEADERS: usize = 16;
const ANCHORS: usize = 4;
/// A hit that scores this much less than the best would carry next to nothing.
const ANCHOR_RANGE: f32 = 4.5;

/// Everything that a search needs besides the corpus.
#[derive(Clone)]
pub struct Question {
    pub query: Query,
    pub conditions: Conditions,
    pub vector: Option<Vector>,
    /// What that vector's cosines are measured against.
    pub background: Option<Rc<Background>>,
    pub in_context: Option<InContext>,
    /// The notes whose `MEMORY.md` and `USER.md` the prompt already holds.
    pub workspace: Option<NamespaceKey>,
    pub limit: usize,
    /// Nobody asked: the results go into a prompt.
    pub unasked: bool,
    pub now: Timestamp,
    pub zone: Zone,
    pub steps: Steps,
}

/// One of the best hits, from which the walk and the hop start.
pub struct Anchor<'a> {
    pub doc: Doc,
    /// 1 for the best.
    pub strength: f32,
    pub memory: &'a Memory,
}

pub struct Search<'a> {
    pub corpus: &'a Corpus<'a>,
    pub question: &'a Question,
    pub filter: Filter<'a>,
    pub keywords: Keywords,
    pub vector_scores: Option<VectorScores<'a>>,
    pub scorer: Scorer,
    pub pool: Pool,
    /// The records that have been read so far.
    pub records: ByDoc<Memory>,
    /// How many results it gives.
    pub limit: usize,
    wanted: Wanted,
    intent: Intent,
    names: Names,
    period: Option<Period>,
}

impl<'a> Search<'a> {
    /// The pool is left empty for a prompt that the gate refuses.
    pub fn run(corpus: &'a Corpus, question: &'a Question, trace: &mut Trace) -> Result<Self> {
        let mut search = Self::start(corpus, question, trace)?;
        let Self { filter, keywords, names, period, .. } = &search;
        let favours_speakers = question.steps.runs(Step::Speaker) && !names.speakers.is_empty();
        let dated = period.as_ref().map(|period| (period, period.reach()));
        let voice_bonus = VOICE_BONUS * f32::from(corpus.is_episodes());
        let most = NAMED_BONUS * f32::from(favours_speakers) + DATED_BONUS * f32::from(dated.is_some()) + voice_bonus;
        let leaders = keywords.best(KEYWORD_LEADERS, most, |doc| {
            let is_named = favours_speakers && names.position(corpus.row(doc)).is_some();
            let dated = dated.as_ref().filter(|(_, reach)| corpus.may_be_within(doc, reach));
            let is_wanted = voice_bonus > 0.0 && search.wanted.is_voice_of(corpus.row(doc));
            NAMED_BONUS * f32::from(is_named)
                + voice_bonus * f32::from(is_wanted)
                + DATED_BONUS * dated.map_or(0.0, |(period, _)| period.nearness(corpus.row(doc).at))
        });
        trace.charge(Step::Bm25);
        let dated = period
            .as_ref()
            .map(|period| period.members(corpus, PERIOD_MEMBERS, |doc| filter.admits(doc)))
            .unwrap_or_default();
        trace.charge(Step::Time);
        if (question.unasked || trace.is_on())
            && question.steps.runs(Step::Gate)
            && !search.passes_gate(&leaders, !dated.is_empty(), trace)?
        {
            return Ok(search);
        }
        search.gather(&leaders, &dated, trace)?;
        search.widen(&leaders, trace)?;
        Ok(search)
    }

    /// Reads the question, and searches the two indexes.
    fn start(corpus: &'a Corpus, question: &'a Question, trace: &mut Trace) -> Result<Self> {
        let Question { query, steps, .. } = question;
        let filter = Filter::new(corpus, question);
        let admit = |doc| filter.admits(doc);
        let mut intent = Intent::default();
        if steps.runs(Step::Intent) {
            intent = Intent::of(&Wording::new(&query.question));
            trace.report(Step::Intent, 0, || intent.in_words());
        }
        let mut keywords = Keywords::search(corpus, if steps.runs(Step::Bm25) { &query.terms } else { &[] }, admit);
        if steps.runs(Step::Bm25) {
            trace.report(Step::Bm25, keywords.matches.len(), || {
                messages::terms_held(keywords.terms.len(), query.terms.len())
            });
        }
        if steps.runs(Step::Expansion) && steps.runs(Step::Bm25) {
            let related = keywords.add_relatives(corpus, query, admit);
            trace.report(Step::Expansion, related, || {
                let is_chatty = query.terms.iter().any(|wanted| wanted.origin != Origin::Question);
                if is_chatty {
                    messages::expanded_with_question(format_args!("{:?}", query.question))
                } else {
                    messages::expanded()
                }
            });
        }
        let vector_scores = question
            .vector
            .as_ref()
            .zip(question.background.as_ref())
            .map(|(vector, background)| VectorScores::search(corpus, vector, background, admit));
        let vector_scores = vector_scores.transpose()?.flatten();
        if let Some(vector_scores) = &vector_scores {
            trace.report(Step::Vector, vector_scores.nearest.len(), || {
                messages::best_cosine(format_args!("{:.2}", vector_scores.top))
            });
        }
        let names = Names::find(corpus, query);
        trace.charge(Step::Speaker);
        let period =
            steps.runs(Step::Time).then(|| Period::named_in(&query.question, question.now, &question.zone)).flatten();
        trace.charge(Step::Time);
        let scorer = Scorer::new(vector_scores.is_some(), *steps, corpus.is_episodes());
        let pool = by_doc(POOL_CAPACITY);
        let limit = question.limit + if corpus.is_episodes() { SPARE_PASSAGES } else { 0 };
        let records = by_doc(ANCHORS + 2 * limit);
        let wanted = if corpus.is_episodes() { Wanted::by(&query.text) } else { Wanted::default() };
        Ok(Self {
            corpus,
            question,
            filter,
            keywords,
            vector_scores,
            scorer,
            pool,
            records,
            limit,
            wanted,
            intent,
            names,
            period,
        })
    }

    /// A search that was asked for always passes; `explain` still shows the verdict.
    fn passes_gate(&mut self, leaders: &Ranking, dated: bool, trace: &mut Trace) -> Result<bool> {
        if let Some(vector_scores) = &mut self.vector_scores {
            vector_scores.read(self.corpus, &leaders.iter().map(|(doc, _)| *doc).collect::<Vec<_>>())?;
        }
        let Self { corpus, question, keywords, vector_scores, names, .. } = &*self;
        let evidence = Gate {
            corpus,
            query: &question.query,
            keywords,
            leaders,
            vector_scores: vector_scores.as_ref(),
            names,
            dated,
            wanted: &self.wanted,
        }
        .weigh();
        trace.report(Step::Gate, leaders.len(), || evidence.in_words());
        Ok(evidence.opens() || !question.unasked)
    }

    /// Fills the pool from the indexes, and with the neighbours of the best.
    fn gather(&mut self, leaders: &Ranking, dated: &Ranking, trace: &mut Trace) -> Result<()> {
        let spoken = self.nearest_of_wanted_voice()?;
        let none = Ranking::new();
        let nearest = self.vector_scores.as_ref().map_or(&none, |vector_scores| &vector_scores.nearest);
        let fused = fusion::fuse(&[leaders, nearest, dated, &spoken], POOL, &mut self.pool);
        trace.charge(Step::Fusion);
        if self.question.steps.runs(Step::Context) {
            for (doc, _) in fused.iter().take(CONTEXT_LEADERS) {
                let around =
                    context::before(self.corpus, *doc).take(2).chain(context::after(self.corpus, *doc).take(3));
                let is_asked_about = self.wanted.assistant && !self.corpus.row(*doc).has(Row::BY_ASSISTANT);
                let reply = episodes::reply_to(self.corpus, *doc).take(if is_asked_about { voices::REACH } else { 0 });
                let is_reply = self.corpus.row(*doc).has(Row::BY_ASSISTANT);
                let prompt = episodes::prompt_of(self.corpus, *doc).take(if is_reply { voices::REACH } else { 0 });
                for near in around.chain(reply).chain(prompt).filter(|near| self.filter.admits(*near)) {
                    self.pool.entry(near).or_default();
                }
            }
            trace.charge(Step::Context);
        }
        self.describe(0, trace)
    }

    /// If the other side's passages are most of the nearest ones, searches again among those of the wanted side.
    fn nearest_of_wanted_voice(&mut self) -> Result<Ranking> {
        let Self { corpus, question, filter, vector_scores, wanted, .. } = self;
        let Some((scores, query)) = vector_scores.as_mut().zip(question.vector.as_ref()) else {
            return Ok(Ranking::new());
        };
        let is_wanted = |doc: Doc| wanted.is_voice_of(corpus.row(doc));
        let others = scores.nearest.iter().filter(|(doc, _)| !is_wanted(*doc)).count();
        if !corpus.is_episodes() || 4 * others < scores.nearest.len() {
            return Ok(Ranking::new());
        }
        scores.nearest_among(corpus, query, |doc| is_wanted(doc) && filter.admits(doc))
    }

    /// Walks the graphs and takes the second hop, both from the best hits so far.
    fn widen(&mut self, leaders: &Ranking, trace: &mut Trace) -> Result<()> {
        let corpus = self.corpus;
        let steps = self.question.steps;
        let mut best = self.scorer.rank(&self.pool, Support::Loose, ANCHORS);
        let top = best.first().map_or(0.0, |(_, score)| *score);
        // What a soft delete hides must not lead to other results.
        best.retain(|(doc, score)| *score > top - ANCHOR_RANGE && !corpus.row(*doc).has(Row::HAS_HIDDEN));
        self.read(&best.iter().map(|(doc, _)| *doc).collect::<Vec<_>>())?;
        let anchor = |(doc, score): (Doc, f32)| Anchor {
            doc,
            strength: (0.55 * (score - top)).exp(),
            memory: &self.records[&doc],
        };
        let anchors: Vec<Anchor> = best.into_iter().map(anchor).collect();
        let known = self.pool.len();
        let admit = |doc| self.filter.admits(doc);
        if steps.runs(Step::Graph) {
            let reached = graph::walk(corpus, &self.intent, &anchors, admit, &mut self.pool);
            trace.report(Step::Graph, reached, || messages::graph_walked(anchors.len()));
        }
        let hop = steps
            .runs(Step::Hop)
            .then(|| Hop::take(corpus, &self.question.query, &self.keywords, leaders, &anchors, admit));
        for (doc, _) in hop.iter().flat_map(|hop| &hop.found) {
            self.pool.entry(*doc).or_default();
        }
        trace.charge(Step::Hop);
        self.describe(known, trace)?;
        if let Some(hop) = hop {
            hop.describe(&self.keywords, self.vector_scores.as_ref(), &mut self.pool);
            trace.report(Step::Hop, hop.found.len(), messages::share_rare_terms);
        }
        Ok(())
    }

    /// Adds to [`Search::records`].
    pub fn read(&mut self, docs: &[Doc]) -> Result<()> {
        let new: Vec<Doc> = docs.iter().copied().filter(|doc| !self.records.contains_key(doc)).collect();
        self.records.extend(new.iter().copied().zip(self.corpus.memories(&new)?));
        Ok(())
    }

    /// Gives the candidates after the first so many the signals that need only the index.
    fn describe(&mut self, known: usize, trace: &mut Trace) -> Result<()> {
        let docs: &[Doc] = &self.pool[known..].keys().copied().collect::<Vec<_>>();
        if let Some(vector_scores) = &mut self.vector_scores {
            vector_scores.read(self.corpus, docs)?;
            trace.charge(Step::Vector);
        }
        let Self { corpus, question, keywords, vector_scores, pool, wanted, intent, names, period, .. } = self;
        let vector_scores = vector_scores.as_ref();
        let mean_length = corpus.mean_length();
        let candidates = &mut pool[known..];
        corpus.prefetch_rows(docs);
        for (doc, candidate) in candidates.iter_mut() {
            candidate[Signal::Dialogue] = context::dialogue(corpus, *doc);
        }
        let mut stage = |step: Step, describe: &dyn Fn(Doc, &mut Candidate)| {
            if question.steps.runs(step) {
                candidates.iter_mut().for_each(|(doc, candidate)| describe(*doc, candidate));
                trace.charge(step);
            }
        };
        stage(Step::Context, &|doc, candidate| context::describe(corpus, keywords, vector_scores, doc, candidate));
        stage(Step::Intent, &|doc, candidate| intent.describe(corpus.row(doc), candidate));
        stage(Step::Bm25, &|doc, candidate| keywords.describe(doc, candidate));
        if let Some(vector_scores) = vector_scores {
            stage(Step::Vector, &|doc, candidate| {
                vector_scores.describe(doc, candidate);
                candidate[Signal::Spoken] = candidate[Signal::Plain] * candidate[Signal::Dialogue];
            });
        }
        stage(Step::Speaker, &|doc, candidate| names.describe(corpus.row(doc), candidate));
        if corpus.is_episodes() {
            stage(Step::Speaker, &|doc, candidate| wanted.describe_voice(corpus.row(doc), candidate));
            stage(Step::Intent, &|doc, candidate| wanted.describe_taste(corpus, doc, candidate));
            stage(Step::Decay, &|doc, candidate| wanted.describe_recency(corpus, doc, candidate));
            stage(Step::Context, &|doc, candidate| voices::describe_exchange(corpus, keywords, doc, candidate));
        }
        if let Some(period) = period {
            stage(Step::Time, &|doc, candidate| period.describe(corpus.row(doc).at, candidate));
        }
        stage(Step::Form, &|doc, candidate| priors::form(corpus, doc, mean_length, candidate));
        stage(Step::Importance, &|doc, candidate| priors::importance(corpus.row(doc), candidate));
        stage(Step::Decay, &|doc, candidate| {
            priors::decay(corpus.row(doc), question.conditions.as_of.unwrap_or(question.now), candidate)
        });
        stage(Step::Utility, &|doc, candidate| priors::utility(corpus.row(doc), candidate));
        Ok(())
    }

    /// Accounts for the stages that only add signals.
    pub fn report(&self, trace: &mut Trace) {
        let speakers: Vec<_> = self.names.speakers.iter().map(|(name, _)| name.as_str()).collect();
        let details = [
            (Step::Intent, self.intent.in_words()),
            (
                Step::Speaker,
                if speakers.is_empty() {
                    messages::names_no_speaker()
                } else {
                    messages::names_speakers(speakers.join(", "))
                },
            ),
            (Step::Context, messages::scored_by_neighbours()),
            (Step::Fusion, messages::fused(self.pool.len())),
            (Step::Time, self.period.as_ref().map_or(messages::names_no_period(), |period| period.in_words.clone())),
            (Step::Form, messages::weighed_by_form()),
            (Step::Importance, messages::weighed_by_importance()),
            (Step::Decay, messages::weighed_by_age()),
            (Step::Utility, messages::have_feedback()),
        ];
        for (step, detail) in details.into_iter().filter(|(step, _)| self.question.steps.runs(*step)) {
            trace.report(step, self.scorer.moved_by(step, &self.pool), || detail);
        }
    }
}
