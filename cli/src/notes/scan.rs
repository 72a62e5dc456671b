//! Lists the files that are to be mirrored, each with a stamp that changes when it does.

use super::link::Link;
use crate::failure::Result;
use crate::openclaw::{Installed, Workspace, expand_home};
use crate::service::Service;
use crate::sources::note_files::{NoteFiles, cited};
use mymem_config::notes::NotesConfig;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const MAIN_AGENT: &str = "main";
/// Some file systems keep times only this closely, so a file this new may change again and keep its time.
const TIME_GRANULARITY: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub struct Scanned {
    /// The path by which it is cited: from its workspace, or else whole.
    pub path: String,
    pub modified: Option<SystemTime>,
    pub stamp: String,
    /// How many of its characters OpenClaw puts into the system prompt.
    pub prompt_chars: usize,
    pub is_search_only: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Scan {
    /// By agent and whole path.
    pub files: BTreeMap<(String, String), Scanned>,
    /// Each folder, with its agent.
    pub folders: Vec<(String, PathBuf)>,
    pub problems: Vec<String>,
    /// Whether files may be missing from it that still exist.
    pub is_partial: bool,
}

impl Scan {
    pub fn of(service: &Service) -> Result<Self> {
        let config = mymem_config::read::<NotesConfig>(&service.settings()?.document)?.notes;
        let installed = Link::read(&service.sources.home)?.openclaw;
        let mut scan = Self::default();
        let mut agents = BTreeSet::from([MAIN_AGENT.to_owned()]);
        if let Some(installed) = &installed {
            for workspace in installed.workspaces().unwrap_or_else(|error| scan.fail(&error)) {
                agents.extend(workspace.is_default.then(|| workspace.agent.clone()));
                if config.workspaces {
                    scan.add_workspace(installed, &workspace);
                }
            }
        }
        let base = std::path::absolute(service.sources.path()).unwrap_or_default().with_file_name("");
        for folder in config.folders.iter().map(|folder| folder.trim()).filter(|folder| !folder.is_empty()) {
            agents.iter().for_each(|agent| scan.add_folder(agent, &base.join(expand_home(folder)), None));
        }
        scan.problems.dedup();
        Ok(scan)
    }

    fn fail<T: Default>(&mut self, error: &anyhow::Error) -> T {
        self.problems.push(format!("{error:#}"));
        self.is_partial = true;
        T::default()
    }

    fn add_workspace(&mut self, installed: &Installed, workspace: &Workspace) {
        let Workspace { agent, prompt_chars: [memory_chars, user_chars], .. } = workspace;
        // OpenClaw makes a workspace when its agent first runs.
        if let Ok(folder) = workspace.folder.canonicalize() {
            let untrusted = installed.untrusted_files(&folder).inspect_err(|error| self.fail(error)).ok();
            for file in self.take(agent, &folder, NoteFiles::of_workspace(&folder)) {
                let path = cited(&file, &folder);
                let is_search_only =
                    path.starts_with("memory/dreaming/") || untrusted.as_ref().is_none_or(|it| it.contains(&path));
                let prompt_chars = match path.as_str() {
                    "MEMORY.md" => *memory_chars,
                    "USER.md" => *user_chars,
                    _ => 0,
                };
                self.add_file(agent, &file, path, prompt_chars, is_search_only);
            }
        }
        workspace.extra_paths.iter().for_each(|(path, pattern)| self.add_folder(agent, path, pattern.as_deref()));
    }

    fn add_folder(&mut self, agent: &str, folder: &Path, pattern: Option<&str>) {
        let pattern = match pattern.map(glob::Pattern::new).transpose() {
            Ok(pattern) => pattern,
            Err(error) => return self.problems.push(format!("the pattern for {}: {error}", folder.display())),
        };
        let folder = match folder.canonicalize() {
            Ok(folder) => folder,
            Err(error) => return self.problems.push(format!("{}: {error}", folder.display())),
        };
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        for file in self.take(agent, &folder, NoteFiles::of_folder(&folder)) {
            if file == folder
                || pattern.as_ref().is_none_or(|pattern| pattern.matches_with(&cited(&file, &folder), options))
            {
                self.add_file(agent, &file, file.to_string_lossy().replace('\\', "/"), 0, false);
            }
        }
    }

    fn take(&mut self, agent: &str, folder: &Path, found: NoteFiles) -> Vec<PathBuf> {
        self.folders.push((agent.to_owned(), folder.to_owned()));
        self.is_partial |= !found.problems.is_empty();
        self.problems.extend(found.problems);
        found.files
    }

    /// A file that several folders or links lead to counts once, as the first names it.
    fn add_file(&mut self, agent: &str, file: &Path, path: String, prompt_chars: usize, is_search_only: bool) {
        let Some((file, metadata)) = file.canonicalize().ok().zip(file.metadata().ok()) else { return };
        let modified = metadata.modified().ok();
        let is_fresh = modified.is_some_and(|time| time.elapsed().is_ok_and(|age| age < TIME_GRANULARITY));
        let time = modified.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default();
        let parts = (time.as_nanos(), changed(&metadata), metadata.len(), is_fresh, prompt_chars, is_search_only);
        let scanned = Scanned { stamp: format!("{parts:?} {path}"), path, modified, prompt_chars, is_search_only };
        self.files.entry((agent.to_owned(), file.to_string_lossy().into_owned())).or_insert(scanned);
    }
}

/// When a file's content or permissions last changed. Unlike the time of modification, no copy can carry it over.
#[cfg(unix)]
fn changed(metadata: &std::fs::Metadata) -> (i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn changed(_: &std::fs::Metadata) {}

/// Gives a test of whether a whole path is mirrored for an agent.
pub fn is_mirrored(service: &Service, agent: &str) -> impl Fn(&Path) -> bool + use<> {
    let files = Scan::of(service).unwrap_or_default().files.into_keys();
    let own: BTreeSet<PathBuf> = files.filter(|(holder, _)| holder == agent).map(|(_, file)| file.into()).collect();
    move |file| own.contains(file)
}
