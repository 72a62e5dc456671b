//! Brings one group of slots to the temperatures that it should have.
//!
//! A move takes two commits. The first writes a batch beside the plain records. The second reads the batch back from
//! the store, and deletes the records that it matches byte for byte. Both follow from what is stored, so either can
//! be cut short, repeated or raced.

use super::policy::days_untouched;
use super::{exchange, summary};
use crate::api::{Level, Result, Value, or_degrade};
use crate::call::Call;
use crate::cold::Cooling;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::llm::reply;
use crate::model::{Id, Memory, Namespace, Temperature};
use crate::queue::{self, Digest, Task};
use crate::store::batch::{Batch, GROUP_SLOTS, Slots};
use crate::store::frame::{self, Algorithm};
use crate::store::manifest::{BatchInfo, BatchManifest, Summary};
use crate::store::{self, Transaction, keys};
use crate::{Host, archive};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// The most content of one batch or object. A record that is larger by itself stays plain.
pub const MAX_BYTES: usize = frame::MAX_BYTES / 4;
/// The archive gets few and large objects: fewer memories than this wait up to a month for company.
const MIN_ARCHIVED: usize = GROUP_SLOTS as usize / 4;
const COMPANY_DAYS: i64 = 30;
/// Bounds what the import of an old collection costs in chat calls.
const MODEL_SUMMARIES_A_DAY: u32 = 20;

/// A memory of the group in hand.
pub struct Item {
    pub memory: Memory,
    /// Its record, byte for byte.
    pub record: String,
    pub temperature: Temperature,
    /// Whether the store has a plain record of it, and whether that is `record`.
    has_plain: bool,
    is_changed: bool,
}

impl Item {
    pub fn change(&mut self, change: impl FnOnce(&mut Memory)) {
        change(&mut self.memory);
        self.record = store::encode(&self.memory);
        self.is_changed = true;
    }
}

type Items = BTreeMap<u32, Item>;

/// Takes the next step for a group of a loaded namespace, and says what it was. None when nothing is left to do.
pub fn settle(
    call: &Call,
    indexes: &IndexCache,
    cooling: &mut Cooling,
    namespace: &Namespace,
    group: u32,
    is_asked: bool,
) -> Result<Option<String>> {
    let corpus = indexes.corpus(std::slice::from_ref(namespace));
    let now = call.now;
    let policy = call.config.cold;
    let rows = corpus.partitions.first().map_or(&[][..], |partition| partition.rows());
    let live = (group..group + GROUP_SLOTS).filter_map(|slot| Some((slot, rows.get(slot as usize)?)));
    let live: BTreeMap<u32, &Row> = live.filter(|(_, row)| row.state().is_some()).collect();
    let wanted: BTreeMap<u32, Temperature> =
        live.iter().map(|(slot, row)| (*slot, policy.temperature(row, now))).collect();
    let manifest = BatchManifest::read(call.host, namespace.key(), group)?;

    let may_send = cooling.outage.is_none() && call.host.locate().is_some();
    let sends = may_send && has_object_due(call, &live, &manifest, is_asked);
    let is_in_place = |(slot, temperature): (&u32, &Temperature)| manifest.temperature(*slot) == *temperature;
    if !sends && manifest.thawed.is_empty() && wanted.iter().all(is_in_place) {
        return Ok(None);
    }
    let Some((mut items, stored)) = read(call.host, namespace, group, &wanted)? else { return Ok(None) };
    let mut transaction = call.transaction();
    let is_reserving =
        if sends { or_degrade(archive::reserve(call.host, &mut transaction, namespace, group))? } else { Ok(false) };
    let outage = match (is_reserving, &cooling.outage) {
        (Ok(true), _) => return transaction.commit().map(|()| Some("made room in the archive".into())),
        (Err(cause), _) => Some(cause),
        (_, Some((_, cause))) => Some(cause.clone()),
        (_, None) => or_degrade(exchange::exchange(call.host, namespace, group, &mut items, sends))?.err(),
    };
    // What could not be fetched stays where it is, for the next pass to try again.
    items
        .values_mut()
        .filter(|item| item.memory.stub.is_some())
        .for_each(|item| item.temperature = Temperature::Archive);
    let moved = Move { call, corpus: &corpus, cooling, namespace, group, items: &items, manifest: &manifest }
        .write(&mut transaction, &stored)?;
    transaction.commit()?;
    cooling.count_summaries(moved.summaries, now);
    if let Some(cause) = outage {
        cooling.note_outage(call, cause);
    }
    Ok(moved.did)
}

