//! Which store the config names.

use super::postgres::{Address, Postgres};
use super::sqlite::Sqlite;
use super::{ChangePage, Entry, Expectation, Position, RecordStore, Records, Sink, Store, Write};
use crate::capabilities::Fault;
use crate::config;
use crate::failure::{self, Kind};
use crate::home::Home;
use serde_json::Value;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_TIMEOUT_MS: u64 = 10_000;
/// A commit may wait twice, and must still fit in one entry into the component.
const TIMEOUTS_MS: std::ops::RangeInclusive<u64> = 100..=14_000;

/// Its text is fit to show: it holds no password.
#[derive(Clone, PartialEq)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<Address>),
    /// The config names a database, and this is why the process cannot know which.
    Unknown(String),
}

impl Location {
    pub fn from_config(document: &Value, home: &Home) -> failure::Result<Self> {
        let wrong = |key, expected: &str| Kind::Config.because(format!("config key {key} must be {expected}"));
        let storage = &document["storage"];
        if !(storage.is_object() || storage.is_null()) || storage["withheld"] == true {
            return Err(wrong("storage", r#"an object, such as {"url": "postgres://…"}"#));
        }
        let timeout = match &storage["timeoutMs"] {
            Value::Null => DEFAULT_TIMEOUT_MS,
            given => whole_number(given).filter(|timeout| TIMEOUTS_MS.contains(timeout)).ok_or_else(|| {
                let (least, most) = TIMEOUTS_MS.into_inner();
                wrong("storage.timeoutMs", &format!("a whole number from {least} to {most}"))
            })?,
        };
        Ok(match config::secret("storage.url", &storage["url"])? {
            None => Self::Sqlite(home.database()),
            Some(Err(reason)) => Self::Unknown(reason),
            Some(Ok(url)) => Self::Postgres(Box::new(
                Address::parse(&url, Duration::from_millis(timeout))
                    .map_err(|cause| Kind::Config.because(format!("config key storage.url {cause}")))?,
            )),
        })
    }

    /// Every store of the process is made here.
    pub fn open(&self) -> Box<dyn Store> {
        match self {
            Self::Sqlite(path) => Box::new(Sqlite::new(path.clone())),
            Self::Postgres(address) => Box::new(Postgres::new(Address::clone(address))),
            Self::Unknown(reason) => Box::new(Refusing(reason.clone())),
        }
    }

    /// Whether records travel to another machine that has not proved who it is.
    pub fn is_exposed(&self) -> bool {
        matches!(self, Self::Postgres(address) if address.is_exposed())
    }
}

/// Text is what OpenClaw makes of a number given as `${VAR}`.
fn whole_number(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.fract() == 0.0).then_some(number as u64)
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(formatter),
            Self::Postgres(address) => address.fmt(formatter),
            Self::Unknown(_) => formatter.write_str("the database of storage.url"),
        }
    }
}

/// Falling back to SQLite would split the memory in two.
struct Refusing(String);

impl Refusing {
    fn refuse<T>(&self) -> Result<T, Fault> {
        Err(Fault::Storage(self.0.clone()))
    }
}

impl RecordStore for Refusing {
    fn get(&mut self, _: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.refuse()
    }

    fn scan(&mut self, _: String, _: String, _: u32) -> Result<Vec<Entry>, Fault> {
        self.refuse()
    }

    fn commit(&mut self, _: Vec<Expectation>, _: Vec<Write>, _: bool) -> Result<(), Fault> {
        self.refuse()
    }

    fn changes(&mut self, _: Option<Position>, _: u32) -> Result<ChangePage, Fault> {
        self.refuse()
    }
}

impl Store for Refusing {
    fn verify(&mut self) -> Result<String, Fault> {
        self.refuse()
    }

    fn dump(&mut self, _: &mut dyn Sink) -> Result<(), Fault> {
        self.refuse()
    }

    fn replace(&mut self, _: &mut dyn Sink, _: Records) -> Result<(), Fault> {
        self.refuse()
    }
}
