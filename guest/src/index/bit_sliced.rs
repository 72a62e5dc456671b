//! A positional population count: for each of many slots, how many of some bit columns have that slot's bit set.
//!
//! The counters are bit-sliced: there is one column for each binary digit, so one instruction adds for 128 slots.
//! Columns are summed by a tree of carry-save adders, as in the Harley-Seal population count.

use super::kernels::{Plane, and, down, not, or, repeated, up, xor};
use bytemuck::{Pod, Zeroable};

pub const PLANE_SLOTS: usize = 128;
pub const LINE_SLOTS: usize = 4 * PLANE_SLOTS;
/// Columns are added this many at a time.
pub const AT_ONCE: usize = 16;

/// One cache line of a column.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u8; LINE_SLOTS / 8]);

type Digits = [Plane; 8];

/// A slot's byte in a column, and its bit in that. [`BitSlicedCounter::counts`] then comes out in the order of the slots.
pub fn position(slot: usize) -> (usize, u8) {
    (slot / PLANE_SLOTS * 16 + slot % 16, 1 << (slot / 16 % 8))
}

/// For each 128 slots, a byte each.
pub struct BitSlicedCounter(Vec<[Digits; 4]>);

/// A carry-save adder: adds two bits to a digit, and gives the carry.
#[inline(always)]
fn carry(digit: &mut Plane, one: Plane, other: Plane) -> Plane {
    let odd = xor(one, other);
    let carried = or(and(one, other), and(odd, *digit));
    *digit = xor(odd, *digit);
    carried
}

#[inline(always)]
fn add_four([ones, twos, ..]: &mut Digits, columns: &[&[Plane; 4]], plane: usize) -> Plane {
    let carried =
        [carry(ones, columns[0][plane], columns[1][plane]), carry(ones, columns[2][plane], columns[3][plane])];
    carry(twos, carried[0], carried[1])
}

#[inline(always)]
fn add_eight(digits: &mut Digits, columns: &[&[Plane; 4]], plane: usize) -> Plane {
    let carried = [add_four(digits, columns, plane), add_four(digits, &columns[4..], plane)];
    carry(&mut digits[2], carried[0], carried[1])
}

#[inline(always)]
fn add_sixteen(digits: &mut Digits, columns: &[&[Plane; 4]; AT_ONCE], plane: usize) {
    let carried = [add_eight(digits, columns, plane), add_eight(digits, &columns[8..], plane)];
    let mut carried = carry(&mut digits[3], carried[0], carried[1]);
    for digit in &mut digits[4..] {
        (*digit, carried) = (xor(*digit, carried), and(*digit, carried));
    }
}

/// An 8×8 bit-matrix transpose in each byte lane, which turns the bit-sliced digits into one byte a slot.
#[inline(always)]
fn transpose(digits: &mut Digits) {
    for (step, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        for pair in 0..4 {
            let low = pair / step * 2 * step + pair % step;
            let moved = and(xor(down(digits[low], step as u32), digits[low + step]), repeated(mask));
            digits[low + step] = xor(digits[low + step], moved);
            digits[low] = xor(digits[low], up(moved, step as u32));
        }
    }
}

/// Software prefetch by plain reads. With nothing in between to wait for, the processor fetches many lines at once.
#[inline(never)]
fn prefetch(columns: &[Line], lines: usize, chosen: &[usize]) -> u8 {
    let Some(last) = lines.checked_sub(1) else { return 0 };
    match columns.as_chunks::<4>() {
        (whole, _) if lines == 4 => {
            chosen.iter().fold(0, |read, index| whole[*index].iter().fold(read, |read, line| read ^ line.0[0]))
        }
        _ => {
            chosen.iter().fold(0, |read, index| read ^ columns[index * lines].0[0] ^ columns[index * lines + last].0[0])
        }
    }
}

impl BitSlicedCounter {
    /// Of columns that are `lines` long, adds some and subtracts others. Each list is a multiple of [`AT_ONCE`], and
    /// at most 127, long.
    pub fn difference(columns: &[Line], lines: usize, added: &[usize], subtracted: &[usize]) -> Self {
        std::hint::black_box(prefetch(columns, lines, subtracted) ^ prefetch(columns, lines, added));
        // Counting from -1 and then flipping every bit gives the negative of the count.
        let mut counter = Self(vec![[[repeated(0xff); 8]; 4]; lines]);
        counter.add(columns, subtracted);
        counter.0.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|digit| *digit = not(*digit));
        counter.add(columns, added);
        counter.0.as_flattened_mut().iter_mut().for_each(transpose);
        counter
    }

    #[inline(never)]
    fn add(&mut self, columns: &[Line], chosen: &[usize]) {
        let columns = bytemuck::cast_slice::<_, [Plane; 4]>(columns);
        let lines = self.0.len();
        for batch in chosen.as_chunks::<AT_ONCE>().0 {
            for (line, [first, second, third, fourth]) in self.0.iter_mut().enumerate() {
                let mut read = [&columns[line]; AT_ONCE];
                for (read, index) in read.iter_mut().zip(batch) {
                    *read = &columns[index * lines + line];
                }
                add_sixteen(first, &read, 0);
                add_sixteen(second, &read, 1);
                add_sixteen(third, &read, 2);
                add_sixteen(fourth, &read, 3);
            }
        }
    }

    pub fn counts(&self) -> impl Iterator<Item = &[i8; PLANE_SLOTS]> {
        self.0.as_flattened().iter().map(bytemuck::cast_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_counts_as_a_plain_sum_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for lines in [1, 3, 4] {
            let (mut columns, mut expected) = (vec![Line::zeroed(); 192 * lines], vec![0i8; lines * LINE_SLOTS]);
            for (index, column) in columns.chunks_mut(lines).enumerate() {
                for (slot, sum) in expected.iter_mut().enumerate() {
                    // Each slot has its own chance, so that the sums cover their whole range.
                    if random.u8(..255) < if index < 96 { slot as u8 } else { !slot as u8 } {
                        bytemuck::cast_slice_mut::<_, u8>(column)[position(slot).0] |= position(slot).1;
                        *sum += if index < 96 { -1 } else { 1 };
                    }
                }
            }
            assert_eq!((expected[0], expected[255]), (96, -96));
            let all: Vec<usize> = (0..192).collect();
            let counter = BitSlicedCounter::difference(&columns, lines, &all[96..], &all[..96]);
            assert_eq!(counter.counts().flatten().copied().collect::<Vec<_>>(), expected);
        }
    }
}
