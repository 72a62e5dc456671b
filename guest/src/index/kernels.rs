//! The innermost loops of vector search: with SIMD instructions on WASM, and left to the compiler elsewhere.
//!
//! The host checks its deadline on every turn of a loop, so each turn here takes a whole block.

/// [`dot`] takes this many dimensions a turn. Vectors are padded with zeros to a multiple of it.
pub const LANES: usize = 64;
/// Adding this rounds a small number, and leaves it in the low bits. That is much quicker than a conversion.
pub const ROUNDER: f32 = (3 << 22) as f32;

/// The factors of a grade: `base + along * ALONG + (across - slope * DIFFERING) * ACROSS`.
pub struct Line {
    pub base: f32,
    pub along: f32,
    pub across: f32,
    pub slope: f32,
}

#[cfg(not(target_arch = "wasm32"))]
pub use portable::*;
#[cfg(target_arch = "wasm32")]
pub use simd::*;

#[cfg(not(target_arch = "wasm32"))]
mod portable {
    use super::{Line, ROUNDER};
    pub fn dot(left: &[i8], right: &[i8]) -> i32 {
        left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
    }

    pub fn add_scaled(total: &mut [f32], values: &[i8], factor: f32) {
        total.iter_mut().zip(values).for_each(|(total, value)| *total += f32::from(*value) * factor);
    }

    /// A bit for each value that lies above the axis, scaled by `along`.
    pub fn sides(values: &[f32; 64], axis: &[f32; 64], along: f32) -> u64 {
        (0..64).fold(0, |word, index| word | u64::from(values[index] > axis[index] * along) << index)
    }

    /// For each lane, how many bits differ, up to 255.
    #[inline(always)]
    pub fn differing_in_group(left: &[[u8; 16]; 32], right: &[[u8; 16]; 32]) -> [u8; 16] {
        let add = |sums: [u8; 16], (left, right): (&[u8; 16], &[u8; 16])| {
            std::array::from_fn(|lane| sums[lane].saturating_add((left[lane] ^ right[lane]).count_ones() as u8))
        };
        left.iter().zip(right).fold([0; 16], add)
    }

    /// Each lane's point on a line, from 1 to 255, or 0 where it is not a number.
    #[inline(always)]
    pub fn grades(line: &Line, along: &[f32; 16], across: &[f32; 16], differing: &[u8; 16]) -> [u8; 16] {
        std::array::from_fn(|lane| {
            let angle = line.across - line.slope * f32::from(differing[lane]);
            let grade = line.base + line.along * along[lane] + angle * across[lane];
            (grade.clamp(1.0, 255.0) + ROUNDER).to_bits() as u8 * u8::from(!grade.is_nan())
        })
    }

    pub fn highest(values: &[u8; 16]) -> u8 {
        values.iter().fold(0, |highest, value| highest.max(*value))
    }

    /// A bit for each value from `least` to `most`.
    #[inline(always)]
    pub fn within(values: &[u8; 16], least: u8, most: u8) -> u16 {
        (0..16).fold(0, |set, lane| set | u16::from((values[lane] >= least) & (values[lane] <= most)) << lane)
    }
}

#[cfg(target_arch = "wasm32")]
mod simd {
    use super::{LANES, Line, ROUNDER};
    use bytemuck::cast;
    use core::arch::wasm32::*;

