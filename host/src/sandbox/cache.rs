//! Keeps the compiled component, which turns seconds of compiling at each start into a file mapping.

use crate::home;
use std::hash::{Hash, Hasher};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use wasmtime::Engine;
use wasmtime::component::Component;

/// Builds that are kept, so that a few versions can run side by side.
const KEPT: usize = 4;

pub fn load(engine: &Engine, component: &[u8], hash: &str) -> wasmtime::Result<Component> {
    let Some(folder) = folder() else { return Component::new(engine, component) };
    let mut settings = xxhash_rust::xxh3::Xxh3Default::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(format!("{hash}-{:016x}.cwasm", settings.finish()));
    if let Some(cached) = read(engine, &path) {
        return Ok(cached);
    }
    // Processes that start together wait for one of them to compile. Failing to lock only costs time.
    let _lock = std::fs::File::create(folder.join("lock")).inspect(|lock| drop(lock.lock()));
    if let Some(cached) = read(engine, &path) {
        return Ok(cached);
    }
    if std::io::stderr().is_terminal() {
        crate::warn("compiling the memory component for this machine; later starts are quick");
    }
    let compiled = Component::new(engine, component)?;
    if let Err(error) = home::write_private(&path, &compiled.serialize()?) {
        crate::warn(format!("starts will be slow, because {} cannot be written: {error}", path.display()));
    }
    prune(&folder);
    Ok(compiled)
}

#[allow(unsafe_code)]
fn read(engine: &Engine, path: &Path) -> Option<Component> {
    // SAFETY: the file is native code, so it must be ours. Its folder admits no other user, and it is only ever
    // replaced by a rename. wasmtime refuses one that is cut short or was compiled with other settings.
    unsafe { Component::deserialize_file(engine, path) }.ok()
}

/// The user's cache folder, if it is private to them. Every home shares it.
fn folder() -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("mymem/compiled");
    home::create_private_folder(&folder).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // A new file shows who this process runs as.
        let (metadata, own) = (folder.metadata().ok()?, tempfile::tempfile_in(&folder).ok()?.metadata().ok()?);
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
