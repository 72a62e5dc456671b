//! From text to the token sequences that a BERT model takes.

use std::path::Path;

use kitoken::{Kitoken, Processing};

use super::cache::user_cache;
use super::vocabulary;
use crate::text::truncate;

/// No token is longer than this on average, so text beyond it would be cut anyway.
const CHARACTERS_PER_TOKEN: usize = 16;

pub struct Tokenizer {
    pieces: Kitoken,
    start: u32,
    separator: u32,
}

/// The tokens of one text, or of a pair.
pub struct Sequence {
    pub tokens: Vec<u32>,
    /// Where the second text of a pair begins; the length, for a single text.
    pub second_from: usize,
}

impl Tokenizer {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let unreadable = |error: &dyn std::fmt::Display| format!("cannot use its tokenizer.json: {error}");
        let mut definition = vocabulary::load(&folder.join("tokenizer.json"), &user_cache().join("mymem/tokenizers"))
            .map_err(|cause| unreadable(&cause))?;
        // Some files pad to a fixed length, and the encoder would take the padding for text.
        definition
            .config
            .processing
            .retain(|step| !matches!(step, Processing::Pad { .. } | Processing::Truncate { .. }));
        let special = |names: [&str; 2]| {
            let found =
                names.iter().find_map(|name| definition.specials.iter().find(|token| token.bytes == name.as_bytes()));
            found.map(|token| token.id).ok_or_else(|| unreadable(&format!("it has no {} token", names[0])))
        };
        let start = special(["[CLS]", "<s>"])?;
        let separator = special(["[SEP]", "</s>"])?;
        Ok(Self { pieces: Kitoken::from_definition(definition).map_err(|error| unreadable(&error))?, start, separator })
    }

    pub fn single(&self, text: &str, max_tokens: usize) -> Result<Sequence, String> {
        let mut tokens = vec![self.start];
        self.append(&mut tokens, text, max_tokens)?;
        Ok(Sequence { second_from: tokens.len(), tokens })
    }

    /// The first text gets at most a quarter of the room.
    pub fn pair(&self, first: &str, second: &str, max_tokens: usize) -> Result<Sequence, String> {
        let mut sequence = self.single(first, max_tokens / 4)?;
        self.append(&mut sequence.tokens, second, max_tokens)?;
        Ok(sequence)
    }

    fn append(&self, tokens: &mut Vec<u32>, text: &str, max_tokens: usize) -> Result<(), String> {
        let text = truncate(text.trim(), max_tokens * CHARACTERS_PER_TOKEN);
        let pieces = self.pieces.encode(text, false).map_err(|_| "its tokenizer cannot encode the text")?;
        tokens.extend(pieces.into_iter().take(max_tokens.saturating_sub(tokens.len() + 1)));
        tokens.push(self.separator);
        Ok(())
    }
}
