//! The data folder, and the names of what it holds.

use crate::failure::{Kind, Result};
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// The given folder, or `~/.mymem`. It is created when something is first written.
    pub fn locate(given: Option<PathBuf>) -> Result<Self> {
        let default = || std::env::home_dir().map(|home| home.join(".mymem"));
        let path = given.filter(|path| !path.as_os_str().is_empty()).or_else(default);
        path.map(Self)
            .ok_or_else(|| Kind::Storage.because("this user has no home folder; set MYMEM_HOME or pass --home"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("memory.db")
    }

    /// Says which store this home has had.
    pub fn registry(&self) -> PathBuf {
        self.0.join("store.json")
    }

    /// The backups that MyMem makes by itself.
    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// Prompts of coding agents that have no reply yet.
    pub fn prompts(&self) -> PathBuf {
        self.0.join("prompts")
    }

    /// Which folders are which projects.
    pub fn projects(&self) -> PathBuf {
        self.0.join("projects.json")
    }

    /// Turns that OpenClaw's plugin has not handed over yet.
    pub fn spool(&self) -> PathBuf {
        self.0.join("spool")
    }

    /// Says which OpenClaw's workspaces are mirrored.
    pub fn notes(&self) -> PathBuf {
        self.0.join("notes.json")
    }

    /// A file that processes lock to take turns at some work, or to show that they are running.
    pub fn lock_file(&self, name: &str) -> io::Result<File> {
        let path = self.0.join(format!(".{name}-lock"));
        // A shared lock needs the right to read.
        mymem_files::touch_private(&path).and_then(|_| File::options().read(true).write(true).open(&path))
    }

    /// Shows that this process is lent a chat model, until the file is dropped or the process ends.
    pub fn show_lent_model(&self) -> Option<File> {
        self.lock_file("lent-model").ok().filter(|file| file.lock_shared().is_ok())
    }

    /// Whether any process shows so.
    pub fn has_lent_model(&self) -> bool {
        self.lock_file("lent-model").is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.json")
    }

    /// Waits for its turn to edit the config or the list of projects, which lasts until the file is dropped. The lock is not on the home
    /// itself, since every process that has the store open holds that one.
    pub fn lock_config(&self) -> io::Result<File> {
        // Not every file system can lock.
        self.lock_file("config").inspect(|file| drop(file.lock()))
    }

    /// The gateway's copy of the plugin's config, without secrets.
    pub fn mirrored_config(&self) -> PathBuf {
        self.0.join("plugin-config.json")
    }
}
