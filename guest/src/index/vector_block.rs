//! The vectors of one segment: in full while the partition is small, and as a sketch once it is large.

use super::sketch::Sketch;
use super::vector::{BorrowedVector, QueryVector, Vector};
use crate::store::SEGMENT_SLOTS;

#[derive(Debug, Default)]
pub struct VectorBlock {
    /// Without it, `whole` holds every vector. With it, `whole` is a cache that holds all or is absent.
    pub(super) sketch: Option<Sketch>,
    pub(super) full: Option<FullVectors>,
    /// How many slots have a vector.
    count: usize,
}

/// By slot.
#[derive(Debug, Default)]
pub struct FullVectors {
    width: usize,
    /// 0 marks a slot with no vector.
    scales: Vec<f32>,
    values: Vec<i8>,
}

impl FullVectors {
    pub fn set(&mut self, slot: usize, vector: &Vector) {
        self.width = vector.values.len();
        let slots = self.scales.len().max(slot + 1);
        if slots * self.width > self.values.capacity() {
            // Growing by doubling would leave freed blocks that WASM memory never gives back.
            let room = if slots <= 64 { slots.next_power_of_two() } else { SEGMENT_SLOTS as usize };
            self.values.reserve_exact(room * self.width - self.values.len());
        }
        self.scales.resize(slots, 0.0);
        self.values.resize(slots * self.width, 0);
        self.scales[slot] = vector.scale;
        self.values[slot * self.width..][..self.width].copy_from_slice(&vector.values);
    }

    fn row(&self, slot: usize) -> Option<(f32, &[i8])> {
        let scale = *self.scales.get(slot).filter(|scale| **scale != 0.0)?;
        Some((scale, &self.values[slot * self.width..][..self.width]))
    }

    pub fn get(&self, slot: usize) -> Option<Vector> {
        self.row(slot).map(|(scale, values)| Vector { scale, values: values.into() })
    }

    pub fn borrow_vector(&self, slot: usize) -> Option<BorrowedVector<'_>> {
        self.row(slot).map(|(scale, values)| Vector { scale, values: values.into() })
    }

    pub fn cosine(&self, slot: usize, query: &QueryVector) -> Option<f32> {
        self.row(slot).map(|(scale, values)| query.cosine_with(&Vector { scale, values }))
    }

    /// Each slot that has a vector, with its cosine.
    pub fn cosines<'a>(&'a self, query: &'a QueryVector) -> impl Iterator<Item = (usize, f32)> + 'a {
        (0..self.scales.len()).filter_map(|slot| Some((slot, self.cosine(slot, query)?)))
    }

    /// Starts fetching a slot's vector into the processor's cache.
    #[inline]
    pub fn prefetch(&self, slot: usize) -> i8 {
        let values = self.values.get(slot * self.width..(slot + 1) * self.width).unwrap_or_default();
        let scale = self.scales.get(slot).map_or(0, |scale| scale.to_bits() as i8);
        let pairs = values.as_chunks::<128>().0;
        pairs.iter().fold(scale ^ values.last().unwrap_or(&0), |read, two| read ^ two[0] ^ two[64])
    }

    pub fn bytes(&self) -> usize {
        self.values.len()
    }

    /// None if it holds no vector.
    pub fn sketch(&self) -> Option<Sketch> {
        let vectors: Vec<_> = (0..self.scales.len()).filter_map(|slot| Some((slot, self.get(slot)?))).collect();
        let mean = Vector::sum(vectors.iter().map(|(_, vector)| (vector, 1.0)));
        let mut sketch = Sketch::around(mean.as_ref().or(vectors.first().map(|(_, first)| first))?);
        vectors.iter().for_each(|(slot, vector)| sketch.set(*slot, vector));
        Some(sketch)
    }
}

impl VectorBlock {
    pub fn from_sketch(sketch: Sketch) -> Self {
        Self { count: (0..sketch.slots()).filter(|slot| sketch.has(*slot)).count(), sketch: Some(sketch), full: None }
    }

    pub fn set(&mut self, slot: usize, vector: &Vector) {
        self.count += usize::from(!self.has(slot));
        match &mut self.sketch {
            Some(sketch) => sketch.set(slot, vector),
            None => _ = self.full.get_or_insert_default(),
        }
        self.full.iter_mut().for_each(|full| full.set(slot, vector));
    }

    pub fn clear(&mut self, slot: usize) {
        if !self.has(slot) {
            return;
        }
        self.count -= 1;
        self.sketch.iter_mut().for_each(|sketch| sketch.clear(slot));
        self.full.iter_mut().for_each(|full| full.set(slot, &Vector { scale: 0.0, values: vec![0; full.width] }));
    }

    pub fn has(&self, slot: usize) -> bool {
        match &self.sketch {
            Some(sketch) => sketch.has(slot),
            None => self.full.as_ref().is_some_and(|full| full.row(slot).is_some()),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cached_bytes(&self) -> usize {
        self.sketch.as_ref().and(self.full.as_ref()).map_or(0, FullVectors::bytes)
    }

    /// What it cannot do without.
    pub fn bytes(&self) -> usize {
        self.sketch.as_ref().map(Sketch::bytes).or(self.full.as_ref().map(FullVectors::bytes)).unwrap_or(0)
    }
}
