//! Epsilon-greedy exploration: gives unproven memories a small chance, so that those shown first do not win for ever.

use crate::search::Found;

/// The share of prompts in which the last place may go to the runner-up.
const CHANCE: f32 = 0.1;
/// A memory that has been shown this often has had its chance.
const PROVEN: u32 = 3;

/// Cuts a ranking to a limit. `roll` is from 0 to 1. The best memory always keeps its place, and the runner-up
/// has passed the same gate as the rest.
pub fn explore(found: &mut Vec<Found>, limit: usize, roll: f32) {
    let shown = |index: usize| found.get(index).map(|found| found.memory.usage.shown);
    if limit > 1 && roll < CHANCE && shown(limit) == Some(0) && shown(limit - 1).is_some_and(|shown| shown >= PROVEN) {
        found.swap(limit - 1, limit);
    }
    found.truncate(limit);
}
