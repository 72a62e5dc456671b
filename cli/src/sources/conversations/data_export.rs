//! The data exports of ChatGPT and Claude: lists of conversations in JSON files, zipped or not.

use super::reading::{BAD_CONVERSATION, Reading};
use super::{chatgpt, claude, entries, has_ending, stream};
use crate::failure::Result;
use serde::de::IgnoredAny;
use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use zip::ZipArchive;

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// Where the export of OpenAI's privacy portal has the usual zip files.
const PORTAL_FOLDER: &str = "User Online Activity";
const NOT_TO_REMEMBER: &str = "temporary chats, and those that ChatGPT was told not to remember";
const EMPTY: &str = "conversations with no text";

pub fn is_one(path: &Path) -> bool {
    stream::starts_with(path, ZIP_MAGIC) || File::open(path).is_ok_and(is_list)
}

/// Whether some JSON is a list of conversations, or one of them. A memory to import has a `text`, and they have none.
pub fn is_list(source: impl Read) -> bool {
    let (mut is_found, mut seen) = (false, 0);
    // Whatever is wrong with another format is for its own reader to say.
    let _ = stream::each_item(source, |item| {
        let fields: HashMap<String, IgnoredAny> = serde_json::from_str(item).unwrap_or_default();
        let has = |field: &str| fields.contains_key(field);
        is_found = (has("mapping") || has("chat_messages")) && !has("text");
        seen += 1;
        if is_found || seen == stream::EARLY_VALUES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_found
}

/// The files of an unpacked export that hold its conversations. Unpacking may have added a folder around them.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = entries(folder);
    if let [only] = &paths[..]
        && only.is_dir()
    {
        paths = entries(only);
    }
    paths.extend(entries(&folder.join(PORTAL_FOLDER)));
    paths.retain(|path| path.is_file() && holds_conversations(path));
    // A damaged file among good ones is reported when it is read.
    if paths.iter().any(|path| is_one(path)) { paths } else { Vec::new() }
}

/// Such as `conversations.json`, `conversations-007.json`, or the portal's `Conversations_….zip`.
fn holds_conversations(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with("conversations") && has_ending(path, &["json", "zip"])
}

pub fn read(path: &Path, reading: &mut Reading) -> Result<()> {
    let name = path.display().to_string();
    match File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) {
        Err(error) => reading.bad_file(name, error),
        Ok((size, file)) if stream::starts_with(path, ZIP_MAGIC) => {
            read_zip(&name, file, &mut stream::unpacked_limit(size), true, reading)?;
        }
        Ok((size, file)) => read_list(&name, file, size, reading)?,
    }
    Ok(())
}

/// Nothing is unpacked under its own name. `bytes_left` is shared with inner zip files, which are followed one level.
fn read_zip(name: &str, file: File, bytes_left: &mut u64, is_outermost: bool, reading: &mut Reading) -> Result<()> {
    let mut archive = match ZipArchive::new(BufReader::new(file)) {
        Ok(archive) => archive,
        Err(error) => {
            reading.bad_file(name, format_args!("{error}. Download it again, or unpack it and import the folder"));
            return Ok(());
        }
    };
    let is_zip = |member: &str| has_ending(Path::new(member), &["zip"]);
    let is_wanted = |member: &&str| holds_conversations(Path::new(member)) && (is_outermost || !is_zip(member));
    let mut members: Vec<String> = archive.file_names().filter(is_wanted).map(str::to_owned).collect();
    members.sort();
    if members.is_empty() && is_outermost {
        reading.bad_file(name, "this zip file holds no conversations.json, so it is no export of ChatGPT or Claude");
    }
    reading.each(&members, |member, reading| {
        let name = format!("{name}/{member}");
        let opened = archive.by_name(member).map_err(io::Error::other).and_then(|entry| {
            let size = entry.size();
            *bytes_left = bytes_left.checked_sub(size).ok_or_else(|| io::Error::other(stream::bomb()))?;
            // An entry may understate its size. The byte after its end lets the reader check its checksum.
            Ok((entry.take(size + 1), size))
        });
        let inner = match opened {
            Ok((entry, size)) if !is_zip(member) => return read_list(&name, entry, size, reading),
            opened => opened.and_then(|(entry, _)| seekable(entry)),
        };
        match inner {
            Ok(file) => read_zip(&name, file, bytes_left, false, reading)?,
            Err(error) => reading.bad_file(name, error),
        }
        Ok(())
    })
}

/// A copy in a temporary file that has no name.
fn seekable(mut source: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut source, &mut file)?;
    Ok(file)
}

fn read_list(name: &str, source: impl Read, size: u64, reading: &mut Reading) -> Result<()> {
    let bytes_read = Cell::new(0);
    let mut number = 0;
    let mut outcome = Ok(());
    let listed = stream::each_item(Counted { source, bytes_read: &bytes_read }, |item| {
        number += 1;
        reading.reach(bytes_read.get() as f64 / size as f64);
        outcome = read_conversation(&format!("{name}, conversation {number}"), item, reading);
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if let Err(cause) = listed {
        reading.bad_file(name, cause);
    }
    outcome
}

fn read_conversation(place: &str, json: &str, reading: &mut Reading) -> Result<()> {
    let conversation = match stream::parse(json) {
        Ok(item) if chatgpt::is_not_to_remember(&item) => {
            reading.skip(NOT_TO_REMEMBER, 1);
            return Ok(());
        }
        Ok(item) if item["mapping"].is_object() => chatgpt::read(&item),
        Ok(item) if item["chat_messages"].is_array() => claude::read(&item),
        Ok(_) => Err("it has neither ChatGPT's `mapping` nor Claude's `chat_messages`".into()),
        Err(cause) => Err(cause),
    };
    match conversation {
        Ok(conversation) if conversation.messages.is_empty() => reading.skip(EMPTY, 1),
        Ok(conversation) => reading.hand_over(conversation)?,
        Err(cause) => reading.problem(BAD_CONVERSATION, place, cause),
    }
    Ok(())
}

/// A source that tells how much of it has been read.
struct Counted<'a, R> {
    source: R,
    bytes_read: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|count| self.bytes_read.update(|before| before + *count as u64))
    }
}
