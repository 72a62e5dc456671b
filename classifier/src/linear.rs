//! A linear model over hashed features, read in place from the bytes that `regression.py` writes.

/// What one step of a stored weight is worth. `regression.py` has the same figure.
const WEIGHT_STEP: f32 = 0.25;
const HASH_BYTES: usize = 4;
const GUESSES: usize = 3;

/// A record for each feature, sorted by it: four bytes of its hash, and then a signed byte for each output.
/// The first record is the bias, which every text has.
pub struct Weights<const OUTPUTS: usize>(pub &'static [u8]);

impl<const OUTPUTS: usize> Weights<OUTPUTS> {
    const RECORD_BYTES: usize = HASH_BYTES + OUTPUTS;

    /// The feature vector has unit length, so a long text is no surer than a short one.
    pub fn logits(&self, features: &[u32]) -> [f32; OUTPUTS] {
        self.sums(features, (features.len() as f32).sqrt().recip())
    }

    /// The bias, plus the weights of some features that each have the same value.
    pub fn sums(&self, features: &[u32], value: f32) -> [f32; OUTPUTS] {
        let known = features.iter().filter_map(|feature| self.find(*feature));
        let mut sums = [0.0; OUTPUTS];
        for (record, value) in known.map(|record| (record, value)).chain([(self.record(0), 1.0)]) {
            for (sum, weight) in sums.iter_mut().zip(&record[HASH_BYTES..]) {
                *sum += value * WEIGHT_STEP * f32::from(weight.cast_signed());
            }
        }
        sums
    }

    fn record(&self, index: usize) -> &'static [u8] {
        &self.0[index * Self::RECORD_BYTES..][..Self::RECORD_BYTES]
    }

    /// Interpolation search. Hashes are evenly spread, so three guesses land within a few records of the right one.
    fn find(&self, feature: u32) -> Option<&'static [u8]> {
        let hash_at = |index| self.record(index).first_chunk().copied().map_or(0, u32::from_le_bytes);
        let last = self.0.len() / Self::RECORD_BYTES - 1;
        let mut index = 0;
        for _ in 0..GUESSES {
            let distance = i64::from(feature) - i64::from(hash_at(index));
            index = (index as i64 + ((distance * last as i64) >> u32::BITS)).clamp(0, last as i64) as usize;
        }
        while index > 0 && hash_at(index) > feature {
            index -= 1;
        }
        while index < last && hash_at(index + 1) <= feature {
            index += 1;
        }
        (hash_at(index) == feature).then(|| self.record(index))
    }
}

pub fn softmax<const N: usize>(logits: &[f32]) -> [f32; N] {
    let highest = logits[argmax(logits)];
    let odds: [f32; N] = std::array::from_fn(|index| (logits[index] - highest).exp());
    let total: f32 = odds.iter().sum();
    odds.map(|own| own / total)
}

pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).max_by(|left, right| values[*left].total_cmp(&values[*right])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_is_found_however_unevenly_they_lie() {
        let hashes = [0, 5, 6, 9, 1 << 31, u32::MAX - 3, u32::MAX];
        let records = (0..).zip(hashes).flat_map(|(weight, hash)| hash.to_le_bytes().into_iter().chain([weight]));
        let weights = Weights::<1>(records.collect::<Vec<u8>>().leak());
        let weight_of = |hash| weights.find(hash).map(|record| record[HASH_BYTES]);
        assert_eq!(hashes.map(weight_of), [0, 1, 2, 3, 4, 5, 6].map(Some));
        assert_eq!([1, 7, 1 << 30, u32::MAX - 1].map(weight_of), [None; 4]);
    }
}
