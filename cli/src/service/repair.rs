//! Finding damage, and `doctor --repair`. Only the command line offers the latter.

use super::Service;
use super::mistakes::Mistake;
use crate::check::{Check, Status};
use crate::failure::{Kind, Result};
use mymem_messages as messages;
use mymem_storage::backup::{LOCK_TIMEOUT, Reason};
use mymem_storage::{FileReplacement, Location, Salvage, loss, metadata};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How many keys or ids a message names.
const NAMED: usize = 5;

/// `flaw` in `wit/`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Flaw {
    pub key: String,
    pub cause: String,
    pub is_derived: bool,
}

/// `examination` in `wit/`.
#[derive(Default, Deserialize)]
struct Examination {
    records: u64,
    flaws: Vec<Flaw>,
    aside: Vec<String>,
    next: Option<String>,
}

#[derive(Serialize)]
pub struct Repaired {
    /// If the SQLite file itself was damaged.
    pub salvaged: Option<Salvaged>,
    /// Of the records, before they were changed.
    pub backup: Option<PathBuf>,
    pub flaws: Vec<Flaw>,
    /// What the rules of MyMem 1.0 had done, and is now taken back.
    pub mistakes: Vec<Mistake>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Salvaged {
    /// Where the damaged file now is.
    pub file: PathBuf,
    pub records: u64,
    pub has_gaps: bool,
}

impl Service {
    /// The indexes are then gone, and `maintain` saves them again.
    pub fn repair(&self) -> Result<Repaired> {
        let scheduler = self.scheduler()?;
        let location = &scheduler.location;
        let mut store = scheduler.location.open_raw();
        let salvaged = match (store.verify(), location.file()) {
            (Err(_), Some(path)) if store.is_damaged() => {
                store = location.open_raw();
                Some(salvage(location, path)?)
            }
            (outcome, _) => outcome.map(|_| None)?,
        };
        let backup = location.backups.lock(LOCK_TIMEOUT)?.save(&mut *store, Reason::Repair)?;
        let flaws = self.examine(true)?.flaws;
        Ok(Repaired { salvaged, backup, flaws, mistakes: self.review_mistakes(true)? })
    }

    /// Reads every record, a page a call, so that other calls come in between.
    fn examine(&self, repair: bool) -> Result<Examination> {
        let mut all = Examination::default();
        let mut flaws = BTreeMap::new();
        loop {
            let request = json!({"after": all.next, "repair": repair});
            let page = self.call_export("examine", request)?;
            let page = Examination::deserialize(page).map_err(|error| Kind::Failed.because(error))?;
            all.records += page.records;
            all.aside.extend(page.aside);
            // A head is looked at with each page of its place.
            flaws.extend(page.flaws.into_iter().map(|flaw| (flaw.key.clone(), flaw)));
            all.next = page.next;
            if all.next.is_none() {
                return Ok(Examination { flaws: flaws.into_values().collect(), ..all });
            }
        }
    }

    pub fn check_records(&self) -> Result<Check> {
        let Examination { records, flaws, aside, .. } = self.examine(false)?;
        Ok(if !flaws.is_empty() {
            let is_harmless = flaws.iter().all(|flaw| flaw.is_derived && !flaw.key.starts_with("head/"));
            let named = some_of(flaws.iter().map(|flaw| format!("{} ({})", flaw.key, flaw.cause)).collect());
            let status = if is_harmless { Status::Warn } else { Status::Fail };
            Check::trouble(
                "records",
                status,
                messages::records_damaged(flaws.len(), records, named),
                messages::run_command("mymem doctor --repair"),
            )
        } else if !aside.is_empty() {
            let message = format!("all can be read, but for {} set aside as damaged: {}", aside.len(), some_of(aside));
            let fix = "docs/backup.md shows how to read them; `mymem forget ID --hard` erases one";
            Check::trouble("records", Status::Warn, message, fix)
        } else {
            Check::ok("records", messages::records_readable(records))
        })
    }
}

fn some_of(names: Vec<String>) -> String {
    names[..names.len().min(NAMED)].join(", ") + if names.len() > NAMED { ", …" } else { "" }
}

fn salvage(location: &Location, path: &Path) -> Result<Salvaged> {
    let backups = location.backups.lock(LOCK_TIMEOUT)?;
    let replacement = FileReplacement::begin(path)?;
    let mut readable = Salvage::of(path);
    let Some(first) = readable.next() else {
        return Err(Kind::Storage.because(format!(
            "nothing in {location} can be read, and it was left as it is. You can {}, or run `mymem start-afresh`",
            loss::restore_advice(location)
        )));
    };
    // The identity record may be among the records that are lost.
    let identity = location.registration()?.map(|registered| Ok(metadata::identity(&registered.id)));
    let added = u64::from(identity.is_some());
    let file = backups.path_for(Reason::Damage)?;
    let written = replacement.replace(&mut [first].into_iter().chain(readable.by_ref()).chain(identity), &file)?;
    Ok(Salvaged { file, records: written - added, has_gaps: readable.has_gaps })
}
