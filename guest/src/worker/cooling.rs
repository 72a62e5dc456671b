//! Goes over each namespace once a day, group by group: applies the retention rules, then moves what is due.

use super::work_list::WorkList;
use crate::api::Result;
use crate::call::Call;
use crate::cold::{self, Cooling, retention};
use crate::config::Action;
use crate::forget;
use crate::index::{Doc, IndexCache};
use crate::model::{Namespace, NamespaceKey, Timestamp};
use crate::queue::Schedule;
use crate::reconcile::Edits;
use crate::store::batch::GROUP_SLOTS;
use crate::store::{self, Head, keys};

/// Groups with nothing to do that one step looks at.
const GROUPS_AT_ONCE: usize = 32;
/// A hard delete rewrites the store and its backups, so one serves many memories.
const REMOVED_AT_ONCE: usize = 64;

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    cooling: &mut Cooling,
    work_list: &mut WorkList,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    let asked_at = schedule.cooling_since;
    let now = call.now;
    let outage = &mut cooling.outage;
    outage.take_if(|(at, _)| asked_at.map_or(at.plus(Timestamp::HOUR) <= now, |asked| *at < asked));
    if let Some((_, cause)) = outage {
        schedule.waiting(format!("old memories stay where they are for now: {cause}"));
    }
    work_list.visit(schedule, |schedule, id| look(call, indexes, cooling, schedule, id))
}

fn look(
    call: &Call,
    indexes: &mut IndexCache,
    cooling: &mut Cooling,
    schedule: &mut Schedule,
    key: NamespaceKey,
) -> Result<Option<String>> {
    let asked_at = schedule.cooling_since;
    let now = call.now;
    // Notes come and go with their files.
    let Some(head) = &Head::read(call.host, key)?.filter(|head| !head.namespace.is_notes()) else { return Ok(None) };
    let is_daily = head.cooled.0.abs_diff(now.0) >= Timestamp::DAY.unsigned_abs();
    if !is_daily && asked_at <= cooling.finished.get(&key).copied() {
        schedule.wake_at(head.cooled.plus(Timestamp::DAY));
        return Ok(None);
    }
    // There is one cursor, so a namespace is finished before the next is begun.
    schedule.goes_on = true;
    let namespace = &head.namespace;
    indexes.load(std::slice::from_ref(namespace))?;
    let start = cooling.cursor.filter(|(known, _)| *known == key).map_or(0, |(_, group)| group);
    for group in (start..head.slots).step_by(GROUP_SLOTS as usize).take(GROUPS_AT_ONCE) {
        if let Some(did) = retain(call, indexes, namespace, group)? {
            return Ok(Some(did));
        }
        if let Some(did) = cold::settle(call, indexes, cooling, namespace, group, asked_at.is_some())? {
            return Ok(Some(did));
        }
        cooling.cursor = Some((key, group + GROUP_SLOTS));
    }
    if cooling.cursor.is_none_or(|(known, next)| known != key || next >= head.slots) {
        if is_daily {
            let mut transaction = call.transaction();
            transaction.head(namespace)?.cooled = now;
            transaction.commit()?;
        }
        cooling.cursor = None;
        cooling.finished.insert(key, now.max(asked_at.unwrap_or(now)));
    }
    Ok(Some("looked for old memories".into()))
}

/// If a rule has come due in a group, carries it out there and in the slots that follow.
fn retain(call: &Call, indexes: &mut IndexCache, namespace: &Namespace, group: u32) -> Result<Option<String>> {
    if call.config.retention.is_empty() {
        return Ok(None);
    }
    let corpus = indexes.corpus(std::slice::from_ref(namespace));
    let slots = corpus.partitions.first().map_or(0, |partition| partition.rows().len() as u32);
    let mut chosen = Action::Keep;
    let mut docs = Vec::new();
    for slot in group..slots.min(group + GROUPS_AT_ONCE as u32 * GROUP_SLOTS) {
        if docs.len() == REMOVED_AT_ONCE || (docs.is_empty() && slot == group + GROUP_SLOTS) {
            break;
        }
        let doc = Doc { partition: 0, slot };
        let action = retention::action(&call.config.retention, &corpus, doc, call.now)?;
        if action != Action::Keep && (docs.is_empty() || action == chosen) {
            chosen = action;
            docs.push(doc);
        }
    }
    if docs.is_empty() {
        return Ok(None);
    }
    let did = if chosen == Action::Erase { "erased" } else { "forgot" };
    if namespace.is_episodes() {
        forget::expire(call, indexes, namespace, &docs, chosen == Action::Erase)?;
        return Ok(Some(format!("{did} {} passages by a retention rule", docs.len())));
    }
    // Links and derived memories may be in the audience's other scopes. This namespace stays first, as `docs` expect.
    let heads = store::all::<Head>(call.host, keys::HEADS)?;
    let others = heads
        .iter()
        .map(|head| &head.value.namespace)
        .filter(|other| other.audience == namespace.audience && *other != namespace && other.is_facts());
    let namespaces: Vec<Namespace> = [namespace].into_iter().chain(others).cloned().collect();
    indexes.load(&namespaces)?;
    forget::remove(call, indexes, &namespaces, &docs, chosen == Action::Erase, Edits::default())?;
    Ok(Some(format!("{did} {} memories by a retention rule", docs.len())))
}
