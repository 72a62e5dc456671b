//! Sees to it that an encrypted home has a public key, so that no turn waits in it in clear.

use super::Service;
use crate::failure::Result;
use crate::{config, spool};
use mymem_storage::Location;
use mymem_storage::metadata::Metadata;
use serde_json::Value;
use std::path::Path;

impl Service {
    /// Gives an encrypted home its public key if it lacks it, and seals what waits. It never turns sealing off, since
    /// a store that has gone missing also names no key.
    pub fn publish_key(&self) -> Result<()> {
        let home = &self.sources.home;
        let location = config::location(&self.sources.read()?, home)?;
        let metadata = match self.metadata() {
            Some(metadata) => metadata,
            _ if location.file().is_some_and(|file| !file.exists()) => Metadata::default(),
            _ => Metadata::read(&mut *location.open_raw())?,
        };
        let published = spool::published_key_id(home);
        let key = match (metadata.key_id()?, location.keyring.configured()) {
            (Some(id), _) if published.as_ref() == Some(&id) => return Ok(()),
            (Some(id), _) => location.keyring.find(&id, &location)?,
            // A new store is encrypted from its first write.
            (None, Some(key)) if published.is_none() && is_new(&location)? => key?,
            (None, _) => return Ok(()),
        };
        spool::follow_key(home, &location, Some(&key)).map(drop)
    }

    /// Keeps a turn in a file. A home that may be encrypted gets nothing in clear.
    pub fn spool_turn(&self, path: &Path, content: &Value) -> Result<()> {
        let home = &self.sources.home;
        if let Err(failure) = self.publish_key()
            && spool::published_key_id(home).is_none()
            && self.may_be_encrypted()
        {
            return Err(failure);
        }
        spool::write(home, path, content)
    }

    /// As far as can be told while the config, the store or the key is out of reach.
    fn may_be_encrypted(&self) -> bool {
        let home = &self.sources.home;
        let location = self.sources.read().and_then(|document| config::location(&document, home));
        let names_key = |location: Location| {
            let is_marked =
                || Metadata::read(&mut *location.open_raw()).is_ok_and(|metadata| metadata.encryption.is_some());
            location.keyring.configured().is_some() || is_marked()
        };
        spool::has_public_key_file(home) || location.is_ok_and(names_key)
    }
}

fn is_new(location: &Location) -> Result<bool> {
    Ok(location.file().is_some_and(|file| !file.exists()) || location.open_raw().is_empty()?)
}
