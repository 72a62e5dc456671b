//! The account of a search that `explain` prints. An ordinary search keeps none.

use crate::Host;
use crate::api::Stage;
use crate::config::{Step, Steps};
use mymem_messages as messages;

pub struct Trace<'a> {
    host: &'a dyn Host,
    /// In the order of [`Step::ALL`]; empty when no account is kept.
    pub stages: Vec<Stage>,
    mark: u64,
}

impl<'a> Trace<'a> {
    pub fn off(host: &'a dyn Host) -> Self {
        Self { host, stages: Vec::new(), mark: 0 }
    }

    pub fn on(host: &'a dyn Host, steps: Steps) -> Self {
        let stage = |step: &Step| {
            let detail = if steps.runs(*step) { messages::stage_idle() } else { messages::stage_disabled() };
            Stage { name: step.name().into(), count: 0, micros: 0, detail }
        };
        Self { host, stages: Step::ALL.iter().map(stage).collect(), mark: host.ticks() }
    }

    /// Charges no stage with the time since the last charge, which another search has taken.
    pub fn resume(&mut self) {
        if self.is_on() {
            self.mark = self.host.ticks();
        }
    }

    /// Its stages, with the counts and times of another search added.
    pub fn with(mut self, other: &Self) -> Vec<Stage> {
        for (stage, other) in self.stages.iter_mut().zip(&other.stages) {
            stage.count += other.count;
            stage.micros += other.micros;
        }
        self.stages
    }

    pub fn is_on(&self) -> bool {
        !self.stages.is_empty()
    }

    /// Charges a stage with the time since the last charge.
    pub fn charge(&mut self, step: Step) {
        if let Some(stage) = self.stages.get_mut(step as usize) {
            let now = self.host.ticks();
            stage.micros += now.saturating_sub(std::mem::replace(&mut self.mark, now));
        }
    }

    /// Charges a stage, and records how many memories it found or moved.
    pub fn report(&mut self, step: Step, count: usize, detail: impl FnOnce() -> String) {
        self.charge(step);
        if let Some(stage) = self.stages.get_mut(step as usize) {
            stage.count = count as u32;
            stage.detail = detail();
        }
    }
}
