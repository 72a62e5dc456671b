//! Gathers a call's writes into its one commit.

use super::batch::{Batch, Slots, group_of};
use super::manifest::BatchManifest;
use super::{FORMAT_VERSION, Format, Head, SEGMENT_SLOTS, Versioned, keys};
use crate::api::{Expectation, Fault, Result, Value, Write};
use crate::model::{Audience, Collection, Memory, Namespace, NamespaceKey, Origin, Timestamp};
use crate::{Host, store};
use serde::Serialize;
use std::cell::Cell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The state of the store that a call's conclusions rest on.
#[derive(Clone)]
pub struct Baseline {
    pub host: Rc<dyn Host>,
    /// The last change that the indexes have seen.
    pub sequence: u64,
    /// The version in the store's format record, or 0 if it has none yet.
    pub format: u32,
    /// Counts the writes of this instance, to tell them from those of others in the change feed.
    pub own_changes: Rc<Cell<u64>>,
}

/// Writes that land together or not at all, by optimistic concurrency control.
pub struct Transaction {
    baseline: Baseline,
    now: Timestamp,
    guest_bytes: u64,
    heads: BTreeMap<NamespaceKey, Head>,
    /// As they were read, and as they are to be.
    manifests: BTreeMap<String, (BatchManifest, BatchManifest)>,
    expect: BTreeMap<String, u64>,
    writes: BTreeMap<String, Option<Value>>,
    /// The segments whose snapshots an erase has removed.
    erased_segments: BTreeSet<(NamespaceKey, usize)>,
    erase: bool,
    /// The memories that it adds or revives.
    arrivals: Vec<(Namespace, u32)>,
}

impl Transaction {
    /// `guest_bytes` is the storage budget of each guest and group.
    pub fn new(baseline: Baseline, now: Timestamp, guest_bytes: u64) -> Self {
        Self {
            baseline,
            now,
            guest_bytes,
            heads: BTreeMap::new(),
            manifests: BTreeMap::new(),
            expect: BTreeMap::new(),
            writes: BTreeMap::new(),
            erased_segments: BTreeSet::new(),
            erase: false,
            arrivals: Vec::new(),
        }
    }

    /// Makes the commit lose if a record has changed since it was read.
    pub fn expect<T>(&mut self, read: &Versioned<T>) {
        self.expect.entry(read.key.clone()).or_insert(read.version);
    }

    /// Writes back a record that was read and changed.
    pub fn save<T: Serialize>(&mut self, record: &Versioned<T>) {
        self.expect(record);
        self.put(record.key.clone(), &record.value);
    }

    /// Saves a list without some of its items, if it has any of them.
    pub fn retain<T: Serialize>(&mut self, mut list: Versioned<Vec<T>>, is_kept: impl Fn(&T) -> bool) {
        let count = list.value.len();
        list.value.retain(is_kept);
        if list.value.len() < count {
            self.save(&list);
        }
    }

    /// Deletes a record that was read.
    pub fn remove<T>(&mut self, record: &Versioned<T>) {
        self.expect(record);
        self.delete(record.key.clone());
    }

    pub fn put<T: Serialize>(&mut self, key: String, value: &T) {
        self.put_text(key, store::encode(value));
    }

    pub fn put_text(&mut self, key: String, json: String) {
        self.writes.insert(key, Some(Value::Text(json)));
    }

    pub fn put_bytes(&mut self, key: String, bytes: Vec<u8>) {
        self.writes.insert(key, Some(Value::Bytes(bytes)));
    }

    pub fn delete(&mut self, key: String) {
        self.writes.insert(key, None);
    }

    /// Asks that deleted and replaced values leave no trace in the store's files.
    pub fn leave_no_trace(&mut self) {
        self.erase = true;
    }

