//! One delimited, labelled list in the text that goes with a prompt.

use crate::model::Id;
use crate::text;

pub struct Block {
    name: &'static str,
    label: String,
    pub lines: Vec<String>,
    /// The memories that its lines give.
    pub ids: Vec<Id>,
}

impl Block {
    pub fn new(name: &'static str, label: &str) -> Self {
        Self { name, label: label.to_owned(), lines: Vec::new(), ids: Vec::new() }
    }

    pub fn push(&mut self, memory: Id, line: String) {
        self.ids.push(memory);
        self.lines.push(line);
    }

    /// Redacted and escaped. It is empty if there are no lines.
    pub fn written(&self) -> String {
        let Self { name, label, lines, .. } = self;
        let item = |line: &String| format!("- {}\n", mymem_escape::indent(&text::escape(&text::redact(line))));
        let items: String = lines.iter().map(item).collect();
        if items.is_empty() { items } else { format!("<mymem-{name}>\n{label}\n{items}</mymem-{name}>") }
    }
}

/// Characters that a block may still take.
pub struct Budget(pub usize);

impl Budget {
    /// Spends a text's length, if there is that much left.
    pub fn admits(&mut self, text: &str) -> bool {
        self.0.checked_sub(text.chars().count()).inspect(|left| self.0 = *left).is_some()
    }
}
