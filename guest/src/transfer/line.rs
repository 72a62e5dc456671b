//! Says what one line of an import holds: a record of an export, a plain line, or a row of another system.

use super::fields::Fields;
use super::{foreign, graph, mem0, openclaw};
use crate::access::Access;
use crate::api::{Category, Fault, Line, Result};
use crate::handoff::Handoff;
use crate::intents::Intent;
use crate::language;
use crate::limits::{self, check_scope};
use crate::model::{Audience, Id, Memory, Namespace, Origin, Provenance, Timestamp};
use crate::reflect::Reflection;
use crate::store::EPISODES_FORMAT_VERSION;
use crate::text::{self, Redactor, hash};
use serde::Deserialize;
use serde_json::{Map, Value};

const TIME_FIELDS: [&str; 7] = ["at", "timestamp", "created_at", "createdat", "created", "date", "time"];

#[derive(PartialEq)]
pub enum Item {
    Memory(Box<Memory>),
    Reflection(Reflection),
    Handoff(Box<Handoff>),
    Intent(Box<Intent>),
}

/// The id follows from the line, so importing it again finds it. Identical lines differ by their count.
pub fn line_id(
    scope: &str,
    text: &str,
    external_id: Option<&str>,
    at: Option<Timestamp>,
    source: &Provenance,
    repeat: u32,
) -> Id {
    let when = at.map(|at| at.to_string());
    let repeat = repeat.to_string();
    let identity = [external_id, when.as_deref(), source.session.as_deref(), source.speaker.as_deref(), Some(&repeat)];
    Id(hash(&[scope, text, &identity.map(Option::unwrap_or_default).join("\n")]).max(1))
}

pub fn parse(line: &Line) -> Result<Map<String, Value>> {
    match serde_json::from_str(&line.json) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Fault::Invalid(r#"each line must be one JSON object, such as {"text": "…"}"#.into())),
        Err(error) => {
            let cause = error.to_string().replace(" at line 1 ", " at ");
            let cause = cause.replace("recursion limit exceeded", "it nests deeper than the limit of 127");
            Err(Fault::Invalid(format!("not JSON ({cause}); the file must hold one object a line")))
        }
    }
}

/// The format of a line that a newer MyMem exported.
pub fn newer_format(object: &Map<String, Value>) -> Option<u64> {
    object.get("format")?.as_u64().filter(|format| *format > EPISODES_FORMAT_VERSION.into())
}

/// Reads lines for one caller.
pub struct LineReader<'a> {
    pub access: &'a Access,
    /// For lines that name no scope.
    pub home: &'a Namespace,
    pub now: Timestamp,
}

impl LineReader<'_> {
    /// Gives its items, and how many secrets were redacted in them. MyMem's own exports stay whole.
    pub fn read(&self, object: Map<String, Value>, repeat: u32) -> Result<(Vec<Item>, usize)> {
        if object.get("format").is_some_and(Value::is_u64) {
            return Ok((Vec::from_iter(exported(&Value::Object(object))?), 0));
        }
        let fields = Fields::new(object);
        if fields.text("type")?.as_deref() == Some("standing_intent") {
            let intent = openclaw::intent(&fields, self.access, self.now)?;
            return Ok((intent.into_iter().map(|intent| Item::Intent(Box::new(intent))).collect(), 0));
        }
        let mut items = Vec::new();
        let mut secrets = 0;
        for mut memory in self.memories(&fields, repeat)? {
            limits::text("text", &memory.text, limits::TEXT_CHARS)?;
            secrets += redact(&mut memory);
            if !memory.text.trim().is_empty() {
                items.push(Item::Memory(checked(memory)?));
            }
        }
        Ok((items, secrets))
    }

    fn memories(&self, fields: &Fields, repeat: u32) -> Result<Vec<Memory>> {
        let Self { access, home, now } = *self;
        let memory = match fields.text("type")?.map(|kind| kind.to_lowercase()).as_deref() {
            Some("mnemon") => foreign::mnemon(fields, access, home, now)?,
            None | Some("entity") if graph::is_entity(fields) && !fields.has("text") => {
                return graph::entity(fields, access, home, now);
            }
            None | Some("relation") if graph::is_relation(fields) => Some(graph::relation(fields, access, home, now)?),
            None if mem0::is_row(fields) => mem0::memory(fields, access, home, now)?,
            None if foreign::is_typescript(fields) => foreign::typescript(fields, access, home, now)?,
            None | Some("memory") => Some(plain(fields, repeat, access, home, now)?),
            Some(_) => None,
        };
        Ok(Vec::from_iter(memory))
    }
}

fn exported(record: &Value) -> Result<Option<Item>> {
    let incomplete = |error: serde_json::Error| Fault::Invalid(format!("this exported record is damaged: {error}"));
    Ok(Some(match record["type"].as_str() {
        Some("reflection") => Item::Reflection(Reflection::deserialize(record).map_err(incomplete)?),
        Some("handoff") => Item::Handoff(Box::deserialize(record).map_err(incomplete)?),
        Some("intent") => Item::Intent(Box::deserialize(record).map_err(incomplete)?),
        Some("memory" | "passage") => Item::Memory(checked(Memory::deserialize(record).map_err(incomplete)?)?),
        _ => return Ok(None),
    }))
}

fn plain(fields: &Fields, repeat: u32, access: &Access, home: &Namespace, now: Timestamp) -> Result<Memory> {
    let text = fields.text("text")?.ok_or(Fault::Invalid("text is missing or empty".into()))?;
    let external_id = fields.text("id")?;
    let session = fields.text("session")?;
    let speaker = fields.text("speaker")?;
    let at = fields.time(&TIME_FIELDS, &access.zone)?;
    let category = match fields.text("category")? {
        None => language::guess_category(&text),
        Some(name) => Category::from_loose_name(&name).ok_or_else(|| {
            Fault::Invalid(format!("category {name:?} is not one of {}", Category::ALL.map(Category::name).join(", ")))
        })?,
    };
    let namespace = fields.text("scope")?.map_or_else(|| home.clone(), |scope| Namespace::new(&scope, Audience::Owner));
    let source = Provenance { origin: Origin::Import, agent: access.agent.clone(), session, speaker, quote: None };
    // Only these two fields are part of a stored id.
    let identifying_time = at.filter(|_| fields.has("at") || fields.has("timestamp"));
    let id = line_id(&namespace.scope, &text, external_id.as_deref(), identifying_time, &source, repeat);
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

fn checked(mut memory: Memory) -> Result<Box<Memory>> {
    limits::text("text", &memory.text, limits::TEXT_CHARS)?;
    limits::fraction("importance", memory.importance)?;
    check_scope(&memory.namespace.scope)?;
    if memory.passage.is_some() != memory.namespace.is_episodes() || memory.namespace.is_notes() {
        return Err(Fault::Invalid("this exported record is damaged: it is in the wrong collection".into()));
    }
    // Its original is in the archive of another store, where forgetting could not follow.
    memory.stub = None;
    memory.tags = limits::names("tags", &memory.tags, limits::TAGS)?;
    memory.entities = limits::names("entities", &memory.entities, limits::ENTITIES)?;
    Ok(Box::new(memory))
}
