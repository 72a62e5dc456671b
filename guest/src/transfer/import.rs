//! Keeps each line of an import as it is. A wrong line is left out, and named.

use super::line::{self, Item, LineReader};
use super::revise::revise;
use crate::Host;
use crate::access::Access;
use crate::api::{Fault, ImportRequest, Imported, Line, Result, State};
use crate::call::Call;
use crate::deletion::{self, ErasedWords};
use crate::handoff::{Chain, Handoff};
use crate::index::IndexCache;
use crate::intents::{self, Intent};
use crate::model::{Id, Memory, Namespace, NamespaceKey};
use crate::reconcile::Edits;
use crate::reflect::{self, Reflection};
use crate::store::audit::{self, Change};
use crate::store::imports::{Before, Import};
use crate::store::{Transaction, Versioned};
use crate::text;
use mymem_messages as messages;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

const MAX_LINES: usize = 1000;
/// How many memories of one call a dry run shows, and how much of each.
const SAMPLES: u32 = 5;
pub const SAMPLE_CHARS: usize = 160;

pub fn import(call: &Call, indexes: &mut IndexCache, access: &Access, request: &ImportRequest) -> Result<Imported> {
    access.require_owner("import")?;
    if request.lines.len() > MAX_LINES {
        return Err(Fault::Invalid(format!("one call imports at most {MAX_LINES} lines")));
    }
    let reader = LineReader { access, home: &access.writable(request.scope.as_deref())?, now: call.now };
    let mut counts = Imported { imported: 0, existing: 0, ignored: 0 };
    let mut items = Vec::new();
    for line in &request.lines {
        let of_line = read(call, &reader, line)?;
        counts.ignored += u32::from(of_line.is_empty());
        items.extend(of_line.into_iter().map(|item| (line.number, item)));
    }
    let read_count = items.len();
    let mut items = without_erased(call, items)?;
    items.retain(|item| call.config.episodes || !matches!(item, Item::Memory(memory) if memory.passage.is_some()));
    counts.ignored += (read_count - items.len()) as u32;
    warn_of_scopes(call, access, &items);

    let mut writer = Writer::new(call, access);
    for item in items {
        let is_new = match item {
            Item::Memory(memory) => {
                let is_new = writer.add_memory(indexes, &memory)?;
                if is_new {
                    show_sample(call, access, request.dry_run, counts.imported, &memory);
                }
                is_new
            }
            Item::Reflection(reflection) => writer.add_reflection(reflection)?,
            Item::Handoff(handoff) => writer.add_handoff(*handoff)?,
            Item::Intent(intent) => writer.add_intent(*intent)?,
        };
        *(if is_new { &mut counts.imported } else { &mut counts.existing }) += 1;
    }
    if request.dry_run != Some(true) {
        writer.commit(indexes)?;
    }
    Ok(counts)
}

/// The items of a line, or none for a wrong one. Only a line from a newer MyMem stops the import.
fn read(call: &Call, reader: &LineReader, line: &Line) -> Result<Vec<Item>> {
    let object = line::parse(line);
    if let Some(format) = object.as_ref().ok().and_then(line::newer_format) {
        let cause = format!("it has format {format}, from a newer MyMem; upgrade MyMem to read it");
        return Err(Fault::Invalid(messages::about_line(line.number, cause)));
    }
    match object.and_then(|object| reader.read(object, line.repeat)) {
        Ok((items, secrets)) => {
            call.notify_all((secrets > 0).then(|| messages::about_line(line.number, "a secret was redacted")));
            Ok(items)
        }
        Err(fault) => {
            call.notify(messages::line_skipped(line.number, fault.cause()));
            Ok(Vec::new())
        }
    }
}

/// In a dry run, shows one of the first memories that a call would keep. `count` is how many came before it.
pub fn show_sample(call: &Call, access: &Access, dry_run: Option<bool>, count: u32, memory: &Memory) {
    if dry_run == Some(true) && count < SAMPLES && memory.forgotten_at.is_none() {
        let words =
            text::one_line(&memory.mask(&text::shorten(&memory.visible_text(), 4 * SAMPLE_CHARS)), SAMPLE_CHARS);
        let state = match memory.state_at(call.now) {
            State::Current => "current",
            State::Superseded => "superseded",
            State::Forgotten => "forgotten",
            State::Archived => "archived",
            State::Expired => "expired",
        };
        call.notify(messages::would_keep(words, access.zone.write(memory.at), state));
    }
}

