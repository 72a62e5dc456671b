//! `mymem mcp`: one client, which started this process and so is its user, unless OpenClaw started the client.

use super::Server;
use crate::failure::{Kind, Result};
use crate::frontends::cli::Context;
use crate::frontends::http;
use mymem_host::manifest::MANIFEST;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use std::path::PathBuf;
use std::sync::Arc;

/// Serves until standard input closes. A wrong config is no reason to exit: each call names it.
pub fn run(context: &Context, folder: Option<PathBuf>) -> Result<()> {
    let is_barred = crate::openclaw::is_started_by_openclaw();
    if !is_barred {
        context.service.start_background();
        crate::notes::watch(&context.service);
    }
    let server =
        Server { service: Arc::clone(&context.service), local_caller: Some(context.caller.clone()), folder, is_barred };
    let session = async {
        let lines = AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout());
        match server.serve(lines.with_max_line_length(MANIFEST.limits.request_bytes)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| Kind::Failed.because(error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            // Its own text would quote the message.
            Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
                Err(Kind::Failed.because("the MCP client must begin with initialize, or give its version in _meta"))
            }
            Err(error) => Err(Kind::Failed.because(format!("the MCP session did not start: {error}"))),
        }
    };
    let runtime = http::runtime()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = session => outcome,
            () = http::stop_signal() => Ok(()),
        }
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    outcome
}
