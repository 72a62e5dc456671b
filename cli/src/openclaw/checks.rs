//! What in OpenClaw's config keeps MyMem from working, and the fix for each.

use serde_json::Value;

use super::config_file::{ConfigFile, agents, at, expand_home, list};
use super::shim::{self, Installed};
use super::tool_policy;
use crate::check::{Check, Status};
use mymem_messages as messages;

pub const SLOT: &str = "plugins.slots.memory";
pub const ENABLED: &str = "plugins.entries.mymem.enabled";
pub const CONVERSATION_ACCESS: &str = "plugins.entries.mymem.hooks.allowConversationAccess";
pub const AGENT_OVERRIDE: &str = "plugins.entries.mymem.llm.allowAgentIdOverride";
pub const MEMORY_CORE: &str = "plugins.entries.memory-core.enabled";
const PROMPT_INJECTION: &str = "plugins.entries.mymem.hooks.allowPromptInjection";

/// What is wrong, and what to do about it.
struct Problem(String, String);

/// Says what is right, or what is wrong.
type Test = fn(&Value) -> Result<String, Problem>;

/// Each check, with the status that a problem gets.
const TESTS: [(&str, Status, Test); 11] = [
    ("openclaw-plugin", Status::Fail, plugin),
    ("openclaw-allow-list", Status::Fail, allow_list),
    ("openclaw-slot", Status::Fail, slot),
    ("openclaw-conversation-access", Status::Fail, conversation_access),
    ("openclaw-prompt-injection", Status::Fail, prompt_injection),
    ("openclaw-tools", Status::Warn, tools),
    ("openclaw-memory-tools", Status::Warn, memory_tools),
    ("openclaw-active-memory", Status::Warn, active_memory),
    ("openclaw-memory-core", Status::Warn, memory_core),
    ("openclaw-owners", Status::Warn, owners),
    ("openclaw-model", Status::Warn, model),
];

/// The checks of OpenClaw's config. There are none on a machine without OpenClaw.
pub fn checks() -> Vec<Check> {
    let Some(path) = ConfigFile::find() else { return Vec::new() };
    let only = |message, fix: &str| vec![check("openclaw", Status::Warn, Err(Problem(message, fix.into())))];
    let settings = match ConfigFile::read(&path) {
        Ok(file) => file.settings,
        Err(error) => return only(format!("{error:#}"), &messages::fix_openclaw_config()),
    };
    if at(&settings, "plugins.entries.mymem").is_null() && at(&settings, SLOT) != "mymem" {
        return only(messages::openclaw_not_set_up(path.display()), &messages::run_command("mymem setup"));
    }
    TESTS.into_iter().map(|(name, status, test)| check(name, status, test(&settings))).collect()
}

/// Whether OpenClaw's config gives MyMem the memory slot.
pub fn is_registered() -> bool {
    ConfigFile::find()
        .and_then(|path| ConfigFile::read(&path).ok())
        .is_some_and(|file| at(&file.settings, SLOT) == "mymem")
}

/// With several agents and no default one, OpenClaw lends its model only to a plugin that may name the agent.
pub fn needs_agent_override(settings: &Value) -> bool {
    let has_default = at(settings, "agents.defaults.systemAgent.agentId").is_string();
    agents(settings).len() > 1 && !has_own_model(settings) && !has_default
}

/// Whether the plugin's config names an embedder. The home has a copy of that config only once the gateway has run.
pub fn has_embedder() -> bool {
    let file = ConfigFile::find().and_then(|path| ConfigFile::read(&path).ok());
    file.is_some_and(|file| crate::config::names_embedder(at(&file.settings, "plugins.entries.mymem.config.embedding")))
}

fn has_own_model(settings: &Value) -> bool {
    let llm = at(settings, "plugins.entries.mymem.config.llm");
    llm["model"].is_string() && llm["auth"] != "oauth"
}

fn check(name: &str, status: Status, outcome: Result<String, Problem>) -> Check {
    match outcome {
        Ok(message) => Check::ok(name, message),
        Err(Problem(message, fix)) => Check::trouble(name, status, message, fix),
    }
}

/// A problem that one setting cures.
fn require(holds: bool, message: &str, key: &str, value: &str) -> Result<(), Problem> {
    if holds {
        Ok(())
    } else {
        Err(Problem(message.into(), messages::run_command(format_args!("openclaw config set {key} {value}"))))
    }
}

fn plugin(settings: &Value) -> Result<String, Problem> {
    for key in ["plugins.enabled", ENABLED] {
        require(at(settings, key) != false, &messages::plugin_disabled(key), key, "true")?;
    }
    let setup = |message: String| Err(Problem(message, messages::run_command("mymem setup")));
    let found = list(settings, "plugins.load.paths").into_iter().find_map(|path| shim::inspect(&expand_home(path)));
    match found.or_else(|| shim::installed_by_openclaw(&ConfigFile::find()?)) {
        Some(Installed::Current(folder)) if shim::is_outdated(&folder) => {
            setup(messages::plugin_outdated(folder.display()))
        }
        Some(Installed::Current(folder)) if shim::binary(&folder).exists() => Ok(messages::plugin_in_place()),
        Some(Installed::Current(folder)) => {
            Err(Problem(messages::file_missing(shim::binary(&folder).display()), messages::fix_setup()))
        }
        Some(Installed::TypeScript) => setup(messages::typescript_plugin()),
        None => setup(messages::plugin_not_found()),
    }
}