fn warn_of_scopes(call: &Call, access: &Access, items: &[Item]) {
    let memories = items.iter().filter_map(|item| if let Item::Memory(memory) = item { Some(memory) } else { None });
    let scopes: BTreeSet<&str> = memories.map(|memory| memory.namespace.scope.as_str()).collect();
    let unreadable = scopes.into_iter().filter(|scope| access.readable(Some(scope)).is_err());
    call.notify_all(unreadable.map(|scope| messages::scope_unreadable(&access.agent, scope)));
}

/// Adds items to one transaction. Each method says whether its item told anything new.
struct Writer<'a> {
    call: &'a Call<'a>,
    transaction: Transaction,
    import: Import,
    added: BTreeSet<(NamespaceKey, Id)>,
    /// The changes to memories that the store has.
    revisions: BTreeMap<NamespaceKey, (Namespace, Edits)>,
    /// The memories that the user has brought back.
    restored: BTreeMap<NamespaceKey, BTreeSet<Id>>,
    /// The lists as this call has left them.
    reflections: BTreeMap<NamespaceKey, Versioned<Vec<Reflection>>>,
    chains: BTreeMap<NamespaceKey, Versioned<Chain>>,
    intents: BTreeMap<NamespaceKey, Versioned<Vec<Intent>>>,
}

impl<'a> Writer<'a> {
    fn new(call: &'a Call, access: &Access) -> Self {
        Self {
            call,
            transaction: call.transaction(),
            import: call.import(&access.agent, access.session.as_deref()),
            added: BTreeSet::new(),
            revisions: BTreeMap::new(),
            restored: BTreeMap::new(),
            reflections: BTreeMap::new(),
            chains: BTreeMap::new(),
            intents: BTreeMap::new(),
        }
    }

    fn add_memory(&mut self, indexes: &mut IndexCache, memory: &Memory) -> Result<bool> {
        let namespace = &memory.namespace;
        indexes.load(std::slice::from_ref(namespace))?;
        let corpus = indexes.corpus(std::slice::from_ref(namespace));
        if let Some(doc) = corpus.find(memory.id) {
            if corpus.row(doc).state() == Some(State::Forgotten) && memory.forgotten_at.is_none() {
                let stored = corpus.memory(doc)?;
                if stored.withdrawn && self.added.insert((namespace.key(), memory.id)) {
                    let supersedes = stored.supersedes.or(memory.supersedes);
                    return self.transaction.readmit(doc.slot, Memory { supersedes, ..stored }).map(|()| true);
                }
            }
            let was_restored =
                || Ok(read_once(&mut self.restored, self.call.host, namespace, restored)?.contains(&memory.id));
            let (_, edits) = self.revisions.entry(namespace.key()).or_insert((namespace.clone(), Edits::default()));
            return revise(&corpus, edits, doc, memory, was_restored);
        }
        let is_new = self.added.insert((namespace.key(), memory.id));
        if is_new {
            self.transaction.insert(memory)?;
        }
        Ok(is_new)
    }

    /// A reflection that comes again has lost the lines that were forgotten at its source.
    fn add_reflection(&mut self, reflection: Reflection) -> Result<bool> {
        let record = read_once(&mut self.reflections, self.call.host, &reflection.namespace, reflect::read)?;
        if let Some(known) = record.value.iter_mut().find(|known| known.id == reflection.id) {
            known.insights.retain(|insight| reflection.insights.contains(insight));
        }
        let item = (reflection.namespace.clone(), reflection.id);
        let is_new = reflect::add(&mut record.value, reflection);
        self.import.items.extend(is_new.then_some(item));
        self.transaction.save(record);
        Ok(is_new)
    }

