//! The host's own records. They are in the store so that they change in the same commit as what they describe.

use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{Entry, Expectation, Value};
use serde_json::json;

const PREFIX: &str = "host/";
/// Names the key of an encrypted store.
pub const ENCRYPTION: &str = "host/encryption";
/// Changes with each erase, so that every home can tell that its backups hold too much.
pub const ERASED: &str = "host/erased";
/// Tells this store from any other. A restore keeps it.
pub const IDENTITY: &str = "host/identity";
/// The newest MyMem that has written.
const RELEASE: &str = "host/release";
const ENCRYPTION_VERSION: u64 = 1;
const IDENTITY_VERSION: u64 = 1;

/// Whether a key is that of one of the host's own records.
pub fn is_metadata(key: &str) -> bool {
    key.starts_with(PREFIX)
}

/// The host's own records of one store, as they were when read.
#[derive(Clone, Default)]
pub struct Metadata {
    /// The record [`ENCRYPTION`].
    pub encryption: Option<Entry>,
    /// The token of the latest erase.
    pub erased: Option<String>,
    /// The record [`IDENTITY`].
    pub identity: Option<Entry>,
    release: Option<Entry>,
}

impl Metadata {
    /// Reads them all at one moment.
    pub fn read(store: &mut dyn RecordStore) -> Result<Self, Fault> {
        let mut found = store.get([ENCRYPTION, ERASED, IDENTITY, RELEASE].map(String::from).into())?.into_iter();
        let mut next = || found.next().flatten();
        Ok(Self {
            encryption: next(),
            erased: next().map(|record| erase_token(&record.value)),
            identity: next(),
            release: next(),
        })
    }

    /// None for a store that nothing has been written to yet.
    pub fn store_id(&self) -> Option<String> {
        store_id(&self.identity.as_ref()?.value)
    }

    /// None for a store that is not encrypted.
    pub fn key_id(&self) -> Result<Option<String>, Fault> {
        self.encryption.as_ref().map(|record| key_id(&record.value)).transpose()
    }

    /// Whether no MyMem as new as this one has written.
    pub fn is_from_older_release(&self) -> bool {
        let own = release_numbers(env!("CARGO_PKG_VERSION"));
        self.release.as_ref().is_none_or(|record| release_numbers(&field(&record.value, "version")) < own)
    }

    /// What makes a commit lose if it was made ready under other metadata.
    pub fn expectations(&self) -> [Expectation; 2] {
        [(ENCRYPTION, &self.encryption), (RELEASE, &self.release)].map(|(key, record)| Expectation {
            key: key.into(),
            version: record.as_ref().map_or(0, |record| record.version),
        })
    }
}

/// Major, minor and patch, which compare as releases do.
pub fn release_numbers(version: &str) -> [Option<u32>; 3] {
    let mut parts = version.split('.');
    std::array::from_fn(|_| parts.next()?.parse().ok())
}

/// The id of the key that an encryption record names.
pub fn key_id(record: &Value) -> Result<String, Fault> {
    match (parse(record)["version"].as_u64(), field(record, "key")) {
        (Some(ENCRYPTION_VERSION), id) if id.len() == 16 && id.bytes().all(|digit| digit.is_ascii_hexdigit()) => Ok(id),
        (Some(version), _) if version > ENCRYPTION_VERSION => {
            Err(Fault::Storage("the encryption is that of a newer MyMem. Upgrade MyMem. Nothing was changed".into()))
        }
        _ => Err(lost()),
    }
}

/// The fault for an encryption record that is missing or damaged.
pub fn lost() -> Fault {
    Fault::Storage(format!("record {ENCRYPTION}, which names the key, is damaged; `mymem encrypt` writes it again"))
}

/// The record that names a key.
pub fn encryption(key_id: &str) -> (String, Value) {
    record(ENCRYPTION, json!({"version": ENCRYPTION_VERSION, "key": key_id}))
}

/// The record of an erase.
pub fn erased(token: &str) -> (String, Value) {
    record(ERASED, json!({"token": token}))
}

/// The token in the record of an erase.
pub fn erase_token(record: &Value) -> String {
    field(record, "token")
}

/// The record that gives a store its id.
pub fn identity(id: &str) -> (String, Value) {
    record(IDENTITY, json!({"version": IDENTITY_VERSION, "id": id}))
}

/// None if the record is damaged.
pub fn store_id(record: &Value) -> Option<String> {
    Some(field(record, "id")).filter(|id| !id.is_empty())
}

/// A random id.
pub fn new_store_id() -> String {
    format!(
        "{:016x}",
        getrandom::u64().unwrap_or(mymem_host::unix_time_ms() as u64 ^ u64::from(std::process::id()) << 40)
    )
}

/// The record that names this release.
pub fn release() -> (String, Value) {
    record(RELEASE, json!({"version": env!("CARGO_PKG_VERSION")}))
}

fn record(key: &str, content: serde_json::Value) -> (String, Value) {
    (key.into(), Value::Text(content.to_string()))
}

fn parse(record: &Value) -> serde_json::Value {
    if let Value::Text(json) = record { serde_json::from_str(json).unwrap_or_default() } else { json!(null) }
}

fn field(record: &Value, name: &str) -> String {
    parse(record)[name].as_str().unwrap_or_default().to_owned()
}
