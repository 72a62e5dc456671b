//! Sends the component the files that differ from what it has, and takes out those that are gone.
//!
//! A server polls. Unlike a watch for events, that works on every file system, and misses no change.

use super::call_as;
use super::link::Link;
use super::scan::{Scan, Scanned};
use crate::failure::{Kind, Result};
use crate::service::Service;
use crate::sources::conversations::is_session_note;
use crate::sources::markdown::{self, NotesRead};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MAX_FILE_BYTES: u64 = 4 << 20;
const POLL: Duration = Duration::from_millis(1500);
/// A server waits this many times as long as a scan took, so that a large folder costs it no more of a core.
const POLL_FACTOR: u32 = 100;
/// The store may change under a server too, as it does in a restore.
const FULL_CHECK: Duration = Duration::from_secs(60);
/// Some editors take a file away just before they write it anew.
const REMOVAL_DELAY: Duration = Duration::from_millis(200);
const FORMER_PATHS: usize = 50;
pub const IS_A_CONVERSATION: &str = "it is a saved conversation";

/// `mirrored-file` in `wit/documents.wit`.
#[derive(Deserialize)]
pub struct Mirrored {
    pub agent: String,
    pub file: MirroredFile,
    pub notes: u64,
}

#[derive(Deserialize)]
pub struct MirroredFile {
    pub file: String,
    pub path: String,
    holder: Option<String>,
    stamp: Option<String>,
    pub problem: Option<String>,
}

/// What a sync found and did.
#[derive(Default)]
pub struct Synced {
    pub changes: NotesRead,
    pub problems: Vec<String>,
}

/// This home's files, as the component has them.
pub fn mirrored(service: &Service) -> Result<Vec<Mirrored>> {
    let listed = call_as(service, "main", "notes.list", json!({}))?;
    let mut files = Vec::<Mirrored>::deserialize(&listed["files"]).map_err(|error| Kind::Trapped.because(error))?;
    if !files.is_empty() {
        let holder = Link::read(&service.sources.home)?.holder(service)?;
        files.retain(|known| known.file.holder == holder);
    }
    Ok(files)
}

/// Brings the notes up to date, after any other process that is doing so.
pub fn sync(service: &Service) -> Result<Synced> {
    apply(service, &Scan::of(service)?, true)
}

/// As [`sync`], for other work that goes on whatever becomes of the notes.
pub fn sync_or_warn(service: &Service) {
    match sync(service) {
        Ok(synced) => synced.problems.iter().for_each(|problem| crate::warn(format!("not mirrored: {problem}"))),
        // That work meets the same config and store, and names what is wrong with them.
        Err(_) if mirrored(service).is_err() && Link::read(&service.sources.home).is_ok() => {}
        Err(failure) => crate::warn(format!("the notes stay as they were: {failure}")),
    }
}

/// As [`sync`], before a search. It waits for nobody, and its failure only leaves the notes as they were.
pub fn catch_up(service: &Service) {
    let _ = Scan::of(service).and_then(|scan| apply(service, &scan, false));
}

/// Keeps the notes up to date on a thread of its own, until the service is closed.
pub fn watch(service: &Arc<Service>) {
    let service = Arc::clone(service);
    std::thread::spawn(move || {
        let mut applied: Option<(Scan, Instant)> = None;
        let mut last_problems = Vec::new();
        while !service.is_closed() {
            let started = Instant::now();
            let scan = Scan::of(&service);
            let wait = POLL.max(started.elapsed() * POLL_FACTOR).min(FULL_CHECK);
            let is_applied =
                |scan: &Scan| applied.as_ref().is_some_and(|(last, at)| last == scan && at.elapsed() < FULL_CHECK);
            // A config or a store that cannot be read is named by the calls that meet it.
            if let Some(scan) = scan.ok().filter(|scan| !is_applied(scan))
                && let Ok(Synced { problems, .. }) = apply(&service, &scan, true)
            {
                problems.iter().filter(|it| !last_problems.contains(*it)).for_each(crate::warn);
                last_problems = problems;
                applied = Some((scan, Instant::now()));
            }
            std::thread::sleep(wait);
        }
    });
}

