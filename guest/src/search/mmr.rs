//! Maximal marginal relevance: a result that repeats a better one gives way to one that adds something.

use super::pipeline::Search;
use crate::index::Doc;
use crate::model::Memory;
use crate::text::{self, Term};
use std::cell::OnceCell;

const READ_CHARS: usize = 400;
/// Texts that share less than this say different things, as "the north kiln…" and "the south kiln…" do.
const SAME_FROM: f32 = 0.75;
/// In a text of fewer terms, the function words could outnumber them.
const MIN_OUTLINED: u32 = 6;

/// For memories in order of merit, how nearly each repeats an earlier one, from 0 to 1.
pub fn repetitions(search: &Search, memories: &[(Doc, &Memory)]) -> Vec<f32> {
    let sets: Vec<OnceCell<Vec<Term>>> = vec![OnceCell::new(); memories.len()];
    let set = |index: usize| {
        sets[index].get_or_init(|| {
            let mut terms = text::terms(&text::shorten(&memories[index].1.text, READ_CHARS));
            terms.sort_unstable();
            terms.dedup();
            terms
        })
    };
    let outlines: Vec<Outline> = memories.iter().map(|(doc, memory)| Outline::of(search, *doc, &memory.text)).collect();
    let repetition = |index: usize| {
        let earlier = (0..index).filter(|earlier| outlines[*earlier].may_repeat(&outlines[index]));
        let likest = earlier.map(|earlier| jaccard(set(index), set(earlier))).fold(SAME_FROM, f32::max);
        (likest - SAME_FROM) / (1.0 - SAME_FROM)
    };
    (0..memories.len()).map(repetition).collect()
}

/// A signature of hashed word prefixes. It tells most texts apart, at far less cost than finding their terms.
struct Outline {
    length: u32,
    held: u64,
    /// A bit for the first three letters of each word. All are set for a text that this would misjudge.
    starts: [u64; 4],
}

impl Outline {
    fn of(search: &Search, doc: Doc, text: &str) -> Self {
        let length = search.corpus.row(doc).length;
        let mut starts = [u64::MAX; 4];
        if length >= MIN_OUTLINED && text.len() <= READ_CHARS && text.is_ascii() {
            starts = [0; 4];
            let mut last = 0u32;
            let mut letters = 0;
            for byte in text.bytes() {
                last = last << 8 | u32::from(byte | 0x20);
                letters = (letters + 1) * u32::from(byte.is_ascii_alphanumeric());
                let bit = (last << 8).wrapping_mul(0x9e37_79b1) >> 24;
                starts[bit as usize / 64] |= u64::from(letters == 3) << (bit % 64);
            }
        }
        Self { length, held: search.keywords.held(doc), starts }
    }

    fn may_repeat(&self, other: &Self) -> bool {
        let count = |words: [u64; 4]| words.iter().map(|word| word.count_ones()).sum::<u32>();
        let shared = count(std::array::from_fn(|word| self.starts[word] & other.starts[word]));
        self.length.min(other.length) as f32 >= SAME_FROM * self.length.max(other.length) as f32
            && self.held == other.held
            && 2 * shared >= count(self.starts).min(count(other.starts))
    }
}

fn jaccard(left: &[Term], right: &[Term]) -> f32 {
    let shared = left.iter().filter(|term| right.binary_search(term).is_ok()).count();
    shared as f32 / (left.len() + right.len() - shared).max(1) as f32
}
