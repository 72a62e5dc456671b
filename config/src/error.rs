//! The one way to report a wrong value.

use crate::deserializer::Mismatch;
use serde_json::Value;
use serde_path_to_error::Segment;
use std::fmt;

/// A key whose value is wrong. It does not hold the value, which may be a secret in the wrong place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The dotted path, such as `retrieval.deadlineMs`.
    pub key: String,
    /// What the value must be, such as "true or false".
    pub expected: String,
    /// The same path as a JSON Pointer, since a name that the user chose may hold a dot.
    pointer: String,
}

impl Error {
    /// For a rule that a section's types cannot state, such as that a URL parses.
    pub fn new(key: &str, expected: impl Into<String>) -> Self {
        Self { key: key.to_owned(), expected: expected.into(), pointer: format!("/{}", key.replace('.', "/")) }
    }

    /// The message, followed by the wrong value. Use it only with a document that holds no secrets.
    pub fn quoting(&self, document: &Value) -> String {
        match document.pointer(&self.pointer) {
            Some(value) => format!("{self}, not {value}"),
            None => self.to_string(),
        }
    }
}

impl From<serde_path_to_error::Error<Mismatch>> for Error {
    fn from(error: serde_path_to_error::Error<Mismatch>) -> Self {
        let token = |segment: &Segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            name => format!("/{}", name.to_string().replace('~', "~0").replace('/', "~1")),
        };
        let pointer = error.path().iter().map(token).collect();
        Self { key: error.path().to_string(), expected: error.into_inner().expected, pointer }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} must be {}", self.key, self.expected)
    }
}

impl std::error::Error for Error {}
