//! Another program's settings file, edited in place so that its comments, layout and permissions survive.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use mymem_files::Decoded;
use serde_json::Value;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The file will be written back as UTF-8, so it must be that now.
pub fn read(path: &Path) -> io::Result<Decoded> {
    let file = Decoded::new(fs::read(path)?).map_err(io::Error::other)?;
    if file.was_utf16 {
        return Err(io::Error::other("it is UTF-16; save the file as UTF-8"));
    }
    Ok(file)
}

pub fn parse_json5(text: &str) -> Result<CstRootNode> {
    let json5 = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        allow_single_quoted_strings: true,
        allow_hexadecimal_numbers: true,
        allow_unary_plus_numbers: true,
        allow_bare_decimal_point_numbers: true,
        allow_non_finite_numbers: true,
        allow_extended_string_escapes: true,
    };
    Ok(CstRootNode::parse(text, &json5)?)
}

pub fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), to_input(value))).collect())
        }
    }
}

/// The names of a file's backups, oldest first, and then of those to come.
pub fn backups(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| path.with_added_extension(format!("before-mymem-{number}")))
}

/// Replaces an existing file in one step, and returns the path of a backup of it.
pub fn save(path: &Path, text: &str) -> Result<PathBuf> {
    // A file that is a link into a dotfiles folder stays one.
    let target = fs::canonicalize(path)?;
    let permissions = fs::metadata(&target)?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut replacement = tempfile::NamedTempFile::new_in(target.parent().context("it has no folder")?)?;
    replacement.write_all(text.as_bytes())?;
    replacement.as_file().set_permissions(permissions)?;
    replacement.as_file().sync_all()?;
    let backup = backups(path).find(|path| !path.exists()).context("no name is free for a backup")?;
    fs::copy(&target, &backup)?;
    replacement.persist(target)?;
    Ok(backup)
}
