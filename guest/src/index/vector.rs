//! A unit vector with symmetric scalar quantisation to 8 bits a dimension.

use super::kernels::{LANES, ROUNDER, add_scaled, dot, wide_dot, widen};
use crate::model::Id;
use std::borrow::Cow;

const HEADER_BYTES: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Vector<Values = Vec<i8>> {
    /// Multiplies `values` to unit length.
    pub scale: f32,
    pub values: Values,
}

/// A vector that is borrowed from the index if it is resident there.
pub type BorrowedVector<'a> = Vector<Cow<'a, [i8]>>;

/// A vector in the form that is quickest to compare with many others.
pub type QueryVector = Vector<Vec<i16>>;

impl QueryVector {
    #[inline]
    pub fn cosine_with(&self, other: &Vector<impl AsRef<[i8]>>) -> f32 {
        wide_dot(other.values.as_ref(), &self.values) as f32 * other.scale * self.scale
    }
}

impl<Values: AsRef<[i8]>> Vector<Values> {
    pub fn query_vector(&self) -> QueryVector {
        QueryVector { scale: self.scale, values: widen(self.values.as_ref()) }
    }

    pub fn cosine(&self, other: &Vector<impl AsRef<[i8]>>) -> f32 {
        dot(self.values.as_ref(), other.values.as_ref()) as f32 * self.scale * other.scale
    }

    pub(super) fn add_to(&self, total: &mut [f32], weight: f32) {
        add_scaled(total, self.values.as_ref(), weight * self.scale);
    }
}

impl Vector {
    /// None for a vector that has no direction: empty, all zeros, or not finite.
    pub fn quantize(raw: &[f32]) -> Option<Self> {
        let (blocks, rest) = raw.as_chunks::<LANES>();
        let mut last = [0.0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        let blocks = || blocks.iter().chain((!rest.is_empty()).then_some(&last));
        // As bits, magnitudes keep their order, and whatever is not finite comes last.
        let magnitude = |block: &[f32; LANES]| block.iter().fold(0, |peak, value| value.abs().to_bits().max(peak));
        let peak = f32::from_bits(blocks().map(magnitude).max()?);
        if !peak.is_normal() {
            return None;
        }
        let round = |block: &[f32; LANES]| block.map(|value| (value / peak * 127.0 + ROUNDER).to_bits() as i8);
        let values = blocks().map(round).collect::<Vec<_>>().into_flattened();
        Some(Self { scale: 1.0 / (dot(&values, &values) as f32).sqrt(), values })
    }

    /// A weighted sum of unit vectors.
    pub fn total<'a, Values: AsRef<[i8]> + 'a>(
        vectors: impl IntoIterator<Item = (&'a Vector<Values>, f32)>,
    ) -> Vec<f32> {
        let mut total = Vec::new();
        for (vector, weight) in vectors {
            total.resize(vector.values.as_ref().len(), 0.0);
            vector.add_to(&mut total, weight);
        }
        total
    }

    /// The direction of [`Vector::total`].
    pub fn sum<'a>(vectors: impl IntoIterator<Item = (&'a Self, f32)>) -> Option<Self> {
        Self::quantize(&Self::total(vectors))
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

    /// Whether stored bytes are a unit vector, of the right width if they are of the given space.
    pub fn is_sound(bytes: &[u8], active: Option<(Id, usize)>) -> bool {
        let Some(space) = bytes.first_chunk().map(|id| Id(u64::from_le_bytes(*id))) else { return false };
        let width =
            active.filter(|(id, _)| *id == space).map_or(bytes.len().saturating_sub(HEADER_BYTES), |(_, width)| width);
        Self::decode(bytes, space, width).is_some_and(|vector| (vector.cosine(&vector) - 1.0).abs() < 1e-4)
    }
}

pub fn padded(dimensions: usize) -> usize {
    dimensions.next_multiple_of(LANES)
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
