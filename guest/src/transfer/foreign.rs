//! Records of other memory systems.
//!
//! Their ids become `externalId`, and ours follow from them, so that a reference finds its end in any later line.

use super::fields::Fields;
use crate::access::Access;
use crate::api::{Category, Fault, LinkKind, Result};
use crate::model::{Audience, Id, Link, Memory, Namespace, Origin, Provenance, Timestamp, Usage};
use crate::text::hash;
use crate::{language, limits, reconcile};
use serde_json::Value;

/// What the TypeScript MyMem gives to a memory that nobody doubted.
const USUAL_CONFIDENCE: f64 = 0.7;
/// For Mnemon's importance of 1 to 5.
const IMPORTANCE: [f64; 5] = [0.3, 0.5, Memory::DEFAULT_IMPORTANCE, 0.85, 1.0];
/// When there are more edges than a memory may have, the first kinds stay.
const LINK_KINDS: [(&str, LinkKind); 4] = [
    ("causal", LinkKind::Causal),
    ("semantic", LinkKind::Semantic),
    ("entity", LinkKind::Entity),
    ("temporal", LinkKind::Temporal),
];

fn id_in(namespace: &Namespace, foreign: &str) -> Id {
    Id(hash(&[&namespace.scope, "foreign", foreign]).max(1))
}

/// A memory with the id that a row has in another system.
pub fn start(
    fields: &Fields,
    access: &Access,
    namespace: Namespace,
    text: &str,
    category: Category,
    at: Timestamp,
) -> Result<Memory> {
    let foreign = fields.text("id")?.ok_or(Fault::Invalid("id is missing".into()))?;
    let agent = access.agent.clone();
    let id = id_in(&namespace, &foreign);
    let source = Provenance { origin: Origin::Import, agent, session: None, speaker: None, quote: None };
    let standing = category == Category::Preferences && language::is_standing(text);
    Ok(Memory { external_id: Some(foreign), standing, ..Memory::new(id, namespace, text, category, at, source) })
}

/// Whether a line is a row of the TypeScript MyMem, or of memory-lancedb-pro, from which that came.
pub fn is_typescript(fields: &Fields) -> bool {
    ["id", "timestamp", "importance", "metadata"].iter().all(|name| fields.has(name))
}

