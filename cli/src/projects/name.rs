//! Names a project after its remote, or after its folder.

use crate::encoding::sha256;
use std::path::{Path, PathBuf};

pub const PREFIX: &str = "project:";
/// With the prefix and a hash, it is within the limit on an agent's id.
const MAX_CHARS: usize = 160;

#[derive(Debug, PartialEq)]
pub enum Remote {
    /// A project's name, such as `project:github.com/acme/orchard`.
    Hosted(String),
    Folder(PathBuf),
}

/// Reads a URL as git does. Its scheme, credentials, port, query and case are left out of the name, so every way to
/// reach one repository gives the same.
pub fn of_remote(url: &str) -> Remote {
    let (scheme, rest) = url.split_once("://").map_or((None, url), |(scheme, rest)| (Some(scheme), rest));
    // `host:path` is a URL if no slash comes before the colon, and the host is no drive letter.
    let is_scp = rest.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']));
    if scheme == Some("file") {
        return Remote::Folder(percent_encoding::percent_decode_str(rest).decode_utf8_lossy().as_ref().into());
    }
    if scheme.is_none() && !is_scp {
        return Remote::Folder(rest.into());
    }
    // People paste passwords unescaped, so the credentials run to the last `@` that starts no part of the path.
    let credentials = rest.rmatch_indices('@').find(|(index, _)| !rest[..*index].ends_with('/'));
    let address = credentials.map_or(rest, |(index, _)| &rest[index + 1..]);
    let address = address.split(['?', '#']).next().unwrap_or_default().to_lowercase();
    let (host, path) = address.split_once(if scheme.is_some() { '/' } else { ':' }).unwrap_or((&address, ""));
    let host = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(host, _)| host);
    let path = path.trim_matches('/');
    let name = format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path));
    Remote::Hosted(match printable(&name) {
        shown if shown == name => format!("{PREFIX}{name}"),
        shown => format!("{PREFIX}{shown}-{:.8}", sha256(name.as_bytes())),
    })
}

/// The folder's name, and a hash of its path. A salt tells it from an earlier folder at that path.
pub fn of_folder(folder: &Path, salt: &str) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let hash = sha256(&[folder.as_os_str().as_encoded_bytes(), salt.as_bytes()].concat());
    format!("{PREFIX}{}-{hash:.8}", printable(name.strip_suffix(".git").unwrap_or(&name)))
}

/// Safe to show and to type, and never a pattern.
fn printable(name: &str) -> String {
    let is_plain = |character: &char| character.is_alphanumeric() || "/._-~@".contains(*character);
    name.chars().take(MAX_CHARS).map(|character| Some(character).filter(is_plain).unwrap_or('-')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_url_of_one_repository_gives_one_name_without_credentials() {
        for url in [
            "https://git.example.com/Acme/Orchard.git",
            "https://git.example.com/acme/orchard/",
            "git@git.example.com:acme/orchard.git",
            "git.example.com:/acme/orchard",
            "ssh://git@git.example.com:2222/acme/orchard.git",
            "https://ana:s3cret@git.example.com/acme/orchard.git",
            "https://ana@example.com:s3/cr#et@git.example.com:8443/acme/orchard",
            "https://git.example.com/acme/orchard.git?private_token=s3cret",
        ] {
            assert_eq!(of_remote(url), Remote::Hosted("project:git.example.com/acme/orchard".into()), "{url}");
        }
    }

    #[test]
    fn different_repositories_keep_different_names() {
        let long = "x".repeat(300);
        let paths = ["a/b", "a/b*", "a/b!", "@a/b", &format!("{long}1"), &format!("{long}2")];
        let name = |path| match of_remote(&format!("https://example.com/{path}")) {
            Remote::Hosted(name) => name,
            folder => panic!("{folder:?}"),
        };
        let names = std::collections::BTreeSet::from(paths.map(name));
        assert_eq!(names.len(), paths.len());
        assert!(names.iter().all(|name| name.len() <= 200 && !name.contains('*')));
    }

    #[test]
    fn a_path_is_no_host() {
        assert_eq!(of_remote("file:///srv/my%20repo.git"), Remote::Folder("/srv/my repo.git".into()));
        assert_eq!(of_remote("../a:b"), Remote::Folder("../a:b".into()));
    }
}
