//! One JSON document that holds many memories: a list, or an export of another memory system.

use super::{Source, WHOLE_BYTES};
use serde_json::Value;

/// The fields under which other systems list their rows.
const LISTS: [&str; 4] = ["memories", "results", "entities", "relations"];
/// The counts at which the exports of the TypeScript MyMem and memory-lancedb-pro stop without saying so.
const SILENT_LIMITS: [usize; 3] = [200, 1000, 10_000];

/// Whether a text is one document, and not one object a line.
pub fn is_one(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let holds_a_list = || {
        first.len() as u64 > WHOLE_BYTES
            || serde_json::from_str::<Value>(first).is_ok_and(|object| !lists_in(&object).is_empty())
    };
    first.starts_with('[')
        || first == "{"
        || (first.starts_with('{') && first.ends_with('['))
        || (lines.next().is_none() && holds_a_list())
}

pub fn unpack(text: &str, source: &mut Source) -> Result<(), String> {
    super::within(text.len() as u64, WHOLE_BYTES, "a JSON document that is not one memory a line")?;
    for document in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let document = document.map_err(|error| format!("not JSON ({})", crate::encoding::json_error(&error)))?;
        match &lists_in(&document)[..] {
            [] => source.push(&document)?,
            lists => lists.iter().copied().flatten().try_for_each(|row| source.push(row))?,
        }
    }
    Ok(())
}

/// None for one memory, which may have a list of entities too.
fn lists_in(document: &Value) -> Vec<&Vec<Value>> {
    let is_a_memory =
        document.as_object().is_some_and(|fields| fields.keys().any(|key| key.eq_ignore_ascii_case("text")));
    let fields = LISTS.iter().map(|name| &document[name]).filter(|_| !is_a_memory);
    [document].into_iter().chain(fields).filter_map(Value::as_array).collect()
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
