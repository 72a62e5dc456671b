//! A serde deserializer over a JSON value, which differs from `serde_json`'s own in three ways:
//!
//! - A field that is `null` is absent, so it takes its default.
//! - A section must be an object. Derived code would also accept an array.
//! - An error keeps what was expected and drops what was found, which may be a secret.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;
use std::fmt;

/// One value of the document.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a Value);

/// A value is not what its key takes.
#[derive(Debug)]
pub struct Mismatch {
    /// It completes the sentence "The key must be …".
    pub expected: String,
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(unsigned), _) => visitor.visit_u64(unsigned),
                (None, Some(signed)) => visitor.visit_i64(signed),
                (None, None) => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(Node))),
            Value::Object(entries) => visit_entries(entries.iter(), visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Object(entries) => visit_entries(entries.iter().filter(|(_, value)| !value.is_null()), visitor),
            _ => Err(de::Error::custom(&visitor as &dyn Expected)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.0.as_str().filter(|name| variants.contains(name)) {
            Some(name) => visitor.visit_enum(name.into_deserializer()),
            None => Err(de::Error::custom(format_args!("one of {}", variants.join(", ")))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.require(Value::is_boolean, "true or false")?.deserialize_any(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.require(Value::is_array, "a list")?.deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.require(Value::is_object, "an object")?.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct tuple tuple_struct identifier
    }
}

impl Node<'_> {
    fn require(self, has_type: fn(&Value) -> bool, expected: &str) -> Result<Self, Mismatch> {
        if has_type(self.0) { Ok(self) } else { Err(de::Error::custom(expected)) }
    }
}

fn visit_entries<'de, V: Visitor<'de>>(
    entries: impl Iterator<Item = (&'de String, &'de Value)>,
    visitor: V,
) -> Result<V::Value, Mismatch> {
    visitor.visit_map(MapDeserializer::new(entries.map(|(name, value)| (name.as_str(), Node(value)))))
}

impl<'de> IntoDeserializer<'de, Mismatch> for Node<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(expected: T) -> Self {
        Self { expected: expected.to_string() }
    }

    fn invalid_type(_found: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(expected)
    }

    fn invalid_value(_found: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(expected)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "expected {}", self.expected)
    }
}

impl std::error::Error for Mismatch {}
