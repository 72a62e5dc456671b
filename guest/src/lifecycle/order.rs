//! Tells which of two memories came later.

use crate::index::{Corpus, Doc, Row};
use crate::model::Timestamp;

/// What the older side of a conflict keeps of its confidence, which ranking reads.
pub const DOUBTED: f64 = 0.4;

/// Whether a later memory disagrees with this one.
pub fn is_doubted(row: &Row) -> bool {
    row.has(Row::CONFLICTED) && row.confidence <= DOUBTED as f32
}

/// Whether one memory came after another. A conflict has recorded that in their confidence. Otherwise their dates say,
/// unless one is in the future and so was stored while the clock was wrong: then the order of arrival does.
pub fn is_later(corpus: &Corpus, memory: Doc, other: Doc, now: Timestamp) -> bool {
    let rows = [memory, other].map(|doc| corpus.row(doc));
    let are_in_conflict = rows.iter().all(|row| row.has(Row::CONFLICTED));
    let [is_doubted, is_other_doubted] = rows.map(is_doubted);
    match rows.map(|row| now.is_behind(Timestamp(row.at))) {
        _ if are_in_conflict && is_doubted != is_other_doubted => is_other_doubted,
        [false, false] => (rows[0].at, memory) > (rows[1].at, other),
        [_, is_other_ahead] if memory.partition != other.partition => is_other_ahead && rows[0].at < rows[1].at,
        _ => memory > other,
    }
}
