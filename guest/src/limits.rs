//! The stated limits on input, and the checks that refuse what is past them.

use crate::api::{Fault, Result};
use crate::limits;
use mymem_messages as messages;

pub const TEXT_CHARS: usize = 32_000;
pub const QUERY_CHARS: usize = 8_000;
pub const SUMMARY_CHARS: usize = 240;
/// For a tag, an entity, a scope or an agent.
pub const NAME_CHARS: usize = 200;
/// For a session, a sender, a chat or a channel, which a host names.
pub const ID_CHARS: usize = 512;
pub const TAGS: usize = 20;
pub const ENTITIES: usize = 50;
/// Explicit links on one memory.
pub const LINKS: usize = 64;

/// The text, trimmed, unless it is empty or too long.
pub fn text<'a>(name: &str, text: &'a str, most: usize) -> Result<&'a str> {
    let text = text.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    if text.is_empty() {
        return Err(Fault::Invalid(messages::argument_empty(name)));
    }
    length(name, text, most).map(|()| text)
}

pub fn length(name: &str, text: &str, most: usize) -> Result<()> {
    if text.len() > most && text.chars().nth(most).is_some() {
        return Err(Fault::Invalid(messages::argument_too_long(name, most)));
    }
    Ok(())
}

/// The names, trimmed, without blanks and repeats.
pub fn names(name: &str, names: &[String], most: usize) -> Result<Vec<String>> {
    if names.len() > most {
        return Err(Fault::Invalid(format!("{name} has {} items; the limit is {most}", names.len())));
    }
    let mut kept: Vec<String> = Vec::new();
    for item in names.iter().filter(|item| !item.trim().is_empty()) {
        let item = text(&format!("an item of {name}"), item, NAME_CHARS)?;
        if !kept.iter().any(|earlier| earlier.to_lowercase() == item.to_lowercase()) {
            kept.push(item.to_owned());
        }
    }
    Ok(kept)
}

pub fn fraction(name: &str, value: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(Fault::Invalid(format!("{name} must be from 0 to 1, not {value}")))
    }
}

pub fn count(name: &str, value: Option<u32>, default: u32, most: u32) -> Result<usize> {
    match value.unwrap_or(default) {
        value if (1..=most).contains(&value) => Ok(value as usize),
        value => Err(Fault::Invalid(format!("{name} must be from 1 to {most}, not {value}"))),
    }
}

/// A scope's name may hold any printable character.
pub fn check_scope(scope: &str) -> Result<&str> {
    let scope = limits::text("scope", scope, 2 * NAME_CHARS)?;
    if scope.contains(char::is_control) {
        return Err(Fault::Invalid(format!("scope {scope:?} holds a control character")));
    }
    Ok(scope)
}