    /// A namespace's head. The commit loses if anyone else writes there after the indexes caught up,
    /// so whatever this call concluded from them still holds when it lands.
    pub fn head(&mut self, namespace: &Namespace) -> Result<&mut Head> {
        let key = namespace.key();
        let vacant = match self.heads.entry(key) {
            Entry::Occupied(head) => return Ok(head.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let (read, damage) = Head::examine(&*self.baseline.host, key)?;
        if let Some(cause) = damage {
            return Err(store::damaged(&read.key, &cause));
        }
        if read.version > self.baseline.sequence {
            return Err(Fault::Conflict);
        }
        self.expect.insert(read.key, read.version);
        Ok(vacant.insert(read.value.unwrap_or_else(|| Head { cooled: self.now, ..Head::new(namespace.clone()) })))
    }

    /// The manifest of a slot's group, to be written back if it changes. The head guards it.
    pub fn manifest(&mut self, namespace: &Namespace, slot: u32) -> Result<&mut BatchManifest> {
        self.head(namespace)?;
        Ok(match self.manifests.entry(keys::manifest(namespace.key(), group_of(slot))) {
            Entry::Occupied(manifests) => &mut manifests.into_mut().1,
            Entry::Vacant(vacant) => {
                let manifest = BatchManifest::read(&*self.baseline.host, namespace.key(), group_of(slot))?;
                &mut vacant.insert((manifest.clone(), manifest)).1
            }
        })
    }

    /// Turns the batch that holds a slot back into plain records, so that no old copy or summary of it remains.
    pub fn unpack(&mut self, namespace: &Namespace, slot: u32) -> Result<()> {
        for entry in Batch::entries(&*self.baseline.host, namespace.key(), group_of(slot))? {
            let holds_slot = Batch::named_by(&entry.key).is_some_and(|(_, slots)| slots.has(slot));
            if !holds_slot || self.writes.contains_key(&entry.key) {
                continue;
            }
            let batch = Batch::from_entry(&entry)?;
            let keys: Vec<_> = batch.records().map(|(slot, _)| keys::memory(namespace.key(), slot)).collect();
            for ((key, plain), (_, record)) in keys.iter().zip(self.baseline.host.get(&keys)?).zip(batch.records()) {
                if plain.is_none() && !self.writes.contains_key(key) {
                    self.put_text(key.clone(), record.to_owned());
                }
            }
            self.delete(entry.key);
            let manifest = self.manifest(namespace, slot)?;
            manifest.batches.retain(|label| label.slots != batch.slots);
            manifest.thawed = manifest.thawed.without(batch.slots);
        }
        Ok(())
    }

    /// Whether a namespace is within its storage budget. The owner has none.
    pub fn has_room(&mut self, namespace: &Namespace) -> Result<bool> {
        let budget = self.guest_bytes;
        Ok(namespace.audience == Audience::Owner || self.head(namespace)?.bytes < budget)
    }

    /// Writes the format record again, which has every process build its indexes anew.
    pub fn stamp(&mut self) {
        let version = self.baseline.format.max(store::FACTS_FORMAT_VERSION);
        self.put(keys::FORMAT.into(), &Format { version });
    }

    pub fn has_written(&self, key: &str) -> bool {
        self.writes.contains_key(key)
    }

    /// Adds a memory, and gives its slot.
    pub fn insert(&mut self, memory: &Memory) -> Result<u32> {
        let now = self.now;
        let head = self.head(&memory.namespace)?;
        let slot = head.slots;
        head.slots += 1;
        head.bytes += budgeted_bytes(memory);
        match memory.source.origin {
            Origin::Tool | Origin::Capture if memory.passage.is_none() => {
                head.grew = head.grew.max(memory.valid_from).min(now)
            }
            _ => head.curated += u32::from(head.curated == slot),
        }
        self.put(keys::memory(memory.namespace.key(), slot), memory);
        self.arrivals.push((memory.namespace.clone(), slot));
        Ok(slot)
    }

    /// Brings back a memory whose import was undone.
    pub fn readmit(&mut self, slot: u32, memory: Memory) -> Result<()> {
        self.arrivals.push((memory.namespace.clone(), slot));
        self.replace(slot, &Memory { withdrawn: false, forgotten_at: None, ..memory })
    }

    pub fn take_arrivals(&mut self) -> Vec<(Namespace, u32)> {
        std::mem::take(&mut self.arrivals)
    }

    /// Changes a memory's state, figures or links. One that was in a batch is plain again.
    pub fn replace(&mut self, slot: u32, memory: &Memory) -> Result<()> {
        let manifest = self.manifest(&memory.namespace, slot)?;
        if manifest.batch_of(slot).is_some() {
            manifest.thawed = manifest.thawed.with(Slots::from_iter([slot]));
        }
        self.put(keys::memory(memory.namespace.key(), slot), memory);
        self.patch(&memory.namespace, slot)
    }

    pub fn set_vector(&mut self, namespace: &Namespace, slot: u32, encoded: Vec<u8>) -> Result<()> {
        self.put_bytes(keys::vector(namespace.key(), slot), encoded);
        self.patch(namespace, slot)
    }

    /// As [`Transaction::discard`], leaving no trace in the store's files.
    pub fn erase(&mut self, namespace: &Namespace, slot: u32) -> Result<()> {
        self.leave_no_trace();
        self.discard(namespace, slot)
    }

    /// Removes a memory, its vector, and the snapshot that holds its terms.
    pub fn discard(&mut self, namespace: &Namespace, slot: u32) -> Result<()> {
        let key = namespace.key();
        let segment = (slot / SEGMENT_SLOTS) as usize;
        self.head(namespace)?.set_saved(segment, 0);
        if namespace.audience != Audience::Owner {
            let record = store::records::read(&*self.baseline.host, &[(key, slot)])?.pop().flatten();
            let freed = record.and_then(|record| store::parse(&record.value).ok()).as_ref().map_or(0, budgeted_bytes);
            let head = self.head(namespace)?;
            head.bytes = head.bytes.saturating_sub(freed);
        }
        self.unpack(namespace, slot)?;
        self.delete(keys::memory(key, slot));
        self.delete(keys::vector(key, slot));
        if self.erased_segments.insert((key, segment)) {
            self.delete_snapshot(key, segment)?;
        }
        Ok(())
    }

    /// Puts a passage that has lost sentences in the place of the whole one, of which it leaves no trace.
    pub fn redact(&mut self, slot: u32, rest: &Memory) -> Result<()> {
        self.erase(&rest.namespace, slot)?;
        self.put(keys::memory(rest.namespace.key(), slot), rest);
        let head = self.head(&rest.namespace)?;
        head.bytes += budgeted_bytes(rest);
        head.embedded = head.embedded.min(slot);
        Ok(())
    }

    /// Removes a segment's snapshot with its patches.
    pub fn delete_snapshot(&mut self, namespace: NamespaceKey, segment: usize) -> Result<()> {
        let first = segment as u32 * SEGMENT_SLOTS;
        let start = keys::patch(namespace, first);
        let end = keys::patch(namespace, first + SEGMENT_SLOTS);
        let mut entries = self.baseline.host.scan(&start, &end, SEGMENT_SLOTS)?;
        entries.extend(store::scan_prefix(&*self.baseline.host, &keys::snapshot(namespace, segment))?);
        entries.into_iter().for_each(|entry| self.delete(entry.key));
        Ok(())
    }

    fn patch(&mut self, namespace: &Namespace, slot: u32) -> Result<()> {
        let head = self.head(namespace)?;
        if head.is_saved(slot) {
            head.patches += 1;
            self.put(keys::patch(namespace.key(), slot), &true);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.heads.is_empty()
    }

    pub fn commit(mut self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        for (key, (_, manifest)) in std::mem::take(&mut self.manifests).into_iter().filter(|(_, (old, new))| old != new)
        {
            if manifest.batches.is_empty() { self.delete(key) } else { self.put(key, &manifest) }
        }
        if let Some((key, _)) = self.expect.iter().find(|(_, version)| **version == store::DAMAGED) {
            return Err(store::damaged(key, "it would be overwritten"));
        }
        let needed = self.heads.values().map(|head| match head.namespace.collection {
            Collection::Facts => store::FACTS_FORMAT_VERSION,
            Collection::Episodes => store::EPISODES_FORMAT_VERSION,
            Collection::Notes => FORMAT_VERSION,
        });
        let format = Format { version: needed.max().unwrap_or(store::FACTS_FORMAT_VERSION) };
        if self.baseline.format == 0 {
            self.save(&Versioned { key: keys::FORMAT.into(), value: format, version: 0 });
        } else if self.baseline.format < format.version {
            // An older MyMem would erase facts and leave their passages or notes, so it must refuse the store from now on.
            self.put(keys::FORMAT.into(), &format);
        }
        // Heads go last: a reader that has seen a head's version has then seen its whole commit.
        let heads = self.heads.iter().map(|(key, head)| (keys::head(*key), Some(Value::Text(store::encode(head)))));
        let writes: Vec<_> = self.writes.into_iter().chain(heads).map(|(key, value)| Write { key, value }).collect();
        let expect: Vec<_> = self.expect.into_iter().map(|(key, version)| Expectation { key, version }).collect();
        self.baseline.host.commit(&expect, &writes, self.erase)?;
        self.baseline.own_changes.update(|count| count + writes.len() as u64);
        Ok(())
    }
}

/// Its words and labels, and a share for the rest of its record.
fn budgeted_bytes(memory: &Memory) -> u64 {
    const OVERHEAD: usize = 100;
    let words = [&memory.text].into_iter().chain(&memory.summary).chain(&memory.tags).chain(&memory.entities);
    if memory.namespace.audience == Audience::Owner {
        0
    } else {
        (OVERHEAD + words.map(String::len).sum::<usize>()) as u64
    }
}