/// None for a row with no text.
pub fn typescript(row: &Fields, access: &Access, home: &Namespace, now: Timestamp) -> Result<Option<Memory>> {
    let details = row.nested("metadata");
    // A field of the wrong type counts as absent there too.
    let detail = |name: &str| details.text(name).ok().flatten();
    let time = |name: &str| detail(name).and_then(|time| access.zone.read(name, &time).ok());
    let count = |name: &str| details.number(name).ok().flatten().map_or(0, |count| count.min(1e6) as u32);
    let line = row.text("text")?.or_else(|| detail("l0_abstract"));
    // The outline between the two is left out: a row that replaced another still carries the old one.
    let Some(text) = detail("l2_content").or(line.clone()) else { return Ok(None) };
    let category = match (detail("memory_category"), row.text("category")?.map(|name| name.to_lowercase())) {
        (Some(name), _) => Category::from_loose_name(&name),
        // These two stood for anything.
        (None, name) => {
            name.filter(|name| name != "fact" && name != "other").and_then(|name| Category::from_loose_name(&name))
        }
    };
    let scope = row.text("scope")?.map(|scope| scope.trim_start_matches("reflection:").to_owned());
    let namespace = scope.map_or_else(|| home.clone(), |scope| Namespace::new(&scope, Audience::Owner));
    // Migrated tables have a time of 0.
    let created = row.text("timestamp")?.filter(|time| time != "0");
    let at =
        created.map(|time| access.zone.read("timestamp", &time)).transpose()?.or(time("valid_from")).unwrap_or(now);
    let mut memory =
        start(row, access, namespace, &text, category.unwrap_or_else(|| language::guess_category(&text)), at)?;
    memory.summary = line.filter(|line| *line != text);
    memory.importance = row.number("importance")?.unwrap_or(Memory::DEFAULT_IMPORTANCE);
    memory.confidence =
        details.number("confidence").ok().flatten().map_or(1.0, |it| (it / USUAL_CONFIDENCE).clamp(0.0, 1.0));
    memory.valid_from = time("valid_from").unwrap_or(at);
    let ends = ["invalidated_at", "valid_until"].into_iter().filter_map(time);
    memory.valid_until = ends.filter(|end| *end >= memory.valid_from).min();
    [memory.supersedes, memory.superseded_by] =
        ["supersedes", "superseded_by"].map(|name| detail(name).map(|other| id_in(&memory.namespace, &other)));
    // The old plugin kept its reflections, its summaries and what it had not confirmed out of prompts.
    memory.archived = detail("state").is_some_and(|state| state == "archived" || state == "pending")
        || detail("type").is_some_and(|kind| kind.starts_with("memory-reflection") || kind == "session-summary")
        || detail("memory_layer").is_some_and(|layer| layer == "archive");
    memory.source.session = detail("source_session");
    let used = count("access_count");
    let irrelevant = count("bad_recall_count");
    let used_at = time("last_accessed_at").filter(|_| used > 0);
    memory.usage = Usage { shown: used, used, irrelevant, used_at, ..Usage::default() };
    for relation in details
        .items("relations")
        .iter()
        .filter(|it| !it["type"].as_str().is_some_and(|it| it.starts_with("supersede")))
    {
        let to = relation["targetId"].as_str().map(|other| id_in(&memory.namespace, other));
        memory.links.extend(to.map(|to| Link { from: memory.id, to, kind: LinkKind::Semantic, weight: 0.5 }));
    }
    memory.links.truncate(limits::LINKS);
    Ok(Some(memory))
}

/// A row of Mnemon's `insights`, with the rows of `edges` that name it. None for one with no text.
pub fn mnemon(row: &Fields, access: &Access, home: &Namespace, now: Timestamp) -> Result<Option<Memory>> {
    let Some(text) = row.text("content")? else { return Ok(None) };
    let time = |name: &str| row.text(name)?.map(|time| access.zone.read(name, &time)).transpose();
    let category = match row.text("category")?.as_deref() {
        Some("preference") => Category::Preferences,
        Some("decision") => Category::Events,
        Some("insight") => Category::Patterns,
        _ => language::guess_category(&text),
    };
    let mut memory = start(row, access, home.clone(), &text, category, time("created_at")?.unwrap_or(now))?;
    memory.importance = IMPORTANCE[row.number("importance")?.map_or(2, |level| level.clamp(1.0, 5.0) as usize - 1)];
    memory.tags = row.list("tags")?;
    memory.entities = row.list("entities")?;
    memory.usage.used_at = time("last_accessed_at")?;
    let ends = |edge: &Value| {
        let [from, to] = ["source_id", "target_id"].map(|end| Some(id_in(home, edge[end].as_str()?)));
        from.zip(to).filter(|(from, to)| from != to)
    };
    let edges_of = |name: &'static str| row.items("edges").iter().filter(move |edge| edge["edge_type"] == name);
    for ((new, old), edge) in edges_of("supersedes").filter_map(|edge| Some((ends(edge)?, edge))) {
        if new == memory.id {
            memory.supersedes = Some(old);
        } else {
            let since = edge["created_at"].as_str().and_then(|time| access.zone.read("created_at", time).ok());
            memory.superseded_by = Some(new);
            memory.valid_until = since;
        }
    }
    for (name, kind) in LINK_KINDS {
        for ((from, to), edge) in edges_of(name).filter_map(|edge| Some((ends(edge)?, edge))) {
            reconcile::attach(
                &mut memory,
                Link { from, to, kind, weight: edge["weight"].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) },
            );
        }
    }
    Ok(Some(memory))
}
