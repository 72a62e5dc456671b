//! `mymem projects`: the projects, with their folders and how much each remembers.

use super::Context;
use crate::failure::Result;
use crate::projects::{PREFIX, Registry};
use crate::service::Request;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

pub fn list(context: &Context) -> Result<()> {
    let registry = Registry::read(&context.service.sources.home)?;
    let mut names = known_scopes(context)?;
    names.retain(|name| name.starts_with(PREFIX));
    let mut rows = Vec::new();
    let mut lines = Vec::new();
    for name in names {
        let statistics =
            Request::from_params("mymem_stats", json!({"caller": {"agent": name}, "args": {"scope": name}}))?;
        let count = context.service.call(Request { is_from_person: true, ..statistics })?["total"].take();
        let folders = registry.folders.iter().filter(|(path, known)| known.project == name && Path::new(path).is_dir());
        let folders: Vec<&String> = folders.map(|(path, _)| path).collect();
        let follows = registry.followed.contains(&name);
        lines.push(format!("{name}  memories: {count}{}", if follows { ", follows its team's file" } else { "" }));
        lines.extend(folders.iter().map(|folder| format!("    {folder}")));
        rows.push(json!({"name": name, "memories": count, "folders": folders, "follows": follows}));
    }
    let text = if lines.is_empty() { "No projects.".into() } else { mymem_escape::for_person(&lines.join("\n")) };
    context.print(&json!({"projects": rows}), &text);
    Ok(())
}

/// The scopes that hold something, that an agent may use, or that a folder has.
pub fn known_scopes(context: &Context) -> Result<BTreeSet<String>> {
    let directory = context.call("directory", json!({}))?;
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let stored = items(&directory["places"]).into_iter().map(|place| place["scope"].clone());
    let usable = items(&directory["agents"]).into_iter().flat_map(|agent| items(&agent["scopes"]));
    let of_folders = Registry::read(&context.service.sources.home)?.folders.into_values().map(|folder| folder.project);
    Ok(stored.chain(usable).filter_map(|scope| Some(scope.as_str()?.to_owned())).chain(of_folders).collect())
}
