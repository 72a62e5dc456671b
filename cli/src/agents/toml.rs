//! MyMem's entry in Codex's `config.toml`.

use super::hooks::Hook;
use super::{Agent, Launch, Server};

use anyhow::{Context, Result};
use heck::ToSnakeCase;
use toml_edit::{Array, DocumentMut, Item, Table, value};

const SERVERS: &str = "mcp_servers";

/// `[mcp_servers.mymem]`. One that points at a team's server is the user's own, and so are other keys.
pub fn server(text: &str, agent: Agent, launch: Option<&Launch>) -> Result<String> {
    let mut document = parse(text)?;
    let before = document.to_string();
    let known = document.get(SERVERS).and_then(|servers| servers.get("mymem"));
    match (known, launch) {
        (Some(entry), _) if entry.get("url").is_some() => {}
        (_, Some(launch)) => {
            let servers = document.entry(SERVERS).or_insert_with(section).as_table_like_mut();
            let entry = servers.context("mcp_servers is not a table")?.entry("mymem").or_insert_with(section);
            let entry = entry.as_table_like_mut().context("mcp_servers.mymem is not a table")?;
            entry.insert("command", value(&launch.binary));
            entry.insert("args", value(launch.server_arguments(agent).collect::<Array>()));
            // Codex gives a server only the variables that are listed here.
            let forwarded = entry.entry("env_vars").or_insert(value(Array::new())).as_array_mut();
            let forwarded = forwarded.context("mcp_servers.mymem.env_vars is not a list")?;
            for variable in &launch.variables {
                if !forwarded.iter().any(|listed| variable_name(listed) == Some(variable)) {
                    forwarded.push(variable);
                }
            }
        }
        (Some(_), None) => drop(document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove("mymem"))),
        (None, None) => {}
    }
    Ok(match document.to_string() {
        after if after == before => text.to_owned(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

/// None if there is none, or it points at a team's server.
pub fn read_server(text: &str) -> Result<Option<Server>> {
    let document = parse(text)?;
    let Some(entry) = document.get(SERVERS).and_then(|servers| servers.get("mymem")) else { return Ok(None) };
    let Some(command) = entry.get("command").and_then(Item::as_str) else { return Ok(None) };
    let list = |key: &str| entry.get(key).and_then(Item::as_array).into_iter().flatten();
    let env = entry.get("env").and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
    Ok(Some(Server {
        command: command.to_owned(),
        args: list("args").filter_map(|word| Some(word.as_str()?.to_owned())).collect(),
        env: env.filter_map(|(name, value)| Some((name.to_owned(), value.as_str()?.to_owned()))).collect(),
        passed_variables: Some(list("env_vars").filter_map(variable_name).map(str::to_owned).collect()),
    }))
}

/// Whether Codex has hooks on, and the user has trusted this one. Only Codex can tell if it has changed since.
pub fn runs_hook(text: &str, hook: &Hook) -> Result<bool> {
    let document = parse(text)?;
    let is_off = |section: Option<&Item>, key| section.and_then(|it| it.get(key)?.as_bool()) == Some(false);
    let ending = format!("hooks.json:{}:{}:{}", hook.event.to_snake_case(), hook.position.0, hook.position.1);
    let states = document.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
    let is_trusted = |(key, state): (&str, &Item)| {
        key.ends_with(&ending) && state.get("trusted_hash").is_some() && !is_off(Some(state), "enabled")
    };
    Ok(!is_off(document.get("features"), "hooks") && states.is_some_and(|states| states.iter().any(is_trusted)))
}

/// An item of `env_vars` is a name, or a table with one.
fn variable_name(item: &toml_edit::Value) -> Option<&str> {
    item.as_str().or_else(|| item.as_inline_table()?.get("name")?.as_str())
}

fn parse(text: &str) -> Result<DocumentMut> {
    // The parser's full message quotes a line, which may hold a key.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line =
            1 + error.span().map_or(0, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        anyhow::anyhow!("it is not TOML: {} on line {line}", error.message())
    })
}

/// A table whose header is written only if it has keys of its own.
fn section() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}
