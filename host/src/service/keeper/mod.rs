//! Makes the automatic backups, and has every copy in the home follow an erase or a change of key.
//!
//! What is owed follows from the store's marks and the home's ledger, so any process finishes what a killed one began.

mod checks;
mod ledger;

use crate::capabilities;
use crate::capabilities::archive::Archive;
use crate::capabilities::store::backups::{self, Locked, Occasion};
use crate::capabilities::store::marks::Marks;
use crate::capabilities::store::{Location, Store, Traces};
use crate::config;
use crate::failure::{Kind, Result};
use crate::home::Home;
use ledger::Ledger;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;

/// Commands leave a new home alone for this long, since it is often a trial, or about to be filled by an import.
const FIRST_BACKUP: Duration = Duration::from_secs(3600);
/// Commands start a backup no more often than this, in case it keeps failing.
const RETRY: Duration = Duration::from_secs(60);

pub struct Keeper {
    pub location: Location,
    pub archive: Option<Archive>,
    home: Home,
    interval: Duration,
    /// 0 makes no backups.
    keep: usize,
}

/// When to back up.
#[derive(Clone, Copy, PartialEq)]
pub enum Urge {
    /// Only as part of an erase that has not reached the backups yet.
    Unfinished,
    WhenDue,
    Now,
}

impl Keeper {
    pub fn from_config(document: &Value, home: &Home) -> Result<Self> {
        let section = &document["backup"];
        if !(section.is_object() || section.is_null()) {
            return Err(Kind::Config.because(r#"config key backup must be an object, such as {"keep": 7}"#));
        }
        let hours = &section["everyHours"];
        let hours =
            if hours.is_null() { Some(24.0) } else { hours.as_f64().or_else(|| hours.as_str()?.trim().parse().ok()) };
        let wrong = || Kind::Config.because("config key backup.everyHours must be a number from 0.0001 to 8760");
        let hours = hours.filter(|hours| (0.0001..=8760.0).contains(hours)).ok_or_else(wrong)?;
        Ok(Self {
            location: Location::from_config(document, home)?,
            archive: Archive::from_config(document, home)?,
            home: home.clone(),
            interval: Duration::from_secs_f64(3600.0 * hours),
            keep: config::whole_number("backup.keep", &section["keep"], 0..=1000)?.unwrap_or(7) as usize,
        })
    }

    pub fn interval(&self) -> Duration {
        self.interval
    }

    /// Whether a command that ends now should start `mymem backup --due`.
    pub fn is_backup_owed(&self, marks: &Marks) -> bool {
        let (ledger, made) =
            (Ledger::read(&self.location, marks), self.home.path().metadata().and_then(|home| home.created()));
        let is_new = made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age < FIRST_BACKUP.min(self.interval)));
        (ledger.owes_anything(marks) || (!is_new && self.is_due(&ledger)))
            && self.location.backups.since_tried().is_none_or(|since| since >= RETRY.min(self.interval))
            && self.location.backups.note_try()
    }

    /// Does what is owed, and gives the backup if it made one.
    pub fn tend(&self, urge: Urge) -> Result<Option<PathBuf>> {
        let mut store = self.location.open_raw();
        let wants_backup = |ledger: &Ledger| urge == Urge::Now || (urge == Urge::WhenDue && self.is_due(ledger));
        let (marks, ledger) = self.survey(&mut *store)?;
        if !ledger.owes_anything(&marks) && (!wants_backup(&ledger) || store.is_empty()?) {
            return Ok(None);
        }
        let (backups, mut made) = (self.location.backups.lock(backups::PATIENCE)?, None);
        let (_, mut ledger) = self.survey(&mut *store)?;
        if wants_backup(&ledger) && !ledger.owes_clearing(&marks) {
            made = self.back_up(&backups, &mut *store, &mut ledger, urge == Urge::Now)?;
            ledger.write(&backups)?;
        }
        // A process that erased during that backup may have given up waiting for it.
        let (marks, mut ledger) = self.survey(&mut *store)?;
        if ledger.owes_clearing(&marks) {
            made = self.clear(&backups, &mut *store, &marks, &mut ledger)?;
        }
        if ledger.owes_wiping(&marks) {
            self.wipe(&backups, &mut *store, &marks, &mut ledger)?;
        }
        if ledger.owes_sealing(&marks) {
            self.follow_key(&backups, &mut *store)?;
        } else if ledger.owes_archive(&marks) {
            self.reseal_archive(&backups, &marks, &mut ledger)?;
        }
        Ok(made)
    }

    /// Finishes an erase or a change of key that was cut short, if it can.
    pub fn catch_up(&self) {
        self.tend(Urge::Unfinished).err().into_iter().for_each(crate::warn);
    }

