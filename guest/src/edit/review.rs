//! The list of what needs a person, and their verdicts. It follows from the conflicts and the audit trail.

use super::bulk::latest_versions;
use super::log::{Log, is_new_words};
use super::restore::restore;
use super::{changed, next_version, resolve};
use crate::access::Access;
use crate::api::{
    Changed, Concern, Fault, ResolveRequest, Result, ReviewItem, ReviewList, ReviewVerdict, SettleRequest, State,
    StatsRequest,
};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache};
use crate::model::{Id, Timestamp};
use crate::reconcile::{Edits, versions};
use crate::store::audit::Change;
use crate::{forget, report};
use mymem_messages as messages;
use std::collections::BTreeSet;

const MAX_LISTED: usize = 100;
/// What nobody has looked at for this long needs nobody.
const RECENT: i64 = 30 * Timestamp::DAY;

struct Item {
    concern: Concern,
    doc: Doc,
    /// Its rival, or the version that it replaced.
    other: Option<Doc>,
}

pub fn to_review(call: &Call, indexes: &mut IndexCache, access: &Access, request: &StatsRequest) -> Result<ReviewList> {
    let namespaces = access.readable(request.scope.as_deref())?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let items = items(call, &corpus, &Log::read(call, &namespaces)?)?;
    let view = |Item { concern, doc, other }: &Item| {
        let mut cards =
            report::cards(&corpus, &[Some(*doc), *other].into_iter().flatten().collect::<Vec<_>>(), call.now)?;
        let quote = corpus.memory(*doc)?.source.quote;
        Ok(ReviewItem { concern: *concern, memory: cards.remove(0), other: cards.pop(), quote })
    };
    Ok(ReviewList { items: items.iter().take(MAX_LISTED).map(view).collect::<Result<_>>()?, total: items.len() as u32 })
}

fn items(call: &Call, corpus: &Corpus, log: &Log) -> Result<Vec<Item>> {
    let pairs = report::conflicts(corpus, call.now)?;
    let mut seen: BTreeSet<Id> = pairs.iter().flatten().map(|doc| Id(corpus.row(*doc).id)).collect();
    let conflict = |[later, earlier]: [Doc; 2]| Item { concern: Concern::Conflict, doc: later, other: Some(earlier) };
    let mut items: Vec<Item> = pairs.into_iter().map(conflict).collect();
    // Only a memory's latest entry counts, so whatever a person has done to it since settles it.
    for entry in log.live().take_while(|entry| entry.at.plus(RECENT) > call.now) {
        seen.extend(entry.rival);
        let is_unseen = seen.insert(entry.memory) && (entry.via.is_some() || entry.by.is_none());
        let Some(doc) = corpus.find(entry.memory).filter(|_| is_unseen) else { continue };
        let state = corpus.row(doc).state_at(call.now);
        if entry.change == Change::Evicted && state == Some(State::Forgotten) {
            items.push(Item { concern: Concern::Evicted, doc, other: None });
        } else if is_new_words(entry)
            && let Some(current) = current_copy(call, corpus, doc, &seen)?
        {
            let other = corpus.memory(doc)?.supersedes.and_then(|id| corpus.find(id));
            let concern = if other.is_some() { Concern::Replaced } else { Concern::Learned };
            seen.insert(Id(corpus.row(current).id));
            items.push(Item { concern, doc: current, other });
        }
    }
    items.sort_by_key(|item| item.concern);
    Ok(items)
}

/// A version itself while it is current, or the copy of it that an undo has made current again.
fn current_copy(call: &Call, corpus: &Corpus, doc: Doc, changed_since: &BTreeSet<Id>) -> Result<Option<Doc>> {
    let mut latest = doc;
    if corpus.row(doc).state() == Some(State::Superseded) {
        let versions = versions(corpus, doc)?;
        let mut later = versions.iter().take_while(|(version, _)| *version != doc);
        if later.all(|(_, version)| !changed_since.contains(&version.id))
            && versions[0].1.text == corpus.memory(doc)?.text
        {
            latest = versions[0].0;
        }
    }
    Ok((corpus.row(latest).state_at(call.now) == Some(State::Current)).then_some(latest))
}

pub fn settle(call: &Call, indexes: &mut IndexCache, access: &Access, request: &SettleRequest) -> Result<Changed> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let log = Log::read(call, &namespaces)?;
    let items = items(call, &corpus, &log)?;
    let mut edits = Edits::by(&access.agent);
    let (mut forgotten, mut restored, mut ids) = (Vec::new(), Vec::new(), Vec::new());
    for (doc, memory) in latest_versions(&corpus, &request.memory_ids)? {
        let is_rival = |item: &&Item| item.concern == Concern::Conflict && item.other == Some(doc);
        let item = items.iter().find(|item| item.doc == doc).or_else(|| items.iter().find(is_rival));
        let item = item.ok_or_else(|| Fault::Invalid(messages::not_to_review(memory.id)))?;
        ids.push(memory.id);
        match (item.concern, request.verdict, item.other) {
            (Concern::Conflict, verdict, Some(other)) => {
                let rival = corpus.memory(if other == doc { item.doc } else { other })?;
                let [kept, other] =
                    if verdict == ReviewVerdict::Reject { [&rival, &memory] } else { [&memory, &rival] };
                let both_hold = Some(verdict == ReviewVerdict::Both);
                let request =
                    ResolveRequest { memory_id: kept.id.to_string(), other_id: other.id.to_string(), both_hold };
                resolve::decide(&corpus, &mut edits, &request)?;
                edits.audit(kept, Change::Confirmed, None);
            }
            (_, ReviewVerdict::Both, _) => return Err(Fault::Invalid(messages::both_needs_conflict(memory.id))),
            (Concern::Evicted, ReviewVerdict::Keep, _) => restored.push(doc),
            (Concern::Learned, ReviewVerdict::Reject, _) => forgotten.push(doc),
            (Concern::Replaced, ReviewVerdict::Reject, Some(earlier)) => {
                let new = next_version::revive(call, &corpus, &mut edits, earlier, &memory)?;
                edits.audit(&new, Change::Superseded, None);
            }
            _ => edits.audit(&memory, Change::Confirmed, None),
        }
    }
    // One verdict never does both.
    let mut result = changed(call.change, ids);
    if !forgotten.is_empty() {
        result.unreached = forget::forget_all(call, indexes, &namespaces, &forgotten, false, edits)?.unreached;
    } else if !restored.is_empty() {
        restore(call, indexes, &namespaces, &log, &restored, None, edits)?;
    } else {
        edits.commit(call)?;
    }
    Ok(result)
}
