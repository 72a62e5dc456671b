//! The front ends. Each turns its input into a request for the service, and the result into its own form.

mod audience;
pub mod cli;
mod coding_agents;
mod dashboard;
mod detached;
mod health;
mod http;
mod lent_chat;
mod mcp;
mod render;
mod rpc;
