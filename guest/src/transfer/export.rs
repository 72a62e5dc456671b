//! Writes every version of every fact and every passage, then the reflections, handoffs and intents.
//!
//! It needs no index and no model. Mirrored notes are left out, since their files hold them.

use crate::access::Access;
use crate::api::{ExportRequest, Exported, Fault, Result};
use crate::call::Call;
use crate::model::{Id, Memory};
use crate::store::batch::GROUP_SLOTS;
use crate::store::{self, keys, records};
use crate::{archive, registry};

pub fn export(call: &Call, access: &Access, request: &ExportRequest) -> Result<Exported> {
    access.require_owner("export")?;
    let is_wanted = |scope: &String| request.scope.as_ref().is_none_or(|wanted| wanted == scope);
    let (namespace, start) = match request.after.as_deref().map(keys::parse_slot) {
        None => (Id(0), 0),
        Some(Some(("memory", namespace, slot))) => (namespace, slot.saturating_add(1)),
        Some(_) => return Err(Fault::Invalid("after must be the `next` of the page before".into())),
    };
    let mut memories = Vec::<Memory>::new();
    let mut next = None;
    if let Some((namespace, group)) = records::next_group(call.host, namespace, start)? {
        let end = group.saturating_add(GROUP_SLOTS);
        for entry in records::read_range(call.host, namespace, group..end, end)?.values() {
            memories.push(store::decode(entry)?);
        }
        memories.retain(|memory| is_wanted(&memory.namespace.scope) && !memory.namespace.is_notes());
        next = Some(keys::memory(namespace, end - 1));
    }
    let notes = archive::note(archive::complete(call.host, &mut memories)?).into_iter().collect();
    let mut lines: Vec<String> = memories.iter().map(store::memory_line).collect();
    if next.is_none() {
        lines.extend(registry::export(call.host, request.scope.as_deref())?);
    }
    Ok(Exported { lines, next, notes })
}
