//! The candidates of one search, their signals, and the sum that ranks them.

use super::step::{Step, Steps};
use super::weights::{SIGNALS, Signal};
use crate::index::Doc;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

pub use crate::index::{Ranking, best};

#[derive(Debug, Clone)]
pub struct Candidate {
    values: [f32; SIGNALS.len()],
    pub tie: Tie,
}

/// How firmly the query leads to a candidate. Priors alone never make a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    None,
    /// Enough to list it for someone who searched.
    Loose,
    /// Enough to inject it unasked.
    Firm,
}

impl Default for Candidate {
    fn default() -> Self {
        Self { values: [0.0; SIGNALS.len()], tie: Tie::None }
    }
}

impl Candidate {
    pub fn tie_if(&mut self, condition: bool, tie: Tie) {
        if condition {
            self.tie = self.tie.max(tie);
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

pub type Pool = BTreeMap<Doc, Candidate>;

/// The weights in force. Those of a stage that is off are zero.
pub struct Scorer([f32; SIGNALS.len()]);

impl Scorer {
    pub fn new(with_vectors: bool, steps: Steps) -> Self {
        Self(std::array::from_fn(|index| {
            let (_, step, weights) = SIGNALS[index];
            if steps.runs(step) { weights[usize::from(with_vectors)] } else { 0.0 }
        }))
    }

    pub fn score(&self, candidate: &Candidate) -> f32 {
        self.0.iter().zip(&candidate.values).map(|(weight, value)| weight * value).sum()
    }

    /// The best candidates that the query leads to.
    pub fn rank(&self, pool: &Pool, least: Tie, count: usize) -> Ranking {
        let tied = pool.iter().filter(|(_, candidate)| candidate.tie >= least);
        best(tied.map(|(doc, candidate)| (*doc, self.score(candidate))).collect(), count)
    }

    /// Each signal's stage, name, and part of the score, unless that is zero.
    pub fn parts(&self, candidate: &Candidate) -> Vec<(Step, &'static str, f32)> {
        let parts = SIGNALS.iter().zip(self.0.iter().zip(&candidate.values));
        parts
            .map(|((name, step, _), (weight, value))| (*step, *name, weight * value))
            .filter(|part| part.2 != 0.0)
            .collect()
    }
}
