//! The two ways to name an export with its arguments: JSON, and the typed bindings. Neither has code per export.

use crate::bindings::Exports;
use crate::bindings::faults::Fault;
use crate::bindings::store::Host as RecordStore;
use crate::error::{Error, Result};
use crate::imports::HostState;
use crate::instance::Instance;
use crate::json::{self, Strictness};
use serde_json::Value;
use wasmtime::Store;
use wasmtime::component::Val;

/// An export with its arguments, which can be invoked any number of times. `S` is the type of the record store.
pub trait Export<S> {
    /// What it returns.
    type Output;

    /// What an error calls it.
    fn name(&self) -> &str;

    /// Enters the instance once.
    #[doc(hidden)]
    fn invoke(&self, instance: &mut Instance<S>) -> Result<Self::Output>;
}

/// An export by its WIT name, with JSON arguments that are checked against its WIT types.
#[derive(Debug, Clone)]
pub struct JsonExport<'a> {
    /// Such as `mymem-store`.
    pub name: &'a str,
    /// One value for each parameter. Any further ones are ignored.
    pub arguments: Vec<Value>,
    /// What to do with a field that the WIT does not have.
    pub strictness: Strictness,
}

impl<'a> JsonExport<'a> {
    /// One that refuses unknown fields.
    pub fn new(name: &'a str, arguments: Vec<Value>) -> Self {
        Self { name, arguments, strictness: Strictness::Strict }
    }
}

impl<S: RecordStore> Export<S> for JsonExport<'_> {
    type Output = Value;

    fn name(&self) -> &str {
        self.name
    }

    fn invoke(&self, instance: &mut Instance<S>) -> Result<Value> {
        let function = instance.function(self.name)?;
        let reader = json::Reader { strictness: self.strictness, renamed: &instance.manifest.renamed_values };
        let signature = function.ty(&instance.store);
        let expected = signature.params().len();
        if self.arguments.len() < expected {
            let given = self.arguments.len();
            return Err(Error::Arguments(format!("{} takes {expected} arguments, not {given}", self.name)));
        }
        let parameters = signature.params().zip(&self.arguments).map(|((_, kind), json)| reader.read(&kind, json, ""));
        let parameters = parameters.collect::<std::result::Result<Vec<Val>, _>>().map_err(Error::Arguments)?;
        let mut results = [Val::Bool(false)];
        if let Err(trap) = function.call(&mut instance.store, &parameters, &mut results) {
            return Err(instance.explain_trap(self.name, &trap));
        }
        let [result] = results;
        read_result(result)
    }
}

/// Reads a `result<T, fault>`. A result with no value is an empty object.
fn read_result(result: Val) -> Result<Value> {
    let no_result = || Error::Incompatible("the memory component returned no result".into());
    match result {
        Val::Result(Ok(Some(value))) => Ok(json::to_json(*value)),
        Val::Result(Ok(None)) => Ok(serde_json::json!({})),
        Val::Result(Err(Some(fault))) => Err(read_fault(*fault).map_or_else(no_result, Error::Fault)),
        _ => Err(no_result()),
    }
}

fn read_fault(fault: Val) -> Option<Fault> {
    let Val::Variant(case, payload) = fault else { return None };
    let cause = match payload.map(|payload| *payload) {
        Some(Val::String(cause)) => cause,
        _ => case.clone(),
    };
    Some(match case.as_str() {
        "pending" => Fault::Pending,
        "again" => Fault::Again,
        "conflict" => Fault::Conflict,
        "invalid" => Fault::Invalid(cause),
        "not-found" => Fault::NotFound(cause),
        "denied" => Fault::Denied(cause),
        "unavailable" => Fault::Unavailable(cause),
        "rejected" => Fault::Rejected(cause),
        "storage" => Fault::Storage(cause),
        _ => return None,
    })
}

/// A closure that calls one method of [`Exports`]. It runs once for each repeat of the call.
pub struct TypedExport<F>(F);

impl<F> TypedExport<F> {
    /// Wraps a closure such as `|api, store| api.call_mymem_stats(store, &caller, &request)`.
    pub fn new<S, T>(call: F) -> Self
    where
        F: Fn(&Exports, &mut Store<HostState<S>>) -> wasmtime::Result<std::result::Result<T, Fault>>,
        S: 'static,
    {
        Self(call)
    }
}

impl<S: RecordStore + 'static, T, F> Export<S> for TypedExport<F>
where
    F: Fn(&Exports, &mut Store<HostState<S>>) -> wasmtime::Result<std::result::Result<T, Fault>>,
{
    type Output = T;

    fn name(&self) -> &str {
        "a call"
    }

    fn invoke(&self, instance: &mut Instance<S>) -> Result<T> {
        let (exports, store) = instance.typed_exports()?;
        match (self.0)(exports, store) {
            Ok(result) => result.map_err(Error::Fault),
            Err(trap) => Err(instance.explain_trap(self.name(), &trap)),
        }
    }
}
