//! The six categories.

use crate::api::{Category, Channel};
use serde::{Deserialize, Serialize};

impl Category {
    /// In the order of `wit/types.wit`, which indexes also store.
    pub(crate) const ALL: [Self; 6] =
        [Self::Profile, Self::Preferences, Self::Entities, Self::Events, Self::Cases, Self::Patterns];

    pub(crate) fn name(self) -> &'static str {
        ["profile", "preferences", "entities", "events", "cases", "patterns"][self as usize]
    }

    pub(crate) fn channel(self) -> Channel {
        if matches!(self, Self::Events | Self::Cases) { Channel::Experience } else { Channel::Knowledge }
    }

    /// Reads a name from a file or a model's reply, in any case. The names of older systems are mapped.
    pub(crate) fn from_loose_name(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().as_str() {
            "preference" => Some(Self::Preferences),
            "entity" => Some(Self::Entities),
            "event" | "decision" => Some(Self::Events),
            "case" | "fact" => Some(Self::Cases),
            "pattern" | "other" | "reflection" => Some(Self::Patterns),
            name => Self::ALL.into_iter().find(|category| category.name() == name),
        }
    }
}

/// The stored form of a [`Category`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Category", rename_all = "lowercase")]
pub enum Stored {
    Profile,
    Preferences,
    Entities,
    Events,
    Cases,
    Patterns,
}
