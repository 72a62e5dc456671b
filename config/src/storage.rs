//! The keys that say where records are kept, and how they are protected.

use crate::number::{hours, whole};
use crate::text::{non_blank, non_blank_secret};
use crate::{Error, Secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The store's view of the document. Read it with [`StoreConfig::read`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct StoreConfig {
    /// Where the store is.
    pub storage: Store,
    /// Where its key is.
    pub encryption: Encryption,
}

/// The archive's view. Read it with [`ArchiveConfig::read`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct ArchiveConfig {
    /// Where the oldest memories go.
    pub archive: Archive,
}

/// The view of the automatic backups.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct BackupConfig {
    /// How often they are made, and how many are kept.
    pub backup: Backup,
}

/// The `storage` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = r#"an object, such as {"url": "postgres://…"}"#)]
pub struct Store {
    /// A PostgreSQL database, in place of SQLite in the home.
    #[serde(deserialize_with = "non_blank_secret")]
    pub url: Option<Secret>,
    /// For one call. A commit may wait twice, and must still fit in one entry into the component.
    #[serde(deserialize_with = "whole::<_, 100, 14_000>")]
    pub timeout_ms: u32,
}

impl Default for Store {
    fn default() -> Self {
        Self { url: None, timeout_ms: 10_000 }
    }
}

/// The `encryption` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object that names a key; `mymem encrypt` turns encryption on with no config"
)]
pub struct Encryption {
    /// A file that holds the key, relative to the home.
    #[serde(deserialize_with = "non_blank")]
    pub key_file: Option<String>,
    /// The key itself.
    #[serde(deserialize_with = "non_blank_secret")]
    pub key: Option<Secret>,
}

/// The `archive` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Archive {
    /// A relative path starts at the home.
    #[serde(deserialize_with = "non_blank")]
    pub folder: Option<String>,
    /// For one object. The component counts on no write taking longer than five minutes.
    #[serde(deserialize_with = "whole::<_, 100, 240_000>")]
    pub timeout_ms: u32,
    /// A bucket, in place of a folder.
    pub s3: S3,
}

impl Default for Archive {
    fn default() -> Self {
        Self { folder: None, timeout_ms: 30_000, s3: S3::default() }
    }
}

/// The `archive.s3` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct S3 {
    /// Its name. Without one, the section is not in use.
    #[serde(deserialize_with = "non_blank")]
    pub bucket: Option<String>,
    /// The server's URL, if it is not Amazon's.
    #[serde(deserialize_with = "non_blank")]
    pub endpoint: Option<String>,
    /// It is signed into each request.
    #[serde(deserialize_with = "non_blank")]
    pub region: Option<String>,
    /// A folder in the bucket.
    #[serde(deserialize_with = "non_blank")]
    pub prefix: Option<String>,
    /// Whether the path names the bucket, and not the host.
    pub path_style: Option<bool>,
    /// If it is absent, the variables of AWS's own tools are read.
    #[serde(deserialize_with = "non_blank_secret")]
    pub access_key_id: Option<Secret>,
    /// It goes with `access_key_id`.
    #[serde(deserialize_with = "non_blank_secret")]
    pub secret_access_key: Option<Secret>,
    /// For temporary keys.
    #[serde(deserialize_with = "non_blank_secret")]
    pub session_token: Option<Secret>,
}

/// The `backup` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = r#"an object, such as {"keep": 7}"#)]
pub struct Backup {
    /// The time between two backups.
    #[serde(deserialize_with = "hours")]
    pub every_hours: f64,
    /// How many are kept. 0 makes none.
    #[serde(deserialize_with = "whole::<_, 0, 1000>")]
    pub keep: u32,
}

impl Default for Backup {
    fn default() -> Self {
        Self { every_hours: 24.0, keep: 7 }
    }
}

impl StoreConfig {
    /// Like [`crate::read`], but refuses a URL in place of the `storage` section even after the gateway has withheld
    /// it. That would otherwise read as an empty section, and choose SQLite.
    ///
    /// # Errors
    /// Names the first key whose value is wrong.
    pub fn read(document: &Value) -> Result<Self, Error> {
        if document["storage"]["withheld"] == true {
            return Err(Error::must_be("storage", r#"an object, such as {"url": "postgres://…"}"#));
        }
        crate::read(document)
    }
}

impl ArchiveConfig {
    /// Like [`crate::read`], but refuses an `s3` section that names no bucket, as it does after a typo.
    ///
    /// # Errors
    /// Names the first key whose value is wrong.
    pub fn read(document: &Value) -> Result<Self, Error> {
        let config: Self = crate::read(document)?;
        let s3_section = document["archive"]["s3"].as_object();
        let mentions_s3 = s3_section.is_some_and(|section| section.values().any(|value| !value.is_null()));
        if mentions_s3 && config.archive.s3.bucket.is_none() {
            return Err(Error::must_be("archive.s3.bucket", "the name of a bucket"));
        }
        Ok(config)
    }
}
