//! Runs any request of a front end: one call of the service, or one of the methods that take several.

use crate::failure::Result;
use crate::service::{Request, Service};
use crate::{bulk, doctor, notes};
use serde_json::Value;

const MAINTAIN: &str = "maintain";
const DOCTOR: &str = "mymem_doctor";
const EXCERPTS: &str = "excerpts";
const READ_NOTE: &str = "notes.read";
const NOTES_STATUS: &str = "notes.status";

/// Runs a request to its end.
pub fn call(service: &Service, request: Request) -> Result<Value> {
    prepare(service, &request);
    match request.method.as_str() {
        bulk::METHOD => bulk::call(service, request),
        MAINTAIN => {
            notes::sync_or_warn(service);
            service.maintain(|_| {}).inspect(|_| service.run_due_backups())
        }
        DOCTOR => doctor::diagnose(service, request, true),
        // An assistant searches for a note right after it has written it.
        EXCERPTS => {
            notes::catch_up(service);
            service.call(request)
        }
        READ_NOTE => notes::read(service, &request),
        NOTES_STATUS => notes::status(service, &request),
        _ => service.call(request),
    }
}

/// Forgetting must reach a note that was written a moment ago.
pub fn prepare(service: &Service, request: &Request) {
    if request.method == "mymem_forget" || (request.method == bulk::METHOD && request.args["action"] == "forget") {
        notes::catch_up(service);
    }
}

/// As [`call`], for someone on another machine, to whom the doctor says nothing of this one.
pub fn call_remotely(service: &Service, request: Request) -> Result<Value> {
    if request.method == DOCTOR { doctor::diagnose(service, request, false) } else { call(service, request) }
}

/// Whether a request is more than one call into the component, so that [`Service::begin`] cannot run it.
pub fn is_compound(request: &Request) -> bool {
    matches!(request.method.as_str(), bulk::METHOD | MAINTAIN | DOCTOR | EXCERPTS | READ_NOTE | NOTES_STATUS)
}