/// Whether a group's memories that are due for the archive should go now, or wait for more.
fn has_object_due(call: &Call, rows: &BTreeMap<u32, &Row>, manifest: &BatchManifest, is_asked: bool) -> bool {
    let policy = call.config.cold;
    let is_stub = |slot: u32| manifest.batch_of(slot).is_some_and(|batch| batch.stubs.has(slot));
    let is_due =
        |(slot, row): &(&u32, &&Row)| policy.temperature(row, call.now) == Temperature::Archive && !is_stub(**slot);
    let waiting: Vec<&Row> = rows.iter().filter(is_due).map(|(_, row)| *row).collect();
    let is_overdue = |row: &&Row| days_untouched(row, call.now) >= i64::from(policy.after_days[2]) + COMPANY_DAYS;
    !waiting.is_empty() && (is_asked || waiting.len() >= MIN_ARCHIVED || waiting.iter().any(is_overdue))
}

/// A group's memories and batches. None if any is damaged: the group is then left as it is, for a repair.
fn read(
    host: &dyn Host,
    namespace: &Namespace,
    group: u32,
    wanted: &BTreeMap<u32, Temperature>,
) -> Result<Option<(Items, Vec<Batch>)>> {
    let first = keys::memory(namespace.key(), group);
    let end = keys::memory(namespace.key(), group + GROUP_SLOTS);
    let plain = host.scan(&first, &end, GROUP_SLOTS)?;
    let packed = Batch::entries(host, namespace.key(), group)?;
    let decode = || {
        let batches: Vec<Batch> = packed.iter().map(|entry| Batch::from_entry(entry).ok()).collect::<Option<_>>()?;
        let mut records: BTreeMap<u32, (&str, bool)> =
            batches.iter().flat_map(Batch::records).map(|(slot, record)| (slot, (record, false))).collect();
        for entry in &plain {
            let Value::Text(record) = &entry.value else { return None };
            records.insert(keys::parse_slot(&entry.key)?.2, (record, true));
        }
        let item = |(slot, (record, has_plain)): (u32, (&str, bool))| {
            let temperature =
                wanted.get(&slot).filter(|_| record.len() < MAX_BYTES).copied().unwrap_or(Temperature::Hot);
            // A record that was edited by hand may have line breaks, which mean nothing in JSON.
            let memory = serde_json::from_str(record).ok()?;
            let record = record.replace('\n', " ");
            Some((slot, Item { memory, record, temperature, has_plain, is_changed: false }))
        };
        let items = records.into_iter().map(item).collect::<Option<_>>()?;
        Some((items, batches))
    };
    let read = decode();
    if read.is_none() {
        host.log(Level::Warn, &format!("a damaged record near {first} is not moved; run `mymem doctor`"));
    }
    Ok(read)
}

/// The batches that some memories belong in.
fn plan(group: u32, items: &Items) -> Vec<(Temperature, Batch)> {
    let mut planned: Vec<(Temperature, Batch)> = Vec::new();
    for temperature in [Temperature::Warm, Temperature::Cold, Temperature::Archive] {
        for (slot, item) in items.iter().filter(|(_, item)| item.temperature == temperature) {
            let has_room = |(kind, batch): &(Temperature, Batch)| {
                *kind == temperature && batch.content.len() + item.record.len() < MAX_BYTES
            };
            if !planned.last().is_some_and(has_room) {
                let algorithm = if temperature == Temperature::Archive { Algorithm::Zstd } else { Algorithm::Lz4 };
                planned
                    .push((temperature, Batch { group, slots: Slots::default(), algorithm, content: String::new() }));
            }
            if let Some((_, batch)) = planned.last_mut() {
                batch.slots = batch.slots.with([*slot].into_iter().collect());
                batch.content.extend([&item.record, "\n"]);
            }
        }
    }
    planned
}

struct Move<'a> {
    call: &'a Call<'a>,
    /// Of its one namespace.
    corpus: &'a Corpus<'a>,
    cooling: &'a Cooling,
    namespace: &'a Namespace,
    group: u32,
    items: &'a Items,
    manifest: &'a BatchManifest,
}

#[derive(Default)]
struct Moved {
    did: Option<String>,
    /// How many were asked of the chat model.
    summaries: u32,
}

