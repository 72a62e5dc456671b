//! A command for each tool of the manifest. Its flags are the tool's arguments in kebab case.
//! `forget` and `archive` take more than their tools do, and are in `bulk`.

use crate::failure::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use heck::{ToKebabCase, ToShoutySnakeCase};
use mymem_host::manifest::{MANIFEST, Method};
use serde_json::{Map, Value};

/// Each command, its line in the help, and the arguments that may be given without their flag.
const COMMANDS: [(&str, &str, &[&str]); 11] = [
    ("store", "Remember a statement; - reads it from standard input", &["text"]),
    ("recall", "Search the facts and what was said", &["query"]),
    ("history", "List conversations, search them, or open the messages around an id", &["query"]),
    ("update", "Correct a memory, keeping its old version", &["memoryId"]),
    ("link", "Link two memories", &["from", "to"]),
    ("promote", "Keep a memory for good, and put it in the profile", &["memoryId"]),
    ("compact", "Evict, gather scenes and distil patterns now", &[]),
    ("list", "List memories, newest first", &[]),
    ("stats", "Count memories, jobs and model use", &[]),
    ("explain", "Show each stage of a search, and why a memory was dropped", &["query"]),
    ("doctor", "Test each part, and give the fix for each failure", &[]),
];

const ALIASES: [(&str, &str); 3] = [("store", "remember"), ("promote", "pin"), ("recall", "search")];
/// The flag of `store`, and the method that it chooses.
const KEEP_SECRET: &str = "keep-secret";

fn tool(command: &str) -> Option<&'static Method> {
    MANIFEST.method(&format!("mymem_{command}")).filter(|_| COMMANDS.iter().any(|(name, ..)| *name == command))
}

fn properties(tool: &Method) -> impl Iterator<Item = (&String, &Value)> {
    tool.input_schema["properties"].as_object().into_iter().flatten()
}

fn positional_id(key: &str) -> String {
    key.to_shouty_snake_case()
}

pub fn commands() -> impl Iterator<Item = Command> {
    COMMANDS.into_iter().filter_map(|(name, about, positionals)| {
        let tool = tool(name)?;
        let alias = ALIASES.iter().find(|(command, _)| *command == name).map(|(_, alias)| *alias);
        let mut command = Command::new(name).about(about).visible_aliases(alias);
        for (key, schema) in properties(tool) {
            let help = schema["description"].as_str().unwrap_or_default().to_owned();
            let mut flag = flag(key, schema, &help);
            if positionals.contains(&key.as_str()) {
                let positional = Arg::new(positional_id(key)).help(help).conflicts_with(key.clone());
                // Words need no quotes.
                command =
                    command.arg(if key == "text" || key == "query" { positional.num_args(1..) } else { positional });
                flag = flag.hide(true);
            }
            command = command.arg(flag);
        }
        let command = command.args((name == "doctor").then(super::repair::flag));
        Some(command.args((name == "store").then(keep_secret_flag)))
    })
}

/// It is no argument of the tool, so no model can give it.
fn keep_secret_flag() -> Arg {
    let help = "Keep a password or key in the text. It is masked in prompts, and in what is sent to a model";
    Arg::new(KEEP_SECRET).long(KEEP_SECRET).action(ArgAction::SetTrue).help(help)
}

/// Values pass on as text. The dispatcher checks them, so every front end gives the same errors.
fn flag(key: &str, schema: &Value, help: &str) -> Arg {
    let cases: Vec<_> = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let is_spelled_out = cases.iter().all(|case| help.contains(case));
    let help = if is_spelled_out { help.to_owned() } else { format!("{help} [{}]", cases.join(", ")) };
    let flag = Arg::new(key.to_owned()).long(key.to_kebab_case()).value_name(positional_id(key)).help(help);
    match schema["type"].as_str() {
        Some("boolean") => flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("false"),
        Some("array") => flag.action(ArgAction::Append),
        Some("number" | "integer") => flag.allow_negative_numbers(true),
        _ => flag,
    }
}

/// The method and arguments, if the command is one of these.
pub fn request(matches: &ArgMatches) -> Result<Option<(&'static str, Value)>> {
    let Some((tool, matches)) = matches.subcommand().and_then(|(name, matches)| Some((tool(name)?, matches))) else {
        return Ok(None);
    };
    let mut args = Map::new();
    for (key, schema) in properties(tool) {
        let given =
            [positional_id(key), key.clone()].into_iter().find_map(|id| matches.try_get_many::<String>(&id).ok()?);
        let value = match &given.into_iter().flatten().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => continue,
            ["-"] if key == "text" => super::input::request_text()?.into(),
            [one] => (*one).into(),
            many if schema["type"] == "array" => many.iter().flat_map(|item| item.split(',')).collect(),
            many => many.join(" ").into(),
        };
        args.insert(key.clone(), value);
    }
    let keeps_secret = matches!(matches.try_get_one(KEEP_SECRET), Ok(Some(true)));
    Ok(Some((if keeps_secret { KEEP_SECRET } else { &tool.name }, Value::Object(args))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_has_a_sound_command() {
        let all = super::super::command();
        assert!(
            MANIFEST.tools.iter().all(|tool| all.find_subcommand(tool.name.trim_start_matches("mymem_")).is_some())
        );
        all.debug_assert();
    }
}
