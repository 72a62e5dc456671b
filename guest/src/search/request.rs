//! Turns a request into a question: checks it, loads the indexes, and gets the vectors.

use super::filter::{Conditions, InContext};
use super::gate::CALIBRATION_TEXTS;
use super::pipeline::Question;
use super::query::Query;
use super::vector::{self, Background};
use crate::access::Access;
use crate::api::{Fault, Omission, Purpose, RecallRequest, Result};
use crate::call::Call;
use crate::config::{Step, Steps};
use crate::embedding::{Embedded, Embedder};
use crate::index::{Corpus, IndexCache, Space, Vector};
use crate::language;
use crate::limits;
use crate::model::{Collection, Namespace};
use crate::text::hash;
use mymem_messages as messages;
use std::rc::Rc;

/// The weight of a whole prompt's vector beside that of its question.
const WHOLE_TEXT: f32 = 0.5;

/// What searches compare a query's vector with, kept from one to the next.
#[derive(Default)]
struct Calibration {
    /// The vectors of [`CALIBRATION_TEXTS`], for as long as the embedder stays the same.
    vectors: Option<(Space, Vec<Vector>)>,
    /// Of the facts, and of the passages.
    backgrounds: [Option<Rc<Background>>; 2],
    /// A hash of the query whose vector was asked for while its indexes load.
    asked_ahead: Option<u64>,
}

/// What searches keep from one call to the next.
#[derive(Default)]
pub struct Searcher {
    pub embedder: Embedder,
    calibration: Calibration,
}

pub struct Prepared {
    pub question: Question,
    /// The facts with the notes, and the episodes. All are loaded.
    pub namespaces: Vec<Namespace>,
    pub episodes: Vec<Namespace>,
    /// As [`Question::background`], among the passages.
    passages_background: Option<Rc<Background>>,
    /// Stages that fell back, and why.
    pub notes: Vec<String>,
}

impl Prepared {
    /// A gated one can also say whether the query would open the gate.
    pub fn new(
        call: &Call,
        indexes: &mut IndexCache,
        searcher: &mut Searcher,
        access: &Access,
        request: &RecallRequest,
        is_gated: bool,
    ) -> Result<Self> {
        let question = Self::question(call, access, request)?;
        Self::of(call, indexes, searcher, access, question, request.scope.as_deref(), is_gated)
    }

    /// Checks a request.
    pub fn question(call: &Call, access: &Access, request: &RecallRequest) -> Result<Question> {
        let query = Query::new(limits::text("query", &request.query, limits::QUERY_CHARS)?);
        let limit = limits::count("limit", request.limit, 5, 50)?;
        let conditions = Conditions {
            category: request.category,
            channel: request.type_,
            tags: limits::names("tags", &request.tags, limits::TAGS)?,
            as_of: request.as_of.as_deref().map(|at| access.zone.read("asOf", at)).transpose()?,
            ..Conditions::default()
        };
        Ok(Question { conditions, ..Question::plain(call, access, query, limit) })
    }

    /// For a question to one scope, or to all that the caller may read.
    pub fn of(
        call: &Call,
        indexes: &mut IndexCache,
        searcher: &mut Searcher,
        access: &Access,
        question: Question,
        scope: Option<&str>,
        is_gated: bool,
    ) -> Result<Self> {
        let has_episodes = call.config.episodes && question.conditions.admit_passages();
        let episodes = if has_episodes { access.episodes(scope)? } else { Vec::new() };
        let mut namespaces = access.readable(scope)?;
        if question.conditions.without != Some(Omission::Notes) {
            namespaces.extend(access.notes(scope)?);
        }
        let prepared = Self::load(call, indexes, searcher, question, namespaces, episodes)?;
        prepared.with_background(call, indexes, searcher, is_gated)
    }

    pub fn for_prompt(
        call: &Call,
        indexes: &mut IndexCache,
        searcher: &mut Searcher,
        access: &Access,
        query: Query,
        steps: Steps,
        in_context: Option<InContext>,
    ) -> Result<Self> {
        let question = Question {
            unasked: true,
            steps,
            in_context,
            workspace: access
                .private()
                .filter(|_| access.has_workspace_prompt())
                .map(|own| own.with(Collection::Notes).key()),
            ..Question::plain(call, access, query, call.config.inject_items)
        };
        Self::of(call, indexes, searcher, access, question, None, true)
    }

    /// The question as it is put to the facts, and to the passages.
    pub fn questions(&self) -> [Question; 2] {
        let Question { query, zone, now, .. } = &self.question;
        let names_a_period = language::named_days(&query.question, zone.date(*now)).is_some();
        let of_passages = Question {
            query: query.for_passages(names_a_period),
            background: self.passages_background.clone(),
            ..self.question.clone()
        };
        [self.question.clone(), of_passages]
    }

