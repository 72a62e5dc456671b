//! Makes the stored links, and offers the doubtful ones for review.
//!
//! Temporal and entity edges need no record: the index derives them from times, conversations and names.

use super::edits::Edits;
use crate::api::{Candidate, LinkKind, Result};
use crate::index::{self, Corpus, Doc, Ranking, Vector};
use crate::limits;
use crate::model::{Id, Link, Memory};
use crate::text::{self, Pattern, pattern};

/// From this cosine two memories are linked at once; from the lower one they are offered.
const LINK_COSINE: f32 = 0.80;
const OFFER_COSINE: f32 = 0.40;
const MAX_PER_KIND: usize = 3;
/// A cause often shares no word with its effect, so this many of the latest memories are considered too.
const RECENT_CAUSES: usize = 10;

/// Says that the statement has a cause.
static EFFECT_CUE: Pattern = pattern!(
    r"\b(because|due to|owing to|as a result|therefore|that's why|so that|thanks to|decided|chose|switched)\b|, so ",
    r"|因为|由于|所以|因此|于是|为了|决定|改用",
);
/// Says that the statement has an effect.
static CAUSE_CUE: Pattern = pattern!(r"\b(caused|causes|led to|leads to|resulted in|forced)\b|导致|造成|引起|使得");

/// Adds a link to one of its ends, in place of an earlier one of that kind between the two.
pub fn attach(memory: &mut Memory, link: Link) -> bool {
    let id = memory.id;
    memory.links.retain(|known| (known.kind, known.other(id)) != (link.kind, link.other(id)));
    let has_room = memory.links.len() < limits::LINKS;
    if has_room {
        memory.links.push(link);
    }
    has_room
}

/// Links a stored memory to the admitted ones that are nearly the same in meaning, and gives those, best first.
pub fn link_by_meaning(
    corpus: &Corpus,
    edits: &mut Edits,
    doc: Doc,
    vector: &Vector,
    admit: impl Fn(Doc) -> bool,
) -> Result<Ranking> {
    let mut near = corpus.nearest(vector, MAX_PER_KIND, |other| admit(other) && corpus.row(other).is_current())?;
    near.retain(|(_, cosine)| *cosine >= LINK_COSINE);
    for (other, cosine) in near.iter().copied() {
        let link = semantic(Id(corpus.row(doc).id), Id(corpus.row(other).id), cosine);
        if attach(edits.change(corpus, other)?, link) {
            attach(edits.change(corpus, doc)?, link);
        }
    }
    Ok(near)
}

/// Links a memory to the one that tells its cause, if that is still current.
pub fn link_cause(corpus: &Corpus, edits: &mut Edits, cause: Id, effect: Id) -> Result<()> {
    let Some(doc) = corpus.find(cause).filter(|doc| corpus.row(*doc).is_current() && cause != effect) else {
        return Ok(());
    };
    let link = Link { from: cause, to: effect, kind: LinkKind::Causal, weight: 1.0 };
    if attach(edits.change(corpus, doc)?, link) {
        attach(edits.change_id(corpus, effect)?, link);
    }
    Ok(())
}

fn semantic(from: Id, to: Id, cosine: f32) -> Link {
    Link { from, to, kind: LinkKind::Semantic, weight: rounded(cosine) }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score.clamp(0.0, 1.0)) * 100.0).round() / 100.0
}

/// Links a new memory where that is certain, and lists what else it may relate to.
/// `near` is the nearest by vector, if it has one.
pub fn introduce(
    corpus: &Corpus,
    edits: &mut Edits,
    memory: &mut Memory,
    near: Option<Ranking>,
) -> Result<Vec<Candidate>> {
    let replaced = memory.supersedes;
    let eligible = |doc: Doc| corpus.row(doc).is_current() && Some(Id(corpus.row(doc).id)) != replaced;
    let terms = text::terms(&memory.text);
    let by_words = index::by_keyword(corpus, &terms, MAX_PER_KIND, eligible);
    let by_meaning = near.is_some();
    let near =
        near.unwrap_or_else(|| by_words.clone()).into_iter().filter(|(doc, _)| eligible(*doc)).take(2 * MAX_PER_KIND);
    let mut candidates = Vec::new();
    for (rank, (doc, score)) in near.enumerate().filter(|(_, (_, score))| *score >= OFFER_COSINE) {
        if by_meaning && score >= LINK_COSINE && rank < MAX_PER_KIND {
            let link = semantic(memory.id, Id(corpus.row(doc).id), score);
            if attach(edits.change(corpus, doc)?, link) {
                attach(memory, link);
            }
        } else if candidates.len() < MAX_PER_KIND {
            let reason = if by_meaning { "close in meaning" } else { "shares words" };
            candidates.push(candidate(&corpus.memory(doc)?, LinkKind::Semantic, score, reason));
        }
    }
    let mut suspects: Vec<Doc> = by_words.into_iter().map(|(doc, _)| doc).collect();
    let recent: Vec<Doc> =
        corpus.newest(RECENT_CAUSES).filter(|doc| eligible(*doc) && !suspects.contains(doc)).collect();
    suspects.extend(recent);
    candidates.extend(causal_candidates(memory, &terms, &corpus.memories(&suspects)?));
    Ok(candidates)
}

fn causal_candidates(memory: &Memory, terms: &[text::Term], suspects: &[Memory]) -> Vec<Candidate> {
    let cues = |memory: &Memory| {
        let opening = text::fold(&text::shorten(&memory.text, 600));
        (EFFECT_CUE.is_match(&opening), CAUSE_CUE.is_match(&opening))
    };
    let (is_effect, is_cause) = cues(memory);
    let mut candidates = Vec::new();
    for other in suspects {
        let other_terms = text::terms(&text::shorten(&other.text, 600));
        let shared = text::overlap(&other_terms, terms);
        let adjacent = other.source.session == memory.source.session
            && (memory.at.0 - other.at.0).abs() < crate::model::Timestamp::HOUR;
        let (other_is_effect, other_is_cause) = if shared >= 0.15 { cues(other) } else { (false, false) };
        let is_near = shared >= 0.15 || adjacent;
        let reason = if (is_effect && is_near) || other_is_cause {
            "may be a cause of the new memory: link from this id"
        } else if (is_cause && is_near) || other_is_effect {
            "may be an effect of the new memory: link to this id"
        } else {
            continue;
        };
        candidates.push(candidate(other, LinkKind::Causal, 0.2 + 0.8 * shared, reason));
    }
    candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
    candidates.truncate(MAX_PER_KIND);
    candidates
}

fn candidate(memory: &Memory, kind: LinkKind, score: f32, reason: &str) -> Candidate {
    Candidate {
        id: memory.id.to_string(),
        summary: memory.summary(),
        kind,
        score: rounded(score),
        reason: reason.into(),
    }
}
