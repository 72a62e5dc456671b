//! An export's current memories as Markdown, for people to read.

use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Write;

const CATEGORIES: [&str; 6] = ["profile", "preferences", "entities", "events", "cases", "patterns"];

/// By scope and audience, then by category: each memory's time, and its item.
#[derive(Default)]
pub struct Markdown(BTreeMap<String, [Vec<(String, String)>; CATEGORIES.len()]>);

impl Markdown {
    /// Takes in one line of an export, and says whether it is a current memory.
    pub fn add(&mut self, line: &str) -> bool {
        let memory: Value = serde_json::from_str(line).unwrap_or_default();
        let text = |key: &str| memory[key].as_str().unwrap_or_default();
        let is_current = ["supersededBy", "forgottenAt", "archived"].iter().all(|key| memory[key].is_null());
        let category = CATEGORIES.iter().position(|name| *name == text("category"));
        let Some(category) = category.filter(|_| text("type") == "memory" && is_current) else { return false };
        let place = match text("audience") {
            "owner" => text("scope").to_owned(),
            audience => format!("{}, with {audience}", text("scope")),
        };
        let day = |key: &str| text(key).get(..10).unwrap_or_default();
        let until = if day("validUntil").is_empty() { String::new() } else { format!(", until {}", day("validUntil")) };
        let lines: Vec<_> = text("text").lines().map(str::trim).filter(|line| !line.is_empty()).map(escape).collect();
        let item = format!("- {} ({}{until})", lines.join("\\\n  "), day("at"));
        self.0.entry(place).or_default()[category].push((text("at").to_owned(), item));
        true
    }

    pub fn write(self, writer: &mut impl Write) -> std::io::Result<()> {
        writeln!(writer, "# Memories")?;
        for (place, categories) in self.0 {
            writeln!(writer, "\n## {}", escape(&place))?;
            for (name, mut items) in CATEGORIES.into_iter().zip(categories).filter(|(_, items)| !items.is_empty()) {
                items.sort_by(|left, right| left.0.cmp(&right.0));
                writeln!(writer, "\n### {}{}\n", name[..1].to_uppercase(), &name[1..])?;
                items.iter().try_for_each(|(_, item)| writeln!(writer, "{item}"))?;
            }
        }
        Ok(())
    }
}

/// One line, which then shows as it is written.
fn escape(line: &str) -> String {
    let line = mymem_escape::for_person(line);
    let opening = line.find(|character: char| !character.is_ascii_digit());
    let escaped = line.char_indices().flat_map(|(at, character)| {
        let is_markup = "\\`*_[]<>&~|".contains(character) || (Some(at) == opening && "#-+=.)".contains(character));
        is_markup.then_some('\\').into_iter().chain([if character.is_control() { ' ' } else { character }])
    });
    escaped.collect()
}
