//! From text to the token sequences that a BERT model takes.

use std::path::Path;

use kitoken::{Configuration, Kitoken, Processing, SpecialTokenKind};

use super::cache::user_cache;
use super::unigram::Unigram;
use super::vocabulary::{self, Vocabulary};
use crate::text::truncate;

/// No token is longer than this on average, so text beyond it would be cut anyway.
const CHARACTERS_PER_TOKEN: usize = 16;

pub struct Tokenizer {
    pieces: Pieces,
    start: u32,
    separator: u32,
}

enum Pieces {
    /// kitoken's own encoder.
    General(Box<Kitoken>),
    /// kitoken normalises the text and splits it into words. The table cuts each word into pieces.
    Unigram { config: Box<Configuration>, table: Unigram, unknown: u32 },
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
        let Vocabulary { mut definition, unigram } =
            vocabulary::load(&folder.join("tokenizer.json"), &user_cache().join("mymem/tokenizers"))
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
        let unknown = definition.specials.iter().find(|token| token.kind == SpecialTokenKind::Unknown);
        let pieces = match unigram.zip(unknown.map(|token| token.id)) {
            Some((table, unknown)) => Pieces::Unigram { config: definition.config.into(), table, unknown },
            None => Pieces::General(Kitoken::from_definition(definition).map_err(|error| unreadable(&error))?.into()),
        };
        Ok(Self { pieces, start, separator })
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
        let pieces = self.pieces.encode(text)?;
        tokens.extend(pieces.into_iter().take(max_tokens.saturating_sub(tokens.len() + 1)));
        tokens.push(self.separator);
        Ok(())
    }
}

impl Pieces {
    fn encode(&self, text: &str) -> Result<Vec<u32>, String> {
        match self {
            Self::General(pieces) => {
                pieces.encode(text, false).map_err(|_| "its tokenizer cannot encode the text".into())
            }
            Self::Unigram { config, table, unknown } => {
                let mut text = text.into();
                config.normalize(&mut text, 0..usize::MAX);
                let words = config.split(&text).into_iter().map(|(start, end)| &text[start..end]);
                let mut tokens = words.flat_map(|word| table.encode(word, *unknown)).collect();
                config.process(&mut tokens);
                Ok(tokens)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::local::{Cache, DEFAULT_EMBEDDER, Hub};

    #[test]
    fn the_unigram_table_gives_the_tokens_of_kitoken() {
        if let Err(cause) = Hub::from_environment().pull(DEFAULT_EMBEDDER, &mut |_| {}) {
            return assert!(std::env::var_os("CI").is_none(), "{cause}");
        }
        let folder = Cache::from_environment().locate(DEFAULT_EMBEDDER).unwrap();
        let own = Tokenizer::load(&folder).unwrap().pieces;
        assert!(matches!(own, Pieces::Unigram { .. }));
        let general = Kitoken::from_tokenizers_slice(&std::fs::read(folder.join("tokenizer.json")).unwrap()).unwrap();
        let manual = [include_str!("../../../README.md"), include_str!("../../../README.zh-CN.md")];
        let odd = [
            "ＮＧＩＮＸ  café   naïve Ünï 🪴 plant",
            "a𓀀𓀁b \0\u{200b}\tc",
            "مرحبا नमस्ते こんにちは Привет",
            "aaaaaaaaaaaaa",
        ];
        for text in manual.iter().flat_map(|page| page.lines()).chain(odd) {
            assert_eq!(own.encode(text).unwrap(), general.encode(text, false).unwrap(), "{text}");
        }
    }
}
