//! The memory component as bytes. `build.rs` compiles `guest/` to WASM and wraps it as a component.

/// The content of `mymem.wasm`.
pub static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/mymem.wasm"));

/// The XXH3 hash of [`BYTES`] in hex, which serves as a key for the cache of compiled components.
pub const HASH: &str = env!("MYMEM_COMPONENT_HASH");
