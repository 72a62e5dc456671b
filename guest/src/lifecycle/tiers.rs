//! Tiers and exponential decay. Both follow from a memory's figures and the time, so they need no upkeep.

use crate::api::{Category, Channel, State};
use crate::index::Row;
use crate::model::Timestamp;

const HALF_LIFE_DAYS: f32 = 30.0;
const KNOWLEDGE_FACTOR: f32 = 3.0;
const EXPERIENCE_FACTOR: f32 = 0.7;
/// From either of these, a memory is never evicted.
pub const IMPORTANT: f32 = 0.8;
pub const OFTEN_USED: u16 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Core,
    Working,
    Peripheral,
}

impl Tier {
    /// Age alone never moves a memory: it sinks only when it is also minor, doubted or unhelpful.
    pub fn of(row: &Row, now: Timestamp) -> Self {
        let is_knowledge = row.category().channel() == Channel::Knowledge;
        let is_proven = row.importance >= IMPORTANT && (row.uses >= OFTEN_USED || row.category() == Category::Profile);
        let is_earned = (is_knowledge && is_proven) || row.uses >= 10 || row.has(Row::STANDING);
        let is_weak =
            row.importance < if is_knowledge { 0.4 } else { 0.6 } || row.confidence < 0.5 || row.utility < -0.2;
        match () {
            () if row.has(Row::PINNED) || (is_earned && row.utility >= 0.0 && row.confidence >= 0.5) => Self::Core,
            () if row.has(Row::WRONG) || (is_weak && row.uses < OFTEN_USED && half_lives(row, now) > 2.0) => {
                Self::Peripheral
            }
            () => Self::Working,
        }
    }

    pub fn name(self) -> &'static str {
        ["core", "working", "peripheral"][self as usize]
    }
}

pub fn layer(row: &Row, now: Timestamp) -> &'static str {
    match Tier::of(row, now) {
        _ if row.state_at(now) != Some(State::Current) => "archive",
        Tier::Core => "durable",
        _ if row.has(Row::DERIVED) => "reflection",
        _ => "working",
    }
}

/// How long it has gone unused, in half-lives of its channel.
fn half_lives(row: &Row, now: Timestamp) -> f32 {
    let factor = if row.category().channel() == Channel::Experience { EXPERIENCE_FACTOR } else { KNOWLEDGE_FACTOR };
    (now.0 - row.at.max(row.used_at)).max(0) as f32 / Timestamp::DAY as f32 / (HALF_LIFE_DAYS * factor)
}

/// From 1 when new or just used, towards 0. The core tier fades at half the pace, and the peripheral at twice.
pub fn freshness(row: &Row, now: Timestamp) -> f32 {
    (-half_lives(row, now) * [0.5, 1.0, 2.0][Tier::of(row, now) as usize]).exp2()
}

/// What a memory is worth keeping.
pub fn effective_importance(row: &Row, now: Timestamp) -> f32 {
    let proof = (1.0 + f32::from(row.uses).ln_1p()) * (1.0 + row.utility);
    row.importance * row.confidence * proof * (0.2 + 0.8 * freshness(row, now))
}

/// A passage and a note are in no tier.
pub fn tier_name(row: &Row, now: Timestamp) -> &'static str {
    match () {
        () if row.has(Row::PASSAGE) => "episode",
        () if row.has(Row::NOTE) => "note",
        () => Tier::of(row, now).name(),
    }
}
