//! The HTTP agent: system certificates, and the proxy that the environment names.

use std::sync::Arc;

use hyper_util::client::proxy::matcher::Matcher;
use mymem_config::{Environment, process_environment};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

/// The hosts that are never proxied, in the syntax of `NO_PROXY`.
const LOOPBACK: &str = "localhost,127.0.0.0/8,::1,0.0.0.0,::";

/// An agent for requests to `url`. Error statuses come back as responses.
pub fn agent(url: &Uri) -> Result<Agent, String> {
    let proxy = proxy_for(url, &process_environment)
        .map(|(variable, value)| Proxy::new(&value).map_err(|_| format!("{variable} is not a proxy URL")))
        .transpose()?;
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of aws-lc's time")]
    let cryptography = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(cryptography))
        .build();
    Ok(Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .http_status_as_error(false)
        .user_agent(concat!("mymem/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent())
}

/// The host and port of a URL, without any credentials in it.
pub fn host(url: &Uri) -> &str {
    url.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default()
}

/// Why a request got no response.
pub fn cause(error: &ureq::Error, agent: &Agent) -> String {
    let cause = match error {
        ureq::Error::Timeout(_) => "no answer in time".to_owned(),
        ureq::Error::Io(error) => error.to_string(),
        other => other.to_string(),
    };
    match agent.config().proxy() {
        Some(proxy) => format!("{cause} (through the proxy {}:{})", proxy.host(), proxy.port()),
        None => cause,
    }
}

/// The variable that applies and its value, by curl's rules. ureq's own choice ignores the scheme, loopback, and
/// subdomains and CIDR ranges in `NO_PROXY`.
fn proxy_for(url: &Uri, environment: Environment) -> Option<(&'static str, String)> {
    let variable = |name: &'static str| {
        let values = [environment(&name.to_lowercase()), environment(name)];
        values.into_iter().flatten().find(|value| !value.trim().is_empty()).map(|value| (name, value.trim().to_owned()))
    };
    let no_proxy = variable("NO_PROXY").map(|(_, list)| list).unwrap_or_default();
    if is_exempt(url, &no_proxy) {
        return None;
    }
    variable(if url.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" })
        .or_else(|| variable("ALL_PROXY"))
}

/// Whether a URL is on loopback, or `NO_PROXY` lists it. The matching is hyper-util's.
fn is_exempt(url: &Uri, no_proxy: &str) -> bool {
    let mut exemptions = vec![LOOPBACK];
    for entry in no_proxy.split(',').map(str::trim) {
        // The matcher knows no `host:port` or `*.domain`, and its `*` leaves out IP addresses.
        if entry == "*" || entry.eq_ignore_ascii_case(host(url)) {
            return true;
        }
        exemptions.push(entry.trim_start_matches('*'));
    }
    // The matcher gets a stand-in, since it would drop a malformed proxy URL and let the request go direct.
    let matcher = Matcher::builder().all("proxy.invalid").no(exemptions.join(",")).build();
    matcher.intercept(url).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remote_calls_use_the_proxy_and_local_ones_do_not() {
        let environment = |name: &str| match name {
            "HTTPS_PROXY" => Some("http://secure.example:1".to_owned()),
            "all_proxy" => Some("http://any.example:1".to_owned()),
            "NO_PROXY" => Some("corp.example, 10.0.0.0/8,box:8080,".to_owned()),
            _ => None,
        };
        for (url, expected) in [
            ("https://api.example/v1", Some("HTTPS_PROXY")),
            ("http://api.example/v1", Some("ALL_PROXY")),
            ("https://notcorp.example", Some("HTTPS_PROXY")),
            ("http://11.0.0.1", Some("ALL_PROXY")),
            ("https://models.corp.example", None),
            ("http://10.2.3.4:11434", None),
            ("http://box:8080", None),
            ("http://localhost:11434", None),
            ("http://127.0.0.1:11434", None),
            ("http://[::1]:11434", None),
        ] {
            assert_eq!(proxy_for(&Uri::from_static(url), &environment).map(|(name, _)| name), expected, "{url}");
        }
    }

    #[test]
    fn wildcards_exempt_hosts_and_addresses() {
        let is_exempt = |url: &'static str, no_proxy: &str| is_exempt(&Uri::from_static(url), no_proxy);
        assert!(is_exempt("http://192.0.2.1", "*") && is_exempt("https://Models.corp.example", "*.CORP.example"));
        assert!(is_exempt("http://[2001:db8::1]", "2001:db8::/32") && is_exempt("http://app.localhost", ""));
        assert!(!is_exempt("http://box:8081", "box:8080") && !is_exempt("https://api.example", ""));
    }
}
