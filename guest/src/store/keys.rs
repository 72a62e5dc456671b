//! Every record key. They hold numbers and hashes, never user text.

use crate::model::{Audience, Id, NamespaceKey, Timestamp};

pub const FORMAT: &str = "format";
pub const EMBEDDER: &str = "embedder";
pub const ARCHIVE: &str = "archive";
pub const PROBE: &str = "probe";
/// What the latest imports brought in.
pub const IMPORTS: &str = "imports";
pub const HEADS: &str = "head/";
pub const MEMORIES: &str = "memory/";
pub const BATCHES: &str = "batch/";
pub const PURGES: &str = "purge/";
pub const DAMAGED: &str = "damaged/";
pub const JOBS: &str = "job/";
pub const LEASES: &str = "lease/";
pub const REFLECTIONS: &str = "reflections/";
pub const HANDOFFS: &str = "handoffs/";
pub const CONVERSATIONS: &str = "conversation/";
pub const OPEN: &str = "open/";
pub const INTENTS: &str = "intents/";
pub const NOTE_SOURCES: &str = "notes/";
pub const WITHHELD: &str = "withheld/";
pub const ACTIVITY: &str = "activity/";

pub fn head(namespace: NamespaceKey) -> String {
    format!("{HEADS}{namespace}")
}

pub fn memory(namespace: NamespaceKey, slot: u32) -> String {
    format!("{MEMORIES}{namespace}/{slot:08x}")
}

pub fn vector(namespace: NamespaceKey, slot: u32) -> String {
    format!("vector/{namespace}/{slot:08x}")
}

/// Marks a slot that changed after its segment's snapshot was saved.
pub fn patch(namespace: NamespaceKey, slot: u32) -> String {
    format!("patch/{namespace}/{slot:08x}")
}

/// The prefix of the batches of the group that starts at a slot.
pub fn batches(namespace: NamespaceKey, group: u32) -> String {
    format!("{BATCHES}{namespace}/{group:08x}/")
}

pub fn manifest(namespace: NamespaceKey, group: u32) -> String {
    format!("shelf/{namespace}/{group:08x}")
}

/// Names a group's folder in the archive.
pub fn folder(namespace: NamespaceKey, group: u32) -> String {
    format!("archive/{namespace}/{group:08x}")
}

pub fn purge(namespace: NamespaceKey, group: u32) -> String {
    format!("{PURGES}{namespace}/{group:08x}")
}

/// The prefix of a snapshot's chunks.
pub fn snapshot(namespace: NamespaceKey, segment: usize) -> String {
    format!("snapshot/{namespace}/{segment:06x}/")
}

/// The prefix of the conversations that different audiences hold in one session.
pub fn session(session: Id) -> String {
    format!("{CONVERSATIONS}{session}/")
}

pub fn conversation(session: Id, namespace: NamespaceKey) -> String {
    format!("{CONVERSATIONS}{session}/{namespace}")
}

/// Exists while a conversation has turns that no reflection has seen.
pub fn open(conversation: Id) -> String {
    format!("{OPEN}{conversation}")
}

pub fn intents(namespace: NamespaceKey) -> String {
    format!("{INTENTS}{namespace}")
}

/// What is known of one mirrored file.
pub fn note_source(namespace: NamespaceKey, file: Id) -> String {
    format!("{NOTE_SOURCES}{namespace}/{file}")
}

/// A conversation's jobs sort in the order in which they were made.
pub fn job(conversation: Id, made: Timestamp, number: u64) -> String {
    format!("{JOBS}{conversation}/{:012x}{number:08x}", made.0)
}

pub fn lease(work: Id) -> String {
    format!("{LEASES}{work}")
}

pub fn reflections(namespace: NamespaceKey) -> String {
    format!("{REFLECTIONS}{namespace}")
}

pub fn handoffs(namespace: NamespaceKey) -> String {
    format!("{HANDOFFS}{namespace}")
}

pub fn prompts(namespace: NamespaceKey) -> String {
    format!("prompts/{namespace}")
}

/// What a project knows of its team's file.
pub fn team(namespace: NamespaceKey) -> String {
    format!("team/{namespace}")
}

/// The chat model's shorter wordings for a profile.
pub fn condensed(namespace: NamespaceKey) -> String {
    format!("condensed/{namespace}")
}

pub fn scenes(namespace: NamespaceKey) -> String {
    format!("scenes/{namespace}")
}

/// The prefix of a namespace's audit trail.
pub fn audit(namespace: NamespaceKey) -> String {
    format!("audit/{namespace}/")
}

pub fn paused(audience: &Audience) -> String {
    format!("paused/{}", audience.key())
}

/// The periods in which an audience had capture paused.
pub fn pauses(audience: &Audience) -> String {
    format!("pauses/{}", audience.key())
}

pub fn activity(namespace: NamespaceKey) -> String {
    format!("{ACTIVITY}{namespace}")
}

/// The fingerprints of what an audience asked to forget.
pub fn forgotten(audience: &Audience) -> String {
    format!("forgotten/{}", audience.key())
}

/// The prefix of an audience's tombstones. Hosts know its first part from `apply-tombstones` in the WIT.
pub fn tombstones(audience: &Audience) -> String {
    format!("tombstone/{}/", audience.key())
}

pub fn tombstone(audience: &Audience, id: Id) -> String {
    format!("{}{id}", tombstones(audience))
}

/// Exists if an audience has erased the memory with this id, or a statement with this hash.
pub fn erased(audience: &Audience, hash: Id) -> String {
    format!("erased/{}/{hash}", audience.key())
}

/// What soft deletes have taken out of the record with this key.
pub fn withheld(key: &str) -> String {
    format!("{WITHHELD}{key}")
}

/// The prefix of what was set aside under an id.
pub fn damaged(id: Id) -> String {
    format!("{DAMAGED}{id}/")
}

/// The namespace and segment of a snapshot's chunk.
pub fn parse_snapshot(key: &str) -> Option<(NamespaceKey, usize)> {
    let (_, namespace, segment) = parse_slot(key.rsplit_once('/')?.0).filter(|(family, ..)| *family == "snapshot")?;
    Some((namespace, segment as usize))
}

/// The family, namespace and slot of a key made by [`memory`], [`vector`], [`patch`] or [`manifest`].
pub fn parse_slot(key: &str) -> Option<(&str, NamespaceKey, u32)> {
    let (family, rest) = key.split_once('/')?;
    let (namespace, slot) = rest.split_once('/')?;
    Some((family, namespace.parse().ok()?, u32::from_str_radix(slot, 16).ok()?))
}

/// Sorts after every key with this prefix.
pub fn end_of(prefix: &str) -> String {
    format!("{prefix}~")
}

/// Sorts after this key, and before the next.
pub fn just_after(key: &str) -> String {
    format!("{key} ")
}

pub fn family(key: &str) -> &str {
    key.split('/').next().unwrap_or_default()
}

/// The name of the family that has a prefix.
pub const fn name_of(prefix: &str) -> &str {
    prefix.split_at(prefix.len() - 1).0
}
