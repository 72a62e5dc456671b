//! `serve.tokens`: who may call `mymem serve`, and as which agent.

use super::secret;
use crate::failure::{Kind, Result};
use serde_json::Value;

const FIELDS: [&str; 4] = ["agent", "token", "sha256", "readOnly"];
const FEWEST_CHARACTERS: usize = 16;

#[derive(Debug, Clone)]
pub struct Token {
    pub name: String,
    pub agent: String,
    pub is_read_only: bool,
    /// The token's SHA-256 in hex, or why this process cannot know it.
    pub digest: std::result::Result<String, String>,
}

pub fn tokens(document: &Value) -> Result<Vec<Token>> {
    let wrong = || {
        Kind::Config.because(
            r#"config key serve.tokens must be an object, such as {"ana": {"agent": "ana", "token": "${ANA_TOKEN}"}}"#,
        )
    };
    let tokens: Vec<Token> = match (&document["serve"], &document["serve"]["tokens"]) {
        (Value::Null | Value::Object(_), Value::Null) => Vec::new(),
        (_, Value::Object(entries)) => {
            // The gateway's copy of its config has only a mark here, and lets nobody in.
            let entries = entries.iter().filter(|(name, entry)| !(*name == "withheld" && **entry == true));
            entries
                .map(|(name, entry)| if entry.is_object() { token(name, entry) } else { Err(wrong()) })
                .collect::<Result<_>>()?
        }
        _ => return Err(wrong()),
    };
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.digest.is_ok()) {
        if let Some(twin) = tokens[..index].iter().find(|earlier| earlier.digest == token.digest) {
            return Err(Kind::Config
                .because(format!("config key serve.tokens gives {} and {} the same token", twin.name, token.name)));
        }
    }
    Ok(tokens)
}

fn token(name: &str, entry: &Value) -> Result<Token> {
    let key = format!("serve.tokens.{name}");
    let wrong = |predicate: &str| Kind::Config.because(format!("config key {key}{predicate}"));
    // A mistyped restriction must not leave a token with more rights than was meant.
    if let Some((unknown, _)) =
        entry.as_object().into_iter().flatten().find(|(field, _)| !FIELDS.contains(&field.as_str()))
    {
        return Err(wrong(&format!(
            " has no field {unknown}; there are {}. scopes.agentAccess sets an agent's scopes",
            FIELDS.join(", ")
        )));
    }
    let agent = entry["agent"].as_str().map(str::trim).filter(|agent| !agent.is_empty());
    let is_read_only = if entry["readOnly"].is_null() { Some(false) } else { entry["readOnly"].as_bool() };
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digest = match (secret(&format!("{key}.token"), &entry["token"])?, entry["sha256"].as_str().map(str::trim)) {
        (Some(Ok(token)), None)
            if token.len() < FEWEST_CHARACTERS || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            return Err(wrong(&format!(".token must be {FEWEST_CHARACTERS} or more ASCII characters, with no space")));
        }
        (Some(token), None) => token.map(|token| crate::encoding::sha256(token.as_bytes())),
        (None, Some(digest)) if is_digest(digest) => Ok(digest.to_lowercase()),
        _ => return Err(wrong(" must have either a token, or its sha256 as 64 hex digits")),
    };
    Ok(Token {
        name: name.to_owned(),
        agent: agent.ok_or_else(|| wrong(".agent must name the agent that it calls as"))?.to_owned(),
        is_read_only: is_read_only.ok_or_else(|| wrong(".readOnly must be true or false"))?,
        digest,
    })
}
