//! Finds the Markdown files in a folder that are notes, and says why the others are not.

use super::{entries, has_ending, is_named};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A walk stops after this many files and folders.
const MAX_ENTRIES: usize = 100_000;
/// The files at the top of a workspace that tell an assistant what to do.
const INSTRUCTIONS: [&str; 8] =
    ["agents.md", "soul.md", "tools.md", "identity.md", "heartbeat.md", "bootstrap.md", "boot.md", "claude.md"];

const ARE_INSTRUCTIONS: &str = "files of instructions, such as AGENTS.md";
const ARE_OUTSIDE: &str = "files and folders of the workspace beside MEMORY.md, USER.md and memory/";
const ARE_HIDDEN: &str = "hidden files and folders, and node_modules";
const ARE_OTHER_FILES: &str = "files that are not Markdown";

#[derive(Default)]
pub struct NoteFiles {
    /// In order. Some may be saved conversations.
    pub files: Vec<PathBuf>,
    /// Why each of the others was left out.
    pub skipped: Vec<&'static str>,
    /// What could not be listed.
    pub problems: Vec<String>,
}

pub fn is_markdown(path: &Path) -> bool {
    has_ending(path, &["md", "markdown"])
}

pub fn is_workspace(folder: &Path) -> bool {
    entries(folder).iter().any(|path| is_named(path, "memory.md") || is_named(path, "agents.md"))
}

impl NoteFiles {
    /// A workspace's notes, or else all Markdown in a folder.
    pub fn of(folder: &Path) -> Self {
        if is_workspace(folder) { Self::of_workspace(folder) } else { Self::of_folder(folder) }
    }

    pub fn of_workspace(folder: &Path) -> Self {
        Self::walk(folder, |top| ["memory", "memory.md", "user.md"].iter().any(|name| is_named(top, name)))
    }

    pub fn of_folder(folder: &Path) -> Self {
        Self::walk(folder, |_| true)
    }

    /// `is_wanted` chooses among the entries at the top.
    fn walk(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Self {
        let mut found = Self::default();
        let mut skipped = Vec::new();
        let is_entered = |entry: &DirEntry| {
            let reason = reason_to_skip(entry, &is_wanted);
            skipped.extend(reason);
            reason.is_none()
        };
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_entered);
        for (count, entry) in walk.enumerate() {
            match entry {
                _ if count == MAX_ENTRIES => {
                    found
                        .problems
                        .push(format!("{} holds over {MAX_ENTRIES} files, which is the limit", folder.display()));
                    break;
                }
                Ok(entry) if entry.file_type().is_file() => found.files.push(entry.into_path()),
                Ok(_) => {}
                // A link that leads nowhere or in a circle holds no notes, and a file may go while it is listed.
                Err(error) if error.io_error().is_none_or(|it| it.kind() == std::io::ErrorKind::NotFound) => {}
                Err(error) => found.problems.push(error.to_string()),
            }
        }
        Self { skipped, ..found }
    }
}

fn reason_to_skip(entry: &DirEntry, is_wanted: impl Fn(&Path) -> bool) -> Option<&'static str> {
    let path = entry.path();
    match entry.depth() {
        0 => None,
        _ if entry.file_name().to_string_lossy().starts_with('.') || is_named(path, "node_modules") => Some(ARE_HIDDEN),
        1 if INSTRUCTIONS.iter().any(|name| is_named(path, name)) => Some(ARE_INSTRUCTIONS),
        1 if !is_wanted(path) => Some(ARE_OUTSIDE),
        _ => (!entry.file_type().is_dir() && !is_markdown(path)).then_some(ARE_OTHER_FILES),
    }
}

/// The path by which a note is cited: from its folder, with forward slashes.
pub fn cited(path: &Path, folder: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
