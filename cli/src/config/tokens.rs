//! `serve.tokens`: who may call `mymem serve`, and as which agent.

use mymem_config::server::{self, Serve};
use mymem_config::{Error, Resolved, process_environment};

const MIN_CHARACTERS: usize = 16;

#[derive(Debug, Clone)]
pub struct Token {
    pub name: String,
    pub agent: String,
    pub is_read_only: bool,
    /// The token's SHA-256 in hex, or why this process cannot know it.
    pub digest: Resolved<String>,
}

pub fn tokens(section: &Serve) -> Result<Vec<Token>, Error> {
    let mut tokens: Vec<Token> = Vec::new();
    for (name, entry) in section.token_entries()? {
        let token = token(name, entry)?;
        if let Some(twin) = tokens.iter().find(|earlier| token.digest.is_ok() && earlier.digest == token.digest) {
            return Err(Error::new("serve.tokens", format!("gives {} and {name} the same token", twin.name)));
        }
        tokens.push(token);
    }
    Ok(tokens)
}

fn token(name: &str, entry: server::Token) -> Result<Token, Error> {
    let key = format!("serve.tokens.{name}");
    let digest = digest(&key, &entry)?;
    let agent =
        entry.agent.ok_or_else(|| Error::new(&format!("{key}.agent"), "must name the agent that it calls as"))?;
    Ok(Token { name: name.to_owned(), agent, is_read_only: entry.read_only, digest })
}

fn digest(key: &str, entry: &server::Token) -> Result<Resolved<String>, Error> {
    let token_key = format!("{key}.token");
    let token = entry.token.as_ref().map(|token| token.resolve(&token_key, &process_environment));
    let is_token = |text: &str| text.len() >= MIN_CHARACTERS && text.bytes().all(|byte| byte.is_ascii_graphic());
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match (token, &entry.sha256) {
        (Some(Ok(token)), None) if !is_token(&token) => {
            Err(Error::must_be(&token_key, format!("{MIN_CHARACTERS} or more ASCII characters, with no space")))
        }
        (Some(token), None) => Ok(token.map(|token| crate::encoding::sha256(token.as_bytes()))),
        (None, Some(digest)) if is_digest(digest) => Ok(Ok(digest.to_lowercase())),
        _ => Err(Error::new(key, "must have either a token, or its sha256 as 64 hex digits")),
    }
}
