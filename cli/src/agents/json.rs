//! MyMem's server in the JSON settings of Claude Code and Cursor, and the steps of an edit to such a file.

use super::{Agent, Launch, Server};
use crate::settings_file::{self, to_input};
use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;
use serde_json::{Value, json};

/// `mcpServers.mymem`. One that points at a team's server is the user's own, and so are other keys, such as `env`.
pub fn server(text: &str, agent: Agent, launch: Option<&Launch>) -> Result<String> {
    edit(text, |root| {
        let known = root.object_value("mcpServers").and_then(|servers| Some((servers.object_value("mymem")?, servers)));
        match (known, launch) {
            (Some((entry, _)), _) if entry.get("url").is_some() => {}
            (_, Some(launch)) => {
                let entry = section(&section(root, "mcpServers")?, "mymem")?;
                set(&entry, "type", &json!("stdio"));
                set(&entry, "command", &json!(launch.binary));
                set(&entry, "args", &launch.server_arguments(agent).collect());
            }
            (Some((_, servers)), None) => {
                remove(&servers, "mymem");
                remove_if_empty(root, "mcpServers");
            }
            (None, None) => {}
        }
        Ok(())
    })
}

/// None if there is none, or it points at a team's server.
pub fn read_server(text: &str) -> Result<Option<Server>> {
    let entry = &read(text)?["mcpServers"]["mymem"];
    let Some(command) = entry["command"].as_str() else { return Ok(None) };
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let env = entry["env"].as_object().into_iter().flatten();
    Ok(Some(Server {
        command: command.to_owned(),
        args: entry["args"].as_array().into_iter().flatten().filter_map(text).collect(),
        env: env.filter_map(|(name, value)| Some((name.clone(), text(value)?))).collect(),
        passed_variables: None,
    }))
}

pub fn read(text: &str) -> Result<Value> {
    Ok(settings_file::parse_json5(text).context("it is not JSON")?.to_serde_value().unwrap_or_default())
}

/// Gives the text as it was if no value has changed.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let is_blank = text.trim().is_empty();
    let root = settings_file::parse_json5(if is_blank { "{}\n" } else { text }).context("it is not JSON")?;
    let object = root.object_value_or_create().context("it must hold one object")?;
    let before = root.to_serde_value();
    change(&object)?;
    Ok(if root.to_serde_value() == before { text.to_owned() } else { root.to_string() })
}

pub fn section(object: &CstObject, name: &str) -> Result<CstObject> {
    object.object_value_or_create(name).with_context(|| format!("{name} is not an object"))
}

pub fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(property) if property.to_serde_value().as_ref() == Some(value) => {}
        Some(property) => property.set_value(to_input(value)),
        None => drop(object.append(name, to_input(value))),
    }
}

fn remove(object: &CstObject, name: &str) {
    object.get(name).into_iter().for_each(|property| property.remove());
}

pub fn remove_if_empty(object: &CstObject, name: &str) {
    if object
        .get(name)
        .and_then(|property| property.to_serde_value())
        .is_some_and(|value| value == json!({}) || value == json!([]))
    {
        remove(object, name);
    }
}
