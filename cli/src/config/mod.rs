//! The one configuration: the plugin's, beneath `config.json`.

mod archive;
mod backup;
mod keys;
pub mod schema;
mod store;
mod tokens;

use crate::failure::{Kind, Result};
use crate::home::Home;
use crate::settings_file;
use mymem_messages as messages;
use serde_json::{Map, Value};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use archive::archive;
pub use backup::{BackupPolicy, backup_policy};
pub use keys::{unknown_keys, without_secrets};
pub use store::location;
pub use tokens::{Token, tokens};

/// How the shim hands the plugin's config, secrets included, to a process that it starts.
pub const PLUGIN_VARIABLE: &str = "MYMEM_PLUGIN_CONFIG";
const MAX_BYTES: u64 = 1 << 20;

/// Where a process's config comes from.
#[derive(Debug, Clone)]
pub struct Sources {
    pub home: Home,
    /// Stands in for the home's `config.json`, and must exist.
    pub file: Option<PathBuf>,
    /// The plugin's config as JSON. Without it, the copy that the gateway left in the home is read.
    pub plugin: Option<String>,
}

/// Changes whenever a config file does.
pub type Stamp = [Option<(SystemTime, u64)>; 2];

impl Sources {
    pub fn from_environment(home: Home, file: Option<PathBuf>) -> Self {
        Self { home, file, plugin: std::env::var(PLUGIN_VARIABLE).ok().filter(|json| !json.trim().is_empty()) }
    }

    /// The file that the user edits.
    pub fn path(&self) -> PathBuf {
        self.file.clone().unwrap_or_else(|| self.home.config())
    }

    pub fn stamp(&self) -> Stamp {
        [self.path(), self.home.mirrored_config()].map(|path| {
            let metadata = std::fs::metadata(path).ok()?;
            Some((metadata.modified().ok()?, metadata.len()))
        })
    }

    pub fn read(&self) -> Result<Value> {
        let mut document = match &self.plugin {
            Some(json) => parse(json, PLUGIN_VARIABLE)?,
            None => read_file(&self.home.mirrored_config())?.unwrap_or_default(),
        };
        match (read_file(&self.path())?, &self.file) {
            (Some(mut own), _) => {
                let gives_way = own.get("embedding").is_some_and(|section| section["fallback"] == true);
                if gives_way && document.get("embedding").is_some_and(names_embedder) {
                    own.remove("embedding");
                }
                overlay(&mut document, own);
            }
            (None, Some(path)) => return Err(Kind::Config.because(format!("config {} does not exist", path.display()))),
            (None, None) => {}
        }
        Ok(Value::Object(document))
    }

    /// Changes the user's file, and keeps its comments. Commands take turns, so that adding one token cannot bring
    /// back another that was just revoked.
    pub fn edit(&self, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
        let path = std::fs::canonicalize(self.path()).unwrap_or(self.path());
        let unwritable = |error| Kind::Storage.because(format!("cannot write {}: {error}", path.display()));
        mymem_files::create_private_folder(self.home.path()).map_err(unwritable)?;
        let _lock = self.home.lock_config().map_err(unwritable)?;
        let mut own = Value::Object(read_file(&path)?.unwrap_or_default());
        change(&mut own)?;
        let text = settings_file::with_value(&read_text(&path)?.unwrap_or_default(), &own);
        mymem_files::write_private(&path, text.as_bytes()).map_err(unwritable)
    }

    /// Leaves the plugin's config in the home, so that the CLI uses the same scopes and embedder.
    pub fn mirror(&self) -> Result<()> {
        let Some(json) = &self.plugin else { return Ok(()) };
        let path = self.home.mirrored_config();
        let public = without_secrets(&Value::Object(parse(json, PLUGIN_VARIABLE)?));
        mymem_files::write_private(&path, format!("{public:#}\n").as_bytes())
            .map_err(|error| Kind::Storage.because(format!("cannot write {}: {error}", path.display())))
    }
}

/// Whether an `embedding` section chooses an embedder, as opposed to only tuning one.
pub fn names_embedder(section: &Value) -> bool {
    section["provider"] == "local" || ["model", "baseURL", "apiKey"].iter().any(|key| !section[key].is_null())
}

/// None when there is no such file. An empty one is an empty config.
pub fn read_file(path: &Path) -> Result<Option<Map<String, Value>>> {
    read_text(path)?.map(|text| parse(&text, &messages::config_file(path.display()))).transpose()
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let name = messages::config_file(path.display());
    let bytes = match std::fs::File::open(path).and_then(|file| mymem_files::read_up_to(file, MAX_BYTES)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Err(error) => return Err(Kind::Config.because(format!("cannot read {name}: {error}"))),
        Ok(bytes) => bytes.ok_or_else(|| Kind::Config.because(format!("{name} is over 1 MiB")))?,
    };
    mymem_files::decode(bytes).map(Some).map_err(|cause| Kind::Config.because(format!("{name}: {cause}")))
}

/// It reads JSON5, as OpenClaw does.
fn parse(text: &str, name: &str) -> Result<Map<String, Value>> {
    let root = settings_file::parse_json5(text)
        .map_err(|error| Kind::Config.because(messages::config_not_json(name, error)))?;
    match root.to_serde_value() {
        None => Ok(Map::new()),
        // The component reads it as JSON, whose parser takes less nesting.
        Some(document @ Value::Object(_)) => serde_json::from_str(&document.to_string()).map_err(|error| {
            Kind::Config.because(messages::config_not_json(name, crate::encoding::json_error(&error)))
        }),
        Some(_) => Err(Kind::Config.because(messages::config_not_object(name))),
    }
}

/// Objects merge key by key. Anything else replaces what was beneath.
fn overlay(beneath: &mut Map<String, Value>, above: Map<String, Value>) {
    for (key, value) in above {
        match (beneath.get_mut(&key), value) {
            (Some(Value::Object(beneath)), Value::Object(above)) => overlay(beneath, above),
            (_, value) => drop(beneath.insert(key, value)),
        }
    }
}
