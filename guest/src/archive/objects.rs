//! The archive's objects, which hold the texts of the oldest memories.
//!
//! An object is a Zstandard frame of export lines. Its name follows from its content, and only a hard delete ever
//! changes it, so a store that is restored from an older backup still finds its originals.

use crate::Host;
use crate::api::{Fault, Result, or_degrade};
use crate::model::{Id, Memory, Namespace, NamespaceKey};
use crate::store::frame::{self, Algorithm};
use crate::store::{self, Transaction, Versioned, keys};
use crate::text::hash;
use mymem_messages as messages;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const MARK: &str = "mark.txt";

/// Where a group's objects go. It is committed before the first of them, so that a hard delete can find them all,
/// even one whose move was cut short. The name is random, so stores can share an archive.
#[derive(Serialize, Deserialize)]
pub struct Folder {
    name: Id,
}

/// The prefix of a group's objects, if it can have any.
pub fn prefix(host: &dyn Host, namespace: NamespaceKey, group: u32) -> Result<Option<String>> {
    let entry = host.get(&[keys::folder(namespace, group)])?.pop().flatten();
    Ok(entry.as_ref().map(store::decode::<Folder>).transpose()?.map(|folder| format!("{}/", folder.name)))
}

/// Gives a group its folder, and says whether it had none.
pub fn reserve(host: &dyn Host, transaction: &mut Transaction, namespace: &Namespace, group: u32) -> Result<bool> {
    if prefix(host, namespace.key(), group)?.is_some() {
        return Ok(false);
    }
    let new_folder = |key: String| {
        let name = Id(hash(&[&key, &host.seed().to_string()]));
        Versioned { key, value: Folder { name }, version: 0 }
    };
    if store::get::<Folder>(host, keys::ARCHIVE)?.version == 0 {
        let mark = new_folder(keys::ARCHIVE.into());
        host.put(&format!("{}/{MARK}", mark.value.name), b"MyMem keeps old memories here.\n")?;
        transaction.save(&mark);
    }
    transaction.save(&new_folder(keys::folder(namespace.key(), group)));
    Ok(true)
}

/// Fails unless this is the archive that the store has used. An empty folder where a disk should be mounted would
/// otherwise take originals that the disk then hides, and would pass for purged.
pub fn recognise(host: &dyn Host) -> Result<()> {
    match store::get::<Folder>(host, keys::ARCHIVE)?.value {
        Some(Folder { name }) if host.names(&format!("{name}/"))?.is_empty() => Err(Fault::Unavailable(format!(
            "the archive lacks {name}/{MARK}, so it is not the one that this store has used. Mount or copy that \
             one; if it is lost, create that file"
        ))),
        _ => Ok(()),
    }
}

/// Stores an object, verifies what the host read back, and gives its size.
pub fn write(host: &dyn Host, object: &str, content: &str) -> Result<usize> {
    let read_back = host.put(object, &frame::pack(Algorithm::Zstd, content))?;
    match frame::unpack(&read_back) {
        Ok((_, read)) if read == content => Ok(read_back.len()),
        _ => Err(Fault::Unavailable(format!("the archive did not give back {object} as it was written"))),
    }
}

/// An object's lines, or None if there is no such object.
pub fn read(host: &dyn Host, object: &str) -> Result<Option<String>> {
    let damaged = |cause| Fault::Rejected(format!("{object} in the archive is damaged: {cause}"));
    host.fetch(object)?.map(|packed| Ok(frame::unpack(&packed).map_err(damaged)?.1)).transpose()
}

/// Every outcome is taken before `pending` is passed up, so that the host can work on them all at once.
pub fn together<T>(outcomes: impl Iterator<Item = Result<T>>) -> Result<Vec<std::result::Result<T, String>>> {
    outcomes.collect::<Vec<_>>().into_iter().map(or_degrade).collect()
}

/// Puts the originals in place of stubs. If some stay stubs, it says why.
pub fn restore<'a>(host: &dyn Host, memories: impl IntoIterator<Item = &'a mut Memory>) -> Result<Option<String>> {
    let mut stubs: Vec<&mut Memory> = memories.into_iter().filter(|memory| memory.stub.is_some()).collect();
    let objects: BTreeSet<String> = stubs.iter().flat_map(|memory| &memory.stub).map(|it| it.object.clone()).collect();
    let mut originals = BTreeMap::new();
    let mut failure = None;
    for content in together(objects.iter().map(|object| read(host, object)))? {
        let content = content.unwrap_or_else(|cause| failure.replace(cause).and(None)).unwrap_or_default();
        let memories = content.lines().filter_map(|line| serde_json::from_str::<Memory>(line).ok());
        originals.extend(memories.map(|memory| (Id(hash(&[&memory.text])), memory.text)));
    }
    for memory in &mut stubs {
        let Some(stub) = &memory.stub else { continue };
        match originals.get(&stub.hash) {
            Some(original) => (memory.text, memory.stub) = (original.clone(), None),
            None => drop(failure.get_or_insert_with(|| format!("the archive has no original in {}", stub.object))),
        }
    }
    Ok(failure.filter(|_| stubs.iter().any(|memory| memory.stub.is_some())))
}

/// As [`restore`], but a text that was short enough to be its own summary needs no archive.
pub fn complete<'a>(host: &dyn Host, memories: impl IntoIterator<Item = &'a mut Memory>) -> Result<Option<String>> {
    let mut memories: Vec<&mut Memory> = memories.into_iter().collect();
    memories.iter_mut().filter(|memory| !memory.is_abridged()).for_each(|memory| memory.stub = None);
    restore(host, memories)
}

/// Tells a reader that some results are not whole.
pub fn note(failure: Option<String>) -> Option<String> {
    failure.map(messages::archive_unreachable)
}
