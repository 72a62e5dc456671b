//! What the file itself tells, past any connection: whether it was swapped, whose it is, and what it is stored on.

use super::{APPLICATION_ID, MIN_FILE_BYTES, entry};
use crate::metadata;
use crate::store::FileChange;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};
use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    /// The device and the inode. Other systems do not let an open file be removed.
    identity: (u64, u64),
    pub length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(path: &Path) -> std::io::Result<Self> {
        let metadata = std::fs::metadata(path)?;
        #[cfg(unix)]
        let identity = (std::os::unix::fs::MetadataExt::dev(&metadata), std::os::unix::fs::MetadataExt::ino(&metadata));
        #[cfg(not(unix))]
        let identity = (0, 0);
        Ok(Self { identity, length: metadata.len(), modified: metadata.modified().ok() })
    }

    /// Looks at the file again.
    pub fn renew(&mut self, path: &Path) -> FileChange {
        match Self::of(path) {
            Ok(now) if now == *self => FileChange::None,
            Ok(now) if now.identity == self.identity && now.length >= MIN_FILE_BYTES => {
                *self = now;
                FileChange::Written
            }
            _ => FileChange::Replaced,
        }
    }
}

/// Whether the file is surely not the store with this id.
///
/// It is opened as immutable, which ignores the log. A log that the former file left would otherwise pass for this
/// one's, hide what it is, and be checkpointed into it.
pub fn is_foreign(path: &Path, id: &str) -> bool {
    let read = || -> rusqlite::Result<bool> {
        let uri = format!("file:{}?immutable=1", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags)?;
        if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i64>(0))? != APPLICATION_ID {
            return Ok(true);
        }
        let select = "SELECT key, value, version FROM records WHERE key = ?";
        let record = connection.query_row(select, [metadata::IDENTITY], entry)?;
        Ok(metadata::store_id(&record.value).is_some_and(|found| found != id))
    };
    Stamp::of(path).is_ok_and(|file| file.length >= MIN_FILE_BYTES) && read().unwrap_or(false)
}

/// The pragmas for a file's journal. WAL needs memory that all processes share, which two machines cannot have, so on
/// a network file system SQLite advises the rollback journal: <https://sqlite.org/useovernet.html>.
pub fn journal_settings(path: &Path) -> &'static str {
    if may_be_remote(path) {
        // EXTRA also syncs the removal of the journal, which is what commits.
        "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA;"
    } else {
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
    }
}

#[cfg(target_os = "linux")]
fn may_be_remote(path: &Path) -> bool {
    /// The `f_type` of `statfs(2)`. FUSE is among them, since it does not tell sshfs from a local disk.
    const SHARED_FILE_SYSTEMS: [u32; 15] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB2
        0x0102_1997, // 9P
        0x00c3_6400, // Ceph
        0x5346_414f, // OpenAFS
        0x6b41_4653, // kAFS
        0x7375_7245, // Coda
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x786f_4256, // VirtualBox shared folders
        0x6573_5546, // FUSE and virtiofs
    ];
    rustix::fs::statfs(path).is_ok_and(|found| SHARED_FILE_SYSTEMS.contains(&(found.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn may_be_remote(path: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(path).is_ok_and(|found| found.f_flags & MNT_LOCAL == 0)
}

/// On Windows, a mapped drive resolves to a UNC path.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn may_be_remote(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path.to_string_lossy().starts_with(r"\\?\UNC\"))
}
