//! What every command works with: the service, who is calling, and how to print.

use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use crate::openclaw;
use crate::projects::Project;
use crate::service::{Request, Service};
use serde_json::{Value, json};
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

/// The pages that one process imports under one session are one change.
pub(super) const IMPORT_SESSION: &str = "import";

pub struct Context {
    pub service: Arc<Service>,
    pub caller: Value,
    /// The one that `--project` names, which is then the caller.
    pub project: Option<Project>,
    pub json: bool,
}

impl Context {
    /// Calls a method as the person at the terminal.
    pub fn call(&self, method: &str, args: Value) -> Result<Value> {
        let result = self.call_as(&self.caller, method, args)?;
        // The plugin needs it to seal turns while no sidecar runs. `doctor` names what keeps the key out of reach.
        let _ = self.service.publish_key();
        Ok(result)
    }

    /// As [`Context::call`], for a page of an import.
    pub(super) fn import(&self, method: &str, args: Value) -> Result<Value> {
        let mut caller = self.caller.clone();
        caller["session"] = IMPORT_SESSION.into();
        self.call_as(&caller, method, args).inspect(|_| _ = self.service.publish_key())
    }

    /// Calls a method that the person at the terminal asks for, on behalf of some caller.
    pub(super) fn call_as(&self, caller: &Value, method: &str, args: Value) -> Result<Value> {
        let request = Request::from_params(method, json!({"caller": caller}))?;
        require_owner()?;
        crate::dispatch::call(&self.service, Request { args, is_from_person: true, ..request })
    }

    /// Prints a result in the form that was asked for.
    pub fn print(&self, result: &Value, text: &str) {
        print(&if self.json { result.to_string() } else { text.to_owned() });
    }

    /// Calls a method, prints its result, and gives the exit status.
    pub(super) fn run(&self, method: &str, args: Value) -> Result<ExitCode> {
        let result = self.call(method, args)?;
        self.print(&result, &render::text(method, &result, Reader::Person));
        Ok(if result["status"] == "fail" { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

pub(super) fn require_owner() -> Result<()> {
    if openclaw::is_in_backend_run() { Err(Kind::Failed.because(openclaw::NOT_THE_OWNER)) } else { Ok(()) }
}

pub(super) fn print(text: &str) {
    // A reader such as `head` may have seen enough.
    let _ = writeln!(std::io::stdout(), "{text}");
}
