//! Where in a Markdown file a memory stands, and what is known of a mirrored file.

use super::{Namespace, is_default};
use serde::{Deserialize, Serialize};

/// Every mirrored note has one, and so has a fact that was imported from Markdown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Place {
    /// The file's whole path.
    pub file: String,
    /// The path by which it is cited.
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
    /// How many bytes at the start of the text are the headings above it.
    #[serde(skip_serializing_if = "is_default")]
    pub lead: usize,
    /// OpenClaw puts these lines into its system prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub in_prompt: bool,
    /// It never goes with a prompt unasked.
    #[serde(skip_serializing_if = "is_default")]
    pub search_only: bool,
    /// The fact was archived because the file no longer holds it, or because the file is now mirrored.
    #[serde(skip_serializing_if = "is_default")]
    pub outdated: bool,
}

impl Place {
    /// Such as `memory/kiln.md#L3-L5`.
    pub fn citation(&self) -> String {
        let Self { path, first_line, last_line, .. } = self;
        if first_line < last_line {
            format!("{path}#L{first_line}-L{last_line}")
        } else {
            format!("{path}#L{first_line}")
        }
    }

    /// Whether the file is one that an assistant keeps, so that "I" in it need not be the user.
    pub fn is_assistants(&self) -> bool {
        let is_theirs = |name: &str| ["memory", "memory.md", "user.md"].iter().any(|it| name.eq_ignore_ascii_case(it));
        self.file.split(['/', '\\']).any(is_theirs)
    }
}

/// The record of a mirrored file. Its fields are those of `note-file` in the WIT.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NoteSource {
    pub agent: String,
    #[serde(flatten)]
    pub namespace: Namespace,
    pub file: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub holder: Option<String>,
    /// None while it has been read only in part.
    pub stamp: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
    pub notes: u32,
}
