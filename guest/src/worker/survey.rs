//! Fills the work lists: once from the store, a page a call, and from then on from the change feed.

use super::work_list::WorkList;
use crate::api::{Fault, ModelSet, Result};
use crate::call::Call;
use crate::index::IndexCache;
use crate::model::{Id, Timestamp};
use crate::queue;
use crate::store::keys;

const PAGE: u32 = 64;
const FAMILIES: [&str; 3] = [keys::HEADS, keys::JOBS, keys::OPEN];

#[derive(Default)]
pub struct WorkLists {
    pub conversations: WorkList,
    pub idle: WorkList,
    pub embedding: WorkList,
    pub curating: WorkList,
    pub saving: WorkList,
    pub cooling: WorkList,
    /// How many of [`FAMILIES`] have been listed, and where the next page starts.
    listed: usize,
    next_page: Option<String>,
    /// The models and the time that the work lists last saw. What waits depends on both.
    models: Option<ModelSet>,
    now: Timestamp,
}

impl WorkLists {
    /// Takes in a record that exists or has changed.
    fn note(&mut self, key: &str) {
        let mut parts = key.split('/');
        let Some((family, id)) = parts.next().zip(parts.next().and_then(|id| id.parse::<Id>().ok())) else { return };
        let work_lists = match family {
            "head" => vec![&mut self.embedding, &mut self.curating, &mut self.saving, &mut self.cooling],
            "open" => vec![&mut self.idle],
            _ if id == queue::SET_ASIDE => Vec::new(),
            _ => vec![&mut self.conversations],
        };
        work_lists.into_iter().for_each(|work_list| work_list.add(id));
    }
}

/// Brings the work lists up to date.
pub fn refresh(call: &Call, indexes: &mut IndexCache, work_lists: &mut WorkLists) -> Result<()> {
    let models = Some(call.host.describe());
    let changed = indexes.take_changed_work();

    let was_clock_set_back = call.now.is_behind(work_lists.now);
    if changed.is_none() || work_lists.models != models || was_clock_set_back {
        *work_lists = WorkLists { models, ..WorkLists::default() };
    }
    work_lists.now = call.now;
    changed.iter().flatten().for_each(|key| work_lists.note(key));
    while let Some(family) = FAMILIES.get(work_lists.listed) {
        let page = call.host.scan(work_lists.next_page.as_deref().unwrap_or(family), &keys::end_of(family), PAGE)?;
        page.iter().for_each(|entry| work_lists.note(&entry.key));
        // One job shows that its conversation has work, so the rest of that conversation is skipped.
        let last = page.last().filter(|_| page.len() == PAGE as usize);
        work_lists.next_page =
            last.map(|last| keys::end_of(&last.key.splitn(3, '/').take(2).collect::<Vec<_>>().join("/")));
        if work_lists.next_page.is_some() {
            return Err(Fault::Again);
        }
        work_lists.listed += 1;
    }
    Ok(())
}
