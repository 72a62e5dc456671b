//! The token that unlocks the dashboard. Every process of one home shares it.

use crate::failure::{Kind, Result};
use crate::frontends::http;
use crate::home::Home;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const LENGTH: RangeInclusive<usize> = 32..=256;
const MAX_BYTES: u64 = 4096;

pub fn path(home: &Home) -> PathBuf {
    home.path().join(".dashboard-token")
}

pub fn read_or_create(path: &Path) -> Result<String> {
    let failed = |error: io::Error| Kind::Storage.because(format!("cannot use {}: {error}", path.display()));
    if !path.exists() {
        create(path, &http::new_token()?).map_err(failed)?;
    }
    let text = mymem_files::decode(read_private(path).map_err(failed)?).unwrap_or_default();
    let token = text.trim();
    // It must go into an address and a cookie as it is.
    let is_plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if !is_plain || !LENGTH.contains(&token.len()) {
        let path = path.display();
        let least = LENGTH.start();
        let most = LENGTH.end();
        let cause = format!("{path} must hold {least} to {most} letters and digits; delete it to get a new token");
        return Err(Kind::Storage.because(cause));
    }
    Ok(token.to_owned())
}

/// Of two processes that start at once, the first one's token stands.
fn create(path: &Path, token: &str) -> io::Result<()> {
    let mut draft = mymem_files::draft_of(path)?;
    writeln!(draft, "{token}")?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}

/// An editor or a copy may have opened the file to others.
fn read_private(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::new();
    (&file).take(MAX_BYTES).read_to_end(&mut bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if file.metadata()?.permissions().mode() & 0o077 != 0 {
            file.set_permissions(fs::Permissions::from_mode(0o600))?;
        }
    }
    Ok(bytes)
}
