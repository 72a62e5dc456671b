//! Tells whether a store is still the one that the home has had.
//!
//! A store carries a random id in its metadata, and the home's [registry](super::registry) holds the same id. A home with no
//! registry entry is judged by its backups.

use super::Location;
use super::registry::Registration;
use crate::backup::Reader;
use crate::backup::Reason;
use crate::metadata::{self, Metadata};
use crate::sqlite;
use crate::store::Store;
use mymem_host::Fault;
use mymem_host::bindings::store::Value;
use std::fs::File;

/// Records that are compared in one read.
const PAGE: usize = 256;

/// How a store differs from the one that the home has had.
#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    /// There is no file.
    Missing,
    /// It has no record at all.
    Emptied,
    /// The file is another store's, and was not opened.
    FileReplaced,
    /// The records are another store's.
    RecordsReplaced,
}

/// What [`examine`] found.
pub enum Finding {
    /// It is the home's store, or the home has had none.
    Own {
        /// The store's metadata.
        metadata: Box<Metadata>,
        /// What the home has noted of it.
        registered: Option<Registration>,
    },
    /// It is not the home's store.
    Lost(Loss),
}

/// It creates no file in place of a missing one.
pub fn examine(location: &Location, store: &mut dyn Store) -> Result<Finding, Fault> {
    // The home is read first. A store gets its id before the home notes it, so a new one is never taken for lost.
    let registered = location.registration()?;
    let has_had_store = registered.is_some() || has_backed_up(location);
    if let Some(path) = location.file() {
        if has_had_store && matches!(path.try_exists(), Ok(false)) {
            return Ok(Finding::Lost(Loss::Missing));
        }
        if registered.as_ref().is_some_and(|registered| sqlite::is_foreign(path, &registered.id)) {
            return Ok(Finding::Lost(Loss::FileReplaced));
        }
    }
    let metadata = Metadata::read(store)?;
    let is_own = match &registered {
        Some(registered) => metadata.store_id().as_ref() == Some(&registered.id),
        None => !has_had_store || (!is_blank(store)? && continues_backups(location, store, &metadata)?),
    };
    if is_own {
        return Ok(Finding::Own { metadata: Box::new(metadata), registered });
    }
    Ok(Finding::Lost(if is_blank(store)? { Loss::Emptied } else { Loss::RecordsReplaced }))
}

/// Whether it has no record, not even metadata.
pub fn is_blank(store: &mut dyn Store) -> Result<bool, Fault> {
    Ok(store.scan(String::new(), "~".into(), 1)?.is_empty())
}

fn has_backed_up(location: &Location) -> bool {
    match location.backups.source() {
        Some(source) => source.store == location.name(),
        None => location.file().is_some() && !location.backups.copies().is_empty(),
    }
}

/// False only for a file that has nothing in common with the newest backup.
fn continues_backups(location: &Location, store: &mut dyn Store, metadata: &Metadata) -> Result<bool, Fault> {
    let Some((generation, _)) = location.backups.source().and_then(|source| source.position) else { return Ok(true) };
    // A PostgreSQL server changes the generation when it restarts, and encrypted values are never equal.
    if location.file().is_none()
        || metadata.encryption.is_some()
        || store.changes(None, 0)?.next.generation == generation
    {
        return Ok(true);
    }
    // After a restore or a repair, the store may rightly hold anything.
    let Some((Reason::Schedule, newest)) = location.backups.copies().pop() else { return Ok(true) };
    let Some(reader) = File::open(newest).ok().and_then(|file| Reader::new(String::new(), file).ok()) else {
        return Ok(true);
    };
    // A key without a folder, such as `format`, has the same value in every store.
    let mut records = reader.map_while(Result::ok).filter(|(key, _)| key.contains('/') && !metadata::is_metadata(key));
    loop {
        let (keys, values): (Vec<String>, Vec<Value>) = records.by_ref().take(PAGE).unzip();
        if keys.is_empty() {
            return Ok(false);
        }
        if store.get(keys)?.into_iter().zip(values).any(|(entry, value)| entry.is_some_and(|it| it.value == value)) {
            return Ok(true);
        }
    }
}

impl Loss {
    /// The fault that refuses such a store, and says how to go on.
    pub fn refusal(self, location: &Location) -> Fault {
        let (state, instead) = match self {
            Self::Missing => ("is missing", "with no memories"),
            Self::Emptied => ("has been emptied", "with no memories"),
            Self::FileReplaced | Self::RecordsReplaced => {
                ("has been replaced by another", "with the one that is there")
            }
        };
        Fault::Storage(format!(
            "the store {location} {state}, and MyMem will not go on as if nothing were lost. Put it back, or {}. \
             To go on {instead}, run `mymem start-afresh`, which keeps the backups",
            restore_advice(location)
        ))
    }
}

/// Ends a sentence that offers a restore.
pub fn restore_advice(location: &Location) -> String {
    match location.backups.newest() {
        Some(newest) => format!("go back to the newest backup with `mymem restore {}`", newest.display()),
        None => "run `mymem restore FILE` with a backup of your own, since the home has none".into(),
    }
}
