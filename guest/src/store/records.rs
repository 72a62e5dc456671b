//! Reads the records of memories wherever they are: plain, or in a batch. A plain one is always the newer.

use super::batch::{Batch, group_of};
use super::keys;
use crate::Host;
use crate::api::{Entry, Result, Value};
use crate::model::NamespaceKey;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// How many batches [`Unpacked`] holds. Each may take half a MiB.
const MAX_UNPACKED: usize = 24;

/// Memoises the batches that one call unpacks, since a search reads a passage and then those beside it.
#[derive(Default)]
pub struct Unpacked(VecDeque<(String, u64, Batch)>);

impl Unpacked {
    fn batch(&mut self, entry: &Entry) -> Result<&Batch> {
        if let Some(index) = self.0.iter().position(|(key, version, _)| *key == entry.key && *version == entry.version)
        {
            return Ok(&self.0[index].2);
        }
        let batch = Batch::from_entry(entry)?;
        self.0.truncate(MAX_UNPACKED - 1);
        self.0.push_front((entry.key.clone(), entry.version, batch));
        Ok(&self.0[0].2)
    }
}

/// Each memory's record as if it were plain, or None if it was erased.
pub fn read(host: &dyn Host, wanted: &[(NamespaceKey, u32)]) -> Result<Vec<Option<Entry>>> {
    read_with(host, wanted, &mut Unpacked::default())
}

/// As [`read`], for one of several reads that may need the same batches.
pub fn read_with(
    host: &dyn Host,
    wanted: &[(NamespaceKey, u32)],
    unpacked: &mut Unpacked,
) -> Result<Vec<Option<Entry>>> {
    let mut found = vec![None; wanted.len()];
    add_plain(host, wanted, &mut found)?;
    read_packed(host, wanted, found, unpacked)
}

/// Completes a look for plain records.
fn read_packed(
    host: &dyn Host,
    wanted: &[(NamespaceKey, u32)],
    mut found: Vec<Option<Entry>>,
    unpacked: &mut Unpacked,
) -> Result<Vec<Option<Entry>>> {
    add_packed(host, wanted, &mut found, unpacked)?;
    // Another process may move a record out of its batch between the two looks, so what is missing gets two more.
    add_plain(host, wanted, &mut found)?;
    add_packed(host, wanted, &mut found, unpacked).map(|()| found)
}

fn add_plain(host: &dyn Host, wanted: &[(NamespaceKey, u32)], found: &mut [Option<Entry>]) -> Result<()> {
    let missing = wanted.iter().zip(found).filter(|(_, found)| found.is_none());
    let (keys, missing): (Vec<_>, Vec<_>) =
        missing.map(|((namespace, slot), it)| (keys::memory(*namespace, *slot), it)).unzip();
    if !keys.is_empty() {
        missing.into_iter().zip(host.get(&keys)?).for_each(|(found, entry)| *found = entry);
    }
    Ok(())
}

fn add_packed(
    host: &dyn Host,
    wanted: &[(NamespaceKey, u32)],
    found: &mut [Option<Entry>],
    unpacked: &mut Unpacked,
) -> Result<()> {
    let mut groups: BTreeMap<(NamespaceKey, u32), Vec<usize>> = BTreeMap::new();
    for (index, (namespace, slot)) in wanted.iter().enumerate().filter(|(index, _)| found[*index].is_none()) {
        groups.entry((*namespace, group_of(*slot))).or_default().push(index);
    }
    for ((namespace, group), indexes) in groups {
        let slots: Vec<u32> = indexes.iter().map(|index| wanted[*index].1).collect();
        let records = unpack(host, namespace, group, &slots, unpacked)?;
        indexes.into_iter().for_each(|index| found[index] = records.get(&wanted[index].1).cloned());
    }
    Ok(())
}

/// As the store's `get`, but it also finds the memories that are in batches.
pub fn get(host: &dyn Host, wanted: &[String]) -> Result<Vec<Option<Entry>>> {
    let mut found = host.get(wanted)?;
    let missing = wanted.iter().enumerate().filter_map(|(index, key)| match keys::parse_slot(key) {
        Some(("memory", namespace, slot)) if found[index].is_none() => Some((index, (namespace, slot))),
        _ => None,
    });
    let (indexes, slots): (Vec<usize>, Vec<_>) = missing.unzip();
    let packed = read_packed(host, &slots, vec![None; slots.len()], &mut Unpacked::default())?;
    indexes.into_iter().zip(packed).for_each(|(index, entry)| found[index] = entry);
    Ok(found)
}

/// The records of some slots that are not erased, in order. Only those below `taken` can be in a batch.
pub fn read_range(
    host: &dyn Host,
    namespace: NamespaceKey,
    slots: Range<u32>,
    taken: u32,
) -> Result<BTreeMap<u32, Entry>> {
    let mut found = BTreeMap::new();
    super::each_in_range(host, keys::memory(namespace, slots.start), &keys::memory(namespace, slots.end), |entry| {
        found.extend(keys::parse_slot(&entry.key).map(|(.., slot)| slot).map(|slot| (slot, entry)));
    })?;
    let missing = (slots.start..slots.end.min(taken)).filter(|slot| !found.contains_key(slot));
    let missing: Vec<_> = missing.map(|slot| (namespace, slot)).collect();
    let packed = read_packed(host, &missing, vec![None; missing.len()], &mut Unpacked::default())?;
    found.extend(missing.iter().zip(packed).filter_map(|((_, slot), entry)| Some((*slot, entry?))));
    Ok(found)
}

/// The first group that holds a record, in any namespace, from one that starts at a slot on. It trusts no head.
pub fn next_group(host: &dyn Host, namespace: NamespaceKey, slot: u32) -> Result<Option<(NamespaceKey, u32)>> {
    let first =
        |start: String, family: &str| Ok(host.scan(&start, &keys::end_of(family), 1)?.pop().map(|entry| entry.key));
    let plain: Result<_> = first(keys::memory(namespace, slot), keys::MEMORIES);
    let packed: Result<_> = first(keys::batches(namespace, slot), keys::BATCHES);
    let group = |key: String| {
        let slot_key = key.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
        let (_, namespace, slot) =
            keys::parse_slot(&slot_key).ok_or_else(|| super::damaged(&key, "its key names no slot"))?;
        Ok((namespace, group_of(slot)))
    };
    Ok([plain?, packed?].into_iter().flatten().map(group).collect::<Result<Vec<_>>>()?.into_iter().min())
}

/// A damaged batch stands in for each of its records, which then fail to decode under its key.
fn unpack(
    host: &dyn Host,
    namespace: NamespaceKey,
    group: u32,
    slots: &[u32],
    unpacked: &mut Unpacked,
) -> Result<BTreeMap<u32, Entry>> {
    let mut found = BTreeMap::new();
    for entry in Batch::entries(host, namespace, group)? {
        let is_held = |slot: &&u32| Batch::named_by(&entry.key).is_some_and(|(_, held)| held.has(**slot));
        let held: Vec<u32> = slots.iter().filter(is_held).copied().collect();
        let version = entry.version;
        if held.is_empty() {
            continue;
        }
        match unpacked.batch(&entry) {
            Ok(batch) => found.extend(batch.records().filter(|(slot, _)| held.contains(slot)).map(|(slot, record)| {
                (slot, Entry { key: keys::memory(namespace, slot), value: Value::Text(record.to_owned()), version })
            })),
            Err(_) => {
                let damaged = Entry { key: entry.key, value: Value::Bytes(Vec::new()), version };
                found.extend(held.into_iter().map(|slot| (slot, damaged.clone())));
            }
        }
    }
    Ok(found)
}
