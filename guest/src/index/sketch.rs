//! One bit a dimension for each vector of a segment, from which its cosine with a query can be estimated.
//!
//! Many embedders put all texts in a narrow cone, where plain signs would say little. So a vector is split in two: its
//! part along the segment's axis is kept as a number, and of its part across the axis only the signs are kept. The
//! share of signs that differ from the query's gives the angle between the two.

use super::kernels::{Line, differing_in_group, grades, highest, sides, within};
use super::vector::Vector;
use bytemuck::{Pod, Zeroable};
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};
use std::ops::RangeInclusive;

/// The words of a code that are read for every vector. Most are ruled out by these alone.
const HEAD_WORDS: usize = 4;
const HEAD_BYTES: usize = 8 * HEAD_WORDS;
const HEAD_BITS: f32 = 64.0 * HEAD_WORDS as f32;
/// Shorter vectors are spread over this many dimensions, since more bits give a closer estimate.
const FEWEST_BITS: usize = 512;
/// The error of an estimate, times the root of its bits: from a whole code, and from a part of one.
const WHOLE_ERROR: f32 = 1.2;
const HEAD_ERROR: f32 = 1.45;

const GROUP: usize = 16;
const GRADE_SCALE: f32 = 127.0;
const GRADE_OF_ZERO: f32 = 128.0;

type Lanes = [f32; 4];

/// A vector after a fixed random rotation, which keeps all angles and gives each dimension an equal say.
pub struct Turned(Vec<f32>);

impl Turned {
    pub fn new(vector: &Vector) -> Self {
        let mut values = vec![0.0; vector.values.len().max(FEWEST_BITS)];
        vector.add_to(&mut values, 1.0);
        let mut spare = values.clone();
        // Each round adds and subtracts the two halves, and deals the results out in turn.
        for round in 0..=(values.len() / 4).ilog2() as usize {
            let (low, high) = bytemuck::cast_slice::<_, [Lanes; 4]>(&values).split_at(values.len() / 32);
            let mixed = bytemuck::cast_slice_mut::<_, [[Lanes; 2]; 4]>(&mut spare);
            for (index, ((low, high), mixed)) in low.iter().zip(high).zip(mixed).enumerate() {
                let signs = &SIGNS[(index + 7 * round) % SIGNS.len()];
                *mixed = std::array::from_fn(|part| {
                    let both = |turn: f32| {
                        std::array::from_fn(|lane| (low[part][lane] + turn * high[part][lane]) * signs[part][lane])
                    };
                    [both(1.0), both(-1.0)]
                });
            }
            std::mem::swap(&mut values, &mut spare);
        }
        Self(values)
    }
}

/// Part of the snapshot format.
static SIGNS: [[Lanes; 4]; 64] = {
    let (mut signs, mut state, mut index) = ([[[0.0; 4]; 4]; 64], 1u64, 0);
    while index < 64 * 16 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        signs[index / 16][index / 4 % 4][index % 4] = if state >> 63 == 0 { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
        index += 1;
    }
    signs
};

/// The heads of 16 slots, arranged so that one instruction works on all of them.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Heads {
    /// The first byte of each, then the second, and so on.
    bytes: [[u8; GROUP]; HEAD_BYTES],
    /// The lengths of each vector's two parts. A slot with no vector is not a number along the axis.
    along: [f32; GROUP],
    across: [f32; GROUP],
}

#[derive(Debug, Clone, Default)]
pub struct Sketch {
    /// The direction of the vectors' mean, turned.
    pub(super) axis: Vec<f32>,
    pub(super) heads: Vec<Heads>,
    /// By slot, the two lengths again and then the rest of the code, so that an estimate reads only one place.
    pub(super) tails: Vec<u64>,
}

struct Code {
    along: f32,
    across: f32,
    words: Vec<u64>,
}

/// A query, coded for one sketch, with what the heads say of it.
pub struct Probe<'a> {
    sketch: &'a Sketch,
    query: Code,
    groups: Vec<Sifted>,
    /// The standard errors of an estimate from a whole code, and from its head.
    pub error: f32,
    pub head_error: f32,
}

struct Sifted {
    differing: [u8; GROUP],
    grades: [Grade; GROUP],
}

/// A cosine in 8 bits: 1 for -1, up to 255 for 1 or more. 0 marks a slot with no vector.
pub type Grade = u8;

pub fn grade(cosine: f32) -> Grade {
    ((cosine * GRADE_SCALE + GRADE_OF_ZERO) as Grade).max(1)
}

