//! Gives every memory a vector in the active space, which is also how a change of embedder reindexes.
//!
//! The queue is each head's `embedded` mark, so it is durable, resumable, and costs no record per memory.
//! A long queue is first worked off out of order, [newest first](super::backlog). The mark then passes over that work.

use super::backlog::Backlog;
use super::save;
use super::work_list::{LOOKS_PER_CALL, WorkList};
use crate::Host;
use crate::api::{Fault, Level, Purpose, Result, State};
use crate::call::Call;
use crate::embedding::{Embedded, Embedder};
use crate::index::{Doc, IndexCache, Space, Vector};
use crate::model::{Id, Memory, Namespace, NamespaceKey, Origin, Timestamp};
use crate::queue::lease::{self, Claim};
use crate::queue::{Schedule, retry_wait};
use crate::reconcile::{self, Edits};
use crate::store::{self, Head, Transaction, keys};
use std::collections::BTreeMap;

const BATCH: u32 = 64;
/// A shorter queue is soon done in any order, and needs no index.
const LONG_QUEUE: u32 = 4 * BATCH;
/// One lease covers all embedding.
const WORK: Id = Id(0);

#[derive(Default)]
pub struct Embedding {
    backoff: Backoff,
    backlogs: BTreeMap<NamespaceKey, Backlog>,
}

/// The slots that one step embeds.
struct Batch {
    slots: Vec<u32>,
    /// Where the head's mark stands afterwards.
    mark: u32,
    /// How many slots then wait.
    left: u32,
}

#[derive(Default)]
struct Backoff {
    failures: u32,
    last: Option<(Timestamp, String)>,
}

pub fn step(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    work_list: &mut WorkList,
    embedding: &mut Embedding,
    schedule: &mut Schedule,
) -> Result<Option<String>> {
    let name = match embedder.name(call) {
        Embedded::Off => return Ok(None),
        Embedded::Ready(name) => Ok(name),
        Embedded::Failed(cause) => Err(cause),
    };
    // Until this process's embedder has answered once, it has no space, and everything is to do.
    let space = call.space().filter(|space| name.as_ref().ok().is_none_or(|name| *name == space.name)).cloned();
    let done = |head: &Head| space.as_ref().map_or(0, |space| head.embedded_in(space.id()));
    let Some(head) = &next_unfinished(call.host, work_list, done)? else { return Ok(None) };
    let left = head.slots - done(head);
    let Backoff { failures, last } = &embedding.backoff;
    let outage = last.as_ref().filter(|(at, _)| !schedule.is_due(at.plus(retry_wait(*failures)), Some(*at)));
    if let Some(cause) = name.as_ref().err().or(outage.map(|(_, cause)| cause)) {
        schedule.waiting(format!("{left} memories wait for the embedder, and are found by keyword meanwhile: {cause}"));
        return Ok(None);
    }
    match lease::claim(call, schedule, WORK, None)? {
        Claim::Mine => {
            if let Some(did) = save::overdue(call, indexes, head)? {
                return Ok(Some(did));
            }
            let did = embedding.embed_next(call, indexes, embedder, head, space.as_ref())?;
            work_list.move_first_to_back();
            Ok(Some(did))
        }
        Claim::JustTaken => Ok(Some("took the embedding queue".into())),
        Claim::Theirs => Ok(None),
    }
}

/// The first namespace on the work list that has memories to embed. Those before it are struck off.
fn next_unfinished(host: &dyn Host, work_list: &mut WorkList, done: impl Fn(&Head) -> u32) -> Result<Option<Head>> {
    for _ in 0..LOOKS_PER_CALL {
        let Some(namespace) = work_list.first() else { return Ok(None) };
        match Head::read(host, namespace)?.filter(|head| done(head) < head.slots) {
            None => work_list.drop_first(),
            head => return Ok(head),
        }
    }
    Err(Fault::Again)
}

impl Embedding {
    fn embed_next(
        &mut self,
        call: &Call,
        indexes: &mut IndexCache,
        embedder: &mut Embedder,
        head: &Head,
        space: Option<&Space>,
    ) -> Result<String> {
        let key = head.namespace.key();
        let batch = self.next_batch(indexes, head, space)?;
        let memories = lacking_vectors(call.host, key, &batch.slots, space)?;
        if let Err(cause) = embed_batch(call, indexes, embedder, head, &batch, &memories, space)? {
            call.host.log(Level::Warn, &format!("embedding will be retried: {cause}"));
            self.backoff = Backoff { failures: self.backoff.failures + 1, last: Some((call.now, cause)) };
            let mut transaction = call.transaction();
            lease::release(&mut transaction, WORK);
            transaction.commit()?;
            return Ok("put off embedding".into());
        }
        self.backoff = Backoff::default();
        self.backlogs.entry(key).and_modify(Backlog::strike_off);
        if batch.mark == head.slots {
            self.backlogs.remove(&key);
        }
        Ok(format!("embedded {} memories, {} to go", memories.len(), batch.left))
    }

