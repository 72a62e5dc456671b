//! SentencePiece's unigram model: the Viterbi algorithm finds the likeliest way to cut a word into pieces.
//!
//! The pieces are kept in a finite-state transducer (FST), which is used as it lies in a file. A hash table of a
//! multilingual model's 250,000 pieces would take each new process a tenth of a second to build.

use fst::raw::{Fst, Output};
use kitoken::{Definition, Fallback, Model, SpecialTokenKind};

/// The cost of a character that no piece covers. Any other way to cut a word is cheaper.
const UNKNOWN_COST: f64 = 1e6;

pub struct Unigram {
    /// From each piece to its token.
    tokens: Fst<Vec<u8>>,
    /// The log probability of each token.
    scores: Vec<f32>,
}

/// The last piece of the best way to cut a word's start.
#[derive(Clone, Copy)]
struct Cut {
    start: usize,
    token: u32,
    total_cost: f64,
}

impl Unigram {
    /// Takes the pieces out of a definition. None if it is of another model, or has added tokens or a byte fallback.
    pub fn take_from(definition: &mut Definition) -> Option<Self> {
        let has_kind = |kind| definition.specials.iter().any(|token| token.kind == kind);
        let is_plain = definition.config.fallback.first() == Some(&Fallback::Unknown)
            && has_kind(SpecialTokenKind::Unknown)
            && !has_kind(SpecialTokenKind::Priority);
        let (true, Model::Unigram { vocab, scores }) = (is_plain, &mut definition.model) else { return None };
        let mut by_token = vec![0.0; vocab.iter().map(|piece| piece.id).max()? as usize + 1];
        for (piece, score) in vocab.iter().zip(scores.iter()) {
            by_token[piece.id as usize] = *score;
        }
        let mut pieces: Vec<_> = vocab.iter().map(|piece| (&piece.bytes, u64::from(piece.id))).collect();
        pieces.sort_unstable();
        let table = Self { tokens: Fst::from_iter_map(pieces).ok()?, scores: by_token };
        (*vocab, *scores) = Default::default();
        Some(table)
    }

    /// The number of scores, the scores, and the FST.
    pub fn to_bytes(&self) -> Vec<u8> {
        let count = (self.scores.len() as u32).to_le_bytes();
        let scores = self.scores.iter().flat_map(|score| score.to_le_bytes());
        count.into_iter().chain(scores).chain(self.tokens.as_bytes().iter().copied()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk()?;
        let (scores, tokens) = rest.split_at_checked(u32::from_le_bytes(*count) as usize * size_of::<f32>())?;
        let scores = scores.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Some(Self { tokens: Fst::new(tokens.to_vec()).ok()?, scores })
    }

    pub fn encode(&self, word: &str, unknown: u32) -> Vec<u32> {
        let mut best: Vec<Option<Cut>> = vec![None; word.len() + 1];
        for (start, character) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |cut| cut.total_cost);
            let mut offer = |length: usize, token, cost: f64| {
                let cut = Cut { start, token, total_cost: so_far + cost };
                let known = &mut best[start + length];
                if known.is_none_or(|known| cut.total_cost < known.total_cost) {
                    *known = Some(cut);
                }
            };
            offer(character.len_utf8(), unknown, UNKNOWN_COST);
            self.each_prefix(&word[start..], |length, token| {
                offer(length, token, -f64::from(self.scores[token as usize]));
            });
        }
        let cuts = std::iter::successors(best[word.len()], |cut| best[cut.start]);
        let mut tokens: Vec<u32> = cuts.map(|cut| cut.token).collect();
        tokens.reverse();
        tokens
    }

    /// Gives the length and the token of each piece that a text starts with.
    fn each_prefix(&self, text: &str, mut visit: impl FnMut(usize, u32)) {
        let mut node = self.tokens.root();
        let mut output = Output::zero();
        for (index, byte) in text.bytes().enumerate() {
            let Some(transition) = node.find_input(byte).map(|found| node.transition(found)) else { return };
            output = output.cat(transition.out);
            node = self.tokens.node(transition.addr);
            if node.is_final() {
                visit(index + 1, output.cat(node.final_output()).value() as u32);
            }
        }
    }
}
