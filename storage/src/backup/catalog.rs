//! `backups/catalog.json`: the order in which the copies were made, and which are exempt from rotation.
//!
//! A name holds a time, but the clock may have been wrong then.

use super::file::unwritable;
use mymem_host::Fault;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

const NAME: &str = "catalog.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Catalog {
    version: u32,
    /// File names, oldest first.
    pub arrivals: Vec<String>,
    /// The id of the store that is being backed up.
    pub store: Option<String>,
    /// The copies of earlier stores.
    pub pinned: BTreeSet<String>,
}

impl Catalog {
    /// One that is missing or damaged counts as empty.
    pub fn read(folder: &Path) -> Self {
        let catalog = serde_json::from_slice::<Self>(&std::fs::read(folder.join(NAME)).unwrap_or_default());
        catalog.ok().filter(|known| known.version == VERSION).unwrap_or(Self { version: VERSION, ..Self::default() })
    }

    pub fn write(&self, folder: &Path) -> Result<(), Fault> {
        let path = folder.join(NAME);
        let written = mymem_files::write_private(&path, format!("{}\n", serde_json::json!(self)).as_bytes());
        written.map_err(|error| unwritable(&path.display().to_string(), error))
    }
}
