//! Makes the automatic backups, and has every copy in the home follow an erase or a change of key.
//!
//! The pending work follows from the store's metadata and the home's ledger, so any process finishes what a killed one began.

use super::ledger::Ledger;
use super::tombstones::Eraser;
use crate::config::{self, BackupPolicy};
use crate::failure::Result;
use crate::home::Home;
use mymem_messages as messages;
use mymem_storage::archive::Archive;
use mymem_storage::backup::{LOCK_TIMEOUT, LockedFolder, Reason};
use mymem_storage::metadata::Metadata;
use mymem_storage::{Location, Store};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;

/// Commands leave a new home alone for this long, since it is often a trial, or about to be filled by an import.
const FIRST_BACKUP: Duration = Duration::from_secs(3600);
/// Commands start a backup no more often than this, in case it keeps failing.
pub(super) const RETRY: Duration = Duration::from_secs(60);

pub struct Scheduler {
    pub location: Location,
    pub archive: Option<Archive>,
    home: Home,
    /// Runs in place of the embedded component.
    component: Option<PathBuf>,
    pub(super) policy: BackupPolicy,
}

/// When to back up.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    WhenDue,
    Now,
}

impl Scheduler {
    pub fn from_config(document: &Value, home: &Home, component: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            policy: config::backup_policy(document)?,
            location: config::location(document, home)?,
            archive: config::archive(document, home)?,
            home: home.clone(),
            component,
        })
    }

    pub fn interval(&self) -> Duration {
        self.policy.interval
    }

    /// Whether a command that ends now should start `mymem backup --due`.
    pub fn should_start_backup(&self, metadata: &Metadata) -> bool {
        let ledger = Ledger::read(&self.location, metadata);
        let made = self.home.path().metadata().and_then(|home| home.created());
        let is_new =
            made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age < FIRST_BACKUP.min(self.policy.interval)));
        (ledger.has_pending_work(metadata) || (!is_new && self.is_due(&ledger)))
            && self.location.backups.since_last_attempt().is_none_or(|since| since >= RETRY.min(self.policy.interval))
            && self.location.backups.record_attempt()
    }

    /// Gives the backup if it made one.
    pub fn back_up(&self, trigger: Trigger) -> Result<Option<PathBuf>> {
        let mut store = self.location.open_raw();
        let is_wanted = |ledger: &Ledger| trigger == Trigger::Now || self.is_due(ledger);
        if !is_wanted(&self.read_state(&mut *store)?.1) || store.is_empty()? {
            return Ok(None);
        }
        let backups = self.location.backups.lock(LOCK_TIMEOUT)?;
        // Another process may have made it while this one waited.
        let (metadata, mut ledger) = self.read_state(&mut *store)?;
        if !is_wanted(&ledger) {
            return Ok(None);
        }
        let present = store.changes(None, 0)?.next;
        let position = Some((present.generation, present.sequence));
        let older = backups.rotation(metadata.store_id())?;
        // A store that has not changed gets no further backup, which would only push out an older one.
        let is_needed = trigger == Trigger::Now || position != ledger.position || older.is_empty();
        let made = if is_needed { backups.save(&mut *store, Reason::Schedule)? } else { None };
        if made.is_some() && self.policy.keep > 0 {
            let mut surplus = older.iter().rev().skip(self.policy.keep - 1).filter(|path| made.as_ref() != Some(path));
            surplus.try_for_each(|path| backups.remove(path))?;
        }
        ledger.position = position;
        ledger.current_at = Some(mymem_host::unix_time_ms());
        ledger.write(&backups).map(|()| made)
    }

    /// Finishes an erase or a change of key. A step that fails does not hold up the others.
    pub fn run_pending(&self, lock_timeout: Duration) -> Result<()> {
        let mut store = self.location.open_raw();
        let (metadata, ledger) = self.read_state(&mut *store)?;
        if !ledger.has_pending_work(&metadata) {
            return Ok(());
        }
        let backups = self.location.backups.lock(lock_timeout)?;
        let (metadata, mut ledger) = self.read_state(&mut *store)?;
        let mut outcomes = Vec::new();
        if ledger.needs_clearing(&metadata) {
            outcomes.push(self.clear(&backups, &metadata, &mut ledger));
        }
        if ledger.needs_wiping(&metadata) {
            outcomes.push(self.wipe(&backups, &mut *store, &metadata, &mut ledger));
        }
        if ledger.needs_rekey(&metadata) {
            outcomes.push(self.follow_key(&backups, &mut *store));
        } else if ledger.needs_archive_rekey(&metadata) {
            outcomes.push(self.reseal_archive(&backups, &metadata, &mut ledger));
        }
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
    }

    /// As [`Scheduler::run_pending`], with only a warning if it cannot.
    pub fn run_pending_or_warn(&self) {
        if let Err(failure) = self.run_pending(LOCK_TIMEOUT) {
            crate::warn(format!("an erase or a change of key is not finished yet: {failure}"));
        }
    }

    pub(super) fn eraser(&self) -> Eraser<'_> {
        Eraser::new(&self.location, self.component.as_deref())
    }

    /// Has every copy follow the store's encryption, or its lack of it, and names what could not.
    pub(super) fn follow_key(&self, backups: &LockedFolder, store: &mut dyn Store) -> Result<Vec<String>> {
        let (metadata, mut ledger) = self.read_state(store)?;
        let key = self.location.key_of(&metadata)?;
        let unreached = super::rekey::rekey_copies(&self.location, backups, store, key.as_ref())?;
        ledger.sealed = metadata.encryption.as_ref().map(|record| record.version);
        ledger.write(backups)?;
        Ok([unreached, self.reseal_archive(backups, &metadata, &mut ledger)?].concat())
    }

    fn reseal_archive(&self, backups: &LockedFolder, metadata: &Metadata, ledger: &mut Ledger) -> Result<Vec<String>> {
        let unreached = self.archive.as_ref().map(Archive::reseal).transpose()?.unwrap_or_default();
        ledger.archive_sealed = metadata.encryption.as_ref().map(|record| record.version);
        ledger.write(backups).map(|()| unreached)
    }

    /// Where else a user's memories may be. Some of those places are only ever `in_clear`.
    pub(super) fn unreachable_copies(&self, in_clear: bool) -> Vec<String> {
        if !in_clear {
            return vec!["backups that you made yourself".into()];
        }
        let mut places = Vec::new();
        let former = Some(self.home.database()).filter(|file| self.location.file().is_none() && file.exists());
        places.extend(former.map(|_| "the home's memory.db, which is no longer in use".into()));
        places.push(messages::unreached_own_copies());
        places
    }

    /// An erase does not reach into the turns that wait outside the store.
    pub(super) fn waiting_turns(&self) -> impl Iterator<Item = String> {
        let folders = [("spool", self.home.spool()), ("prompts", self.home.prompts())].into_iter();
        let used =
            folders.filter(|(_, folder)| std::fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some()));
        used.map(|(name, _)| format!("turns that wait in the home's {name}/"))
    }

    pub(super) fn read_state(&self, store: &mut dyn Store) -> Result<(Metadata, Ledger)> {
        let metadata = Metadata::read(store)?;
        let ledger = Ledger::read(&self.location, &metadata);
        Ok((metadata, ledger))
    }

    /// A clock that was set back is no reason to wait longer.
    fn is_due(&self, ledger: &Ledger) -> bool {
        let age = ledger.current_at.map(|at| Duration::from_millis(mymem_host::unix_time_ms().abs_diff(at)));
        self.policy.keep > 0 && age.is_none_or(|age| age >= self.policy.interval)
    }
}
