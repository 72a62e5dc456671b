//! Compiles the component, and checks its imports against the manifest.

use crate::cache;
use crate::error::{Error, Result};
use crate::limits::EpochTimer;
use crate::manifest::{MANIFEST, Manifest};
use wasmtime::component::types::ComponentItem;
use wasmtime::{Config, Engine};

/// A compiled component whose imports the manifest grants. Any number of memories can share it.
#[derive(Clone)]
pub struct Component {
    pub(crate) compiled: wasmtime::component::Component,
    pub(crate) manifest: &'static Manifest,
    pub(crate) timer: EpochTimer,
    capabilities: Vec<&'static str>,
}

impl Component {
    /// Compiles the content of a `mymem.wasm`, which takes some seconds.
    pub fn compile(bytes: &[u8]) -> Result<Self> {
        Self::compile_with(bytes, None, &MANIFEST)
    }

    /// As [`Component::compile`], but the native code is kept in the user's cache folder, so later starts are quick.
    ///
    /// `hash` becomes part of a file name. It must differ whenever the bytes do.
    pub fn compile_cached(bytes: &[u8], hash: &str) -> Result<Self> {
        Self::compile_with(bytes, Some(hash), &MANIFEST)
    }

    /// Compiles under a manifest of your own, such as one with lower limits. With a hash, it uses the cache.
    pub fn compile_with(bytes: &[u8], hash: Option<&str>, manifest: &'static Manifest) -> Result<Self> {
        let engine = Engine::new(Config::new().epoch_interruption(true)).map_err(load_error)?;
        let compiled = match hash {
            Some(hash) => cache::load(&engine, bytes, hash),
            None => wasmtime::component::Component::new(&engine, bytes),
        };
        let compiled = compiled.map_err(load_error)?;
        let capabilities = imported_capabilities(&compiled, manifest)?;
        Ok(Self { compiled, manifest, timer: EpochTimer::start(&engine), capabilities })
    }

    /// The capabilities that it imports, by their names in the manifest.
    pub fn capabilities(&self) -> &[&'static str] {
        &self.capabilities
    }
}

pub fn load_error(error: wasmtime::Error) -> Error {
    Error::Load(format!("{error:#}"))
}

/// Fails if the component imports anything that the manifest does not grant.
fn imported_capabilities(
    component: &wasmtime::component::Component,
    manifest: &'static Manifest,
) -> Result<Vec<&'static str>> {
    let package = manifest.interface.split('/').next().unwrap_or_default();
    let version = manifest.interface.split('@').nth(1).unwrap_or_default();
    let mut capabilities = Vec::new();
    for (name, import) in component.component_type().imports(component.engine()) {
        let interface = name.split('@').next().and_then(|name| name.strip_prefix(package)?.strip_prefix('/'));
        match manifest.capabilities.iter().find(|granted| Some(granted.as_str()) == interface) {
            Some(granted) => capabilities.push(granted.as_str()),
            None if holds_only_types(&import.ty, component.engine()) => {}
            None => {
                let granted = manifest.capabilities.join(", ");
                return Err(Error::Load(format!(
                    "it imports {name}, which the manifest does not grant; it grants {granted} of {package}@{version}"
                )));
            }
        }
    }
    Ok(capabilities)
}

fn holds_only_types(import: &ComponentItem, engine: &Engine) -> bool {
    match import {
        ComponentItem::ComponentInstance(interface) => {
            interface.exports(engine).all(|(_, item)| matches!(item.ty, ComponentItem::Type(_)))
        }
        item => matches!(item, ComponentItem::Type(_)),
    }
}
