//! Evicts the least valuable memories of a namespace that is over its capacity.

use crate::api::{Category, Result, State};
use crate::index::{Corpus, Doc, Row};
use crate::language::{occasions_anywhere, vital};
use crate::lifecycle::{IMPORTANT, OFTEN_USED, Tier, effective_importance};
use crate::model::{Memory, Timestamp, Zone};
use crate::reconcile::Edits;
use crate::store::audit::Change;

const EVICTED_AT_ONCE: usize = 64;
/// How many of the weakest one step reads, to find some that are not vital.
const MAX_READ: usize = 1024;

fn is_immune(row: &Row, now: Timestamp) -> bool {
    let is_valued = row.importance >= IMPORTANT || row.uses >= OFTEN_USED || Tier::of(row, now) == Tier::Core;
    let is_kept = row.has(Row::PINNED | Row::STANDING) || row.category() == Category::Profile;
    (is_valued && !row.has(Row::WRONG)) || is_kept || Timestamp(row.valid_from).plus(Timestamp::DAY) > now
}

/// Whether it is still on the agenda, in any zone.
fn is_ahead(memory: &Memory, now: Timestamp) -> bool {
    let yesterday = Zone::utc().date(now.plus(-Timestamp::DAY));
    occasions_anywhere(memory).iter().any(|it| it.repeats.is_some() || it.last_day() >= yesterday)
}

/// Soft-deletes some of the weakest memories past a capacity, and says how many. Imported ones are left out of it.
pub fn evict(corpus: &Corpus, edits: &mut Edits, capacity: usize, now: Timestamp) -> Result<usize> {
    if capacity == 0 || corpus.len() <= capacity {
        return Ok(0);
    }
    let counted =
        || corpus.rows().filter(|(_, row)| row.state_at(now) == Some(State::Current) && !row.has(Row::IMPORTED));
    let excess = counted().count().saturating_sub(capacity).min(EVICTED_AT_ONCE);
    let mortal = counted().filter(|(_, row)| excess > 0 && !is_immune(row, now));
    let mut weakest: Vec<(f32, Doc)> = mortal.map(|(doc, row)| (effective_importance(row, now), doc)).collect();
    weakest.sort_by(|left, right| left.0.total_cmp(&right.0));
    let mut evicted = 0;
    for (_, doc) in weakest.into_iter().take(MAX_READ) {
        let memory = corpus.memory(doc)?;
        if !vital::is_vital(&memory) && !memory.secret && !is_ahead(&memory, now) {
            edits.change(corpus, doc)?.forgotten_at = Some(now);
            edits.audit(&memory, Change::Evicted, None);
            evicted += 1;
        }
        if evicted == excess {
            break;
        }
    }
    Ok(evicted)
}
