//! The doctor's checks for what a limit has kept out or taken away. Each appears only when there is something to say.

use super::doctor::trouble;
use crate::access::Access;
use crate::api::{Check, Health, Result, State};
use crate::call::Call;
use crate::capture::OVER_STORAGE_BUDGET;
use crate::conversation::Activity;
use crate::index::IndexCache;
use crate::inject::instructions;
use crate::model::Namespace;
use crate::queue::budget;
use crate::store::audit::{self, Change};
use crate::store::{self, keys};
use crate::{Host, text};
use mymem_messages as messages;

const MAX_NAMED: usize = 5;

/// The namespaces must be loaded.
pub fn checks(call: &Call, indexes: &IndexCache, access: &Access, namespaces: &[Namespace]) -> Result<Vec<Check>> {
    let budgets = if access.is_owner() { budgets(call.host)? } else { None };
    Ok([evictions(call, indexes, namespaces)?, instructions(call, indexes, access)?, budgets]
        .into_iter()
        .flatten()
        .collect())
}

fn evictions(call: &Call, indexes: &IndexCache, namespaces: &[Namespace]) -> Result<Option<Check>> {
    let corpus = indexes.corpus(namespaces);
    let mut evicted = audit::trail(call.host, namespaces)?;
    let is_gone = |id| corpus.find(id).is_some_and(|doc| corpus.row(doc).state() == Some(State::Forgotten));
    evicted.retain(|entry| entry.change == Change::Evicted && is_gone(entry.memory));
    Ok(evicted.first().map(|latest| {
        let message = messages::memories_evicted(evicted.len(), call.config.capacity, latest.at);
        let fix = "`mymem list --state forgotten` shows them, and `mymem undo ID` brings one back. Raise the capacity to keep more";
        trouble("evictions", Health::Warn, message, fix)
    }))
}

fn instructions(call: &Call, indexes: &IndexCache, access: &Access) -> Result<Option<Check>> {
    let left_out = instructions::left_out(call, indexes, access)?;
    let message = messages::instructions_left_out(left_out);
    let fix = "Forget or shorten some. `mymem list --category preferences` shows them";
    Ok((left_out > 0).then(|| trouble("instructions", Health::Warn, message, fix)))
}

fn budgets(host: &dyn Host) -> Result<Option<Check>> {
    let mut limited = store::all::<Activity>(host, keys::ACTIVITY)?;
    limited
        .retain(|seen| [budget::SKIPPED, OVER_STORAGE_BUDGET].iter().any(|name| seen.value.counts.contains_key(*name)));
    let named: Vec<_> = limited
        .iter()
        .take(MAX_NAMED)
        .map(|seen| text::one_line(&seen.value.namespace.audience.to_string(), 60))
        .collect();
    let message = messages::budgets_reached(limited.len(), named.join(", "));
    let fix = "`mymem stats --audience NAME` shows which. The config keys under guests raise them";
    Ok((!limited.is_empty()).then(|| trouble("budgets", Health::Warn, message, fix)))
}
