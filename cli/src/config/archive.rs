//! Which archive the config names.

use super::store::location;
use crate::failure::{Kind, Result};
use crate::home::Home;
use mymem_config::storage::{self as sections, ArchiveConfig};
use mymem_config::{Error, Secret, process_environment};
use mymem_models::http;
use mymem_storage::archive::{Archive, Folder, ObjectStore, Outcome, S3};
use rusty_s3::{Bucket, Credentials, UrlStyle};
use serde_json::Value;
use std::path::Path;
use std::time::Duration;

const DEFAULT_REGION: &str = "us-east-1";

pub fn archive(document: &Value, home: &Home) -> Result<Option<Archive>> {
    let section = ArchiveConfig::read(document)?.archive;
    let objects: Box<dyn ObjectStore> = match (&section.folder, &section.s3.bucket) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => return Err(Kind::Config.because("config: set archive.folder or archive.s3, not both")),
        (None, Some(bucket)) => Box::new(s3(bucket, &section.s3)?),
        (Some(path), None) => Box::new(folder(path, home)),
    };
    let timeout = Duration::from_millis(section.timeout_ms.into());
    Ok(Some(Archive::new(objects, location(document, home)?, timeout)))
}

fn folder(written: &str, home: &Home) -> Folder {
    let path = match Path::new(written).strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, user_home)) => user_home.join(rest),
        None => home.path().join(written),
    };
    Folder(std::path::absolute(&path).unwrap_or(path))
}

fn s3(name: &str, section: &sections::S3) -> Result<S3> {
    let bad_endpoint =
        || Error::must_be("archive.s3.endpoint", "a URL such as https://s3.example.com, with no password or query");
    let bucket = bucket(name, section).ok_or_else(bad_endpoint)?;
    let url = bucket.base_url().as_str().parse().map_err(|_| bad_endpoint())?;
    let agent = http::agent(&url).map_err(|cause| Kind::Config.because(format!("archive.s3: {cause}")))?;
    let folders = section.prefix.as_deref().unwrap_or_default().split('/').filter(|folder| !folder.is_empty());
    let prefix = folders.map(|folder| format!("{folder}/")).collect();
    Ok(S3 { bucket, prefix, credentials: credentials(section), agent, describe_error: http::cause })
}

/// `None` if the endpoint is not a plain URL.
fn bucket(name: &str, section: &sections::S3) -> Option<Bucket> {
    let region = section.region.as_deref().unwrap_or(DEFAULT_REGION);
    let endpoint = section.endpoint.clone().unwrap_or_else(|| format!("https://s3.{region}.amazonaws.com"));
    if endpoint.contains(['@', '?']) {
        return None;
    }
    let url = format!("{}/", endpoint.trim_end_matches('/')).parse().ok()?;
    let is_path_style = section.path_style.unwrap_or(section.endpoint.is_some());
    let style = if is_path_style { UrlStyle::Path } else { UrlStyle::VirtualHost };
    Bucket::new(url, style, name.to_owned(), region.to_owned()).ok()
}

/// From the config, or else from the variables that AWS's own tools read.
fn credentials(section: &sections::S3) -> Outcome<Credentials> {
    let resolve = |name: &str, secret: &Option<Secret>| {
        secret.as_ref().map(|secret| secret.resolve(&format!("archive.s3.{name}"), &process_environment)).transpose()
    };
    let id = resolve("accessKeyId", &section.access_key_id)?;
    let key = resolve("secretAccessKey", &section.secret_access_key)?;
    let token = resolve("sessionToken", &section.session_token)?;
    match (id, key, token) {
        (Some(id), Some(key), None) => Ok(Credentials::new(id, key)),
        (Some(id), Some(key), Some(token)) => Ok(Credentials::new_with_token(id, key, token)),
        (None, None, _) if let Some(credentials) = Credentials::from_env() => Ok(credentials),
        _ => Err("set archive.s3.accessKeyId and archive.s3.secretAccessKey".into()),
    }
}
