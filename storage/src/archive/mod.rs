//! The `archive` capability: named objects in a folder or an S3 bucket, encrypted if the store is.

mod folder;
mod reseal;
mod s3;

pub use folder::Folder;
pub use s3::S3;

use crate::location::Location;
use mymem_host::Fault;
use std::fmt::Display;
use std::io::Read;
use std::time::{Duration, Instant};

/// Twice what the component stores, which leaves room for encryption.
const MAX_BYTES: u64 = 2 * mymem_host::MAX_OBJECT_BYTES as u64;

/// An error is its cause, in words that hold no secret.
pub type Outcome<T> = Result<T, String>;

/// A kind of archive. Its text says where it is.
pub trait ObjectStore: Display + Send + Sync {
    /// None if there is no such object.
    fn get(&self, name: &str, deadline: Instant) -> Outcome<Option<Vec<u8>>>;
    /// Writes an object whole or not at all, and durably.
    fn put(&self, name: &str, content: &[u8], deadline: Instant) -> Outcome<()>;
    /// Deletes an object, if it exists.
    fn delete(&self, name: &str, deadline: Instant) -> Outcome<()>;
    /// The full names of the objects in a folder, whose name ends in a slash.
    fn list(&self, folder: &str, deadline: Instant) -> Outcome<Vec<String>>;
}

/// The archive of one store.
pub struct Archive {
    objects: Box<dyn ObjectStore>,
    /// The store whose key, if it has one, the objects are sealed with.
    store: Location,
    timeout: Duration,
}

impl Archive {
    /// `timeout` is for one request.
    pub fn new(objects: Box<dyn ObjectStore>, store: Location, timeout: Duration) -> Self {
        Self { objects, store, timeout }
    }

    fn failed(&self, cause: String) -> Fault {
        Fault::Unavailable(format!("the archive {} failed: {cause}", self.objects))
    }
}

impl mymem_host::Archive for Archive {
    fn location(&self) -> String {
        self.objects.to_string()
    }

    fn timeout(&self) -> Duration {
        self.timeout
    }

    fn fetch(&self, name: &str, deadline: Instant) -> Result<Option<Vec<u8>>, Fault> {
        let stored = self.objects.get(name, deadline).map_err(|cause| self.failed(cause))?;
        let content = stored.map(|stored| self.store.unseal(name, stored)).transpose();
        content.map_err(|fault| self.failed(fault.into_message()))
    }

    fn put(&self, name: &str, content: &[u8], deadline: Instant) -> Result<(), Fault> {
        let sealed =
            self.store.seal(name, content.to_vec()).map_err(|fault| Fault::Unavailable(fault.into_message()))?;
        self.objects.put(name, &sealed, deadline).map_err(|cause| self.failed(cause))
    }

    fn discard(&self, name: &str, deadline: Instant) -> Result<(), Fault> {
        self.objects.delete(name, deadline).map_err(|cause| self.failed(cause))
    }

    fn names(&self, folder: &str, deadline: Instant) -> Result<Vec<String>, Fault> {
        self.objects.list(folder, deadline).map_err(|cause| self.failed(cause))
    }
}

fn read_bounded(reader: impl Read) -> Outcome<Vec<u8>> {
    let content = mymem_files::read_up_to(reader, MAX_BYTES).map_err(|error| error.to_string())?;
    content.ok_or_else(|| format!("an object is over the limit of {} MiB", MAX_BYTES >> 20))
}
