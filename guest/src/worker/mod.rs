//! Runs background work, in short steps. Each step commits once, and doing one twice changes nothing.

mod backlog;
mod bulk;
mod cooling;
mod curate;
mod embed;
mod idle;
mod retract;
mod run;
mod save;
mod survey;
mod tasks;
#[cfg(test)]
mod tests;
mod work_list;

use crate::api::{Progress, Result, WorkRequest};
use crate::archive::purge;
use crate::call::Call;
use crate::cold::Cooling;
use crate::conversation::{LiveState, RecentTurns};
use crate::embedding::Embedder;
use crate::index::IndexCache;
use crate::model::Timestamp;
use crate::queue::Schedule;

/// Where each kind of background work has got to in this instance. All of it can be found again from the store.
#[derive(Default)]
pub struct Worker {
    work_lists: survey::WorkLists,
    embedding: embed::Embedding,
    curation: curate::Curation,
    cooling: Cooling,
    bulk: bulk::BulkWriteDetector,
}

#[derive(Clone, Copy)]
enum Step {
    RunJobs,
    EndIdle,
    Embed,
    Curate,
    SaveIndex,
    PurgeArchive,
    FillCache,
    Cool,
}

/// In order of priority.
const ALL_STEPS: [Step; 8] = [
    Step::RunJobs,
    Step::EndIdle,
    Step::Embed,
    Step::Curate,
    Step::SaveIndex,
    Step::PurgeArchive,
    Step::FillCache,
    Step::Cool,
];
/// Turns and erasures never wait for another process.
const URGENT_STEPS: [Step; 2] = [Step::RunJobs, Step::PurgeArchive];

impl Worker {
    /// Has everything looked at again, since what waits may have waited for the old config.
    pub fn reset_work_lists(&mut self) {
        self.work_lists = survey::WorkLists::default();
    }

    /// Takes the first step that has anything to do.
    pub fn work(
        &mut self,
        call: &Call,
        indexes: &mut IndexCache,
        embedder: &mut Embedder,
        live: &mut LiveState,
        request: &WorkRequest,
    ) -> Result<Progress> {
        let flush_since = request.flush_since.map(Timestamp);
        let cooling_since = flush_since.filter(|_| request.cool == Some(true));
        let mut schedule = Schedule::new(call.now, flush_since, cooling_since);
        if live.prompts.save_overdue(call, flush_since.is_some())? {
            return Ok(Progress { did: Some("recorded what went with a prompt".into()), ..schedule.progress });
        }
        survey::refresh(call, indexes, &mut self.work_lists)?;
        let steps: &[Step] = if self.gives_way(indexes, &mut schedule) { &URGENT_STEPS } else { &ALL_STEPS };
        for step in steps {
            schedule.progress.did = self.take(*step, call, indexes, embedder, &mut live.recent, &mut schedule)?;
            if schedule.progress.did.is_some() {
                return Ok(schedule.progress);
            }
        }
        self.work_lists.conversations.report(&mut schedule);
        self.work_lists.idle.report(&mut schedule);
        self.work_lists.curating.report(&mut schedule);
        Ok(schedule.progress)
    }

    /// Says what a step did, or None if it had nothing to do.
    fn take(
        &mut self,
        step: Step,
        call: &Call,
        indexes: &mut IndexCache,
        embedder: &mut Embedder,
        recent: &mut RecentTurns,
        schedule: &mut Schedule,
    ) -> Result<Option<String>> {
        let work_lists = &mut self.work_lists;
        match step {
            Step::RunJobs => run::step(call, indexes, embedder, &mut work_lists.conversations, schedule),
            Step::EndIdle => idle::step(call, indexes, recent, &mut work_lists.idle, schedule),
            Step::Embed => {
                embed::step(call, indexes, embedder, &mut work_lists.embedding, &mut self.embedding, schedule)
            }
            Step::Curate => curate::step(call, indexes, &mut work_lists.curating, &mut self.curation, schedule),
            Step::SaveIndex => save::step(call, indexes, &mut work_lists.saving, schedule),
            Step::PurgeArchive => purge::step(call, schedule),
            Step::FillCache => Ok(indexes.warm()?.then(|| "filled the cache".into())),
            Step::Cool => cooling::step(call, indexes, &mut self.cooling, &mut work_lists.cooling, schedule),
        }
    }

    /// Whether upkeep waits for another process's bulk writes. A flush never does.
    fn gives_way(&mut self, indexes: &IndexCache, schedule: &mut Schedule) -> bool {
        let now = schedule.now;
        self.bulk.observe(indexes.changes_by_others(), now);
        if schedule.flush_since.is_some() || !self.bulk.is_on(now) {
            return false;
        }
        schedule.wake_at(now.plus(bulk::POLL_MS));
        schedule.progress.held = self.bulk.puts_off_upkeep(now);
        schedule.progress.held
    }
}
