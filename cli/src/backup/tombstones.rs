//! Carries erases into backups. The host copies tombstones unread, and the component applies them.

use crate::component;
use crate::failure::{Kind, Result};
use mymem_host::RecordStore;
use mymem_host::bindings::store::{Entry, Value, Write};
use mymem_host::{Error, Fault, Memory};
use mymem_storage::Location;
use mymem_storage::backup::Overlay;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

/// See `apply-tombstones` in `wit/memory.wit`.
const PREFIX: &str = "tombstone/";
/// Records for one read, and for one call.
const PAGE: usize = 128;

/// `tombstones-applied` in `wit/types.wit`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    pub memories: u64,
    pub is_changed: bool,
}

/// Records whose keys share a prefix, decrypted, by key.
#[derive(Default)]
pub struct RecordSet(BTreeMap<String, String>);

impl RecordSet {
    /// Adds those of a store or a backup. It leaves out damaged ones, which are not text.
    pub fn gather(&mut self, location: &Location, prefix: &str) -> Result<()> {
        let mut store = location.open();
        let mut start = prefix.to_owned();
        loop {
            let page = store.scan(start, format!("{prefix}~"), PAGE as u32)?;
            let Some(last) = page.last() else { return Ok(()) };
            start = format!("{} ", last.key);
            for Entry { key, value, .. } in page {
                if let Value::Text(text) = value {
                    self.0.insert(key, text);
                }
            }
        }
    }

    fn missing_from(&self, backup: &Overlay) -> Vec<(&String, &String)> {
        self.0.iter().filter(|(key, _)| !backup.has(key)).collect()
    }

    /// Writes those that a backup lacks, as they are.
    pub fn add_to(&self, location: &Location, backup: &Overlay) -> std::result::Result<(), Fault> {
        let write =
            |(key, text): (&String, &String)| Write { key: key.clone(), value: Some(Value::Text(text.clone())) };
        let writes = self.missing_from(backup).into_iter().map(write).collect();
        location.of_backup(backup).open().commit(Vec::new(), writes, false)
    }
}

/// Applies tombstones on an instance of its own, so that no call waits for it.
pub struct Eraser<'a> {
    location: &'a Location,
    component: Option<&'a Path>,
    tombstones: RecordSet,
    /// None until a backup needs it, so that a plain restore works without the component.
    memory: Option<Memory<Location>>,
}

impl<'a> Eraser<'a> {
    pub fn new(location: &'a Location, component: Option<&'a Path>) -> Self {
        Self { location, component, tombstones: RecordSet::default(), memory: None }
    }

    /// Takes in the tombstones of a store or a backup.
    pub fn gather(&mut self, source: &Location) -> Result<()> {
        self.tombstones.gather(source, PREFIX)
    }

    /// Loads the component, unless that is done.
    pub fn start(&mut self) -> Result<&Memory<Location>> {
        let memory = match self.memory.take() {
            Some(memory) => memory,
            None => component::load(self.component, self.location.clone())?.memory,
        };
        Ok(self.memory.insert(memory))
    }

    /// None if the backup has every tombstone already.
    pub fn apply(&mut self, backup: &Overlay) -> Result<Option<Applied>> {
        let missing = self.tombstones.missing_from(backup);
        let pages: Vec<serde_json::Value> =
            missing.chunks(PAGE).map(|page| page.iter().map(|(_, text)| text.as_str()).collect()).collect();
        if pages.is_empty() {
            return Ok(None);
        }
        let location = self.location.of_backup(backup);
        let memory = self.start()?;
        memory.switch_store(location);
        let mut total = Applied::default();
        for page in &pages {
            let applied = apply_page(memory, page)?;
            total.memories += applied.memories;
            total.is_changed |= applied.is_changed;
        }
        Ok(Some(total))
    }
}

fn repair(memory: &Memory<Location>) -> Result<()> {
    let mut after = serde_json::Value::Null;
    loop {
        after = memory.call_json("examine", vec![json!({"after": after, "repair": true})])?.value["next"].take();
        if after.is_null() {
            return Ok(());
        }
    }
}

fn apply_page(memory: &Memory<Location>, page: &serde_json::Value) -> Result<Applied> {
    let apply = || memory.call_json("apply-tombstones", vec![page.clone()]);
    let reply = match apply() {
        // The backup of a store with damaged records takes no write until it is repaired.
        Err(Error::Fault(Fault::Storage(_))) => {
            repair(memory)?;
            apply()?
        }
        outcome => outcome?,
    };
    Applied::deserialize(reply.value).map_err(|error| Kind::Failed.because(error))
}
