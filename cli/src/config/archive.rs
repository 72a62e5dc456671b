//! Which archive the config names.

use crate::config;
use crate::failure::{Failure, Kind, Result};
use crate::home::Home;
use mymem_models::http;
use mymem_storage::archive::{Archive, Folder, ObjectStore, Outcome, S3};
use rusty_s3::{Bucket, Credentials, UrlStyle};
use serde_json::Value;
use std::path::Path;
use std::time::Duration;

const DEFAULT_TIMEOUT_MS: u64 = 30_000;
/// The component counts on no write taking longer than five minutes.
const TIMEOUTS_MS: std::ops::RangeInclusive<u64> = 100..=240_000;

pub fn archive(document: &Value, home: &Home) -> Result<Option<Archive>> {
    let section = object("archive", &document["archive"])?;
    let timeout = config::whole_number("archive.timeoutMs", &section["timeoutMs"], TIMEOUTS_MS)?;
    let (folder, s3) = (text("archive.folder", &section["folder"])?, object("archive.s3", &section["s3"])?);
    let objects: Box<dyn ObjectStore> = match (folder, bucket(s3)?) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => {
            return Err(Kind::Config.because("config: set archive.folder or archive.s3, not both"));
        }
        (None, Some(bucket)) => Box::new(bucket),
        (Some(folder), None) => {
            let in_user_home = Path::new(folder).strip_prefix("~").ok().zip(std::env::home_dir());
            let path = in_user_home.map_or_else(|| home.path().join(folder), |(rest, user)| user.join(rest));
            Box::new(Folder(std::path::absolute(&path).unwrap_or(path)))
        }
    };
    let store = config::location(document, home)?;
    Ok(Some(Archive::new(objects, store, Duration::from_millis(timeout.unwrap_or(DEFAULT_TIMEOUT_MS)))))
}

fn bucket(section: &Value) -> Result<Option<S3>> {
    if section.as_object().is_none_or(|keys| keys.values().all(Value::is_null)) {
        return Ok(None);
    }
    let setting = |name: &str| text(&format!("archive.s3.{name}"), &section[name]);
    let name = setting("bucket")?.ok_or_else(|| wrong("archive.s3.bucket", "the name of a bucket"))?;
    let (region, endpoint) = (setting("region")?.unwrap_or("us-east-1"), setting("endpoint")?);
    let is_by_path = match section["pathStyle"] {
        Value::Null => endpoint.is_some(),
        Value::Bool(is_by_path) => is_by_path,
        _ => return Err(wrong("archive.s3.pathStyle", "true or false")),
    };
    let no_url = || wrong("archive.s3.endpoint", "a URL such as https://s3.example.com, with no password or query");
    let endpoint = endpoint.map_or_else(|| format!("https://s3.{region}.amazonaws.com"), str::to_owned);
    let url = format!("{}/", endpoint.trim_end_matches('/')).parse().ok().filter(|_| !endpoint.contains(['@', '?']));
    let style = if is_by_path { UrlStyle::Path } else { UrlStyle::VirtualHost };
    let bucket =
        Bucket::new(url.ok_or_else(no_url)?, style, name.to_owned(), region.to_owned()).map_err(|_| no_url())?;
    let agent = http::agent(&bucket.base_url().as_str().parse().map_err(|_| no_url())?)
        .map_err(|cause| Kind::Config.because(format!("archive.s3: {cause}")))?;
    let prefix = setting("prefix")?.unwrap_or_default().split('/').filter(|part| !part.is_empty());
    let prefix = prefix.map(|part| format!("{part}/")).collect();
    Ok(Some(S3 { bucket, prefix, credentials: credentials(section)?, agent, describe_error: http::cause }))
}

/// From the config, or else from the variables that AWS's own tools read.
fn credentials(section: &Value) -> Result<Outcome<Credentials>> {
    let secret = |name: &str| config::secret(&format!("archive.s3.{name}"), &section[name]);
    Ok(match (secret("accessKeyId")?, secret("secretAccessKey")?, secret("sessionToken")?) {
        (Some(Ok(id)), Some(Ok(key)), None) => Ok(Credentials::new(id, key)),
        (Some(Ok(id)), Some(Ok(key)), Some(Ok(token))) => Ok(Credentials::new_with_token(id, key, token)),
        (Some(Err(cause)), ..) | (_, Some(Err(cause)), _) | (.., Some(Err(cause))) => Err(cause),
        (None, None, _) if let Some(credentials) = Credentials::from_env() => Ok(credentials),
        _ => Err("set archive.s3.accessKeyId and archive.s3.secretAccessKey".into()),
    })
}

fn object<'a>(key: &str, value: &'a Value) -> Result<&'a Value> {
    if value.is_null() || value.is_object() { Ok(value) } else { Err(wrong(key, "an object")) }
}

fn text<'a>(key: &str, value: &'a Value) -> Result<Option<&'a str>> {
    match value {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        _ => Err(wrong(key, "a string")),
    }
}

fn wrong(key: &str, expected: &str) -> Failure {
    Kind::Config.because(format!("config key {key} must be {expected}"))
}
