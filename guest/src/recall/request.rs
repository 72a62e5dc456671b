//! Turns a request into a question: checks it, loads the indexes, and gets the vectors.

use super::filter::Conditions;
use super::gate::STRANGERS;
use super::query::Query;
use super::search::Question;
use super::step::Step;
use super::vector::{self, Background};
use crate::access::Access;
use crate::api::{Purpose, RecallRequest, Result};
use crate::embedding::Embedded;
use crate::index::{Space, Vector};
use crate::model::Place;
use crate::{Engine, limits};
use std::rc::Rc;

/// The weight of a whole prompt's vector beside that of its question.
const WHOLE_TEXT: f32 = 0.5;

/// What searches compare a query's vector with, kept from one to the next.
#[derive(Default)]
pub struct Yardsticks {
    /// The vectors of [`STRANGERS`], for as long as the embedder stays the same.
    strangers: Option<(Space, Vec<Vector>)>,
    background: Option<Rc<Background>>,
}

pub struct Prepared {
    pub question: Question,
    /// Loaded.
    pub places: Vec<Place>,
    /// Stages that fell back, and why.
    pub notes: Vec<String>,
}

impl Prepared {
    pub fn new(engine: &mut Engine, access: &Access, request: &RecallRequest) -> Result<Self> {
        let query = Query::new(limits::text("query", &request.query, limits::QUERY_CHARS)?);
        let limit = limits::count("limit", request.limit, 5, 50)?;
        let conditions = Conditions {
            category: request.category,
            channel: request.type_,
            tags: limits::names("tags", &request.tags, limits::TAGS)?,
            as_of: request.as_of.as_deref().map(|at| access.zone.read("asOf", at)).transpose()?,
        };
        let mut prepared = Self::load(engine, access, query, request.scope.as_deref(), limit)?;
        prepared.question.conditions = conditions;
        Ok(prepared)
    }

    pub fn for_prompt(engine: &mut Engine, access: &Access, query: Query) -> Result<Self> {
        let mut prepared = Self::load(engine, access, query, None, engine.config.inject_items)?;
        prepared.question.unasked = true;
        prepared.add_strangers(engine)?;
        Ok(prepared)
    }

    fn load(engine: &mut Engine, access: &Access, query: Query, scope: Option<&str>, limit: usize) -> Result<Self> {
        let (places, steps) = (access.readable(scope)?, engine.config.steps);
        engine.load(&places)?;
        engine.corpus(&places).expect_recalls();
        let (mut vector, mut notes) = (None, engine.corpus(&places).overflows().collect::<Vec<_>>());
        let says_something = !query.terms.is_empty() || query.text.contains(char::is_alphanumeric);
        if steps.runs(Step::Vector) && says_something && !engine.corpus(&places).is_empty() {
            match engine.embed(&query.embedded_texts(), Purpose::Query)? {
                Embedded::Ready(vectors) => {
                    vector = Vector::sum(vectors.iter().flatten().zip([1.0, WHOLE_TEXT]));
                    notes.extend(
                        vector.is_none().then(|| "searched by keyword only: the embedder refused the query".into()),
                    );
                }
                Embedded::Failed(cause) => notes.push(format!("searched by keyword only: {cause}")),
                Embedded::Off => {}
            }
        }
        let (conditions, background, zone) = (Conditions::default(), None, access.zone.clone());
        let question =
            Question { query, conditions, vector, background, limit, unasked: false, now: engine.now, zone, steps };
        let mut prepared = Self { question, places, notes };
        prepared.sample(engine, &[])?;
        Ok(prepared)
    }

    fn sample(&mut self, engine: &mut Engine, strangers: &[Vector]) -> Result<()> {
        if let Some(space) = engine.library.space().filter(|_| self.question.vector.is_some()) {
            let last = engine.yardsticks.background.clone();
            self.question.background = Some(Background::of(&engine.corpus(&self.places), space.id(), strangers, last)?);
            engine.yardsticks.background.clone_from(&self.question.background);
        }
        Ok(())
    }

    /// Gives the gate its yardstick in a store too small to have one. Without it, the gate goes by keywords.
    pub fn add_strangers(&mut self, engine: &mut Engine) -> Result<()> {
        if self.question.vector.is_none() || !(1..2 * vector::FEWEST).contains(&engine.corpus(&self.places).embedded())
        {
            return Ok(());
        }
        if engine.yardsticks.strangers.as_ref().map(|(space, _)| space) != engine.library.space() {
            let vectors = engine.embed(&STRANGERS.map(String::from), Purpose::Passage)?.ready();
            let vectors = vectors.map(|vectors| vectors.into_iter().flatten().collect());
            engine.yardsticks.strangers = engine.library.space().cloned().zip(vectors);
        }
        let strangers: Vec<Vector> =
            engine.yardsticks.strangers.iter().flat_map(|(_, vectors)| vectors).cloned().collect();
        self.sample(engine, &strangers)
    }
}
