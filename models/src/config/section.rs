//! Typed reading of one object of the config, with `${VAR}` expansion.

use std::time::Duration;

use serde_json::Value;
use ureq::http::Uri;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A well-formed value, or why this process cannot know it. The latter is not a config error.
pub type Resolved<T> = Result<T, String>;

/// Puts the value of each `${VAR}` in the text of a config key.
///
/// # Errors
/// Names the key, and the variable that is not set.
pub fn expand(key: &str, text: &str, environment: Environment) -> Resolved<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((variable, after)) = after.split_once('}')
    {
        let value = environment(variable)
            .filter(|value| !value.trim().is_empty())
            .ok_or_else(|| format!("{key} needs the environment variable {variable}; set it for this process"))?;
        expanded.extend([before, value.trim()]);
        rest = after;
    }
    Ok((expanded + rest).trim().to_owned())
}

/// One top-level object. Its readers fail on a wrong type, and give `None` for an absent key.
pub struct Section<'a> {
    name: &'static str,
    object: &'a Value,
    environment: Environment<'a>,
}

impl<'a> Section<'a> {
    pub fn new(config: &'a Value, name: &'static str, environment: Environment<'a>) -> Result<Self, String> {
        match &config[name] {
            object @ (Value::Object(_) | Value::Null) => Ok(Self { name, object, environment }),
            _ => Err(format!("{name} must be an object")),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>, String> {
        self.typed(key, "a string", |value| value.as_str().map(str::trim))
    }

    pub fn choice(&self, key: &str, choices: &[&str]) -> Result<Option<&'a str>, String> {
        let expected = format!("one of {}", choices.join(", "));
        self.typed(key, &expected, |value| value.as_str().filter(|text| choices.contains(text)))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, String> {
        self.typed(key, "true or false", Value::as_bool)
    }

    pub fn count(&self, key: &str) -> Result<Option<u32>, String> {
        // Text is what OpenClaw makes of a number given as `${VAR}`.
        self.typed(key, "a whole number above 0", |value| {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
            (number.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(&number)).then_some(number as u32)
        })
    }

    pub fn milliseconds(&self, key: &str, default: u32) -> Result<Duration, String> {
        Ok(Duration::from_millis(self.count(key)?.unwrap_or(default).into()))
    }

    pub fn expanded(&self, key: &str) -> Result<Option<Resolved<String>>, String> {
        Ok(self.text(key)?.map(|text| self.expand(key, text)))
    }

    pub fn url(&self, key: &str) -> Result<Option<Resolved<Uri>>, String> {
        let text = match self.expanded(key)? {
            None => return Ok(None),
            Some(Err(reason)) => return Ok(Some(Err(reason))),
            Some(Ok(text)) => text,
        };
        let is_web = |url: &Uri| {
            matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|host| !host.is_empty())
        };
        // The value is not echoed: it may be a key pasted into the wrong field.
        match text.parse().ok().filter(is_web) {
            Some(url) => Ok(Some(Ok(url))),
            None => Err(self.wrong(key, "a URL that starts with http:// or https://")),
        }
    }

    /// One key or a list of them. Of a list, those that this process can know are enough.
    pub fn secrets(&self, key: &str) -> Result<Option<Resolved<Vec<String>>>, String> {
        let entries = match self.value(key) {
            None => return Ok(None),
            Some(Value::Array(entries)) => entries.as_slice(),
            Some(entry) => std::slice::from_ref(entry),
        };
        let (mut known, mut unknown) = (Vec::new(), None);
        for entry in entries {
            match self.secret(key, entry)? {
                Ok(secret) if secret.is_empty() => {}
                Ok(secret) if secret.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') => known.push(secret),
                Ok(_) => return Err(self.wrong(key, "printable ASCII on one line")),
                Err(reason) => unknown = Some(reason),
            }
        }
        Ok(Some(unknown.filter(|_| known.is_empty()).map_or(Ok(known), Err)))
    }

    fn secret(&self, key: &str, entry: &Value) -> Result<Resolved<String>, String> {
        let fix = "run the command through `openclaw mymem`, or set it in config.json in MyMem's home";
        let name = self.name;
        match entry {
            Value::String(text) => Ok(self.expand(key, text)),
            Value::Object(_) if entry["withheld"] == true => {
                Ok(Err(format!("{name}.{key} is held only by OpenClaw; {fix}")))
            }
            Value::Object(_) if entry["source"].is_string() => {
                let variable = entry["id"].as_str().filter(|_| entry["source"] == "env");
                Ok(variable.and_then(self.environment).map(|secret| secret.trim().to_owned()).ok_or_else(|| {
                    format!(
                        "{name}.{key} is a SecretRef, which only the OpenClaw gateway resolves; \
                         to use the model here, set the key in config.json in MyMem's home"
                    )
                }))
            }
            _ => Err(self.wrong(key, "a string, a list of strings or a SecretRef")),
        }
    }

    fn expand(&self, key: &str, text: &str) -> Resolved<String> {
        expand(&format!("{}.{key}", self.name), text, self.environment)
    }

    fn value(&self, key: &str) -> Option<&'a Value> {
        let is_blank = |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        self.object.get(key).filter(|value| !is_blank(value))
    }

    fn typed<T>(&self, key: &str, expected: &str, read: impl Fn(&'a Value) -> Option<T>) -> Result<Option<T>, String> {
        self.value(key).map(|value| read(value).ok_or_else(|| self.wrong(key, expected))).transpose()
    }

    fn wrong(&self, key: &str, expected: &str) -> String {
        format!("{}.{key} must be {expected}", self.name)
    }
}
