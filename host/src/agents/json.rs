//! MyMem's entries in the JSON settings of Claude Code and Cursor.

use super::Launch;
use crate::settings_file::{self, BYTE_ORDER_MARK, to_input};
use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};

/// Claude Code's events, and what each must match.
const EVENTS: [(&str, Option<&str>); 5] = [
    ("SessionStart", Some("compact")),
    ("UserPromptSubmit", None),
    ("Stop", None),
    ("PreCompact", None),
    ("SessionEnd", None),
];
/// Without one, SessionEnd would have a second and a half.
const HOOK_SECONDS: u32 = 20;

/// `mcpServers.mymem`. One that points at a team's server is the user's own, and so are other keys, such as `env`.
pub fn server(text: &str, launch: Option<&Launch>) -> Result<String> {
    edit(text, |root| {
        let known = root.object_value("mcpServers").and_then(|servers| Some((servers.object_value("mymem")?, servers)));
        match (known, launch) {
            (Some((entry, _)), _) if entry.get("url").is_some() => {}
            (_, Some(launch)) => {
                let entry = section(&section(root, "mcpServers")?, "mymem")?;
                set(&entry, "type", &json!("stdio"));
                set(&entry, "command", &json!(launch.binary));
                set(&entry, "args", &launch.arguments("mcp").collect());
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

pub fn hooks(text: &str, launch: Option<&Launch>) -> Result<String> {
    edit(text, |root| {
        for (event, matcher) in EVENTS {
            let ending = format!(" hook {event} --from claude-code");
            let Some(launch) = launch else {
                remove_hook(root, event, &ending);
                continue;
            };
            let words = [&launch.binary].into_iter().chain(&launch.options).map(|word| quote(word));
            let command = json!(words.collect::<Vec<_>>().join(" ") + &ending);
            let groups = section(root, "hooks")?
                .array_value_or_create(event)
                .with_context(|| format!("hooks.{event} is not a list"))?;
            match own_hooks(&groups, &ending).first() {
                Some((_, hook)) => set(hook, "command", &command),
                None => {
                    let mut group = matcher.map_or(json!({}), |matcher| json!({"matcher": matcher}));
                    group["hooks"] = json!([{"type": "command", "command": command, "timeout": HOOK_SECONDS}]);
                    groups.append(to_input(&group));
                }
            }
        }
        Ok(())
    })
}

/// The hooks that setup wrote, each with its group. One that merely mentions MyMem is the user's.
fn own_hooks(groups: &CstArray, ending: &str) -> Vec<(CstObject, CstObject)> {
    let objects = |list: &CstArray| list.elements().into_iter().filter_map(|node| node.as_object()).collect::<Vec<_>>();
    let is_own = |hook: &CstObject| {
        let hook = hook.to_serde_value().unwrap_or_default();
        hook["command"].as_str().is_some_and(|command| command.contains(" --home ") && command.ends_with(ending))
    };
    let of_group = |group: CstObject| {
        let hooks = group.array_value("hooks").as_ref().map(objects).unwrap_or_default();
        hooks.into_iter().filter(is_own).map(move |hook| (group.clone(), hook))
    };
    objects(groups).into_iter().flat_map(of_group).collect()
}

fn remove_hook(root: &CstObject, event: &str, ending: &str) {
    let Some(events) = root.object_value("hooks") else { return };
    for (group, hook) in events.array_value(event).map(|groups| own_hooks(&groups, ending)).unwrap_or_default() {
        hook.remove();
        if group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty()) {
            group.remove();
        }
        remove_if_empty(&events, event);
        remove_if_empty(root, "hooks");
    }
}

/// A hook's command goes through a shell.
fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-:".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Gives the text as it was if no value has changed.
fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let is_blank = text.trim_start_matches(BYTE_ORDER_MARK).trim().is_empty();
    let root = settings_file::parse_json5(if is_blank { "{}\n" } else { text }).context("it is not JSON")?;
    let object = root.object_value_or_create().context("it must hold one object")?;
    let before = root.to_serde_value();
    change(&object)?;
    Ok(if root.to_serde_value() == before {
        text.to_owned()
    } else {
        settings_file::marked_like(text, &root.to_string())
    })
}

fn section(object: &CstObject, name: &str) -> Result<CstObject> {
    object.object_value_or_create(name).with_context(|| format!("{name} is not an object"))
}

fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(property) if property.to_serde_value().as_ref() == Some(value) => {}
        Some(property) => property.set_value(to_input(value)),
        None => drop(object.append(name, to_input(value))),
    }
}

fn remove(object: &CstObject, name: &str) {
    object.get(name).into_iter().for_each(|property| property.remove());
}

fn remove_if_empty(object: &CstObject, name: &str) {
    if object
        .get(name)
        .and_then(|property| property.to_serde_value())
        .is_some_and(|value| value == json!({}) || value == json!([]))
    {
        remove(object, name);
    }
}
