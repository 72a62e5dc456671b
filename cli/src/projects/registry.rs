//! `projects.json`: which folders and remotes are which projects, and whose files the user has agreed to follow.
//!
//! A name follows from the remote or the path, so the list matters only where those have changed since.

use super::name;
use crate::failure::{Kind, Result};
use crate::home::Home;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    version: u32,
    pub folders: BTreeMap<String, Folder>,
    /// The project of each remote, by the name that the remote gives.
    remotes: BTreeMap<String, String>,
    /// Projects that have outgrown the path that they are named after.
    renamed: BTreeSet<String>,
    pub followed: BTreeSet<String>,
    /// Projects whose team's file the user has been told of.
    pub offered: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub project: String,
    /// Its inode and time of birth, which a rename keeps and a new folder at the same path does not.
    identity: Option<String>,
}

impl Registry {
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.projects();
        let unreadable = |cause: String| Kind::Storage.because(format!("cannot read {}: {cause}", path.display()));
        let bytes = match std::fs::File::open(&path).and_then(|file| mymem_files::read_up_to(file, MAX_BYTES)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            outcome => outcome.map_err(|error| unreadable(error.to_string()))?,
        };
        let json = mymem_files::decode(bytes.ok_or_else(|| unreadable("it is over 16 MiB".into()))?);
        let registry: Self = serde_json::from_str(&json.map_err(|error| unreadable(error.to_string()))?)
            .map_err(|it| unreadable(it.to_string()))?;
        if registry.version > VERSION {
            return Err(unreadable("it was written by a newer MyMem".into()));
        }
        Ok(registry)
    }

    /// Applies a change, and takes the lock only if there is something to write.
    pub fn edit<T>(home: &Home, change: impl Fn(&mut Self) -> T) -> Result<T> {
        let before = Self::read(home)?;
        let mut registry = before.clone();
        let outcome = change(&mut registry);
        if registry == before {
            return Ok(outcome);
        }
        let path = home.projects();
        let unwritable = |error| Kind::Storage.because(format!("cannot write {}: {error}", path.display()));
        mymem_files::create_private_folder(home.path()).map_err(unwritable)?;
        let _turn = home.lock_config().map_err(unwritable)?;
        let mut registry = Self { version: VERSION, ..Self::read(home)? };
        let outcome = change(&mut registry);
        mymem_files::write_private(&path, format!("{:#}\n", serde_json::json!(registry)).as_bytes())
            .map_err(unwritable)?;
        Ok(outcome)
    }

    /// The project of a repository or a plain folder, given the name that its remote has.
    pub fn enter(&mut self, folder: &Path, remote: Option<&str>) -> String {
        let known = self.recognise(folder);
        let project = match remote {
            None => known.unwrap_or_else(|| self.new_name(folder)),
            Some(remote) if self.remotes.contains_key(remote) => self.remotes[remote].clone(),
            Some(remote) => {
                // A project that gets its first remote keeps its memory. One that gets another remote is another project.
                let unpublished = known.filter(|known| !self.remotes.values().any(|project| project == known));
                self.renamed.extend(unpublished.clone());
                self.remotes.entry(remote.to_owned()).or_insert(unpublished.unwrap_or(remote.to_owned())).clone()
            }
        };
        self.note(folder, &project);
        project
    }

    pub fn note(&mut self, folder: &Path, project: &str) {
        let entry = Folder { project: project.to_owned(), identity: identity(folder) };
        self.folders.insert(folder.to_string_lossy().into_owned(), entry);
    }

    /// The project of a folder that is gone, such as a worktree that was removed as its conversation ended.
    pub fn of_removed(&self, folder: &Path) -> Option<String> {
        let mut removed = folder.ancestors().take_while(|folder| !folder.exists());
        removed.find_map(|folder| Some(self.folders.get(&*folder.to_string_lossy())?.project.clone()))
    }

    /// The project that this very folder has had, at this path or at one that is gone.
    fn recognise(&mut self, folder: &Path) -> Option<String> {
        let identity = identity(folder);
        let here = self.folders.get(&*folder.to_string_lossy());
        if let Some(known) = here.filter(|known| known.identity == identity) {
            return Some(known.project.clone());
        }
        let was_renamed = |(path, known): &(&String, &Folder)| {
            identity.is_some() && known.identity == identity && self::identity(Path::new(path)) != identity
        };
        let old_path = self.folders.iter().find(was_renamed)?.0.clone();
        let project = self.folders.remove(&old_path)?.project;
        self.renamed.insert(project.clone());
        Some(project)
    }

    fn new_name(&self, folder: &Path) -> String {
        let mut names = (0..).map(|count| name::of_folder(folder, &"+".repeat(count)));
        names.find(|name| !self.renamed.contains(name)).unwrap_or_default()
    }
}

/// None on a file system that keeps no time of birth.
fn identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let born = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let born = format!("{}-{born}", std::os::unix::fs::MetadataExt::ino(&metadata));
    Some(born.to_string())
}
