//! Adds what only the host can test to the component's own checks. It answers even when nothing else does.

use super::{Request, Service};
use crate::capabilities::Fault;
use crate::capabilities::sqlite::Sqlite;
use crate::failure::{Failure, Kind, Result};
use crate::manifest::MANIFEST;
use crate::sandbox::COMPONENT_HASH;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

/// `check` in `wit/types.wit`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub status: Status,
    pub message: String,
    pub fix: Option<String>,
}

impl Check {
    pub fn ok(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, message: message.into(), fix: None }
    }

    pub fn trouble(name: &str, status: Status, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name: name.into(), status, message: message.into(), fix: Some(fix.into()) }
    }
}

pub fn diagnose(service: &Service, request: Request) -> Result<Value> {
    let is_from_owner = request.is_from_owner();
    let mut checks = Vec::new();
    match service.begin(request).and_then(super::Running::finish) {
        Ok(diagnosis) => {
            // Paths and settings are no business of a guest's.
            if is_from_owner {
                checks.extend([config(service), component(), database(service)]);
            }
            checks.extend(Vec::<Check>::deserialize(&diagnosis["checks"]).unwrap_or_default());
        }
        Err(failure) if failure.kind == Kind::Invalid => return Err(failure),
        Err(failure) => checks.push(broken(failure)),
    }
    if is_from_owner {
        checks.extend(crate::openclaw::checks());
    }
    Ok(json!({"status": checks.iter().map(|check| check.status).max(), "checks": checks}))
}

fn broken(failure: Failure) -> Check {
    let (name, fix) = match failure.kind {
        Kind::Config => ("config", "Correct that key or file; docs/configuration.md lists the keys"),
        Kind::Storage => ("store", "Mend what the message names, or choose another folder with --home or MYMEM_HOME"),
        _ => ("component", "Reinstall MyMem, and report this message if it stays"),
    };
    Check::trouble(name, Status::Fail, failure.message, fix)
}

/// A running process goes on with its last good config, so the files are read afresh.
fn config(service: &Service) -> Check {
    let path = service.sources.path();
    match (service.settings(), service.sources.read()) {
        (Err(failure), _) | (_, Err(failure)) => broken(failure),
        (Ok(settings), Ok(document)) if settings.document != document => {
            service.read_settings().map_or_else(broken, |_| Check::ok("config", "it has just changed"))
        }
        (Ok(settings), _) if !settings.unknown_keys.is_empty() => {
            let message = format!("unknown keys are ignored: {}", settings.unknown_keys.join(", "));
            Check::trouble("config", Status::Warn, message, "Remove them; docs/configuration.md lists the keys")
        }
        _ if path.exists() => Check::ok("config", format!("{} is valid", path.display())),
        _ => Check::ok("config", format!("valid; {} would override it", path.display())),
    }
}

fn component() -> Check {
    Check::ok("component", format!("{COMPONENT_HASH} runs sandboxed, with {}", MANIFEST.capabilities.join(", ")))
}

fn database(service: &Service) -> Check {
    let path = service.sources.home.database();
    match Sqlite::new(path.clone()).verify() {
        Err(Fault::Storage(cause)) => broken(Kind::Storage.because(cause)),
        _ => Check::ok("database", format!("{} passes SQLite's integrity check", path.display())),
    }
}
