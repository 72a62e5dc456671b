//! What an OpenClaw installation's config says of its folders, and of who can talk to it.

use super::entries;
use crate::openclaw::{ConfigFile, expand_home};
use crate::sources::conversations::model::items;
use mymem_session_key::SessionKey;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub const CONFIG_FILE: &str = "openclaw.json";
/// Sections of `channels` that are no channel.
const SHARED_SECTIONS: [&str; 2] = ["defaults", "modelByChannel"];

#[derive(Default)]
pub struct Installation {
    pub state: Option<PathBuf>,
    pub workspaces: Vec<PathBuf>,
    /// Null if no config can be read, which proves nothing about anyone.
    settings: Value,
}

impl Installation {
    pub fn at(state: &Path) -> Self {
        Self::with_config(state, &state.join(CONFIG_FILE))
    }

    /// The one that OpenClaw would run with here.
    pub fn of_user() -> Self {
        ConfigFile::find().and_then(|file| Some(Self::with_config(file.parent()?, &file))).unwrap_or_default()
    }

    /// The one that a file or a folder belongs to.
    pub fn around(path: &Path) -> Self {
        let path = real(path);
        let above = path.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file()).map(Self::at);
        above.or_else(|| Some(Self::of_user()).filter(|own| own.works_in(&path))).unwrap_or_default()
    }

    fn with_config(state: &Path, config: &Path) -> Self {
        let settings = ConfigFile::read(config).map(|file| file.settings).unwrap_or_default();
        let agents = &settings["agents"];
        let named = agents["entries"].as_object().into_iter().flat_map(|entries| entries.values());
        let sections = [&agents["defaults"]].into_iter().chain(named).chain(items(&agents["list"]));
        let configured = sections.filter_map(|section| section["workspace"].as_str()).map(expand_home);
        let is_workspace =
            |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("workspace"));
        let mut workspaces: Vec<PathBuf> =
            configured.chain(entries(state).into_iter().filter(is_workspace)).map(|path| real(&path)).collect();
        workspaces.sort();
        workspaces.dedup();
        Self { state: Some(real(state)), workspaces, settings }
    }

    /// Whether a path is inside one of its folders, or inside the default folder of any OpenClaw.
    pub fn works_in(&self, path: &Path) -> bool {
        let is_default_folder = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(".openclaw");
        let real_path = real(path);
        path.iter().any(is_default_folder)
            || self.state.iter().chain(&self.workspaces).any(|it| real_path.starts_with(it))
    }

    /// Whether `commands.ownerAllowFrom` lists a sender. Without a channel, an entry for any channel counts.
    pub fn lists_owner(&self, sender: &str, channel: Option<&str>) -> bool {
        items(&self.settings["commands"]["ownerAllowFrom"]).iter().map(id).any(|entry| {
            let on_channel = entry.split_once(':').filter(|(own, _)| channel.is_none_or(|channel| channel == *own));
            entry == sender || on_channel.is_some_and(|(_, listed)| listed == sender)
        })
    }

    /// Whether it is the session that all direct chats share by default.
    pub fn is_main(&self, key: SessionKey) -> bool {
        key.name() == self.settings["session"]["mainKey"].as_str().unwrap_or("main")
    }

    pub fn routes_groups_to_main(&self) -> bool {
        let mut sections = [&self.settings].into_iter().chain(items(&self.settings["bindings"]));
        sections.any(|section| section["session"]["groupScope"] == "main")
    }

    /// Whether the config shows that nobody but the owner can write in private. It shows nothing of a channel that has
    /// been used and is not in it.
    pub fn admits_only_owner(&self, used_channel: Option<&str>) -> bool {
        let channels = &self.settings["channels"];
        let mut configured = channels.as_object().into_iter().flatten();
        self.settings.is_object()
            && used_channel.is_none_or(|channel| channels[channel].is_object())
            && configured.all(|(name, section)| SHARED_SECTIONS.contains(&&**name) || self.is_closed(name, section))
    }

    /// Pairing admits people whom the config does not list, and each account has rules of its own.
    fn is_closed(&self, channel: &str, section: &Value) -> bool {
        let is_owner = |entry: &Value| self.lists_owner(&id(entry), Some(channel));
        let lists_only_owners = section["dmPolicy"] == "allowlist" && items(&section["allowFrom"]).iter().all(is_owner);
        section["accounts"].is_null() && (section["dmPolicy"] == "disabled" || lists_only_owners)
    }

    #[cfg(test)]
    pub fn with_settings(settings: Value) -> Self {
        Self { settings, ..Self::default() }
    }
}

/// A config may give an id as a number.
fn id(entry: &Value) -> String {
    entry.as_str().map_or_else(|| entry.to_string(), |text| text.trim().to_owned())
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
