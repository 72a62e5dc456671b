//! The loaded partitions. They follow the store through its change feed, as a read replica would.

use super::{Corpus, Partition, Vector};
use crate::Host;
use crate::api::{Entry, Fault, Position, Result, Value};
use crate::config::Budget;
use crate::model::{Id, Namespace, NamespaceKey};
use crate::store::{self, Baseline, Head, SEGMENT_SLOTS, keys, records};
use crate::text::hash;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const FEED_PAGE: u32 = 256;
/// How many memories one call indexes before it asks to be repeated.
const SLICE: u32 = SEGMENT_SLOTS;

/// The embedder whose vectors the store searches. Vectors of different spaces are never compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Space {
    pub name: String,
    pub dimensions: usize,
}

impl Space {
    pub fn id(&self) -> Id {
        Id(hash(&[&self.name, &self.dimensions.to_string()]))
    }

    pub fn decode(&self, entry: &Entry) -> Option<Vector> {
        let Value::Bytes(bytes) = &entry.value else { return None };
        Vector::decode(bytes, self.id(), self.dimensions)
    }
}

pub struct IndexCache {
    pub(super) host: Rc<dyn Host>,
    pub budget: Budget,
    /// Counts the calls.
    pub(super) call: u64,
    /// None until the first call, and after a fault that may have left the indexes half changed.
    position: Option<Position>,
    /// How many changes the feed has brought, and how many this instance has made.
    changes: u64,
    own_changes: Rc<Cell<u64>>,
    format: u32,
    /// Whether the indexes have taken anything in since they were fitted to the budget.
    is_grown: bool,
    space: Option<Space>,
    /// The heads, jobs, leases and open conversations that have changed since the background last asked. None until it first does.
    changed_work: Option<BTreeSet<String>>,
    /// Every namespace in the store, by the key of its head. None until it is asked for, and once a new one appears.
    namespaces: Option<BTreeMap<String, Namespace>>,
    pub(super) partitions: BTreeMap<NamespaceKey, Partition>,
    /// The memory whose record a [`Corpus`] last failed to read.
    unreadable: Cell<Option<(NamespaceKey, u32)>>,
}

impl IndexCache {
    pub fn new(host: Rc<dyn Host>, budget: Budget) -> Self {
        Self {
            host,
            budget,
            call: 0,
            position: None,
            changes: 0,
            own_changes: Rc::default(),
            format: 0,
            is_grown: false,
            space: None,
            changed_work: None,
            namespaces: None,
            partitions: BTreeMap::new(),
            unreadable: Cell::new(None),
        }
    }

    /// How far the indexes have followed the store.
    pub fn baseline(&self) -> Baseline {
        Baseline {
            host: Rc::clone(&self.host),
            sequence: self.position.map_or(0, |position| position.sequence),
            format: self.format,
            own_changes: Rc::clone(&self.own_changes),
        }
    }

    /// Since the indexes were last started over.
    pub fn changes_by_others(&self) -> u64 {
        self.changes.saturating_sub(self.own_changes.get())
    }

    pub fn space(&self) -> Option<&Space> {
        self.space.as_ref()
    }

    /// The keys of the heads, jobs, leases and open conversations that have changed since this was last called. None if any may have.
    pub fn take_changed_work(&mut self) -> Option<BTreeSet<String>> {
        self.changed_work.replace(BTreeSet::new())
    }

    /// Every namespace that has had a memory, loaded or not.
    pub fn namespaces(&mut self) -> Result<impl Iterator<Item = &Namespace>> {
        if self.namespaces.is_none() {
            let heads = store::all::<Head>(&*self.host, keys::HEADS)?;
            self.namespaces = Some(heads.into_iter().map(|head| (head.key, head.value.namespace)).collect());
        }
        Ok(self.namespaces.iter().flat_map(BTreeMap::values))
    }

    /// Applies what has been committed since the last call, by any process.
    pub fn catch_up(&mut self) -> Result<()> {
        let host = &*Rc::clone(&self.host);
        self.unreadable.set(None);
        let mut work = 0;
        self.call += 1;
        while work < SLICE {
            let page = host.changes(self.position, FEED_PAGE)?;
            let holds = |wanted: &str| page.keys.iter().any(|key| key == wanted);
            if page.restart || holds(keys::FORMAT) || (holds(keys::EMBEDDER) && !self.take_first_space(host)?) {
                self.start_over(host)?;
                continue;
            }
            let count = page.keys.len();
            self.namespaces
                .take_if(|known| page.keys.iter().any(|key| key.starts_with(keys::HEADS) && !known.contains_key(key)));
            if let Some(changed) = &mut self.changed_work {
                let is_work = |key: &&String| {
                    [keys::HEADS, keys::JOBS, keys::LEASES, keys::OPEN].iter().any(|family| key.starts_with(family))
                };
                changed.extend(page.keys.iter().filter(is_work).cloned());
            }
            work += self.apply(host, page.keys)?;
            self.position = Some(page.next);
            self.changes += count as u64;
            if count < FEED_PAGE as usize {
                return Ok(());
            }
        }
        Err(Fault::Again)
    }

    fn start_over(&mut self, host: &dyn Host) -> Result<()> {
        *self = Self::new(Rc::clone(&self.host), self.budget);
        let present = host.changes(None, 0)?.next;
        self.format = store::check_format(host)?;
        self.space = store::get(host, keys::EMBEDDER)?.value;
        self.position = Some(present);
        Ok(())
    }

