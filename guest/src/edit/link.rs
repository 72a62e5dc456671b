//! An explicit link between two memories.

use crate::access::Access;
use crate::api::{Edge, Fault, LinkRequest, Result};
use crate::call::Call;
use crate::index::IndexCache;
use crate::limits;
use crate::model::{Id, Link};
use crate::reconcile::{Edits, attach};
use mymem_messages as messages;

pub fn link(call: &Call, indexes: &mut IndexCache, access: &Access, request: &LinkRequest) -> Result<Edge> {
    let weight = limits::fraction("weight", request.weight.unwrap_or(1.0))?;
    let namespaces = access.readable(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::default();
    let ends = [corpus.resolve(&request.from)?, corpus.resolve(&request.to)?];
    let [from, to] = ends.map(|doc| Id(corpus.row(doc).id));
    if from == to {
        return Err(Fault::Invalid("from and to are the same memory".into()));
    }
    let link = Link { from, to, kind: request.kind, weight };
    for doc in ends {
        let memory = edits.change(&corpus, doc)?;
        if memory.forgotten_at.is_some() {
            return Err(Fault::Invalid(messages::cannot_link_forgotten(memory.id)));
        }
        if !attach(memory, link) {
            return Err(Fault::Invalid(format!("memory {} already has {} links, the limit", memory.id, limits::LINKS)));
        }
    }
    edits.commit(call)?;
    Ok(link.edge())
}
