//! Drives the component's background steps: all day in a server, or to the end for `maintain`.

use super::Service;
use crate::backup::Trigger;
use crate::failure::{Kind, Result};
use mymem_storage::backup::LOCK_TIMEOUT;
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often an idle server looks for work that another process has left.
const POLL: Duration = Duration::from_secs(2);
/// Lets a runtime announce its chat model before the first job is looked at.
const FIRST_WAIT: Duration = Duration::from_secs(1);
/// How often a server asks whether a backup is due. The first waits as long, so that it does not slow the start.
const BACKUP_POLL: Duration = Duration::from_secs(60);
/// Calls come in bursts, such as a message and then its prompt. So a step waits until none has come for this long.
const LULL: Duration = Duration::from_millis(5);
/// But no longer than this, so that a busy server still does its work.
const MAX_DEFERRAL: Duration = Duration::from_millis(50);
const HELD_POLL: Duration = Duration::from_millis(200);
/// Enough for a poison job to be split down to the sentence that traps, and for that to be set aside.
const MAX_TRAPS: u32 = 16;

#[derive(Default)]
pub struct Signals {
    is_wanted: Mutex<bool>,
    wake: Condvar,
    is_closed: AtomicBool,
    is_started: AtomicBool,
    /// When a foreground call last began or ended.
    last_call: Mutex<Option<Instant>>,
    /// Leases keep other processes off a job; this keeps other threads off it.
    stepping: Mutex<()>,
}

impl Signals {
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    fn sleep_until_woken(&self, timeout: Duration) {
        let mut is_wanted = self.is_wanted.lock();
        self.wake.wait_while_for(&mut is_wanted, |is_wanted| !*is_wanted, timeout);
        *is_wanted = false;
    }

    pub fn note_call(&self) {
        *self.last_call.lock() = Some(Instant::now());
    }

    /// Debounces the foreground calls.
    fn sleep_until_lull(&self) {
        let started = Instant::now();
        while started.elapsed() < MAX_DEFERRAL {
            let Some(left) = self.last_call.lock().and_then(|last| LULL.checked_sub(last.elapsed())) else { return };
            std::thread::sleep(left);
        }
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }
}

/// `progress` in `wit/types.wit`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    did: Option<String>,
    held: bool,
    wait_ms: Option<u64>,
    waiting: Vec<String>,
    #[serde(default)]
    notices: Vec<String>,
}

impl Service {
    /// Tells the background loop, if there is one, to look for work now.
    pub fn wake(&self) {
        *self.background.is_wanted.lock() = true;
        self.background.wake.notify_one();
    }

    /// Works on a thread of its own, until the service is closed.
    pub fn start_background(self: &Arc<Self>) {
        self.background.is_started.store(true, Ordering::Relaxed);
        for run in [Self::run_background, Self::run_backups] {
            let service = Arc::clone(self);
            std::thread::spawn(move || run(&service));
        }
    }

    /// On a connection of its own, so that no call waits for a backup.
    fn run_backups(&self) {
        let interval = || Some(self.settings.lock().as_ref()?.0.scheduler.interval());
        let mut asked = Instant::now();
        let mut last_failure = String::new();
        while !self.background.is_closed() {
            std::thread::sleep(FIRST_WAIT);
            if interval().is_none_or(|interval| asked.elapsed() < interval.min(BACKUP_POLL)) {
                continue;
            }
            let backed_up = self.back_up_if_due();
            let finished = self.throttle.run(|is_allowed| if is_allowed { self.run_pending() } else { Ok(()) });
            let failure = backed_up.and(finished).err().unwrap_or_default();
            if !failure.is_empty() && failure != last_failure {
                crate::warn(&failure);
            }
            asked = Instant::now();
            last_failure = failure;
        }
    }

    /// Makes the automatic backup if it is due, and finishes what an erase or a change of key has left to do.
    pub fn run_due_backups(&self) {
        let backed_up = self.back_up_if_due();
        backed_up.and(self.run_pending()).err().into_iter().for_each(crate::warn);
    }

