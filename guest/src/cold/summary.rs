//! Summaries that need no chat model: of a batch, and of one long text.

use crate::api::Result;
use crate::config::Method;
use crate::index::{Corpus, Doc, Space, Vector};
use crate::limits::SUMMARY_CHARS;
use crate::model::Memory;
use crate::store::manifest::Summary;
use crate::text::{self, Term};
use std::collections::{BTreeMap, BTreeSet};

pub const PROMPT: &str = include_str!("digest.prompt.txt");
pub const MIN_FOR_A_MODEL: usize = 4;
const MAX_FOR_A_MODEL: usize = 24;
/// Ranking compares every sentence with every other.
const MAX_SENTENCES: usize = 192;
const MEMORIES_A_LINE: usize = 32;
const LINE_CHARS: usize = 120;
const RELATION_CHARS: usize = 40;
const DAMPING: f32 = 0.85;
const ROUNDS: usize = 15;
/// A sentence with this share of its terms in the summary already adds nothing.
const REPEATS: f32 = 0.6;

/// A memory of a batch, with its slot.
type Member<'a> = (u32, &'a Memory);
/// A line of a summary, with the slot that it is from.
type Line = (u32, String);

/// A method that finds nothing to work on gives way to TextRank. `corpus` is of the batch's namespace alone.
pub fn of_batch(method: Method, corpus: &Corpus, space: Option<&Space>, members: &[Member]) -> Result<Option<Summary>> {
    let count = members.len().div_ceil(MEMORIES_A_LINE);
    let (mut name, mut model, mut lines) = match method {
        Method::Triples => ("triples", None, by_triples(members, 2 * count)),
        Method::Auto | Method::Cluster if space.is_some() => {
            let docs: Vec<Doc> = members.iter().map(|(slot, _)| Doc { partition: 0, slot: *slot }).collect();
            ("cluster", space.map(|space| space.name.clone()), by_cluster(members, &corpus.vectors(&docs)?, count))
        }
        _ => ("", None, Vec::new()),
    };
    if lines.is_empty() {
        name = "textrank";
        model = None;
        lines = by_textrank(members, count);
    }
    let sources = lines.iter().map(|(slot, _)| *slot).collect();
    let lines: Vec<String> = lines.iter().map(|(_, line)| text::one_line(line, LINE_CHARS)).collect();
    Ok((!lines.is_empty()).then(|| Summary { method: name.into(), model, lines, sources }))
}

/// Members from all along a batch, for a chat model to read.
pub fn sample<'a>(members: &[Member<'a>]) -> Vec<Member<'a>> {
    members.iter().step_by(members.len().div_ceil(MAX_FOR_A_MODEL).max(1)).copied().collect()
}

/// A text's most central sentences, in their order, and then the words of the rest that those lack.
pub fn abridge(original: &str) -> (String, String) {
    if original.chars().nth(SUMMARY_CHARS).is_none() {
        return (original.to_owned(), String::new());
    }
    let sentences = text::sentences(original);
    let sentences = &sentences[..sentences.len().min(MAX_SENTENCES)];
    let mut chosen = BTreeSet::new();
    let mut room = SUMMARY_CHARS;
    for index in central(sentences) {
        let chars = sentences[index].chars().count() + 1;
        if chars <= room || chosen.is_empty() {
            chosen.insert(index);
            room = room.saturating_sub(chars);
        }
    }
    let gist = chosen.into_iter().map(|index| sentences[index]).collect::<Vec<_>>().join(" ");
    let gist = text::one_line(if gist.is_empty() { original } else { &gist }, SUMMARY_CHARS);
    let mut known: BTreeSet<Term> = text::terms(&gist).into_iter().collect();
    let pieces = original.split(|character: char| character.is_whitespace() || ",，、。！？；：".contains(character));
    let adds = |piece: &&str| text::terms(piece).into_iter().filter(|term| known.insert(*term)).count() > 0;
    (gist, pieces.filter(adds).collect::<Vec<_>>().join(" "))
}

fn by_textrank(members: &[Member], count: usize) -> Vec<Line> {
    let each = (MAX_SENTENCES / members.len().max(1)).max(1);
    let mut sentences = Vec::new();
    for (slot, memory) in members {
        // The longest, since the first is often a greeting.
        let mut own = text::sentences(&memory.text);
        own.sort_by_key(|sentence| std::cmp::Reverse(sentence.len()));
        sentences.extend(own.into_iter().take(each).map(|sentence| (*slot, text::shorten(sentence, 4 * LINE_CHARS))));
    }
    let mut chosen = central(&sentences.iter().map(|(_, sentence)| sentence.as_str()).collect::<Vec<_>>());
    chosen.truncate(count);
    chosen.sort_unstable();
    chosen.into_iter().map(|index| sentences[index].clone()).collect()
}

