//! The front doors. Each turns its input into a request for the service, and the result into its own form.

mod audience;
mod claude_code;
pub mod cli;
mod dashboard;
mod detached;
mod health;
mod http;
mod lent_chat;
mod mcp;
mod render;
mod rpc;
