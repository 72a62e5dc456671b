//! Keeps the compiled component, which turns seconds of compiling at each start into a file mapping.
//!
//! A file is what wasmtime serialized, followed by its XXH3 checksum. One that does not match is compiled again.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Builds that are kept, so that a few versions can run side by side.
const KEPT: usize = 4;
const CHECKSUM_BYTES: usize = 8;
/// Small enough to stay in the processor's cache between the read and the hash.
const READ_BYTES: usize = 128 << 10;

pub fn load(engine: &Engine, component: &[u8], hash: &str) -> wasmtime::Result<Component> {
    let Some(folder) = folder() else { return Component::new(engine, component) };
    let mut settings = Xxh3Default::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(format!("{hash}-{:016x}.cwasm", settings.finish()));
    if let Some(cached) = read(engine, &path) {
        return Ok(cached);
    }
    // Processes that start together wait for one of them to compile. Failing to lock only costs time.
    let _lock = File::create(folder.join("lock")).inspect(|lock| drop(lock.lock()));
    if let Some(cached) = read(engine, &path) {
        return Ok(cached);
    }
    log::info!("compiling the memory component for this machine; later starts are quick");
    let compiled = Component::new(engine, component)?;
    let mut content = compiled.serialize()?;
    content.extend(xxh3_64(&content).to_le_bytes());
    if let Err(error) = mymem_files::write_private(&path, &content) {
        log::warn!("starts will be slow, because {} cannot be written: {error}", path.display());
    }
    prune(&folder);
    Ok(compiled)
}

#[allow(unsafe_code)]
fn read(engine: &Engine, path: &Path) -> Option<Component> {
    if !matches_checksum(path).unwrap_or(false) {
        return None;
    }
    // Mapping the file as code fails under Wine, and on Windows would keep it from being replaced.
    let content = if cfg!(windows) { Some(std::fs::read(path).ok()?) } else { None };
    // SAFETY: the file is native code, so it must be ours and whole. Its folder admits no other user, it is only ever
    // replaced by a rename, and its checksum matches. wasmtime refuses one that was compiled with other settings.
    match content {
        Some(content) => unsafe { Component::deserialize(engine, content) }.ok(),
        None => unsafe { Component::deserialize_file(engine, path) }.ok(),
    }
}

fn matches_checksum(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut left = (file.metadata()?.len() as usize).saturating_sub(CHECKSUM_BYTES);
    let mut hasher = Xxh3Default::new();
    let mut buffer = vec![0; READ_BYTES];
    while left > 0 {
        let part = &mut buffer[..left.min(READ_BYTES)];
        file.read_exact(part)?;
        hasher.update(part);
        left -= part.len();
    }
    let mut checksum = [0; CHECKSUM_BYTES];
    file.read_exact(&mut checksum)?;
    Ok(u64::from_le_bytes(checksum) == hasher.digest())
}

/// The user's cache folder, if it is private to them. Every home shares it.
fn folder() -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("mymem/compiled");
    mymem_files::create_private_folder(&folder).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // A new file shows who this process runs as.
        let metadata = folder.metadata().ok()?;
        let own = tempfile::tempfile_in(&folder).ok()?.metadata().ok()?;
        if metadata.mode() & 0o022 != 0 || metadata.uid() != own.uid() {
            return None;
        }
    }
    Some(folder)
}

fn prune(folder: &Path) {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut builds: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "cwasm")).collect();
    builds.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    for old in builds.iter().skip(KEPT) {
        // One that is in use cannot be removed on some systems, and goes next time.
        let _ = std::fs::remove_file(old);
    }
}
