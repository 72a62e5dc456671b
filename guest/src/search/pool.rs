//! The candidates of one search, their signals, and the linear model that ranks them.

use super::weights::{PASSAGE_WEIGHTS, SIGNALS, Signal};
use crate::config::{Step, Steps};
use crate::index::{ByDoc, Ranking, best, float_dot};
use std::ops::{Index, IndexMut};

/// A number for each signal, and zeros to make a multiple of 16.
type Values = [f32; SIGNALS.len().next_multiple_of(16)];

#[derive(Debug, Clone)]
pub struct Candidate {
    values: Values,
    pub support: Support,
}

/// How firmly the query leads to a candidate. Priors alone never make a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    None,
    /// Enough to list it for someone who searched.
    Loose,
    /// Enough to inject it unasked.
    Firm,
}

impl Default for Candidate {
    fn default() -> Self {
        Self { values: [0.0; _], support: Support::None }
    }
}

impl Candidate {
    pub fn support_if(&mut self, condition: bool, support: Support) {
        if condition {
            self.support = self.support.max(support);
        }
    }
}

impl Index<Signal> for Candidate {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.values[signal as usize]
    }
}

impl IndexMut<Signal> for Candidate {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.values[signal as usize]
    }
}

/// Room is made for this many candidates at first.
pub const POOL_CAPACITY: usize = 320;

pub type Pool = ByDoc<Candidate>;

/// The weights in force. Those of a stage that is off are zero.
pub struct Scorer(Values);

impl Scorer {
    pub fn new(with_vectors: bool, steps: Steps, of_passages: bool) -> Self {
        Self(std::array::from_fn(|index| {
            let running = SIGNALS.get(index).filter(|(_, step, _)| steps.runs(*step));
            let special = PASSAGE_WEIGHTS.iter().find(|(signal, _)| of_passages && *signal as usize == index);
            running.map_or(0.0, |(.., usual)| special.map_or(usual, |(_, weights)| weights)[usize::from(with_vectors)])
        }))
    }

    pub fn score(&self, candidate: &Candidate) -> f32 {
        float_dot(&self.0, &candidate.values)
    }

    /// The best candidates that the query leads to.
    pub fn rank(&self, pool: &Pool, least: Support, count: usize) -> Ranking {
        let supported = pool.iter().filter(|(_, candidate)| candidate.support >= least);
        best(supported.map(|(doc, candidate)| (*doc, self.score(candidate))).collect(), count)
    }

    /// How many candidates have a part of their score from a stage.
    pub fn moved_by(&self, step: Step, pool: &Pool) -> usize {
        let own: Vec<usize> = (0..SIGNALS.len()).filter(|index| SIGNALS[*index].1 == step).collect();
        pool.values().filter(|it| own.iter().any(|index| self.0[*index] * it.values[*index] != 0.0)).count()
    }

    /// Each signal's stage, name, and part of the score, unless that is zero.
    pub fn parts(&self, candidate: &Candidate) -> Vec<(Step, &'static str, f32)> {
        let all = SIGNALS.iter().zip(self.0.iter().zip(&candidate.values));
        let mut parts = Vec::with_capacity(SIGNALS.len());
        parts.extend(
            all.map(|((name, step, _), (weight, value))| (*step, *name, weight * value)).filter(|part| part.2 != 0.0),
        );
        parts
    }
}
