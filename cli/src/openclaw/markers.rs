//! Whether OpenClaw started this process. A coding agent that it runs answers guests and groups too, so that agent's
//! hooks and MCP servers cannot take their caller for the owner. The plugin serves those turns, and knows who speaks.

/// Only the process of a CLI backend, such as `claude-cli`, gets this one.
const BACKEND_MARKER: &str = "OPENCLAW_MCP_TOKEN";
/// The environment variables that OpenClaw's children inherit. Only their presence is looked at.
pub const MARKERS: [&str; 3] = ["OPENCLAW_CLI", "OPENCLAW_SHELL", BACKEND_MARKER];

pub const NOT_THE_OWNER: &str = "OpenClaw started this agent, which may be talking to a guest or a group, so it does \
    not get the owner's memory here. Use the mymem tools that OpenClaw provides";

pub fn is_started_by_openclaw() -> bool {
    MARKERS.into_iter().any(is_set)
}

/// Whether this is a command of a coding agent that is answering a chat for OpenClaw.
pub fn is_in_backend_run() -> bool {
    is_set(BACKEND_MARKER)
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
