//! How memories and their bookkeeping are laid out as records. `docs/storage.md` lists the keys.

pub mod audit;
pub mod batch;
mod export_line;
pub mod frame;
mod head;
pub mod imports;
pub mod keys;
pub mod manifest;
pub mod records;
mod transaction;

pub use export_line::{line, memory_line};
pub use head::{Head, SEGMENT_SLOTS, slots_taken};
pub use transaction::{Baseline, Transaction};

use crate::Host;
use crate::api::{Entry, Fault, Level, Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The newest version of the records' format. It adds mirrored notes.
pub const FORMAT_VERSION: u32 = 3;
/// The version that adds episodes. It is also the newest of export lines, which never hold a note.
pub const EPISODES_FORMAT_VERSION: u32 = 2;
/// The version of a store that holds only facts, and of every export line but a passage's.
pub const FACTS_FORMAT_VERSION: u32 = 1;

/// Records per read, which keeps one reply small even when every memory is long.
pub const PAGE: u32 = 256;

/// The version that a damaged record is read with. No commit that expects it lands, so nothing overwrites one.
pub const DAMAGED: u64 = u64::MAX;

#[derive(Serialize, Deserialize)]
pub struct Format {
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

/// Refuses a store that a newer MyMem wrote, and gives the version that it is stamped with, or 0.
pub fn check_format(host: &dyn Host) -> Result<u32> {
    let format = get::<Format>(host, keys::FORMAT)?;
    match format.value {
        Some(Format { version }) if version > FORMAT_VERSION => Err(Fault::Storage(format!(
            "the store has format {version}, written by a newer MyMem; this one reads up to {FORMAT_VERSION}. \
             Upgrade MyMem. Nothing was changed"
        ))),
        Some(Format { version }) => Ok(version),
        None if format.version == DAMAGED => Ok(FORMAT_VERSION),
        None => Ok(0),
    }
}

pub fn damaged(key: &str, cause: &str) -> Fault {
    Fault::Storage(format!("record {key} is damaged: {cause}; run `mymem doctor --repair`"))
}

/// The error quotes nothing of the value.
pub fn parse<T: DeserializeOwned>(value: &Value) -> std::result::Result<T, String> {
    let Value::Text(json) = value else { return Err("it is not text, or cannot be decrypted".into()) };
    serde_json::from_str(json).map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => "it was cut short".into(),
        _ => format!("its JSON is wrong at byte {}", error.column()),
    })
}

pub fn decode<T: DeserializeOwned>(entry: &Entry) -> Result<T> {
    parse(&entry.value).map_err(|cause| damaged(&entry.key, &cause))
}

/// As [`decode`], for a reader that can do without the record.
pub fn decode_or_warn<T: DeserializeOwned>(host: &dyn Host, entry: &Entry) -> Option<T> {
    decode(entry).inspect_err(|fault| host.log(Level::Warn, fault.cause())).ok()
}

pub fn encode<T: Serialize>(value: &T) -> String {
    serde_json::to_string(value).expect("records have string keys and infallible fields")
}

/// A damaged record has no value, and the version [`DAMAGED`].
pub fn get<T: DeserializeOwned>(host: &dyn Host, key: &str) -> Result<Versioned<Option<T>>> {
    let entry = host.get(&[key.to_owned()])?.pop().flatten();
    let value = entry.as_ref().and_then(|entry| decode_or_warn(host, entry));
    let version = entry.map_or(0, |entry| if value.is_some() { entry.version } else { DAMAGED });
    Ok(Versioned { key: key.to_owned(), value, version })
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

/// Those that can be read.
pub fn all<T: DeserializeOwned>(host: &dyn Host, prefix: &str) -> Result<Vec<Versioned<T>>> {
    let read =
        |entry: Entry| Some(Versioned { value: decode_or_warn(host, &entry)?, key: entry.key, version: entry.version });
    Ok(scan_prefix(host, prefix)?.into_iter().filter_map(read).collect())
}
