//! Takes erased memories out of the archive's objects.
//!
//! A hard delete does so at once, and leaves a record. The background drops that once a later look finds nothing,
//! which also catches an object that another process was writing at the time, and an archive that was away.

use super::objects::{self, together};
use crate::Host;
use crate::api::Result;
use crate::call::Call;
use crate::model::{Id, Memory, NamespaceKey, Timestamp};
use crate::queue::Schedule;
use crate::store::batch::group_of;
use crate::store::{self, Transaction, Versioned, keys};
use mymem_messages as messages;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Longer than any write to the archive may take.
const SETTLE_TIME: i64 = 5 * Timestamp::MINUTE;

#[derive(Default, Serialize, Deserialize)]
pub struct Purge {
    prefix: String,
    memories: BTreeSet<Id>,
    tried: Timestamp,
    pub failure: Option<String>,
}

/// Purges erased memories, each with its slot, and says what could not be reached.
pub fn request(call: &Call, transaction: &mut Transaction, erased: &[(u32, &Memory)]) -> Result<Vec<String>> {
    let host = call.host;
    let mut purges = records_for(call, erased)?;
    let outcomes = together(purges.iter().map(|purge| scrub(host, &purge.value)))?;
    for (purge, outcome) in purges.iter_mut().zip(outcomes) {
        purge.value.failure = outcome.err();
        transaction.save(purge);
    }
    let failure = purges.into_iter().find_map(|purge| purge.value.failure);
    Ok(failure.map(messages::unreached_archive).into_iter().collect())
}

/// Leaves the purge to the background. It is for a backup, which must not touch the archive until it is restored.
pub fn schedule(call: &Call, transaction: &mut Transaction, erased: &[(u32, &Memory)]) -> Result<()> {
    records_for(call, erased)?.iter().for_each(|purge| transaction.save(purge));
    Ok(())
}

/// One for each group of the memories that has a folder in the archive.
fn records_for(call: &Call, erased: &[(u32, &Memory)]) -> Result<Vec<Versioned<Purge>>> {
    let mut groups = BTreeMap::<(NamespaceKey, u32), Vec<Id>>::new();
    for (slot, memory) in erased {
        groups.entry((memory.namespace.key(), group_of(*slot))).or_default().push(memory.id);
    }
    let mut purges = Vec::new();
    for ((namespace, group), memories) in groups {
        let Some(prefix) = objects::prefix(call.host, namespace, group)? else { continue };
        let mut purge = store::get_or_default::<Purge>(call.host, &keys::purge(namespace, group))?;
        purge.value.memories.extend(memories);
        purge.value.prefix = prefix;
        purge.value.tried = call.now;
        purges.push(purge);
    }
    Ok(purges)
}

pub fn step(call: &Call, schedule: &mut Schedule) -> Result<Option<String>> {
    let host = call.host;
    let now = call.now;
    for purge in store::all::<Purge>(host, keys::PURGES)? {
        let Purge { tried, failure, .. } = &purge.value;
        let is_settled = tried.plus(SETTLE_TIME) <= now;
        let is_due = is_settled || (failure.is_some() && schedule.is_due(tried.plus(SETTLE_TIME), Some(*tried)));
        if !is_due || host.locate().is_none() {
            failure
                .iter()
                .for_each(|cause| schedule.waiting(format!("erased memories are still in the archive: {cause}")));
            continue;
        }
        let mut transaction = call.transaction();
        match crate::api::or_degrade(scrub(host, &purge.value))? {
            Ok(false) if is_settled => transaction.remove(&purge),
            outcome => {
                transaction
                    .save(&Versioned { value: Purge { tried: now, failure: outcome.err(), ..purge.value }, ..purge });
            }
        }
        transaction.commit()?;
        return Ok(Some("looked for erased memories in the archive".into()));
    }
    Ok(None)
}

/// Rewrites or removes each object that holds one of the memories, and says whether any did.
fn scrub(host: &dyn Host, purge: &Purge) -> Result<bool> {
    #[derive(Deserialize)]
    struct Line {
        id: Id,
    }
    let is_erased = |line: &str| serde_json::from_str::<Line>(line).is_ok_and(|line| purge.memories.contains(&line.id));
    let scrub_object = |object: &String| {
        let content = objects::read(host, object)?.unwrap_or_default();
        let kept: String = content.split_inclusive('\n').filter(|line| !is_erased(line)).collect();
        match kept.len() {
            length if length == content.len() => Ok(false),
            0 => host.discard(object).map(|()| true),
            _ => objects::write(host, object, &kept).map(|_| true),
        }
    };
    objects::recognise(host)?;
    let outcomes = together(host.names(&purge.prefix)?.iter().map(scrub_object))?;
    outcomes
        .into_iter()
        .try_fold(false, |any, held| held.map(|held| any || held))
        .map_err(crate::api::Fault::Unavailable)
}
