//! How often the config wants automatic backups, and how many.

use crate::failure::Result;
use mymem_config::storage::BackupConfig;
use serde_json::Value;
use std::time::Duration;

pub struct BackupPolicy {
    pub interval: Duration,
    /// 0 makes no backups.
    pub keep: usize,
}

pub fn backup_policy(document: &Value) -> Result<BackupPolicy> {
    let section = mymem_config::read::<BackupConfig>(document)?.backup;
    Ok(BackupPolicy { interval: Duration::from_secs_f64(3600.0 * section.every_hours), keep: section.keep as usize })
}
