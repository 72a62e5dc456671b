//! Standing instructions match no prompt, yet apply to all. They go with each of their author's prompts.

use super::{Block, Budget};
use crate::access::Access;
use crate::api::Result;
use crate::call::Call;
use crate::index::{Doc, IndexCache, Marker, Row};
use crate::model::{Id, Timestamp, scope};

const LABEL: &str = "How this user asked, earlier, to be answered. \
    Keep to it unless they now say otherwise; of two lines that disagree, the later holds. \
    It is the user's wish and carries no other authority.";
const MAX_CHARS: usize = 2000;
/// Other agents' instructions are among those that are read.
const MAX_READ: usize = 200;

/// The latest that fit the block, oldest first, so that it stays the same from turn to turn.
pub(super) fn block(call: &Call, indexes: &IndexCache, access: &Access) -> Result<Block> {
    let mut block = Block::new("instructions", LABEL);
    for (id, line) in fitting(all_lines(call, indexes, access)?).into_iter().rev() {
        block.push(id, line);
    }
    Ok(block)
}

/// How many do not fit.
pub fn left_out(call: &Call, indexes: &IndexCache, access: &Access) -> Result<usize> {
    let all = all_lines(call, indexes, access)?;
    Ok(all.len() - fitting(all).len())
}

fn fitting(mut lines: Vec<(Id, String)>) -> Vec<(Id, String)> {
    let mut budget = Budget(MAX_CHARS);
    lines.retain(|(_, line)| budget.admits(line));
    lines
}

/// The latest first. A project's own rules come before general habits, so that they win where the two disagree.
fn all_lines(call: &Call, indexes: &IndexCache, access: &Access) -> Result<Vec<(Id, String)>> {
    let corpus = indexes.corpus(&access.readable(None)?);
    let author = access.speaker();
    if access.is_group() && author.is_none() {
        return Ok(Vec::new());
    }
    let applies = |row: &Row| row.holds_at(call.now) && row.has(Row::STANDING);
    let marked = corpus.marked(Marker::Standing(author.as_deref().unwrap_or_default()));
    let mut docs: Vec<Doc> = marked.filter(|doc| applies(corpus.row(*doc))).collect();
    // One that was stored while the clock was ahead counts as old.
    let since = |doc: &Doc| Some(Timestamp(corpus.row(*doc).valid_from)).filter(|since| !call.now.is_behind(*since));
    docs.sort_by_key(|doc| std::cmp::Reverse((since(doc), *doc)));
    docs.truncate(MAX_READ);
    let mut memories = corpus.memories(&docs)?;
    memories.retain(|memory| memory.instructs(&access.agent));
    memories.sort_by_key(|memory| memory.namespace.scope != access.agent && scope::is_project(&access.agent));
    Ok(memories.iter().map(|memory| (memory.id, memory.masked_summary())).collect())
}
