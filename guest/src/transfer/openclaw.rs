//! A row of OpenClaw's table `standing_intents`.

use super::fields::Fields;
use crate::access::Access;
use crate::api::{Fault, Result};
use crate::intents::{self, Intent};
use crate::model::{Audience, Id, Namespace, Timestamp, scope};
use crate::text::hash;

/// None for one that no longer fires.
pub fn intent(row: &Fields, access: &Access, now: Timestamp) -> Result<Option<Intent>> {
    let missing = |name: &str| Fault::Invalid(format!("{name} is missing"));
    let time = |name: &str| Ok::<_, Fault>(row.number(name)?.map(|milliseconds| Timestamp(milliseconds as i64)));
    let count = |name: &str| row.number(name)?.map(|count| count as u32).ok_or_else(|| missing(name));
    // These are ["v1", scope, channel, account, id] and ["v1", channel, account, sender].
    let place = row.list("channel_scope")?;
    let sender = row.list("sender_scope")?;
    let conversation = place.get(4).filter(|_| place[1] == "conversation").cloned();
    let made_for = conversation.as_ref().map_or(Audience::Owner, |chat| Audience::chat(&place[2], chat));
    let intent = intents::checked(Intent {
        id: Id(hash(&["intent", &row.text("id")?.ok_or_else(|| missing("id"))?])),
        namespace: Namespace::new(&scope::of_agent(&access.agent), Audience::Owner),
        at: time("created_at")?.unwrap_or(now),
        made_for,
        description: row.text("description")?.unwrap_or_default(),
        keywords: row.list("trigger_keywords")?,
        channel: place.get(2).cloned(),
        conversation,
        for_anyone: sender.is_empty(),
        sender: sender.get(3).cloned(),
        expires: time("expires_at")?.ok_or_else(|| missing("expires_at"))?,
        max_fires: count("max_fires")?,
        cooldown_seconds: count("cooldown_seconds")?,
        fires: count("fire_count")?,
        last_fired: time("last_fired_at")?,
        cancelled: !matches!(row.text("status")?.as_deref(), Some("pending" | "armed" | "fired")),
    })?;
    Ok(Some(intent).filter(|intent| intent.is_active(now)))
}
