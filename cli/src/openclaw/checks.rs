//! What in OpenClaw's config keeps MyMem from working, and the fix for each.

use serde_json::Value;

use super::config_file::{ConfigFile, at, expand_home, list};
use super::shim::{self, Installed};
use super::tool_policy;
use crate::check::{Check, Status};

pub const SLOT: &str = "plugins.slots.memory";
pub const ENABLED: &str = "plugins.entries.mymem.enabled";
pub const CONVERSATION_ACCESS: &str = "plugins.entries.mymem.hooks.allowConversationAccess";
pub const AGENT_OVERRIDE: &str = "plugins.entries.mymem.llm.allowAgentIdOverride";
pub const MEMORY_CORE: &str = "plugins.entries.memory-core.enabled";
const PROMPT_INJECTION: &str = "plugins.entries.mymem.hooks.allowPromptInjection";

/// What is wrong, and what to do about it.
struct Problem(String, String);

/// Says what is right, or what is wrong.
type Test = fn(&Value) -> Result<&'static str, Problem>;

/// Each check, with the status that a problem gets.
const TESTS: [(&str, Status, Test); 9] = [
    ("openclaw-plugin", Status::Fail, plugin),
    ("openclaw-allow-list", Status::Fail, allow_list),
    ("openclaw-slot", Status::Fail, slot),
    ("openclaw-conversation-access", Status::Fail, conversation_access),
    ("openclaw-prompt-injection", Status::Fail, prompt_injection),
    ("openclaw-tools", Status::Warn, tools),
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
        Err(error) => return only(format!("{error:#}"), "Correct the file; `openclaw doctor` may help"),
    };
    if at(&settings, "plugins.entries.mymem").is_null() && at(&settings, SLOT) != "mymem" {
        return only(format!("{} does not use MyMem", path.display()), "Run `mymem setup`");
    }
    TESTS.into_iter().map(|(name, status, test)| check(name, status, test(&settings))).collect()
}

/// With several agents and no default one, OpenClaw lends its model only to a plugin that may name the agent.
pub fn needs_agent_override(settings: &Value) -> bool {
    let has_default = at(settings, "agents.defaults.systemAgent.agentId").is_string();
    agents(settings).len() > 1 && !has_own_model(settings) && !has_default
}

fn has_own_model(settings: &Value) -> bool {
    let llm = at(settings, "plugins.entries.mymem.config.llm");
    llm["model"].is_string() && llm["auth"] != "oauth"
}

fn check(name: &str, status: Status, outcome: Result<&str, Problem>) -> Check {
    match outcome {
        Ok(message) => Check::ok(name, message),
        Err(Problem(message, fix)) => Check::trouble(name, status, message, fix),
    }
}

/// A problem that one setting cures.
fn require(holds: bool, message: &str, key: &str, value: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Problem(message.into(), format!("Run `openclaw config set {key} {value}`"))) }
}

fn plugin(settings: &Value) -> Result<&'static str, Problem> {
    for key in ["plugins.enabled", ENABLED] {
        require(at(settings, key) != false, &format!("{key} is false, so MyMem does not load"), key, "true")?;
    }
    let setup = |message: String| Err(Problem(message, "Run `mymem setup`".into()));
    let found = list(settings, "plugins.load.paths").into_iter().find_map(|path| shim::inspect(&expand_home(path)));
    match found.or_else(|| shim::installed_by_openclaw(&ConfigFile::find()?)) {
        Some(Installed::Current(folder)) if shim::binary(&folder).exists() => {
            Ok("the plugin and its binary are in place")
        }
        Some(Installed::Current(folder)) => Err(Problem(
            format!("{} is missing", shim::binary(&folder).display()),
            "Run `./x run setup` in a checkout, otherwise `mymem setup`".into(),
        )),
        Some(Installed::TypeScript) => setup("plugins.load.paths names the TypeScript MyMem".into()),
        None => setup("no folder in plugins.load.paths holds MyMem".into()),
    }
}

