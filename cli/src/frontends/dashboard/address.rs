//! Where the dashboard listens, and the names that it answers to.

use crate::failure::Result;
use mymem_config::server::DashboardConfig;
use serde_json::Value;
use std::net::IpAddr;

/// The `dashboard` section of the config.
#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub is_enabled: bool,
    pub host: String,
    pub port: u16,
    /// Further names in a `Host` header, as a proxy sends.
    allowed_hosts: Vec<String>,
}

impl Address {
    pub fn from_config(config: &Value) -> Result<Self> {
        let section = mymem_config::read::<DashboardConfig>(config)?.dashboard;
        Ok(Self {
            is_enabled: section.enabled,
            host: section.host,
            port: section.port,
            allowed_hosts: section.allowed_hosts,
        })
    }

    /// The address for a browser on this machine.
    pub fn url(&self, port: u16) -> String {
        match self.host.trim_matches(['[', ']']) {
            "0.0.0.0" => format!("http://127.0.0.1:{port}/"),
            "::" => format!("http://[::1]:{port}/"),
            host if host.contains(':') => format!("http://[{host}]:{port}/"),
            host => format!("http://{host}:{port}/"),
        }
    }

    /// Another site can point its own name at this machine, but not a number. The port is free, for tunnels.
    pub fn answers_to(&self, header: &str, is_loopback_only: bool) -> bool {
        let name = without_port(header);
        let mut known = self.allowed_hosts.iter().map(|known| without_port(known)).chain([&self.host, "localhost"]);
        known.any(|known| known.eq_ignore_ascii_case(name))
            || name.parse().is_ok_and(|number: IpAddr| number.is_loopback() || !is_loopback_only)
    }
}

fn without_port(host: &str) -> &str {
    let split = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    split.map_or(host, |(name, _)| name).trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_default_is_port_1314_of_this_machine() {
        let address = Address::from_config(&json!({})).unwrap();
        assert!(address.is_enabled);
        assert_eq!(address.url(address.port), "http://127.0.0.1:1314/");
    }

    #[test]
    fn every_key_of_the_schema_is_read_and_has_its_default() {
        let read = |name: &str, value: &Value| Address::from_config(&json!({"dashboard": {name: value}}));
        for (key, schema) in crate::config::schema::KEYS.iter() {
            let Some(name) = key.strip_prefix("dashboard.") else { continue };
            assert_eq!(read(name, &schema["default"]).unwrap(), read(name, &Value::Null).unwrap());
            assert!(read(name, &json!(70_000)).unwrap_err().message.contains(key));
        }
    }

    #[test]
    fn only_known_names_are_answered_and_other_numbers_only_beyond_loopback() {
        let address = Address::from_config(&json!({"dashboard": {"allowedHosts": ["memory.example"]}})).unwrap();
        for host in ["127.0.0.1:1314", "LOCALHOST", "[::1]:8000", "[::1]", "memory.example:443"] {
            assert!(address.answers_to(host, true), "{host}");
        }
        for host in ["", "other.example:1314", "localhost.example", "127.0.0.1.example", "localhost:1@other.example"] {
            assert!(!address.answers_to(host, false), "{host}");
        }
        assert!(address.answers_to("192.0.2.7:1314", false) && !address.answers_to("192.0.2.7:1314", true));
    }
}
