//! Damaged records that were set aside, byte for byte, as `damaged/<id>/<their key>`. A hard delete reaches them.

use super::flaws;
use crate::api::{self, Entry, Result, Value};
use crate::model::{Id, Memory, Place, hash};
use crate::store::{self, Transaction, Versioned, keys};
use crate::{Engine, Host, text};

/// The families whose records a hard delete edits, and so cannot while they are damaged.
const SCRUBBED: [&str; 5] = [keys::CONVERSATIONS, keys::HANDOFFS, keys::JOBS, keys::REFLECTIONS, "scenes/"];
/// A record that holds this share of a memory's terms holds the memory.
const HOLDS: f32 = 0.66;

/// A memory keeps its id if that can still be read.
pub fn put(transaction: &mut Transaction, entry: &Entry) {
    let own_id = || text_of(entry).split_once(r#""id":""#)?.1.get(..16)?.parse().ok();
    let id = entry.key.starts_with(keys::MEMORIES).then(own_id).flatten();
    let key = keys::damaged(id.unwrap_or_else(|| Id(hash(&[&entry.key, &entry.version.to_string()])))) + &entry.key;
    match entry.value.clone() {
        Value::Text(text) => transaction.put_text(key, text),
        Value::Bytes(bytes) => transaction.put_bytes(key, bytes),
    }
    if let Some(("memory", place, slot)) = keys::parse_slot(&entry.key) {
        transaction.delete(keys::vector(place, slot));
    }
}

/// The id of a record that was set aside, by its key.
pub fn name(key: &str) -> Option<String> {
    Some(key.strip_prefix(keys::DAMAGED)?.split_once('/')?.0.to_owned())
}

/// Erases what was set aside under an id. None if nothing was.
pub fn erase(engine: &Engine, given: &str) -> Result<Option<api::Forgotten>> {
    let Ok(id) = given.trim().to_ascii_lowercase().parse() else { return Ok(None) };
    let (entries, mut transaction) = (store::scan_prefix(&*engine.host, &keys::damaged(id))?, Transaction::new(engine));
    if entries.is_empty() {
        return Ok(None);
    }
    entries.into_iter().for_each(|entry| transaction.delete(entry.key));
    transaction.leave_no_trace();
    transaction.commit()?;
    Ok(Some(api::Forgotten { forgotten: vec![id.to_string()], candidates: Vec::new(), unreached: Vec::new() }))
}

/// Erases the damaged records of some places that hold erased memories, and names those that cannot be read to tell.
pub fn scrub(
    host: &dyn Host,
    transaction: &mut Transaction,
    places: &[Place],
    erased: &[&Memory],
) -> Result<Vec<String>> {
    let mut damaged = store::scan_prefix(host, keys::DAMAGED)?;
    for family in SCRUBBED {
        damaged.extend(store::scan_prefix(host, family)?.into_iter().filter(|entry| flaws::of_json(entry).is_some()));
    }
    // A job's key names no place.
    damaged.retain(|entry| {
        entry.key.contains(keys::JOBS) || places.iter().any(|place| entry.key.contains(&place.key().to_string()))
    });
    let versions = erased.iter().flat_map(|memory| memory.supersedes.into_iter().chain(memory.superseded_by));
    let lost: Vec<Id> = versions.filter(|id| erased.iter().all(|memory| memory.id != *id)).collect();
    let wordings =
        erased.iter().flat_map(|memory| [Some(&memory.text), memory.summary.as_ref(), memory.source.quote.as_ref()]);
    let wordings: Vec<_> = wordings.flatten().map(|wording| text::terms(wording)).collect();
    let is_named = |entry: &Entry, id: &Id| entry.key.starts_with(&keys::damaged(*id));
    let mut unreached = Vec::new();
    if lost.iter().any(|id| !damaged.iter().any(|entry| is_named(entry, id))) {
        unreached.push("another version of it, which is missing or damaged; run `mymem doctor`".to_owned());
    }
    for entry in damaged {
        let terms = text::terms(&text_of(&entry).replace("\\n", " "));
        let holds = wordings.iter().any(|wording| text::overlap(wording, &terms) >= HOLDS);
        if holds || erased.iter().map(|memory| &memory.id).chain(&lost).any(|id| is_named(&entry, id)) {
            transaction.remove(&Versioned { key: entry.key, value: (), version: entry.version });
        } else if entry.key.contains("archive/") || entry.key.contains(keys::PURGES) {
            unreached.push(format!("the archive's objects that {} named", entry.key));
        } else if matches!(entry.value, Value::Bytes(_)) {
            unreached.push(match name(&entry.key) {
                Some(id) => format!("a damaged record that cannot be searched; `mymem forget {id} --hard` erases it"),
                None => format!("the damaged record {}; run `mymem doctor --repair`", entry.key),
            });
        }
    }
    Ok(unreached)
}

fn text_of(entry: &Entry) -> std::borrow::Cow<'_, str> {
    match &entry.value {
        Value::Text(text) => text.into(),
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes),
    }
}