    /// Says whether the indexes can stay as they are, which spares a first import indexing everything twice.
    /// They can if they have no vectors to drop and none to read.
    fn take_first_space(&mut self, host: &dyn Host) -> Result<bool> {
        if self.space.is_some() {
            return Ok(false);
        }
        let space = store::get(host, keys::EMBEDDER)?.value;
        for namespace in self.partitions.keys() {
            if !host.scan(&keys::vector(*namespace, 0), &keys::vector(*namespace, u32::MAX), 1)?.is_empty() {
                return Ok(false);
            }
        }
        self.space = space;
        Ok(true)
    }

    fn apply(&mut self, host: &dyn Host, mut changed: Vec<String>) -> Result<u32> {
        changed.retain(|key| match keys::parse_slot(key) {
            Some(("memory" | "vector", namespace, slot)) => self
                .partitions
                .get(&namespace)
                .is_some_and(|known| known.complete || (slot as usize) < known.rows.len()),
            _ => false,
        });
        if changed.is_empty() {
            return Ok(0);
        }
        // Key order puts new slots in order, and each memory before its vector.
        changed.sort_unstable();
        changed.dedup();
        let entries = records::get(host, &changed)?;
        let mut erased: BTreeMap<NamespaceKey, Vec<u32>> = BTreeMap::new();
        for (key, _) in changed.iter().zip(&entries).filter(|(_, entry)| entry.is_none()) {
            if let Some(("memory", namespace, slot)) = keys::parse_slot(key) {
                erased.entry(namespace).or_default().push(slot);
            }
        }
        for (namespace, slots) in erased {
            self.partitions.entry(namespace).and_modify(|partition| partition.drop_postings(&slots));
        }
        for (key, entry) in changed.iter().zip(entries) {
            if let Some(partition) =
                keys::parse_slot(key).and_then(|(_, namespace, _)| self.partitions.get_mut(&namespace))
            {
                partition.apply_record(host, key, entry.as_ref(), self.space.as_ref());
            }
        }
        if let Some(space) = &self.space {
            for partition in self.partitions.values_mut() {
                partition.compact_vectors(partition.rows.len() as u32, space.dimensions);
            }
        }
        self.is_grown = true;
        Ok(changed.len() as u32)
    }

    /// If a call failed on an indexed memory that it could not read, reads that again, and drops it if it is damaged
    /// or gone. Says whether the call is worth repeating.
    pub fn drop_unreadable(&mut self) -> Result<bool> {
        let Some((namespace, slot)) = self.unreadable.take() else { return Ok(false) };
        let is_held = |known: &&mut Partition| known.rows.get(slot as usize).is_some_and(|row| row.state().is_some());
        let Some(partition) = self.partitions.get_mut(&namespace).filter(is_held) else { return Ok(false) };
        let record = records::read(&*self.host, &[(namespace, slot)])?.pop().flatten();
        partition.apply_record(&*self.host, &keys::memory(namespace, slot), record.as_ref(), None);
        Ok(true)
    }

    /// Reads the partitions that are not in memory yet, or a slice of them.
    pub fn load(&mut self, namespaces: &[Namespace]) -> Result<()> {
        let host = &*Rc::clone(&self.host);
        for namespace in namespaces {
            self.partitions.entry(namespace.key()).or_insert_with(|| Partition::new(namespace.clone())).used =
                self.call;
        }
        let outcome = self.read_slice(host, namespaces);
        if std::mem::take(&mut self.is_grown) {
            self.fit(host);
        }
        outcome
    }

    fn read_slice(&mut self, host: &dyn Host, namespaces: &[Namespace]) -> Result<()> {
        let mut work = 0;
        for namespace in namespaces {
            let key = namespace.key();
            let partition = self.partitions.get_mut(&key).ok_or(Fault::Again)?;
            if partition.complete && partition.namespace == *namespace {
                continue;
            }
            let head = Head::read_or_recover(host, namespace)?;
            if head.namespace != *namespace || partition.namespace != *namespace {
                return Err(Fault::Storage(format!("two scopes or audiences share the key {key}; rename the scope")));
            }
            // With room to spare, since growing would copy them all.
            partition.rows.reserve((head.slots as usize * 9 / 8).saturating_sub(partition.rows.len()));
            self.is_grown = true;
            while partition.segments.len() < head.segments() {
                if work >= SLICE {
                    return Err(Fault::Again);
                }
                match partition.load_segment(host, &head, self.space.as_ref()) {
                    Ok(cost) => work += cost,
                    Err(fault) => {
                        self.partitions.remove(&key);
                        return Err(fault);
                    }
                }
            }
            partition.complete = true;
            if let Some(changed) = self.changed_work.as_mut().filter(|_| !partition.stale.is_empty()) {
                changed.insert(keys::head(key));
            }
        }
        Ok(())
    }

    /// The memories of namespaces that are loaded.
    pub fn corpus(&self, namespaces: &[Namespace]) -> Corpus<'_> {
        let partitions = namespaces.iter().filter_map(|namespace| self.partitions.get(&namespace.key()));
        Corpus {
            host: &*self.host,
            unreadable: &self.unreadable,
            space: self.space.as_ref(),
            unpacked: Default::default(),
            partitions: partitions.filter(|known| known.complete).collect(),
        }
    }

    /// A partition, if it has been loaded.
    pub fn partition(&mut self, namespace: NamespaceKey) -> Option<&mut Partition> {
        self.partitions.get_mut(&namespace).filter(|partition| partition.complete)
    }
}
