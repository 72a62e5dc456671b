//! Saves index snapshots, one segment a step, so that the next start reads few memories.

use super::work_list::WorkList;
use crate::api::Result;
use crate::call::Call;
use crate::index::{IndexCache, Space};
use crate::model::{Id, NamespaceKey};
use crate::queue::Schedule;
use crate::store::{Head, SEGMENT_SLOTS, keys};

/// Unsaved or patched slots that are cheaper to read at each start than to save.
const MIN_UNSAVED_SLOTS: u32 = SEGMENT_SLOTS / 16;
const CHUNK_BYTES: usize = 512 << 10;

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    work_list: &mut WorkList,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    work_list.visit(schedule, |schedule, id| look(call, indexes, schedule, id))
}

/// Saves only what would slow every start much. It is for a namespace whose vectors keep the other steps waiting.
pub fn overdue(call: &Call, indexes: &mut IndexCache, head: &Head) -> Result<Option<String>> {
    save_next(call, indexes, head, SEGMENT_SLOTS)
}

fn look(call: &Call, indexes: &mut IndexCache, _: &mut Schedule, key: NamespaceKey) -> Result<Option<String>> {
    let Some(head) = &Head::read(call.host, key)? else { return Ok(None) };
    save_next(call, indexes, head, MIN_UNSAVED_SLOTS)
}

/// `min_slots` is how many unsaved or patched slots are worth a save.
fn save_next(call: &Call, indexes: &mut IndexCache, head: &Head, min_slots: u32) -> Result<Option<String>> {
    let key = head.namespace.key();
    let first = indexes.partition(key).map_or(0, |partition| partition.shed);
    let stale = indexes.partition(key).and_then(|partition| partition.stale.range(first..).next().copied());
    let is_full = |segment: usize| (segment as u32 + 1) * SEGMENT_SLOTS <= head.slots;
    let unsaved = (first..head.segments())
        .find(|segment| head.unsaved_in(*segment) >= if is_full(*segment) { 1 } else { min_slots });
    if let Some(segment) = stale.or(unsaved) {
        return save(call, indexes, head, segment, false).map(Some);
    }
    if head.patches >= min_slots {
        let patched = call.host.scan(
            &keys::patch(key, first as u32 * SEGMENT_SLOTS),
            &keys::patch(key, u32::MAX),
            SEGMENT_SLOTS + 1,
        )?;
        let slots = patched.iter().filter_map(|patch| keys::parse_slot(&patch.key));
        let segments: Vec<usize> = slots.map(|(.., slot)| (slot / SEGMENT_SLOTS) as usize).collect();
        let segment = segments.first().copied().unwrap_or(first);
        return save(call, indexes, head, segment, segments.first() == segments.last()).map(Some);
    }
    Ok(None)
}

fn save(
    call: &Call,
    indexes: &mut IndexCache,
    head: &Head,
    segment: usize,
    takes_last_patches: bool,
) -> Result<String> {
    let key = head.namespace.key();
    indexes.load(std::slice::from_ref(&head.namespace))?;
    if indexes.partition(key).is_some_and(|partition| segment < partition.shed) {
        return Ok("loaded an index".into());
    }
    let space = call.space().map_or(Id(0), Space::id);
    let mut transaction = call.transaction();
    transaction.delete_snapshot(key, segment)?;
    let head = transaction.head(&head.namespace)?;
    let partition = indexes.partition(key).ok_or(crate::api::Fault::Again)?;
    let (bytes, covered) = partition.snapshot(segment, head.slots, space);
    head.set_saved(segment, covered);
    if takes_last_patches {
        head.patches = 0;
    }
    for (index, chunk) in bytes.chunks(CHUNK_BYTES).enumerate() {
        transaction.put_bytes(format!("{}{index:04x}", keys::snapshot(key, segment)), chunk.to_vec());
    }
    transaction.commit()?;
    partition.stale.remove(&segment);
    Ok("saved an index segment".into())
}
