//! `store.json` in the home: which store the home has in each location, so that the loss of one is noticed.

use crate::backup::unwritable;
use mymem_host::Fault;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

const VERSION: u32 = 1;

#[derive(Clone, PartialEq)]
pub struct Registry(pub PathBuf);

/// What the home knows of one store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    /// The same as in the store's identity record.
    pub id: String,
    /// The id of its key, if it is encrypted.
    pub key: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    version: u32,
    #[serde(default)]
    stores: BTreeMap<String, Registration>,
}

impl Registry {
    pub fn get(&self, location: &str) -> Result<Option<Registration>, Fault> {
        Ok(self.read()?.stores.remove(location))
    }

    pub fn set(&self, location: &str, registration: Registration) -> Result<(), Fault> {
        let mut content = Content { version: VERSION, ..self.read()? };
        content.stores.insert(location.to_owned(), registration);
        let written = mymem_files::write_private(&self.0, format!("{}\n", serde_json::json!(content)).as_bytes());
        written.map_err(|error| unwritable(&self.0.display().to_string(), error))?;
        mymem_files::sync_parent_folder(&self.0);
        Ok(())
    }

    /// One that is missing or damaged counts as empty. The backups then show that the home has had a store.
    fn read(&self) -> Result<Content, Fault> {
        let content: Content = serde_json::from_slice(&std::fs::read(&self.0).unwrap_or_default()).unwrap_or_default();
        if content.version > VERSION {
            let name = self.0.display();
            return Err(Fault::Storage(format!(
                "{name} was written by a newer MyMem. Upgrade MyMem. Nothing was changed"
            )));
        }
        Ok(content)
    }
}
