//! Which build of the component runs: the embedded one, or a file.

use super::cache;
use crate::encoding;
use crate::failure::{Kind, Result};
use crate::manifest::Manifest;
use std::fmt;
use std::path::{Path, PathBuf};
use wasmtime::Engine;
use wasmtime::component::Component;
use wasmtime::component::types::ComponentItem;

const EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/mymem.wasm"));
const MOST_BYTES: u64 = 64 << 20;
/// A smaller file compiles at once, and would only push a real build out of the cache.
const WORTH_CACHING: usize = 64 << 10;
/// The magic number, then a version and the layer that tells a component from a core module.
const PREAMBLE: [u8; 8] = *b"\0asm\x0d\0\x01\0";

pub enum Build {
    Embedded,
    File(PathBuf, Vec<u8>),
}

impl Build {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: &dyn fmt::Display| {
            Kind::Failed.because(format!("cannot load the component {}: {cause}", path.display()))
        };
        let bytes = std::fs::File::open(path).and_then(|file| encoding::read_up_to(file, MOST_BYTES));
        let bytes = bytes.map_err(|error| refuse(&error))?.ok_or_else(|| refuse(&"it is over the limit of 64 MiB"))?;
        match bytes.split_first_chunk() {
            Some((&PREAMBLE, _)) => Ok(Self::File(path.to_owned(), bytes)),
            _ => Err(refuse(&"it is not a WASM component; `./x build` leaves one in target/release/mymem.wasm")),
        }
    }

    pub fn sha256(&self) -> String {
        encoding::sha256(match self {
            Self::Embedded => EMBEDDED,
            Self::File(_, bytes) => bytes,
        })
    }

    pub(super) fn compile(&self, engine: &Engine) -> wasmtime::Result<Component> {
        match self {
            Self::Embedded => cache::load(engine, EMBEDDED, env!("MYMEM_COMPONENT_HASH")),
            Self::File(_, bytes) if bytes == EMBEDDED => Self::Embedded.compile(engine),
            Self::File(_, bytes) if bytes.len() < WORTH_CACHING => Component::new(engine, bytes),
            // By a hash that cannot be forged, so that no file takes another's place.
            Self::File(_, bytes) => cache::load(engine, bytes, &self.sha256()),
        }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded => formatter.write_str("the built-in component"),
            Self::File(path, _) => write!(formatter, "the component {}", path.display()),
        }
    }
}

/// The capabilities that a component imports, unless it asks for one that the manifest does not grant.
pub(super) fn capabilities(component: &Component, manifest: &'static Manifest) -> wasmtime::Result<Vec<&'static str>> {
    let (engine, kind, mut held) = (component.engine(), component.component_type(), Vec::new());
    let (package, version) = (manifest.interface.split('/').next(), manifest.interface.split('@').nth(1));
    for (name, import) in kind.imports(engine) {
        let is_only_types = match &import.ty {
            ComponentItem::ComponentInstance(interface) => {
                interface.exports(engine).all(|(_, item)| matches!(item.ty, ComponentItem::Type(_)))
            }
            item => matches!(item, ComponentItem::Type(_)),
        };
        let interface = name.split('@').next().and_then(|name| name.strip_prefix(package?)?.strip_prefix('/'));
        match manifest.capabilities.iter().find(|granted| Some(granted.as_str()) == interface) {
            Some(granted) => held.push(granted.as_str()),
            None if is_only_types => {}
            None => wasmtime::bail!(
                "it imports {name}, which the manifest does not grant; it grants {} of {}@{}",
                manifest.capabilities.join(", "),
                package.unwrap_or_default(),
                version.unwrap_or_default()
            ),
        }
    }
    Ok(held)
}
