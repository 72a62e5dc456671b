//! `backups/ledger.json`: how far the home's copies have followed the store. Losing it only repeats work.

use crate::failure::Result;
use mymem_storage::Location;
use mymem_storage::backup::unwritable;
use mymem_storage::backup::{LEDGER, LockedFolder};
use mymem_storage::marks::Marks;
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
    /// The version of the encryption mark that the copies in the home have followed, and that the archive has.
    pub sealed: Option<u64>,
    pub archive_sealed: Option<u64>,
}

impl Ledger {
    pub fn read(location: &Location, marks: &Marks) -> Self {
        let content = std::fs::read(location.backups.0.join(LEDGER)).unwrap_or_default();
        let blank = Self { version: VERSION, store: location.name(), ..Self::default() };
        match serde_json::from_slice::<Self>(&content).ok().filter(|ledger| ledger.version == VERSION) {
            Some(ledger) if ledger.store == blank.store => ledger,
            Some(_) => blank,
            // `encrypt` makes the folder first. Without one, the store was encrypted from the start or by another home.
            None if !location.backups.0.exists() => {
                let version = marks.encryption.as_ref().map(|mark| mark.version);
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

    pub fn owes_clearing(&self, marks: &Marks) -> bool {
        marks.erased.is_some() && marks.erased != self.cleared
    }

    pub fn owes_wiping(&self, marks: &Marks) -> bool {
        marks.erased.is_some() && marks.erased != self.wiped
    }

    /// Never for a store that is not encrypted: it may be a new one, in place of one that was lost.
    pub fn owes_sealing(&self, marks: &Marks) -> bool {
        marks.encryption.as_ref().is_some_and(|mark| Some(mark.version) != self.sealed)
    }

    pub fn owes_archive(&self, marks: &Marks) -> bool {
        marks.encryption.as_ref().is_some_and(|mark| Some(mark.version) != self.archive_sealed)
    }

    pub fn owes_anything(&self, marks: &Marks) -> bool {
        self.owes_clearing(marks) || self.owes_wiping(marks) || self.owes_sealing(marks) || self.owes_archive(marks)
    }
}
