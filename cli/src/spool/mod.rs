//! The turns that wait outside the store, in `spool/` and `prompts/`. An encrypted home has a public key, and each such
//! file is an envelope sealed to it. Otherwise the file is plain JSON.

mod envelope;

use envelope::{Envelope, Recipient};
use mymem_storage::Location;
use mymem_storage::encryption::Key;

use crate::check::{Check, Status};
use crate::failure::{Failure, Kind, Result};
use crate::home::Home;
use mymem_messages as messages;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PUBLIC_KEY_FILE: &str = "public-key.json";
/// Where the plugin counts the turns that it could not keep.
const LOSSES_FILE: &str = "lost-turns.json";
/// As in `plugin/src/spool.js`, which enforces it.
const MAX_SPOOL_BYTES: u64 = 256 << 20;
/// A running plugin hands a turn over well within this time.
const OVERDUE: Duration = Duration::from_secs(600);

/// Brings the public key and every waiting file to a key, or to none, and names the files that it cannot.
pub fn follow_key(home: &Home, location: &Location, key: Option<&Key>) -> Result<Vec<String>> {
    let key_path = home.path().join(PUBLIC_KEY_FILE);
    let recipient = match (key, read_recipient(home)) {
        (Some(key), Some(recipient)) if recipient.key_id() == Some(key.id()) => Some(recipient),
        (Some(key), _) => {
            let recipient = Recipient::generate(key)?;
            mymem_files::write_private(&key_path, &to_json(&recipient)?)
                .map_err(|error| unwritable(&key_path, error))?;
            Some(recipient)
        }
        (None, _) if key_path.exists() => {
            std::fs::remove_file(&key_path).map_err(|error| unwritable(&key_path, error))?;
            None
        }
        (None, _) => None,
    };
    let paths = [home.spool(), home.prompts()].into_iter().flat_map(|folder| files(&folder));
    let unreached = paths.filter_map(|path| {
        let failure = reseal(location, &path, recipient.as_ref()).err().filter(|_| path.exists())?;
        Some(format!("{}: {failure}", path.display()))
    });
    Ok(unreached.collect())
}

/// The file keeps its age, by which a prompt is known to be abandoned.
fn reseal(location: &Location, path: &Path, recipient: Option<&Recipient>) -> Result<()> {
    let stored = read_stored(path)?;
    let key_id = Envelope::deserialize(&stored).ok().and_then(|envelope| envelope.key_id());
    if key_id == recipient.and_then(Recipient::key_id) {
        return Ok(());
    }
    let bytes = encode(&open_if_sealed(location, stored)?, recipient)?;
    let replace = || {
        let mut draft = mymem_files::draft_of(path)?;
        draft.write_all(&bytes)?;
        draft.as_file().sync_all()?;
        // This fails for a file that was delivered meanwhile, which must not come back.
        draft.as_file().set_modified(path.metadata()?.modified()?)?;
        draft.persist(path).map(drop).map_err(|failed| failed.error)
    };
    replace().map_err(|error| unwritable(path, error))
}

/// The id of the key that the home's public key belongs to. None if it has no usable public key.
pub fn published_key_id(home: &Home) -> Option<String> {
    read_recipient(home)?.key_id()
}

/// Whether the home has a file for its public key, usable or not.
pub fn has_public_key_file(home: &Home) -> bool {
    home.path().join(PUBLIC_KEY_FILE).exists()
}

/// Writes a turn, sealed if the home has a public key.
pub fn write(home: &Home, path: &Path, content: &Value) -> Result<()> {
    let bytes = encode(content, read_recipient(home).as_ref())?;
    mymem_files::write_private(path, &bytes).map_err(|error| unwritable(path, error))
}

/// What a file holds, whether it is sealed or not. Damage is a fault of [`Kind::Invalid`].
pub fn read(location: &Location, path: &Path) -> Result<Value> {
    open_if_sealed(location, read_stored(path)?)
}

/// What an envelope holds.
pub fn open(location: &Location, envelope: &Value) -> Result<Value> {
    if envelope["version"].as_u64() > Some(envelope::VERSION) {
        return Err(Kind::Storage.because("a turn that waits in the home is that of a newer MyMem. Upgrade MyMem"));
    }
    let bytes = Envelope::deserialize(envelope).map_err(|_| envelope::damaged())?.open(location)?;
    parse(&bytes)
}

/// The files of a folder, by name.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    paths.sort();
    paths
}

/// What the doctor says of the turns that wait, and of those that were lost.
pub fn check(home: &Home) -> Check {
    let spooled: Vec<_> = files(&home.spool()).iter().filter_map(|path| path.metadata().ok()).collect();
    let bytes: u64 = spooled.iter().map(|file| file.len()).sum();
    let message = messages::turns_waiting(
        spooled.len(),
        bytes.div_ceil(1024),
        MAX_SPOOL_BYTES >> 20,
        files(&home.prompts()).len(),
    );
    let losses_path = home.path().join(LOSSES_FILE);
    if let Ok(losses) = read_stored(&losses_path) {
        let text = |field: &str| losses[field].as_str().unwrap_or_default().to_owned();
        let message = messages::turns_lost(message, &losses["count"], text("lastAt"), text("cause"));
        let fix = messages::fix_lost_turns(losses_path.display());
        return Check::trouble("spool", Status::Warn, message, fix);
    }
    let oldest = spooled.iter().filter_map(|file| file.modified().ok()?.elapsed().ok()).max();
    if oldest > Some(OVERDUE) {
        let fix = messages::fix_undelivered_turns();
        return Check::trouble("spool", Status::Warn, message, fix);
    }
    Check::ok("spool", message)
}

fn open_if_sealed(location: &Location, stored: Value) -> Result<Value> {
    if stored["version"].as_u64() >= Some(envelope::VERSION) { open(location, &stored) } else { Ok(stored) }
}

fn encode(content: &Value, recipient: Option<&Recipient>) -> Result<Vec<u8>> {
    let bytes = to_json(content)?;
    match recipient {
        Some(recipient) => to_json(&recipient.seal(bytes)?),
        None => Ok(bytes),
    }
}

fn read_recipient(home: &Home) -> Option<Recipient> {
    let recipient = Recipient::deserialize(read_stored(&home.path().join(PUBLIC_KEY_FILE)).ok()?).ok()?;
    recipient.key_id().map(|_| recipient)
}

fn read_stored(path: &Path) -> Result<Value> {
    let bytes = std::fs::read(path);
    parse(&bytes.map_err(|error| Kind::Storage.because(format!("cannot read {}: {error}", path.display())))?)
}

/// JavaScript writes half of a surrogate pair as an escape that Rust refuses.
fn parse(bytes: &[u8]) -> Result<Value> {
    let text = mymem_files::decode_lossy(bytes);
    serde_json::from_str(&crate::encoding::repair_surrogates(&text)).map_err(|_| envelope::damaged())
}

fn to_json(content: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(content).map_err(|error| Kind::Failed.because(error))
}

fn unwritable(path: &Path, error: std::io::Error) -> Failure {
    Kind::Storage.because(format!("cannot write {}: {error}", path.display()))
}
