//! Where keys are found: in the config, or by their id in a folder of the user's, outside the home.

use super::Key;
use mymem_host::Fault;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 4096;

/// It reads nothing until a key is needed.
#[derive(Clone, Default, PartialEq)]
pub struct Keyring {
    configured: Option<KeySource>,
    folder: Option<PathBuf>,
}

/// Where one key is.
#[derive(Clone, PartialEq)]
pub enum KeySource {
    /// The key's text, or why this process cannot know it.
    Text(Result<String, String>),
    /// A file that holds the key's text.
    File(PathBuf),
}

impl Keyring {
    /// Looks first at the key that the config names, if there is one, and then in `~/.config/mymem/keys`.
    pub fn new(configured: Option<KeySource>) -> Self {
        // No variable moves the folder, since a gateway or an editor has other variables than a shell.
        Self { configured, folder: std::env::home_dir().map(|user| user.join(".config/mymem/keys")) }
    }

    /// The key that the config names, if it names one.
    pub fn configured(&self) -> Option<Result<Key, Fault>> {
        self.configured.as_ref().map(|source| source.read().map_err(Fault::Storage))
    }

    /// The key with an id. `what` was encrypted with it.
    pub fn find(&self, id: &str, what: &dyn std::fmt::Display) -> Result<Key, Fault> {
        let mut causes = Vec::new();
        for source in self.sources(id) {
            match source.read() {
                Ok(key) if key.id() == id => return Ok(key),
                Ok(key) => causes.push(format!("{source} holds the wrong key, {}", key.id())),
                Err(cause) => causes.push(cause),
            }
        }
        Err(Fault::Storage(format!(
            "{what} is encrypted with the key {id}, but {}. Put that key there, or name its file in \
             encryption.keyFile. Nothing was changed",
            if causes.is_empty() { "this user has no folder for keys".into() } else { causes.join(", and ") }
        )))
    }

    /// Where a key is kept, in words.
    pub fn describe_source(&self, id: &str) -> Option<String> {
        self.sources(id).find(|source| source.read().is_ok_and(|key| key.id() == id)).map(|source| source.to_string())
    }

    /// Makes a key, and keeps it in the file that the config names, or else in the folder. It replaces no file.
    pub fn create(&self) -> Result<Key, Fault> {
        let text = Key::generate()?;
        let key = Key::parse(&text).expect("a new key is sound");
        let Some(KeySource::File(path)) = self.sources(&key.id()).next() else {
            return Err(Fault::Storage(
                "a new key needs a file; set encryption.keyFile, and not encryption.key".into(),
            ));
        };
        let write = || {
            let mut draft = mymem_files::draft_of(&path)?;
            writeln!(draft, "{text}")?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&path).map_err(|failed| failed.error)
        };
        write().map_err(|error| Fault::Storage(format!("cannot write a new key to {}: {error}", path.display())))?;
        path.ancestors().take(4).for_each(mymem_files::sync_parent_folder);
        Ok(key)
    }

    /// Whether the config names a key file that is yet to be made.
    pub fn is_key_file_missing(&self) -> bool {
        matches!(&self.configured, Some(KeySource::File(path)) if !path.exists())
    }

    fn sources(&self, id: &str) -> impl Iterator<Item = KeySource> {
        let kept = self.folder.as_ref().map(|folder| KeySource::File(folder.join(format!("{id}.key"))));
        self.configured.clone().into_iter().chain(kept)
    }
}

impl KeySource {
    /// No error repeats what was read.
    fn read(&self) -> Result<Key, String> {
        let text = match self {
            Self::Text(secret) => secret.clone()?,
            Self::File(path) => read_file(path).map_err(|error| format!("{self} cannot be read ({error})"))?,
        };
        Key::parse(&text).ok_or_else(|| format!("{self} holds no key, which is 64 hex digits and nothing else"))
    }
}

fn read_file(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(mymem_files::decode(bytes).unwrap_or_default())
}

impl std::fmt::Display for KeySource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(_) => formatter.write_str("encryption.key"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}
