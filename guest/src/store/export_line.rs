//! A line of an export: one record, with its type and format version.

use crate::model::Memory;
use crate::store;
use serde::Serialize;

#[derive(Serialize)]
struct Line<'a, T> {
    r#type: &'a str,
    format: u32,
    #[serde(flatten)]
    record: &'a T,
}

pub fn line<T: Serialize>(r#type: &str, record: &T) -> String {
    store::encode(&Line { r#type, format: store::FACTS_FORMAT_VERSION, record })
}

/// The line of a fact or a passage.
pub fn memory_line(record: &Memory) -> String {
    match record.passage {
        Some(_) => store::encode(&Line { r#type: "passage", format: store::EPISODES_FORMAT_VERSION, record }),
        None => line("memory", record),
    }
}
