//! Values that the document only refers to: secrets, and text that holds `${VAR}`.

use serde::de::{Deserialize, Deserializer, Error};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::fmt;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A value, or why this process cannot know it. That is no config error, since another process may know it.
pub type Resolved<T> = Result<T, String>;

/// The [`Environment`] of this process.
pub fn process_environment(variable: &str) -> Option<String> {
    std::env::var(variable).ok()
}

/// A secret as the config states it. Neither `Debug` nor `Serialize` shows it.
#[derive(Clone, PartialEq, Eq)]
pub enum Secret {
    /// The secret itself, or text that holds `${VAR}`.
    Text(String),
    /// An OpenClaw SecretRef to the environment variable of this name.
    Variable(String),
    /// An OpenClaw SecretRef to a file or a command.
    Reference,
    /// The mark that stands for a secret in the gateway's copy of its config.
    Withheld,
}

impl Secret {
    /// The secret's text. `key` is its dotted name, for the reason why it is unknown.
    pub fn resolve(&self, key: &str, environment: Environment) -> Resolved<String> {
        const FIX: &str = "run the command through `openclaw mymem`, or set it in config.json in MyMem's home";
        match self {
            Self::Text(text) => expand(key, text, environment),
            Self::Variable(variable) => lookup(key, variable, environment),
            Self::Reference => Err(format!("{key} is a SecretRef, which only the OpenClaw gateway resolves; {FIX}")),
            Self::Withheld => Err(format!("{key} is held only by OpenClaw; {FIX}")),
        }
    }

    pub(crate) fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Some(Self::Text(text.clone())),
            _ if value["withheld"] == true => Some(Self::Withheld),
            _ if value["source"] == "env" => Some(Self::Variable(value["id"].as_str().unwrap_or_default().to_owned())),
            _ if value["source"].is_string() => Some(Self::Reference),
            _ => None,
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim().is_empty())
    }
}

/// Replaces each `${VAR}` in the text of a key with the variable's value.
///
/// # Errors
/// Names the key, and the variable that is not set.
pub fn expand(key: &str, text: &str, environment: Environment) -> Resolved<String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${")
        && let Some((variable, after)) = after.split_once('}')
    {
        expanded.push_str(before);
        expanded.push_str(&lookup(key, variable, environment)?);
        rest = after;
    }
    expanded.push_str(rest);
    Ok(expanded.trim().to_owned())
}

fn lookup(key: &str, variable: &str, environment: Environment) -> Resolved<String> {
    let value = environment(variable).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    value.ok_or_else(|| format!("{key} needs the environment variable {variable}; set it for this process"))
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).ok_or_else(|| Error::custom("a string"))
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"withheld": true}).serialize(serializer)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secret")
    }
}