    /// Loads the indexes, and gives the question its vector.
    fn load(
        call: &Call,
        indexes: &mut IndexCache,
        searcher: &mut Searcher,
        mut question: Question,
        namespaces: Vec<Namespace>,
        episodes: Vec<Namespace>,
    ) -> Result<Self> {
        let query = &question.query;
        let says_something = !query.terms.is_empty() || query.text.contains(char::is_alphanumeric);
        let wants_vector = question.steps.runs(Step::Vector) && says_something;
        let both = [namespaces.as_slice(), &episodes].concat();
        match indexes.load(&both) {
            Err(Fault::Again) if wants_vector => return ask_ahead(call, searcher, query).and(Err(Fault::Again)),
            loaded => loaded?,
        }
        searcher.calibration.asked_ahead = None;
        let corpus = indexes.corpus(&both);
        corpus.expect_recalls();
        question.query.stem_for(&corpus);
        let mut notes: Vec<_> = corpus.overflows().collect();
        if wants_vector && !corpus.is_empty() {
            match embed_query(call, &mut searcher.embedder, &question.query)? {
                Embedded::Ready(vector) => question.vector = Some(vector),
                Embedded::Failed(cause) => notes.push(messages::keyword_only(cause)),
                Embedded::Off => {}
            }
        }
        Ok(Self { question, namespaces, episodes, passages_background: None, notes })
    }

    /// Gives the query's vector its background. For the gate, calibration texts fill up that of a small store.
    fn with_background(
        mut self,
        call: &Call,
        indexes: &IndexCache,
        searcher: &mut Searcher,
        is_gated: bool,
    ) -> Result<Self> {
        if self.question.vector.is_none() {
            return Ok(self);
        }
        let corpora = [&self.namespaces, &self.episodes].map(|namespaces| indexes.corpus(namespaces));
        let is_small = |corpus: &Corpus| is_gated && (1..2 * vector::MIN_VECTORS).contains(&corpus.embedded());
        if corpora.iter().any(is_small) && searcher.calibration.vectors.as_ref().map(|(space, _)| space) != call.space()
        {
            let vectors =
                searcher.embedder.embed(call, &CALIBRATION_TEXTS.map(String::from), Purpose::Passage)?.ready();
            let vectors = vectors.map(|vectors| vectors.into_iter().flatten().collect());
            searcher.calibration.vectors = call.space().cloned().zip(vectors);
        }
        if let Some(space) = call.space() {
            let Calibration { vectors, backgrounds, .. } = &mut searcher.calibration;
            for (corpus, background) in corpora.iter().zip(backgrounds.iter_mut()) {
                let calibration = vectors.as_ref().filter(|_| is_small(corpus)).map_or(&[][..], |(_, vectors)| vectors);
                *background = Some(Background::of(corpus, space.id(), calibration, background.clone())?);
            }
            [self.question.background, self.passages_background] = backgrounds.clone();
        }
        Ok(self)
    }
}

/// Sets the embedder to work while a large index loads, which could otherwise use up the time that it has.
/// It asks once, since a host that answers at once would embed the query for each slice.
fn ask_ahead(call: &Call, searcher: &mut Searcher, query: &Query) -> Result<()> {
    let asked = Some(hash(&[&query.text]));
    if std::mem::replace(&mut searcher.calibration.asked_ahead, asked) == asked {
        return Ok(());
    }
    match searcher.embedder.embed(call, &query.embedded_texts(), Purpose::Query) {
        Ok(_) | Err(Fault::Pending) => Ok(()),
        Err(fault) => Err(fault),
    }
}

impl Question {
    /// One that was asked for, with no conditions and as yet no vector.
    fn plain(call: &Call, access: &Access, query: Query, limit: usize) -> Self {
        Self {
            query,
            conditions: Conditions::default(),
            vector: None,
            background: None,
            in_context: None,
            workspace: None,
            limit,
            unasked: false,
            now: call.now,
            zone: access.zone.clone(),
            steps: call.config.steps,
        }
    }
}

/// The weighted sum of the vectors of a query's question and of its whole text.
fn embed_query(call: &Call, embedder: &mut Embedder, query: &Query) -> Result<Embedded<Vector>> {
    Ok(match embedder.embed(call, &query.embedded_texts(), Purpose::Query)? {
        Embedded::Ready(vectors) => match Vector::sum(vectors.iter().flatten().zip([1.0, WHOLE_TEXT])) {
            Some(vector) => Embedded::Ready(vector),
            None => Embedded::Failed("the embedder refused the query".into()),
        },
        Embedded::Failed(cause) => Embedded::Failed(cause),
        Embedded::Off => Embedded::Off,
    })
}
