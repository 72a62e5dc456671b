//! Which store the config names, and with which key.

use super::{secret, whole_number};
use crate::failure::{Kind, Result};
use crate::home::Home;
use mymem_storage::encryption::{Key, KeySource, Keyring};
use mymem_storage::{Backend, Location, PostgresAddress};
use serde_json::Value;
use std::time::Duration;

const DEFAULT_TIMEOUT_MS: u64 = 10_000;
/// A commit may wait twice, and must still fit in one entry into the component.
const TIMEOUTS_MS: std::ops::RangeInclusive<u64> = 100..=14_000;

pub fn location(document: &Value, home: &Home) -> Result<Location> {
    let backend = backend(&document["storage"], home)?;
    let keyring = Keyring::new(key_source(&document["encryption"], home)?);
    Ok(Location::new(backend, keyring, home.backups(), home.registry()))
}

fn backend(section: &Value, home: &Home) -> Result<Backend> {
    if !(section.is_object() || section.is_null()) || section["withheld"] == true {
        return Err(Kind::Config.because(r#"config key storage must be an object, such as {"url": "postgres://…"}"#));
    }
    let timeout = whole_number("storage.timeoutMs", &section["timeoutMs"], TIMEOUTS_MS)?;
    Ok(match secret("storage.url", &section["url"])? {
        None => Backend::Sqlite(home.database()),
        Some(Err(reason)) => Backend::Unknown(reason),
        Some(Ok(url)) => Backend::Postgres(Box::new(
            PostgresAddress::parse(&url, Duration::from_millis(timeout.unwrap_or(DEFAULT_TIMEOUT_MS)))
                .map_err(|cause| Kind::Config.because(format!("config key storage.url {cause}")))?,
        )),
    })
}

fn key_source(section: &Value, home: &Home) -> Result<Option<KeySource>> {
    let wrong = |rule: &str| Err(Kind::Config.because(format!("config key encryption{rule}")));
    if !(section.is_object() || section.is_null()) {
        return wrong(" must be an object that names a key; `mymem encrypt` turns encryption on with no config");
    }
    let file = match &section["keyFile"] {
        Value::Null => None,
        Value::String(path) if Key::parse(path).is_none() => Some(path.trim()).filter(|path| !path.is_empty()),
        _ => return wrong(".keyFile must be the path of a file"),
    };
    Ok(match (secret("encryption.key", &section["key"])?, file) {
        (Some(_), Some(_)) => return wrong(".key cannot be set together with encryption.keyFile"),
        (Some(secret), None) => Some(KeySource::Text(secret)),
        (None, file) => file.map(|path| match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, user)) => KeySource::File(user.join(rest)),
            None => KeySource::File(home.path().join(path)),
        }),
    })
}
