//! Reads lines of an export, plain JSON Lines, or other systems' records, and keeps each as it is.

use super::fields::Fields;
use super::foreign;
use crate::access::Access;
use crate::api::{Category, Fault, ImportRequest, Imported, Line, Result};
use crate::call::Call;
use crate::deletion::{self, ErasedWords};
use crate::handoff::{Chain, Handoff};
use crate::index::IndexCache;
use crate::limits::{self, check_scope};
use crate::model::{Audience, Id, Memory, Namespace, NamespaceKey, Origin, Provenance, Timestamp};
use crate::reflect::{self, Reflection};
use crate::store::{FORMAT_VERSION, Transaction, Versioned};
use crate::text::{self, Redactor, hash};
use crate::{Host, language};
use mymem_messages as messages;
use serde::Deserialize;
use serde_json::Value;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

const MAX_LINES: usize = 1000;

#[derive(PartialEq)]
enum Item {
    Memory(Box<Memory>),
    Reflection(Reflection),
    Handoff(Box<Handoff>),
    Other,
}

pub fn import(call: &Call, indexes: &mut IndexCache, access: &Access, request: &ImportRequest) -> Result<Imported> {
    access.require_owner("import")?;
    if request.lines.len() > MAX_LINES {
        return Err(Fault::Invalid(format!("one call imports at most {MAX_LINES} lines")));
    }
    let home = access.writable(request.scope.as_deref())?;
    let mut items = Vec::new();
    for line in &request.lines {
        let mut secrets = 0;
        let item = read(line, access, &home, call.now, &mut secrets)
            .map_err(|fault| Fault::Invalid(messages::about_line(line.number, fault.cause())))?;
        call.notify_all((secrets > 0).then(|| messages::about_line(line.number, "a secret was redacted")));
        items.push(item);
    }
    leave_out_erased(call, &request.lines, &mut items)?;
    let mut counts = Imported { imported: 0, existing: 0, ignored: 0 };
    let mut writer = Writer {
        transaction: call.transaction(),
        added: BTreeSet::new(),
        reflections: BTreeMap::new(),
        chains: BTreeMap::new(),
    };
    for item in items {
        let is_new = match item {
            Item::Memory(memory) if memory.passage.is_some() && !call.config.episodes => {
                counts.ignored += 1;
                continue;
            }
            Item::Memory(memory) => writer.add_memory(indexes, &memory)?,
            Item::Reflection(reflection) => writer.add_reflection(call.host, reflection)?,
            Item::Handoff(handoff) => writer.add_handoff(call.host, *handoff)?,
            Item::Other => {
                counts.ignored += 1;
                continue;
            }
        };
        *(if is_new { &mut counts.imported } else { &mut counts.existing }) += 1;
    }
    if request.dry_run != Some(true) {
        writer.transaction.commit()?;
    }
    Ok(counts)
}

/// Adds items to one transaction. Each method says whether its item was new.
struct Writer {
    transaction: Transaction,
    added: BTreeSet<(NamespaceKey, Id)>,
    /// The lists as this call has left them.
    reflections: BTreeMap<NamespaceKey, Versioned<Vec<Reflection>>>,
    chains: BTreeMap<NamespaceKey, Versioned<Chain>>,
}

impl Writer {
    fn add_memory(&mut self, indexes: &mut IndexCache, memory: &Memory) -> Result<bool> {
        let namespaces = std::slice::from_ref(&memory.namespace);
        indexes.load(namespaces)?;
        let is_new = indexes.corpus(namespaces).find(memory.id).is_none()
            && self.added.insert((memory.namespace.key(), memory.id));
        if is_new {
            self.transaction.insert(memory)?;
        }
        Ok(is_new)
    }

    fn add_reflection(&mut self, host: &dyn Host, reflection: Reflection) -> Result<bool> {
        let record = read_once(&mut self.reflections, host, &reflection.namespace, reflect::read)?;
        let is_new = reflect::add(&mut record.value, reflection);
        self.transaction.save(record);
        Ok(is_new)
    }

    fn add_handoff(&mut self, host: &dyn Host, handoff: Handoff) -> Result<bool> {
        let chain = read_once(&mut self.chains, host, &handoff.namespace, Chain::read)?;
        let is_new = chain.value.0.iter().all(|known| known.id != handoff.id);
        if is_new {
            chain.value.push(handoff);
            chain.value.0.sort_by_key(|handoff| handoff.at);
            self.transaction.save(chain);
        }
        Ok(is_new)
    }
}

