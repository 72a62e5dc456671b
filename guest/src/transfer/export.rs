//! Writes every version of every memory, then the reflections and handoffs. It needs no index and no model.

use crate::Engine;
use crate::access::Access;
use crate::api::{ExportRequest, Exported, Fault, Result};
use crate::mmr::Chain;
use crate::model::Memory;
use crate::reflect::Reflection;
use crate::store::{self, FORMAT_VERSION, keys};
use serde::Serialize;

const PAGE: u32 = 200;

#[derive(Serialize)]
struct Line<'a, T> {
    r#type: &'a str,
    format: u32,
    #[serde(flatten)]
    record: &'a T,
}

fn line<T: Serialize>(r#type: &str, record: &T) -> String {
    store::encode(&Line { r#type, format: FORMAT_VERSION, record })
}

pub fn export(engine: &mut Engine, access: &Access, request: &ExportRequest) -> Result<Exported> {
    access.require_owner("export")?;
    let is_wanted = |scope: &String| request.scope.as_ref().is_none_or(|wanted| wanted == scope);
    let start = match &request.after {
        None => keys::MEMORIES.to_owned(),
        Some(after) if after.starts_with(keys::MEMORIES) => keys::just_after(after),
        Some(_) => return Err(Fault::Invalid("after must be the `next` of the page before".into())),
    };
    let page = engine.host.scan(&start, &keys::end_of(keys::MEMORIES), PAGE)?;
    let mut lines = Vec::new();
    for entry in &page {
        let memory: Memory = store::decode(entry)?;
        lines.extend(is_wanted(&memory.place.scope).then(|| line("memory", &memory)));
    }
    let next = page.last().filter(|_| page.len() == PAGE as usize).map(|last| last.key.clone());
    if next.is_none() {
        let records = store::all::<Vec<Reflection>>(&*engine.host, keys::REFLECTIONS)?;
        let reflections = records.iter().flat_map(|record| &record.value).filter(|known| is_wanted(&known.place.scope));
        lines.extend(reflections.map(|reflection| line("reflection", reflection)));
        let chains = store::all::<Chain>(&*engine.host, keys::HANDOFFS)?;
        let handoffs = chains.iter().flat_map(|chain| &chain.value.0).filter(|known| is_wanted(&known.place.scope));
        lines.extend(handoffs.map(|handoff| line("handoff", handoff)));
    }
    Ok(Exported { lines, next })
}
