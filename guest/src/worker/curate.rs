//! Curates each namespace a while after it has gained memories, and drops the records of abandoned conversations.

use super::work_list::WorkList;
use crate::api::Result;
use crate::call::Call;
use crate::conversation::Conversation;
use crate::index::IndexCache;
use crate::learn;
use crate::model::{NamespaceKey, Timestamp};
use crate::profile::condensed;
use crate::queue::Schedule;
use crate::reconcile::look_back;
use crate::store::{self, Head, keys};
use std::collections::BTreeMap;

/// Memories come in bursts, and one pass serves a whole burst.
const QUIET_TIME: i64 = 5 * Timestamp::MINUTE;
const SLOTS_AT_ONCE: u32 = 16;
const ABANDONED_AFTER: i64 = 90 * Timestamp::DAY;
const CONVERSATIONS_AT_ONCE: u32 = 64;

#[derive(Default)]
pub struct Curation {
    sweep: Sweep,
    /// For each namespace, the slot that looking back has got to. After a restart, some are looked at again.
    looked_back: BTreeMap<NamespaceKey, u32>,
}

/// Where the search for abandoned conversations has got to.
#[derive(Default)]
struct Sweep {
    after: Option<String>,
    finished: Option<Timestamp>,
}

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    work_list: &mut WorkList,
    state: &mut Curation,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    match work_list.visit(schedule, |schedule, id| look(call, indexes, state, schedule, id))? {
        None => sweep(call, state),
        did => Ok(did),
    }
}

fn look(
    call: &Call,
    indexes: &mut IndexCache,
    state: &mut Curation,
    schedule: &mut Schedule,
    namespace: NamespaceKey,
) -> Result<Option<String>> {
    let Some(head) = Head::read(call.host, namespace)?.filter(|head| head.curated < head.slots) else {
        return Ok(None);
    };
    if !call.now.is_behind(head.grew) && !schedule.is_due(head.grew.plus(QUIET_TIME), None) {
        return Ok(None);
    }
    indexes.load(std::slice::from_ref(&head.namespace))?;
    let end = head.slots.min(head.curated + SLOTS_AT_ONCE);
    if look_back_once(call, indexes, state, &head, end)? {
        return Ok(Some("compared a new memory with the oldest".into()));
    }
    let mut transaction = call.transaction();
    let evicted = learn::curate(call, indexes, &mut transaction, &head.namespace, head.curated..end, false)?.evicted;
    if evicted == 0 {
        transaction.head(&head.namespace)?.curated = end;
    }
    if end == head.slots {
        condensed::request(call, indexes, &mut transaction, &head.namespace)?;
    }
    transaction.commit()?;
    if evicted > 0 {
        call.notify(format!(
            "Evicted {evicted} minor memories from {}, which is over lifecycle.capacity. `mymem list --state forgotten` \
             shows them, and `mymem undo ID` brings one back",
            head.namespace.scope
        ));
    }
    Ok(Some("curated new memories".into()))
}

/// One memory a step, since each takes a search. Says whether there was one.
fn look_back_once(call: &Call, indexes: &IndexCache, state: &mut Curation, head: &Head, end: u32) -> Result<bool> {
    let start = state.looked_back.get(&head.namespace.key()).map_or(head.curated, |slot| head.curated.max(*slot));
    let corpus = indexes.corpus(std::slice::from_ref(&head.namespace));
    let owed = corpus.slots(start..end).find(|doc| look_back::is_owed(&corpus, *doc));
    let Some(doc) = owed else { return Ok(false) };
    look_back::look_back(call, indexes, &head.namespace, doc)?;
    state.looked_back.insert(head.namespace.key(), doc.slot + 1);
    Ok(true)
}

fn sweep(call: &Call, state: &mut Curation) -> Result<Option<String>> {
    let Sweep { after, finished } = &state.sweep;
    if finished.is_some_and(|finished| finished.plus(Timestamp::DAY) > call.now) {
        return Ok(None);
    }
    let start = after.as_deref().map_or(keys::CONVERSATIONS.to_owned(), keys::just_after);
    let page = call.host.scan(&start, &keys::end_of(keys::CONVERSATIONS), CONVERSATIONS_AT_ONCE)?;
    let mut transaction = call.transaction();
    for entry in &page {
        if store::decode::<Conversation>(entry).is_ok_and(|known| known.touched.plus(ABANDONED_AFTER) < call.now) {
            transaction.remove(&store::Versioned { key: entry.key.clone(), value: (), version: entry.version });
        }
    }
    let has_dropped = !transaction.is_empty();
    transaction.commit()?;
    let after = page.last().filter(|_| page.len() == CONVERSATIONS_AT_ONCE as usize).map(|last| last.key.clone());
    state.sweep = Sweep { finished: after.is_none().then_some(call.now), after };
    Ok((has_dropped || state.sweep.after.is_some()).then(|| "looked for abandoned conversations".into()))
}
