//! The handle through which a program uses the memory.

mod replay;

pub use replay::{Call, Reply};

use crate::bindings::Exports;
use crate::bindings::faults::Fault;
use crate::broker::{Broker, Exchange};
use crate::capabilities::{Archive, Models, StoreConnector};
use crate::component::Component;
use crate::error::{Error, Result};
use crate::export::{Export, JsonExport, TypedExport};
use crate::imports::HostState;
use crate::manifest::Manifest;
use crate::messages::MessageSink;
use crate::sandbox::Sandbox;
use parking_lot::{FairMutex, FairMutexGuard, RwLock};
use serde_json::Value;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// The component with its capabilities.
///
/// Threads may share it. They take turns in the one instance, and a call that waits for a model holds up no other.
pub struct Memory<C: StoreConnector> {
    manifest: &'static Manifest,
    /// Fair, so that a foreground call gets the next turn after a background step.
    sandbox: FairMutex<Sandbox<C>>,
    broker: RwLock<Arc<Broker>>,
    is_closed: AtomicBool,
}

impl<C: StoreConnector> Memory<C> {
    /// A memory with the default config, no models and no archive. The first call connects to the store.
    pub fn new(component: &Component, connector: C) -> Result<Self> {
        Ok(Self {
            manifest: component.manifest,
            sandbox: FairMutex::new(Sandbox::new(component, connector)?),
            broker: RwLock::default(),
            is_closed: AtomicBool::new(false),
        })
    }

    /// Hands the component a config, which must hold no secrets, and gives the WIT's `opened` as JSON.
    ///
    /// Use this in place of the export `open`, so that an instance that starts after a trap gets the config too.
    /// If the component refuses it, the one before stays in force.
    pub fn configure(&self, config: &Value) -> Result<Value> {
        self.sandbox()?.open(config.to_string())
    }

    /// Lends models and an archive, in place of any earlier ones. A call that has begun keeps those that it had.
    pub fn lend(&self, models: Box<dyn Models>, archive: Option<Box<dyn Archive>>) {
        *self.broker.write() = Arc::new(Broker::new(models, archive));
    }

    /// Sends the codes of the component's messages to a sink, in place of any earlier one.
    pub fn send_messages_to(&self, sink: Box<dyn MessageSink>) {
        self.sandbox.lock().message_sink = Some(sink);
    }

    /// Calls an export with Rust types, as in `|api, store| api.call_mymem_stats(store, &caller, &request)`.
    ///
    /// The closure runs again whenever the call must be repeated, so it should do nothing else.
    pub fn call<T>(
        &self,
        call: impl Fn(
            &Exports,
            &mut wasmtime::Store<HostState<C::Store>>,
        ) -> wasmtime::Result<std::result::Result<T, Fault>>,
    ) -> Result<Reply<T>> {
        self.begin(TypedExport::new(call), None).finish()
    }

    /// Calls an export by its WIT name, with JSON whose fields are in `camelCase`.
    pub fn call_json(&self, export: &str, arguments: Vec<Value>) -> Result<Reply<Value>> {
        self.begin(JsonExport::new(export, arguments), None).finish()
    }

    /// Readies a call, for a caller that has a deadline or must not block.
    ///
    /// The deadline is for all of the call's requests to models and the archive together. Once it has passed, the call
    /// goes on without their answers. With none, each request has only its own timeout.
    pub fn begin<E: Export<C::Store>>(&self, export: E, deadline: Option<Instant>) -> Call<'_, C, E> {
        let exchange = Exchange::new(Arc::clone(&self.broker.read()));
        Call::new(self, export, exchange, deadline)
    }

    /// Uses another store from the next call on. An equal connector changes nothing.
    pub fn switch_store(&self, connector: C)
    where
        C: PartialEq,
    {
        let mut sandbox = self.sandbox.lock();
        if sandbox.connector != connector {
            sandbox.connector = connector;
            sandbox.stop();
        }
    }

    /// Looks at the instance's connection to the store. None if no instance is running.
    pub fn inspect_store<T>(&self, inspect: impl FnOnce(&C::Store) -> T) -> Option<T> {
        self.sandbox.lock().store().map(inspect)
    }

    /// Lets the current entry into the component finish, and closes the store. Later calls fail with
    /// [`Error::Closed`]. Work that waits for a model stays queued in the store.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.sandbox.lock().stop();
    }

    fn sandbox(&self) -> Result<FairMutexGuard<'_, Sandbox<C>>> {
        let sandbox = self.sandbox.lock();
        if self.is_closed.load(Ordering::Relaxed) { Err(Error::Closed) } else { Ok(sandbox) }
    }
}
