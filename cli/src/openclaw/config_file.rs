//! OpenClaw's config file: JSON5, edited in place so that comments and layout survive.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mymem_files::Decoded;
use serde_json::{Map, Value};

use crate::settings_file::{self, parse_json5};

const MAX_INCLUDE_DEPTH: usize = 10;

/// The file as it was read.
pub struct ConfigFile {
    pub path: PathBuf,
    /// The settings, with `$include` files merged in.
    pub settings: Value,
    original: Decoded,
}

/// One edit, at a dotted key.
#[derive(Debug, PartialEq)]
pub enum Change {
    Set(&'static str, Value),
    Unset(&'static str),
    Add(&'static str, String),
    Remove(&'static str, String),
}

impl ConfigFile {
    /// Where OpenClaw looks for its config, if a file is there.
    pub fn find() -> Option<PathBuf> {
        let path = variable("OPENCLAW_CONFIG_PATH").unwrap_or_else(|| format!("{}/openclaw.json", state_folder()));
        Some(expand_home(&path)).filter(|path| path.exists())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (original, mut settings) = read_json5(path)?;
        include(&mut settings, path, 0)?;
        ensure!(settings.is_object(), "{} must hold one object", path.display());
        Ok(Self { path: path.to_owned(), settings, original })
    }

    /// Writes the changes all at once, and returns the path of a backup of the file as it was.
    pub fn apply(&self, changes: &[Change]) -> Result<PathBuf> {
        let text = self.edited(changes).with_context(|| {
            let list: Vec<_> = changes.iter().map(Change::to_string).collect();
            format!("{} was left as it is; make these changes yourself: {}", self.path.display(), list.join("; "))
        })?;
        settings_file::save(&self.path, &text).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn edited(&self, changes: &[Change]) -> Result<String> {
        let root = parse_json5(&self.original.text)?;
        let own = root.to_serde_value().unwrap_or_default();
        ensure!(own["plugins"] == self.settings["plugins"], "its plugins section comes from an $include file");
        for change in changes {
            let (Change::Set(key, _) | Change::Unset(key) | Change::Add(key, _) | Change::Remove(key, _)) = change;
            let (parents, name) = key.rsplit_once('.').context("a key needs a section")?;
            let mut object = root.object_value_or_set();
            for parent in parents.split('.') {
                object = object.object_value_or_create(parent).with_context(|| format!("{parent} is not an object"))?;
            }
            let list = || object.array_value_or_create(name).with_context(|| format!("{key} is not a list"));
            match change {
                Change::Set(_, value) => {
                    let value = settings_file::to_input(value);
                    match object.get(name) {
                        Some(property) => property.set_value(value),
                        None => drop(object.append(name, value)),
                    }
                }
                Change::Unset(_) => object.get(name).into_iter().for_each(|property| property.remove()),
                Change::Add(_, item) => drop(list()?.append(item.as_str().into())),
                Change::Remove(_, item) => {
                    let matching = list()?
                        .elements()
                        .into_iter()
                        .filter(|node| node.to_serde_value().is_some_and(|value| value == *item));
                    matching.for_each(|node| node.remove());
                }
            }
        }
        Ok(self.original.with_original_mark(&root.to_string()))
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Set(key, value) => write!(formatter, "set {key} to {value}"),
            Self::Unset(key) => write!(formatter, "remove {key}"),
            Self::Add(key, item) => write!(formatter, "add \"{item}\" to {key}"),
            Self::Remove(key, item) => write!(formatter, "remove \"{item}\" from {key}"),
        }
    }
}

/// The value at a dotted key, or null.
pub fn at<'a>(settings: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(settings, |value, name| &value[name])
}

/// The strings of the list at a dotted key.
pub fn list<'a>(settings: &'a Value, key: &str) -> Vec<&'a str> {
    at(settings, key).as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Reads `~` as OpenClaw does.
pub fn expand_home(path: &str) -> PathBuf {
    let home = variable("OPENCLAW_HOME").map(PathBuf::from).or_else(std::env::home_dir);
    path.strip_prefix("~/").zip(home).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// Where OpenClaw keeps its data, perhaps from `~`.
pub fn state_folder() -> String {
    let profile = variable("OPENCLAW_PROFILE").filter(|profile| profile != "default");
    let default = || profile.map_or("~/.openclaw".to_owned(), |profile| format!("~/.openclaw-{profile}"));
    variable("OPENCLAW_STATE_DIR").unwrap_or_else(default)
}

/// The configured agents, from the keyed roster or the older list.
pub fn agents(settings: &Value) -> Vec<(&str, &Value)> {
    let keyed =
        at(settings, "agents.entries").as_object().into_iter().flatten().map(|(id, agent)| (id.as_str(), agent));
    let listed = at(settings, "agents.list").as_array().into_iter().flatten();
    keyed.chain(listed.map(|agent| (agent["id"].as_str().unwrap_or_default(), agent))).collect()
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn read_json5(path: &Path) -> Result<(Decoded, Value)> {
    let file = settings_file::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let root = parse_json5(&file.text).with_context(|| format!("{} is not JSON5", path.display()))?;
    Ok((file, root.to_serde_value().unwrap_or(Map::new().into())))
}

/// Replaces each `$include` with the files that it names. Keys beside it win.
fn include(value: &mut Value, file: &Path, depth: usize) -> Result<()> {
    let Some(object) = value.as_object_mut() else { return Ok(()) };
    let names = object.remove("$include");
    object.values_mut().try_for_each(|child| include(child, file, depth))?;
    let Some(names) = names else { return Ok(()) };
    let has_own_keys = !object.is_empty();
    ensure!(depth < MAX_INCLUDE_DEPTH, "$include in {} goes in a circle", file.display());
    let mut merged = Value::Null;
    for name in names.as_array().map_or(std::slice::from_ref(&names), Vec::as_slice) {
        let Some(name) = name.as_str() else { bail!("$include in {} must name files", file.display()) };
        let path = file.parent().unwrap_or(file).join(name);
        let (_, mut included) = read_json5(&path)?;
        include(&mut included, &path, depth + 1)?;
        merge(&mut merged, included);
    }
    if has_own_keys {
        merge(&mut merged, value.take());
    }
    *value = merged;
    Ok(())
}

fn merge(base: &mut Value, overlay: Value) {
    match (base, overlay) {
        (Value::Object(base), Value::Object(overlay)) => {
            overlay.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(overlay)) => base.extend(overlay),
        (base, overlay) => *base = overlay,
    }
}