fn allow_list(settings: &Value) -> Result<String, Problem> {
    let allowed = list(settings, "plugins.allow");
    if list(settings, "plugins.deny").contains(&"mymem") {
        return Err(Problem(messages::plugin_denied(), messages::fix_remove("mymem", "plugins.deny")));
    }
    if !allowed.is_empty() && !allowed.contains(&"mymem") {
        return Err(Problem(messages::plugin_not_allowed(), messages::fix_add("mymem", "plugins.allow")));
    }
    Ok(messages::plugin_allowed())
}

fn slot(settings: &Value) -> Result<String, Problem> {
    require(at(settings, SLOT) == "mymem", &messages::slot_taken(), SLOT, "mymem")?;
    Ok(messages::holds_memory_slot())
}

fn conversation_access(settings: &Value) -> Result<String, Problem> {
    let message = &messages::conversations_withheld();
    require(at(settings, CONVERSATION_ACCESS) == true, message, CONVERSATION_ACCESS, "true")?;
    Ok(messages::conversations_allowed())
}

fn prompt_injection(settings: &Value) -> Result<String, Problem> {
    require(at(settings, PROMPT_INJECTION) != false, &messages::injection_denied(), PROMPT_INJECTION, "true")?;
    Ok(messages::injection_allowed())
}

fn tools(settings: &Value) -> Result<String, Problem> {
    let own = agents(settings).into_iter().map(|(id, agent)| (messages::tools_of_agent(id), agent));
    for (place, holder) in [("tools".to_owned(), settings)].into_iter().chain(own) {
        if let Some((tool, cure)) = tool_policy::first_blocked(&holder["tools"], &tool_policy::RECOMMENDED) {
            return Err(Problem(messages::tool_hidden(&place, tool), messages::fix_in(cure, place)));
        }
        let sandbox = at(holder, "sandbox.mode").as_str().or(at(settings, "agents.defaults.sandbox.mode").as_str());
        let admits = |holder| tool_policy::sandbox_admits(at(holder, "tools.sandbox.tools"));
        let is_agent = !std::ptr::eq(holder, settings) || agents(settings).is_empty();
        if is_agent && sandbox.is_some_and(|mode| mode != "off") && !admits(holder) && !admits(settings) {
            let fix = messages::fix_add("mymem", "tools.sandbox.tools.alsoAllow");
            return Err(Problem(messages::sandbox_lacks_tools(), fix));
        }
    }
    Ok(messages::tools_allowed())
}

/// Someone whose policy lets only MyMem's own tools through has no prompt that needs these.
fn memory_tools(settings: &Value) -> Result<String, Problem> {
    let own = agents(settings).into_iter().map(|(id, agent)| (messages::tools_of_agent(id), agent));
    let mut policies = [("tools".to_owned(), settings)].into_iter().chain(own);
    let hidden = policies
        .find_map(|(place, it)| Some((place, tool_policy::first_blocked(&it["tools"], &tool_policy::OPENCLAWS)?)));
    match hidden {
        Some((place, (tool, cure))) if is_active_memory_on(settings) => {
            Err(Problem(messages::tool_hidden(&place, tool), messages::fix_in(cure, place)))
        }
        Some((place, (tool, _))) => Ok(messages::tool_hidden(&place, tool)),
        None => Ok(messages::memory_tools_allowed()),
    }
}

fn is_active_memory_on(settings: &Value) -> bool {
    let entry = at(settings, "plugins.entries.active-memory");
    entry["enabled"] == true && entry["config"]["enabled"] != false
}

fn active_memory(settings: &Value) -> Result<String, Problem> {
    let tools = list(settings, "plugins.entries.active-memory.config.toolsAllow");
    if !is_active_memory_on(settings) {
        return Ok(messages::active_memory_off());
    }
    if !tools.is_empty() && !tools.iter().any(|tool| ["memory_search", "mymem_recall"].contains(tool)) {
        return Err(Problem(messages::active_memory_lacks_tools(tools.join(", ")), messages::fix_active_memory()));
    }
    Ok(messages::active_memory_served())
}

fn memory_core(settings: &Value) -> Result<String, Problem> {
    let is_off = at(settings, MEMORY_CORE) == false || list(settings, "plugins.deny").contains(&"memory-core");
    require(is_off, &messages::memory_core_loads(), MEMORY_CORE, "false")?;
    Ok(messages::memory_core_off())
}

fn owners(settings: &Value) -> Result<String, Problem> {
    let entries = at(settings, "commands.ownerAllowFrom").as_array().into_iter().flatten();
    let owners: Vec<_> = entries.map(|entry| entry.as_str().map_or_else(|| entry.to_string(), str::to_owned)).collect();
    let has_owner = |channel: &str| {
        owners.iter().any(|owner| owner.split_once(':').map_or(owner != "*", |(prefix, _)| prefix == channel))
    };
    let ownerless: Vec<_> = (settings["channels"].as_object().into_iter().flatten())
        .filter(|(name, channel)| {
            !["defaults", "modelByChannel"].contains(&name.as_str()) && channel["enabled"] != false
        })
        .map(|(name, _)| name.as_str())
        .filter(|name| !has_owner(name))
        .collect();
    match ownerless.first() {
        None => Ok(messages::channels_have_owners()),
        Some(first) => Err(Problem(messages::channels_lack_owners(ownerless.join(", ")), messages::fix_owner(first))),
    }
}

fn model(settings: &Value) -> Result<String, Problem> {
    if has_own_model(settings) {
        return Ok(messages::has_own_chat_model());
    }
    let message = &messages::model_not_lent();
    require(!needs_agent_override(settings) || at(settings, AGENT_OVERRIDE) == true, message, AGENT_OVERRIDE, "true")?;
    Ok(messages::may_borrow_chat_model())
}
