//! What the host knows about an OpenClaw installation.

use crate::service::Check;

pub fn checks() -> Vec<Check> {
    Vec::new()
}
