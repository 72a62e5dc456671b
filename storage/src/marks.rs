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

pub fn is_mark(key: &str) -> bool {
    key.starts_with(PREFIX)
}

#[derive(Clone, Default)]
pub struct Marks {
    pub encryption: Option<Entry>,
    pub erased: Option<String>,
    pub identity: Option<Entry>,
    release: Option<Entry>,
}

impl Marks {
    pub fn read(store: &mut dyn RecordStore) -> Result<Self, Fault> {
        let mut found = store.get([ENCRYPTION, ERASED, IDENTITY, RELEASE].map(String::from).into())?.into_iter();
        let mut next = || found.next().flatten();
        Ok(Self {
            encryption: next(),
            erased: next().map(|mark| erase_token(&mark.value)),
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
        self.encryption.as_ref().map(|mark| key_id(&mark.value)).transpose()
    }

    /// Whether no MyMem as new as this one has written.
    pub fn are_older(&self) -> bool {
        let own = release_numbers(env!("CARGO_PKG_VERSION"));
        self.release.as_ref().is_none_or(|mark| release_numbers(&field(&mark.value, "version")) < own)
    }

    /// What makes a commit lose if it was made ready under other marks.
    pub fn expectations(&self) -> [Expectation; 2] {
        [(ENCRYPTION, &self.encryption), (RELEASE, &self.release)]
            .map(|(key, mark)| Expectation { key: key.into(), version: mark.as_ref().map_or(0, |mark| mark.version) })
    }
}

/// Major, minor and patch, which compare as releases do.
pub fn release_numbers(version: &str) -> [Option<u32>; 3] {
    let mut parts = version.split('.');
    std::array::from_fn(|_| parts.next()?.parse().ok())
}

pub fn key_id(mark: &Value) -> Result<String, Fault> {
    match (parse(mark)["version"].as_u64(), field(mark, "key")) {
        (Some(ENCRYPTION_VERSION), id) if id.len() == 16 && id.bytes().all(|digit| digit.is_ascii_hexdigit()) => Ok(id),
        (Some(version), _) if version > ENCRYPTION_VERSION => {
            Err(Fault::Storage("the encryption is that of a newer MyMem. Upgrade MyMem. Nothing was changed".into()))
        }
        _ => Err(lost()),
    }
}

pub fn lost() -> Fault {
    Fault::Storage(format!("record {ENCRYPTION}, which names the key, is damaged; `mymem encrypt` writes it again"))
}

pub fn encryption(key_id: &str) -> (String, Value) {
    mark(ENCRYPTION, json!({"version": ENCRYPTION_VERSION, "key": key_id}))
}

pub fn erased(token: &str) -> (String, Value) {
    mark(ERASED, json!({"token": token}))
}

pub fn erase_token(mark: &Value) -> String {
    field(mark, "token")
}

pub fn identity(id: &str) -> (String, Value) {
    mark(IDENTITY, json!({"version": IDENTITY_VERSION, "id": id}))
}

/// None if the mark is damaged.
pub fn store_id(mark: &Value) -> Option<String> {
    Some(field(mark, "id")).filter(|id| !id.is_empty())
}

pub fn new_store_id() -> String {
    format!(
        "{:016x}",
        getrandom::u64().unwrap_or(mymem_host::unix_time_ms() as u64 ^ u64::from(std::process::id()) << 40)
    )
}

pub fn release() -> (String, Value) {
    mark(RELEASE, json!({"version": env!("CARGO_PKG_VERSION")}))
}

fn mark(key: &str, content: serde_json::Value) -> (String, Value) {
    (key.into(), Value::Text(content.to_string()))
}

fn parse(mark: &Value) -> serde_json::Value {
    if let Value::Text(json) = mark { serde_json::from_str(json).unwrap_or_default() } else { json!(null) }
}

fn field(mark: &Value, name: &str) -> String {
    parse(mark)[name].as_str().unwrap_or_default().to_owned()
}
