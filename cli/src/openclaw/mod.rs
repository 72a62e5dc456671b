//! MyMem's side of an OpenClaw installation: registering the plugin, and checking the config.

mod checks;
mod config_file;
mod markers;
mod register;
mod shim;
mod tool_policy;

pub use checks::{checks, has_embedder};
pub use config_file::{ConfigFile, expand_home, folders};
pub use markers::{MARKERS, NOT_THE_OWNER, is_in_backend_run, is_started_by_openclaw};
pub use register::{Registration, register, unregister};
