//! Adds what only the host can test to the component's own checks. It answers even when nothing else does.

use crate::check::{Check, Status, with_states};
use crate::failure::{Failure, Kind, Result};
use crate::service::{Request, Service};
use mymem_host::manifest::MANIFEST;
use mymem_messages as messages;
use serde::Deserialize;
use serde_json::{Value, json};

pub fn diagnose(service: &Service, request: Request, is_local: bool) -> Result<Value> {
    let mut outcome = Ok(());
    let checks =
        with_states(|| run(service, request, is_local).map_err(|failure| outcome = Err(failure)).unwrap_or_default());
    outcome.map(|()| json!({"status": checks.iter().map(|check| check.status).max(), "checks": checks}))
}

fn run(service: &Service, request: Request, is_local: bool) -> Result<Vec<Check>> {
    // Paths, settings and other people's ids are no business of a guest's, a token's or a project's.
    let is_project = request.caller["agent"].as_str().is_some_and(|agent| agent.starts_with(crate::projects::PREFIX));
    let is_for_person = request.is_from_person;
    let sees_all = is_local && request.is_from_owner() && (is_for_person || !is_project);
    let mut checks = Vec::new();
    // It comes first, so that the component's checks find the notes up to date.
    let notes = (sees_all && !is_project).then(|| crate::notes::check(service, &request.caller["agent"]));
    match service.call(request) {
        Ok(diagnosis) => {
            if sees_all {
                checks.extend(host_checks(service, is_for_person)?);
            }
            checks.extend(Vec::<Check>::deserialize(&diagnosis["checks"]).unwrap_or_default());
            checks.retain(|check| sees_all || !["senders", "archive"].contains(&check.name.as_str()));
            checks.extend(notes);
            checks
                .iter_mut()
                .filter(|check| check.name == "chat" && sees_all)
                .for_each(|it| count_lent_model(service, it));
        }
        Err(failure) if failure.kind == Kind::Invalid => return Err(failure),
        Err(failure) => {
            checks.push(broken(failure));
            if sees_all {
                checks.extend(component(service));
            }
        }
    }
    if sees_all {
        checks.extend(crate::openclaw::checks());
        checks.extend(crate::agents::checks(service));
    }
    // These name repositories, which an agent may not be allowed to read.
    if sees_all && is_for_person {
        checks.extend(crate::projects::checks(service));
    }
    Ok(checks)
}

/// This process has no chat model, but the gateway's may.
fn count_lent_model(service: &Service, check: &mut Check) {
    let fallback = messages::without_chat_model();
    if check.message != messages::no_model(&fallback) {
        return;
    }
    if service.sources.home.has_lent_model() {
        check.message = messages::gateway_lends_model();
    } else if crate::openclaw::is_registered() {
        check.message = messages::gateway_not_running(fallback);
    }
}

/// The checks of the config, the component and the store, for a component that answers.
fn host_checks(service: &Service, is_for_person: bool) -> Result<Vec<Check>> {
    let mut checks = vec![config(service)];
    checks.extend(component(service));
    checks.push(database(service));
    checks.push(service.check_records().unwrap_or_else(broken));
    // Damage that stops this is for the check before it to name.
    checks.extend(service.check_mistakes(is_for_person).ok().flatten());
    checks.extend(service.settings()?.scheduler.checks());
    checks.push(crate::spool::check(&service.sources.home));
    Ok(checks)
}

fn broken(failure: Failure) -> Check {
    let (name, fix) = match failure.kind {
        Kind::Config => ("config", messages::fix_config()),
        Kind::Storage => ("store", messages::fix_store()),
        _ => ("component", messages::fix_component()),
    };
    Check::trouble(name, Status::Fail, failure.message, fix)
}

/// A running process goes on with its last good config, so the files are read afresh.
fn config(service: &Service) -> Check {
    let path = service.sources.path();
    match (service.settings(), service.sources.read()) {
        (Err(failure), _) | (_, Err(failure)) => broken(failure),
        (Ok(settings), Ok(document)) if settings.document != document => {
            service.read_settings().map_or_else(broken, |_| Check::ok("config", messages::config_changed()))
        }
        (Ok(settings), _) if !settings.unknown_keys.is_empty() => {
            let message = messages::config_unknown_keys(settings.unknown_keys.join(", "));
            Check::trouble("config", Status::Warn, message, messages::fix_unknown_keys())
        }
        _ if path.exists() => Check::ok("config", messages::config_valid(path.display())),
        _ => Check::ok("config", messages::config_default(path.display())),
    }
}

/// Nothing when no component has loaded, which another check then says.
fn component(service: &Service) -> Vec<Check> {
    let Ok(loaded) = service.loaded() else { return Vec::new() };
    let limits = &MANIFEST.limits;
    let confines = messages::component_limits(
        &loaded.build,
        loaded.build.sha256(),
        limits.memory_bytes >> 20,
        limits.call_ms / 1000,
        limits.reply_bytes >> 20,
    );
    let held = loaded.capabilities.iter().map(|name| describe(name)).reduce(messages::and).unwrap_or("none".into());
    vec![Check::ok("component", confines), Check::ok("capabilities", messages::capabilities(held))]
}

/// A capability, and what it lets a component do.
fn describe(capability: &str) -> String {
    match capability {
        "store" => messages::may_store(),
        "models" => messages::may_ask_models(),
        "archive" => messages::may_archive(),
        "clock" => messages::may_read_clock(),
        "random" => messages::may_get_seed(),
        "log" => messages::may_log(),
        _ => capability.to_owned(),
    }
}

fn database(service: &Service) -> Check {
    match service.settings().and_then(|settings| Ok((settings.location.open_raw().verify()?, settings))) {
        Err(failure) => broken(failure),
        Ok((found, settings)) if settings.location.is_exposed() => {
            let fix = messages::fix_unverified();
            Check::trouble("database", Status::Warn, messages::database_unverified(found), fix)
        }
        Ok((found, _)) => Check::ok("database", found),
    }
}
