//! A unit vector at 8 bits a dimension, and the dot product that scans use.

use crate::model::Id;

/// The kernel takes this many dimensions a turn. Vectors are padded with zeros to a multiple of it.
const LANES: usize = 64;
const HEADER_BYTES: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Vector {
    /// Multiplies `values` to unit length.
    pub scale: f32,
    pub values: Vec<i8>,
}

impl Vector {
    /// None for a vector that has no direction: empty, all zeros, or not finite.
    pub fn quantize(raw: &[f32]) -> Option<Self> {
        let peak = raw.iter().fold(0f32, |peak, value| peak.max(value.abs()));
        if peak < f32::MIN_POSITIVE || raw.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let mut values: Vec<i8> = raw.iter().map(|value| (value / peak * 127.0).round() as i8).collect();
        values.resize(padded(raw.len()), 0);
        Some(Self { scale: 1.0 / (dot(&values, &values) as f32).sqrt(), values })
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }

    /// The stored form: the space and the scale, little-endian, then the values.
    pub fn encode(&self, space: Id) -> Vec<u8> {
        [&space.0.to_le_bytes()[..], &self.scale.to_le_bytes(), bytemuck::cast_slice(&self.values)].concat()
    }

    /// None for a vector of another space, which must never be compared.
    pub fn decode(bytes: &[u8], space: Id, dimensions: usize) -> Option<Self> {
        let (header, values) = bytes.split_first_chunk::<HEADER_BYTES>()?;
        let scale = f32::from_le_bytes(*header.last_chunk()?);
        let fits = header.starts_with(&space.0.to_le_bytes()) && values.len() == padded(dimensions);
        (fits && scale.is_normal()).then(|| Self { scale, values: bytemuck::cast_slice(values).to_vec() })
    }
}

pub fn padded(dimensions: usize) -> usize {
    dimensions.next_multiple_of(LANES)
}

/// The host checks its deadline on every turn of a loop, so each turn takes a whole block.
#[cfg(target_arch = "wasm32")]
pub fn dot(left: &[i8], right: &[i8]) -> i32 {
    use core::arch::wasm32::*;
    let widen = |eight: &[i8; 8]| i16x8_extend_low_i8x16(i64x2_splat(i64::from_le_bytes(bytemuck::cast(*eight))));
    let mut sums = [i32x4_splat(0); 2];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        let (left, right) = (left.as_chunks::<8>().0, right.as_chunks::<8>().0);
        for lane in 0..LANES / 8 {
            sums[lane % 2] = i32x4_add(sums[lane % 2], i32x4_dot_i16x8(widen(&left[lane]), widen(&right[lane])));
        }
    }
    let sum = i32x4_add(sums[0], sums[1]);
    i32x4_extract_lane::<0>(sum)
        + i32x4_extract_lane::<1>(sum)
        + i32x4_extract_lane::<2>(sum)
        + i32x4_extract_lane::<3>(sum)
}

#[cfg(not(target_arch = "wasm32"))]
pub fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosines_survive_quantization() {
        let (left, right) = (Vector::quantize(&[3.0, 4.0]).unwrap(), Vector::quantize(&[40.0, 30.0]).unwrap());
        assert!((left.cosine(&right) - 0.96).abs() < 0.005);
        assert!((left.cosine(&left) - 1.0).abs() < 1e-6);
    }

    #[test]
    fn unusable_vectors_and_other_spaces_are_refused() {
        for raw in [&[][..], &[0.0, 0.0], &[1.0, f32::NAN], &[f32::INFINITY]] {
            assert_eq!(Vector::quantize(raw), None);
        }
        let vector = Vector::quantize(&[1.0, 2.0]).unwrap();
        assert_eq!(Vector::decode(&vector.encode(Id(1)), Id(1), 2), Some(vector.clone()));
        assert_eq!(Vector::decode(&vector.encode(Id(1)), Id(2), 2), None);
    }
}
