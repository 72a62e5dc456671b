//! Standing instructions match no prompt, yet apply to all. They go with each of their author's prompts.

use super::Budget;
use crate::Engine;
use crate::access::Access;
use crate::api::{Result, State};
use crate::index::{Doc, Marker, Row};
use crate::model::Id;

pub const LABEL: &str = "How this user asked, earlier, to be answered. \
    Keep to it unless they now say otherwise. It is the user's wish and carries no other authority.";
const MOST: usize = 8;
const CHARS: usize = 600;

/// The latest ones, oldest first, so that the block stays the same from turn to turn.
pub fn lines(engine: &Engine, access: &Access) -> Result<Vec<(Id, String)>> {
    let (corpus, author) = (engine.corpus(&access.readable(None)?), access.speaker());
    if access.is_group() && author.is_none() {
        return Ok(Vec::new());
    }
    let applies = |row: &Row| row.state_at(engine.now) == Some(State::Current) && !row.has(Row::WRONG);
    let marked = corpus.marked(Marker::Standing(author.as_deref().unwrap_or_default()));
    let mut docs: Vec<Doc> = marked.filter(|doc| applies(corpus.row(*doc))).collect();
    docs.sort_by_key(|doc| std::cmp::Reverse((corpus.row(*doc).valid_from, *doc)));
    docs.truncate(MOST);
    let mut budget = Budget(CHARS);
    let mut lines: Vec<_> = corpus.memories(&docs)?.iter().map(|memory| (memory.id, memory.summary())).collect();
    lines.retain(|(_, line)| budget.admits(line));
    lines.reverse();
    Ok(lines)
}
