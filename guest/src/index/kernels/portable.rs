//! What each kernel computes, in plain Rust.

use super::{Curve, ROUNDER};

pub fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
}

/// The form of some values that [`wide_dot`] takes.
pub fn widen(values: &[i8]) -> Vec<i16> {
    values.iter().map(|value| i16::from(*value)).collect()
}

/// As [`dot`], and quicker.
pub fn wide_dot(left: &[i8], right: &[i16]) -> i32 {
    left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
}

/// The length must be a multiple of 16.
#[inline(always)]
pub fn float_dot(left: &[f32], right: &[f32]) -> f32 {
    let add = |sums: [f32; 16], (left, right): (&[f32; 16], &[f32; 16])| {
        std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane])
    };
    left.as_chunks().0.iter().zip(right.as_chunks().0).fold([0.0; 16], add).iter().sum()
}

pub fn add_scaled(total: &mut [f32], values: &[i8], factor: f32) {
    total.iter_mut().zip(values).for_each(|(total, value)| *total += f32::from(*value) * factor);
}

/// A bit for each value that lies above the axis, scaled by `along`.
pub fn sides(values: &[f32; 64], axis: &[f32; 64], along: f32) -> u64 {
    (0..64).fold(0, |word, index| word | u64::from(values[index] > axis[index] * along) << index)
}

/// How far each lies above it, times `scale`, with 128 for none.
pub fn across_in_bytes(values: &[f32; 64], axis: &[f32; 64], along: f32, scale: f32) -> [u8; 64] {
    let across = |index: usize| ((values[index] - axis[index] * along) * scale).clamp(-128.0, 127.0);
    std::array::from_fn(|index| (across(index) + ROUNDER).to_bits() as u8 ^ 128)
}

/// A bit for each value from `least` up.
#[inline(always)]
pub fn at_least(values: &[u8; 64], least: u8) -> u64 {
    let flags = values.map(|value| u8::from(value >= least));
    let packed = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    u64::from_le_bytes(std::array::from_fn(|byte| packed(&flags.as_chunks().0[byte])))
}

/// A bit for each value that lacks a flag.
#[inline(always)]
pub fn flagless(values: &[u8; 16], flag: u8) -> u16 {
    (0..16).fold(0, |set, lane| set | u16::from(values[lane] & flag == 0) << lane)
}

/// The highest in each lane.
#[inline(always)]
pub fn highest(words: &[[u8; 64]; 8]) -> [u8; 64] {
    words.iter().fold([0; 64], |highest, word| std::array::from_fn(|lane| highest[lane].max(word[lane])))
}

/// Each lane's point on a curve, from 1 to 255, or 0 where `across` is.
pub fn estimate_scores(
    curve: &Curve,
    counts: &[i8; 128],
    along: &[i8; 128],
    across: &[u8; 128],
    scores: &mut [u8; 128],
) {
    *scores = std::array::from_fn(|lane| {
        let count = i16::from(counts[lane]);
        let cosine = (curve.slope * count).max(curve.steep_slope * count + curve.steep_base) >> 5;
        let sum = cosine.wrapping_mul(across[lane].into()).saturating_add(curve.along.wrapping_mul(along[lane].into()));
        ((sum.saturating_add(64) >> 7) + 128).clamp(1, 255) as u8 * u8::from(across[lane] != 0)
    });
}

/// 128 bits.
pub type Plane = [u64; 2];

/// Every byte the same.
#[inline(always)]
pub fn repeated(byte: u8) -> Plane {
    [u64::from_ne_bytes([byte; 8]); 2]
}

#[inline(always)]
pub fn and(left: Plane, right: Plane) -> Plane {
    [left[0] & right[0], left[1] & right[1]]
}

#[inline(always)]
pub fn or(left: Plane, right: Plane) -> Plane {
    [left[0] | right[0], left[1] | right[1]]
}

#[inline(always)]
pub fn xor(left: Plane, right: Plane) -> Plane {
    [left[0] ^ right[0], left[1] ^ right[1]]
}

#[inline(always)]
pub fn not(plane: Plane) -> Plane {
    plane.map(|word| !word)
}

/// Shifts each half.
#[inline(always)]
pub fn up(plane: Plane, bits: u32) -> Plane {
    plane.map(|word| word << bits)
}

#[inline(always)]
pub fn down(plane: Plane, bits: u32) -> Plane {
    plane.map(|word| word >> bits)
}
