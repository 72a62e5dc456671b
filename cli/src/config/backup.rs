//! How often the config wants automatic backups, and how many.

use super::whole_number;
use crate::failure::{Kind, Result};
use serde_json::Value;
use std::time::Duration;

pub struct BackupPolicy {
    pub interval: Duration,
    /// 0 makes no backups.
    pub keep: usize,
}

pub fn backup_policy(document: &Value) -> Result<BackupPolicy> {
    let section = &document["backup"];
    if !(section.is_object() || section.is_null()) {
        return Err(Kind::Config.because(r#"config key backup must be an object, such as {"keep": 7}"#));
    }
    let hours = &section["everyHours"];
    let hours =
        if hours.is_null() { Some(24.0) } else { hours.as_f64().or_else(|| hours.as_str()?.trim().parse().ok()) };
    let wrong = || Kind::Config.because("config key backup.everyHours must be a number from 0.0001 to 8760");
    let hours = hours.filter(|hours| (0.0001..=8760.0).contains(hours)).ok_or_else(wrong)?;
    Ok(BackupPolicy {
        interval: Duration::from_secs_f64(3600.0 * hours),
        keep: whole_number("backup.keep", &section["keep"], 0..=1000)?.unwrap_or(7) as usize,
    })
}