impl Sketch {
    /// An empty sketch for vectors whose mean is given.
    pub fn around(mean: &Vector) -> Self {
        Self { axis: Turned::new(mean).0, ..Self::default() }
    }

    fn tail_words(&self) -> usize {
        1 + self.axis.len() / 64 - HEAD_WORDS
    }

    pub fn slots(&self) -> usize {
        self.heads.len() * GROUP
    }

    /// Whether its arrays fit each other, and vectors of a width.
    pub fn is_sound(&self, width: usize) -> bool {
        self.axis.len() == width.max(FEWEST_BITS) && self.tails.len() == self.slots() * self.tail_words()
    }

    fn code(&self, vector: &Turned) -> Code {
        let pairs = || vector.0.as_chunks::<64>().0.iter().zip(self.axis.as_chunks::<64>().0);
        let mut sums = [0.0; 16];
        for (values, axis) in vector.0.as_chunks::<16>().0.iter().zip(self.axis.as_chunks::<16>().0) {
            sums = std::array::from_fn(|lane| sums[lane] + values[lane] * axis[lane]);
        }
        let along: f32 = sums.iter().sum();
        let words = pairs().map(|(values, axis)| sides(values, axis, along)).collect();
        Code { along, across: (1.0 - along * along).max(0.0).sqrt(), words }
    }

    pub fn set(&mut self, slot: usize, vector: &Vector) {
        self.put(slot, &self.code(&Turned::new(vector)));
    }

    pub fn clear(&mut self, slot: usize) {
        self.put(slot, &Code { along: f32::NAN, across: 0.0, words: vec![0; self.axis.len() / 64] });
    }

    fn put(&mut self, slot: usize, code: &Code) {
        let (words, (head, tail)) = (self.tail_words(), code.words.split_at(HEAD_WORDS));
        self.heads
            .resize(self.heads.len().max(slot / GROUP + 1), Heads { along: [f32::NAN; GROUP], ..Heads::zeroed() });
        self.tails.resize(self.slots() * words, 0);
        let (heads, lane) = (&mut self.heads[slot / GROUP], slot % GROUP);
        (heads.along[lane], heads.across[lane]) = (code.along, code.across);
        heads.bytes.iter_mut().zip(bytemuck::cast_slice(head)).for_each(|(bytes, byte)| bytes[lane] = *byte);
        self.tails[slot * words] = bytemuck::cast([code.along, code.across]);
        self.tails[slot * words..][1..words].copy_from_slice(tail);
    }

    pub fn has(&self, slot: usize) -> bool {
        self.heads.get(slot / GROUP).is_some_and(|heads| !heads.along[slot % GROUP].is_nan())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.heads) + size_of_val(&*self.tails) + size_of_val(&*self.axis)
    }

    /// Compares every head with a query's.
    pub fn probe(&self, query: &Turned) -> Probe<'_> {
        let query = self.code(query);
        let head: [[u8; GROUP]; HEAD_BYTES] =
            std::array::from_fn(|byte| [(query.words[byte / 8] >> (byte % 8 * 8)) as u8; GROUP]);
        let (along, across) = (query.along * GRADE_SCALE, query.across * GRADE_SCALE);
        // A straight line stands for the cosine of the angle, and errs on the high side.
        let line = Line { base: GRADE_OF_ZERO, along, across: across * FRAC_PI_2, slope: across * PI / HEAD_BITS };
        let sift = |heads: &Heads| {
            let differing = differing_in_group(&heads.bytes, &head);
            Sifted { differing, grades: grades(&line, &heads.along, &heads.across, &differing) }
        };
        let groups: Vec<Sifted> = self.heads.iter().map(sift).collect();
        let reach = query.across * self.heads.iter().rev().take(2).flat_map(|heads| heads.across).fold(0.0, f32::max);
        let (error, head_error) = (WHOLE_ERROR / (self.axis.len() as f32).sqrt(), HEAD_ERROR / HEAD_BITS.sqrt());
        Probe { sketch: self, query, groups, error: reach * error, head_error: reach * head_error }
    }
}

