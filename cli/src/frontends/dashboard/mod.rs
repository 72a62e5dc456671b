//! The dashboard: a page, embedded in the binary, and the API behind it.

mod address;
mod api;
mod files;
mod guard;
mod token;

use super::cli::Context;
use super::http;
use crate::failure::{Failure, Kind, Result};
use crate::service::Service;
use address::Address;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use serde_json::{Value, json};
use std::io::IsTerminal;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

/// Room for the longest memory, with every character escaped.
const BODY_BYTES: usize = 1 << 20;
/// A gateway that restarts its sidecar starts the new one while the old one may still hold the port.
const RETRIES: u32 = 30;
const RETRY_WAIT: Duration = Duration::from_millis(500);

/// The flags of `mymem dashboard`.
#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on [default: dashboard.host in the config, or 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// The port, or 0 for any free one [default: dashboard.port in the config, or 1314]
    #[arg(long)]
    port: Option<u16>,
}

/// What every request is answered with.
struct Site {
    service: Arc<Service>,
    /// Whose memory the page opens on.
    caller: Value,
    token: String,
    address: Address,
    bound: SocketAddr,
}

/// Serves until it is stopped by a signal.
pub fn run(context: &Context, options: Options) -> Result<()> {
    let mut address = Address::from_config(&context.service.settings()?.document)?;
    address.host = options.host.unwrap_or(address.host);
    address.port = options.port.unwrap_or(address.port);
    let file = token::path(&context.service.sources.home);
    let token = token::read_or_create(&file)?;
    let directions = |port: u16| {
        // Output that no person is watching ends up in a log.
        let shown = if std::io::stdout().is_terminal() { &token } else { "<the token in that file>" };
        format!("Token file: {}\nUnlock at:  {}?token={shown}", file.display(), address.url(port))
    };
    let listener = http::listen(&address.host, address.port).map_err(|error| {
        let is_in_use = error.is_in_use();
        let failure = Failure::from(error);
        if is_in_use && !context.json {
            context.print(&Value::Null, &directions(address.port));
            let advice = "If the gateway is running, that is its dashboard. Otherwise choose another --port";
            return Kind::Failed.because(format!("{failure}. {advice}"));
        }
        failure
    })?;
    let site = Site::new(&context.service, context.caller.clone(), token.clone(), address.clone(), &listener)?;
    let port = site.bound.port();
    context.service.start_background();
    crate::notes::watch(&context.service);
    site.serve(listener, async {
        let text = format!("MyMem's dashboard is running. Ctrl-C stops it.\n{}", directions(port));
        let announce = async { context.print(&json!({"url": address.url(port), "tokenFile": file}), &text) };
        // In this order, so that whoever has read the address can also stop it cleanly.
        tokio::join!(biased; http::stop_signal(), announce);
    })
}

/// Serves beside a gateway's sidecar, for as long as the process lives. A failure costs one line in the log.
pub fn start(service: &Arc<Service>, config: &Value) {
    let warn = |failure: Failure| crate::warn(format!("the dashboard is off: {failure}"));
    let address = match Address::from_config(config) {
        Ok(address) if address.is_enabled => address,
        other => return other.map_or_else(warn, drop),
    };
    let service = Arc::clone(service);
    let first_try = http::listen(&address.host, address.port).map_err(|error| warn(error.into())).ok();
    std::thread::spawn(move || {
        let retry = |_| {
            std::thread::sleep(RETRY_WAIT);
            http::listen(&address.host, address.port).ok()
        };
        let Some(listener) = first_try.or_else(|| (0..RETRIES).find_map(retry)) else { return };
        token::read_or_create(&token::path(&service.sources.home))
            .and_then(|token| Site::new(&service, json!({"agent": "main", "owner": true}), token, address, &listener))
            .and_then(|site| site.serve(listener, std::future::pending()))
            .unwrap_or_else(warn);
    });
}

impl Site {
    fn new(
        service: &Arc<Service>,
        caller: Value,
        token: String,
        address: Address,
        listener: &TcpListener,
    ) -> Result<Self> {
        let bound = listener.local_addr().map_err(stopped)?;
        if !bound.ip().is_loopback() {
            crate::warn(format!(
                "warning: the dashboard listens on {bound}, beyond this machine. It speaks plain HTTP, so the network \
                 can read its token and the memories; an SSH tunnel to 127.0.0.1 is safer"
            ));
        }
        Ok(Self { service: Arc::clone(service), caller, token, address, bound })
    }

    fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) -> Result<()> {
        let site = Arc::new(self);
        let router = Router::new()
            .route("/", get(guard::front_page))
            .route("/session", get(guard::session).delete(guard::lock))
            .route("/api/{method}", post(api::call))
            .fallback(get(files::serve))
            .layer(DefaultBodyLimit::max(BODY_BYTES))
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&site), guard::check))
            .with_state(site);
        let runtime = http::runtime()?;
        let outcome = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            tokio::select! {
                served = axum::serve(listener, router).into_future() => served,
                () = stop => Ok(()),
            }
        });
        // A call may be waiting for a model. Closing the service lets one that is writing finish.
        runtime.shutdown_background();
        outcome.map_err(stopped)
    }
}

fn stopped(error: std::io::Error) -> Failure {
    Kind::Failed.because(format!("the server stopped: {error}"))
}
