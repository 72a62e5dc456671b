//! The doctor's checks of the coding agents that are wired to this home.

use super::hooks::{Hook, quote};
use super::{Agent, Server, json, probe, read, toml, variables};
use crate::check::{Check, Status};
use crate::home::Home;
use crate::service::Service;
use anyhow::Result;
use mymem_messages as messages;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub fn checks(service: &Service) -> Vec<Check> {
    let config = service.sources.read().unwrap_or_default();
    let of_agent = |agent: Agent| {
        let unreadable = |error| Check::trouble(agent.name(), Status::Warn, format!("{error:#}"), "Mend that file");
        // Another program's broken file matters only if MyMem is in it.
        let mentions_mymem = || {
            let files = [agent.server_file(), agent.hooks_file()].into_iter().flatten();
            files.filter_map(|file| read(&file).ok()).any(|text| text.contains("mymem"))
        };
        check(agent, &service.sources.home, &config)
            .unwrap_or_else(|error| mentions_mymem().then(|| unreadable(error)).into_iter().collect())
    };
    Agent::ALL.into_iter().flat_map(of_agent).collect()
}

fn check(agent: Agent, home: &Home, config: &Value) -> Result<Vec<Check>> {
    let Ok(path) = std::path::absolute(home.path()) else { return Ok(Vec::new()) };
    let server = agent.server()?.filter(|server| home_of(server).as_ref() == Some(&path));
    let mut hooks = agent.hooks()?;
    hooks.retain(|hook| hook.command.contains(&format!(" --home {} ", quote(&path.to_string_lossy()))));
    if server.is_none() && hooks.is_empty() {
        return Ok(Vec::new());
    }
    let rewire = messages::run_command(format_args!("mymem setup --target {}", agent.name()));
    let mut checks = Vec::new();
    let mut report =
        |status, message: String, fix: &str| checks.push(Check::trouble(agent.name(), status, message, fix));

    if let Some(Err(error)) = server.as_ref().map(probe::server) {
        report(Status::Fail, messages::agent_server_fails(format_args!("{error:#}")), &rewire);
    }
    if let Some(error) = distinct(&hooks).into_iter().find_map(|hook| probe::hook(&hook.command).err()) {
        report(Status::Fail, messages::agent_hooks_fail(format_args!("{error:#}")), &rewire);
    }
    let missing = missing_events(agent, &hooks);
    if !missing.is_empty() {
        report(Status::Warn, messages::agent_hooks_missing(missing), &rewire);
    }
    if let Some(message) = shared_memory(server.as_ref(), &hooks, &path) {
        report(Status::Warn, message, &rewire);
    }
    let withheld = server.as_ref().map(|server| withheld_variables(server, config)).unwrap_or_default();
    if !withheld.is_empty() {
        report(Status::Warn, messages::agent_withholds_variables(withheld), &rewire);
    }
    if let Some((message, fix)) = idle_hooks(agent, &hooks)? {
        report(Status::Warn, message, &fix);
    }
    if checks.is_empty() {
        let message = if server.is_some() { messages::agent_works() } else { messages::agent_hooks_work() };
        checks.push(Check::ok(agent.name(), message));
    }
    Ok(checks)
}

fn missing_events(agent: Agent, hooks: &[Hook]) -> String {
    let missing = agent.events().iter().filter(|event| hooks.iter().all(|hook| hook.event != **event));
    missing.copied().collect::<Vec<_>>().join(", ")
}

/// How the agent's repositories come to share one memory, if they do.
fn shared_memory(server: Option<&Server>, hooks: &[Hook], home: &Path) -> Option<String> {
    let server_options = server.map(|server| after_home(&server.args.join(" "), home));
    if server_options.as_ref().is_some_and(|options| !options.contains("--project") && !options.contains("--agent")) {
        return Some(messages::agent_shares_everything());
    }
    let hook_options = hooks.iter().map(|hook| after_home(&hook.command, home));
    let names_agent = server_options.into_iter().chain(hook_options).any(|options| options.contains("--agent"));
    names_agent.then(messages::agent_shares_one_memory)
}

/// A command without the home's path, which may hold any word.
fn after_home(command: &str, home: &Path) -> String {
    let home = home.to_string_lossy();
    command.rsplit_once(&*home).map_or(command, |(_, rest)| rest).to_owned()
}

fn home_of(server: &Server) -> Option<PathBuf> {
    let option = server.args.iter().skip_while(|word| *word != "--home").nth(1).map(String::as_str);
    let joined = server.args.iter().find_map(|word| word.strip_prefix("--home="));
    let variable = server.env.iter().find(|(name, _)| name == "MYMEM_HOME").map(|(_, value)| value.as_str());
    std::path::absolute(Home::locate(option.or(joined).or(variable).map(PathBuf::from)).ok()?.path()).ok()
}

/// One of each that differs in more than its event.
fn distinct(hooks: &[Hook]) -> Vec<&Hook> {
    let mut distinct: Vec<&Hook> = hooks.iter().collect();
    distinct.dedup_by_key(|hook| hook.command.replace(hook.event, ""));
    distinct
}

fn withheld_variables(server: &Server, config: &Value) -> String {
    let Some(passed) = &server.passed_variables else { return String::new() };
    let needed = crate::openclaw::MARKERS.into_iter().map(str::to_owned).chain(variables::named_in(config));
    let is_given = |name: &String| passed.contains(name) || server.env.iter().any(|(given, _)| given == name);
    needed.filter(|name| !is_given(name)).collect::<Vec<_>>().join(", ")
}

/// Why the agent would not run hooks that it has, and the fix.
fn idle_hooks(agent: Agent, hooks: &[Hook]) -> Result<Option<(String, String)>> {
    Ok(match agent {
        Agent::ClaudeCode if json::read(&read(&agent.hooks_file()?)?)?["disableAllHooks"] == true => {
            Some((messages::agent_hooks_off(), messages::fix_disabled_hooks()))
        }
        Agent::Codex => {
            let settings = read(&agent.server_file()?)?;
            let are_run = hooks.iter().map(|hook| toml::runs_hook(&settings, hook)).collect::<Result<Vec<_>>>()?;
            let fix = messages::fix_untrusted_hooks();
            are_run.contains(&false).then_some((messages::agent_hooks_untrusted(), fix))
        }
        _ => None,
    })
}
