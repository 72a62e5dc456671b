//! Gathers the memories about one person, project, goal, period or workflow into a scene.

use crate::access::Access;
use crate::api::{self, Category, Result, StatsRequest};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Id, Memory, Namespace, Timestamp};
use crate::store::{self, Transaction, Versioned, keys};
use crate::text::{self, Pattern, hash, pattern};
use crate::{Host, lifecycle};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const MIN_MEMBERS: usize = 3;
const MAX_MEMBERS: usize = 24;
const MAX_SCENES: usize = 100;
const WEEK: i64 = 7 * Timestamp::DAY;
/// 1970 began on a Thursday.
const FIRST_MONDAY: i64 = 4 * Timestamp::DAY;

/// Names that have no capitals to show them: relatives, familiar names, and a name that opens the sentence.
static SUBJECT: Pattern = pattern!(
    r"\b[Mm]y (mother|father|mum|mom|dad|sister|brother|wife|husband|partner|son|daughter|boss|dog|cat)\b",
    r"|^([A-Z][a-z]+)(?:'s| [a-z]+s\b| is\b)|(妈妈|爸爸|姐姐|妹妹|哥哥|弟弟|妻子|老婆|丈夫|老公|儿子|女儿|老板)|^([小老阿][一-龥])|([一-龥]{2}项目)",
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub id: Id,
    pub subject: String,
    /// The most valuable first.
    pub members: Vec<Id>,
    /// A model's summary of exactly these members.
    pub summary: Option<String>,
}

/// A namespace's scenes, the most recently changed last.
pub fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Vec<Scene>>> {
    store::get_or_default(host, &keys::scenes(namespace.key()))
}

/// Brings the scenes of some new memories up to date, and gives those that changed.
pub fn gather(corpus: &Corpus, scenes: &mut Vec<Scene>, new: &[Memory], now: Timestamp) -> Vec<Scene> {
    let mut changed: Vec<Scene> = Vec::new();
    let mut seen = BTreeSet::new();
    for memory in new {
        let topics = subjects(memory).into_iter().map(|subject| (subject, None));
        let week = (memory.at.0 - FIRST_MONDAY).div_euclid(WEEK) * WEEK + FIRST_MONDAY;
        let period = (memory.category == Category::Events)
            .then(|| (format!("Week of {:.10}", Timestamp(week).to_string()), Some(week)));
        for (subject, week) in topics.chain(period).filter(|(subject, _)| seen.insert(text::fold(subject))) {
            let mut docs = week.map_or_else(|| about(corpus, &subject), |week| events_in(corpus, week));
            docs.retain(|doc| is_member(corpus.row(*doc), now));
            let worth = |doc: &Doc| lifecycle::effective_importance(corpus.row(*doc), now);
            docs.sort_by(|left, right| worth(right).total_cmp(&worth(left)));
            let members: Vec<Id> = docs.iter().take(MAX_MEMBERS).map(|doc| Id(corpus.row(*doc).id)).collect();
            let id = Id(hash(&[&text::fold(&subject)]));
            let is_known = |scene: &Scene| {
                scene.members.len() == members.len() && scene.members.iter().all(|id| members.contains(id))
            };
            if members.len() >= MIN_MEMBERS && !scenes.iter().any(is_known) {
                scenes.retain(|scene| scene.id != id);
                scenes.push(Scene { id, subject, members, summary: None });
                changed.extend(scenes.last().cloned());
            }
        }
    }
    scenes.drain(..scenes.len().saturating_sub(MAX_SCENES));
    changed
}

fn is_member(row: &Row, now: Timestamp) -> bool {
    row.holds_at(now) && !row.has(Row::DERIVED) && !row.is_transcript()
}

fn subjects(memory: &Memory) -> Vec<String> {
    let opening = text::shorten(&memory.text, 400);
    let shaped = SUBJECT
        .captures_iter(&opening)
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned()));
    let mut subjects: Vec<String> =
        memory.entities.iter().chain(&memory.tags).cloned().chain(text::entities(&opening)).chain(shaped).collect();
    subjects.retain(|subject| {
        !["user", "用户"].contains(&text::fold(subject).as_str()) && !text::terms(subject).is_empty()
    });
    subjects.truncate(8);
    subjects
}

/// The memories that are labelled with a subject, or hold all of its terms.
fn about(corpus: &Corpus, subject: &str) -> Vec<Doc> {
    let matching_docs = |term| {
        let mut docs = BTreeSet::new();
        corpus.postings(term, |doc, _, _| docs.extend((!corpus.row(doc).is_transcript()).then_some(doc)));
        docs
    };
    let mut docs =
        text::terms(subject).into_iter().map(matching_docs).reduce(|all, next| &all & &next).unwrap_or_default();
    docs.extend(
        corpus.marked(Marker::Tag(subject)).chain(corpus.marked(Marker::Entity(subject))).take(4 * MAX_MEMBERS),
    );
    docs.into_iter().rev().collect()
}

fn events_in(corpus: &Corpus, week: i64) -> Vec<Doc> {
    let is_then = |row: &Row| row.category() == Category::Events && (week..week + WEEK).contains(&row.at);
    corpus.newest(500).filter(|doc| is_then(corpus.row(*doc))).collect()
}

impl Scene {
    /// The members that are still in force, and the summary if it still describes them.
    pub fn present(&self, corpus: &Corpus, now: Timestamp) -> (Vec<Doc>, Option<&str>) {
        let docs: Vec<Doc> = self
            .members
            .iter()
            .filter_map(|id| corpus.find(*id))
            .filter(|doc| is_member(corpus.row(*doc), now))
            .collect();
        let summary = self.summary.as_deref().filter(|_| docs.len() == self.members.len());
        (docs, summary)
    }
}

/// Drops the scenes of erased memories, since a subject or a summary may hold their words.
pub fn scrub(
    host: &dyn Host,
    transaction: &mut Transaction,
    namespace: &Namespace,
    erased: &BTreeSet<Id>,
) -> Result<()> {
    transaction.retain(read(host, namespace)?, |scene| !scene.members.iter().any(|it| erased.contains(it)));
    Ok(())
}

pub fn list(call: &Call, indexes: &mut IndexCache, access: &Access, request: &StatsRequest) -> Result<api::Scenes> {
    let namespaces = access.readable(request.scope.as_deref())?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut scenes = Vec::new();
    for namespace in &namespaces {
        for scene in read(call.host, namespace)?.value.iter().rev() {
            let (docs, summary) = scene.present(&corpus, call.now);
            if docs.len() >= MIN_MEMBERS {
                let leading: Vec<_> = corpus.memories(&docs[..MIN_MEMBERS])?.iter().map(Memory::summary).collect();
                scenes.push(api::Scene {
                    subject: scene.subject.clone(),
                    summary: summary.map_or_else(|| leading.join(" / "), str::to_owned),
                    members: docs.iter().map(|doc| Id(corpus.row(*doc).id).to_string()).collect(),
                });
            }
        }
    }
    Ok(api::Scenes { scenes })
}
