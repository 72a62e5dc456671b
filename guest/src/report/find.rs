//! Pages through memories in brief, by filter and by words. A page costs one pass over the rows, however deep it is.

use super::cards::{self, Position, in_conflict, newest, positions};
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::history::{given, period};
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Id, Memory, Namespace, Timestamp};
use crate::store::audit::{self, Change};
use crate::store::{self, imports};
use crate::{episodes, limits, text};
use mymem_messages as messages;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The most memories that one change takes.
const MAX_IDS: usize = 20_000;
const ORIGINS: [&str; 4] = ["tool", "capture", "import", "derived"];

pub fn browse(call: &Call, indexes: &mut IndexCache, access: &Access, request: &BrowseRequest) -> Result<Browsed> {
    let BrowseRequest { query, scope, category, state, conflicted, before, after, limit } = request.clone();
    let before = before.map(|before| access.zone.read("before", &before)).transpose()?;
    let request = FindRequest {
        query,
        scope,
        category,
        state,
        conflicted,
        after,
        limit,
        until: before.map(|before| before.plus(-1).to_string()),
        kind: None,
        standing: None,
        since: None,
        origin: None,
        tag: None,
        conversation: None,
        file: None,
        all_ids: None,
    };
    let Findings { memories, total, next, .. } = find(call, indexes, access, &request)?;
    Ok(Browsed { memories: memories.into_iter().map(|found| found.memory).collect(), total, next })
}

pub fn find(call: &Call, indexes: &mut IndexCache, access: &Access, request: &FindRequest) -> Result<Findings> {
    let limit = limits::count("limit", request.limit, 60, 500)?;
    let after = request.after.as_deref().map(read_cursor).transpose()?;
    let scope = request.scope.as_deref();
    let namespaces = match request.kind.unwrap_or(MemoryKind::Facts) {
        MemoryKind::Facts => access.readable(scope)?,
        MemoryKind::Passages => access.episodes(scope)?,
        MemoryKind::Notes => access.notes(scope)?,
    };
    let conversation = given(&request.conversation).map(|id| Conversation::of(indexes, access, id)).transpose()?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut matching = matches(call, &corpus, access, request, conversation.as_ref())?;
    if request.state == Some(State::Forgotten) {
        order_by_deletion(call, &corpus, &namespaces, &mut matching)?;
    }

    let total = matching.len();
    let wants_ids = request.all_ids == Some(true);
    if wants_ids && total > MAX_IDS {
        return Err(Fault::Invalid(messages::too_many_matches(total, MAX_IDS)));
    }
    let all = if wants_ids { newest(matching.clone(), total) } else { Vec::new() };
    let ids = all.iter().map(|doc| Id(corpus.row(*doc).id).to_string()).collect();
    matching.retain(|position| after.is_none_or(|after| *position > after));
    let next = (matching.len() > limit).then(|| cursor(*matching.select_nth_unstable(limit - 1).1));
    let page = newest(matching, limit);
    let found = |(doc, memory): (&Doc, Memory)| FoundMemory {
        memory: cards::card(&corpus, *doc, &memory, call.now),
        pinned: memory.pinned,
        forgotten_at: memory.forgotten_at.map(|at| at.to_string()),
    };
    Ok(Findings {
        memories: page.iter().zip(corpus.memories(&page)?).map(found).collect(),
        total: total as u32,
        next,
        ids,
    })
}

