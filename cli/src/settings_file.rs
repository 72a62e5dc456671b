//! Another program's settings file, edited in place so that its comments, layout and permissions survive.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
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

/// A JSON5 text that holds another object. What is the same in both stays as it is written.
pub fn with_value(text: &str, wanted: &Value) -> String {
    let Some((root, object)) = parse_json5(text).ok().and_then(|root| Some((root.clone(), root.object_value()?)))
    else {
        return format!("{wanted:#}\n");
    };
    patch(&object, &root.to_serde_value().unwrap_or_default(), wanted);
    root.to_string()
}

fn patch(object: &CstObject, old: &Value, new: &Value) {
    for name in old.as_object().into_iter().flat_map(|fields| fields.keys()).filter(|name| new.get(name).is_none()) {
        while let Some(property) = object.get(name) {
            property.remove();
        }
    }
    for (name, value) in new.as_object().into_iter().flatten().filter(|(name, value)| old.get(name) != Some(value)) {
        match (object.get(name), object.object_value(name)) {
            (_, Some(inner)) if value.is_object() => patch(&inner, &old[name], value),
            (Some(property), _) => property.set_value(to_input(value)),
            (None, _) => drop(object.append(name, to_input(value))),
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
