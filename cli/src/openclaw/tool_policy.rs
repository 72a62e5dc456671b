//! Whether an OpenClaw tool policy lets the recommended tools through.

use mymem_messages as messages;
use serde_json::Value;

use super::config_file::list;

pub const RECOMMENDED: [&str; 3] = ["mymem_recall", "mymem_update", "mymem_doctor"];
/// The tools of OpenClaw's memory slot.
pub const OPENCLAWS: [&str; 2] = ["memory_search", "memory_get"];

/// The first of some tools that a `tools` object hides, and the cure.
pub fn first_blocked(policy: &Value, tools: &[&'static str]) -> Option<(&'static str, String)> {
    tools.iter().copied().find_map(|tool| {
        let cure = if let Some(entry) = list(policy, "deny").into_iter().find(|entry| covers(entry, tool)) {
            messages::fix_remove(entry, "deny")
        } else if !list(policy, "allow").is_empty() && !names(policy, "allow", tool) {
            messages::fix_add(tool, "allow")
        } else if policy["profile"] == "minimal" && !names(policy, "alsoAllow", tool) {
            messages::fix_add(tool, "alsoAllow")
        } else {
            return None;
        };
        Some((tool, cure))
    })
}

/// A sandbox admits only the plugin tools that it names.
pub fn sandbox_admits(policy: &Value) -> bool {
    RECOMMENDED.iter().all(|tool| names(policy, "allow", tool) || names(policy, "alsoAllow", tool))
}

fn names(policy: &Value, key: &str, tool: &str) -> bool {
    list(policy, key).into_iter().any(|entry| covers(entry, tool))
}

fn covers(entry: &str, tool: &str) -> bool {
    let entry = entry.trim().to_lowercase();
    ["mymem", "group:plugins"].contains(&entry.as_str())
        || (entry == "group:memory" && OPENCLAWS.contains(&tool))
        || matches_glob(&entry, tool)
}

fn matches_glob(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start).is_some_and(|rest| (0..=rest.len()).any(|skip| matches_glob(pattern, &rest[skip..])))
}
