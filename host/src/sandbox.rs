//! Keeps one instance of the component running, and replaces it after a trap.

use crate::bindings::faults::Fault;
use crate::capabilities::StoreConnector;
use crate::component::{Component, load_error};
use crate::error::{Error, Result};
use crate::export::{Export, JsonExport};
use crate::imports::{CallState, HostState};
use crate::instance::Instance;
use crate::limits::EpochTimer;
use crate::manifest::Manifest;
use crate::messages::MessageSink;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasmtime::component::{InstancePre, Linker};

pub struct Sandbox<C: StoreConnector> {
    manifest: &'static Manifest,
    template: InstancePre<HostState<C::Store>>,
    timer: EpochTimer,
    pub connector: C,
    pub message_sink: Option<Box<dyn MessageSink>>,
    /// What each new instance is opened with.
    config: String,
    /// None before the first call, and after a trap.
    instance: Option<Instance<C::Store>>,
}

impl<C: StoreConnector> Sandbox<C> {
    pub fn new(component: &Component, connector: C) -> Result<Self> {
        let mut linker = Linker::new(component.compiled.engine());
        HostState::link(&mut linker, component.manifest).map_err(load_error)?;
        let template = linker.instantiate_pre(&component.compiled).map_err(load_error)?;
        Ok(Self {
            manifest: component.manifest,
            template,
            timer: component.timer.clone(),
            connector,
            message_sink: None,
            config: "{}".into(),
            instance: None,
        })
    }

    /// Hands the component a config. If it refuses, the one before stays in force.
    pub fn open(&mut self, config: String) -> Result<Value> {
        let is_new = self.instance.is_none();
        let export = JsonExport::new("open", vec![config.as_str().into()]);
        // With a call of its own, so that the instance's name shares no seed with the ids of any memory.
        let opened = self.invoke(&export, &mut CallState::default());
        self.pass_on_messages();
        match opened {
            Ok(_) => self.config = config,
            // An instance that was never opened must not take the next call.
            Err(_) if is_new => self.stop(),
            Err(_) => {}
        }
        opened.map_err(|error| match error {
            Error::Fault(Fault::Invalid(cause)) => Error::Config(cause),
            Error::Fault(Fault::Pending | Fault::Again | Fault::Conflict) => Error::Unfinished("opening".into()),
            other => other,
        })
    }

    /// Enters the component once, after starting and opening an instance if there is none.
    pub fn enter<E: Export<C::Store>>(&mut self, export: &E, call: &mut CallState) -> Result<E::Output> {
        if self.instance.is_none() {
            self.open(self.config.clone())?;
        }
        let result = self.invoke(export, call);
        self.pass_on_messages();
        result
    }

    /// What the last call has to tell beside its result.
    pub fn notices(&mut self) -> Vec<String> {
        self.about_last_call("notices")
    }

    fn pass_on_messages(&mut self) {
        if let Some(sink) = self.message_sink.take_if(|sink| sink.is_listening()) {
            sink.receive(self.about_last_call("coded-messages"));
            self.message_sink = Some(sink);
        }
    }

    /// Reads a list that the last call left. That call is done, so a failure here must not fail it. An older
    /// component may lack the export, and an instance that has trapped has left nothing.
    fn about_last_call<T: DeserializeOwned>(&mut self, export: &str) -> Vec<T> {
        if self.instance.is_none() {
            return Vec::new();
        }
        let list = self.invoke(&JsonExport::new(export, Vec::new()), &mut CallState::default());
        list.ok().and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default()
    }

    /// The running instance's connection to the store.
    pub fn store(&self) -> Option<&C::Store> {
        self.instance.as_ref().map(|instance| &instance.store.data().records)
    }

    /// Drops the instance, which closes its store.
    pub fn stop(&mut self) {
        self.instance = None;
    }

    fn invoke<E: Export<C::Store>>(&mut self, export: &E, call: &mut CallState) -> Result<E::Output> {
        let instance = match &mut self.instance {
            Some(instance) => instance,
            empty => {
                let start = || Instance::start(&self.template, self.manifest, self.connector.connect());
                empty.insert(self.timer.during(start)?)
            }
        };
        instance.restart_timer();
        std::mem::swap(&mut instance.store.data_mut().call, call);
        let result = self.timer.during(|| export.invoke(instance));
        std::mem::swap(&mut instance.store.data_mut().call, call);
        if matches!(result, Err(Error::Trap { .. })) {
            self.stop();
        }
        result
    }
}