    pub fn dot(left: &[i8], right: &[i8]) -> i32 {
        let widen = |eight: &[i8; 8]| i16x8_extend_low_i8x16(i64x2_splat(cast(*eight)));
        let mut sums = [i32x4_splat(0); 2];
        for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
            let (left, right) = (left.as_chunks::<8>().0, right.as_chunks::<8>().0);
            for lane in 0..LANES / 8 {
                sums[lane % 2] = i32x4_add(sums[lane % 2], i32x4_dot_i16x8(widen(&left[lane]), widen(&right[lane])));
            }
        }
        cast::<_, [i32; 4]>(i32x4_add(sums[0], sums[1])).iter().sum()
    }

    pub fn add_scaled(total: &mut [f32], values: &[i8], factor: f32) {
        for (total, values) in total.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
            let (total, values) = (total.as_chunks_mut::<4>().0, values.as_chunks::<4>().0);
            for lane in 0..LANES / 4 {
                let wide = i32x4_extend_low_i16x8(i16x8_extend_low_i8x16(i32x4_splat(cast(values[lane]))));
                total[lane] =
                    cast(f32x4_add(cast(total[lane]), f32x4_mul(f32x4_convert_i32x4(wide), f32x4_splat(factor))));
            }
        }
    }

    #[inline(always)]
    fn bits(masks: [v128; 4]) -> u16 {
        i8x16_bitmask(i8x16_narrow_i16x8(
            i16x8_narrow_i32x4(masks[0], masks[1]),
            i16x8_narrow_i32x4(masks[2], masks[3]),
        ))
    }

    pub fn sides(values: &[f32; 64], axis: &[f32; 64], along: f32) -> u64 {
        let (values, axis) = (values.as_chunks::<4>().0, axis.as_chunks::<4>().0);
        let above = |at: usize| f32x4_gt(cast(values[at]), f32x4_mul(cast(axis[at]), f32x4_splat(along)));
        let sixteen = |at: usize| u64::from(bits([above(at), above(at + 1), above(at + 2), above(at + 3)])) << (4 * at);
        sixteen(0) | sixteen(4) | sixteen(8) | sixteen(12)
    }

    #[inline(always)]
    pub fn differing_in_group(left: &[[u8; 16]; 32], right: &[[u8; 16]; 32]) -> [u8; 16] {
        let one = |at: usize| u8x16_popcnt(v128_xor(cast(left[at]), cast(right[at])));
        let four = |at: usize| u8x16_add(u8x16_add(one(at), one(at + 1)), u8x16_add(one(at + 2), one(at + 3)));
        let low = u8x16_add(u8x16_add(four(0), four(4)), u8x16_add(four(8), four(12)));
        let high = u8x16_add(u8x16_add(four(16), four(20)), u8x16_add(four(24), four(28)));
        cast(u8x16_add_sat(low, high))
    }

    #[inline(always)]
    pub fn grades(line: &Line, along: &[f32; 16], across: &[f32; 16], differing: &[u8; 16]) -> [u8; 16] {
        let four = |at: usize| {
            let load = |values: &[f32; 16]| cast::<_, v128>(values.as_chunks::<4>().0[at]);
            let bytes = u32x4_splat(cast(differing.as_chunks::<4>().0[at]));
            let differing = f32x4_convert_i32x4(u32x4_extend_low_u16x8(u16x8_extend_low_u8x16(bytes)));
            let angle = f32x4_sub(f32x4_splat(line.across), f32x4_mul(f32x4_splat(line.slope), differing));
            let level = f32x4_add(f32x4_splat(line.base), f32x4_mul(f32x4_splat(line.along), load(along)));
            let grade = f32x4_add(level, f32x4_mul(angle, load(across)));
            let rounded = f32x4_add(f32x4_pmax(grade, f32x4_splat(1.0)), f32x4_splat(ROUNDER));
            v128_and(v128_and(rounded, u32x4_splat(0x7fff)), f32x4_eq(grade, grade))
        };
        cast(u8x16_narrow_i16x8(i16x8_narrow_i32x4(four(0), four(1)), i16x8_narrow_i32x4(four(2), four(3))))
    }

    #[inline(always)]
    pub fn highest(values: &[u8; 16]) -> u8 {
        let mut highest = cast(*values);
        highest = u8x16_max(highest, u64x2_shuffle::<1, 0>(highest, highest));
        for shift in [32, 16, 8] {
            highest = u8x16_max(highest, u64x2_shr(highest, shift));
        }
        u8x16_extract_lane::<0>(highest)
    }

    #[inline(always)]
    pub fn within(values: &[u8; 16], least: u8, most: u8) -> u16 {
        let values = cast(*values);
        u8x16_bitmask(v128_and(u8x16_ge(values, u8x16_splat(least)), u8x16_le(values, u8x16_splat(most))))
    }
}
