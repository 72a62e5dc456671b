//! The page's files, embedded from `cli/dashboard/`.

use super::guard::error;
use crate::frontends::http;
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};

macro_rules! embed {
    ($($name:literal,)+) => {
        &[$(($name, include_str!(concat!("../../../dashboard/", $name)))),+]
    };
}

const PAGE: &str = include_str!("../../../dashboard/index.html");
const FILES: &[(&str, &str)] = embed![
    "api.js",
    "html.js",
    "icon.svg",
    "main.js",
    "parts/basics.js",
    "parts/charts.js",
    "parts/frame.js",
    "parts/icons.js",
    "parts/network.js",
    "parts/toast.js",
    "parts/waterfall.js",
    "state.js",
    "styles/base.css",
    "styles/charts.css",
    "styles/frame.css",
    "styles/lists.css",
    "styles/views.css",
    "text/causes.js",
    "text/chinese.js",
    "text/index.js",
    "text/messages.js",
    "text/signals.js",
    "text/terms.js",
    "vendor/d3-dispatch-3.0.2/d3-dispatch.min.mjs",
    "vendor/d3-force-3.0.1/d3-force.min.mjs",
    "vendor/d3-quadtree-3.0.2/d3-quadtree.min.mjs",
    "vendor/d3-timer-3.0.2/d3-timer.min.mjs",
    "vendor/htm-3.1.1/htm.mjs",
    "vendor/preact-11.3.0/hooks.mjs",
    "vendor/preact-11.3.0/preact.mjs",
    "views/about.js",
    "views/bulk.js",
    "views/changes.js",
    "views/conversations.js",
    "views/detail.js",
    "views/editor.js",
    "views/filters.js",
    "views/graph.js",
    "views/health.js",
    "views/hits.js",
    "views/history.js",
    "views/lock.js",
    "views/memories.js",
    "views/overview.js",
    "views/prompts.js",
    "views/recall.js",
    "views/reflections.js",
    "views/review.js",
];

/// The import map is the one inline script. No script can turn text into markup or code, or reach another site.
pub fn page() -> Response {
    let nonce = match http::new_token() {
        Ok(nonce) => nonce,
        Err(failure) => return error(StatusCode::INTERNAL_SERVER_ERROR, failure),
    };
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(PAGE.replace("{nonce}", &nonce))).into_response()
}

pub async fn serve(uri: Uri) -> Response {
    let Some((name, content)) = FILES.iter().find(|(name, _)| uri.path().strip_prefix('/') == Some(name)) else {
        return error(StatusCode::NOT_FOUND, "there is no such page");
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *content).into_response()
}
