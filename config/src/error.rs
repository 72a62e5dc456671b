//! The one way to report a wrong value.

use crate::deserializer::Mismatch;
use mymem_messages as messages;
use serde_json::Value;
use serde_path_to_error::Segment;
use std::fmt;

/// A key whose value is wrong. It does not hold the value, which may be a secret in the wrong place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The dotted path, such as `retrieval.deadlineMs`.
    pub key: String,
    problem: Problem,
    /// The same path as a JSON Pointer, since a name that the user chose may hold a dot.
    pointer: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Problem {
    /// What the value must be, such as "true or false".
    Expected(String),
    /// The rest of a sentence that starts with the key.
    Other(String),
}

impl Error {
    /// For a rule that a section's types cannot state. `problem` continues a sentence that starts with the key.
    pub fn new(key: &str, problem: impl fmt::Display) -> Self {
        Self::at(key, Problem::Other(problem.to_string()))
    }

    /// The key's value is not what it must be, such as "a URL".
    pub fn must_be(key: &str, expected: impl fmt::Display) -> Self {
        Self::at(key, Problem::Expected(expected.to_string()))
    }

    /// The key is absent, though another key calls for it.
    pub fn missing(key: &str, hint: impl fmt::Display) -> Self {
        Self::new(key, format_args!("is missing; {hint}"))
    }

    /// The whole sentence for a user, which says that it is about the config.
    pub fn message(&self) -> String {
        match &self.problem {
            Problem::Expected(expected) => messages::wrong_config_value(&self.key, expected),
            Problem::Other(_) => format!("config key {self}"),
        }
    }

    /// The same error, which also shows the wrong value. Use it only with a document that holds no secrets.
    pub fn quoting(mut self, document: &Value) -> Self {
        if let (Problem::Expected(expected), Some(value)) = (&mut self.problem, document.pointer(&self.pointer)) {
            expected.push_str(&format!(", not {value}"));
        }
        self
    }

    /// The same error, for a view that was read from the value of `parent`.
    pub(crate) fn within(self, parent: &str) -> Self {
        Self::at(&format!("{parent}.{}", self.key), self.problem)
    }

    fn at(key: &str, problem: Problem) -> Self {
        Self { key: key.to_owned(), problem, pointer: format!("/{}", key.replace('.', "/")) }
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
        match &self.problem {
            Problem::Expected(expected) => write!(formatter, "{} must be {expected}", self.key),
            Problem::Other(problem) => write!(formatter, "{} {problem}", self.key),
        }
    }
}

impl std::error::Error for Error {}