fn apply(service: &Service, scan: &Scan, waits: bool) -> Result<Synced> {
    let mut synced = Synced { problems: scan.problems.clone(), ..Synced::default() };
    let (changed, gone) = differences(scan, mirrored(service)?);
    if changed.is_empty() && gone.is_empty() {
        return Ok(synced);
    }
    // Not every file system can lock. Two processes then do the same work, which changes nothing.
    let turn = service.sources.home.lock_file("notes").ok();
    match &turn {
        Some(lock) if waits => drop(lock.lock()),
        Some(lock) if matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) => return Ok(synced),
        _ => {}
    }
    let holder = Link::read(&service.sources.home)?.holder(service)?;
    // New files come first, so that a renamed one finds what was forgotten under its old name.
    let known = mirrored(service)?;
    let old: BTreeSet<String> = known.iter().map(|it| it.file.file.clone()).collect();
    for (agent, file) in differences(scan, known).0 {
        let scanned = &scan.files[&(agent.clone(), file.clone())];
        let text = read_text(Path::new(&file));
        let problem = text.as_ref().err();
        synced.problems.extend(problem.filter(|it| *it != IS_A_CONVERSATION).map(|cause| format!("{file}: {cause}")));
        let text = text.as_deref().unwrap_or_default();
        let mut described = describe(&file, scanned, text, holder.as_deref(), problem);
        if !old.contains(&file) {
            described["formerPaths"] = gone.iter().take(FORMER_PATHS).map(|it| it.file.path.as_str()).collect();
        }
        synced.changes.add(send(service, &agent, described, text)?);
    }
    if !gone.is_empty() {
        std::thread::sleep(REMOVAL_DELAY);
        for Mirrored { agent, file, .. } in differences(&Scan::of(service)?, gone).1 {
            let described = json!({"file": file.file, "path": file.path, "holder": holder});
            synced.changes.add(send(service, &agent, described, "")?);
        }
    }
    Ok(synced)
}

/// The files to read, each with its agent, and those to take out.
fn differences(scan: &Scan, known: Vec<Mirrored>) -> (Vec<(String, String)>, Vec<Mirrored>) {
    let mut known: BTreeMap<_, _> =
        known.into_iter().map(|it| ((it.agent.clone(), it.file.file.clone()), it)).collect();
    let is_changed = |(key, scanned): &(&(String, String), &Scanned)| {
        known.remove(*key).and_then(|known| known.file.stamp).is_none_or(|stamp| stamp != scanned.stamp)
    };
    let changed = scan.files.iter().filter(is_changed).map(|(key, _)| key.clone()).collect();
    let is_gone = |it: &Mirrored| !scan.is_partial || Path::new(&it.file.file).try_exists().is_ok_and(|exists| !exists);
    (changed, known.into_values().filter(is_gone).collect())
}

fn send(service: &Service, agent: &str, file: Value, text: &str) -> Result<NotesRead> {
    markdown::send(text, "notes.mirror", &json!({"file": file}), &|method, args| call_as(service, agent, method, args))
}

/// The text of a file, or why it cannot be had.
pub fn read_file(file: &Path) -> std::result::Result<String, String> {
    let bytes = std::fs::File::open(file).and_then(|opened| mymem_files::read_up_to(opened, MAX_FILE_BYTES));
    let bytes = bytes.map_err(|error| error.to_string())?;
    let bytes = bytes.ok_or_else(|| format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20))?;
    mymem_files::decode(bytes).map_err(|error| error.to_string())
}

/// A saved conversation may be a guest's or a group's, so it is no note of the owner's.
fn read_text(file: &Path) -> std::result::Result<String, String> {
    if is_session_note(file) {
        return Err(IS_A_CONVERSATION.into());
    }
    read_file(file).and_then(|text| markdown::check(&text).map(|()| text))
}

/// `note-file` in `wit/documents.wit`.
fn describe(file: &str, scanned: &Scanned, text: &str, holder: Option<&str>, problem: Option<&String>) -> Value {
    let modified = scanned.modified.and_then(|time| jiff::Timestamp::try_from(time).ok());
    json!({
        "file": file, "path": scanned.path, "holder": holder, "stamp": scanned.stamp, "problem": problem,
        "modified": modified.map(|time| format!("{time:.3}")), "searchOnly": scanned.is_search_only,
        "inPrompt": lines_in_prompt(text, scanned.prompt_chars),
    })
}

/// Of a file that is too long, OpenClaw gives the start and the end. Each is taken a little short here, for its notice.
fn lines_in_prompt(text: &str, chars: usize) -> Value {
    let lengths: Vec<usize> = text.split_inclusive('\n').map(|line| line.encode_utf16().count()).collect();
    let fitting = |lines: &mut dyn Iterator<Item = &usize>, room: usize| {
        lines.scan(room, |left, length| left.checked_sub(*length).map(|rest| *left = rest)).count()
    };
    let ranges = match lengths.len() {
        _ if chars == 0 => Vec::new(),
        all if fitting(&mut lengths.iter(), chars) == all => vec![(1, all)],
        all => vec![
            (1, fitting(&mut lengths.iter(), chars * 7 / 10)),
            (all + 1 - fitting(&mut lengths.iter().rev(), chars / 5), all),
        ],
    };
    ranges.into_iter().map(|(first, last)| json!({"first": first, "last": last})).collect()
}
