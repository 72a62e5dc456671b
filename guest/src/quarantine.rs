//! Quarantines damaged records, byte for byte, as `damaged/<id>/<their key>`. A hard delete reaches them.

use crate::api::{Entry, Result, Value};
use crate::call::Call;
use crate::deletion::Fingerprints;
use crate::model::{Id, Namespace, Timestamp};
use crate::store::{self, PAGE, Transaction, Versioned, keys};
use crate::text::{self, hash};
use crate::{Host, registry};
use std::collections::BTreeSet;

/// What a hard delete did about damaged records.
#[derive(Default)]
pub struct Scrubbed {
    /// The ids of the erased ones that had been set aside.
    pub erased_ids: BTreeSet<Id>,
    /// The keys that the erased ones had before that.
    pub erased_keys: Vec<String>,
    /// Those that cannot be read to tell, in words.
    pub unreached: Vec<String>,
}

/// A memory keeps its id if that can still be read.
pub fn put(transaction: &mut Transaction, entry: &Entry) {
    let own_id = || text_of(entry).split_once(r#""id":""#)?.1.get(..16)?.parse().ok();
    let id = entry.key.starts_with(keys::MEMORIES).then(own_id).flatten();
    let key = keys::damaged(id.unwrap_or_else(|| Id(hash(&[&entry.key, &entry.version.to_string()])))) + &entry.key;
    match entry.value.clone() {
        Value::Text(text) => transaction.put_text(key, text),
        Value::Bytes(bytes) => transaction.put_bytes(key, bytes),
    }
    if let Some(("memory", namespace, slot)) = keys::parse_slot(&entry.key) {
        transaction.delete(keys::vector(namespace, slot));
    }
}

/// The id of a record that was set aside, by its key.
pub fn name(key: &str) -> Option<String> {
    Some(key.strip_prefix(keys::DAMAGED)?.split_once('/')?.0.to_owned())
}

/// The key that a record had before it was set aside.
fn original_key(key: &str) -> &str {
    key.strip_prefix(keys::DAMAGED).and_then(|rest| rest.split_once('/')).map_or(key, |(_, original)| original)
}

/// Erases what was set aside under an id, and gives the keys that it had before.
pub fn erase(host: &dyn Host, transaction: &mut Transaction, id: Id) -> Result<Vec<String>> {
    let mut erased = Vec::new();
    for entry in store::scan_prefix(host, &keys::damaged(id))? {
        erased.push(original_key(&entry.key).to_owned());
        transaction.delete(entry.key);
        transaction.leave_no_trace();
    }
    Ok(erased)
}

/// Erases those of some records that are damaged, as they are in the backup that is made before a repair.
pub fn erase_if_damaged(
    call: &Call,
    transaction: &mut Transaction,
    namespaces: &[Namespace],
    records: &[String],
) -> Result<()> {
    for page in records.chunks(PAGE as usize) {
        for entry in call.host.get(page)?.into_iter().flatten() {
            if registry::flaw(call, &entry)?.is_none() {
                continue;
            }
            if let Some(("memory", key, slot)) = keys::parse_slot(&entry.key)
                && let Some(namespace) = namespaces.iter().find(|namespace| namespace.key() == key)
            {
                transaction.erase(namespace, slot)?;
            }
            transaction.delete(entry.key);
        }
    }
    Ok(())
}

/// Erases the damaged records of some namespaces that are one of the erased memories, or hold their words.
pub fn scrub(
    call: &Call,
    transaction: &mut Transaction,
    namespaces: &[Namespace],
    erased: &BTreeSet<Id>,
    words: &Fingerprints,
) -> Result<Scrubbed> {
    let mut damaged = store::scan_prefix(call.host, keys::DAMAGED)?;
    damaged.extend(registry::damaged_text(call)?);
    let mut scrubbed = Scrubbed::default();
    for entry in damaged {
        let id: Option<Id> = name(&entry.key).and_then(|id| id.parse().ok());
        // A job's key names no namespace.
        let is_in_reach = entry.key.contains(keys::JOBS)
            || namespaces.iter().any(|namespace| entry.key.contains(&namespace.key().to_string()));
        if id.is_some_and(|id| erased.contains(&id)) || (is_in_reach && holds(&entry, words)) {
            scrubbed.erased_ids.extend(id);
            scrubbed.erased_keys.push(original_key(&entry.key).to_owned());
            transaction.remove(&Versioned { key: entry.key, value: (), version: entry.version });
        } else if is_in_reach {
            scrubbed.unreached.extend(unsearchable(&entry, id));
        }
    }
    Ok(scrubbed)
}

/// A broken record cannot be parsed, so each stretch between two quotation marks is taken for a text.
fn holds(entry: &Entry, words: &Fingerprints) -> bool {
    let content = text_of(entry).replace("\\n", " ").replace("\\\"", " ");
    content.split('"').flat_map(text::sentences).any(|sentence| words.covers(sentence, Timestamp(0)))
}

fn unsearchable(entry: &Entry, id: Option<Id>) -> Option<String> {
    if entry.key.contains("archive/") || entry.key.contains(keys::PURGES) {
        return Some(format!("the archive's objects that {} named", entry.key));
    }
    matches!(entry.value, Value::Bytes(_)).then(|| match id {
        Some(id) => format!("a damaged record that cannot be searched; `mymem forget {id} --hard` erases it"),
        None => format!("the damaged record {}; run `mymem doctor --repair`", entry.key),
    })
}

fn text_of(entry: &Entry) -> std::borrow::Cow<'_, str> {
    match &entry.value {
        Value::Text(text) => text.into(),
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes),
    }
}
