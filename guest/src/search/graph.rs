//! Spreading activation from the best hits over four graphs, as a beam search.
//!
//! Causal and semantic edges are stored links. Temporal and entity edges can be stored too, but mostly follow
//! from the index: the order of a conversation, the times of memories, and the names that they share.

use super::bounded::Bounded;
use super::context::{after, before, nearness};
use super::intent::{Aim, Direction, Intent};
use super::pipeline::Anchor;
use super::pool::{Pool, Support};
use super::weights::Signal;
use crate::api::LinkKind;
use crate::index::{ByDoc, Corpus, Doc, Marker, Ranking, TopK, best, by_doc};
use crate::model::{Id, Memory, Timestamp};
use crate::text;

const BEAM: usize = 10;
const DEPTH: usize = 4;
/// A path ends when it carries less than this share of the best hit.
const MIN_FLOW: f32 = 0.04;
/// What a path must carry over an edge of the intent's own graph, or a stored one, to make a result by itself.
const FIRM: f32 = 0.15;
const NAMES_PER_MEMORY: usize = 8;
const EDGES_PER_NAME: usize = 5;
const EDGES_PER_DAY: usize = 4;
/// The weight of a step against the direction that the question asks for.
const BACKWARDS: f32 = 0.4;

struct Edge {
    to: Doc,
    kind: LinkKind,
    weight: f32,
    stored: bool,
}

/// Adds what the walk reaches to the pool, and says how many memories that is.
pub fn walk(
    corpus: &Corpus,
    intent: &Intent,
    anchors: &[Anchor],
    admit: impl Fn(Doc) -> bool,
    pool: &mut Pool,
) -> usize {
    let mut beam: Ranking = anchors.iter().map(|anchor| (anchor.doc, anchor.strength)).collect();
    let mut carried: ByDoc<f32> = beam.iter().copied().collect();
    let mut reached = by_doc::<()>(4 * BEAM);
    for depth in 0..DEPTH {
        let mut next = by_doc::<f32>(4 * BEAM);
        for (index, (from, strength)) in beam.iter().copied().enumerate() {
            let mut edges = stored(corpus, intent, from);
            edges.extend(consecutive(corpus, from));
            if depth == 0 {
                edges.extend(sharing_names(corpus, anchors[index].memory));
            }
            if depth == 0 && index == 0 && intent.aim == Aim::When {
                edges.extend(same_day(corpus, from));
            }
            for edge in edges.iter().filter(|edge| edge.to != from && admit(edge.to)) {
                let in_order =
                    intent.direction.map(|wanted| (wanted == Direction::After) == is_later(corpus, edge.to, from));
                let against = edge.kind == LinkKind::Temporal && in_order == Some(false);
                let flow = strength * edge.weight * intent.weight(edge.kind) * if against { BACKWARDS } else { 1.0 };
                // A path never feeds the stronger memory that it came from.
                if flow < MIN_FLOW || carried.get(&edge.to).is_some_and(|held| *held > strength) {
                    continue;
                }
                let candidate = pool.entry(edge.to).or_default();
                let signal = match edge.kind {
                    LinkKind::Causal => Signal::Causal,
                    LinkKind::Semantic => Signal::Semantic,
                    LinkKind::Entity => Signal::Entity,
                    LinkKind::Temporal if in_order == Some(true) => Signal::Sequence,
                    LinkKind::Temporal => Signal::Temporal,
                };
                candidate[signal] = candidate[signal].at_least(flow);
                let is_asked_for = edge.stored || intent.weight(edge.kind) > 0.5;
                candidate.support_if(is_asked_for, Support::Loose);
                candidate.support_if(is_asked_for && flow >= FIRM && signal != Signal::Temporal, Support::Firm);
                reached.insert(edge.to, ());
                next.entry(edge.to).and_modify(|known| *known = known.at_least(flow)).or_insert(flow);
            }
        }
        beam = best(
            next.into_iter().filter(|(doc, flow)| carried.get(doc).is_none_or(|held| held < flow)).collect(),
            BEAM,
        );
        carried.extend(beam.iter().copied());
    }
    reached.len()
}

fn is_later(corpus: &Corpus, doc: Doc, than: Doc) -> bool {
    (corpus.row(doc).at, doc) > (corpus.row(than).at, than)
}

fn stored(corpus: &Corpus, intent: &Intent, from: Doc) -> Vec<Edge> {
    let id = Id(corpus.row(from).id);
    let edges = corpus.links(from).map(|(to, link)| {
        let leads_to_effect = intent.aim == Aim::Why && link.kind == LinkKind::Causal && link.from == id;
        Edge {
            to,
            kind: link.kind,
            weight: link.weight as f32 * if leads_to_effect { BACKWARDS } else { 1.0 },
            stored: true,
        }
    });
    edges.collect()
}

fn consecutive<'a>(corpus: &'a Corpus, from: Doc) -> impl Iterator<Item = Edge> + 'a {
    before(corpus, from).take(1).chain(after(corpus, from).take(1)).map(move |to| {
        let weight = nearness(corpus.row(from), corpus.row(to)).at_least(0.5);
        Edge { to, kind: LinkKind::Temporal, weight, stored: false }
    })
}

/// The nearest memories in time within 24 hours, from any conversation.
fn same_day(corpus: &Corpus, from: Doc) -> impl Iterator<Item = Edge> {
    let row = corpus.row(from);
    let mut near = TopK::new(EDGES_PER_DAY);
    corpus.each_within(
        row.at - Timestamp::DAY..=row.at + Timestamp::DAY,
        |_| true,
        |doc, other| {
            if doc != from {
                near.push(doc, nearness(row, other));
            }
        },
    );
    near.finish().into_iter().map(|(to, nearness)| Edge {
        to,
        kind: LinkKind::Temporal,
        weight: 0.25 + nearness / 2.0,
        stored: false,
    })
}

/// The latest memories with each name. A name that many share is a weak tie.
fn sharing_names(corpus: &Corpus, memory: &Memory) -> Vec<Edge> {
    let mut edges = Vec::new();
    for name in memory.entities.iter().chain(&text::entities(&memory.text)).take(NAMES_PER_MEMORY) {
        let others = corpus.frequency(Marker::Entity(name).term()).saturating_sub(1).max(1);
        let weight = 1.0 / (others as f32).sqrt();
        let docs = corpus.marked(Marker::Entity(name)).take(EDGES_PER_NAME + 1);
        edges.extend(docs.map(|to| Edge { to, kind: LinkKind::Entity, weight, stored: false }));
    }
    edges
}
