//! `mymem setup`: registers the OpenClaw plugin, then proves that this binary can remember.

use super::Context;
use crate::config::Sources;
use crate::doors::render::{self, Reader};
use crate::failure::{Kind, Result};
use crate::home::{self, Home};
use crate::openclaw::{self, Registration};
use crate::service::{Check, Request, Service, Status};
use serde_json::json;
use std::process::ExitCode;

const TRIAL_FACT: &str = "The spare lantern hangs in the boathouse";
const TRIAL_QUERY: &str = "Where is the spare lantern?";

pub fn run(context: &Context) -> Result<ExitCode> {
    let home = context.service.sources.home.path();
    home::create_private_folder(home)
        .map_err(|error| Kind::Storage.because(format!("cannot use {}: {error}", home.display())))?;
    let registration = openclaw::register(home).map_err(|error| Kind::Failed.because(format!("{error:#}")))?;
    let mut checks = openclaw::checks();
    checks.push(match trial() {
        Ok(()) => Check::ok("trial", format!("stored and recalled \"{TRIAL_FACT}\" in a scratch home")),
        Err(failure) => Check::trouble("trial", Status::Fail, failure.message, "Run `mymem doctor`"),
    });
    let status = checks.iter().map(|check| check.status).max();
    let result = json!({"status": status, "home": home, "openclaw": registration, "checks": checks});

    let mut lines = describe(registration.as_ref());
    if registration.is_some() && Home::locate(None).is_ok_and(|default| default.path() != home) {
        lines.push(format!("The gateway uses {} only if its MYMEM_HOME says so.", home.display()));
    }
    lines.push(render::text("mymem_doctor", &result, Reader::Person));
    lines.push("For recall by meaning, with no account: mymem models pull".into());
    context.print(&result, &lines.join("\n"));
    Ok(if status == Some(Status::Fail) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn describe(registration: Option<&Registration>) -> Vec<String> {
    let Some(Registration { config, plugin, changes, backup }) = registration else {
        return vec![
            "Found no OpenClaw config. The command line works without one; run this again once OpenClaw is set up."
                .into(),
        ];
    };
    if changes.is_empty() {
        return vec![format!("Nothing to change: {} loads MyMem from {}.", config.display(), plugin.display())];
    }
    let mut lines = vec![format!("Changes for OpenClaw ({}):", config.display())];
    lines.extend(changes.iter().map(|change| format!("  {change}")));
    lines.extend(backup.as_ref().map(|backup| format!("The config as it was: {}", backup.display())));
    lines.push("Apply them with: openclaw gateway restart".into());
    lines
}

/// Uses none of the user's config, so it calls no model and leaves nothing behind.
fn trial() -> Result<()> {
    let folder =
        tempfile::tempdir().map_err(|error| Kind::Storage.because(format!("cannot make a scratch home: {error}")))?;
    let service = Service::new(Sources { home: Home::locate(Some(folder.path().into()))?, file: None, plugin: None });
    let call = |method, args| service.call(Request::from_params(method, json!({"args": args}))?);
    let outcome = call("mymem_store", json!({"text": TRIAL_FACT})).and_then(|stored| {
        let recalled = call("mymem_recall", json!({"query": TRIAL_QUERY}))?;
        let is_found = stored["id"].is_string() && recalled["memories"][0]["id"] == stored["id"];
        is_found.then_some(()).ok_or_else(|| Kind::Failed.because("a stored memory was not recalled"))
    });
    service.close();
    outcome
}
