//! A secret in the config: its own text, a `${VAR}`, OpenClaw's SecretRef, or the mark that it was withheld.

use crate::failure::{Kind, Result};
use serde_json::Value;

/// The secret, or why this process cannot know it. That is no config error, since another process may.
pub type Secret = std::result::Result<String, String>;

/// None when it is absent or blank. No error repeats the value.
pub fn secret(key: &str, value: &Value) -> Result<Option<Secret>> {
    let fix = "run the command through `openclaw mymem`, or also set it in config.json in MyMem's home";
    Ok(match value {
        Value::Null => None,
        Value::String(text) if text.trim().is_empty() => None,
        Value::String(text) => Some(expand(key, text)),
        _ if value["source"] == "env" => {
            Some(expand(key, &format!("${{{}}}", value["id"].as_str().unwrap_or_default())))
        }
        _ if value["withheld"] == true || value["source"].is_string() => {
            Some(Err(format!("{key} is held only by OpenClaw; {fix}")))
        }
        _ => return Err(Kind::Config.because(format!("config key {key} must be a string"))),
    })
}

fn expand(key: &str, text: &str) -> Secret {
    mymem_models::expand(key, text, &|name| std::env::var(name).ok())
}
