//! Runs any request of a front end: one call of the service, or one of the two methods that take several.

use crate::doctor;
use crate::failure::Result;
use crate::service::{Request, Service};
use serde_json::Value;

const MAINTAIN: &str = "maintain";
const DOCTOR: &str = "mymem_doctor";

/// Runs a request to its end.
pub fn call(service: &Service, request: Request) -> Result<Value> {
    match request.method.as_str() {
        MAINTAIN => service.maintain(|_| {}).inspect(|_| service.run_due_backups()),
        DOCTOR => doctor::diagnose(service, request, true),
        _ => service.call(request),
    }
}

/// As [`call`], for someone on another machine, to whom the doctor says nothing of this one.
pub fn call_remotely(service: &Service, request: Request) -> Result<Value> {
    if request.method == DOCTOR { doctor::diagnose(service, request, false) } else { call(service, request) }
}

/// Whether a request is more than one call into the component, so that [`Service::begin`] cannot run it.
pub fn is_compound(request: &Request) -> bool {
    matches!(request.method.as_str(), MAINTAIN | DOCTOR)
}
