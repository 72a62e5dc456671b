//! The front doors. Each turns its input into a request for the service, and the result into its own form.

pub mod cli;
mod dashboard;
mod http;
mod lent_chat;
mod render;
mod rpc;
