//! How memories and their bookkeeping are laid out as records. `docs/storage.md` lists the keys.

pub mod batch;
pub mod frame;
mod head;
pub mod keys;
pub mod records;
pub mod shelf;
mod transaction;

pub use head::{Head, SEGMENT_SLOTS};
pub use transaction::Transaction;

use crate::Host;
use crate::api::{Entry, Fault, Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of every record's format, and of export lines.
pub const FORMAT_VERSION: u32 = 1;

/// Records per read, which keeps one reply small even when every memory is long.
pub const PAGE: u32 = 256;

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
}

/// A record's content, with the version to expect when changing it.
#[derive(Debug, Clone)]
pub struct Versioned<T> {
    pub key: String,
    pub value: T,
    /// 0 when there is no record.
    pub version: u64,
}

/// Refuses a store that a newer MyMem wrote, and says whether the store is stamped with its format yet.
pub fn check_format(host: &dyn Host) -> Result<bool> {
    match get::<Format>(host, keys::FORMAT)?.value {
        Some(Format { version }) if version > FORMAT_VERSION => Err(Fault::Storage(format!(
            "the store has format {version}, written by a newer MyMem; this one reads up to {FORMAT_VERSION}. \
             Upgrade MyMem. Nothing was changed"
        ))),
        format => Ok(format.is_some()),
    }
}

pub fn decode<T: DeserializeOwned>(entry: &Entry) -> Result<T> {
    let damaged = |cause: String| Fault::Storage(format!("record {} is damaged: {cause}", entry.key));
    match &entry.value {
        Value::Text(json) => serde_json::from_str(json).map_err(|error| damaged(error.to_string())),
        Value::Bytes(_) => Err(damaged("it is not text".into())),
    }
}

pub fn encode<T: Serialize>(value: &T) -> String {
    serde_json::to_string(value).expect("records have string keys and infallible fields")
}

pub fn get<T: DeserializeOwned>(host: &dyn Host, key: &str) -> Result<Versioned<Option<T>>> {
    let entry = host.get(&[key.to_owned()])?.pop().flatten();
    let version = entry.as_ref().map_or(0, |entry| entry.version);
    Ok(Versioned { key: key.to_owned(), value: entry.as_ref().map(decode).transpose()?, version })
}

pub fn get_or_default<T: DeserializeOwned + Default>(host: &dyn Host, key: &str) -> Result<Versioned<T>> {
    let Versioned { key, value, version } = get(host, key)?;
    Ok(Versioned { key, value: value.unwrap_or_default(), version })
}

/// Every record under a prefix. It is for families that stay small.
pub fn scan_prefix(host: &dyn Host, prefix: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    each_in_range(host, prefix.to_owned(), &keys::end_of(prefix), |entry| entries.push(entry))?;
    Ok(entries)
}

/// Visits every record with `start <= key < end`, in order.
pub fn each_in_range(host: &dyn Host, mut start: String, end: &str, mut visit: impl FnMut(Entry)) -> Result<()> {
    loop {
        let page = host.scan(&start, end, PAGE)?;
        let next = page.last().filter(|_| page.len() == PAGE as usize).map(|last| keys::just_after(&last.key));
        page.into_iter().for_each(&mut visit);
        match next {
            Some(next) => start = next,
            None => return Ok(()),
        }
    }
}

pub fn all<T: DeserializeOwned>(host: &dyn Host, prefix: &str) -> Result<Vec<Versioned<T>>> {
    let read = |entry: Entry| Ok(Versioned { value: decode(&entry)?, key: entry.key, version: entry.version });
    scan_prefix(host, prefix)?.into_iter().map(read).collect()
}
