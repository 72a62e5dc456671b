//! What a memory is: the values that are stored, and nothing about how they are found.

pub mod category;
mod id;
mod memory;
mod namespace;
mod occasion;
mod passage;
mod place;
pub mod scope;
mod temperature;
mod time;
mod turn;
mod usage;
mod verdict;

pub use id::Id;
pub use memory::{Link, Memory, Origin, Provenance, ResolvedDate};
pub use namespace::{Audience, Collection, Namespace, NamespaceKey};
pub use occasion::{Occasion, Repeat};
pub use passage::{Passage, Sentences, Voice};
pub use place::{NoteSource, Place};
pub use temperature::{Stub, Temperature};
pub use time::{Timestamp, Zone};
pub use turn::{Excerpt, Turn};
pub use usage::Usage;
pub use verdict::{ModelRelation, ModelVerdict};

/// Enough characters of an id to be unique, and few enough to type on a phone.
pub const SHORT_ID: usize = 8;

/// For `skip_serializing_if`, which keeps records short.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Gives a type that has `Display` and `FromStr` that text as its JSON form.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
