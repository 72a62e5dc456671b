//! Finds the memories that answer a query: BM25 and vectors, summed.

use crate::Engine;
use crate::access::Access;
use crate::api::*;
use crate::embedding::Embedded;
use crate::index::{Corpus, Doc, Marker};
use crate::limits;
use crate::model::{Memory, Moment};
use crate::text::{self, Term};
use std::collections::{BTreeMap, BTreeSet};

/// A memory that a search returned.
pub struct Found {
    pub memory: Memory,
    pub score: f32,
    pub signals: Vec<(&'static str, f32)>,
}

impl Found {
    pub fn hit(&self, full_text: bool, most_chars: usize) -> Hit {
        let memory = &self.memory;
        let rounded = |value: f32| (f64::from(value) * 1e4).round() / 1e4;
        Hit {
            id: memory.id.to_string(),
            external_id: memory.external_id.clone(),
            summary: text::shorten(&memory.summary(), most_chars),
            content: full_text.then(|| text::shorten(&memory.text, most_chars)),
            category: memory.category,
            scope: memory.place.scope.clone(),
            at: memory.at.to_string(),
            score: rounded(self.score),
            signals: self.signals.iter().map(|(name, value)| ((*name).to_owned(), rounded(*value))).collect(),
        }
    }
}

/// A request with nothing but a query.
pub fn plain_request(query: &str) -> RecallRequest {
    RecallRequest {
        query: query.to_owned(),
        limit: None,
        include_full_text: None,
        max_chars_per_item: None,
        scope: None,
        category: None,
        type_: None,
        tags: Vec::new(),
        as_of: None,
    }
}

pub fn recall(engine: &mut Engine, access: &Access, request: &RecallRequest) -> Result<Recalled> {
    let most_chars = limits::count("maxCharsPerItem", request.max_chars_per_item, u32::MAX, u32::MAX)?;
    let (found, notes) = search(engine, access, request)?;
    let full_text = request.include_full_text.unwrap_or(false);
    Ok(Recalled { memories: found.iter().map(|found| found.hit(full_text, most_chars)).collect(), notes })
}

pub fn explain(engine: &mut Engine, access: &Access, request: &ExplainRequest) -> Result<Explanation> {
    let ExplainRequest { query, limit, scope, category, type_, tags, as_of, .. } = request.clone();
    let started = engine.host.ticks();
    let found =
        recall(engine, access, &RecallRequest { limit, scope, category, type_, tags, as_of, ..plain_request(&query) })?;
    let (count, micros) = (found.memories.len() as u32, engine.host.ticks() - started);
    let stages = vec![Stage { name: "search".into(), count, micros, detail: found.notes.join("; ") }];
    Ok(Explanation { stages, memories: found.memories, dropped: Vec::new() })
}

/// The memories worth injecting into a cleaned prompt, best first. `_recent` is the turns before it, oldest first.
pub fn for_prompt(
    engine: &mut Engine,
    access: &Access,
    prompt: &str,
    _recent: &[(Role, String)],
) -> Result<Vec<Found>> {
    let request = RecallRequest { limit: Some(engine.config.inject_items as u32), ..plain_request(&query_of(prompt)) };
    let (mut found, _) = search(engine, access, &request)?;
    found.retain(|found| found.score >= 0.25);
    Ok(found)
}

/// Starts on the embedding that [`for_prompt`] will ask for.
pub fn prepare(engine: &mut Engine, _access: &Access, prompt: &str) -> Result<()> {
    engine.embed_one(&query_of(prompt), Purpose::Query).map(drop)
}

fn query_of(prompt: &str) -> String {
    text::shorten(prompt, 2000)
}

/// The admitted memories that share most with some terms, best first, scored from 0 to about 1.
pub fn by_keyword(corpus: &Corpus, terms: &[Term], count: usize, admit: impl Fn(Doc) -> bool) -> Vec<(Doc, f32)> {
    let (mut scores, mut total, mean_length) = (BTreeMap::<Doc, f32>::new(), 0.0, corpus.mean_length());
    for term in terms.iter().collect::<BTreeSet<_>>() {
        let frequency = corpus.frequency(*term).max(1) as f32;
        let rarity = (1.0 + (corpus.len() as f32 - frequency + 0.5) / (frequency + 0.5)).ln();
        total += rarity;
        corpus.postings(*term, |doc, count| {
            let norm = 1.2 * (0.5 + 0.5 * corpus.row(doc).length as f32 / mean_length.max(1.0));
            *scores.entry(doc).or_default() += rarity * 2.2 * count as f32 / (count as f32 + norm);
        });
    }
    let mut best: Vec<_> =
        scores.into_iter().filter(|(doc, _)| admit(*doc)).map(|(doc, sum)| (doc, sum / total)).collect();
    best.sort_by(|left, right| right.1.total_cmp(&left.1));
    best.truncate(count);
    best
}

fn search(engine: &mut Engine, access: &Access, request: &RecallRequest) -> Result<(Vec<Found>, Vec<String>)> {
    let query = limits::text("query", &request.query, limits::QUERY_CHARS)?;
    let limit = limits::count("limit", request.limit, 5, 50)?;
    let tags = limits::names("tags", &request.tags, limits::TAGS)?;
    let as_of: Option<Moment> = request.as_of.as_deref().map(|at| access.zone.read("asOf", at)).transpose()?;
    let places = access.readable(request.scope.as_deref())?;
    engine.load(&places)?;
    let mut notes = Vec::new();
    if engine.corpus(&places).is_empty() {
        return Ok((Vec::new(), notes));
    }
    let vector = engine.embed_one(query, Purpose::Query)?;
    if let Embedded::Failed(cause) = &vector {
        notes.push(format!("searched by keyword only: {cause}"));
    }
    let corpus = engine.corpus(&places);
    let tagged: Vec<BTreeSet<Doc>> = tags.iter().map(|tag| corpus.marked(Marker::Tag(tag)).collect()).collect();
    let admit = |doc: Doc| {
        let row = corpus.row(doc);
        as_of.map_or(row.is_current() && row.valid_until > engine.now.0, |moment| row.was_true_at(moment))
            && request.category.is_none_or(|category| category == row.category())
            && request.type_.is_none_or(|channel| channel == Channel::Both || channel == row.category().channel())
            && tagged.iter().all(|docs| docs.contains(&doc))
    };
    let mut signals = BTreeMap::<Doc, Vec<(&'static str, f32)>>::new();
    for (doc, score) in by_keyword(&corpus, &text::terms(query), 100, admit) {
        signals.entry(doc).or_default().push(("bm25", score));
    }
    if let Some(vector) = vector.ready() {
        for (doc, cosine) in corpus.nearest(&vector, 100, admit)? {
            signals.entry(doc).or_default().push(("vector", cosine * 0.5));
        }
    }
    let sum = |signals: &[(&str, f32)]| signals.iter().map(|signal| signal.1).sum::<f32>();
    let mut ranked: Vec<_> = signals.into_iter().collect();
    ranked.sort_by(|left, right| sum(&right.1).total_cmp(&sum(&left.1)));
    ranked.truncate(limit);
    let memories = corpus.memories(&ranked.iter().map(|(doc, _)| *doc).collect::<Vec<_>>())?;
    let found =
        memories.into_iter().zip(ranked).map(|(memory, (_, signals))| Found { memory, score: sum(&signals), signals });
    Ok((found.collect(), notes))
}
