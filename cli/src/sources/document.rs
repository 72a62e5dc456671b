//! One JSON document that holds many memories: a list, or an export of the TypeScript MyMem or memory-lancedb-pro.

use super::{Source, WHOLE_BYTES};
use serde_json::Value;

/// The counts at which those two plugins' exports and backups stop without saying so.
const SILENT_LIMITS: [usize; 3] = [200, 1000, 10_000];

/// Whether a text is one document, and not one object a line.
pub fn is_one(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let holds_a_list = || {
        first.len() as u64 > WHOLE_BYTES
            || serde_json::from_str::<Value>(first).is_ok_and(|object| object["memories"].is_array())
    };
    first.starts_with('[') || first == "{" || (lines.next().is_none() && holds_a_list())
}

pub fn unpack(text: &str, source: &mut Source) -> Result<(), String> {
    super::within(text.len() as u64, WHOLE_BYTES, "a JSON document that is not one memory a line")?;
    for document in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let document = document.map_err(|error| format!("not JSON ({})", crate::encoding::json_error(&error)))?;
        match document.as_array().or(document["memories"].as_array()) {
            Some(rows) => rows.iter().try_for_each(|row| source.push(row))?,
            None => source.push(&document)?,
        }
    }
    Ok(())
}

/// A warning, if these are rows of those plugins and as many as they stop at.
pub fn cut_off(lines: &str) -> Option<String> {
    let rows = || lines.lines().filter(|line| !line.trim().is_empty());
    let first: Value = serde_json::from_str(rows().next()?).ok()?;
    let count = (first["metadata"].is_string() && first["timestamp"].is_number()).then(|| rows().count())?;
    SILENT_LIMITS.contains(&count).then(|| {
        format!(
            "this file has exactly {count} memories, where the old plugin's export stops without a word. To get the \
             rest, save each page of that plugin's `list --json --limit 200 --offset N`, and import those too"
        )
    })
}
