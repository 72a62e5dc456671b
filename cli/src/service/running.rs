//! One request on its way: the call into the component, and what the service does once that has finished.

use super::{Request, Service, Settings};
use crate::failure::Result;
use mymem_host::manifest::{MANIFEST, Method};
use mymem_host::{Call, JsonExport, Reply, Strictness};
use mymem_storage::Location;
use serde_json::Value;
use std::time::{Duration, Instant};

/// What is left of the recall deadline, after the models, for ranking and for the reply to travel.
const RECALL_MARGIN: Duration = Duration::from_millis(180);
/// How long a write waits for its vector, which the background can add later.
const WRITE_TIMEOUT: Duration = Duration::from_secs(4);
const DOCTOR_TIMEOUT: Duration = Duration::from_secs(15);
/// A search that takes longer than this had to load or catch up, and the background can spare the next one that.
const SLOW_SEARCH: Duration = Duration::from_millis(10);

pub struct Running<'a> {
    service: &'a Service,
    call: Call<'a, Location, JsonExport<'static>>,
    /// Whether it may leave work for the background.
    makes_work: bool,
    is_from_owner: bool,
    /// The reply of a call that has erased, which waits until the traces are gone.
    withheld: Option<Reply<Value>>,
}

impl<'a> Running<'a> {
    pub(super) fn new(
        service: &'a Service,
        settings: &Settings,
        method: &'static Method,
        request: Request,
    ) -> Result<Self> {
        let is_from_owner = request.is_from_owner();
        let strictness = if MANIFEST.is_hook(&method.name) { Strictness::Lenient } else { Strictness::Strict };
        let export = JsonExport { name: &method.export, arguments: vec![request.caller, request.args], strictness };
        let deadline = Instant::now() + model_timeout(method, settings);
        let call = service.loaded()?.memory.begin(export, Some(deadline));
        Ok(Self { service, call, makes_work: !method.interactive, is_from_owner, withheld: None })
    }

    /// Goes as far as it can without waiting for a model or a backup. None means that [`Running::finish`] must do the rest.
    pub fn advance(&mut self) -> Result<Option<Value>> {
        self.service.background.note_call();
        let reply = self.call.advance();
        self.service.background.note_call();
        let Some(reply) = reply? else { return Ok(None) };
        if reply.has_erased {
            self.withheld = Some(reply);
            return Ok(None);
        }
        wake_background(self.service, self.makes_work, &reply);
        Ok(Some(with_notices(reply)))
    }

    pub fn finish(self) -> Result<Value> {
        self.service.background.note_call();
        let reply = match self.withheld {
            Some(reply) => reply,
            None => self.call.finish()?,
        };
        self.service.background.note_call();
        wake_background(self.service, self.makes_work, &reply);
        let has_erased = reply.has_erased;
        let mut result = with_notices(reply);
        if has_erased {
            let mut unreached = result["unreached"].as_array().cloned().unwrap_or_default();
            unreached.extend(clear_traces(self.service, self.is_from_owner)?.into_iter().map(Value::from));
            result["unreached"] = unreached.into();
        }
        Ok(result)
    }
}

/// How long a method waits for all of its model requests together.
fn model_timeout(method: &Method, settings: &Settings) -> Duration {
    match method.name.as_str() {
        _ if method.interactive => settings.recall_deadline - RECALL_MARGIN.min(settings.recall_deadline / 4),
        "mymem_doctor" => DOCTOR_TIMEOUT,
        _ => WRITE_TIMEOUT,
    }
}

fn wake_background(service: &Service, makes_work: bool, reply: &Reply<Value>) {
    if makes_work || reply.last_run > SLOW_SEARCH {
        service.wake();
    }
}

/// Ends an erase, and names where its words may remain.
fn clear_traces(service: &Service, is_from_owner: bool) -> Result<Vec<String>> {
    let scheduler = &service.settings()?.scheduler;
    Ok(if is_from_owner {
        scheduler.after_erase()
    } else {
        service.throttle.run(|is_allowed| scheduler.after_guests_erase(is_allowed))
    })
}

/// The result as the front ends give it, with a `notices` field if there are any.
pub(super) fn with_notices(reply: Reply<Value>) -> Value {
    let mut result = reply.value;
    if result.is_object() && !reply.notices.is_empty() {
        result["notices"] = reply.notices.into();
    }
    result
}
