//! Backups: the file format, a backup opened as a store, and the folder of automatic ones.

mod catalog;
mod file;
mod folder;
mod overlay;

pub use file::{BackupFile, Contents, Header, MAGIC, Reader, Writer, inspect, unwritable};
pub use folder::{BackupFolder, LEDGER, LOCK_TIMEOUT, LockedFolder, Reason, Source, name_of, salvage_path};
pub use overlay::Overlay;
