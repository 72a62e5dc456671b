//! A Mnemon database. Each insight becomes a line that also holds the edges at both of its ends.

use super::Source;
use crate::sqlite_rows::rows;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;

const EDGE_TYPES: [&str; 5] = ["causal", "semantic", "entity", "temporal", "supersedes"];

pub fn unpack(path: &Path) -> Result<Source, String> {
    let unreadable = |error: rusqlite::Error| format!("this SQLite file cannot be read as Mnemon's: {error}");
    let mut database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let snapshot = database.transaction().map_err(unreadable)?;
    if snapshot.table_exists(None::<&str>, "records").map_err(unreadable)? {
        return Err("this is a MyMem store; run `mymem export` on its home, and import that".into());
    }
    let mut insights = rows(&snapshot, "SELECT * FROM insights ORDER BY created_at, id").map_err(unreadable)?;
    let (mut source, total) = (Source::default(), insights.len());
    insights.retain(|insight| insight["deleted_at"].as_str().is_none_or(str::is_empty));
    source.skip("insights that were deleted in Mnemon", total - insights.len());
    let mut edges: HashMap<String, Vec<Value>> = insights.iter().map(|it| (it["id"].to_string(), Vec::new())).collect();
    for edge in rows(&snapshot, "SELECT * FROM edges").map_err(unreadable)? {
        let ends = ["source_id", "target_id"].map(|end| edge[end].to_string());
        if !ends.iter().all(|end| edges.contains_key(end)) {
            source.skip("edges to insights that are gone", 1);
        } else if !EDGE_TYPES.iter().any(|known| edge["edge_type"] == *known) {
            source.skip("edges of a retired type", 1);
        } else {
            ends.into_iter().for_each(|end| edges.entry(end).or_default().push(edge.clone()));
        }
    }
    for mut insight in insights {
        insight["edges"] = edges.remove(&insight["id"].to_string()).unwrap_or_default().into();
        insight["type"] = "mnemon".into();
        source.push(&insight)?;
    }
    Ok(source)
}
