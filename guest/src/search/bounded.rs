//! [`f32::min`] and [`f32::max`] for values that are numbers. On WASM those two are calls, which spill every register.

pub trait Bounded {
    fn at_least(self, least: Self) -> Self;
    fn at_most(self, most: Self) -> Self;
}

impl Bounded for f32 {
    #[inline(always)]
    fn at_least(self, least: f32) -> f32 {
        if self < least { least } else { self }
    }

    #[inline(always)]
    fn at_most(self, most: f32) -> f32 {
        if most < self { most } else { self }
    }
}
