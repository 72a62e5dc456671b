//! `mymem-history`: lists a period's conversations, finds passages, or opens the messages around one.

use std::ops::Range;

use crate::access::Access;
use crate::api::{Fault, History, HistoryRequest, PastConversation, RecallRequest, Result, Role, Said};
use crate::call::Call;
use crate::episodes::{self, Caveat, Purpose, View, Viewed, conversations};
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::model::{Memory, Timestamp, Voice, Zone};
use crate::search::{self, Searcher};
use crate::{archive, language, limits, reconcile};

const MAX_TOPICS: usize = 5;
/// A conversation gets one more topic for so many messages.
const MESSAGES_PER_TOPIC: usize = 2;
/// The most passages that are opened at once, which is some 50,000 characters.
const MAX_OPENED: usize = 100;
const MAX_MATCHES: usize = 50;

pub fn history(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &HistoryRequest,
) -> Result<History> {
    let limit = limits::count("limit", request.limit, 20, 200)?;
    let period = period(&request.since, &request.until, &access.zone, call.now)?;
    let scope = request.scope.as_deref();
    let mut history = History { conversations: Vec::new(), messages: Vec::new(), total: 0, notes: Vec::new() };
    let mut matches = Vec::new();
    if let Some(query) = given(&request.query).filter(|_| given(&request.memory_id).is_none()) {
        let limit = Some(limit.min(MAX_MATCHES) as u32);
        let search = RecallRequest { limit, scope: request.scope.clone(), ..search::plain_request(query) };
        (matches, history.notes) = search::passages(call, indexes, searcher, access, &search, period.clone())?;
    }

    indexes.load(&access.collections(scope)?)?;
    let facts = indexes.corpus(&access.readable(scope)?);
    let reader = Reader {
        call,
        episodes: &indexes.corpus(&access.episodes(scope)?),
        view: View::new(&facts, call.now, Purpose::RECORD),
        zone: &access.zone,
    };
    if let Some(id) = given(&request.memory_id) {
        let named = indexes.corpus(&access.collections(scope)?);
        reader.open(reader.passage_of(&named, id)?, limit, &mut history)?;
    } else if given(&request.query).is_some() {
        let viewed = matches.into_iter().map(|passage| reader.view.read(passage)).collect::<Result<Vec<_>>>()?;
        history.messages = viewed.iter().filter_map(|viewed| reader.said(viewed)).take(limit).collect();
    } else {
        reader.list(&period, limit, &mut history)?;
    }
    history
        .notes
        .extend((!call.config.episodes).then(|| "no more is kept, since episodes.enabled is false".to_owned()));
    Ok(history)
}

pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// In milliseconds.
pub fn period(since: &Option<String>, until: &Option<String>, zone: &Zone, now: Timestamp) -> Result<Range<i64>> {
    let read = |name: &str, words: &str| {
        limits::length(name, words, limits::NAME_CHARS)?;
        let days = || zone.span(&language::days_said(words, zone.date(now))?);
        match zone.read(name, words) {
            // A date alone is the whole day.
            Ok(start) if words.len() <= "2031-03-04".len() && words.contains('-') => {
                Ok(days().unwrap_or(start.0..start.0 + Timestamp::DAY))
            }
            Ok(time) => Ok(time.0..time.0 + 1),
            Err(fault) => days().ok_or(fault),
        }
    };
    let start = given(since).map(|since| read("since", since)).transpose()?.map_or(i64::MIN + 1, |it| it.start);
    let end = given(until).map(|until| read("until", until)).transpose()?.map_or(i64::MAX, |it| it.end);
    if start < end { Ok(start..end) } else { Err(Fault::Invalid("since is later than until".into())) }
}

struct Reader<'a> {
    call: &'a Call<'a>,
    episodes: &'a Corpus<'a>,
    view: View<'a>,
    zone: &'a Zone,
}

