//! Joins a base URL and a route.

use mymem_config::Resolved;
use ureq::http::Uri;

/// Adds a route to a base URL, unless the user already wrote it.
pub fn with_route(base: &Uri, route: &str, query: Option<String>) -> Resolved<Uri> {
    let path = base.path().trim_end_matches('/');
    with_path(base, &format!("{}{route}", path.strip_suffix(route).unwrap_or(path)), query)
}

/// The base URL of a URL that ends in a route.
pub fn without_route(url: &Uri, route: &str) -> Resolved<Uri> {
    let path = url.path().trim_end_matches('/');
    path.strip_suffix(route).map_or(Ok(url.clone()), |path| with_path(url, &format!("{path}/"), None))
}

/// The same server, with another path. The URL's own query wins over the one that is given.
pub fn with_path(base: &Uri, path: &str, query: Option<String>) -> Resolved<Uri> {
    let query = base.query().or(query.as_deref()).map(|query| format!("?{query}")).unwrap_or_default();
    let target = format!("{path}{query}").parse();
    let mut parts = base.clone().into_parts();
    parts.path_and_query = Some(target.map_err(|_| "embedding.apiVersion or a model's name cannot be part of a URL")?);
    Uri::from_parts(parts).map_err(|error| error.to_string())
}
