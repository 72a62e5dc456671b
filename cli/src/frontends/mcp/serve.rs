//! `mymem serve`: MCP over Streamable HTTP, for whoever holds a token.
//!
//! It keeps no sessions, so any of several servers on one store can answer any request.

use super::Server;
use crate::config::Token;
use crate::failure::{Kind, Result};
use crate::frontends::cli::Context;
use crate::frontends::health::Health;
use crate::frontends::http;
use crate::service::Service;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use mymem_host::manifest::MANIFEST;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::oneshot;

/// How long requests in hand may take to finish after a signal to stop.
const GRACE: Duration = Duration::from_secs(25);

/// The flags of `mymem serve`.
#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 1315)]
    port: u16,
}

pub fn run(context: &Context, options: Options) -> Result<()> {
    let service = &context.service;
    let settings = context.service.settings()?;
    settings.tokens.iter().filter_map(|token| token.digest.as_ref().err()).for_each(crate::warn);
    if !settings.tokens.iter().any(|token| token.digest.is_ok()) {
        return Err(
            Kind::Config.because("nobody could connect, since there is no token; `mymem token add AGENT` makes one")
        );
    }
    let listener = http::listen(&options.host, options.port)?;
    let broken = |error: std::io::Error| Kind::Failed.because(format!("the server failed: {error}"));
    let url = format!("http://{}/mcp", listener.local_addr().map_err(broken)?);
    let (health, unusable) = Health::watch(service);
    service.start_background();
    crate::notes::watch(service);

    let runtime = http::runtime()?;
    let (stop, stopping) = oneshot::channel::<()>();
    let outcome = runtime.block_on(async {
        let server = axum::serve(tokio::net::TcpListener::from_std(listener).map_err(broken)?, routes(service, health));
        let serving = tokio::spawn(server.with_graceful_shutdown(async { drop(stopping.await) }).into_future());
        // The signal is listened for before anyone is told to come.
        let announce = async { context.print(&json!({"url": url}), &format!("Serving MCP at {url}")) };
        let ((), ()) = tokio::select! {
            both = async { tokio::join!(http::stop_signal(), announce) } => both,
            Ok(failure) = unusable => return Err(failure),
        };
        drop(stop);
        if tokio::time::timeout(GRACE, serving).await.is_err() {
            crate::warn("stopping with requests unanswered");
        }
        Ok(())
    });
    runtime.shutdown_background();
    outcome
}

fn routes(service: &Arc<Service>, health: Health) -> Router {
    let server = Server { service: Arc::clone(service), local_caller: None, folder: None, is_barred: false };
    // No web page may call. A page that rebinds its name to this address has no token, so any name will do.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MANIFEST.limits.request_bytes)
        .enforce_origin_validation()
        .disable_allowed_hosts();
    let mcp = StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    let report = move || {
        std::future::ready(match health.is_good() {
            true => (StatusCode::OK, Json(json!({"status": "ok"}))),
            false => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "unavailable"}))),
        })
    };
    Router::new()
        .route_service("/mcp", mcp)
        .route_layer(middleware::from_fn_with_state(Arc::clone(service), authorize))
        .route("/health", routing::get(report))
        .fallback(async || (StatusCode::NOT_FOUND, "MCP is at /mcp\n"))
}

async fn authorize(State(service): State<Arc<Service>>, mut request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().to_owned());
    match tokio::task::spawn_blocking(move || holder(&service, &given?)).await {
        Ok(Some(token)) => {
            request.extensions_mut().insert(token);
            next.run(request).await
        }
        _ => {
            let reason = json!({"error": "invalid_token", "error_description": "send Authorization: Bearer, with a token from `mymem token add`"});
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer realm=\"mymem\"")], Json(reason))
                .into_response()
        }
    }
}

/// Looks in the config as it is now, so a token that is added or revoked needs no restart.
fn holder(service: &Service, given: &str) -> Option<Token> {
    let digest = crate::encoding::sha256(given.as_bytes());
    let is_given = |token: &&Token| token.digest.as_ref().is_ok_and(|known| http::is_same_token(&digest, known));
    service.settings().ok()?.tokens.iter().find(is_given).cloned()
}
