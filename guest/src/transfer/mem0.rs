//! Rows of mem0, as `get_all` gives them, and of its OpenMemory export.

use super::fields::Fields;
use super::foreign;
use crate::access::Access;
use crate::api::Result;
use crate::model::{Memory, Namespace, Timestamp};
use crate::{language, limits};

pub fn is_row(fields: &Fields) -> bool {
    let is_openmemory = fields.has("content") && (fields.has("app_id") || fields.has("user_id"));
    !fields.has("text") && fields.has("id") && (fields.has("memory") || is_openmemory)
}

/// None for a row with no text, and for one that was deleted.
pub fn memory(row: &Fields, access: &Access, home: &Namespace, now: Timestamp) -> Result<Option<Memory>> {
    let state = row.text("state")?.unwrap_or_default();
    let Some(text) = row.text("memory")?.or(row.text("content")?).filter(|_| state != "deleted") else {
        return Ok(None);
    };
    // mem0 rewrites a memory in place, so its words are from its last update.
    let at = row.time(&["updated_at", "updatedat", "created_at", "createdat"], &access.zone)?.unwrap_or(now);
    let mut memory = foreign::start(row, access, home.clone(), &text, language::guess_category(&text), at)?;
    memory.tags = row.list("categories")?;
    memory.tags.truncate(limits::TAGS);
    memory.valid_until = row.time(&["expiration_date", "expirationdate"], &access.zone)?;
    memory.archived = state == "archived" || state == "paused";
    Ok(Some(memory))
}
