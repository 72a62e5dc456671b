//! `mymem encrypt` and `mymem decrypt`.

use super::Context;
use crate::backup::rekey::{self, Outcome};
use crate::failure::Result;
use serde_json::json;

#[derive(clap::Args)]
pub struct Encrypt {
    /// Change an encrypted store to a new key
    #[arg(long)]
    new_key: bool,
}

impl Encrypt {
    pub fn run(&self, context: &Context) -> Result<()> {
        let scheduler = context.service.scheduler()?;
        let Outcome { key, is_new, unreached } = rekey::turn_on(&scheduler, self.new_key)?;
        let location = &scheduler.location;
        let id = key.map(|key| key.id()).unwrap_or_default();
        let place = location.keyring.describe_source(&id).unwrap_or_default();
        let text = format!(
            "{location} is {} encrypted.\nThe key is in {place}. Copy it to a safe place: without it, no memory and no \
             backup can be read.\nThis did not reach:\n- {}",
            if is_new { "now" } else { "already" },
            unreached.join("\n- ")
        );
        context.print(&json!({"encrypted": true, "keyId": id, "keyIn": place, "unreached": unreached}), &text);
        Ok(())
    }
}

pub fn decrypt(context: &Context) -> Result<()> {
    let scheduler = context.service.scheduler()?;
    let Outcome { is_new, unreached, .. } = rekey::turn_off(&scheduler)?;
    let text = match is_new {
        true => {
            format!("is no longer encrypted. Keep the key, since this did not reach:\n- {}", unreached.join("\n- "))
        }
        false => "is not encrypted.".into(),
    };
    context.print(&json!({"encrypted": false, "unreached": unreached}), &format!("{} {text}", scheduler.location));
    Ok(())
}
