//! Readers of optional text, for `deserialize_with`.

use crate::Secret;
use serde::de::{Deserialize, Deserializer};

/// Trimmed text, or `None` if it is blank.
pub fn non_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let text = text.trim();
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// A secret, or `None` if it is blank.
pub fn non_blank_secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Secret>, D::Error> {
    Ok(Some(Secret::deserialize(deserializer)?).filter(|secret| !secret.is_blank()))
}
