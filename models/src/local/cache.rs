//! The layout of the Hugging Face cache, which other tools on the machine share.

use std::path::{Path, PathBuf};

use super::files::REQUIRED_FILES;

/// MyMem's own ref in a repository's cache. Other tools move `refs/main`, and prune the snapshots that no ref names.
const PIN: &str = "refs/mymem";
pub(super) const MAIN: &str = "refs/main";

/// A Hugging Face cache folder.
pub struct Cache(pub PathBuf);

impl Cache {
    /// The cache that the standard environment variables name.
    pub fn from_environment() -> Self {
        let named = variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE"));
        Self(named.map_or_else(|| hugging_face_home().join("hub"), |path| expand_home(&path)))
    }

    /// The folder with a model's files. `model` is a folder, or a repository as `owner/name` or `owner/name@COMMIT`.
    /// A repository with no commit is pinned to the one that it has when it is first used.
    ///
    /// # Errors
    /// Says what is missing, and how to get it.
    pub fn locate(&self, model: &str) -> Result<PathBuf, String> {
        if !Self::is_repository(model) {
            let folder = expand_home(model);
            return match missing_file(&folder) {
                Some(file) => {
                    Err(format!("{model} is neither a repository such as owner/name nor a folder with {file}"))
                }
                None => Ok(folder),
            };
        }
        let (repository, _) = split_revision(model);
        let commit = self.pinned_commit(model).or_else(|| self.downloaded_commit(repository));
        let commit = commit.filter(|commit| missing_file(&self.snapshot(repository, commit)).is_none());
        let commit =
            commit.ok_or_else(|| format!("{model} is not in {}; run `mymem models pull`", self.0.display()))?;
        // A cache that cannot be written can still be read.
        let _ = self.write_new_ref(repository, PIN, &commit);
        Ok(self.snapshot(repository, &commit))
    }

    /// Whether `model` has the form `owner/name` or `owner/name@COMMIT`. Anything else is taken for a folder.
    pub fn is_repository(model: &str) -> bool {
        let (repository, _) = split_revision(model);
        repository.split_once('/').is_some_and(|(owner, name)| is_plain_name(owner) && is_plain_name(name))
    }

    /// The commit that a model's name or an earlier use has fixed.
    pub(super) fn pinned_commit(&self, model: &str) -> Option<String> {
        let (repository, commit) = split_revision(model);
        commit.map(str::to_owned).or_else(|| self.read_ref(repository, PIN))
    }

    /// The commit of `main`. If another tool has moved that without fetching the weights, the newest that has them.
    fn downloaded_commit(&self, repository: &str) -> Option<String> {
        let is_complete = |commit: &String| missing_file(&self.snapshot(repository, commit)).is_none();
        let main = self.read_ref(repository, MAIN)?;
        if is_complete(&main) {
            return Some(main);
        }
        let snapshots = std::fs::read_dir(self.repository(repository).join("snapshots")).ok()?.flatten();
        let commits = snapshots.filter_map(|snapshot| snapshot.file_name().into_string().ok()).filter(is_complete);
        commits.max_by_key(|commit| self.snapshot(repository, commit).metadata().and_then(|it| it.modified()).ok())
    }

    fn snapshot(&self, repository: &str, commit: &str) -> PathBuf {
        self.repository(repository).join("snapshots").join(commit)
    }

    pub(super) fn repository(&self, repository: &str) -> PathBuf {
        self.0.join(folder_name(repository))
    }

    pub(super) fn lock_file(&self, repository: &str, blob: &str) -> PathBuf {
        self.0.join(".locks").join(folder_name(repository)).join(format!("{blob}.lock"))
    }

    fn read_ref(&self, repository: &str, name: &str) -> Option<String> {
        let commit = std::fs::read_to_string(self.repository(repository).join(name)).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_plain_name(commit))
    }

    /// A ref that exists is never moved.
    pub(super) fn write_new_ref(&self, repository: &str, name: &str, commit: &str) -> std::io::Result<()> {
        if self.read_ref(repository, name).is_some() {
            return Ok(());
        }
        std::fs::create_dir_all(self.repository(repository).join("refs"))?;
        std::fs::write(self.repository(repository).join(name), commit)
    }
}

/// `owner/name@COMMIT` as its repository and its commit. A folder has no commit.
pub fn split_revision(model: &str) -> (&str, Option<&str>) {
    match model.split_once('@') {
        Some((repository, commit)) if is_plain_name(commit) && repository.starts_with(char::is_alphanumeric) => {
            (repository, Some(commit))
        }
        _ => (model, None),
    }
}

fn missing_file(folder: &Path) -> Option<&'static str> {
    REQUIRED_FILES.into_iter().find(|file| !folder.join(file).is_file())
}

/// Whether a name is safe as one component of a path and of a URL.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "-_.".contains(character))
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn hugging_face_home() -> PathBuf {
    variable("HF_HOME").map_or_else(|| user_cache().join("huggingface"), |path| expand_home(&path))
}

pub fn user_cache() -> PathBuf {
    expand_home(&variable("XDG_CACHE_HOME").unwrap_or("~/.cache".into()))
}

fn folder_name(repository: &str) -> String {
    format!("models--{}", repository.replace('/', "--"))
}

fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
