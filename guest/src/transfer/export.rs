//! Writes every version of every memory, then the reflections and handoffs. It needs no index and no model.

use crate::Engine;
use crate::access::Access;
use crate::api::{ExportRequest, Exported, Fault, Result};
use crate::cold::archive;
use crate::mmr::Chain;
use crate::model::{Id, Memory};
use crate::reflect::Reflection;
use crate::store::batch::GROUP_SLOTS;
use crate::store::{self, FORMAT_VERSION, keys, records};
use serde::Serialize;

#[derive(Serialize)]
struct Line<'a, T> {
    r#type: &'a str,
    format: u32,
    #[serde(flatten)]
    record: &'a T,
}

pub fn line<T: Serialize>(r#type: &str, record: &T) -> String {
    store::encode(&Line { r#type, format: FORMAT_VERSION, record })
}

pub fn export(engine: &mut Engine, access: &Access, request: &ExportRequest) -> Result<Exported> {
    access.require_owner("export")?;
    let is_wanted = |scope: &String| request.scope.as_ref().is_none_or(|wanted| wanted == scope);
    let (place, start) = match request.after.as_deref().map(keys::parse_slot) {
        None => (Id(0), 0),
        Some(Some(("memory", place, slot))) => (place, slot.saturating_add(1)),
        Some(_) => return Err(Fault::Invalid("after must be the `next` of the page before".into())),
    };
    let (mut memories, mut next) = (Vec::<Memory>::new(), None);
    if let Some((place, group)) = records::next_group(&*engine.host, place, start)? {
        let end = group.saturating_add(GROUP_SLOTS);
        for entry in records::read_range(&*engine.host, place, group..end, end)?.values() {
            memories.push(store::decode(entry)?);
        }
        memories.retain(|memory| is_wanted(&memory.place.scope));
        next = Some(keys::memory(place, end - 1));
    }
    let notes = archive::note(archive::complete(&*engine.host, &mut memories)?).into_iter().collect();
    let mut lines: Vec<String> = memories.iter().map(|memory| line("memory", memory)).collect();
    if next.is_none() {
        let records = store::all::<Vec<Reflection>>(&*engine.host, keys::REFLECTIONS)?;
        let reflections = records.iter().flat_map(|record| &record.value).filter(|known| is_wanted(&known.place.scope));
        lines.extend(reflections.map(|reflection| line("reflection", reflection)));
        let chains = store::all::<Chain>(&*engine.host, keys::HANDOFFS)?;
        let handoffs = chains.iter().flat_map(|chain| &chain.value.0).filter(|known| is_wanted(&known.place.scope));
        lines.extend(handoffs.map(|handoff| line("handoff", handoff)));
    }
    Ok(Exported { lines, next, notes })
}
