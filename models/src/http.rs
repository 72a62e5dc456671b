//! The HTTP agent: system certificates, and the proxy that the environment names.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

/// An agent for requests to `url`. Error statuses come back as responses.
pub fn agent(url: &Uri) -> Result<Agent, String> {
    let proxy = proxy_for(url, &|name| std::env::var(name).ok())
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

/// The variable that applies and its value, by curl's rules. ureq's own choice ignores the scheme,
/// subdomains in `NO_PROXY` and loopback.
fn proxy_for(url: &Uri, environment: &dyn Fn(&str) -> Option<String>) -> Option<(&'static str, String)> {
    let variable = |name: &'static str| {
        let values = [environment(&name.to_lowercase()), environment(name)];
        values.into_iter().flatten().find(|value| !value.trim().is_empty()).map(|value| (name, value.trim().to_owned()))
    };
    let name = url.host()?.trim_matches(['[', ']']).to_lowercase();
    let address = name.parse::<IpAddr>().ok();
    let is_local = in_domain(&name, "localhost") || address.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified());
    let is_exempt = |entry: &str| {
        let entry = entry.trim().to_lowercase();
        entry == "*"
            || entry == host(url)
            || in_domain(&name, entry.trim_start_matches(['*', '.']))
            || address.is_some_and(|address| in_network(address, &entry))
    };
    if is_local || variable("NO_PROXY").is_some_and(|(_, list)| list.split(',').any(is_exempt)) {
        return None;
    }
    variable(if url.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" })
        .or_else(|| variable("ALL_PROXY"))
}

fn in_domain(name: &str, domain: &str) -> bool {
    !domain.is_empty() && name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn in_network(address: IpAddr, network: &str) -> bool {
    let Some((base, Ok(bits))) = network.split_once('/').map(|(base, bits)| (base, bits.parse::<u32>())) else {
        return false;
    };
    match (address, base.parse()) {
        (IpAddr::V4(address), Ok(IpAddr::V4(base))) => (address.to_bits() ^ base.to_bits()).leading_zeros() >= bits,
        (IpAddr::V6(address), Ok(IpAddr::V6(base))) => (address.to_bits() ^ base.to_bits()).leading_zeros() >= bits,
        _ => false,
    }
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
}
