//! Brings the objects that were written earlier to the store's present key.

use super::Archive;
use crate::encryption::Key;
use crate::metadata::Metadata;
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::Value;
use mymem_host::is_object_name;
use std::time::Instant;

impl Archive {
    /// Names the objects that it cannot open. Doing it twice is harmless.
    pub fn reseal(&self) -> Result<Vec<String>, Fault> {
        let key = self.store.key_of(&Metadata::read(&mut *self.store.open_raw())?)?;
        let mut unreached = Vec::new();
        let failed = |cause| self.failed(cause);
        let deadline = || Instant::now() + self.timeout;
        for folder in self.own_folders()? {
            for name in self.objects.list(&format!("{folder}/"), deadline()).map_err(failed)? {
                let content =
                    if is_object_name(&name) { self.objects.get(&name, deadline()).map_err(failed)? } else { None };
                let Some(content) = content.filter(|content| Key::id_on(content) != key.as_ref().map(Key::id)) else {
                    continue;
                };
                let content = match (self.store.unseal(&name, content), &key) {
                    (Ok(plain), Some(key)) => key.seal(&name, plain)?,
                    (Ok(plain), None) => plain,
                    (Err(_), _) => {
                        unreached.push(format!("{name} in the archive, which is damaged or needs another key"));
                        continue;
                    }
                };
                self.objects.put(&name, &content, deadline()).map_err(failed)?;
            }
        }
        Ok(unreached)
    }

    /// Stores may share an archive, so the host reads this one thing from the component's records.
    fn own_folders(&self) -> Result<Vec<String>, Fault> {
        let name = |value: Value| {
            let Value::Text(json) = value else { return None };
            Some(serde_json::from_str::<serde_json::Value>(&json).ok()?["name"].as_str()?.to_owned())
        };
        let records = self.store.open().scan("archive/".into(), "archive/~".into(), u32::MAX)?;
        Ok(records.into_iter().filter_map(|entry| name(entry.value)).filter(|name| is_object_name(name)).collect())
    }
}
