//! Unpacks the files that `import` takes into lines of JSON. What a line means is the component's concern.
//! Conversations are read one at a time instead.

pub mod conversations;
mod document;
mod found;
mod markdown;
mod mnemon;

pub use found::{Found, found};

use crate::encoding;
use mymem_messages::Message;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// For a file, and for the lines that it unpacks to.
pub const MAX_BYTES: u64 = 2 << 30;
/// For the formats that are parsed whole, which takes many times their size in memory.
const WHOLE_BYTES: u64 = 256 << 20;
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// Calls a method of the component.
pub type Component<'a> = &'a dyn Fn(&str, Value) -> crate::failure::Result<Value>;

/// What a file is, as far as its first bytes and its name say.
pub enum Format {
    Folder,
    Database,
    Text,
}

/// A file's memories, one JSON object a line.
#[derive(Default)]
pub struct Source {
    pub lines: String,
    /// Whether those are the file's own lines, so that an error can name one.
    pub is_verbatim: bool,
    /// What was left out, by the reason.
    pub skipped: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        let mut start = [0; SQLITE_MAGIC.len()];
        // A pipe cannot be looked at without using it up.
        let read = |start: &mut [u8]| std::io::Read::read_exact(&mut std::fs::File::open(path)?, start);
        match path.is_file() && read(&mut start).is_ok() && start == SQLITE_MAGIC {
            true => Self::Database,
            false if path.is_dir() => Self::Folder,
            false => Self::Text,
        }
    }
}

impl Source {
    /// A text about "line N", in the terms of the user's file: its memories are numbered if it is not JSON Lines.
    /// `coded` holds the messages of the call that gave the text.
    pub fn locate(&self, text: &str, coded: &[Message]) -> String {
        let about_line = coded.iter().find(|message| message.code == "about_line" && message.text == text);
        match about_line.and_then(|message| message.value("number").zip(message.value("remark"))) {
            Some((number, remark)) if !self.is_verbatim => format!("memory {number}: {remark}"),
            _ => text.to_owned(),
        }
    }

    /// `read` gives a file's text.
    pub fn of_folder(
        folder: &Path,
        read: impl Fn(&Path) -> crate::failure::Result<String>,
        component: Component,
    ) -> Result<Self, String> {
        let mut source = Self::default();
        let notes = markdown::notes_in(folder);
        if notes.is_empty() {
            return Err("this folder holds no MEMORY.md, memory/*.md or other Markdown, and no conversations; name a file in it".into());
        }
        for path in notes {
            let text = read(&path).map_err(|failure| failure.message)?;
            markdown::unpack(&path, &text, component, &mut source)
                .map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        Ok(source)
    }

    pub fn of_database(path: &Path) -> Result<Self, String> {
        within(path.metadata().map_or(0, |file| file.len()), MAX_BYTES, "the database")?;
        mnemon::unpack(path)
    }

    pub fn of_text(path: &Path, text: String, component: Component) -> Result<Self, String> {
        let mut source = Self::default();
        let start = text.trim_start();
        if !path.is_file() && conversations::Conversations::are_in(start) {
            return Err("conversations cannot come through a pipe; name their file".into());
        }
        // A JSON format that is also called .mmr, which the handoff reader names.
        let is_bundle = start.trim_start_matches(['{', ' ', '\n', '\t']).starts_with("\"mymory_mmr_version\"");
        if has_ending(path, &["md", "markdown"]) || start.starts_with("# ") || start.starts_with("## ") {
            markdown::unpack(path, &text, component, &mut source)?;
        } else if start.starts_with('@') || has_ending(path, &["mmr"]) || is_bundle {
            source.add_unpacked(
                &component("unpack.handoff", json!({"text": text})).map_err(|failure| failure.message)?,
            )?;
        } else if document::is_one(start) {
            document::unpack(&encoding::repair_surrogates(&text), &mut source)?;
        } else {
            source.lines = text;
            source.is_verbatim = true;
        }
        source.warnings.extend(document::cut_off(&source.lines));
        Ok(source)
    }

    /// Takes in what the component made of a document.
    fn add_unpacked(&mut self, unpacked: &Value) -> Result<(), String> {
        let texts = |field: &str| unpacked[field].as_array().into_iter().flatten().filter_map(Value::as_str);
        self.warnings.extend(texts("warnings").map(str::to_owned));
        for (reason, count) in unpacked["skipped"].as_object().into_iter().flatten() {
            self.skip(reason, count.as_f64().unwrap_or_default() as usize);
        }
        texts("lines").try_for_each(|line| self.push_line(line))
    }

    fn push(&mut self, line: &Value) -> Result<(), String> {
        self.push_line(&line.to_string())
    }

    fn push_line(&mut self, line: &str) -> Result<(), String> {
        self.lines.push_str(line);
        self.lines.push('\n');
        within(self.lines.len() as u64, MAX_BYTES, "what it unpacks to")
    }

    fn skip(&mut self, reason: &str, count: usize) {
        if count > 0 {
            *self.skipped.entry(reason.to_owned()).or_default() += count;
        }
    }
}

fn within(bytes: u64, limit: u64, what: &str) -> Result<(), String> {
    if bytes <= limit { Ok(()) } else { Err(format!("{what} is over the limit of {} MiB", limit >> 20)) }
}

/// What a folder holds, in order. It is nothing for a folder that cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}
