//! The OpenClaw plugin, embedded so that setup needs no checkout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

macro_rules! embed {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../plugin/", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "index.js",
    "openclaw.plugin.json",
    "package.json",
    "tools.json",
    "src/channel.js",
    "src/chats.js",
    "src/cli.js",
    "src/command.js",
    "src/envelope.js",
    "src/errors.js",
    "src/hooks.js",
    "src/host-model.js",
    "src/identity.js",
    "src/launch.js",
    "src/off-record.js",
    "src/outbox.js",
    "src/placement.js",
    "src/provenance.js",
    "src/service.js",
    "src/session-key.js",
    "src/settings.js",
    "src/shared.js",
    "src/sidecar.js",
    "src/spool.js",
    "src/tool-errors.js",
    "src/tools.js",
    "src/transcript.js",
    "src/slot/cli.js",
    "src/slot/flush.js",
    "src/slot/index.js",
    "src/slot/intent.js",
    "src/slot/lookup.js",
    "src/slot/runtime.js",
    "src/slot/sdk.js",
    "src/slot/tools.js",
    "src/slot/trust.js",
    "vendor/json5-2.2.3/LICENSE.md",
    "vendor/json5-2.2.3/index.min.mjs",
];

/// What one of OpenClaw's load paths holds.
pub enum Installed {
    /// This plugin, in this folder.
    Current(PathBuf),
    /// The TypeScript plugin, which has the same id.
    TypeScript,
}

/// Writes the plugin and a copy of this binary into `folder`. Returns whether anything was new.
pub fn install(folder: &Path) -> Result<bool> {
    let own_path = std::env::current_exe()?;
    let own = fs::read(&own_path).with_context(|| format!("cannot read {}", own_path.display()))?;
    let mut changed = replace(&binary(folder), &own, Some(fs::metadata(own_path)?.permissions()))?;
    for (path, text) in FILES {
        changed |= replace(&folder.join(path), text.as_bytes(), None)?;
    }
    Ok(changed)
}

/// Looks at a load path as OpenClaw does: the folder itself, or the `plugin` in a checkout.
pub fn inspect(load_path: &Path) -> Option<Installed> {
    [load_path.to_owned(), load_path.join("plugin")].into_iter().find_map(|folder| {
        let manifest = fs::read(folder.join("openclaw.plugin.json")).ok()?;
        let manifest: serde_json::Value = serde_json::from_str(&mymem_files::decode_lossy(&manifest)).ok()?;
        let is_current = folder.join("src/sidecar.js").exists();
        (manifest["id"] == "mymem").then_some(if is_current {
            Installed::Current(folder)
        } else {
            Installed::TypeScript
        })
    })
}

/// The plugin that `openclaw plugins install` put beside a config, or from which OpenClaw started this process.
/// Neither is in the load paths.
pub fn installed_by_openclaw(config: &Path) -> Option<Installed> {
    let started_from = || {
        std::env::var_os(crate::config::PLUGIN_VARIABLE)?;
        inspect(std::env::current_exe().ok()?.ancestors().nth(2)?)
    };
    inspect(&config.with_file_name("extensions").join("mymem")).or_else(started_from)
}

/// Whether a folder has the plugin of a MyMem that did not yet fill the memory slot.
pub fn is_outdated(folder: &Path) -> bool {
    FILES.iter().any(|(path, _)| !folder.join(path).exists())
}

pub fn binary(folder: &Path) -> PathBuf {
    folder.join("bin").join(format!("mymem{}", std::env::consts::EXE_SUFFIX))
}

/// Renames into place, which also works while a gateway runs the old binary.
fn replace(path: &Path, content: &[u8], permissions: Option<fs::Permissions>) -> Result<bool> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(false);
    }
    let write = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&file, content)?;
        permissions.map_or(Ok(()), |permissions| fs::set_permissions(&file, permissions))?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_of_the_plugin_is_embedded() {
        let sources = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../plugin/src")).unwrap();
        let names = sources.map(|entry| format!("src/{}", entry.unwrap().file_name().display()));
        let missing: Vec<_> =
            names.filter(|name| name.ends_with(".js") && FILES.iter().all(|(path, _)| path != name)).collect();
        assert_eq!(missing, [""; 0]);
    }
}
