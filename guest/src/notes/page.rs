//! Applies one page of a file to the store.

use super::Readings;
use super::earlier::{self, Contents};
use super::item::Item;
use super::outline::Outline;
use super::reader::Reader;
use crate::access::Access;
use crate::api::{Fault, LineRange, NotesRead, NotesRequest, Result, State};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Id, Memory, Namespace, NoteSource, Origin, Place, Provenance, Timestamp};
use crate::store::imports::Before;
use crate::store::{Transaction, keys};
use crate::text::{self, Redactor, hash};
use crate::{deletion, language, limits, transfer};
use mymem_messages as messages;
use std::collections::{BTreeMap, BTreeSet};

const MAX_BLOCKS: usize = 1000;
const MAX_FORMER_PATHS: usize = 50;
const PATH_CHARS: usize = 4096;

/// What the pages so far have left.
pub struct Reading {
    next_page: u32,
    reader: Reader,
    /// How often the file has had each text, by its hash.
    repeats: BTreeMap<u64, u32>,
    ids: BTreeSet<Id>,
    /// Only while there are facts of version 1.0 that may be the file's.
    contents: Option<Contents>,
}

pub struct Page<'a> {
    pub call: &'a Call<'a>,
    pub access: &'a Access,
    pub request: &'a NotesRequest,
    /// Where its items go: among the notes for a mirror, and among the facts for an import.
    pub namespace: Namespace,
    /// Where an earlier import of the file may have gone.
    pub facts: Vec<Namespace>,
}

