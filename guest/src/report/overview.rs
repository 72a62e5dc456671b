//! The store at a glance: whose memory it holds, how that grew, and what work is waiting.

use super::cards::in_conflict;
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::conversation::{Activity, is_paused};
use crate::index::{Corpus, IndexCache};
use crate::limits;
use crate::model::{Timestamp, Zone, scope};
use crate::queue::{Job, Task};
use crate::store::{self, Head, keys};
use jiff::civil::Date;
use std::collections::BTreeSet;

const MAX_JOBS: usize = 50;

pub fn directory(call: &Call, indexes: &mut IndexCache, access: &Access, _: &StatsRequest) -> Result<Directory> {
    access.require_owner("list the agents and audiences")?;
    let heads = store::all::<Head>(call.host, keys::HEADS)?.into_iter().map(|head| head.value.namespace);
    let active = store::all::<Activity>(call.host, keys::ACTIVITY)?.into_iter().map(|seen| seen.value.namespace);
    let namespaces: BTreeSet<_> =
        heads.chain(active).map(|namespace| (namespace.audience.to_string(), namespace.scope)).collect();
    let stored = namespaces.iter().filter_map(|(_, name)| scope::agent_of(name));
    let configured = call.config.agent_access.keys().chain([&access.agent]).map(String::as_str);
    let names: BTreeSet<String> = stored.chain(configured).map(str::to_owned).collect();
    let agents = names.iter().filter_map(|agent| agent_view(call, indexes, agent).ok()).collect();
    Ok(Directory {
        agents,
        places: namespaces.into_iter().map(|(audience, scope)| PlaceView { scope, audience }).collect(),
    })
}

/// It fails for the rest of a scope's name that no agent could have as its id.
fn agent_view(call: &Call, indexes: &mut IndexCache, agent: &str) -> Result<AgentView> {
    let owner = Caller::owner_of(agent);
    let namespaces = call.access(indexes, &owner)?.readable(None)?;
    Ok(AgentView { agent: owner.agent, scopes: namespaces.into_iter().map(|namespace| namespace.scope).collect() })
}

pub fn overview(call: &Call, indexes: &mut IndexCache, access: &Access, request: &OverviewRequest) -> Result<Overview> {
    let days = limits::count("days", request.days, 30, 3660)?;
    let namespaces = access.readable(request.scope.as_deref())?;
    let private = access.private();
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut jobs: Vec<Job> = store::all(call.host, keys::JOBS)?.into_iter().map(|job| job.value).collect();
    jobs.retain(|job| Some(&job.context.private) == private.as_ref());
    jobs.sort_by_key(|job| (job.failure.is_none(), job.made));
    let counts = [
        ("waiting jobs", jobs.len()),
        ("failed jobs", jobs.iter().filter(|job| job.failure.is_some()).count()),
        ("conflicts", in_conflict(&corpus, call.now)?.len()),
    ];
    Ok(Overview {
        timeline: timeline(&corpus, &access.zone, call.now, days),
        jobs: jobs.iter().take(MAX_JOBS).map(waiting).collect(),
        counts: counts.map(|(name, count)| (name.to_owned(), count as f64)).into(),
        paused: private.map_or(Ok(false), |private| is_paused(call.host, &private.audience))?,
    })
}

fn timeline(corpus: &Corpus, zone: &Zone, now: Timestamp, days: usize) -> Vec<Day> {
    let backwards = std::iter::successors(zone.date(now).tomorrow().ok(), |date| date.yesterday().ok());
    let midnight = |date: Date| Some((date, zone.moment(date.at(0, 0, 0, 0))?.0));
    // Tomorrow's start closes the last day.
    let mut starts: Vec<(Date, i64)> = backwards.take(days + 1).filter_map(midnight).collect();
    starts.reverse();
    let mut counts = vec![[0u32; Category::ALL.len()]; starts.len().saturating_sub(1)];
    for (_, row) in corpus.rows().filter(|(_, row)| row.state_at(now) == Some(State::Current)) {
        let day = starts.partition_point(|(_, start)| *start <= row.at).checked_sub(1);
        if let Some(counts) = day.and_then(|day| counts.get_mut(day)) {
            counts[row.category() as usize] += 1;
        }
    }
    let day = |((date, _), counts): (&(Date, i64), [u32; Category::ALL.len()])| {
        let present = Category::ALL.iter().zip(counts).filter(|(_, count)| *count > 0);
        let counts = present.map(|(category, count)| (category.name().to_owned(), count.into())).collect();
        Day { date: date.to_string(), counts }
    };
    starts.iter().zip(counts).map(day).collect()
}

fn waiting(job: &Job) -> WaitingJob {
    let task = match job.task {
        Task::Capture { .. } | Task::Keep { .. } | Task::Retract { .. } | Task::Generalise { .. } => "capture",
        Task::Habits { .. } => "habits",
        Task::Cases { .. } => "cases",
        Task::Review(_) => "review",
        Task::Judge(_) => "judge",

        Task::Summarise { .. } | Task::Condense { .. } | Task::Digest(_) => "summarise",
    };
    WaitingJob {
        task: task.into(),
        made: job.made.to_string(),
        due: job.due.to_string(),
        failures: job.failure.as_ref().map_or(0, |failure| failure.outages + failure.rejections),
        cause: job.failure.as_ref().map(|failure| failure.cause.clone()),
    }
}
