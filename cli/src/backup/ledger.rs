//! `backups/ledger.json`: how far the home's copies have followed the store. Losing it only repeats work.

use crate::failure::Result;
use mymem_storage::Location;
use mymem_storage::backup::unwritable;
use mymem_storage::backup::{LEDGER, LockedFolder};
use mymem_storage::metadata::Metadata;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    version: u32,
    store: String,
    /// When the newest automatic backup was last known to hold everything, in milliseconds since 1970.
    pub current_at: Option<i64>,
    /// Its generation and sequence number.
    pub position: Option<(u64, u64)>,
    /// The last erase that the backups are rid of, and that the store's files are.
    pub cleared: Option<String>,
    pub wiped: Option<String>,
    /// Why the last attempt at each failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clearing_failure: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wiping_failure: Option<String>,
    /// The names of the copies that the last erase could not be applied to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncleared: Vec<String>,
    /// The version of the encryption record that the copies in the home have followed, and that the archive has.
    pub sealed: Option<u64>,
    pub archive_sealed: Option<u64>,
}

impl Ledger {
    pub fn read(location: &Location, metadata: &Metadata) -> Self {
        let content = std::fs::read(location.backups.0.join(LEDGER)).unwrap_or_default();
        let blank = Self { version: VERSION, store: location.name(), ..Self::default() };
        match serde_json::from_slice::<Self>(&content).ok().filter(|ledger| ledger.version == VERSION) {
            Some(ledger) if ledger.store == blank.store => ledger,
            Some(_) => blank,
            // `encrypt` makes the folder first. Without one, the store was encrypted from the start or by another home.
            None if !location.backups.0.exists() => {
                let version = metadata.encryption.as_ref().map(|record| record.version);
                Self { sealed: version, archive_sealed: version, ..blank }
            }
            None => blank,
        }
    }

    pub fn write(&self, backups: &LockedFolder) -> Result<()> {
        let path = backups.folder.0.join(LEDGER);
        let written = mymem_files::write_private(&path, format!("{}\n", serde_json::json!(self)).as_bytes());
        Ok(written.map_err(|error| unwritable(&path.display().to_string(), error))?)
    }

    pub fn needs_clearing(&self, metadata: &Metadata) -> bool {
        metadata.erased.is_some() && metadata.erased != self.cleared
    }

    pub fn needs_wiping(&self, metadata: &Metadata) -> bool {
        metadata.erased.is_some() && metadata.erased != self.wiped
    }

    /// Never for a store that is not encrypted: it may be a new one, in place of one that was lost.
    pub fn needs_rekey(&self, metadata: &Metadata) -> bool {
        metadata.encryption.as_ref().is_some_and(|record| Some(record.version) != self.sealed)
    }

    pub fn needs_archive_rekey(&self, metadata: &Metadata) -> bool {
        metadata.encryption.as_ref().is_some_and(|record| Some(record.version) != self.archive_sealed)
    }

    pub fn has_pending_work(&self, metadata: &Metadata) -> bool {
        self.needs_clearing(metadata)
            || self.needs_wiping(metadata)
            || self.needs_rekey(metadata)
            || self.needs_archive_rekey(metadata)
    }
}