/// Keeps an import from bringing back what a hard delete erased, and says so.
fn leave_out_erased(call: &Call, lines: &[Line], items: &mut [Item]) -> Result<()> {
    let host = call.host;
    let memories: Vec<&Memory> =
        items.iter().filter_map(|item| if let Item::Memory(memory) = item { Some(&**memory) } else { None }).collect();
    let mut are_erased = deletion::erased_among(host, &memories)?.into_iter();
    let mut erased_words = ErasedWords::default();
    for (line, item) in lines.iter().zip(items) {
        let rest = match item {
            Item::Memory(_) if are_erased.next() == Some(true) => None,
            Item::Reflection(whole) => {
                erased_words.filter(host, &whole.namespace.audience, whole)?.map(Item::Reflection)
            }
            Item::Handoff(whole) => erased_words
                .filter(host, &whole.namespace.audience, &**whole)?
                .map(|rest| Item::Handoff(Box::new(rest))),
            _ => continue,
        };
        if rest.as_ref() != Some(item) {
            let what = if rest.is_some() { "a part of it was" } else { "it was" };
            call.notify(messages::about_line(line.number, format_args!("{what} erased earlier, and is left out")));
            *item = rest.unwrap_or(Item::Other);
        }
    }
    Ok(())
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

/// `secrets` counts those that were redacted. MyMem's own exports stay whole.
fn read(line: &Line, access: &Access, home: &Namespace, now: Timestamp, secrets: &mut usize) -> Result<Item> {
    let object = match serde_json::from_str(&line.json) {
        Ok(Value::Object(object)) => object,
        Ok(_) => return Err(Fault::Invalid(r#"each line must be one JSON object, such as {"text": "…"}"#.into())),
        Err(error) => {
            let cause = error.to_string().replace(" at line 1 ", " at ");
            let cause = cause.replace("recursion limit exceeded", "it nests deeper than the limit of 127");
            return Err(Fault::Invalid(format!("not JSON ({cause}); the file must hold one object a line")));
        }
    };
    let Some(format) = object.get("format").and_then(Value::as_u64) else {
        let fields = Fields::new(object);
        let foreign = match fields.text("type")?.map(|kind| kind.to_lowercase()).as_deref() {
            Some("mnemon") => foreign::mnemon(&fields, access, home, now)?,
            None if foreign::is_typescript(&fields) => foreign::typescript(&fields, access, home, now)?,
            None | Some("memory") => Some(plain(&fields, line.repeat, access, home, now)?),
            Some(_) => None,
        };
        let Some(mut memory) = foreign else { return Ok(Item::Other) };
        limits::text("text", &memory.text, limits::TEXT_CHARS)?;
        *secrets += redact(&mut memory);
        return if memory.text.trim().is_empty() { Ok(Item::Other) } else { checked(memory) };
    };
    if format > FORMAT_VERSION.into() {
        return Err(Fault::Invalid(format!("it has format {format}, from a newer MyMem; upgrade MyMem to read it")));
    }
    let incomplete = |error: serde_json::Error| Fault::Invalid(format!("this exported record is damaged: {error}"));
    let record = Value::Object(object);
    match record["type"].as_str() {
        Some("reflection") => Ok(Item::Reflection(Reflection::deserialize(&record).map_err(incomplete)?)),
        Some("handoff") => Ok(Item::Handoff(Box::deserialize(&record).map_err(incomplete)?)),
        Some("memory" | "passage") => checked(Memory::deserialize(&record).map_err(incomplete)?),
        _ => Ok(Item::Other),
    }
}

fn plain(fields: &Fields, repeat: u32, access: &Access, home: &Namespace, now: Timestamp) -> Result<Memory> {
    let text = fields.text("text")?.ok_or(Fault::Invalid("text is missing or empty".into()))?;
    let external_id = fields.text("id")?;
    let session = fields.text("session")?;
    let speaker = fields.text("speaker")?;
    let at = fields.text("at")?.or(fields.text("timestamp")?).map(|at| access.zone.read("at", &at)).transpose()?;
    let category = match fields.text("category")? {
        None => language::guess_category(&text),
        Some(name) => Category::from_loose_name(&name).ok_or_else(|| {
            Fault::Invalid(format!("category {name:?} is not one of {}", Category::ALL.map(Category::name).join(", ")))
        })?,
    };
    let namespace = fields.text("scope")?.map_or_else(|| home.clone(), |scope| Namespace::new(&scope, Audience::Owner));
    // The id follows from the line, so importing it again finds it. Identical lines differ by their count.
    let when = at.map(|at| at.to_string());
    let repeat = Some(repeat.to_string());
    let identity = [&external_id, &when, &session, &speaker, &repeat].map(|part| part.as_deref().unwrap_or_default());
    let id = Id(hash(&[&namespace.scope, &text, &identity.join("\n")]).max(1));
    let source = Provenance { origin: Origin::Import, agent: access.agent.clone(), session, speaker, quote: None };
    Ok(Memory {
        external_id,
        // Lines of a conversation are full of words like "never give up", so the file must say what they are.
        standing: fields.text("category")?.is_some()
            && category == Category::Preferences
            && language::is_standing(&text),
        summary: fields.text("summary")?,
        importance: fields.number("importance")?.unwrap_or(Memory::DEFAULT_IMPORTANCE),
        tags: fields.list("tags")?,
        entities: fields.list("entities")?,
        ..Memory::new(id, namespace, &text, category, at.unwrap_or(now), source)
    })
}

/// Takes private spans and secrets out of a memory from elsewhere, and counts the secrets.
fn redact(memory: &mut Memory) -> usize {
    let mut redactor = Redactor::default();
    memory.text = text::shorten(&redactor.redact(&language::without_private(&memory.text)), limits::TEXT_CHARS);
    let in_text = redactor.count;
    for words in memory.summary.iter_mut().chain(&mut memory.tags).chain(&mut memory.entities) {
        *words = redactor.redact(&language::without_private(words));
    }
    // A summary mostly repeats the text's secret.
    if in_text > 0 { in_text } else { redactor.count }
}

fn checked(mut memory: Memory) -> Result<Item> {
    limits::text("text", &memory.text, limits::TEXT_CHARS)?;
    limits::fraction("importance", memory.importance)?;
    check_scope(&memory.namespace.scope)?;
    if memory.passage.is_some() != memory.namespace.is_episodes() {
        return Err(Fault::Invalid(
            "this exported record is damaged: only a passage belongs among the episodes".into(),
        ));
    }
    // Its original is in the archive of another store, where forgetting could not follow.
    memory.stub = None;
    memory.tags = limits::names("tags", &memory.tags, limits::TAGS)?;
    memory.entities = limits::names("entities", &memory.entities, limits::ENTITIES)?;
    Ok(Item::Memory(Box::new(memory)))
}