impl Reader<'_> {
    fn list(&self, period: &Range<i64>, limit: usize, history: &mut History) -> Result<()> {
        let starts = conversations::starts(self.episodes, period);
        history.total = starts.len() as u32;
        for start in starts.into_iter().take(limit) {
            let docs: Vec<Doc> = conversations::passages(self.episodes, start, period).collect();
            let rows = || docs.iter().map(|doc| self.episodes.row(*doc));
            let messages = rows().filter(|row| !row.has(Row::CONTINUES | Row::TITLE)).count();
            let count = MAX_TOPICS.min(1 + messages / MESSAGES_PER_TOPIC);
            let topics = conversations::topics(self.episodes, &self.view, &docs, count)?;
            let Some((first, last)) = rows().next().zip(rows().next_back()) else { continue };
            history.conversations.push(PastConversation {
                id: crate::model::Id(first.id).to_string(),
                began: self.zone.write(Timestamp(first.at)),
                ended: self.zone.write(Timestamp(last.at)),
                messages: messages as u32,
                topics: topics.into_iter().map(|topic| topic.words).collect(),
                scope: self.episodes.partition(start).namespace.scope.clone(),
            });
        }
        Ok(())
    }

    /// The passage with an id, or the one that the fact with that id came from.
    fn passage_of(&self, named: &Corpus, id: &str) -> Result<Doc> {
        let doc = named.resolve(id)?;
        let memory = named.memory(doc)?;
        if memory.forgotten_at.is_some() {
            return Err(Fault::NotFound(format!(
                "{} was forgotten; `mymem undo` with its id brings it back",
                memory.id
            )));
        }
        let mut passage = self.episodes.find(memory.id);
        for (_, version) in reconcile::versions(named, doc)? {
            passage = passage.or(episodes::sources(self.episodes, &version)?.first().map(|(doc, ..)| *doc));
        }
        passage.ok_or_else(|| Fault::NotFound(format!("no conversation that {} came from is kept", memory.id)))
    }

    /// The messages on both sides of a passage, nearest first until a limit is reached.
    fn open(&self, centre: Doc, limit: usize, history: &mut History) -> Result<()> {
        let episodes = self.episodes;
        let before = std::iter::successors(episodes.previous(centre), |doc| episodes.previous(*doc));
        let mut docs: Vec<Doc> = before.take(MAX_OPENED).collect();
        docs.reverse();
        docs.extend(std::iter::successors(Some(centre), |doc| episodes.next(*doc)).take(MAX_OPENED + 1));
        let messages: Vec<&[Doc]> = docs.chunk_by(|_, next| episodes.row(*next).has(Row::CONTINUES)).collect();
        let own = messages.iter().position(|message| message.contains(&centre)).unwrap_or(0);
        let mut nearest: Vec<usize> = (0..messages.len()).collect();
        // At the same distance the later one comes first, since it may be the answer.
        nearest.sort_by_key(|index| (index.abs_diff(own), *index < own));
        let mut passages = 0;
        let fitting = nearest.into_iter().take(limit).take_while(|index| {
            passages += messages[*index].len();
            *index == own || passages <= MAX_OPENED
        });
        let chosen: Vec<usize> = fitting.collect();
        let range = chosen.iter().copied().min().unwrap_or(own)..chosen.iter().copied().max().unwrap_or(own) + 1;
        if range.len() < messages.len() {
            history
                .notes
                .push("the conversation has more messages; open the first or the last of these to go on".into());
        }

        let mut records = episodes.memories(&messages[range].concat())?;
        history.notes.extend(archive::note(archive::complete(self.call.host, &mut records)?));
        let viewed = records.into_iter().map(|record| self.view.read(record)).collect::<Result<Vec<_>>>()?;
        for parts in viewed.chunk_by(|left, right| is_next_part(&left.passage, &right.passage)) {
            history.messages.extend(parts.iter().filter_map(|part| self.said(part)).reduce(|mut whole, part| {
                whole.text.extend(["\n", &part.text]);
                whole.outdated |= part.outdated;
                whole
            }));
        }
        Ok(())
    }

    /// None for a title, and for a passage of which nothing may be shown.
    fn said(&self, Viewed { passage: memory, caveat, .. }: &Viewed) -> Option<Said> {
        let passage = memory.passage.as_ref().filter(|it| it.voice != Voice::Title && !memory.text.is_empty())?;
        Some(Said {
            id: memory.id.to_string(),
            role: if passage.voice == Voice::User { Role::User } else { Role::Assistant },
            speaker: memory.source.speaker.clone(),
            at: self.zone.write(memory.at),
            text: memory.text.clone(),
            brought_in: passage.brought_in,
            outdated: *caveat == Some(Caveat::Replaced),
        })
    }
}

fn is_next_part(left: &Memory, right: &Memory) -> bool {
    let both = left.passage.as_ref().zip(right.passage.as_ref());
    both.is_some_and(|(left, right)| {
        left.message == right.message && left.part < right.part && left.brought_in == right.brought_in
    })
}
