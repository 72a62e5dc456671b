//! MyMem's hooks in an agent's settings. Claude Code and Codex put hooks in groups, and Cursor lists them plainly.

use super::json::{self, remove_if_empty, section, set};
use super::{Agent, Launch};
use crate::settings_file::to_input;
use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};

/// Without a timeout, Claude Code would give SessionEnd a second and a half.
const TIMEOUT_SECONDS: u32 = 20;
/// Codex allows no more, and warns at each start of a hook that asks for it.
const CODEX_END_SECONDS: u32 = 3;

/// One of MyMem's hooks, as the settings have it.
pub struct Hook {
    pub event: &'static str,
    pub command: String,
    /// The number of its group, and its number in the group.
    pub position: (usize, usize),
}

pub fn read(text: &str, agent: Agent) -> Result<Vec<Hook>> {
    let settings = json::read(text)?;
    let mut found = Vec::new();
    for event in agent.events() {
        for (group_number, group) in settings["hooks"][event].as_array().into_iter().flatten().enumerate() {
            let hooks = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
            found.extend(hooks.iter().enumerate().filter_map(|(number, hook)| {
                let command = own_command(hook, agent, event)?.to_owned();
                Some(Hook { event, command, position: (group_number, number) })
            }));
        }
    }
    Ok(found)
}

pub fn edit(text: &str, agent: Agent, launch: Option<&Launch>) -> Result<String> {
    json::edit(text, |root| {
        let Some(launch) = launch else {
            agent.events().iter().for_each(|event| remove(root, agent, event));
            return Ok(());
        };
        if agent == Agent::Cursor && root.get("version").is_none() {
            set(root, "version", &json!(1));
        }
        agent.events().iter().try_for_each(|event| add(root, agent, event, launch))
    })
}

fn add(root: &CstObject, agent: Agent, event: &str, launch: &Launch) -> Result<()> {
    let words = [&launch.binary].into_iter().chain(&launch.options).map(|word| quote(word));
    let command = json!(words.collect::<Vec<_>>().join(" ") + &ending(agent, event));
    let groups =
        section(root, "hooks")?.array_value_or_create(event).with_context(|| format!("hooks.{event} is not a list"))?;
    if let Some((_, hook)) = own_hooks(&groups, agent, event).first() {
        set(hook, "command", &command);
        return Ok(());
    }
    let timeout = if (agent, event) == (Agent::Codex, "SessionEnd") { CODEX_END_SECONDS } else { TIMEOUT_SECONDS };
    let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
    groups.append(to_input(&match (agent, event) {
        (Agent::Cursor, _) => json!({"command": command, "timeout": timeout}),
        (_, "SessionStart") => json!({"matcher": "compact", "hooks": hooks}),
        _ => json!({"hooks": hooks}),
    }));
    Ok(())
}

fn remove(root: &CstObject, agent: Agent, event: &str) {
    let Some(events) = root.object_value("hooks") else { return };
    for (group, hook) in events.array_value(event).map(|groups| own_hooks(&groups, agent, event)).unwrap_or_default() {
        let is_last = group.array_value("hooks").is_none_or(|hooks| hooks.elements().len() == 1);
        if is_last {
            group.remove()
        } else {
            hook.remove()
        }
        remove_if_empty(&events, event);
        remove_if_empty(root, "hooks");
    }
}

/// The hooks that setup wrote, each with its group. In a plain list, a hook is its own group.
fn own_hooks(groups: &CstArray, agent: Agent, event: &str) -> Vec<(CstObject, CstObject)> {
    let objects = |list: &CstArray| list.elements().into_iter().filter_map(|node| node.as_object()).collect::<Vec<_>>();
    let is_own = |hook: &CstObject| own_command(&hook.to_serde_value().unwrap_or_default(), agent, event).is_some();
    let of_group = |group: CstObject| {
        let hooks = group.array_value("hooks").as_ref().map_or_else(|| vec![group.clone()], objects);
        hooks.into_iter().filter(is_own).map(move |hook| (group.clone(), hook))
    };
    objects(groups).into_iter().flat_map(of_group).collect()
}

/// A hook that merely mentions MyMem is the user's.
fn own_command<'a>(hook: &'a Value, agent: Agent, event: &str) -> Option<&'a str> {
    hook["command"].as_str().filter(|command| command.contains(" --home ") && command.ends_with(&ending(agent, event)))
}

fn ending(agent: Agent, event: &str) -> String {
    format!(" hook {event} --from {}", agent.name())
}

/// A hook's command goes through a shell.
pub fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-:".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
