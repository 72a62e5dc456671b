//! Makes OpenClaw load MyMem.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::checks::{AGENT_OVERRIDE, CONVERSATION_ACCESS, ENABLED, MEMORY_CORE, SLOT, needs_agent_override};
use super::config_file::{Change, ConfigFile, at, expand_home, list};
use super::shim::{self, Installed};
use crate::settings_file;

const LOAD_PATHS: &str = "plugins.load.paths";
const OWN_ENTRY: &str = "plugins.entries.mymem";
const CORE_ENTRY: &str = "plugins.entries.memory-core";

/// What [`register`] or [`unregister`] did.
#[derive(serde::Serialize)]
pub struct Registration {
    pub config: PathBuf,
    pub plugin: PathBuf,
    /// Empty when all was in place.
    pub changes: Vec<String>,
    pub backup: Option<PathBuf>,
}

/// Installs the plugin under `home`, unless OpenClaw already has it from elsewhere, and edits the config.
/// Gives `None` when there is no OpenClaw.
pub fn register(home: &Path) -> Result<Option<Registration>> {
    let Some(path) = ConfigFile::find() else { return Ok(None) };
    let file = ConfigFile::read(&path)?;
    let own_folder = std::path::absolute(home.join("plugin"))?;
    let loaded = loaded_plugin(&file, &own_folder);

    let mut changes = remove_typescript_plugin(&file.settings);
    if loaded.is_none() {
        changes.push(Change::Add(LOAD_PATHS, own_folder.display().to_string()));
    }
    changes.extend(enable_plugin(&file.settings));

    let plugin = loaded.unwrap_or(own_folder.clone());
    let installed = plugin == own_folder && shim::install(&plugin)?;
    let backup = if changes.is_empty() { None } else { Some(file.apply(&changes)?) };
    let installation = installed.then(|| format!("install the plugin in {}", plugin.display()));
    let changes = installation.into_iter().chain(changes.iter().map(Change::to_string)).collect();
    Ok(Some(Registration { config: path, plugin, changes, backup }))
}

/// The folder from which OpenClaw already loads this plugin, or would if `own_folder` held it.
fn loaded_plugin(file: &ConfigFile, own_folder: &Path) -> Option<PathBuf> {
    let mut load_paths = list(&file.settings, LOAD_PATHS).into_iter().map(expand_home);
    let in_load_paths = load_paths.find_map(|load_path| match shim::inspect(&load_path) {
        Some(Installed::Current(folder)) => Some(folder),
        Some(Installed::TypeScript) => None,
        None => Some(load_path).filter(|load_path| load_path == own_folder),
    });
    in_load_paths.or_else(|| match shim::installed_by_openclaw(&file.path)? {
        Installed::Current(folder) => Some(folder),
        Installed::TypeScript => None,
    })
}

fn remove_typescript_plugin(settings: &Value) -> Vec<Change> {
    let holds_it = |load_path: &&str| matches!(shim::inspect(&expand_home(load_path)), Some(Installed::TypeScript));
    let load_paths = list(settings, LOAD_PATHS).into_iter().filter(holds_it);
    load_paths.map(|load_path| Change::Remove(LOAD_PATHS, load_path.to_owned())).collect()
}

/// The changes that allow the plugin, give it the memory slot, and switch it on.
fn enable_plugin(settings: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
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
    changes
}

/// Stops OpenClaw loading MyMem, and gives the memory slot back to what had it. The plugin's own config stays.
pub fn unregister(home: &Path) -> Result<Option<Registration>> {
    let Some(path) = ConfigFile::find() else { return Ok(None) };
    let file = ConfigFile::read(&path)?;
    let settings = &file.settings;
    let plugin = std::path::absolute(home.join("plugin"))?;
    let is_own = |folder: &Path| folder == plugin || matches!(shim::inspect(folder), Some(Installed::Current(_)));
    let own_paths = list(settings, LOAD_PATHS).into_iter().filter(|load_path| is_own(&expand_home(load_path)));
    let mut changes: Vec<_> = own_paths.map(|load_path| Change::Remove(LOAD_PATHS, load_path.to_owned())).collect();
    // An empty list would allow every plugin.
    let allowed = list(settings, "plugins.allow");
    if allowed.contains(&"mymem") && allowed.iter().any(|name| *name != "mymem") {
        changes.push(Change::Remove("plugins.allow", "mymem".into()));
    }
    if at(settings, SLOT) == "mymem" {
        let before = before_setup(&path);
        changes.push(at(&before, SLOT).as_str().map_or(Change::Unset(SLOT), |owner| Change::Set(SLOT, json!(owner))));
        if at(settings, MEMORY_CORE) == false && at(&before, MEMORY_CORE).is_null() {
            let is_all = *at(settings, CORE_ENTRY) == json!({"enabled": false});
            changes.push(Change::Unset(if is_all { CORE_ENTRY } else { MEMORY_CORE }));
        }
    }
    match at(settings, OWN_ENTRY) {
        entry if !entry.is_null() && entry["config"].is_null() => changes.push(Change::Unset(OWN_ENTRY)),
        entry if entry["enabled"] == true => changes.push(Change::Unset(ENABLED)),
        _ => {}
    }
    let backup = if changes.is_empty() { None } else { Some(file.apply(&changes)?) };
    Ok(Some(Registration { config: path, plugin, changes: changes.iter().map(Change::to_string).collect(), backup }))
}

/// The settings of the latest backup in which MyMem did not have the slot.
fn before_setup(path: &Path) -> Value {
    let backups = settings_file::backups(path).map_while(|backup| ConfigFile::read(&backup).ok());
    backups.map(|file| file.settings).filter(|settings| at(settings, SLOT) != "mymem").last().unwrap_or_default()
}
