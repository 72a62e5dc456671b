//! A PostgreSQL URL, read as libpq reads it. No error or description repeats its password.

use super::tls::Trust;
use percent_encoding::percent_decode_str;
use std::fmt;
use std::net::IpAddr;
use std::time::Duration;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

const DEFAULT_PORT: u16 = 5432;
const KEEPALIVE: Duration = Duration::from_secs(30);

/// How to connect to one PostgreSQL database.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub(super) config: Config,
    pub(super) trust: Trust,
    /// For one call of the store, reconnecting included.
    pub(super) timeout: Duration,
}

impl Address {
    /// Reads a URL. `timeout` is for one call. An error continues a sentence that starts with the name of the config key.
    pub fn parse(url: &str, timeout: Duration) -> Result<Self, String> {
        let rest =
            url.split_once("://").filter(|(scheme, _)| matches!(&*scheme.to_lowercase(), "postgres" | "postgresql"));
        let (_, rest) = rest.ok_or("must start with postgres://; leave it out to use SQLite")?;
        // Otherwise a part of the password would be taken for the host, and be shown.
        if rest.rsplit_once('@').is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?'])) {
            return Err("is ambiguous: in a user name or password, write @ as %40, / as %2F and ? as %3F".into());
        }
        let (base, query) = rest.split_once('?').unwrap_or((rest, ""));
        // The driver knows neither the verifying modes nor a root certificate.
        let mut mode = "prefer";
        let mut roots = None;
        let mut others = Vec::new();
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = value,
                Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(parameter),
            }
        }
        let mut config: Config = format!("postgres://{base}?{}", others.join("&"))
            .parse()
            .map_err(|error| format!("is not valid: {}", super::session::describe(&error)))?;
        let (mode, trust) = tls_settings(mode, roots.as_deref())?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err("names no host".into());
        }
        config.ssl_mode(mode);
        apply_defaults(&mut config);
        Ok(Self { config, trust, timeout })
    }

    /// Whether records would travel to another machine that has not proved who it is.
    pub fn is_exposed(&self) -> bool {
        let is_local = |host: &String| {
            host == "localhost" || host.starts_with('/') || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.trust == Trust::Anyone && !self.hosts().iter().all(is_local)
    }

    fn hosts(&self) -> Vec<String> {
        let name = |host: &Host| match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(folder) => folder.display().to_string(),
        };
        match self.config.get_hostaddrs() {
            [] => self.config.get_hosts().iter().map(name).collect(),
            addresses => addresses.iter().map(IpAddr::to_string).collect(),
        }
    }
}

/// What libpq's `sslmode` and `sslrootcert` mean for the driver, and whose certificate is trusted.
fn tls_settings(mode: &str, roots: Option<&str>) -> Result<(SslMode, Trust), String> {
    Ok(match (mode, roots) {
        ("disable", _) => (SslMode::Disable, Trust::Anyone),
        ("allow" | "prefer", None) => (SslMode::Prefer, Trust::Anyone),
        ("require", None) => (SslMode::Require, Trust::Anyone),
        ("allow" | "prefer" | "require" | "verify-ca" | "verify-full", roots) => {
            let file = roots.filter(|roots| *roots != "system");
            (SslMode::Require, file.map_or(Trust::System, |file| Trust::File(file.into())))
        }
        _ => return Err("has an sslmode other than disable, prefer, require, verify-ca or verify-full".into()),
    })
}

/// Fills in what the URL leaves out.
fn apply_defaults(config: &mut Config) {
    if let Some(password) = std::env::var("PGPASSWORD").ok().filter(|_| config.get_password().is_none()) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("mymem");
    }
    config.keepalives_idle(config.get_keepalives_idle().min(KEEPALIVE));
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.config.get_ports().first().unwrap_or(&DEFAULT_PORT);
        let database = self.config.get_dbname().or(self.config.get_user()).unwrap_or_default();
        write!(formatter, "PostgreSQL at {}:{port}/{database}", self.hosts().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Result<Address, String> {
        Address::parse(url, Duration::ZERO)
    }

    #[test]
    fn only_a_verified_or_local_server_is_not_exposed() {
        for (url, is_exposed) in [
            ("postgres://ana@db.example/team", true),
            ("postgres://ana@db.example/team?sslmode=require", true),
            ("POSTGRESQL://ana@db.example/team?sslmode=verify-full&connect_timeout=3", false),
            ("postgres://ana@db.example/team?sslrootcert=%2Fca.pem", false),
            ("postgres://ana@[::1]:5433/team?sslmode=disable", false),
        ] {
            assert_eq!(parse(url).unwrap().is_exposed(), is_exposed, "{url}");
        }
    }

    #[test]
    fn no_description_or_error_holds_the_password() {
        assert_eq!(parse("postgres://ana:s3cret%40@db/team").unwrap().to_string(), "PostgreSQL at db:5432/team");
        for url in [
            "postgres://ana:x@s3cret@db/team",
            "postgres://ana:x/s3cret@db/team",
            "postgres://db/team?password=x@s3cret",
            "postgres://ana:s3cret/team",
            "postgres://ana:s3cret@db/team?sslmode=s3cret",
            "postgres://ana:s3cret@db/team?colour=s3cret",
            "postgres://ana:s3cret@/team",
            "host=db password=s3cret",
        ] {
            assert!(!parse(url).err().expect(url).contains("s3cret"), "{url}");
        }
    }
}
