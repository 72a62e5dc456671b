//! Converts between JSON and the component's values, guided by its WIT types.
//!
//! So the WIT is the only definition of each request, and a new export needs no code in the host.
//! Fields are `camelCase` in JSON, and a list of name/value pairs is an object.

use serde_json::{Map, Value};
use std::collections::BTreeMap;
use wasmtime::component::types::{Enum, Record};
use wasmtime::component::{Type, Val};

/// Absent values are `null`, except that a result without its full text has no such key.
const LEFT_OUT_WHEN_ABSENT: &str = "content";

/// What to do with a field that the type does not have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Refuse it: a person or a model has mistyped.
    Strict,
    /// Ignore it: a runtime sends more than is needed.
    Lenient,
}

pub struct Reader<'a> {
    pub strictness: Strictness,
    pub renamed: &'a BTreeMap<String, BTreeMap<String, String>>,
}

impl Reader<'_> {
    /// Accepts the harmless forms that models write, such as `"5"` for 5 and `"[\"a\"]"` for a list.
    pub fn read(&self, kind: &Type, json: &Value, name: &str) -> Result<Val, String> {
        let wrong = |expected: &str| mismatch(name, expected, json);
        match (kind, json) {
            (Type::Option(option), _) => self.option(&option.ty(), json, name),
            (Type::String, Value::String(text)) => Ok(Val::String(text.clone())),
            (Type::String, Value::Number(number)) => Ok(Val::String(number.to_string())),
            (Type::String, _) => Err(wrong("text")),
            (Type::Bool, _) => boolean(json).map(Val::Bool).ok_or_else(|| wrong("true or false")),
            (Type::U32, _) => {
                let count = whole_number(json).and_then(|whole| whole.try_into().ok());
                count.map(Val::U32).ok_or_else(|| wrong("a whole number, 0 or more"))
            }
            (Type::S64, _) => whole_number(json).map(Val::S64).ok_or_else(|| wrong("a whole number")),
            (Type::Float64, _) => number(json).map(Val::Float64).ok_or_else(|| wrong("a number")),
            (Type::Enum(cases), _) => self.case(cases, json, name),
            (Type::List(list), _) => self.list(&list.ty(), json, name).map(Val::List),
            (Type::Record(record), Value::Object(object)) => self.record(record, object, name),
            (Type::Record(record), Value::Null) if name.is_empty() => self.record(record, &Map::new(), name),
            (Type::Record(_), _) => Err(wrong("an object")),
            (other, _) => Err(format!("{name} has the type {other:?}, which this host cannot pass")),
        }
    }

    /// An empty text counts as absent, unless a text is what is wanted.
    fn option(&self, kind: &Type, json: &Value, name: &str) -> Result<Val, String> {
        if json.is_null() || (json == "" && *kind != Type::String) {
            return Ok(Val::Option(None));
        }
        Ok(Val::Option(Some(Box::new(self.read(kind, json, name)?))))
    }

    fn list(&self, kind: &Type, json: &Value, name: &str) -> Result<Vec<Val>, String> {
        match json {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| self.read(kind, item, &format!("{name}[{index}]")))
                .collect(),
            Value::String(text) if *kind == Type::String => {
                let split = || text.split([',', '，']).map(str::to_owned).collect();
                let items: Vec<String> = serde_json::from_str(text).unwrap_or_else(|_| split());
                Ok(items.into_iter().map(Val::String).collect())
            }
            _ => Err(mismatch(name, "a list", json)),
        }
    }

    /// The error has advice if the value is an old name.
    fn case(&self, cases: &Enum, json: &Value, name: &str) -> Result<Val, String> {
        let given = json.as_str().unwrap_or_default().trim().to_lowercase();
        if cases.names().any(|case| case == given) {
            return Ok(Val::Enum(given));
        }
        let renamed = self.renamed.get(name).and_then(|renamed| renamed.get(&given));
        let advice = renamed.map(|right| format!(". That is an old name: use {right}")).unwrap_or_default();
        let expected = format!("one of {}", cases.names().collect::<Vec<_>>().join(", "));
        Err(mismatch(name, &expected, json) + &advice)
    }

    fn record(&self, record: &Record, object: &Map<String, Value>, name: &str) -> Result<Val, String> {
        let keys: Vec<String> = record.fields().map(|field| camel_case(field.name.to_owned())).collect();
        if let Some(unknown) = object.keys().find(|key| self.strictness == Strictness::Strict && !keys.contains(key)) {
            return Err(format!(
                "there is no argument {}; there are {}",
                excerpt(&unknown.as_str().into()),
                keys.join(", ")
            ));
        }
        let field = |(field, key): (wasmtime::component::types::Field, &String)| {
            let path = if name.is_empty() { key.clone() } else { format!("{name}.{key}") };
            Ok((field.name.to_owned(), self.read(&field.ty, object.get(key).unwrap_or(&Value::Null), &path)?))
        };
        record.fields().zip(&keys).map(field).collect::<Result<_, _>>().map(Val::Record)
    }
}

fn boolean(json: &Value) -> Option<bool> {
    json.as_bool().or_else(|| json.as_str()?.to_lowercase().parse().ok())
}

fn number(json: &Value) -> Option<f64> {
    json.as_f64().or_else(|| json.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn whole_number(json: &Value) -> Option<i64> {
    number(json).filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

/// Says that a value is not what its type calls for. The top-level value has an empty name.
fn mismatch(name: &str, expected: &str, json: &Value) -> String {
    if json.is_null() {
        return format!("{name} is required");
    }
    let name = if name.is_empty() { "the arguments" } else { name };
    format!("{name} must be {expected}, not {}", excerpt(json))
}

fn excerpt(json: &Value) -> String {
    let text = json.to_string();
    text.char_indices().nth(60).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn to_json(value: Val) -> Value {
    match value {
        Val::Bool(value) => value.into(),
        Val::U32(value) => value.into(),
        Val::U64(value) => value.into(),
        Val::S64(value) => value.into(),
        Val::Float64(value) if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).into(),
        Val::Float64(value) => value.into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::Option(Some(value)) => to_json(*value),
        Val::List(items) if matches!(items.first(), Some(Val::Tuple(_))) => {
            object(items.len(), items.into_iter().filter_map(pair))
        }
        Val::List(items) => items.into_iter().map(to_json).collect(),
        Val::Record(mut fields) => {
            fields.retain(|(name, value)| name != LEFT_OUT_WHEN_ABSENT || *value != Val::Option(None));
            object(fields.len(), fields.into_iter().map(|(name, value)| (camel_case(name), to_json(value))))
        }
        _ => Value::Null,
    }
}

fn object(length: usize, fields: impl Iterator<Item = (String, Value)>) -> Value {
    let mut object = Map::with_capacity(length);
    object.extend(fields);
    Value::Object(object)
}

/// For a WIT name, which is ASCII. It reuses the string, since a reply has hundreds.
fn camel_case(mut name: String) -> String {
    while let Some(dash) = name.find('-') {
        name.remove(dash);
        name.get_mut(dash..=dash).into_iter().for_each(str::make_ascii_uppercase);
    }
    name
}

fn pair(item: Val) -> Option<(String, Value)> {
    let Val::Tuple(parts) = item else { return None };
    let [Val::String(name), value] = <[Val; 2]>::try_from(parts).ok()? else { return None };
    Some((name, to_json(value)))
}
