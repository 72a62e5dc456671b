//! Pausing capture. The periods are kept, so that a later import leaves out what was said in them.

use serde::{Deserialize, Serialize};

use crate::api::Result;
use crate::call::Call;
use crate::host::Host;
use crate::model::{Audience, Timestamp};
use crate::store::{self, Versioned, keys};

const MAX_KEPT: usize = 2000;

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Pauses(Vec<Pause>);

#[derive(Serialize, Deserialize)]
struct Pause {
    from: Timestamp,
    /// None while it lasts.
    until: Option<Timestamp>,
}

impl Pauses {
    pub fn read(host: &dyn Host, audience: &Audience) -> Result<Versioned<Self>> {
        store::get_or_default(host, &keys::pauses(audience))
    }

    pub fn cover(&self, said: Timestamp) -> bool {
        self.0.iter().any(|pause| pause.from <= said && pause.until.is_none_or(|until| said < until))
    }

    fn switch(&mut self, is_paused: bool, now: Timestamp) {
        match self.0.last_mut().filter(|last| last.until.is_none()) {
            Some(open) if !is_paused => open.until = Some(now),
            None if is_paused => self.0.push(Pause { from: now, until: None }),
            _ => {}
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }
}

/// Whether an audience has asked that nothing be captured for now, by any agent.
pub fn is_paused(host: &dyn Host, audience: &Audience) -> Result<bool> {
    let switch = store::get_or_default(host, &keys::paused(audience))?;
    Ok(switch.value || switch.version == store::DAMAGED)
}

pub fn set_paused(call: &Call, audience: &Audience, is_paused: bool) -> Result<()> {
    let mut transaction = call.transaction();
    transaction.put(keys::paused(audience), &is_paused);
    let mut pauses = Pauses::read(call.host, audience)?;
    pauses.value.switch(is_paused, call.now);
    // A damaged list must not keep anyone from pausing.
    if pauses.version != store::DAMAGED {
        transaction.save(&pauses);
    }
    transaction.commit()
}
