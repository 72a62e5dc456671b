//! Makes, lists and cancels intents.

use super::{Intent, MAX_KEPT, add, read};
use crate::access::Access;
use crate::api::{Fault, IntentAction, IntentList, IntentRequest, IntentScope, Result, SenderScope};
use crate::call::Call;
use crate::model::{Audience, Namespace, Timestamp};
use crate::{language, limits, text};

/// The limits and the defaults are OpenClaw's.
const DESCRIPTION_CHARS: usize = 500;
const KEYWORDS: usize = 24;
const LIFETIME: i64 = 90 * Timestamp::DAY;
const FIRES: u32 = 3;
const COOLDOWN_SECONDS: u32 = 86_400;

pub fn manage(call: &Call, access: &Access, request: &IntentRequest) -> Result<IntentList> {
    let here = access.private().filter(|_| access.is_owner_speaking);
    let here = here.ok_or_else(|| Fault::Denied("only the owner may use standing intents".into()))?;
    let mut list = read(call.host, &Namespace::new(&here.scope, Audience::Owner))?;
    // A group learns only of the intents that were made in it.
    let is_visible = |intent: &Intent| access.is_owner() || intent.made_for == here.audience;
    let changed = match request.action {
        IntentAction::List => {
            let all = list.value.iter().filter(|it| is_visible(it)).map(|intent| intent.view(call.now));
            let intents = all.filter(|it| request.status.is_none_or(|status| status == it.status)).collect();
            return Ok(IntentList { intents });
        }
        IntentAction::Create => {
            let intent = new_intent(call, access, &here, request)?;
            if !add(&mut list.value, intent, call.now) {
                return Err(Fault::Invalid(format!("an agent has at most {MAX_KEPT} active intents; cancel one")));
            }
            list.value.last()
        }
        IntentAction::Cancel => {
            let id = limits::text("id", request.id.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
            let is_meant = |it: &&mut Intent| it.id.to_string() == id && is_visible(it) && it.is_active(call.now);
            let Some(intent) = list.value.iter_mut().find(is_meant) else { return Ok(IntentList { intents: vec![] }) };
            intent.cancelled = true;
            Some(&*intent)
        }
    };
    let intents = changed.iter().map(|intent| intent.view(call.now)).collect();
    let mut transaction = call.transaction();
    transaction.save(&list);
    transaction.commit().map(|()| IntentList { intents })
}

fn new_intent(call: &Call, access: &Access, here: &Namespace, request: &IntentRequest) -> Result<Intent> {
    access.writable(None)?;
    let expires = request.expires_at.as_deref().map(|time| access.zone.read("expiresAt", time)).transpose()?;
    if expires.is_some_and(|expires| expires <= call.now) {
        return Err(Fault::Invalid("expiresAt must be in the future".into()));
    }
    let scope = request.scope.unwrap_or(IntentScope::Channel);
    let for_anyone = request.sender_scope == Some(SenderScope::Anyone);
    checked(Intent {
        id: call.new_id(),
        namespace: Namespace::new(&here.scope, Audience::Owner),
        at: call.now,
        made_for: here.audience.clone(),
        description: request.description.clone().unwrap_or_default(),
        keywords: request.trigger_keywords.clone(),
        channel: access.channel.clone().filter(|_| scope != IntentScope::Anywhere),
        conversation: access.chat_id.clone().or(access.session.clone()).filter(|_| scope == IntentScope::Conversation),
        sender: access.sender.clone().filter(|_| !for_anyone),
        for_anyone,
        expires: expires.unwrap_or(call.now.plus(LIFETIME)),
        max_fires: limits::count("maxFires", request.max_fires, FIRES, u32::MAX)? as u32,
        cooldown_seconds: request.cooldown_seconds.unwrap_or(COOLDOWN_SECONDS),
        fires: 0,
        last_fired: None,
        cancelled: false,
    })
}

/// An intent within the limits, without secrets or private spans.
pub fn checked(intent: Intent) -> Result<Intent> {
    let description = limits::text("description", &intent.description, DESCRIPTION_CHARS)?;
    let description = text::redact(&language::without_private(description));
    limits::text("description", &description, usize::MAX)?;
    let keywords = limits::names("triggerKeywords", &intent.keywords, KEYWORDS)?;
    if keywords.is_empty() {
        return Err(Fault::Invalid("triggerKeywords must hold a word".into()));
    }
    Ok(Intent { description, keywords: keywords.iter().map(|keyword| keyword.to_lowercase()).collect(), ..intent })
}