fn allow_list(settings: &Value) -> Result<&'static str, Problem> {
    let allowed = list(settings, "plugins.allow");
    if list(settings, "plugins.deny").contains(&"mymem") {
        return Err(Problem("plugins.deny blocks MyMem".into(), "Remove \"mymem\" from plugins.deny".into()));
    }
    if !allowed.is_empty() && !allowed.contains(&"mymem") {
        return Err(Problem("plugins.allow leaves MyMem out".into(), "Add \"mymem\" to plugins.allow".into()));
    }
    Ok("the plugin is allowed")
}

fn slot(settings: &Value) -> Result<&'static str, Problem> {
    require(at(settings, SLOT) == "mymem", "MyMem does not hold the memory slot", SLOT, "mymem")?;
    Ok("MyMem holds the memory slot")
}

fn conversation_access(settings: &Value) -> Result<&'static str, Problem> {
    let message = "OpenClaw withholds conversations, so nothing is captured or recalled by itself";
    require(at(settings, CONVERSATION_ACCESS) == true, message, CONVERSATION_ACCESS, "true")?;
    Ok("MyMem may read conversations")
}

fn prompt_injection(settings: &Value) -> Result<&'static str, Problem> {
    require(
        at(settings, PROMPT_INJECTION) != false,
        "OpenClaw keeps memories out of prompts",
        PROMPT_INJECTION,
        "true",
    )?;
    Ok("MyMem may add memories to prompts")
}

fn tools(settings: &Value) -> Result<&'static str, Problem> {
    let own = agents(settings).into_iter().map(|(id, agent)| (format!("the tools of agent {id}"), agent));
    for (place, holder) in [("tools".to_owned(), settings)].into_iter().chain(own) {
        if let Some((tool, cure)) = tool_policy::first_blocked(&holder["tools"]) {
            return Err(Problem(format!("the policy in {place} hides {tool}"), format!("{cure} in {place}")));
        }
        let sandbox = at(holder, "sandbox.mode").as_str().or(at(settings, "agents.defaults.sandbox.mode").as_str());
        let admits = |holder| tool_policy::sandbox_admits(at(holder, "tools.sandbox.tools"));
        let is_agent = !std::ptr::eq(holder, settings) || agents(settings).is_empty();
        if is_agent && sandbox.is_some_and(|mode| mode != "off") && !admits(holder) && !admits(settings) {
            let fix = "Add \"mymem\" to tools.sandbox.tools.alsoAllow";
            return Err(Problem("sandboxed sessions do not get MyMem's tools".into(), fix.into()));
        }
    }
    Ok("the model may recall, update and check memories")
}

fn memory_core(settings: &Value) -> Result<&'static str, Problem> {
    let is_off = at(settings, MEMORY_CORE) == false || list(settings, "plugins.deny").contains(&"memory-core");
    require(is_off, "memory-core still loads, and schedules its nightly dreaming job", MEMORY_CORE, "false")?;
    Ok("memory-core is off")
}

fn owners(settings: &Value) -> Result<&'static str, Problem> {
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
        None => Ok("every channel has an owner"),
        Some(first) => Err(Problem(
            format!(
                "everyone on {} counts as a guest, so your own memories are not recalled there",
                ownerless.join(", ")
            ),
            format!("Add your id, as \"{first}:ID\", to commands.ownerAllowFrom"),
        )),
    }
}

fn model(settings: &Value) -> Result<&'static str, Problem> {
    if has_own_model(settings) {
        return Ok("MyMem has a chat model of its own");
    }
    let message = "with several agents, OpenClaw does not lend its model, so only rules capture memories";
    require(!needs_agent_override(settings) || at(settings, AGENT_OVERRIDE) == true, message, AGENT_OVERRIDE, "true")?;
    Ok("OpenClaw's config lets it lend its model")
}

/// The configured agents, from the keyed roster or the older list.
fn agents(settings: &Value) -> Vec<(&str, &Value)> {
    let keyed =
        at(settings, "agents.entries").as_object().into_iter().flatten().map(|(id, agent)| (id.as_str(), agent));
    let listed = at(settings, "agents.list").as_array().into_iter().flatten();
    keyed.chain(listed.map(|agent| (agent["id"].as_str().unwrap_or_default(), agent))).collect()
}