impl Page<'_> {
    /// A call may be repeated, so `readings` changes only once its commit has landed.
    pub fn read(&self, indexes: &mut IndexCache, readings: &mut Readings) -> Result<NotesRead> {
        let NotesRequest { file, blocks, page, is_last, dry_run, .. } = self.request;
        if blocks.len() > MAX_BLOCKS {
            return Err(Fault::Invalid(format!("one call reads at most {MAX_BLOCKS} blocks")));
        }
        limits::length("file", &file.file, PATH_CHARS)?;
        limits::length("path", &file.path, PATH_CHARS)?;
        indexes.load(&[self.facts.as_slice(), std::slice::from_ref(&self.namespace)].concat())?;
        let corpus = indexes.corpus(std::slice::from_ref(&self.namespace));
        let facts = indexes.corpus(&self.facts);
        let key = (self.namespace.key(), self.file_id());
        if *page == 0 {
            readings.insert(key, self.begin(&facts));
        }
        let reading = readings.get_mut(&key).filter(|reading| reading.next_page == *page);
        let reading = reading.ok_or_else(|| Fault::Invalid("this page is out of order; begin with page 0".into()))?;

        let mut reader = reading.reader.clone();
        let mut repeats = BTreeMap::new();
        let items = self.memories(reader.read(blocks, *is_last), reading, &mut repeats)?;
        let ids: BTreeSet<Id> = items.iter().map(|(_, memory)| memory.id).collect();
        let is_in_file = |id: Id| ids.contains(&id) || reading.ids.contains(&id);
        let mut transaction = self.call.transaction();
        let mut counts = self.write(&corpus, &facts, &mut transaction, items, &is_in_file)?;
        let mut import = self.call.import(&self.access.agent, self.access.session.as_deref());
        if *is_last {
            import.revised = self.archive_facts(&facts, &mut transaction, reading.contents.as_ref(), &is_in_file)?;
            counts.removed = self.discard_notes(&corpus, &mut transaction, &is_in_file)? + import.revised.len() as u32;
        }
        if !self.namespace.is_notes() {
            import.record(self.call.host, &mut transaction)?;
        }
        self.save_source(&mut transaction, reading.ids.len() + ids.len());
        if *dry_run != Some(true) {
            transaction.commit()?;
        }

        reading.next_page += 1;
        reading.reader = reader;
        reading.repeats.extend(repeats);
        reading.ids.extend(ids);
        readings.retain(|other, _| *other != key || !is_last);
        Ok(counts)
    }

    fn begin(&self, facts: &Corpus) -> Reading {
        Reading {
            next_page: 0,
            reader: Reader::new(&self.request.file.path, self.access.zone.date(self.call.now)),
            repeats: BTreeMap::new(),
            ids: BTreeSet::new(),
            contents: (!self.unplaced(facts).is_empty()).then(Contents::default),
        }
    }

    fn file_id(&self) -> Id {
        let file = &self.request.file;
        Id(hash(&[file.holder.as_deref().unwrap_or_default(), &file.file]))
    }

    /// The file's name without its ending, which is the session of the facts that are imported from it.
    fn name(&self) -> String {
        let name = self.request.file.path.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
    }

    /// The session ties the items of one file together.
    fn session(&self) -> String {
        if self.namespace.is_notes() { self.file_id().to_string() } else { self.name() }
    }

    /// Makes a memory of each item that has words, and counts its text in `repeats`.
    fn memories(
        &self,
        items: Vec<Item>,
        reading: &mut Reading,
        repeats: &mut BTreeMap<u64, u32>,
    ) -> Result<Vec<(Item, Memory)>> {
        let Self { call, access, request: NotesRequest { file, .. }, namespace, .. } = self;
        let modified = file.modified.as_deref().map(|time| access.zone.read("modified", time)).transpose()?;
        let session = Some(self.session());
        let source =
            Provenance { origin: Origin::Import, agent: access.agent.clone(), session, speaker: None, quote: None };
        let mut memories = Vec::new();
        for item in items {
            let (words, situations) = item.words();
            if !words.contains(char::is_alphanumeric) {
                continue;
            }
            reading.contents.iter_mut().for_each(|contents| contents.add(&item, &words));
            let mut redactor = Redactor::default();
            let lead = item.lead();
            let text = text::shorten(&redactor.redact(&format!("{lead}{words}")), limits::TEXT_CHARS);
            if redactor.count > 0 {
                call.notify(messages::about_line(item.lines.first, "a secret was redacted"));
            }
            let day = item.day.and_then(|day| access.zone.moment(day.into()));
            let same = hash(&[&text, &format!("{day:?}")]);
            let count = repeats.entry(same).or_insert(reading.repeats.get(&same).copied().unwrap_or(0));
            let id = transfer::line_id(&namespace.scope, &text, None, day, &source, *count);
            *count += 1;
            let at = day.or(modified.map(|modified| modified.min(call.now))).unwrap_or(call.now);
            let place = self.place(item.lines, if text.starts_with(&lead) { lead.len() } else { 0 });
            let memory = Memory::new(id, namespace.clone(), &text, language::guess_category(&text), at, source.clone());
            let situations = situations.iter().take(limits::TAGS).map(|trigger| text::redact(trigger)).collect();
            memories.push((item, Memory { situations, place: Some(place), ..memory }));
        }
        Ok(memories)
    }

    fn place(&self, lines: LineRange, lead: usize) -> Box<Place> {
        let file = &self.request.file;
        Box::new(Place {
            file: file.file.clone(),
            path: file.path.clone(),
            first_line: lines.first,
            last_line: lines.last,
            lead,
            in_prompt: file.in_prompt.iter().any(|shown| shown.first <= lines.first && lines.last <= shown.last),
            search_only: file.search_only == Some(true),
            outdated: false,
        })
    }

    /// Adds the new items, and gives those that have moved their new lines.
    fn write(
        &self,
        corpus: &Corpus,
        facts: &Corpus,
        transaction: &mut Transaction,
        items: Vec<(Item, Memory)>,
        is_in_file: &impl Fn(Id) -> bool,
    ) -> Result<NotesRead> {
        let mut counts = NotesRead { added: 0, existing: 0, ignored: 0, removed: 0 };
        let (known, new): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|(_, memory)| corpus.find(memory.id).is_some());
        let docs: Vec<Doc> = known.iter().filter_map(|(_, memory)| corpus.find(memory.id)).collect();
        for ((doc, stored), (_, read)) in docs.iter().zip(corpus.memories(&docs)?).zip(known) {
            if stored.withdrawn {
                transaction.readmit(doc.slot, Memory { place: read.place, ..stored })?;
                counts.added += 1;
                continue;
            }
            let has_returned = stored.place.as_ref().is_some_and(|place| place.outdated);
            // Two imported files with one name may share an item, which stays the first one's.
            let is_anothers = stored.place.as_ref().is_some_and(|place| place.file != self.request.file.file);
            if stored.place != read.place && (has_returned || !is_anothers) {
                let archived = stored.archived && !has_returned;
                transaction.replace(doc.slot, &Memory { place: read.place, archived, ..stored })?;
            }
            *(if has_returned { &mut counts.added } else { &mut counts.existing }) += 1;
        }
        let names = self.former_names();
        let forms: Vec<Vec<Memory>> = new.iter().map(|(item, memory)| self.forms(item, memory, &names)).collect();
        let mut are_erased =
            deletion::erased_among(self.call.host, &forms.iter().flatten().collect::<Vec<_>>())?.into_iter();
        for ((item, mut memory), forms) in new.into_iter().zip(&forms) {
            if are_erased.by_ref().take(forms.len()).filter(|is_erased| *is_erased).count() > 0 {
                self.call.notify(messages::about_line(item.lines.first, "it was erased earlier, and is left out"));
                counts.ignored += 1;
                continue;
            }
            memory.forgotten_at = self.forgotten_before(corpus, facts, &item, forms, is_in_file)?;
            transfer::show_sample(self.call, self.access, self.request.dry_run, counts.added, &memory);
            transaction.insert(&memory)?;
            counts.added += 1;
        }
        Ok(counts)
    }

    /// The label that a file's name gives its items.
    fn label_of(&self, path: &str) -> Option<String> {
        Outline::of_file(path, self.access.zone.date(self.call.now)).labels().pop()
    }

    /// The labels that the file's items may have had before it was renamed.
    fn former_names(&self) -> BTreeSet<Option<String>> {
        self.request.file.former_paths.iter().take(MAX_FORMER_PATHS).map(|path| self.label_of(path)).collect()
    }

    /// An item's memory, and then that memory as each former name would have led it.
    fn forms(&self, item: &Item, memory: &Memory, names: &BTreeSet<Option<String>>) -> Vec<Memory> {
        let under = |name: &Option<String>| {
            let is_named = item.labels.first() == self.label_of(&self.request.file.path).as_ref();
            let labels = name.iter().chain(item.labels.iter().skip(usize::from(is_named))).cloned().collect();
            let lead = Item { labels, ..item.clone() }.lead();
            let text = format!("{}{}", text::redact(&lead), memory.lead_and_body().1);
            Memory::new(memory.id, memory.namespace.clone(), &text, memory.category, memory.at, memory.source.clone())
        };
        [memory.clone()].into_iter().chain(names.iter().map(under)).collect()
    }

    /// When an item was forgotten in an earlier form: before its file was renamed, under another heading, or as a fact
    /// that was imported from its file.
    fn forgotten_before(
        &self,
        corpus: &Corpus,
        facts: &Corpus,
        item: &Item,
        forms: &[Memory],
        is_in_file: &impl Fn(Id) -> bool,
    ) -> Result<Option<Timestamp>> {
        const LOOKED_AT: usize = 8;
        let new = &forms[0];
        let is_forgotten = |row: &Row| row.state() == Some(State::Forgotten);
        let (_, body) = new.lead_and_body();
        let session = Row::short_hash(&self.session());
        let has_moved = |row: &Row| row.conversation == session && !is_in_file(Id(row.id));
        let same = forms.iter().flat_map(|form| corpus.marked(Marker::Statement(&form.text)).take(LOOKED_AT));
        let renamed = same.filter(|doc| corpus.row(*doc).has(Row::NOTE));
        let moved = corpus.marked(Marker::Body(body)).take(LOOKED_AT).filter(|doc| has_moved(corpus.row(*doc)));
        if let Some(doc) = renamed.chain(moved).find(|doc| is_forgotten(corpus.row(*doc))) {
            return Ok(corpus.memory(doc)?.forgotten_at);
        }
        let name = Row::short_hash(&self.name());
        let wordings = earlier::wordings(item, body);
        let mut same =
            wordings.iter().chain([&new.text]).flat_map(|it| facts.marked(Marker::Statement(it)).take(LOOKED_AT));
        let imported = same.find(|doc| facts.row(*doc).conversation == name && is_forgotten(facts.row(*doc)));
        Ok(imported.map(|doc| facts.memory(doc)).transpose()?.filter(|it| !it.withdrawn).and_then(|it| it.forgotten_at))
    }

    /// Removes the notes that the file no longer holds, and counts them.
    fn discard_notes(
        &self,
        corpus: &Corpus,
        transaction: &mut Transaction,
        is_in_file: &impl Fn(Id) -> bool,
    ) -> Result<u32> {
        // Another machine's file may have the same path, but has another session.
        let session = Row::short_hash(&self.session());
        let is_gone = |row: &Row| row.has(Row::NOTE) && row.conversation == session && !is_in_file(Id(row.id));
        let mut count = 0;
        for doc in corpus.marked(Marker::File(&self.request.file.file)).filter(|doc| is_gone(corpus.row(*doc))) {
            // The file may only be away, as on a drive that is unplugged. What was forgotten must stay so when it is back.
            let file = &self.request.file;
            if (file.stamp.is_none() || file.problem.is_some()) && corpus.row(doc).state() == Some(State::Forgotten) {
                let mut note = Memory { archived: true, ..corpus.memory(doc)? };
                note.place.iter_mut().for_each(|place| place.outdated = true);
                transaction.replace(doc.slot, &note)?;
            } else {
                transaction.discard(&self.namespace, doc.slot)?;
            }
            count += 1;
        }
        Ok(count)
    }

    /// The facts that version 1.0 imported from a file with this name, in any state and in the order of their slots.
    fn unplaced(&self, facts: &Corpus) -> Vec<Doc> {
        let placed = Marker::Placed.term();
        let is_unplaced = |doc: &Doc| {
            facts.row(*doc).has(Row::IMPORTED) && facts.row(*doc).speaker == 0 && facts.count(*doc, placed).is_none()
        };
        let mut docs: Vec<Doc> =
            facts.marked(Marker::Conversation(Row::short_hash(&self.name()))).filter(is_unplaced).collect();
        docs.sort_unstable();
        docs
    }

    /// Archives the facts of an earlier import that this reading takes the place of. What the user has pinned or
    /// edited stays.
    fn archive_facts(
        &self,
        facts: &Corpus,
        transaction: &mut Transaction,
        contents: Option<&Contents>,
        is_in_file: &impl Fn(Id) -> bool,
    ) -> Result<Vec<Before>> {
        let file = &self.request.file;
        if file.file.is_empty() || file.problem.is_some() || (self.namespace.is_notes() && file.stamp.is_none()) {
            return Ok(Vec::new());
        }
        let mut docs: BTreeSet<Doc> = facts.marked(Marker::File(&file.file)).collect();
        if let Some(contents) = contents {
            let unplaced = self.unplaced(facts);
            let mut candidates: Vec<_> = unplaced.iter().copied().zip(facts.memories(&unplaced)?).collect();
            candidates.retain(|(_, fact)| {
                fact.external_id.is_none() && fact.place.as_ref().is_none_or(|it| it.file == file.file)
            });
            docs.extend(contents.claim(&candidates));
        }
        let is_replaced =
            |row: &Row| row.is_current() && !row.has(Row::PINNED | Row::STANDING) && !is_in_file(Id(row.id));
        let docs: Vec<Doc> = docs.into_iter().filter(|doc| is_replaced(facts.row(*doc))).collect();
        let mut before = Vec::new();
        for (doc, fact) in docs.iter().zip(facts.memories(&docs)?).filter(|(_, fact)| !fact.edited) {
            before.push(Before::of(&fact));
            let place = fact.place.clone().unwrap_or_else(|| self.place(LineRange { first: 1, last: 1 }, 0));
            let place = Some(Box::new(Place { outdated: true, in_prompt: false, search_only: false, ..*place }));
            transaction.replace(doc.slot, &Memory { archived: true, place, ..fact })?;
        }
        Ok(before)
    }

    /// Records how far a mirrored file has been read.
    fn save_source(&self, transaction: &mut Transaction, notes: usize) {
        let NotesRequest { file, is_last, .. } = self.request;
        let key = keys::note_source(self.namespace.key(), self.file_id());
        match (self.namespace.is_notes(), &file.stamp) {
            (false, _) => {}
            (true, None) => transaction.delete(key),
            (true, Some(stamp)) => {
                let source = NoteSource {
                    agent: self.access.agent.clone(),
                    namespace: self.namespace.clone(),
                    file: file.file.clone(),
                    path: file.path.clone(),
                    holder: file.holder.clone(),
                    stamp: is_last.then(|| stamp.clone()),
                    problem: file.problem.clone(),
                    notes: notes as u32,
                };
                transaction.put(key, &source);
            }
        }
    }
}