    fn back_up_if_due(&self) -> std::result::Result<(), String> {
        let made = self.settings().and_then(|settings| settings.scheduler.back_up(Trigger::WhenDue));
        made.map(drop).map_err(|failure| format!("the automatic backup must wait: {failure}"))
    }

    fn run_pending(&self) -> std::result::Result<(), String> {
        let finished = self.settings().and_then(|settings| settings.scheduler.run_pending(LOCK_TIMEOUT));
        finished.map_err(|failure| format!("an erase or a change of key is not finished yet: {failure}"))
    }

    /// For a process that ends now: whether to leave [`Service::run_due_backups`] to another. It reads one small file.
    pub fn needs_backup(&self) -> bool {
        let metadata = self.metadata();
        let metadata = metadata.filter(|_| !self.background.is_started.load(Ordering::Relaxed));
        metadata.is_some_and(|metadata| {
            self.settings().is_ok_and(|settings| settings.scheduler.should_start_backup(&metadata))
        })
    }

    fn run_background(&self) {
        let mut wait = FIRST_WAIT;
        let mut last_failure = String::new();
        while !self.background.is_closed() {
            self.background.sleep_until_woken(wait);
            self.background.sleep_until_lull();
            wait = match self.step(&json!({})) {
                Ok(Progress { did: Some(_), .. }) => Duration::ZERO,
                Ok(Progress { wait_ms, .. }) => wait_ms.map_or(POLL, Duration::from_millis).min(POLL),
                Err(failure) => {
                    if failure.message != last_failure && !self.background.is_closed() {
                        crate::warn(format!("background work is on hold: {failure}"));
                    }
                    last_failure = failure.message;
                    POLL
                }
            };
        }
    }

    /// Does all the work that can be done now, trying each waiting job once, and lists what must wait longer.
    pub fn maintain(&self, report: impl FnMut(&str)) -> Result<Value> {
        self.drain(&json!({"flushSince": mymem_host::unix_time_ms(), "cool": true}), report)
    }

    /// As [`Service::maintain`], but old memories are left to the daily pass.
    pub fn flush(&self, report: impl FnMut(&str)) -> Result<Value> {
        self.drain(&json!({"flushSince": mymem_host::unix_time_ms()}), report)
    }

    /// As [`Service::flush`], but vectors stay queued.
    pub fn flush_without_vectors(&self, report: impl FnMut(&str)) -> Result<Value> {
        self.withholds_embedder.store(true, Ordering::Relaxed);
        let result = self.flush(report);
        self.withholds_embedder.store(false, Ordering::Relaxed);
        result
    }

    /// As [`Service::maintain`], but turns that wait for others, to share a model call, go on waiting.
    pub fn work_due(&self) -> Result<Value> {
        self.drain(&json!({}), |_| {})
    }

    fn drain(&self, request: &Value, mut report: impl FnMut(&str)) -> Result<Value> {
        let mut notices = Vec::new();
        let mut traps = 0;
        let waiting = loop {
            let progress = match self.step(request) {
                // The next instance counts it against the job, and goes on.
                Err(failure) if failure.kind == Kind::Trapped && traps < MAX_TRAPS => {
                    traps += 1;
                    crate::warn(failure);
                    continue;
                }
                outcome => outcome?,
            };
            notices.extend(progress.notices);
            match progress.did {
                Some(did) => report(&did),
                None if progress.held => std::thread::sleep(HELD_POLL),
                None => break progress.waiting,
            }
        };
        let lists = [("waiting", waiting), ("notices", notices)];
        Ok(lists.into_iter().filter(|(_, list)| !list.is_empty()).collect())
    }

    /// The request is a `work-request` of `wit/types.wit`.
    fn step(&self, request: &Value) -> Result<Progress> {
        let _turn = self.background.stepping.lock();
        let progress = self.call_export("work", request.clone())?;
        Ok(Progress::deserialize(progress).unwrap_or_default())
    }
}
