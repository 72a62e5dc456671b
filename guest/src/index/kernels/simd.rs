//! The kernels of `portable.rs`, with WASM's SIMD instructions.

use super::{Curve, LANES, ROUNDER};
use bytemuck::cast;
use core::arch::wasm32::*;

pub use core::arch::wasm32::{
    u8x16_splat as repeated, u64x2_shl as up, u64x2_shr as down, v128 as Plane, v128_and as and, v128_not as not,
    v128_or as or, v128_xor as xor,
};

#[inline(always)]
fn signed(eight: [i8; 8]) -> v128 {
    i16x8_extend_low_i8x16(i64x2_splat(cast(eight)))
}

/// Adds up what each block of two lists gives. With one sum, each turn would wait for the one before.
#[inline(always)]
fn over_blocks<Left, Right>(
    left: &[Left],
    right: &[Right],
    block: impl Fn(&[Left; LANES], &[Right; LANES]) -> v128,
) -> i32 {
    let ((left, last_left), (right, last_right)) =
        (left.as_chunks::<LANES>().0.as_chunks::<2>(), right.as_chunks::<LANES>().0.as_chunks::<2>());
    let mut sums = [[i32x4_splat(0); 2]; 2];
    for (turn, (left, right)) in left.iter().zip(right).enumerate() {
        let [one, other] = &mut sums[turn % 2];
        *one = i32x4_add(*one, block(&left[0], &right[0]));
        *other = i32x4_add(*other, block(&left[1], &right[1]));
    }
    let mut total = add_four(|at| sums[at / 2][at % 2]);
    if let ([left], [right]) = (last_left, last_right) {
        total = i32x4_add(total, block(left, right));
    }
    cast::<_, [i32; 4]>(total).iter().sum()
}

#[inline(always)]
fn add_four(part: impl Fn(usize) -> v128) -> v128 {
    i32x4_add(i32x4_add(part(0), part(1)), i32x4_add(part(2), part(3)))
}

#[inline(never)]
pub fn dot(left: &[i8], right: &[i8]) -> i32 {
    over_blocks(left, right, |left, right| {
        let eight = |at: usize| i32x4_dot_i16x8(signed(left.as_chunks().0[at]), signed(right.as_chunks().0[at]));
        add_four(|at| i32x4_add(eight(2 * at), eight(2 * at + 1)))
    })
}

/// Of each 16, the even ones and then the odd ones.
pub fn widen(values: &[i8]) -> Vec<i16> {
    let both = |sixteen: &[i8; 16]| cast::<_, [i16; 16]>(even_and_odd(sixteen).map(|raised| i16x8_shr(raised, 8)));
    values.as_chunks().0.iter().map(both).collect::<Vec<_>>().into_flattened()
}

/// Each times 256, which takes one instruction where the value itself would take up to two.
#[inline(always)]
fn even_and_odd(values: &[i8; 16]) -> [v128; 2] {
    [i16x8_shl(cast(*values), 8), v128_and(cast(*values), u16x8_splat(0xff00))]
}

#[inline(always)]
fn wide_block(left: &[i8; LANES], right: &[i16; LANES]) -> v128 {
    let sixteen = |at: usize| {
        let ([even, odd], right) = (even_and_odd(&left.as_chunks().0[at]), right.as_chunks::<8>().0);
        i32x4_add(i32x4_dot_i16x8(even, cast(right[2 * at])), i32x4_dot_i16x8(odd, cast(right[2 * at + 1])))
    };
    i32x4_shr(add_four(sixteen), 8)
}

#[inline(never)]
pub fn wide_dot(left: &[i8], right: &[i16]) -> i32 {
    over_blocks(left, right, wide_block)
}

#[inline(always)]
pub fn float_dot(left: &[f32], right: &[f32]) -> f32 {
    let mut sums = f32x4_splat(0.0);
    for (left, right) in left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0) {
        let four = |at: usize| f32x4_mul(cast(left.as_chunks::<4>().0[at]), cast(right.as_chunks::<4>().0[at]));
        sums = f32x4_add(sums, f32x4_add(f32x4_add(four(0), four(1)), f32x4_add(four(2), four(3))));
    }
    cast::<_, [f32; 4]>(sums).iter().sum()
}

#[inline(never)]
pub fn add_scaled(total: &mut [f32], values: &[i8], factor: f32) {
    for (total, values) in total.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
        let (total, values) = (total.as_chunks_mut::<4>().0, values.as_chunks::<4>().0);
        for lane in 0..LANES / 4 {
            let wide = i32x4_extend_low_i16x8(i16x8_extend_low_i8x16(i32x4_splat(cast(values[lane]))));
            total[lane] = cast(f32x4_add(cast(total[lane]), f32x4_mul(f32x4_convert_i32x4(wide), f32x4_splat(factor))));
        }
    }
}

