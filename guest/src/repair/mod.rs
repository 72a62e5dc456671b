//! Finds damaged records. On request it rebuilds those that are derived, and sets the others aside.

#[cfg(test)]
mod tests;

use crate::api::{Entry, Examination, ExamineRequest, Flaw, Result};
use crate::call::Call;
use crate::model::{Memory, Namespace, NamespaceKey};
use crate::store::keys::{self, family};
use crate::store::{self, Head, PAGE, SEGMENT_SLOTS, Transaction, Versioned, records};
use crate::{Host, quarantine, registry};
use std::collections::BTreeSet;
use std::collections::btree_map::{self, BTreeMap};

/// Records per call, of the families whose records may be large.
const SHORT_PAGE: u32 = 16;

/// Looks at one page of one family of records.
pub fn examine(call: &Call, request: &ExamineRequest) -> Result<Examination> {
    let host = call.host;
    let start = request.after.as_deref().map(keys::just_after).unwrap_or_default();
    let page = next_page(host, &start)?;
    let mut found = Examination {
        records: page.len() as u32,
        flaws: Vec::new(),
        aside: page.iter().filter_map(|entry| quarantine::name(&entry.key)).collect(),
        next: page.last().map(|last| last.key.clone()),
    };
    let mut repair = PageRepair { host, transaction: call.transaction(), heads: BTreeMap::new() };
    for namespace in page.iter().filter_map(|entry| namespace_of(&entry.key)).collect::<BTreeSet<_>>() {
        found.flaws.extend(repair.check_head(namespace)?);
    }
    for entry in &page {
        let flaw = registry::flaw(call, entry)?;
        if request.repair {
            repair.mend(entry, flaw.as_ref())?;
        }
        found.flaws.extend(flaw);
    }
    if request.repair {
        repair.commit()?;
    }
    Ok(found)
}

fn next_page(host: &dyn Host, start: &str) -> Result<Vec<Entry>> {
    let Some(first) = host.scan(start, "~", 1)?.pop() else { return Ok(Vec::new()) };
    let family = family(&first.key);
    let is_small = matches!(family, "memory" | "vector" | "patch" | "audit" | "shelf" | "erased");
    let page = host.scan(start, &keys::end_of(&format!("{family}/")), if is_small { PAGE } else { SHORT_PAGE })?;
    // A damaged key may sort past the end of its family, and another process may have deleted the first.
    Ok(if page.is_empty() { vec![first] } else { page })
}

/// The namespace whose head must account for a record.
fn namespace_of(key: &str) -> Option<NamespaceKey> {
    let is_counted = matches!(family(key), "head" | "memory" | "batch" | "snapshot" | "vector");
    key.split('/').nth(1).filter(|_| is_counted)?.parse().ok()
}

/// One page's repairs. Heads are written directly, since a [`Transaction`] refuses a damaged one.
struct PageRepair<'a> {
    host: &'a dyn Host,
    transaction: Transaction,
    /// As they are to be, each with whether that is a change.
    heads: BTreeMap<NamespaceKey, (Versioned<Head>, bool)>,
}

impl PageRepair<'_> {
    fn check_head(&mut self, namespace: NamespaceKey) -> Result<Option<Flaw>> {
        let (stored, cause) = Head::examine(self.host, namespace)?;
        let Some(cause) = cause else {
            let Versioned { key, value, version } = stored;
            self.heads.extend(value.map(|value| (namespace, (Versioned { key, value, version }, false))));
            return Ok(None);
        };
        // With no memory left to name its namespace, there is nothing for a head to count.
        match namespace_named_in(self.host, namespace)? {
            Some(named) => {
                let head = Versioned {
                    key: stored.key.clone(),
                    value: Head::recover(self.host, named)?,
                    version: stored.version,
                };
                self.heads.insert(namespace, (head, true));
            }
            None if stored.version == 0 => return Ok(None),
            None => self.transaction.remove(&stored),
        }
        Ok(Some(Flaw { key: stored.key, cause, is_derived: true }))
    }

    fn mend(&mut self, entry: &Entry, flaw: Option<&Flaw>) -> Result<()> {
        let record = Versioned { key: entry.key.clone(), value: (), version: entry.version };
        // Every snapshot goes, since one may disagree with the records and still be well formed.
        if let Some((namespace, segment)) = keys::parse_snapshot(&entry.key) {
            self.change_head(namespace, |head| {
                head.saved.iter_mut().skip(segment).take(1).for_each(|saved| *saved = 0)
            });
            return self.transaction.delete_snapshot(namespace, segment);
        }
        let Some(flaw) = flaw else { return Ok(()) };
        self.transaction.remove(&record);
        if !flaw.is_derived {
            quarantine::put(&mut self.transaction, entry);
        }
        if let Some(("vector", namespace, slot)) = keys::parse_slot(&entry.key) {
            self.change_head(namespace, |head| head.embedded = head.embedded.min(slot));
        }
        Ok(())
    }

    fn change_head(&mut self, namespace: NamespaceKey, change: impl FnOnce(&mut Head)) {
        if let btree_map::Entry::Occupied(mut known) = self.heads.entry(namespace) {
            change(&mut known.get_mut().0.value);
            known.get_mut().1 = true;
        }
    }

    fn commit(mut self) -> Result<()> {
        self.heads.values().filter(|(_, is_changed)| *is_changed).for_each(|(head, _)| self.transaction.save(head));
        if !self.transaction.is_empty() {
            // Every process then builds its indexes anew.
            self.transaction.stamp();
        }
        self.transaction.commit()
    }
}

/// The scope and audience behind a key, from the first memory there that can be read.
pub fn namespace_named_in(host: &dyn Host, namespace: NamespaceKey) -> Result<Option<Namespace>> {
    let taken = store::slots_taken(host, namespace)?;
    for first in (0..taken).step_by(SEGMENT_SLOTS as usize / 16) {
        let found = records::read_range(host, namespace, first..first + SEGMENT_SLOTS / 16, taken)?.into_values();
        let mut namespaces = found.filter_map(|entry| Some(store::parse::<Memory>(&entry.value).ok()?.namespace));
        if let Some(named) = namespaces.find(|named| named.key() == namespace) {
            return Ok(Some(named));
        }
    }
    Ok(None)
}
