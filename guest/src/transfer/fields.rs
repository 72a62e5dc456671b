//! The fields of a line that a person or another program wrote.

use crate::api::{Fault, Result};
use crate::language;
use crate::model::{Timestamp, Zone};
use serde::Deserialize;
use serde_json::{Map, Value};

/// By their names in lower case.
pub struct Fields(Map<String, Value>);

impl Fields {
    pub fn new(object: Map<String, Value>) -> Self {
        Self(object.into_iter().map(|(key, value)| (key.trim().to_lowercase(), value)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A number reads as its digits, and a blank as absent.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.0.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Some(Value::Number(number)) => Ok(Some(number.to_string().trim_end_matches(".0").to_owned())),
            Some(_) => Err(Fault::Invalid(format!("{name} must be text"))),
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        let parse = |text: String| text.parse().ok().filter(|number: &f64| number.is_finite());
        let wrong = || Fault::Invalid(format!("{name} must be a number"));
        self.text(name)?.map(|text| parse(text).ok_or_else(wrong)).transpose()
    }

    /// The first of some fields that is given, as a time in any form that people write.
    pub fn time(&self, names: &[&str], zone: &Zone) -> Result<Option<Timestamp>> {
        for name in names {
            let Some(text) = self.text(name)? else { continue };
            let whole_seconds = text.split_once('.').map(|(whole, _)| whole).filter(|_| text.parse::<f64>().is_ok());
            let of_an_email = || {
                Some(Timestamp(jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(&text).ok()?.as_millisecond()))
            };
            let loosely = |fault| of_an_email().or_else(|| zone.moment(language::written_time(&text)?)).ok_or(fault);
            return zone.read(name, whole_seconds.unwrap_or(&text)).or_else(loosely).map(Some);
        }
        Ok(None)
    }

    /// A list, a list that is itself written as JSON, or items between commas.
    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        if let Some(list @ Value::Array(_)) = self.0.get(name) {
            return Vec::deserialize(list).map_err(|_| Fault::Invalid(format!("{name} must be a list of texts")));
        }
        let text = self.text(name)?.unwrap_or_default();
        let items: Option<Vec<String>> =
            serde_json::from_str(&text).unwrap_or_else(|_| Some(text.split(',').map(str::to_owned).collect()));
        Ok(items.unwrap_or_default())
    }

    pub fn items(&self, name: &str) -> &[Value] {
        self.0.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// An object, or one that is written as JSON. Anything else counts as empty.
    pub fn nested(&self, name: &str) -> Self {
        Self::new(match self.0.get(name) {
            Some(Value::Object(object)) => object.clone(),
            Some(Value::String(json)) => serde_json::from_str(json).unwrap_or_default(),
            _ => Map::new(),
        })
    }
}
