//! A .mmr handoff, whose items become memories.

use super::Source;
use serde_json::{Value, json};

pub fn unpack(handoff: &Value, source: &mut Source) -> Result<(), String> {
    let items = |section: &str| handoff[section].as_array().into_iter().flatten().filter_map(Value::as_str);
    for (section, label) in [("insights", ""), ("state", ""), ("openLoops", "Open: ")] {
        for item in items(section) {
            let text = format!("{label}{item}");
            source
                .push(&json!({"text": text, "at": handoff["time"], "session": handoff["name"], "tags": ["handoff"]}))?;
        }
    }
    source.skip("code blocks, which `mymem mmr read --resume` hands over", items("code").count());
    if handoff["integrity"] != "verified" {
        source.warnings.push("its checksum does not vouch for it".into());
    }
    Ok(())
}
