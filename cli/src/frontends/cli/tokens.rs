//! `mymem token`: edits `serve.tokens` in the config, which keeps only each token's hash.

use super::Context;
use crate::config;
use crate::failure::{Kind, Result};
use crate::frontends::http;
use serde_json::{Value, json};

#[derive(clap::Subcommand)]
pub enum Tokens {
    /// Make a token, and print it this once
    Add {
        /// The agent that it calls as
        #[arg(value_name = "AGENT")]
        calls_as: String,
        /// What to list and revoke it by [default: the agent]
        #[arg(long)]
        name: Option<String>,
        /// Set the scopes of that agent, everywhere; repeat for more [default: global and its own]
        #[arg(long)]
        scope: Vec<String>,
        /// Allow only the tools that change nothing
        #[arg(long)]
        read_only: bool,
    },
    /// List the tokens, by name
    List,
    /// Make a token useless, in running servers too
    Revoke {
        /// As `mymem token list` shows it
        name: String,
    },
}

impl Tokens {
    pub fn run(self, context: &Context) -> Result<()> {
        let sources = &context.service.sources;
        let settings = context.service.settings()?;
        let known = &settings.tokens;
        match self {
            Self::Add { calls_as, name, scope, read_only } => {
                let token = format!("mymem_{}", http::new_token()?);
                let name = name.unwrap_or(calls_as.clone());
                if [&calls_as, &name].into_iter().chain(&scope).any(|word| !is_plain(word)) {
                    return Err(Kind::Invalid.because(
                        "an agent, a name or a scope must be 1 to 200 characters, with no space at either end",
                    ));
                }
                sources.edit(|own| {
                    if known.iter().any(|token| token.name == name) || !own["serve"]["tokens"][&name].is_null() {
                        return Err(
                            Kind::Failed.because(format!("there is already a token {name}; revoke it, or pass --name"))
                        );
                    }
                    let digest = crate::encoding::sha256(token.as_bytes());
                    own["serve"]["tokens"][&name] = json!({"agent": calls_as, "sha256": digest, "readOnly": read_only});
                    if !scope.is_empty() {
                        own["scopes"]["agentAccess"][&calls_as] = json!(scope);
                    }
                    Ok(())
                })?;
                context.print(&json!({"name": name, "agent": calls_as, "token": token}), &token);
            }
            Self::List => {
                let mut rows = Vec::new();
                let mut lines = Vec::new();
                for config::Token { name, agent, is_read_only, digest } in known {
                    let scopes = &settings.document["scopes"]["agentAccess"][agent];
                    let problem = digest.clone().err();
                    let notes = [
                        (!scopes.is_null()).then(|| scopes.to_string()),
                        is_read_only.then(|| "read-only".into()),
                        problem.clone(),
                    ];
                    let notes: String = notes.into_iter().flatten().map(|note| format!(", {note}")).collect();
                    lines.push(format!("{name}: agent {agent}{notes}"));
                    rows.push(json!({"name": name, "agent": agent, "scopes": scopes, "readOnly": is_read_only, "problem": problem}));
                }
                context.print(
                    &json!({"tokens": rows}),
                    &if lines.is_empty() { "No tokens.".into() } else { lines.join("\n") },
                );
            }
            Self::Revoke { name } => {
                sources.edit(|own| {
                    let entries = own.pointer_mut("/serve/tokens").and_then(Value::as_object_mut);
                    let missing = || Kind::Failed.because(format!("{} has no token {name}", sources.path().display()));
                    entries.and_then(|entries| entries.shift_remove(&name)).map(drop).ok_or_else(missing)
                })?;
                context.print(&json!({"revoked": name}), &format!("Revoked {name}."));
            }
        }
        Ok(())
    }
}

fn is_plain(word: &str) -> bool {
    (1..=200).contains(&word.chars().count()) && word == word.trim() && !word.contains(char::is_control)
}
