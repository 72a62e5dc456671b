//! Which build of the component runs: the embedded one, or the file that `--component` names.

use crate::encoding;
use crate::failure::{Kind, Result};
use mymem_host::{CodedMessage, Component, Memory, MessageSink};
use mymem_messages as messages;
use mymem_storage::Location;
use std::fmt;
use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 64 << 20;
/// A smaller file compiles at once, and would only push a real build out of the cache.
const MIN_CACHED_BYTES: usize = 64 << 10;
/// The magic number, then a version and the layer that tells a component from a core module.
const PREAMBLE: [u8; 8] = *b"\0asm\x0d\0\x01\0";

pub enum Build {
    Embedded,
    File(PathBuf, Vec<u8>),
}

/// A build that is compiled, and ready for calls.
pub struct Loaded {
    pub build: Build,
    /// The capabilities that it imports.
    pub capabilities: Vec<&'static str>,
    pub memory: Memory<Location>,
}

/// Loads a file, or else the embedded component, on a store.
pub fn load(file: Option<&Path>, location: Location) -> Result<Loaded> {
    let build = file.map_or(Ok(Build::Embedded), Build::read)?;
    let refused = |error| Kind::Failed.because(format!("cannot load {build}: {error}"));
    let component = build.compile().map_err(refused)?;
    let memory = Memory::new(&component, location).map_err(refused)?;
    memory.send_messages_to(Box::new(ToCollector));
    Ok(Loaded { build, capabilities: component.capabilities().to_vec(), memory })
}

/// Adds the component's messages to those that the calling thread collects, if it does.
struct ToCollector;

impl MessageSink for ToCollector {
    fn is_listening(&self) -> bool {
        messages::is_collecting()
    }

    fn receive(&self, received: Vec<CodedMessage>) {
        for CodedMessage { text, code, values } in received {
            let values = values.into_iter().map(|value| (value.name, value.text)).collect();
            messages::record(messages::Message { text, code, values });
        }
    }
}

impl Build {
    fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: &dyn fmt::Display| {
            Kind::Failed.because(format!("cannot load the component {}: {cause}", path.display()))
        };
        let bytes = std::fs::File::open(path).and_then(|file| mymem_files::read_up_to(file, MAX_BYTES));
        let bytes = bytes.map_err(|error| refuse(&error))?.ok_or_else(|| refuse(&"it is over the limit of 64 MiB"))?;
        match bytes.split_first_chunk() {
            Some((&PREAMBLE, _)) => Ok(Self::File(path.to_owned(), bytes)),
            _ => Err(refuse(&"it is not a WASM component; `./x build` leaves one in target/release/mymem.wasm")),
        }
    }

    pub fn sha256(&self) -> String {
        encoding::sha256(match self {
            Self::Embedded => mymem_component::BYTES,
            Self::File(_, bytes) => bytes,
        })
    }

    fn compile(&self) -> mymem_host::Result<Component> {
        match self {
            Self::Embedded => Component::compile_cached(mymem_component::BYTES, mymem_component::HASH),
            Self::File(_, bytes) if bytes == mymem_component::BYTES => Self::Embedded.compile(),
            Self::File(_, bytes) if bytes.len() < MIN_CACHED_BYTES => Component::compile(bytes),
            // By a hash that cannot be forged, so that no file takes another's place.
            Self::File(_, bytes) => Component::compile_cached(bytes, &self.sha256()),
        }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded => formatter.write_str(&messages::built_in_component()),
            Self::File(path, _) => write!(formatter, "the component {}", path.display()),
        }
    }
}
