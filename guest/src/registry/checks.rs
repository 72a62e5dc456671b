//! What a sound record is. Each check says what is wrong with one, if anything.

use super::text::ListItem;
use super::{Content, family_of};
use crate::api::{Entry, Result, Value};
use crate::call::Call;
use crate::deletion::withheld::Withheld;
use crate::index::{Snapshot, Vector};
use crate::model::Memory;
use crate::store::batch::Batch;
use crate::store::{self, keys};
use serde::de::DeserializeOwned;

pub fn unchecked(_: &Call, _: &Entry) -> Result<Option<String>> {
    Ok(None)
}

/// It is JSON of a type.
pub fn json<T: DeserializeOwned>(_: &Call, entry: &Entry) -> Result<Option<String>> {
    Ok(store::parse::<T>(&entry.value).err())
}

/// It is a list, or the originals of one.
pub fn list<T: ListItem>(call: &Call, entry: &Entry) -> Result<Option<String>> {
    if entry.key.starts_with(keys::WITHHELD) { json::<Withheld<T>>(call, entry) } else { json::<Vec<T>>(call, entry) }
}

/// The rest of its key is that of its list, whose family checks it.
pub fn withheld(call: &Call, entry: &Entry) -> Result<Option<String>> {
    let family = entry.key.strip_prefix(keys::WITHHELD).and_then(family_of);
    family
        .filter(|family| matches!(family.content, Content::Text { .. }))
        .map_or(Ok(None), |family| (family.check)(call, entry))
}

pub fn memory(_: &Call, entry: &Entry) -> Result<Option<String>> {
    Ok(match (store::parse::<Memory>(&entry.value), keys::parse_slot(&entry.key)) {
        (Err(cause), _) => Some(cause),
        (Ok(memory), Some((_, namespace, _))) if memory.namespace.key() == namespace => None,
        _ => Some("its scope or audience is not that of its key".into()),
    })
}

pub fn batch(_: &Call, entry: &Entry) -> Result<Option<String>> {
    let Ok(batch) = Batch::from_entry(entry) else { return Ok(Some("it cannot be unpacked".into())) };
    Ok(batch.records().find_map(|(_, record)| store::parse::<Memory>(&Value::Text(record.into())).err()))
}

pub fn vector(call: &Call, entry: &Entry) -> Result<Option<String>> {
    let active = call.space().map(|space| (space.id(), space.dimensions));
    let is_sound = matches!(&entry.value, Value::Bytes(bytes) if Vector::is_sound(bytes, active));
    Ok((!is_sound).then(|| "it is no unit vector".into()))
}

/// Its first chunk stands for all of them.
pub fn snapshot(call: &Call, entry: &Entry) -> Result<Option<String>> {
    let Some((namespace, segment)) = keys::parse_snapshot(&entry.key) else {
        return Ok(Some("its key names no segment".into()));
    };
    let chunks = store::scan_prefix(call.host, &keys::snapshot(namespace, segment))?;
    if chunks.first().is_none_or(|first| first.key != entry.key) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    for chunk in chunks {
        bytes.extend(if let Value::Bytes(chunk) = chunk.value { chunk } else { Vec::new() });
    }
    Ok(Snapshot::decode(&bytes, segment).is_none().then(|| "it is damaged, or of another version".into()))
}
