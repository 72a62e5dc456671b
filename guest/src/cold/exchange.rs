//! Sends a group's oldest texts to the archive, and fetches those that are in use again.

use super::pack::{Item, MAX_BYTES};
use super::summary;
use crate::api::{Fault, Result};
use crate::archive::{complete, prefix, recognise, write};
use crate::model::{Id, Memory, Namespace, Stub, Temperature};
use crate::text::hash;
use crate::{Host, store};
use std::collections::BTreeMap;

/// Fetches the originals that are no longer due for the archive and, if it `sends`, stores one object of those that are.
pub fn exchange(
    host: &dyn Host,
    namespace: &Namespace,
    group: u32,
    items: &mut BTreeMap<u32, Item>,
    sends: bool,
) -> Result<()> {
    let is_wanted = |item: &&mut Item| item.memory.stub.is_some() && item.temperature != Temperature::Archive;
    let mut wanted: Vec<&mut Item> = items.values_mut().filter(is_wanted).collect();
    let mut fetched: Vec<Memory> = wanted.iter().map(|item| item.memory.clone()).collect();
    let failure = complete(host, &mut fetched)?;
    for (item, whole) in wanted.iter_mut().zip(fetched).filter(|(_, memory)| memory.stub.is_none()) {
        item.change(|memory| *memory = whole);
    }
    if let Some(prefix) = prefix(host, namespace.key(), group)?.filter(|_| sends) {
        let is_due = |item: &&mut Item| item.memory.stub.is_none() && item.temperature == Temperature::Archive;
        send(host, &prefix, items.values_mut().filter(is_due))?;
    }
    failure.map_or(Ok(()), |cause| Err(Fault::Unavailable(cause)))
}

fn send<'a>(host: &dyn Host, prefix: &str, due: impl Iterator<Item = &'a mut Item>) -> Result<()> {
    let mut content = String::new();
    let mut sent = Vec::new();
    for item in due {
        if content.len() >= MAX_BYTES {
            break;
        }
        // The quote stays with the stub alone, where forgetting another memory of the same sentence can reach it.
        let mut memory = item.memory.clone();
        memory.source.quote = None;
        content.extend([store::memory_line(&memory).as_str(), "\n"]);
        sent.push(item);
    }
    if sent.is_empty() {
        return Ok(());
    }
    recognise(host)?;
    let object = format!("{prefix}{}.jsonl.zst", Id(hash(&[&content])));
    let share = (write(host, &object, &content)? / sent.len()) as u32;
    for item in sent {
        let object = object.clone();
        let bytes = item.record.len() as u32;
        item.change(|memory| {
            let (gist, words) = summary::abridge(&memory.text);
            memory.stub = Some(Stub { object, hash: Id(hash(&[&memory.text])), bytes, share, words });
            memory.text = gist;
        });
    }
    Ok(())
}
