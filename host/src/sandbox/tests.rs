//! The manifest is enforced, and agrees with the component.

use super::*;
use crate::manifest::MANIFEST;
use heck::ToLowerCamelCase;
use serde_json::json;
use wasmtime::component::Type;

fn sandbox(folder: &tempfile::TempDir, change: impl FnOnce(&mut Manifest)) -> Result<Sandbox> {
    sandbox_of(Build::Embedded, folder, change)
}

fn sandbox_of(build: Build, folder: &tempfile::TempDir, change: impl FnOnce(&mut Manifest)) -> Result<Sandbox> {
    let (mut manifest, path) = (MANIFEST.clone(), folder.path().join("memory.db"));
    change(&mut manifest);
    Sandbox::new(Box::leak(Box::new(manifest)), build, Location::sqlite(path))
}

fn call(sandbox: &mut Sandbox, export: &str, request: Value) -> Result<Value> {
    let caller = json!({"agent": "main", "owner": true, "chat": "direct"});
    match sandbox.call(export, &[&caller, &request], Strictness::Strict, &mut Call::new(Default::default()))? {
        Outcome::Done(result) => Ok(result),
        _ => panic!("{export} did not finish"),
    }
}

#[test]
fn every_tool_schema_matches_its_wit_type() {
    let folder = tempfile::tempdir().unwrap();
    let mut sandbox = sandbox(&folder, |_| {}).unwrap();
    sandbox.start().unwrap();
    let (store, instance) = sandbox.running.as_mut().unwrap();
    for method in MANIFEST.methods() {
        let function = find(store, instance, &MANIFEST.interface, &method.export).unwrap();
        let Some(properties) = method.input_schema["properties"].as_object() else { continue };
        let request = function.ty(&*store).params().nth(1).unwrap().1;
        assert_eq!(request.unwrap_record().fields().len(), properties.len(), "{}", method.name);
        for field in request.unwrap_record().fields() {
            let key = field.name.to_lower_camel_case();
            let (schema, place) = (&properties[&key], format!("{}.{key}", method.name));
            let is_required = method.input_schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
            assert_eq!(is_required, !matches!(field.ty, Type::Option(_) | Type::List(_)), "{place}");
            let (kind, cases) = match if let Type::Option(option) = &field.ty { option.ty() } else { field.ty } {
                Type::Enum(cases) => ("string", cases.names().collect()),
                Type::String => ("string", Value::Null),
                Type::Bool => ("boolean", Value::Null),
                Type::U32 => ("integer", Value::Null),
                Type::Float64 => ("number", Value::Null),
                _ => ("array", Value::Null),
            };
            assert_eq!((&schema["type"], &schema["enum"]), (&json!(kind), &cases), "{place}");
        }
    }
}

#[test]
fn the_component_does_not_load_when_a_capability_is_withheld() {
    let folder = tempfile::tempdir().unwrap();
    for withheld in &MANIFEST.capabilities {
        let failure = sandbox(&folder, |manifest| manifest.capabilities.retain(|name| name != withheld)).err().unwrap();
        assert!(failure.message.contains(&format!("mymem:memory/{withheld}")), "{failure}");
    }
}

/// `tests/product/sandbox.rs` has the other misbehaving components. These two would take it a minute.
#[test]
fn an_endless_loop_is_stopped_in_a_call_and_while_starting() {
    let folder = tempfile::tempdir().unwrap();
    let mut sound = sandbox(&folder, |_| {}).unwrap();
    call(&mut sound, "mymem-store", json!({"text": "Paint is teal"})).unwrap();
    let source = include_str!("../../../tests/product/misbehaving.wat");
    for (place, source) in [
        ("mymem-stats", source.replace(";; MISDEED", "(loop $again (br $again))")),
        ("start", source.replace(";; FIELDS", "(func $spin (loop $again (br $again))) (start $spin)")),
    ] {
        let build = Build::File("loop.wasm".into(), wat::parse_str(source).unwrap());
        let mut looping = sandbox_of(build, &folder, |manifest| manifest.limits.call_ms = 500).unwrap();
        let failure = call(&mut looping, "mymem-stats", json!({})).unwrap_err();
        assert!(failure.message.contains(&format!("stopped in {place}: it ran past its limit of 500 ms")), "{failure}");
    }
    assert_eq!(call(&mut sound, "mymem-stats", json!({})).unwrap()["total"], 1);
}

#[test]
fn a_trap_costs_one_call_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut sandbox = sandbox(&folder, |manifest| manifest.limits.memory_bytes = 8 << 20).unwrap();
    call(&mut sandbox, "mymem-store", json!({"text": "Paint is teal"})).unwrap();
    let failure = call(&mut sandbox, "mymem-store", json!({"text": "x".repeat(9 << 20)})).unwrap_err();
    assert!(failure.message.contains("limit of 8 MiB"), "{failure}");
    let found = call(&mut sandbox, "mymem-recall", json!({"query": "paint"})).unwrap();
    assert_eq!(found["memories"][0]["summary"], "Paint is teal");
}
