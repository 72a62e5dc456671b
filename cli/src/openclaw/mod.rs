//! MyMem's side of an OpenClaw installation: registering the plugin, checking the config, and reading its data.

mod checks;
mod config_file;
mod differences;
mod installed;
mod markers;
mod register;
mod shim;
mod tool_policy;

pub use checks::{checks, has_embedder, is_registered};
pub use config_file::{ConfigFile, expand_home};
pub use differences::what_stops;
pub use installed::{Installed, Workspace};
pub use markers::{MARKERS, NOT_THE_OWNER, is_in_backend_run, is_started_by_openclaw};
pub use register::{Registration, register, unregister};
