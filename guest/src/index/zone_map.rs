//! A zone map: the earliest and latest time in each part of a segment, so that a search for a period skips most rows.

use crate::store::SEGMENT_SLOTS;
use std::ops::{Range, RangeInclusive};

const PARTS: usize = if cfg!(any(test, fuzzing)) { 4 } else { 32 };
const PART_SLOTS: u32 = SEGMENT_SLOTS / PARTS as u32;

#[derive(Debug, Default)]
pub struct ZoneMap {
    whole: Bounds,
    parts: [Bounds; PARTS],
}

#[derive(Debug)]
struct Bounds {
    earliest: i64,
    latest: i64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { earliest: i64::MAX, latest: i64::MIN }
    }
}

impl Bounds {
    fn meet(&self, times: &RangeInclusive<i64>) -> bool {
        self.earliest <= *times.end() && *times.start() <= self.latest
    }
}

impl ZoneMap {
    pub fn include(&mut self, slot: u32, at: i64) {
        for bounds in [&mut self.whole, &mut self.parts[(slot / PART_SLOTS) as usize]] {
            bounds.earliest = bounds.earliest.min(at);
            bounds.latest = bounds.latest.max(at);
        }
    }

    pub fn span(&self) -> RangeInclusive<i64> {
        self.whole.earliest..=self.whole.latest
    }

    pub fn may_be_within(&self, slot: u32, times: &RangeInclusive<i64>) -> bool {
        self.parts[(slot / PART_SLOTS) as usize].meet(times)
    }

    /// The stretches of slots that may be.
    pub fn near(&self, times: &RangeInclusive<i64>) -> impl Iterator<Item = Range<u32>> {
        let parts = if self.whole.meet(times) { &self.parts[..] } else { &[] };
        (0..)
            .step_by(PART_SLOTS as usize)
            .zip(parts)
            .filter(|(_, part)| part.meet(times))
            .map(|(at, _)| at..at + PART_SLOTS)
    }
}
