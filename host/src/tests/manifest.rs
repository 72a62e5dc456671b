//! The manifest is enforced, and agrees with the component.

use crate::manifest::{MANIFEST, Manifest};
use crate::*;
use heck::ToLowerCamelCase;
use serde_json::{Value, json};
use wasmtime::component::Type;

fn changed_manifest(change: impl FnOnce(&mut Manifest)) -> &'static Manifest {
    let mut manifest = MANIFEST.clone();
    change(&mut manifest);
    Box::leak(Box::new(manifest))
}

fn component(change: impl FnOnce(&mut Manifest)) -> Result<Component> {
    Component::compile_with(mymem_component::BYTES, Some(mymem_component::HASH), changed_manifest(change))
}

fn call(memory: &Memory<InMemoryStore>, export: &str, request: Value) -> Result<Value> {
    let caller = json!({"agent": "main", "owner": true, "chat": "direct"});
    Ok(memory.call_json(export, vec![caller, request])?.value)
}

#[test]
fn every_tool_schema_matches_its_wit_type() {
    let component = component(|_| {}).unwrap();
    let mut linker = wasmtime::component::Linker::new(component.compiled.engine());
    HostState::link(&mut linker, &MANIFEST).unwrap();
    let template = linker.instantiate_pre(&component.compiled).unwrap();
    let mut instance = instance::Instance::start(&template, &MANIFEST, InMemoryStore::default()).unwrap();
    for method in MANIFEST.methods() {
        let function = instance.function(&method.export).unwrap();
        let Some(properties) = method.input_schema["properties"].as_object() else { continue };
        let request = function.ty(&instance.store).params().nth(1).unwrap().1;
        assert_eq!(request.unwrap_record().fields().len(), properties.len(), "{}", method.name);
        for field in request.unwrap_record().fields() {
            let key = field.name.to_lower_camel_case();
            let schema = &properties[&key];
            let place = format!("{}.{key}", method.name);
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
    for withheld in &MANIFEST.capabilities {
        let failure = component(|manifest| manifest.capabilities.retain(|name| name != withheld)).err().unwrap();
        assert!(failure.to_string().contains(&format!("mymem:memory/{withheld}")), "{failure}");
    }
}

/// `tests/product/sandbox.rs` has the other misbehaving components. These two would take it a minute.
#[test]
fn an_endless_loop_is_stopped_in_a_call_and_while_starting() {
    let store = InMemoryStore::default();
    let sound = Memory::new(&component(|_| {}).unwrap(), store.clone()).unwrap();
    call(&sound, "mymem-store", json!({"text": "Paint is teal"})).unwrap();
    let source = include_str!("../../../tests/product/misbehaving.wat");
    for (place, source) in [
        ("mymem-stats", source.replace(";; MISDEED", "(loop $again (br $again))")),
        ("start", source.replace(";; FIELDS", "(func $spin (loop $again (br $again))) (start $spin)")),
    ] {
        let manifest = changed_manifest(|manifest| manifest.limits.call_ms = 500);
        let component = Component::compile_with(&wat::parse_str(source).unwrap(), None, manifest).unwrap();
        let looping = Memory::new(&component, store.clone()).unwrap();
        let failure = call(&looping, "mymem-stats", json!({})).unwrap_err();
        assert!(
            failure.to_string().contains(&format!("stopped in {place}: it ran past its limit of 500 ms")),
            "{failure}"
        );
    }
    assert_eq!(call(&sound, "mymem-stats", json!({})).unwrap()["total"], 1);
}

#[test]
fn a_trap_costs_one_call_and_loses_nothing() {
    let component = component(|manifest| manifest.limits.memory_bytes = 24 << 20).unwrap();
    let memory = Memory::new(&component, InMemoryStore::default()).unwrap();
    call(&memory, "mymem-store", json!({"text": "Paint is teal"})).unwrap();
    let failure = call(&memory, "mymem-store", json!({"text": "x".repeat(25 << 20)})).unwrap_err();
    assert!(failure.to_string().contains("limit of 24 MiB"), "{failure}");
    let found = call(&memory, "mymem-recall", json!({"query": "paint"})).unwrap();
    assert_eq!(found["memories"][0]["summary"], "Paint is teal");
}
