//! Where keys are found: in the config, or by their id in a folder of the user's, outside the home.

use super::Key;
use crate::capabilities::Fault;
use crate::config::{self, Secret};
use crate::failure::{self, Kind};
use crate::home::{self, Home};
use serde_json::Value;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const MOST_FILE_BYTES: u64 = 4096;

/// It reads nothing until a key is needed.
#[derive(Clone, Default, PartialEq)]
pub struct Keyring {
    configured: Option<Source>,
    folder: Option<PathBuf>,
}

#[derive(Clone, PartialEq)]
enum Source {
    Text(Secret),
    File(PathBuf),
}

impl Keyring {
    pub fn from_config(document: &Value, home: &Home) -> failure::Result<Self> {
        let (section, user) = (&document["encryption"], std::env::home_dir());
        let wrong = |rule: &str| Err(Kind::Config.because(format!("config key encryption{rule}")));
        if !(section.is_object() || section.is_null()) {
            return wrong(" must be an object that names a key; `mymem encrypt` turns encryption on with no config");
        }
        let file = match &section["keyFile"] {
            Value::Null => None,
            Value::String(path) if Key::parse(path).is_none() => Some(path.trim()).filter(|path| !path.is_empty()),
            _ => return wrong(".keyFile must be the path of a file"),
        };
        let configured = match (config::secret("encryption.key", &section["key"])?, file) {
            (Some(_), Some(_)) => return wrong(".key cannot be set together with encryption.keyFile"),
            (Some(secret), None) => Some(Source::Text(secret)),
            (None, file) => file.map(|path| match path.strip_prefix("~/").zip(user.as_ref()) {
                Some((rest, user)) => Source::File(user.join(rest)),
                None => Source::File(home.path().join(path)),
            }),
        };
        // No variable moves it, since a gateway or an editor has other variables than a shell.
        Ok(Self { configured, folder: user.map(|user| user.join(".config/mymem/keys")) })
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
    pub fn whereabouts(&self, id: &str) -> Option<String> {
        self.sources(id).find(|source| source.read().is_ok_and(|key| key.id() == id)).map(|source| source.to_string())
    }

    /// Makes a key, and keeps it in the file that the config names, or else in the folder. It replaces no file.
    pub fn create(&self) -> Result<Key, Fault> {
        let text = Key::generate()?;
        let key = Key::parse(&text).expect("a new key is sound");
        let Some(Source::File(path)) = self.sources(&key.id()).next() else {
            return Err(Fault::Storage(
                "a new key needs a file; set encryption.keyFile, and not encryption.key".into(),
            ));
        };
        let write = || {
            let mut draft = home::draft_of(&path)?;
            writeln!(draft, "{text}")?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&path).map_err(|failed| failed.error)
        };
        write().map_err(|error| Fault::Storage(format!("cannot write a new key to {}: {error}", path.display())))?;
        path.ancestors().take(4).for_each(home::sync_name);
        Ok(key)
    }

    /// Whether the config names a key file that is yet to be made.
    pub fn awaits_its_file(&self) -> bool {
        matches!(&self.configured, Some(Source::File(path)) if !path.exists())
    }

    fn sources(&self, id: &str) -> impl Iterator<Item = Source> {
        let kept = self.folder.as_ref().map(|folder| Source::File(folder.join(format!("{id}.key"))));
        self.configured.clone().into_iter().chain(kept)
    }
}

impl Source {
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
    std::fs::File::open(path)?.take(MOST_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(crate::encoding::decode(bytes).unwrap_or_default())
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(_) => formatter.write_str("encryption.key"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}
