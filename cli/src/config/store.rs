//! Which store the config names, and with which key.

use crate::failure::Result;
use crate::home::Home;
use mymem_config::storage::{Encryption, Store, StoreConfig};
use mymem_config::{Error, process_environment};
use mymem_storage::encryption::{Key, KeySource, Keyring};
use mymem_storage::{Backend, Location, PostgresAddress};
use serde_json::Value;
use std::time::Duration;

pub fn location(document: &Value, home: &Home) -> Result<Location> {
    let config = StoreConfig::read(document)?;
    let backend = backend(&config.storage, home)?;
    let keyring = Keyring::new(key_source(&config.encryption, home)?);
    Ok(Location::new(backend, keyring, home.backups(), home.registry()))
}

fn backend(section: &Store, home: &Home) -> Result<Backend> {
    let Some(url) = &section.url else { return Ok(Backend::Sqlite(home.database())) };
    let url = match url.resolve("storage.url", &process_environment) {
        Ok(url) => url,
        Err(reason) => return Ok(Backend::Unknown(reason)),
    };
    let timeout = Duration::from_millis(section.timeout_ms.into());
    let address = PostgresAddress::parse(&url, timeout).map_err(|problem| Error::new("storage.url", problem))?;
    Ok(Backend::Postgres(Box::new(address)))
}

fn key_source(section: &Encryption, home: &Home) -> Result<Option<KeySource>> {
    match (&section.key, &section.key_file) {
        // A key in place of a path would be shown in errors.
        (_, Some(path)) if Key::parse(path).is_some() => {
            Err(Error::must_be("encryption.keyFile", "the path of a file").into())
        }
        (Some(_), Some(_)) => {
            Err(Error::new("encryption.key", "cannot be set together with encryption.keyFile").into())
        }
        (Some(key), None) => Ok(Some(KeySource::Text(key.resolve("encryption.key", &process_environment)))),
        (None, Some(path)) => Ok(Some(KeySource::File(match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, user_home)) => user_home.join(rest),
            None => home.path().join(path),
        }))),
        (None, None) => Ok(None),
    }
}
