//! The keys that say which Markdown files are mirrored.

use serde::{Deserialize, Serialize};

/// The view that the mirror reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct NotesConfig {
    /// The mirror.
    pub notes: Notes,
}

/// The `notes` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Notes {
    /// Whether the workspaces of OpenClaw's agents are mirrored.
    pub workspaces: bool,
    /// Further folders of Markdown.
    pub folders: Vec<String>,
}

impl Default for Notes {
    fn default() -> Self {
        Self { workspaces: true, folders: Vec::new() }
    }
}
