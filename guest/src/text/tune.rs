//! TEMPORARY
thread_local! { static T: std::cell::RefCell<std::collections::BTreeMap<String, f32>> = Default::default(); }
pub fn set(v: &serde_json::Value) {
    T.set(serde_json::from_value(v.clone()).unwrap_or_default())
}
pub fn t(name: &str, default: f32) -> f32 {
    T.with_borrow(|m| m.get(name).copied().unwrap_or(default))
}
