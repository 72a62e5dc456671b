//! Encryption at rest. In a store or a backup, either every value of the component's is sealed with one key, or none.

mod key;
mod keyring;

pub use key::Key;
pub use keyring::{KeySource, Keyring};

use crate::metadata;
use crate::store::Sink;
use mymem_host::Fault;
use mymem_host::bindings::store::Value;

/// Leads a value that did not open. No record of the component's starts so, and it takes them all for damaged.
const UNREADABLE: &[u8] = b"undecryptable:";
const TEXT: u8 = b'T';
const BYTES: u8 = b'B';

/// A record's value as it is stored.
pub fn seal(key: Option<&Key>, name: &str, value: Value) -> Result<Value, Fault> {
    let Some(key) = key else { return Ok(value) };
    let kind = if matches!(value, Value::Text(_)) { TEXT } else { BYTES };
    let mut bytes = into_bytes(value);
    bytes.push(kind);
    key.seal(name, bytes).map(Value::Bytes)
}

/// A stored value as it was written. One that does not fit the key, or the lack of one, comes back as the error.
pub fn open(key: Option<&Key>, name: &str, stored: Value) -> Result<Value, Value> {
    let opened = match (key, &stored) {
        (None, _) if key_id_on(&stored).is_none() => return Ok(stored),
        (Some(key), Value::Bytes(sealed)) => key.open(name, sealed),
        _ => None,
    };
    let value = opened.and_then(|mut bytes| match bytes.pop()? {
        TEXT => String::from_utf8(bytes).ok().map(Value::Text),
        _ => Some(Value::Bytes(bytes)),
    });
    value.ok_or(stored)
}

/// As [`open`], but what does not fit becomes a value that is plainly damaged, and loses no byte.
pub fn open_or_flag(key: Option<&Key>, name: &str, stored: Value) -> Value {
    open(key, name, stored).unwrap_or_else(|stored| Value::Bytes([UNREADABLE, &into_bytes(stored)].concat()))
}

/// The id of the key that a stored value was sealed with, if it was.
pub fn key_id_on(value: &Value) -> Option<String> {
    if let Value::Bytes(bytes) = value { Key::id_on(bytes) } else { None }
}

fn into_bytes(value: Value) -> Vec<u8> {
    match value {
        Value::Text(text) => text.into_bytes(),
        Value::Bytes(bytes) => bytes,
    }
}

/// Takes records from one key to another. None stands for no encryption.
#[derive(Clone, Copy)]
pub struct Rekey<'a> {
    /// The key that the records have now.
    pub from: Option<&'a Key>,
    /// The key that they are to have.
    pub to: Option<&'a Key>,
}

impl Rekey<'_> {
    /// Whether the two keys differ.
    pub fn is_needed(&self) -> bool {
        self.from.map(Key::id) != self.to.map(Key::id)
    }

    /// The records under the new key, with the record that names it.
    pub fn apply(
        self,
        records: impl Iterator<Item = Result<(String, Value), Fault>>,
    ) -> impl Iterator<Item = Result<(String, Value), Fault>> {
        let changed =
            records.filter_map(move |record| record.and_then(|(name, value)| self.record(name, value)).transpose());
        changed.chain(self.to.map(|key| Ok(metadata::encryption(&key.id()))))
    }

    fn record(&self, name: String, value: Value) -> Result<Option<(String, Value)>, Fault> {
        Ok(match name.as_str() {
            metadata::ENCRYPTION => None,
            _ if metadata::is_metadata(&name) || !self.is_needed() => Some((name, value)),
            _ => {
                let value = seal(self.to, &name, open_or_flag(self.from, &name, value))?;
                Some((name, value))
            }
        })
    }
}

/// Applies a [`Rekey`] to a dump. It fails unless the store still has the record that the change was planned for.
pub struct RekeyingSink<'a> {
    change: Rekey<'a>,
    expected: Option<&'a Value>,
    seen: Option<Value>,
    sink: &'a mut dyn Sink,
}

impl<'a> RekeyingSink<'a> {
    /// `metadata` is the store's, as it was when the change was planned.
    pub fn new(change: Rekey<'a>, metadata: &'a metadata::Metadata, sink: &'a mut dyn Sink) -> Self {
        Self { change, expected: metadata.encryption.as_ref().map(|record| &record.value), seen: None, sink }
    }
}

impl Sink for RekeyingSink<'_> {
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault> {
        if key == metadata::ENCRYPTION {
            self.seen = Some(value.clone());
        }
        self.change.record(key.to_owned(), value.clone())?.map_or(Ok(()), |(key, value)| self.sink.put(&key, &value))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        if self.seen.as_ref() != self.expected {
            return Err(Fault::Storage("another process has just changed the encryption. Nothing was changed".into()));
        }
        if let Some((key, value)) = self.change.to.map(|key| metadata::encryption(&key.id())) {
            self.sink.put(&key, &value)?;
        }
        self.sink.finish()
    }
}