    /// Removes what an erase has left, and names where its words may remain.
    pub fn after_erase(&self) -> Vec<String> {
        let (mut store, backups) = (self.location.open_raw(), self.location.backups.lock(backups::PATIENCE));
        let begun = backups.map_err(Into::into).and_then(|backups| Ok((backups, self.survey(&mut *store)?)));
        let later = |place: &str, failure| vec![format!("{place}, until MyMem tries again: {failure}")];
        let mut unreached = match begun {
            Err(failure) => later("the store's log and the automatic backups", failure),
            Ok((backups, (marks, mut ledger))) => {
                let cleared = self.clear(&backups, &mut *store, &marks, &mut ledger);
                let wiped = self.wipe(&backups, &mut *store, &marks, &mut ledger);
                let copies = cleared.map_or_else(|failure| later("the automatic backups", failure), |_| Vec::new());
                [copies, wiped.unwrap_or_else(|failure| later("the store's log and free space", failure))].concat()
            }
        };
        unreached.extend(self.beyond_reach(true));
        unreached
    }

    /// Has every copy follow the store's encryption, or its lack of it, and names what could not.
    pub(super) fn follow_key(&self, backups: &Locked, store: &mut dyn Store) -> Result<Vec<String>> {
        let (marks, mut ledger) = self.survey(store)?;
        let key = self.location.key_of(&marks)?;
        let unreached = super::encryption::reach_copies(&self.location, backups, store, key.as_ref())?;
        ledger.sealed = marks.encryption.as_ref().map(|mark| mark.version);
        ledger.write(backups)?;
        Ok([unreached, self.reseal_archive(backups, &marks, &mut ledger)?].concat())
    }

    fn reseal_archive(&self, backups: &Locked, marks: &Marks, ledger: &mut Ledger) -> Result<Vec<String>> {
        let unreached = self.archive.as_ref().map(Archive::reseal).transpose()?.unwrap_or_default();
        ledger.archive_sealed = marks.encryption.as_ref().map(|mark| mark.version);
        ledger.write(backups).map(|()| unreached)
    }

    /// Where else a user's memories may be. Some of those places are only ever `in_clear`.
    pub(super) fn beyond_reach(&self, in_clear: bool) -> Vec<String> {
        if !in_clear {
            return vec!["backups that you made yourself".into()];
        }
        let mut places = Vec::new();
        for (name, folder) in [("spool", self.home.spool()), ("prompts", self.home.prompts())] {
            let is_used = std::fs::read_dir(&folder).is_ok_and(|mut files| files.next().is_some());
            places.extend(is_used.then(|| format!("turns that wait in the home's {name}/")));
        }
        let former = Some(self.home.database()).filter(|file| self.location.file().is_none() && file.exists());
        places.extend(former.map(|_| "the home's memory.db, which is no longer in use".into()));
        places.push("backups and exports that you made yourself, and the assistant's own transcripts".into());
        places
    }

    fn survey(&self, store: &mut dyn Store) -> Result<(Marks, Ledger)> {
        let marks = Marks::read(store)?;
        let ledger = Ledger::read(&self.location, &marks);
        Ok((marks, ledger))
    }

    /// A clock that was set back is no reason to wait longer.
    fn is_due(&self, ledger: &Ledger) -> bool {
        let age = ledger.current_at.map(|at| Duration::from_millis(capabilities::now().abs_diff(at)));
        self.keep > 0 && age.is_none_or(|age| age >= self.interval)
    }

    /// A store that has not changed gets no further backup, which would only push out an older one.
    fn back_up(
        &self,
        backups: &Locked,
        store: &mut dyn Store,
        ledger: &mut Ledger,
        in_any_case: bool,
    ) -> Result<Option<PathBuf>> {
        let (present, older) = (store.changes(None, 0)?.next, backups.folder.made_for(Occasion::Schedule));
        let position = Some((present.generation, present.sequence));
        let is_wanted = in_any_case || position != ledger.position || older.is_empty();
        let made = if is_wanted { backups.save(store, Occasion::Schedule)? } else { None };
        (ledger.position, ledger.current_at) = (position, Some(capabilities::now()));
        if made.is_some() && self.keep > 0 {
            let mut surplus = older.iter().rev().skip(self.keep - 1).filter(|path| made.as_ref() != Some(path));
            surplus.try_for_each(|path| backups.remove(path))?;
        }
        Ok(made)
    }

    /// The fresh backup comes first, so that there is never none.
    fn clear(
        &self,
        backups: &Locked,
        store: &mut dyn Store,
        marks: &Marks,
        ledger: &mut Ledger,
    ) -> Result<Option<PathBuf>> {
        let is_wanted = self.keep > 0 || !backups.folder.copies().is_empty();
        let made = if is_wanted { self.back_up(backups, store, ledger, true)? } else { None };
        let mut older = backups.folder.copies().into_iter().filter(|(_, path)| made.as_ref() != Some(path));
        older.try_for_each(|(_, path)| backups.remove(&path))?;
        ledger.cleared.clone_from(&marks.erased);
        ledger.write(backups).map(|()| made)
    }

    fn wipe(&self, backups: &Locked, store: &mut dyn Store, marks: &Marks, ledger: &mut Ledger) -> Result<Vec<String>> {
        let unreached = store.wipe_traces(Traces::Erased)?;
        ledger.wiped.clone_from(&marks.erased);
        ledger.write(backups).map(|()| unreached)
    }
}