impl Probe<'_> {
    /// Adds to a tally of how many heads have each grade, counting only the best of each group.
    pub fn tally(&self, counts: &mut [u32; 256]) {
        self.groups.iter().for_each(|group| counts[usize::from(highest(&group.grades))] += 1);
    }

    /// The slots whose heads have a grade within some.
    pub fn sift(&self, grades: RangeInclusive<Grade>) -> Vec<usize> {
        let (mut slots, (blocks, rest)) = (Vec::with_capacity(64), self.groups.as_chunks::<4>());
        let lanes = |group: &Sifted| u64::from(within(&group.grades, *grades.start(), *grades.end()));
        let blocks = blocks.iter().map(|[a, b, c, d]| lanes(a) | lanes(b) << 16 | lanes(c) << 32 | lanes(d) << 48);
        let rest = rest.iter().rev().fold(0, |set, group| set << 16 | lanes(group));
        blocks.chain([rest]).enumerate().for_each(|(block, mut set)| {
            while set != 0 {
                slots.push(64 * block + set.trailing_zeros() as usize);
                set &= set - 1;
            }
        });
        slots
    }

    /// Each slot's cosine, from its whole code.
    pub fn estimates<'b>(&'b self, slots: &'b [usize]) -> impl Iterator<Item = (usize, f32)> + 'b {
        let (tails, words, ours) = (&self.sketch.tails, self.sketch.tail_words(), &self.query.words[HEAD_WORDS..]);
        // With nothing in between to wait for, the processor fetches all of them at once.
        let touch =
            |slot: &usize| tails[slot * words] ^ tails[slot * words + words / 2] ^ tails[(slot + 1) * words - 1];
        std::hint::black_box(slots.iter().fold(0, |read, slot| read ^ touch(slot)));
        let (per_bit, (ours, our_odd)) = (PI / self.sketch.axis.len() as f32, ours.as_chunks::<4>());
        slots.iter().map(move |slot| {
            let (tail, mut differing) =
                (&tails[slot * words..][..words], u32::from(self.groups[slot / GROUP].differing[slot % GROUP]));
            let ([along, across], (theirs, odd)) = (bytemuck::cast::<_, [f32; 2]>(tail[0]), tail[1..].as_chunks::<4>());
            for (theirs, ours) in theirs.iter().zip(ours) {
                differing += (0..4).map(|word| (theirs[word] ^ ours[word]).count_ones()).sum::<u32>();
            }
            differing += odd.iter().zip(our_odd).map(|(theirs, ours)| (theirs ^ ours).count_ones()).sum::<u32>();
            // The cosine of the angle, as the first terms of the sine of its complement.
            let angle = FRAC_PI_2 - differing as i32 as f32 * per_bit;
            let cosine = angle * (1.0 - angle * angle * (1.0 / 6.0 - angle * angle * (1.0 / 120.0)));
            (*slot, self.query.along * along + self.query.across * across * cosine)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a narrow cone, with most of the variance in the first few dimensions.
    fn vectors(width: usize) -> Vec<Vector> {
        let mut random = fastrand::Rng::with_seed(width as u64);
        let mut value = |index: usize| (1.0 + 3.0 * (random.f32() - 0.5)) / (index as f32 + 20.0).sqrt();
        (0..100).map(|_| Vector::quantize(&(0..width).map(&mut value).collect::<Vec<_>>()).unwrap()).collect()
    }

    #[test]
    fn turning_keeps_cosines() {
        for width in [64, 384, 1536] {
            let [left, right, ..] = &vectors(width)[..] else { panic!() };
            let turned: f32 = Turned::new(left).0.iter().zip(Turned::new(right).0).map(|(a, b)| a * b).sum();
            assert!((turned - left.cosine(right)).abs() < 1e-4, "{width}");
        }
    }

    #[test]
    fn estimates_are_as_close_as_their_stated_error() {
        for width in [64, 384, 1024, 1536] {
            let vectors = vectors(width);
            let mut sketch = Sketch::around(&Vector::sum(vectors.iter().map(|vector| (vector, 1.0))).unwrap());
            vectors.iter().enumerate().for_each(|(slot, vector)| sketch.set(slot, vector));
            sketch.clear(7);
            let probe = sketch.probe(&Turned::new(&vectors[0]));
            let passed = probe.sift(1..=255);
            assert!(probe.sift(grade(0.9)..=255).contains(&0));
            assert_eq!(passed, (0..100).filter(|slot| *slot != 7).collect::<Vec<_>>());
            let misses = probe.estimates(&passed[1..]).map(|(slot, cosine)| cosine - vectors[slot].cosine(&vectors[0]));
            let error = (misses.map(|miss| miss * miss).sum::<f32>() / 98.0).sqrt();
            assert!(error < 1.3 * probe.error, "{width}: {error} against {}", probe.error);
        }
    }
}
