//! One running instance of the component, under the manifest's limits.

use crate::bindings::store::Host as RecordStore;
use crate::bindings::{Exports, World};
use crate::error::{Error, Result};
use crate::imports::HostState;
use crate::limits::{self, Limiter};
use crate::manifest::Manifest;
use wasmtime::Store;
use wasmtime::component::{Func, InstancePre};

pub struct Instance<S: 'static> {
    pub(crate) store: Store<HostState<S>>,
    pub(crate) manifest: &'static Manifest,
    instance: wasmtime::component::Instance,
    /// Made by the first typed call. It needs every export of the WIT, while a JSON call needs only its own.
    typed: Option<World>,
}

impl<S: RecordStore> Instance<S> {
    pub(crate) fn start(template: &InstancePre<HostState<S>>, manifest: &'static Manifest, records: S) -> Result<Self> {
        let limits = &manifest.limits;
        let state = HostState::new(records, Limiter { memory_bytes: limits.memory_bytes });
        let mut store = Store::new(template.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_hostcall_fuel(limits.reply_bytes);
        store.set_epoch_deadline(limits::epochs_per_call(limits));
        match template.instantiate(&mut store) {
            Ok(instance) => Ok(Self { store, manifest, instance, typed: None }),
            Err(trap) => Err(Error::Trap { export: "start".into(), cause: limits::cause_of(&trap, limits, None) }),
        }
    }

    /// Gives the next entry into the component its full time.
    pub(crate) fn restart_timer(&mut self) {
        self.store.set_epoch_deadline(limits::epochs_per_call(&self.manifest.limits));
    }

    pub(crate) fn function(&mut self, export: &str) -> Result<Func> {
        let interface = &self.manifest.interface;
        let missing = || Error::Incompatible(format!("the memory component does not export {export} of {interface}"));
        let parent = self.instance.get_export_index(&mut self.store, None, interface).ok_or_else(missing)?;
        let index = self.instance.get_export_index(&mut self.store, Some(&parent), export).ok_or_else(missing)?;
        self.instance.get_func(&mut self.store, index).ok_or_else(missing)
    }

    pub(crate) fn typed_exports(&mut self) -> Result<(&Exports, &mut Store<HostState<S>>)> {
        let world = match self.typed.take() {
            Some(world) => world,
            None => World::new(&mut self.store, &self.instance).map_err(|error| {
                Error::Incompatible(format!("the memory component does not match this host's WIT: {error:#}"))
            })?,
        };
        Ok((self.typed.insert(world).mymem_memory_memory(), &mut self.store))
    }

    pub(crate) fn explain_trap(&mut self, export: &str, trap: &wasmtime::Error) -> Error {
        let panic = self.store.data_mut().log.last_error.take();
        Error::Trap { export: export.to_owned(), cause: limits::cause_of(trap, &self.manifest.limits, panic) }
    }
}