    fn add_handoff(&mut self, handoff: Handoff) -> Result<bool> {
        let chain = read_once(&mut self.chains, self.call.host, &handoff.namespace, Chain::read)?;
        let length = |handoff: &Handoff| handoff.document.items().count();
        match chain.value.0.iter_mut().find(|known| known.id == handoff.id) {
            Some(known) if length(known) <= length(&handoff) => return Ok(false),
            Some(known) => {
                *known = handoff;
                chain.value.relink();
            }
            None => {
                self.import.items.push((handoff.namespace.clone(), handoff.id));
                chain.value.push(handoff);
                chain.value.0.sort_by_key(|handoff| handoff.at);
            }
        }
        self.transaction.save(chain);
        Ok(true)
    }

    fn add_intent(&mut self, intent: Intent) -> Result<bool> {
        let list = read_once(&mut self.intents, self.call.host, &intent.namespace, intents::read)?;
        if let Some(known) = list.value.iter_mut().find(|known| known.id == intent.id) {
            known.cancelled |= intent.cancelled;
            known.fires = known.fires.max(intent.fires);
        }
        let item = (intent.namespace.clone(), intent.id);
        let is_new = intents::add(&mut list.value, intent, self.call.now);
        self.import.items.extend(is_new.then_some(item));
        self.transaction.save(list);
        Ok(is_new)
    }

    fn commit(mut self, indexes: &IndexCache) -> Result<()> {
        for (namespace, edits) in self.revisions.into_values() {
            let before = indexes.corpus(&[namespace]).memories(&edits.changed_docs())?;
            self.import.revised.extend(before.iter().map(Before::of));
            edits.write(self.call, &mut self.transaction)?;
        }
        self.import.record(self.call.host, &mut self.transaction)?;
        self.transaction.commit()
    }
}

fn restored(host: &dyn Host, namespace: &Namespace) -> Result<BTreeSet<Id>> {
    let trail = audit::trail(host, std::slice::from_ref(namespace))?;
    let brings_back = |change: Change| matches!(change, Change::Restored | Change::Reverted | Change::Promoted);
    Ok(trail.into_iter().filter(|entry| brings_back(entry.change)).map(|entry| entry.memory).collect())
}

/// Keeps an import from bringing back what a hard delete erased, and says so. Each item has the number of its line.
fn without_erased(call: &Call, items: Vec<(u32, Item)>) -> Result<Vec<Item>> {
    let host = call.host;
    let memories =
        items.iter().filter_map(|(_, item)| if let Item::Memory(memory) = item { Some(&**memory) } else { None });
    let mut are_erased = deletion::erased_among(host, &memories.collect::<Vec<_>>())?.into_iter();
    let mut words = ErasedWords::default();
    let mut kept = Vec::new();
    for (number, item) in items {
        let rest = match &item {
            Item::Memory(_) if are_erased.next() == Some(true) => None,
            Item::Memory(_) => {
                kept.push(item);
                continue;
            }
            Item::Reflection(whole) => words.filter(host, &whole.namespace.audience, whole)?.map(Item::Reflection),
            Item::Handoff(whole) => {
                words.filter(host, &whole.namespace.audience, &**whole)?.map(Box::new).map(Item::Handoff)
            }
            Item::Intent(whole) => {
                words.filter(host, &whole.namespace.audience, &**whole)?.map(Box::new).map(Item::Intent)
            }
        };
        if rest.as_ref() != Some(&item) {
            let what = if rest.is_some() { "a part of it was" } else { "it was" };
            call.notify(messages::about_line(number, format_args!("{what} erased earlier, and is left out")));
        }
        kept.extend(rest);
    }
    Ok(kept)
}

fn read_once<'a, T>(
    known: &'a mut BTreeMap<NamespaceKey, T>,
    host: &dyn Host,
    namespace: &Namespace,
    read: fn(&dyn Host, &Namespace) -> Result<T>,
) -> Result<&'a mut T> {
    Ok(match known.entry(namespace.key()) {
        Entry::Occupied(record) => record.into_mut(),
        Entry::Vacant(vacant) => vacant.insert(read(host, namespace)?),
    })
}
