//! The layout of the Hugging Face cache, which other tools on the machine share.

use std::path::{Path, PathBuf};

use super::REQUIRED_FILES;

/// A Hugging Face cache folder.
pub struct Cache(pub PathBuf);

impl Cache {
    /// The cache that the standard environment variables name.
    pub fn from_environment() -> Self {
        let named = variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE"));
        Self(named.map_or_else(|| hugging_face_home().join("hub"), |path| expand_home(&path)))
    }

    /// The folder with a model's files. `model` is a repository such as `owner/name`, or a folder.
    ///
    /// # Errors
    /// Says what is missing, and how to get it.
    pub fn locate(&self, model: &str) -> Result<PathBuf, String> {
        let missing = |folder: &Path| REQUIRED_FILES.into_iter().find(|file| !folder.join(file).is_file());
        if !Self::is_repository(model) {
            let folder = expand_home(model);
            return match missing(&folder) {
                Some(file) => {
                    Err(format!("{model} is neither a repository such as owner/name nor a folder with {file}"))
                }
                None => Ok(folder),
            };
        }
        let snapshot = self.commit(model).map(|commit| self.repository(model).join("snapshots").join(commit));
        snapshot
            .filter(|folder| missing(folder).is_none())
            .ok_or_else(|| format!("{model} is not in {}; run `mymem models pull`", self.0.display()))
    }

    /// Whether `model` has the form `owner/name`. Anything else is taken for a folder.
    pub fn is_repository(model: &str) -> bool {
        model.split_once('/').is_some_and(|(owner, name)| is_plain_name(owner) && is_plain_name(name))
    }

    pub(super) fn repository(&self, repository: &str) -> PathBuf {
        self.0.join(folder_name(repository))
    }

    pub(super) fn lock_file(&self, repository: &str, blob: &str) -> PathBuf {
        self.0.join(".locks").join(folder_name(repository)).join(format!("{blob}.lock"))
    }

    pub(super) fn commit(&self, repository: &str) -> Option<String> {
        Some(std::fs::read_to_string(self.repository(repository).join("refs/main")).ok()?.trim().to_owned())
    }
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
