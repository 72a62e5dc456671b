//! The innermost loops of a search: with SIMD instructions on WASM, and left to the compiler elsewhere.
//!
//! The host checks its deadline on every turn of a loop, so each turn here takes a whole block.

#[cfg(not(target_arch = "wasm32"))]
mod portable;
#[cfg(target_arch = "wasm32")]
mod simd;

#[cfg(not(target_arch = "wasm32"))]
pub use portable::*;
#[cfg(target_arch = "wasm32")]
pub use simd::*;

/// [`dot`] takes this many dimensions a turn. Vectors are padded with zeros to a multiple of it.
pub const LANES: usize = 64;
/// Magic-number rounding: adding this rounds a small number, and leaves it in the low bits.
/// That is much quicker than a conversion.
pub const ROUNDER: f32 = (3 << 22) as f32;

/// The factors of a score: `128 + (along * ALONG + max(slope * COUNT, steep_slope * COUNT + steep_base) / 32 * ACROSS) / 128`.
pub struct Curve {
    pub along: i16,
    pub slope: i16,
    pub steep_slope: i16,
    pub steep_base: i16,
}