/// TextRank: PageRank over sentences, which are joined by the terms that they share, the rarer the more. Gives the
/// best first, without those that repeat better ones.
fn central(sentences: &[&str]) -> Vec<usize> {
    let terms: Vec<BTreeSet<Term>> = sentences.iter().map(|it| text::terms(it).into_iter().collect()).collect();
    let mut sentences_with: BTreeMap<Term, Vec<usize>> = BTreeMap::new();
    for (index, own) in terms.iter().enumerate() {
        own.iter().for_each(|term| sentences_with.entry(*term).or_default().push(index));
    }
    let sizes: Vec<f32> = terms.iter().map(|own| (own.len() as f32).ln_1p()).collect();
    let mut weights = vec![vec![0.0f32; terms.len()]; terms.len()];
    for sentences_with in sentences_with.values() {
        let idf = (terms.len() as f32 / sentences_with.len() as f32).ln_1p().powi(2);
        for (from, to) in sentences_with.iter().flat_map(|from| sentences_with.iter().map(move |to| (*from, *to))) {
            weights[from][to] += if from == to { 0.0 } else { idf / (sizes[from] + sizes[to]) };
        }
    }
    let totals: Vec<f32> = weights.iter().map(|row| row.iter().sum::<f32>().max(f32::EPSILON)).collect();
    let mut ranks = vec![1.0f32; terms.len()];
    for _ in 0..ROUNDS {
        let shares: Vec<f32> = ranks.iter().zip(&totals).map(|(rank, total)| rank / total).collect();
        let gained = |row: &Vec<f32>| row.iter().zip(&shares).map(|(weight, share)| weight * share).sum::<f32>();
        ranks = weights.iter().map(|row| 1.0 - DAMPING + DAMPING * gained(row)).collect();
    }
    let mut order: Vec<usize> = (0..terms.len()).collect();
    let mut said: BTreeSet<Term> = BTreeSet::new();
    order.sort_by(|left, right| ranks[*right].total_cmp(&ranks[*left]));
    order.retain(|index| {
        let is_new = (terms[*index].intersection(&said).count() as f32) < REPEATS * terms[*index].len() as f32;
        said.extend(terms[*index].iter().filter(|_| is_new));
        is_new
    });
    order
}

/// Greedy k-medoids: each is the memory that brings the others nearest to some choice.
fn by_cluster(members: &[Member], vectors: &[Option<Vector>], count: usize) -> Vec<Line> {
    let known: Vec<(&Member, &Vector)> =
        members.iter().zip(vectors).filter_map(|(it, at)| Some((it, at.as_ref()?))).collect();
    let cosines: Vec<Vec<f32>> =
        known.iter().map(|(_, one)| known.iter().map(|(_, other)| one.cosine(other)).collect()).collect();
    let mut nearest = vec![-1.0f32; known.len()];
    let mut chosen = BTreeSet::new();
    for _ in 0..count {
        let gain =
            |index: &usize| cosines[*index].iter().zip(&nearest).map(|(new, old)| (new - old).max(0.0)).sum::<f32>();
        let Some(best) = (0..known.len()).max_by(|left, right| gain(left).total_cmp(&gain(right))) else { break };
        nearest.iter_mut().zip(&cosines[best]).for_each(|(old, new)| *old = old.max(*new));
        chosen.insert(best);
    }
    chosen.into_iter().map(|index| known[index].0).map(|(slot, memory)| (*slot, memory.summary())).collect()
}

/// Two names in one sentence, with the words between them, for the names that come up most.
fn by_triples(members: &[Member], count: usize) -> Vec<Line> {
    let mut triples = Vec::new();
    let mut mentions = BTreeMap::<String, usize>::new();
    for (slot, memory) in members {
        for sentence in text::sentences(&text::shorten(&memory.text, 8 * LINE_CHARS)) {
            let given = memory.entities.iter().chain(&memory.source.speaker).cloned();
            let names = text::entities(sentence).into_iter().chain(given);
            let names: BTreeMap<usize, String> = names.filter_map(|name| Some((sentence.find(&name)?, name))).collect();
            names.values().for_each(|name| *mentions.entry(name.clone()).or_default() += 1);
            for ((start, subject), (end, object)) in names.iter().zip(names.iter().skip(1)) {
                let relation = sentence.get(start + subject.len()..*end).unwrap_or_default();
                let relation = relation.trim_matches(|character: char| !character.is_alphanumeric());
                if relation.chars().count() <= RELATION_CHARS && !text::terms(relation).is_empty() {
                    triples.push((*slot, subject.clone(), relation.to_owned(), object.clone()));
                }
            }
        }
    }
    triples.sort_by_key(|(_, subject, _, object)| std::cmp::Reverse(mentions[subject] * mentions[object]));
    let mut pairs = BTreeSet::new();
    triples.retain(|(_, subject, _, object)| pairs.insert((subject.clone(), object.clone())));
    let line = |(slot, subject, relation, object)| (slot, format!("{subject} → {relation} → {object}"));
    triples.into_iter().take(count).map(line).collect()
}
