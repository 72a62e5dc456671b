//! MyMem's side of an OpenClaw installation: registering the plugin, and checking the config.

mod checks;
mod config_file;
mod register;
mod shim;
mod tool_policy;

pub use checks::checks;
pub use config_file::folders;
pub use register::{Registration, register, unregister};
