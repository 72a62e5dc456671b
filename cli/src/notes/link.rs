//! `notes.json`: which OpenClaw a home belongs to, and what has been taken over from it.

use super::call_as;
use crate::failure::{Kind, Result};
use crate::home::Home;
use crate::openclaw::Installed;
use crate::service::Service;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

const VERSION: u32 = 1;
const INTENTS_AT_ONCE: usize = 250;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Link {
    version: u32,
    pub openclaw: Option<Installed>,
    /// Tells this home's files from those of other machines in a shared database.
    holder: Option<String>,
    /// By agent, when the latest of OpenClaw's standing intents that were taken over was made.
    intents_until: BTreeMap<String, i64>,
}

impl Link {
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.notes();
        let document = crate::config::read_file(&path)?.unwrap_or_default();
        let link: Self = serde_json::from_value(document.into()).map_err(|error| {
            Kind::Config.because(format!("{} is damaged: {error}; delete it, and run `mymem setup`", path.display()))
        })?;
        if link.version > VERSION {
            return Err(Kind::Config.because(format!("{} is from a newer MyMem; upgrade MyMem", path.display())));
        }
        Ok(link)
    }

    fn edit(home: &Home, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let unwritable = |error| Kind::Storage.because(format!("cannot write {}: {error}", home.notes().display()));
        mymem_files::create_private_folder(home.path()).map_err(unwritable)?;
        let _turn = home.lock_config().map_err(unwritable)?;
        let before = Self::read(home)?;
        let mut link = before.clone();
        change(&mut link);
        if link != before {
            link.version = VERSION;
            mymem_files::write_private(&home.notes(), format!("{:#}\n", json!(link)).as_bytes()).map_err(unwritable)?;
        }
        Ok(link)
    }

    /// None for a store in the home, which no other machine writes to.
    pub fn holder(self, service: &Service) -> Result<Option<String>> {
        if service.settings()?.document["storage"]["url"].is_null() {
            return Ok(None);
        }
        if self.holder.is_some() {
            return Ok(self.holder);
        }
        let random = getrandom::u64().map_err(|error| Kind::Failed.because(error))?;
        Ok(Self::edit(&service.sources.home, |link| _ = link.holder.get_or_insert(format!("{random:016x}")))?.holder)
    }
}

/// Has the workspaces of the OpenClaw that runs here mirrored.
pub fn link(home: &Home) -> Result<()> {
    let Some(installed) = Installed::find() else { return Ok(()) };
    Link::edit(home, |link| link.openclaw = Some(installed)).map(drop)
}

pub fn unlink(home: &Home) -> Result<()> {
    if home.notes().exists() { Link::edit(home, |link| link.openclaw = None).map(drop) } else { Ok(()) }
}

/// Takes over the standing intents that OpenClaw's own memory has made since the last time, and counts them.
pub fn adopt_intents(service: &Service) -> Result<u64> {
    let link = Link::read(&service.sources.home)?;
    let Some(installed) = &link.openclaw else { return Ok(0) };
    let unreadable = |error: anyhow::Error| Kind::Failed.because(format!("{error:#}"));
    let mut adopted = 0;
    for agent in installed.workspaces().map_err(unreadable)?.into_iter().map(|workspace| workspace.agent) {
        let since = link.intents_until.get(&agent).copied().unwrap_or(0);
        for rows in installed.intents_since(&agent, since).map_err(unreadable)?.chunks_mut(INTENTS_AT_ONCE) {
            rows.iter_mut().for_each(|row| row["type"] = "standing_intent".into());
            let lines: Vec<_> = (1..)
                .zip(&*rows)
                .map(|(number, row)| json!({"number": number, "repeat": 0, "json": row.to_string()}))
                .collect();
            adopted += call_as(service, &agent, "import", json!({"lines": lines}))?["imported"].as_u64().unwrap_or(0);
            let latest = rows.last().and_then(|row| row["created_at"].as_i64()).unwrap_or(since);
            Link::edit(&service.sources.home, |link| _ = link.intents_until.insert(agent.clone(), latest))?;
        }
    }
    Ok(adopted)
}