/// Four sets of four numbers as 16 bytes, each as near as a byte can be.
#[inline(always)]
fn narrow(four: impl Fn(usize) -> v128, at: usize) -> v128 {
    i8x16_narrow_i16x8(i16x8_narrow_i32x4(four(at), four(at + 1)), i16x8_narrow_i32x4(four(at + 2), four(at + 3)))
}

#[inline(always)]
fn bits(sixteen: impl Fn(usize) -> v128) -> u64 {
    let part = |at: usize| u64::from(i8x16_bitmask(sixteen(at))) << (16 * at);
    part(0) | part(1) | part(2) | part(3)
}

#[inline(always)]
fn across(values: &[f32; 64], axis: &[f32; 64], along: f32, at: usize) -> v128 {
    f32x4_sub(cast(values.as_chunks::<4>().0[at]), f32x4_mul(cast(axis.as_chunks::<4>().0[at]), f32x4_splat(along)))
}

pub fn sides(values: &[f32; 64], axis: &[f32; 64], along: f32) -> u64 {
    bits(|at| narrow(|at| f32x4_gt(across(values, axis, along, at), f32x4_splat(0.0)), 4 * at))
}

#[inline(always)]
pub fn across_in_bytes(values: &[f32; 64], axis: &[f32; 64], along: f32, scale: f32) -> [u8; 64] {
    let four = |at: usize| {
        let scaled = f32x4_mul(across(values, axis, along, at), f32x4_splat(scale));
        i32x4_sub(f32x4_add(scaled, f32x4_splat(ROUNDER)), f32x4_splat(ROUNDER))
    };
    let mut bytes = [[0u8; 16]; 4];
    for (at, bytes) in bytes.iter_mut().enumerate() {
        *bytes = cast(v128_xor(narrow(four, 4 * at), u8x16_splat(128)));
    }
    cast(bytes)
}

#[inline(always)]
pub fn at_least(values: &[u8; 64], least: u8) -> u64 {
    bits(|at| u8x16_ge(cast(values.as_chunks::<16>().0[at]), u8x16_splat(least)))
}

#[inline(always)]
pub fn flagless(values: &[u8; 16], flag: u8) -> u16 {
    u8x16_bitmask(u8x16_eq(v128_and(cast(*values), u8x16_splat(flag)), u8x16_splat(0)))
}

#[inline(always)]
pub fn highest(words: &[[u8; 64]; 8]) -> [u8; 64] {
    let mut highest = [[0u8; 16]; 4];
    for (at, highest) in highest.iter_mut().enumerate() {
        let one = |word: usize| cast(words[word].as_chunks::<16>().0[at]);
        let four =
            |word: usize| u8x16_max(u8x16_max(one(word), one(word + 1)), u8x16_max(one(word + 2), one(word + 3)));
        *highest = cast(u8x16_max(four(0), four(4)));
    }
    cast(highest)
}

#[inline(always)]
pub fn estimate_scores(
    curve: &Curve,
    counts: &[i8; 128],
    along: &[i8; 128],
    across: &[u8; 128],
    scores: &mut [u8; 128],
) {
    let eight = |at: usize| {
        let count = signed(counts.as_chunks().0[at]);
        let steep = i16x8_add(i16x8_mul(count, i16x8_splat(curve.steep_slope)), i16x8_splat(curve.steep_base));
        let cosine = i16x8_shr(i16x8_max(i16x8_mul(count, i16x8_splat(curve.slope)), steep), 5);
        let across = u16x8_extend_low_u8x16(u64x2_splat(cast(across.as_chunks::<8>().0[at])));
        let level = i16x8_mul(signed(along.as_chunks().0[at]), i16x8_splat(curve.along));
        i16x8_shr(i16x8_add_sat(i16x8_add_sat(i16x8_mul(cosine, across), level), i16x8_splat(64)), 7)
    };
    let mut sixteen = |at: usize| {
        let lifted = v128_xor(i8x16_narrow_i16x8(eight(2 * at), eight(2 * at + 1)), u8x16_splat(128));
        let is_absent = u8x16_eq(cast(across.as_chunks::<16>().0[at]), u8x16_splat(0));
        scores.as_chunks_mut::<16>().0[at] = cast(v128_andnot(u8x16_max(lifted, u8x16_splat(1)), is_absent));
    };
    for at in 0..4 {
        sixteen(2 * at);
        sixteen(2 * at + 1);
    }
}
