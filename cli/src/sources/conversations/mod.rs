//! Reads the conversations that assistants have stored, one at a time, so that an archive of any size fits in memory.

mod chatgpt;
mod claude;
pub mod claude_code;
mod data_export;
mod model;
mod openclaw;
mod reading;
mod stream;

pub use model::{Agent, Audience, Conversation, Message, Role};
pub use openclaw::{UNKNOWN_AUDIENCE, are_in_state, is_session_note};
pub use reading::{Findings, Outcome, Reading};

use super::note_files::{self, NoteFiles};
use super::{entries, has_ending, mem0};
use crate::failure::Result;
use std::path::{Path, PathBuf};

/// The files at a path that hold conversations.
pub enum Conversations {
    /// ChatGPT's or Claude's, as JSON or zip files.
    DataExport(Vec<PathBuf>),
    ClaudeCode(Vec<PathBuf>),
    OpenClaw(openclaw::Selection),
}

impl Conversations {
    /// Recognises a file by its content, and a folder by its layout.
    pub fn at(path: &Path) -> Option<Self> {
        if path.is_dir() {
            return Self::in_folder(path);
        }
        // A pipe cannot be looked at without using it up.
        if !path.is_file() || mem0::is_export(path) {
            return None;
        }
        if data_export::is_one(path) {
            return Some(Self::DataExport(vec![path.into()]));
        }
        let of_claude_code = || claude_code::is_transcript(path).then(|| Self::ClaudeCode(vec![path.into()]));
        openclaw::Selection::of_file(path).map(Self::OpenClaw).or_else(of_claude_code)
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let stored = || {
            let of_claude_code = || some(claude_code::transcripts_in(folder)).map(Self::ClaudeCode);
            let exported = || some(data_export::files_in(folder)).map(Self::DataExport);
            openclaw::Selection::of_folder(folder).map(Self::OpenClaw).or_else(of_claude_code).or_else(exported)
        };
        let of_session_notes = || openclaw::Selection::of_notes(NoteFiles::of(folder).files).map(Self::OpenClaw);
        if note_files::is_workspace(folder) { of_session_notes() } else { stored().or_else(of_session_notes) }
    }

    /// Whether a text that came through a pipe is in one of these formats.
    pub fn are_in(text: &str) -> bool {
        let is_a_line = |line: &serde_json::Value| claude_code::is_line(line) || openclaw::is_event(line);
        data_export::is_list(text.as_bytes()) || stream::has_early_line(text.as_bytes(), is_a_line)
    }

    /// Whether a folder that holds these also holds notes to import. An assistant's own folder does not.
    pub fn have_notes_beside(&self, folder: &Path) -> bool {
        let may_have = match self {
            Self::DataExport(_) => true,
            Self::ClaudeCode(_) => false,
            Self::OpenClaw(selection) => selection.is_only_notes(),
        };
        let is_note = |path: &PathBuf| note_files::is_markdown(path) && !is_session_note(path);
        // Markdown further down is not what someone means who names a folder of conversations.
        let files = if note_files::is_workspace(folder) { NoteFiles::of(folder).files } else { entries(folder) };
        may_have && files.iter().any(is_note)
    }

    /// Hands each conversation to `reading`. With `is_only_user`, the user vouches for messages that name no sender.
    pub fn read(&self, is_only_user: bool, reading: &mut Reading) -> Result<()> {
        match self {
            Self::DataExport(files) => reading.each(files, |file, reading| data_export::read(file, reading)),
            Self::ClaudeCode(files) => claude_code::read(files, reading),
            Self::OpenClaw(selection) => selection.read(is_only_user, reading),
        }
    }
}

fn some(paths: Vec<PathBuf>) -> Option<Vec<PathBuf>> {
    Some(paths).filter(|paths| !paths.is_empty())
}
