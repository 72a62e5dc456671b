//! Where a store is, with the keys and the backups that belong to it, and the layers that a connection to it has.

mod encrypting_store;
mod identity_check;
pub mod loss;
mod registry;

pub use encrypting_store::EncryptingStore;
pub use registry::Registration;

use crate::backup::BackupFolder;
use crate::backup::Overlay;
use crate::encryption::{Key, Keyring};
use crate::metadata::Metadata;
use crate::postgres::{Address, Postgres};
use crate::sqlite::Sqlite;
use crate::store::{Records, Sink, Store, Traces};
use identity_check::IdentityCheck;
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::StoreConnector;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Write};
use registry::Registry;
use std::fmt;
use std::path::{Path, PathBuf};

/// Its text is fit to show: it holds no password.
#[derive(Clone, PartialEq)]
pub struct Location {
    backend: Backend,
    /// Where its keys are found.
    pub keyring: Keyring,
    /// Where its automatic backups go.
    pub backups: BackupFolder,
    registry: Registry,
}

/// The kind of store, and where it is.
#[derive(Clone, PartialEq)]
pub enum Backend {
    /// A SQLite file, which is created on first use.
    Sqlite(PathBuf),
    /// A PostgreSQL database.
    Postgres(Box<Address>),
    /// A backup that is opened as a store.
    Backup(Overlay),
    /// The config names a database, and this is why the process cannot know which.
    Unknown(String),
}

impl Location {
    /// `registry` is the file that notes which store is here, so that its loss is noticed.
    pub fn new(backend: Backend, keyring: Keyring, backups: PathBuf, registry: PathBuf) -> Self {
        Self { backend, keyring, backups: BackupFolder(backups), registry: Registry(registry) }
    }

    /// A SQLite file that is not encrypted. Its registry and its folder of backups are beside it, and named after it.
    pub fn sqlite(path: PathBuf) -> Self {
        let backups = path.with_extension("backups");
        let registry = path.with_extension("json");
        Self::new(Backend::Sqlite(path), Keyring::default(), backups, registry)
    }

    /// The store, for the component.
    pub fn open(&self) -> EncryptingStore {
        EncryptingStore::new(self.clone())
    }

    /// The store with its values as they are kept, which needs no key.
    pub fn open_raw(&self) -> Box<dyn Store> {
        match self.backend {
            Backend::Sqlite(_) | Backend::Postgres(_) => Box::new(IdentityCheck::new(self.clone())),
            Backend::Backup(_) | Backend::Unknown(_) => self.open_unchecked(),
        }
    }

    /// As [`Location::open_raw`], but it takes whatever store is there, and makes one if there is none.
    pub fn open_unchecked(&self) -> Box<dyn Store> {
        match &self.backend {
            Backend::Sqlite(path) => Box::new(Sqlite::new(path.clone())),
            Backend::Postgres(address) => Box::new(Postgres::new(Address::clone(address))),
            Backend::Backup(backup) => Box::new(backup.clone()),
            Backend::Unknown(reason) => Box::new(UnavailableStore(reason.clone())),
        }
    }

    /// A backup as a store, with this home's keys.
    pub fn of_backup(&self, backup: &Overlay) -> Self {
        Self { backend: Backend::Backup(backup.clone()), ..self.clone() }
    }

    pub(super) fn is_backup(&self) -> bool {
        matches!(self.backend, Backend::Backup(_))
    }

    /// What the home's files call it. It stays the same when the home is moved or copied.
    pub fn name(&self) -> String {
        if self.file().is_some() { "sqlite".into() } else { self.to_string() }
    }

    /// None if the home has had no store here, or has yet to note it.
    pub fn registration(&self) -> Result<Option<Registration>, Fault> {
        self.registry.get(&self.name())
    }

    /// Notes in the home which store is here.
    pub fn register(&self, registration: Registration) -> Result<(), Fault> {
        self.registry.set(&self.name(), registration)
    }

    /// The SQLite file, if the store is one.
    pub fn file(&self) -> Option<&Path> {
        if let Backend::Sqlite(path) = &self.backend { Some(path) } else { None }
    }

    /// Whether records travel to another machine that has not proved who it is.
    pub fn is_exposed(&self) -> bool {
        matches!(&self.backend, Backend::Postgres(address) if address.is_exposed())
    }

    /// The key that the store's metadata names.
    pub fn key_of(&self, metadata: &Metadata) -> Result<Option<Key>, Fault> {
        metadata.key_id()?.map(|id| self.keyring.find(&id, self)).transpose()
    }

    /// Encrypts bytes that are kept under a name outside the store, if the store is encrypted.
    pub fn seal(&self, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
        match self.key_of(&Metadata::read(&mut *self.open_raw())?)? {
            Some(key) => key.seal(name, bytes),
            None => Ok(bytes),
        }
    }

    /// Undoes [`Location::seal`], whichever key the store had then.
    pub fn unseal(&self, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
        let Some(id) = Key::id_on(&bytes) else { return Ok(bytes) };
        let opened = self.keyring.find(&id, &name)?.open(name, &bytes);
        opened.ok_or_else(|| Fault::Storage(format!("{name} is damaged: it cannot be decrypted")))
    }
}

impl StoreConnector for Location {
    type Store = EncryptingStore;

    fn connect(&self) -> EncryptingStore {
        self.open()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.backend {
            Backend::Sqlite(path) => path.display().fmt(formatter),
            Backend::Postgres(address) => address.fmt(formatter),
            Backend::Backup(backup) => formatter.write_str(&backup.name),
            Backend::Unknown(_) => formatter.write_str("the database of storage.url"),
        }
    }
}

/// Falling back to SQLite would split the memory in two.
struct UnavailableStore(String);

impl UnavailableStore {
    fn refuse<T>(&self) -> Result<T, Fault> {
        Err(Fault::Storage(self.0.clone()))
    }
}

impl RecordStore for UnavailableStore {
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

impl Store for UnavailableStore {
    fn verify(&mut self) -> Result<String, Fault> {
        self.refuse()
    }

    fn wipe_traces(&mut self, _: Traces) -> Result<Vec<String>, Fault> {
        self.refuse()
    }

    fn dump(&mut self, _: &mut dyn Sink) -> Result<(), Fault> {
        self.refuse()
    }

    fn replace(&mut self, _: &mut dyn Sink, _: Records) -> Result<(), Fault> {
        self.refuse()
    }
}
