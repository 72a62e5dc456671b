//! Reads files and standard input as text, up to a limit.

use crate::failure::{Kind, Result};
use mymem_files::{Decoded, NotUtf8};
use mymem_host::manifest::MANIFEST;
use std::io::Read;
use std::path::Path;

const MAX_SMALL_FILE_BYTES: u64 = 1 << 20;

/// Standard input, when it is one request or a part of one.
pub fn request_text() -> Result<String> {
    text(Path::new("-"), MANIFEST.limits.request_bytes as u64)
}

/// A file, or standard input for `-`.
pub fn text(path: &Path, max_bytes: u64) -> Result<String> {
    read(path, max_bytes, mymem_files::decode)
}

/// A small file, with its line endings as they are.
pub fn verbatim(path: &Path) -> Result<String> {
    read(path, MAX_SMALL_FILE_BYTES, mymem_files::decode_verbatim)
}

/// A small file that is quoted whole, so that a UTF-8 one keeps every byte.
pub fn byte_for_byte(path: &Path) -> Result<String> {
    read(path, MAX_SMALL_FILE_BYTES, |bytes| Decoded::new(bytes).map(|file| file.with_original_mark(&file.text)))
}

fn read(path: &Path, max_bytes: u64, decode: fn(Vec<u8>) -> std::result::Result<String, NotUtf8>) -> Result<String> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".into() } else { path.display().to_string() };
    let unreadable = |error| Kind::Failed.because(format!("cannot read {name}: {error}"));
    let too_large = || Kind::Failed.because(format!("{name} is over the limit of {} MiB", max_bytes >> 20));
    let source: Box<dyn Read> = match is_piped {
        true => Box::new(std::io::stdin()),
        false if path.metadata().map_err(unreadable)?.len() > max_bytes => return Err(too_large()),
        false => Box::new(std::fs::File::open(path).map_err(unreadable)?),
    };
    let bytes = mymem_files::read_up_to(source, max_bytes).map_err(unreadable)?.ok_or_else(too_large)?;
    decode(bytes).map_err(|cause| Kind::Failed.because(format!("{name}: {cause}")))
}