/// The index answers most of a filter. Records are read only for the rest.
fn matches(
    call: &Call,
    corpus: &Corpus,
    access: &Access,
    request: &FindRequest,
    conversation: Option<&Conversation>,
) -> Result<Vec<Position>> {
    let query = given(&request.query).map(|query| limits::text("query", query, limits::QUERY_CHARS)).transpose()?;
    let period = period(&request.since, &request.until, &access.zone, call.now)?;
    let origin = given(&request.origin);
    if origin.is_some_and(|origin| !ORIGINS.contains(&origin)) {
        return Err(Fault::Invalid(format!("origin must be one of {}", ORIGINS.join(", "))));
    }
    let file = given(&request.file).map(|file| text::fold(&file.replace('\\', "/")));
    let markers = [given(&request.tag).map(Marker::Tag), file.as_ref().map(|_| Marker::Placed)];
    let terms: Vec<_> = markers.into_iter().flatten().map(|marker| marker.term()).collect();
    let state = request.state.unwrap_or(State::Current);
    let conflicted = (request.conflicted == Some(true)).then(|| in_conflict(corpus, call.now)).transpose()?;
    let has_origin = |row: &Row, origin| {
        (origin == "import", origin == "derived") == (row.has(Row::IMPORTED), row.has(Row::DERIVED))
    };
    let admits = |doc: Doc, row: &Row| {
        row.state_at(call.now) == Some(state)
            && request.category.is_none_or(|wanted| wanted == row.category())
            && period.contains(&row.at)
            && (request.standing != Some(true) || row.has(Row::STANDING))
            && origin.is_none_or(|origin| has_origin(row, origin))
            && terms.iter().all(|term| corpus.count(doc, *term).is_some())
            && conversation.is_none_or(|conversation| conversation.holds(row))
            && conflicted.as_ref().is_none_or(|conflicted| conflicted.contains(&doc))
    };
    let found = match query {
        Some(query) => cards::search(corpus, query, admits)?,
        None => positions(corpus, admits),
    };

    let needs_record = |Reverse((_, doc)): &Position| {
        let may_be_replaced = state == State::Forgotten && corpus.row(*doc).valid_until != i64::MAX;
        may_be_replaced || file.is_some() || matches!(origin, Some("tool" | "capture"))
    };
    let admits_record = |memory: &Memory| {
        let path = || memory.place.as_ref().map(|place| text::fold(&place.file.replace('\\', "/")));
        (state != State::Forgotten || memory.superseded_by.is_none())
            && origin.is_none_or(|origin| origin.eq_ignore_ascii_case(&format!("{:?}", memory.source.origin)))
            && file.as_ref().is_none_or(|file| path().is_some_and(|path| path.contains(file)))
    };
    let (doubtful, mut found): (Vec<_>, Vec<_>) = found.into_iter().partition(needs_record);
    for page in doubtful.chunks(store::PAGE as usize) {
        let docs: Vec<Doc> = page.iter().map(|Reverse((_, doc))| *doc).collect();
        found.extend(page.iter().zip(corpus.memories(&docs)?).filter(|(_, it)| admits_record(it)).map(|(it, _)| *it));
    }
    Ok(found)
}

/// The index does not know when a memory was deleted, and the trail does. What it no longer has goes by its date.
fn order_by_deletion(call: &Call, corpus: &Corpus, namespaces: &[Namespace], found: &mut [Position]) -> Result<()> {
    let trail = audit::trail(call.host, namespaces)?.into_iter().rev();
    let deletions = trail.filter(|entry| matches!(entry.change, Change::Forgotten | Change::Evicted));
    let times: BTreeMap<Id, Timestamp> = deletions.map(|entry| (entry.memory, entry.at)).collect();
    let imports = imports::read(call.host)?.value.imports;
    for Reverse((time, doc)) in found {
        let namespace = &corpus.partition(*doc).namespace;
        let withdrawn =
            imports.iter().rev().find_map(|import| import.undone_at.filter(|_| import.has(namespace, doc.slot)));
        *time = times.get(&Id(corpus.row(*doc).id)).copied().max(withdrawn).map_or(*time, |at| at.0);
    }
    Ok(())
}

/// The passages of one conversation, and what tells the facts that came from it.
struct Conversation {
    passages: BTreeSet<u64>,
    session: u32,
    times: std::ops::RangeInclusive<i64>,
}

impl Conversation {
    fn of(indexes: &mut IndexCache, access: &Access, id: &str) -> Result<Self> {
        let namespaces = access.episodes(None)?;
        indexes.load(&namespaces)?;
        let corpus = indexes.corpus(&namespaces);
        let named = corpus.resolve(id)?;
        let first = std::iter::successors(Some(named), |doc| corpus.previous(*doc)).last().unwrap_or(named);
        let docs: Vec<Doc> = std::iter::successors(Some(first), |doc| corpus.next(*doc)).collect();
        let (start, end) = (corpus.row(first), corpus.row(docs[docs.len() - 1]));
        // A fact is stored by the end of its turn, unless the session's next conversation has begun by then.
        let mut until = end.at + episodes::TURN_TIME;
        corpus.each_within(
            end.at + 1..=until,
            |_| true,
            |_, row| {
                until = if row.conversation == start.conversation { until.min(row.at - 1) } else { until };
            },
        );
        let passages = docs.iter().map(|doc| corpus.row(*doc).id).collect();
        Ok(Self { passages, session: start.conversation, times: start.at..=until })
    }

    fn holds(&self, row: &Row) -> bool {
        if row.has(Row::PASSAGE) {
            return self.passages.contains(&row.id);
        }
        row.conversation == self.session && self.times.contains(&row.at)
    }
}

fn cursor(Reverse((time, doc)): Position) -> String {
    format!("{time}.{}.{}", doc.partition, doc.slot)
}

fn read_cursor(cursor: &str) -> Result<Position> {
    let read = || {
        let (time, doc) = cursor.split_once('.')?;
        let (partition, slot) = doc.split_once('.')?;
        Some(Reverse((time.parse().ok()?, Doc { partition: partition.parse().ok()?, slot: slot.parse().ok()? })))
    };
    read().ok_or_else(|| Fault::Invalid("after must be the `next` of an earlier page".into()))
}
