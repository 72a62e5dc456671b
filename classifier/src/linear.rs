//! A linear model over hashed features, read in place from the bytes that `regression.py` writes.

/// What one step of a stored weight is worth. `regression.py` has the same figure.
const WEIGHT_STEP: f32 = 0.25;
const HASH_BYTES: usize = 4;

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

    /// Binary search.
    fn find(&self, feature: u32) -> Option<&'static [u8]> {
        let hash_of = |record: &[u8]| u32::from_le_bytes([record[0], record[1], record[2], record[3]]);
        let mut first = 0;
        let mut count = self.0.len() / Self::RECORD_BYTES;
        while count > 1 {
            let half = count / 2;
            first += half * usize::from(hash_of(self.record(first + half)) <= feature);
            count -= half;
        }
        Some(self.record(first)).filter(|record| hash_of(record) == feature)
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
