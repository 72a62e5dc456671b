//! Scores quantised to 8 bits, so that the highest can be selected by a binary search on the value, without sorting.

use super::kernels::at_least;

/// A cosine: 1 for -1, up to 255 for 1 or more. 0 marks a slot with no vector.
pub type QuantizedScore = u8;
pub type QuantizedScores = [[QuantizedScore; 64]];

/// What a cosine of 1 adds to that of 0.
pub const SCALE: f32 = 127.0 * 127.0 / 128.0;
pub const OF_ZERO: QuantizedScore = 128;

pub fn quantize_score(cosine: f32) -> QuantizedScore {
    ((cosine * SCALE + f32::from(OF_ZERO)) as QuantizedScore).max(1)
}

/// The highest score that so many reach, or 0.
pub fn reached_by(scores: &QuantizedScores, count: usize) -> QuantizedScore {
    let reaching = |least| scores.iter().map(|word| at_least(word, least).count_ones() as usize).sum::<usize>();
    (0..8).rev().fold(0, |known, bit| known | QuantizedScore::from(reaching(known | 1 << bit) >= count) << bit)
}

/// Visits the positions of the scores from `least` to `most`, in order.
#[inline(always)]
pub fn each_within(
    scores: &QuantizedScores,
    least: QuantizedScore,
    most: QuantizedScore,
    mut visit: impl FnMut(usize),
) {
    for (index, word) in scores.iter().enumerate() {
        let mut set = at_least(word, least) & !most.checked_add(1).map_or(0, |above| at_least(word, above));
        while set != 0 {
            visit(64 * index + set.trailing_zeros() as usize);
            set &= set - 1;
        }
    }
}
