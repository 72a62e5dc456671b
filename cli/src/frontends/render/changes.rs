//! The results of finding many memories, of changing them, and of the audit trail, as text.

use super::{Renderer, items};
use serde_json::Value;

impl Renderer {
    pub(super) fn found(&self, result: &Value) -> Vec<String> {
        let cards: Value = items(&result["memories"]).map(|found| found["memory"].clone()).collect();
        let mut lines = self.memories(&cards, "No memory matches.");
        let shown = items(&cards).count();
        lines.extend((result["total"] != shown).then(|| format!("Showing {shown} of {}.", result["total"])));
        lines
    }

    /// It follows a verb.
    pub(super) fn changed(&self, result: &Value) -> Vec<String> {
        let count = items(&result["memories"]).count();
        let undo = result["change"].as_str().map(|change| format!(" `mymem undo {change}` takes that back."));
        let first = format!("{count} {}.{}", if count == 1 { "memory" } else { "memories" }, undo.unwrap_or_default());
        let unreached = items(&result["unreached"]).map(|place| format!("Not reached: {}", self.escaped(place)));
        [first].into_iter().chain(unreached).collect()
    }

    pub(super) fn logged(&self, change: &Value) -> String {
        let [at, id, action, summary, by, via, reverts] =
            ["at", "change", "action", "summary", "by", "via", "reverts"].map(|key| self.escaped(&change[key]));
        let what = match change["count"].as_u64() {
            Some(1) if action != "imported" => format!("{} {summary:.60}", self.escaped(&change["id"])),
            Some(1) => "1 memory".into(),
            count => format!("{} memories", count.unwrap_or_default()),
        };
        let remarks = [
            Some(format!("by {}", if by.is_empty() { "upkeep" } else { &by })),
            (!via.is_empty()).then_some(via),
            (!reverts.is_empty()).then(|| format!("undoes {reverts}")),
            (change["isUndone"] == true).then(|| "undone".into()),
        ];
        format!(
            "{at:.19}Z  {id}  {action:<11}{what}  ({})",
            remarks.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    }
}
