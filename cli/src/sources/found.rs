//! Where other memory systems keep what could be imported.

use super::{is_named, markdown};
use crate::openclaw;
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Found {
    pub what: &'static str,
    pub path: PathBuf,
}

/// It only looks at names, and reads nothing.
pub fn found() -> Vec<Found> {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found = Vec::new();
    if let Some((state, workspace)) = openclaw::folders() {
        if markdown::files_in(&workspace)
            .iter()
            .any(|path| path.parent() != Some(&workspace) || is_named(path, "memory.md"))
        {
            found.push(Found { what: "OpenClaw's MEMORY.md and daily notes", path: workspace });
        }
        let is_backup =
            |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("memory-backup-"));
        let newest = entries(&state.join("memory/backups")).filter(is_backup).max();
        found.extend(newest.map(|path| Found { what: "the newest backup of an earlier memory plugin", path }));
    }
    let given = std::env::var_os("MNEMON_DATA_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    if let Some(root) = given.or_else(|| Some(std::env::home_dir()?.join(".mnemon"))) {
        let mut stores: Vec<_> = entries(&root.join("data")).chain([root]).map(|it| it.join("mnemon.db")).collect();
        stores.sort();
        found.extend(
            stores.into_iter().filter(|path| path.is_file()).map(|path| Found { what: "a Mnemon store", path }),
        );
    }
    found
}
