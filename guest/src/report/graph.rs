//! The neighbourhood of a memory or a name, over the edges that a search walks.

use super::cards::{card, newest, positions};
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Id, Memory, Timestamp};
use crate::{limits, text};
use std::collections::BTreeMap;

const MAX_MEMORIES: usize = 60;
/// With no centre, or with a name at the centre, the graph starts from this many memories.
const SEEDS: usize = 24;
const NAMES_PER_MEMORY: usize = 8;
const MEMORIES_PER_NAME: usize = 6;

pub fn graph(call: &Call, indexes: &mut IndexCache, access: &Access, request: &GraphRequest) -> Result<Graph> {
    let name = request.entity.as_deref().map(|name| limits::text("entity", name, limits::NAME_CHARS)).transpose()?;
    let namespaces = access.readable(request.scope.as_deref())?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut walk = Walk { corpus: &corpus, now: call.now, kinds: &request.kinds, reached: Vec::new(), trimmed: false };
    let (centre, seeds, steps) = match (&request.memory_id, name) {
        (Some(_), Some(_)) => return Err(Fault::Invalid("give memoryId or entity, not both".into())),
        (Some(id), None) => {
            let doc = corpus.resolve(id)?;
            (Some(Id(corpus.row(doc).id).to_string()), vec![doc], 2)
        }
        (None, Some(name)) => (Some(entity_id(name)), walk.mentioning(name).take(SEEDS + 1).collect(), 1),
        (None, None) => (None, newest(positions(&corpus, |doc, _| walk.is_current(doc)), SEEDS + 1), 1),
    };
    walk.trimmed = seeds.len() > SEEDS;
    walk.reach(seeds.into_iter().take(SEEDS))?;
    let mut visited = 0;
    for _ in 0..steps {
        let next: Vec<Doc> =
            walk.reached[visited..].iter().flat_map(|(doc, memory)| walk.around(*doc, memory)).collect();
        visited = walk.reached.len();
        walk.reach(next)?;
    }
    Ok(walk.draw(centre))
}

struct Walk<'a> {
    corpus: &'a Corpus<'a>,
    now: Timestamp,
    kinds: &'a [LinkKind],
    /// Nearest the centre first.
    reached: Vec<(Doc, Memory)>,
    trimmed: bool,
}

impl Walk<'_> {
    fn follows(&self, kind: LinkKind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    fn is_current(&self, doc: Doc) -> bool {
        self.corpus.row(doc).state_at(self.now) == Some(State::Current)
    }

    fn has(&self, doc: Doc) -> bool {
        self.reached.iter().any(|(known, _)| *known == doc)
    }

    fn mentioning(&self, name: &str) -> impl Iterator<Item = Doc> {
        self.corpus.marked(Marker::Entity(name)).filter(|doc| self.is_current(*doc))
    }

    fn reach(&mut self, docs: impl IntoIterator<Item = Doc>) -> Result<()> {
        for doc in docs {
            match (self.has(doc), self.reached.len() < MAX_MEMORIES) {
                (true, _) => {}
                (false, true) => self.reached.push((doc, self.corpus.memory(doc)?)),
                (false, false) => self.trimmed = true,
            }
        }
        Ok(())
    }

    fn around(&self, doc: Doc, memory: &Memory) -> Vec<Doc> {
        let linked = self.corpus.links(doc).filter(|(_, link)| self.follows(link.kind));
        let mut docs: Vec<Doc> = linked.map(|(other, _)| other).collect();
        let row = self.corpus.row(doc);
        docs.extend([row.previous, row.next].into_iter().filter_map(|slot| self.in_conversation(doc, slot)));
        for name in names(memory).iter().filter(|_| self.follows(LinkKind::Entity)) {
            docs.extend(self.mentioning(name).take(MEMORIES_PER_NAME));
        }
        docs.retain(|doc| self.is_current(*doc));
        docs
    }

    fn in_conversation(&self, doc: Doc, slot: u32) -> Option<Doc> {
        (slot != Row::NO_SLOT && self.follows(LinkKind::Temporal)).then_some(Doc { slot, ..doc })
    }

    fn draw(&self, centre: Option<String>) -> Graph {
        let (mut edges, mut entities) = (Vec::<Edge>::new(), BTreeMap::<String, (String, Vec<String>)>::new());
        for (doc, memory) in &self.reached {
            let stored = self.corpus.links(*doc).filter(|(other, link)| self.follows(link.kind) && self.has(*other));
            let next = self.in_conversation(*doc, self.corpus.row(*doc).next).filter(|next| self.has(*next));
            let then = next.map(|next| {
                let to = Id(self.corpus.row(next).id).to_string();
                Edge { from: memory.id.to_string(), to, kind: LinkKind::Temporal, weight: 0.5 }
            });
            for edge in stored.map(|(_, link)| link.edge()).chain(then) {
                if !edges.iter().any(|known| (&known.from, &known.to, known.kind) == (&edge.from, &edge.to, edge.kind))
                {
                    edges.push(edge);
                }
            }
            for name in names(memory) {
                entities.entry(entity_id(&name)).or_insert((name, Vec::new())).1.push(memory.id.to_string());
            }
        }
        // A name that only one memory has joins nothing, and would only crowd the picture.
        entities.retain(|id, (_, matching_docs)| {
            let is_telling = matching_docs.len() > 1 || matching_docs.first() == centre.as_ref();
            Some(id) == centre.as_ref() || (self.follows(LinkKind::Entity) && is_telling)
        });
        let mut nodes = Vec::new();
        for (id, (name, matching_docs)) in entities {
            let edge = |from| Edge { from, to: id.clone(), kind: LinkKind::Entity, weight: 1.0 };
            edges.extend(matching_docs.into_iter().map(edge));
            nodes.push(EntityNode { mentions: self.mentioning(&name).count() as u32, id, name });
        }
        let memories = self.reached.iter().map(|(doc, memory)| card(self.corpus, *doc, memory, self.now)).collect();
        Graph { centre, memories, entities: nodes, edges, trimmed: self.trimmed }
    }
}

fn names(memory: &Memory) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in memory.entities.iter().cloned().chain(text::entities(&memory.text)) {
        if names.len() < NAMES_PER_MEMORY
            && names.iter().all(|known| text::entity_key(known) != text::entity_key(&name))
        {
            names.push(name);
        }
    }
    names
}

fn entity_id(name: &str) -> String {
    format!("entity:{}", text::entity_key(name))
}
