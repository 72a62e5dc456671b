//! Makes OpenClaw load MyMem.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::checks::{AGENT_OVERRIDE, CONVERSATION_ACCESS, ENABLED, MEMORY_CORE, SLOT, needs_agent_override};
use super::config_file::{Change, ConfigFile, at, expand_home, list};
use super::shim::{self, Installed};

const LOAD_PATHS: &str = "plugins.load.paths";

/// What [`register`] did.
#[derive(serde::Serialize)]
pub struct Registration {
    pub config: PathBuf,
    pub plugin: PathBuf,
    /// Empty when all was in place.
    pub changes: Vec<String>,
    pub backup: Option<PathBuf>,
}

/// Installs the plugin under `home`, unless OpenClaw already loads it from a checkout, and edits the config.
/// Gives `None` when there is no OpenClaw.
pub fn register(home: &Path) -> Result<Option<Registration>> {
    let Some(path) = ConfigFile::find() else { return Ok(None) };
    let file = ConfigFile::read(&path)?;
    let settings = &file.settings;
    let own_folder = std::path::absolute(home.join("plugin"))?;

    let (mut changes, mut loaded) = (Vec::new(), None);
    for load_path in list(settings, LOAD_PATHS) {
        match shim::inspect(&expand_home(load_path)) {
            Some(Installed::Current(folder)) => loaded = loaded.or(Some(folder)),
            Some(Installed::TypeScript) => changes.push(Change::Remove(LOAD_PATHS, load_path.to_owned())),
            None if expand_home(load_path) == own_folder => loaded = loaded.or(Some(own_folder.clone())),
            None => {}
        }
    }
    if loaded.is_none() {
        changes.push(Change::Add(LOAD_PATHS, own_folder.display().to_string()));
    }
    // An empty list allows every plugin, and must not become one that allows only MyMem.
    let allowed = list(settings, "plugins.allow");
    if !allowed.is_empty() && !allowed.contains(&"mymem") {
        changes.push(Change::Add("plugins.allow", "mymem".into()));
    }
    if at(settings, SLOT) != "mymem" {
        changes.push(Change::Set(SLOT, json!("mymem")));
    }
    // What the user has switched on or off stays so, and the checks say what follows from it.
    let mut switches = vec![(ENABLED, true), (CONVERSATION_ACCESS, true), (MEMORY_CORE, false)];
    switches.extend(needs_agent_override(settings).then_some((AGENT_OVERRIDE, true)));
    let unset = switches.into_iter().filter(|(key, _)| at(settings, key).is_null());
    changes.extend(unset.map(|(key, value)| Change::Set(key, json!(value))));

    let plugin = loaded.unwrap_or(own_folder.clone());
    let installed = plugin == own_folder && shim::install(&plugin)?;
    let backup = if changes.is_empty() { None } else { Some(file.apply(&changes)?) };
    let installation = installed.then(|| format!("install the plugin in {}", plugin.display()));
    let changes = installation.into_iter().chain(changes.iter().map(Change::to_string)).collect();
    Ok(Some(Registration { config: path, plugin, changes, backup }))
}
