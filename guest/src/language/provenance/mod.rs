//! Splits a user's message into the person's own words and what was brought in.
//!
//! Own words are typed or spoken. Brought-in text is pasted, attached, forwarded, quoted, selected in an editor, or
//! imagined. Only own words may give a fact about the person, or a standing instruction.

mod blocks;
mod cues;
mod structure;
#[cfg(test)]
mod tests;
mod wrappers;

#[derive(Debug, Default, PartialEq)]
pub struct Split {
    pub own: String,
    pub brought_in: String,
}

/// The message must have been through [`super::clean`].
pub fn split_by_provenance(message: &str) -> Split {
    let marked = wrappers::split(message);
    let has_attachment = !marked.brought_in.trim().is_empty();
    let unmarked = structure::split(marked.own.trim(), has_attachment);
    Split {
        own: unmarked.own.trim().to_owned(),
        brought_in: (marked.brought_in + &unmarked.brought_in).trim().to_owned(),
    }
}

impl Split {
    fn push_own(&mut self, line: &str) {
        self.own.extend([line, "\n"]);
    }

    fn push_brought_in(&mut self, line: &str) {
        self.brought_in.extend([line, "\n"]);
    }
}
