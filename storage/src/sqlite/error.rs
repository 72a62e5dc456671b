//! Why a SQLite file cannot be used, and what to tell the user.

use super::SCHEMA_VERSION;
use mymem_host::Fault;
use rusqlite::ErrorCode;
use std::path::Path;

pub enum SqliteError {
    /// The file is corrupt, in the way that this names.
    Damaged(String),
    /// The file cannot be found or made in its folder.
    Folder(std::io::Error),
    /// Another process is putting a new file in its place.
    BeingReplaced,
    /// It is another program's database.
    Foreign,
    /// It has this schema version, which is later than this release's.
    Newer(i64),
    /// Any other failure that SQLite reports.
    Driver(rusqlite::Error),
}

impl From<rusqlite::Error> for SqliteError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Driver(error),
        }
    }
}

impl SqliteError {
    /// Whether a read or a write of a file failed, as it does on a full disk.
    pub fn is_io_failure(&self) -> bool {
        matches!(self, Self::Driver(error) if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure))
    }

    pub fn into_fault(self, path: &Path) -> Fault {
        let file = path.display();
        Fault::Storage(match self {
            Self::Damaged(cause) => format!(
                "the store {file} is damaged ({cause}), and was left as it is. `mymem doctor --repair` saves what can \
                 be read, and `mymem restore` goes back to a backup"
            ),
            Self::Folder(error) => {
                format!("cannot use the home folder {}: {error}", path.parent().unwrap_or(path).display())
            }
            Self::BeingReplaced => format!("{file} is being repaired or restored"),
            Self::Foreign => format!("{file} is not a MyMem store; choose another home folder"),
            Self::Newer(version) => format!(
                "{file} has schema version {version}, written by a newer MyMem; this one reads up to \
                 {SCHEMA_VERSION}. Upgrade MyMem. Nothing was changed"
            ),
            Self::Driver(error) => format!("cannot use the store {file}: {error}{}", advice(&error)),
        })
    }
}

fn advice(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => "; another process has held it for too long",
        Some(ErrorCode::SystemIoFailure) => "; the disk may be full or failing",
        Some(ErrorCode::DiskFull) => "; free some disk space",
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            "; this user needs permission to read and write it and its folder"
        }
        _ => "",
    }
}