impl Move<'_> {
    fn write(&self, transaction: &mut Transaction, stored: &[Batch]) -> Result<Moved> {
        let key = self.namespace.key();
        let planned = plan(self.group, self.items);
        let mut manifest = BatchManifest::default();
        let mut verified = Slots::default();
        let mut moved = Moved::default();
        let dropped: Vec<_> = stored.iter().filter(|old| planned.iter().all(|(_, new)| new != *old)).collect();
        dropped.iter().for_each(|old| transaction.delete(old.key(key)));
        for (temperature, batch) in &planned {
            let hash = Id(xxh3_64(batch.content.as_bytes()));
            let known = self.manifest.batches.iter().find(|old| (old.hash, old.temperature) == (hash, *temperature));
            let is_stored = stored.contains(batch);
            if is_stored {
                verified = verified.with(batch.slots);
            } else {
                manifest.thawed = manifest.thawed.with(batch.slots);
            }
            if let Some(known) = known.filter(|_| is_stored) {
                manifest.batches.push(known.clone());
                continue;
            }
            let packed = frame::pack(batch.algorithm, &batch.content);
            let summary = self.summary(transaction, *temperature, batch.slots, &mut moved)?;
            manifest.batches.push(BatchInfo { summary, ..self.label(*temperature, batch, hash, packed.len()) });
            if !is_stored {
                transaction.put_bytes(batch.key(key), packed);
            }
        }
        let mut released = 0;
        for (slot, item) in self.items {
            match (verified.has(*slot), item.has_plain) {
                (true, true) => {
                    transaction.delete(keys::memory(key, *slot));
                    released += 1;
                }
                (false, has_plain) if item.is_changed || !has_plain => {
                    transaction.put_text(keys::memory(key, *slot), item.record.clone());
                }
                _ => {}
            }
        }
        if manifest != *self.manifest || !transaction.is_empty() {
            moved.did = Some(match (released, manifest.thawed.len()) {
                (0, 0) => "brought batches up to date".into(),
                (0, packed) => format!("packed {packed} old memories"),
                (released, _) => format!("verified the batches of {released} old memories"),
            });
            *transaction.manifest(self.namespace, self.group)? = manifest;
        }
        Ok(moved)
    }

    fn label(&self, temperature: Temperature, batch: &Batch, hash: Id, stored_bytes: usize) -> BatchInfo {
        let members = || batch.slots.in_group(self.group).map(|slot| (slot, &self.items[&slot]));
        let stubs = || members().filter_map(|(slot, item)| Some((slot, item.memory.stub.as_ref()?)));
        let original = |item: &Item| item.memory.stub.as_ref().map_or(item.record.len() as u32, |stub| stub.bytes);
        let times = || members().map(|(_, item)| item.memory.at);
        BatchInfo {
            slots: batch.slots,
            temperature,
            algorithm: batch.algorithm,
            original_bytes: members().map(|(_, item)| original(item)).sum(),
            stored_bytes: stored_bytes as u32,
            stubs: stubs().map(|(slot, _)| slot).collect(),
            archived_bytes: stubs().map(|(_, stub)| stub.share).sum(),
            oldest: times().min().unwrap_or_default(),
            newest: times().max().unwrap_or_default(),
            made: self.call.now,
            hash,
            summary: None,
        }
    }

    /// Rules write it at once. A chat model, if there is one, is asked for a better one.
    fn summary(
        &self,
        transaction: &mut Transaction,
        temperature: Temperature,
        slots: Slots,
        moved: &mut Moved,
    ) -> Result<Option<Summary>> {
        let Self { call, corpus, cooling, .. } = *self;
        let known = self.manifest.batches.iter().find(|old| old.slots == slots).and_then(|old| old.summary.as_ref());
        let known = known.filter(|known| holds(corpus, self.group, known));
        // A summary of passages would be one more copy of what was said, and its only reader lists facts.
        if temperature < Temperature::Cold || known.is_some() || self.namespace.is_episodes() {
            return Ok(known.cloned());
        }
        let current =
            slots.in_group(self.group).filter(|slot| corpus.row(Doc { partition: 0, slot: *slot }).is_current());
        let members: Vec<(u32, &Memory)> = current.map(|slot| (slot, &self.items[&slot].memory)).collect();
        let may_ask =
            cooling.summaries_today(call.now).is_none_or(|asked| asked + moved.summaries < MODEL_SUMMARIES_A_DAY);
        let sample = summary::sample(&members);
        if may_ask && sample.len() >= summary::MIN_FOR_A_MODEL && call.host.describe().chat.is_some() {
            let sources = sample.iter().map(|(slot, _)| *slot).collect();
            let memories: Vec<Memory> = sample.into_iter().map(|(_, memory)| memory.clone()).collect();
            queue::enqueue_upkeep(call, transaction, &memories, |excerpts| {
                Task::Digest(Digest { group: self.group, slots, sources, excerpts })
            });
            moved.summaries += 1;
        }
        summary::of_batch(call.config.cold.summary, corpus, call.space(), &members)
    }
}

/// Whether a summary tells only of memories that are current, in a corpus of its one namespace.
pub fn holds(corpus: &Corpus, group: u32, summary: &Summary) -> bool {
    let rows = corpus.partitions.first().map_or(&[][..], |partition| partition.rows());
    summary.sources.in_group(group).all(|slot| rows.get(slot as usize).is_some_and(Row::is_current))
}

/// Takes a model's summary of a batch, unless the batch has gone meanwhile.
pub fn take_summary(
    host: &dyn Host,
    transaction: &mut Transaction,
    namespace: &Namespace,
    &Digest { group, slots, sources, .. }: &Digest,
    answer: &str,
) -> Result<()> {
    let lines = vec![reply::read_summary(answer)?];
    let model = host.describe().chat.map(|model| model.name);
    if let Some(label) = transaction.manifest(namespace, group)?.batches.iter_mut().find(|label| label.slots == slots) {
        label.summary = Some(Summary { method: "abstractive".into(), model, lines, sources });
    }
    Ok(())
}
