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
    /// The rest of a sentence that starts with the key, such as "must be true or false".
    problem: String,
    /// The same path as a JSON Pointer, since a name that the user chose may hold a dot.
    pointer: String,
}

impl Error {
    /// For a rule that a section's types cannot state. `problem` continues a sentence that starts with the key.
    pub fn new(key: &str, problem: impl fmt::Display) -> Self {
        Self { key: key.to_owned(), problem: problem.to_string(), pointer: format!("/{}", key.replace('.', "/")) }
    }

    /// The key's value is not what it must be, such as "a URL".
    pub fn must_be(key: &str, expected: impl fmt::Display) -> Self {
        Self::new(key, format_args!("must be {expected}"))
    }

    /// The key is absent, though another key calls for it.
    pub fn missing(key: &str, hint: impl fmt::Display) -> Self {
        Self::new(key, format_args!("is missing; {hint}"))
    }

    /// The same error, for a view that was read from the value of `parent`.
    pub(crate) fn within(self, parent: &str) -> Self {
        Self::new(&format!("{parent}.{}", self.key), self.problem)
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
        Self { pointer, ..Self::must_be(&error.path().to_string(), &error.inner().expected) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.key, self.problem)
    }
}

impl std::error::Error for Error {}
