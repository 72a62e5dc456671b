//! The entities and relations of a knowledge graph, as the MCP reference server and mem0 keep them.

use super::fields::Fields;
use super::line::line_id;
use crate::access::Access;
use crate::api::{Category, Fault, Result};
use crate::model::{Memory, Namespace, Origin, Provenance, Timestamp};

pub fn is_entity(fields: &Fields) -> bool {
    fields.has("name") && (fields.has("observations") || fields.has("entitytype"))
}

pub fn is_relation(fields: &Fields) -> bool {
    fields.has("relationtype") || (fields.has("relationship") && fields.has("source"))
}

/// A fact for each observation, led by the entity's name and type.
pub fn entity(row: &Fields, access: &Access, home: &Namespace, now: Timestamp) -> Result<Vec<Memory>> {
    let name = words(row, &["name"])?;
    let kind = row.text("entitytype")?.map(|kind| kind.replace('_', " "));
    let lead = kind.as_ref().map_or(name.clone(), |kind| format!("{name} ({kind})"));
    let observations = if row.items("observations").is_empty() {
        Vec::from_iter(row.text("observations").ok().flatten())
    } else {
        row.list("observations")?
    };
    let mut texts: Vec<String> =
        observations.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).map(|it| format!("{lead}: {it}")).collect();
    texts.extend(texts.is_empty().then_some(lead));
    Ok(texts.iter().map(|text| fact(text, vec![name.clone()], access, home, now)).collect())
}

/// A relation is in the active voice, so its three parts make a sentence.
pub fn relation(row: &Fields, access: &Access, home: &Namespace, now: Timestamp) -> Result<Memory> {
    let from = words(row, &["from", "source"])?;
    let verb = words(row, &["relationtype", "relationship"])?;
    let to = words(row, &["to", "target", "destination"])?;
    Ok(fact(&format!("{from} {verb} {to}"), vec![from, to], access, home, now))
}

/// The first of some fields that is given. A graph writes underscores for spaces.
fn words(row: &Fields, names: &[&str]) -> Result<String> {
    let given = names.iter().find_map(|name| row.text(name).transpose()).transpose()?;
    let given = given.ok_or_else(|| Fault::Invalid(format!("{} is missing or empty", names[0])))?;
    // The reference server's prompt has the model call its user so.
    Ok(if given == "default_user" { "User".into() } else { given.replace('_', " ") })
}

fn fact(text: &str, entities: Vec<String>, access: &Access, home: &Namespace, now: Timestamp) -> Memory {
    let source =
        Provenance { origin: Origin::Import, agent: access.agent.clone(), session: None, speaker: None, quote: None };
    let id = line_id(&home.scope, text, None, None, &source, 0);
    Memory { entities, ..Memory::new(id, home.clone(), text, Category::Entities, now, source) }
}
