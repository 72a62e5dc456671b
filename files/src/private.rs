//! Files that only their user can read, and atomic replacement: write a draft, sync it, and rename it into place.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

const DRAFT_PREFIX: &str = ".tmp";

/// Creates a folder, with its parents, that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.exists() && !path.is_dir() {
        return Err(io::Error::other("it is a file, not a folder"));
    }
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file to append to. One that is new can be read only by this user.
pub fn touch_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

/// A file beside `path` that only this user can read, to be renamed into place once it is whole.
pub fn draft_of(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    tempfile::NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)
}

/// Whether a file name is one that [`draft_of`] gives.
pub fn is_draft(name: &str) -> bool {
    name.starts_with(DRAFT_PREFIX)
}

/// Removes the drafts that killed processes have left. Nobody may be writing in the folder.
pub fn remove_drafts(folder: &Path) -> io::Result<()> {
    let mut drafts = std::fs::read_dir(folder)?.flatten().filter(|file| is_draft(&file.file_name().to_string_lossy()));
    drafts.try_for_each(|draft| std::fs::remove_file(draft.path()))
}

/// Makes the creation, rename or removal of a file durable. Not every system can sync a folder.
pub fn sync_parent_folder(path: &Path) {
    let folder = std::path::absolute(path).ok().and_then(|path| File::open(path.parent()?).ok());
    folder.into_iter().for_each(|folder| drop(folder.sync_all()));
}

/// Says whether a lock was taken in time.
pub fn wait_for_lock(timeout: Duration, try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<bool> {
    let started = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() >= timeout => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// Replaces a file in one step, so that no reader sees half of it.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = draft_of(path)?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}
