//! What the doctor says of backups and of encryption.

use super::ledger::Ledger;
use super::scheduler::{RETRY, Scheduler};
use crate::check::{Check, Status};
use mymem_messages as messages;
use mymem_storage::backup::Reason;
use mymem_storage::backup::inspect;
use mymem_storage::metadata::Metadata;
use std::fs::File;
use std::time::Duration;

impl Scheduler {
    /// Nothing if the store cannot be read, which another check then says.
    pub fn checks(&self) -> Vec<Check> {
        let Ok((metadata, ledger)) = self.read_state(&mut *self.location.open_raw()) else { return Vec::new() };
        vec![self.check_encryption(&metadata, &ledger), self.check_backups(&metadata, &ledger)]
    }

    fn check_encryption(&self, metadata: &Metadata, ledger: &Ledger) -> Check {
        let warn = |message: &str, fix: &str| Check::trouble("encryption", Status::Warn, message, fix);
        match metadata.key_id().ok().flatten() {
            Some(_) if ledger.needs_rekey(metadata) && !self.location.backups.copies().is_empty() => {
                warn("on, but the automatic backups may not have followed yet", &messages::run_command("mymem encrypt"))
            }
            Some(_) if ledger.needs_archive_rekey(metadata) && self.archive.is_some() => {
                warn("on, but the archive may not have followed yet", &messages::run_command("mymem encrypt"))
            }
            Some(id) => {
                let place = self.location.keyring.describe_source(&id).unwrap_or_default();
                Check::ok("encryption", messages::encryption_on(id, place))
            }
            None if self.location.keyring.configured().is_some() => {
                warn(&messages::key_unused(), "Run `mymem encrypt`, or remove the key")
            }
            None if ledger.sealed.is_some() => warn(
                "off, though this home was encrypted",
                "Run `mymem encrypt`, or `mymem decrypt` if that is as meant",
            ),
            None => Check::ok("encryption", messages::encryption_off()),
        }
    }

    fn check_erases(&self, metadata: &Metadata, ledger: &Ledger) -> Option<Check> {
        if ledger.needs_clearing(metadata) || ledger.needs_wiping(metadata) {
            let cause = ledger.clearing_failure.as_ref().or(ledger.wiping_failure.as_ref());
            let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
            let message = messages::erase_unfinished(cause);
            return Some(Check::trouble("backups", Status::Warn, message, messages::run_command("mymem maintain")));
        }
        let mut uncleared = ledger.uncleared.iter().map(|name| self.location.backups.0.join(name));
        let message = messages::erase_missed_file(uncleared.find(|path| path.exists())?.display());
        Some(Check::trouble("backups", Status::Warn, message, "Delete that file once you no longer need it"))
    }

    fn check_backups(&self, metadata: &Metadata, ledger: &Ledger) -> Check {
        let warn =
            |message: String| Check::trouble("backups", Status::Warn, message, messages::run_command("mymem backup"));
        if let Some(check) = self.check_erases(metadata, ledger) {
            return check;
        }
        let kept = self.location.backups.made_for(Reason::Schedule);
        let Some(newest) = kept.last().filter(|_| self.policy.keep > 0) else {
            let message = if self.policy.keep == 0 { messages::backups_off() } else { messages::no_backup_yet() };
            return Check::ok("backups", message);
        };
        let name = newest.display().to_string();
        // It may just have been replaced.
        if let Ok(Err(fault)) = File::open(newest).map(|file| inspect(&name, file)) {
            return warn(fault.into_message());
        }
        let age = ledger.current_at.map_or(0, |at| mymem_host::unix_time_ms().abs_diff(at));
        // A home that nobody has used for a while is not behind.
        let was_tried = |since: Duration| Duration::from_millis(age) > since + self.policy.interval && since > RETRY;
        if self.location.backups.since_last_attempt().is_some_and(was_tried) {
            return warn(messages::backup_overdue(name));
        }
        Check::ok("backups", messages::backups_intact(kept.len(), name))
    }
}
