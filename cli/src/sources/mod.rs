//! Unpacks the files that `import` takes into lines of JSON or blocks of Markdown. What those mean is the component's concern.
//! Conversations are read one at a time instead.

pub mod conversations;
mod document;
mod found;
pub mod markdown;
pub mod mem0;
mod mnemon;
pub mod note_files;

pub use found::{Found, found};

use crate::encoding;
use note_files::NoteFiles;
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
    /// OpenMemory's export.
    Zip,
    Text,
}

/// A Markdown file to import.
pub struct Note {
    pub file: PathBuf,
    /// See [`note_files::cited`].
    pub path: String,
    pub text: String,
}

/// The memories at a path.
#[derive(Default)]
pub struct Source {
    pub notes: Vec<Note>,
    /// One JSON object a line.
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
            false if mem0::is_export(path) => Self::Zip,
            false => Self::Text,
        }
    }
}

impl Note {
    fn new(file: &Path, path: String, text: String) -> Result<Self, String> {
        within(text.len() as u64, WHOLE_BYTES, "the Markdown")?;
        markdown::check(&text)?;
        // What came through a pipe has no file to come from again.
        let file = file.canonicalize().ok().filter(|file| file.is_file()).unwrap_or_default();
        Ok(Self { file, path, text })
    }
}

impl Source {
    /// A text about "line N", in the terms of the user's file: its memories are numbered if it is not JSON Lines.
    pub fn locate(&self, text: &str) -> String {
        text.strip_prefix("line ")
            .filter(|_| !self.is_verbatim)
            .map_or(text.to_owned(), |rest| format!("memory {rest}"))
    }

    /// `read` gives a file's text. A file that cannot be read is named, and the others go on.
    pub fn of_folder(folder: &Path, read: impl Fn(&Path) -> crate::failure::Result<String>) -> Result<Self, String> {
        let found = NoteFiles::of(folder);
        let mut source = Self::default();
        found.skipped.iter().for_each(|reason| source.skip(reason, 1));
        let mut problems = found.problems;
        let mut bytes = 0;
        for path in found.files.iter().filter(|path| !conversations::is_session_note(path)) {
            let note = read(path).map_err(|failure| failure.message).and_then(|text| {
                Note::new(path, note_files::cited(path, folder), text)
                    .map_err(|cause| format!("{}: {cause}", path.display()))
            });
            match note {
                Ok(note) => {
                    bytes += note.text.len() as u64;
                    source.notes.push(note);
                }
                Err(cause) => problems.push(cause),
            }
            within(bytes, MAX_BYTES, "its Markdown")?;
        }
        if source.notes.is_empty() {
            let nothing = "this folder holds no MEMORY.md, memory/*.md or other Markdown, and no conversations; name a file in it";
            return Err(problems.into_iter().next().unwrap_or(nothing.into()));
        }
        source.skip("files that cannot be read", problems.len());
        source.warnings = problems;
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
        if note_files::is_markdown(path) || start.starts_with("# ") || start.starts_with("## ") {
            source.notes.push(Note::new(path, path.file_name().unwrap_or_default().to_string_lossy().into(), text)?);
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