    fn next_batch(&mut self, indexes: &mut IndexCache, head: &Head, space: Option<&Space>) -> Result<Batch> {
        let mark = space.map_or(0, |space| head.embedded_in(space.id()));
        let in_order = |start: u32| {
            let end = head.slots.min(start + BATCH);
            Batch { slots: (start..end).collect(), mark: end, left: head.slots - end }
        };
        if head.slots - mark <= LONG_QUEUE {
            self.backlogs.remove(&head.namespace.key());
            return Ok(in_order(mark));
        }
        // A new embedder's first answer only sets up its space, so no memory is spent on it.
        let Some(space) = space else { return Ok(Batch { slots: Vec::new(), mark, left: head.slots }) };
        let namespaces = std::slice::from_ref(&head.namespace);
        indexes.load(namespaces)?;
        let corpus = indexes.corpus(namespaces);
        let backlog = self.backlogs.entry(head.namespace.key()).or_default();
        backlog.refresh(&corpus, head, space.id());
        let slots = backlog.take_newest(BATCH as usize);
        if slots.is_empty() {
            let first_lacking = corpus.slots(mark..head.slots).find(|doc| corpus.lacks_vector(*doc));
            return Ok(in_order(first_lacking.map_or(head.slots, |doc| doc.slot)));
        }
        Ok(Batch { mark, left: backlog.waiting() as u32, slots })
    }
}

/// Embeds a batch's memories and commits their vectors. The inner error says why the embedder gave none.
fn embed_batch(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    head: &Head,
    batch: &Batch,
    memories: &[(u32, Memory)],
    space: Option<&Space>,
) -> Result<std::result::Result<(), String>> {
    let mut texts: Vec<String> =
        memories.iter().map(|(_, memory)| memory.mask_if_secret(&memory.searchable())).collect();
    if space.is_none() && texts.is_empty() {
        texts.push("dimension probe".into());
    }
    let embedded =
        if texts.is_empty() { Embedded::Ready(Vec::new()) } else { embedder.embed(call, &texts, Purpose::Passage)? };
    let (vectors, space) = match (embedded, space) {
        (Embedded::Ready(vectors), Some(space)) => (vectors, space.id()),
        (Embedded::Failed(cause), _) => return Ok(Err(cause)),
        _ => return Ok(Err("it refused every text".into())),
    };
    let mut transaction = call.transaction();
    store_vectors(call, indexes, &mut transaction, &head.namespace, memories, &vectors, space)?;
    let stored = transaction.head(&head.namespace)?;
    stored.space = space;
    stored.embedded = batch.mark;
    if batch.mark == head.slots {
        lease::release(&mut transaction, WORK);
    } else {
        lease::extend(call, &mut transaction, WORK);
    }
    transaction.commit().map(Ok)
}

/// The memories in some slots that have no vector in a space, each with its slot.
fn lacking_vectors(
    host: &dyn Host,
    namespace: NamespaceKey,
    slots: &[u32],
    space: Option<&Space>,
) -> Result<Vec<(u32, Memory)>> {
    let wanted: Vec<_> =
        slots.iter().flat_map(|&slot| [keys::memory(namespace, slot), keys::vector(namespace, slot)]).collect();
    let records = store::records::get(host, &wanted)?;
    let lacking = slots.iter().zip(records.as_chunks::<2>().0).filter_map(|(&slot, [memory, vector])| {
        let has_vector = space.zip(vector.as_ref()).is_some_and(|(space, vector)| space.decode(vector).is_some());
        Some((slot, store::decode::<Memory>(memory.as_ref().filter(|_| !has_vector)?).ok()?))
    });
    Ok(lacking.collect())
}

/// Writes the vectors of some memories, and links the new ones among them to their nearest neighbours.
fn store_vectors(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    memories: &[(u32, Memory)],
    vectors: &[Option<Vector>],
    space: Id,
) -> Result<()> {
    // Linking costs a search per memory, so it is done for what is new, and not for passages, imports or a reindex.
    let is_new = |memory: &Memory| {
        memory.source.origin != Origin::Import
            && memory.passage.is_none()
            && memory.state() == State::Current
            && memory.valid_from.plus(Timestamp::DAY) > call.now
    };
    let namespaces = std::slice::from_ref(namespace);
    if memories.iter().any(|(_, memory)| is_new(memory)) {
        indexes.load(namespaces)?;
    }
    let mut edits = Edits::default();
    for ((slot, memory), vector) in memories.iter().zip(vectors) {
        let Some(vector) = vector else { continue };
        transaction.set_vector(namespace, *slot, vector.encode(space))?;
        if is_new(memory) {
            let doc = Doc { partition: 0, slot: *slot };
            reconcile::link_by_meaning(&indexes.corpus(namespaces), &mut edits, doc, vector, |other| other != doc)?;
        }
    }
    edits.write(call, transaction)
}
