//! The columns that the index keeps of each memory.

use super::kernels::flagless;
use crate::api::{Category, State};
use crate::model::{Memory, Origin, Passage, Place, Timestamp, Voice};
use crate::text::{Manner, hash};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// The columns that filters and ranking read. An erased slot is all zeros, but for its neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub id: u64,
    pub at: i64,
    pub valid_from: i64,
    /// `i64::MAX` while it has no end.
    pub valid_until: i64,
    /// When it was last used or confirmed, or 0.
    pub used_at: i64,
    /// A hash of the source's session, or 0.
    pub conversation: u32,
    /// A hash of the speaker, or 0.
    pub speaker: u32,
    /// The slots before and after it in its conversation, or [`Row::NO_SLOT`].
    pub previous: u32,
    pub next: u32,
    pub importance: f32,
    pub confidence: f32,
    pub utility: f32,
    pub uses: u16,
    traits: u16,
    /// In terms, without function words.
    pub length: u32,
    pub manner: Manner,
    category: u8,
    /// 0 when erased; otherwise one more than the [`State`].
    state: u8,
}

impl Row {
    pub const NO_SLOT: u32 = u32::MAX;

    pub const PINNED: u16 = 1;
    pub const STANDING: u16 = 2;
    pub const IMPORTED: u16 = 4;
    pub const DERIVED: u16 = 8;
    pub const WRONG: u16 = 16;
    pub const CONFLICTED: u16 = 32;
    /// The traits from here to `HAS_HIDDEN` are those of a [`Passage`].
    pub const PASSAGE: u16 = 1 << 6;
    pub const BY_ASSISTANT: u16 = 1 << 7;
    pub const TITLE: u16 = 1 << 8;
    pub const BROUGHT_IN: u16 = 1 << 9;
    pub const OPENS: u16 = 1 << 10;
    /// It is not the first part of its message.
    pub const CONTINUES: u16 = 1 << 11;
    pub const HAS_HIDDEN: u16 = 1 << 12;
    /// A mirrored note. One that is [`Place::search_only`] also has `BROUGHT_IN`.
    pub const NOTE: u16 = 1 << 13;
    /// See [`Place::in_prompt`].
    pub const IN_PROMPT: u16 = 1 << 14;
    /// See [`Place::outdated`].
    pub const OUTDATED: u16 = 1 << 15;

    pub fn erased() -> Self {
        Self { previous: Self::NO_SLOT, next: Self::NO_SLOT, ..Self::zeroed() }
    }

    pub(super) fn new(memory: &Memory, length: usize, manner: Manner) -> Self {
        let short_hash = |name: Option<&str>| name.map_or(0, Self::short_hash);
        // Passages with no session still follow each other.
        let session = memory.source.session.as_deref().or(memory.passage.as_ref().map(|_| ""));
        let mut row = Self {
            id: memory.id.0,
            conversation: short_hash(session),
            speaker: short_hash(memory.source.speaker.as_deref()),
            length: length as u32,
            manner,
            ..Self::erased()
        };
        row.refresh(memory);
        row
    }

    /// Stands for a session or a speaker. It is never 0.
    pub fn short_hash(name: &str) -> u32 {
        hash(&[name]) as u32 | 1
    }

    /// Takes in the fields that can change.
    pub(super) fn refresh(&mut self, memory: &Memory) {
        self.at = memory.at.0;
        self.valid_from = memory.valid_from.0;
        self.valid_until = memory.valid_until.map_or(i64::MAX, |until| until.0);
        self.importance = memory.importance as f32;
        self.confidence = memory.confidence as f32;
        self.utility = memory.usage.utility();
        self.uses = memory.usage.uses().try_into().unwrap_or(u16::MAX);
        self.used_at = memory.usage.used_at.map_or(0, |used| used.0);
        let traits = [
            (Self::PINNED, memory.pinned),
            (Self::STANDING, memory.standing),
            (Self::IMPORTED, memory.source.origin == Origin::Import),
            (Self::DERIVED, memory.source.origin == Origin::Derived),
            (Self::WRONG, memory.usage.is_wrong()),
            (Self::CONFLICTED, !memory.conflicts.is_empty()),
            (Self::NOTE, memory.namespace.is_notes()),
        ];
        self.traits = bit_set(&traits)
            | memory.passage.as_deref().map_or(0, passage_traits)
            | memory.place.as_deref().map_or(0, place_traits);
        self.category = memory.category as u8;
        self.state = memory.state() as u8 + 1;
    }

    /// Whether a row that was read as bytes can be followed and counted with.
    pub(super) fn is_sound_at(&self, slot: u32) -> bool {
        // Some 17,000 years, in milliseconds.
        let is_a_time = |time: i64| time.unsigned_abs() < 1 << 49;
        if self.state().is_none() {
            return *self == Self::erased();
        }
        (self.previous < slot || self.previous == Self::NO_SLOT)
            && [self.at, self.valid_from, self.used_at].into_iter().all(is_a_time)
            && (self.valid_until == i64::MAX || is_a_time(self.valid_until))
    }

    pub fn category(&self) -> Category {
        Category::ALL[usize::from(self.category) % Category::ALL.len()]
    }

    /// None when the slot was erased.
    pub fn state(&self) -> Option<State> {
        let index = self.state.checked_sub(1)?;
        [State::Current, State::Superseded, State::Forgotten, State::Archived].get(usize::from(index)).copied()
    }

    /// As [`Row::state`], which leaves out what time alone changes.
    pub fn state_at(&self, now: Timestamp) -> Option<State> {
        if self.is_current() && self.valid_until <= now.0 { Some(State::Expired) } else { self.state() }
    }

    /// Whether it has any of some traits.
    pub fn has(&self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    /// For a passage, whether it is a person's own words.
    pub fn is_own_words(&self) -> bool {
        !self.has(Self::BY_ASSISTANT | Self::TITLE | Self::BROUGHT_IN)
    }

    /// Whether it is an imported line of a conversation, and so no statement that stands alone.
    pub fn is_transcript(&self) -> bool {
        self.has(Self::IMPORTED) && self.speaker != 0 && !self.has(Self::PASSAGE)
    }

    /// Whether it is current at a time, and nobody has called it wrong.
    pub fn holds_at(&self, now: Timestamp) -> bool {
        self.state_at(now) == Some(State::Current) && !self.has(Self::WRONG)
    }

    pub fn is_current(&self) -> bool {
        self.state == State::Current as u8 + 1
    }

    /// Whether it was the version in force at a time. A forgotten memory never was.
    pub fn was_true_at(&self, moment: Timestamp) -> bool {
        matches!(self.state(), Some(State::Current | State::Superseded | State::Archived))
            && (self.valid_from..self.valid_until).contains(&moment.0)
    }
}

fn passage_traits(passage: &Passage) -> u16 {
    bit_set(&[
        (Row::PASSAGE, true),
        (Row::BY_ASSISTANT, passage.voice == Voice::Assistant),
        (Row::TITLE, passage.voice == Voice::Title),
        (Row::BROUGHT_IN, passage.brought_in),
        (Row::OPENS, passage.opens),
        (Row::CONTINUES, passage.part > 0),
        (Row::HAS_HIDDEN, !passage.hidden.is_empty()),
    ])
}

fn place_traits(place: &Place) -> u16 {
    bit_set(&[(Row::IN_PROMPT, place.in_prompt), (Row::BROUGHT_IN, place.search_only), (Row::OUTDATED, place.outdated)])
}

fn bit_set(traits: &[(u16, bool)]) -> u16 {
    traits.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit).sum()
}

/// The little of a [`Row`] that a search reads for every match, small enough to stay in the processor's cache.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowSummary(u16);

impl RowSummary {
    pub fn of(row: &Row) -> Self {
        let is_lasting = row.is_current() && row.valid_until == i64::MAX;
        let length = row.length.min(u32::from(u16::MAX >> 3)) as u16;
        let is_guarded = row.has(Row::BROUGHT_IN | Row::WRONG | Row::IN_PROMPT);
        Self(length << 3 | u16::from(is_guarded) << 2 | u16::from(row.has(Row::PINNED)) << 1 | u16::from(is_lasting))
    }

    pub fn length(self) -> f32 {
        (self.0 >> 3).into()
    }

    /// Whether it has a trait that may keep it out of a prompt.
    pub fn is_guarded(self) -> bool {
        self.0 & 4 != 0
    }

    pub fn is_pinned(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether it is current, with no end in sight.
    pub fn is_lasting(self) -> bool {
        self.0 & 1 != 0
    }
}

/// What following a conversation needs of a [`Row`], in a byte. Its neighbours there are mostly the slots beside it.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct ThreadLinks(u8);

impl ThreadLinks {
    const HAS_PREVIOUS: u8 = 1;
    const PREVIOUS_IS_BESIDE: u8 = 2;
    const HAS_NEXT: u8 = 4;
    const NEXT_IS_BESIDE: u8 = 8;
    const ADDRESSES: u8 = 16;

    pub fn of(row: &Row, slot: u32) -> Self {
        let flag = |bit: u8, holds: bool| bit * u8::from(holds);
        Self(
            flag(Self::HAS_PREVIOUS, row.previous != Row::NO_SLOT)
                | flag(Self::PREVIOUS_IS_BESIDE, slot.checked_sub(1) == Some(row.previous))
                | flag(Self::HAS_NEXT, row.next != Row::NO_SLOT)
                | flag(Self::NEXT_IS_BESIDE, row.next == slot + 1)
                | flag(Self::ADDRESSES, row.manner.has(Manner::ASKS) || row.manner.has(Manner::SECOND_PERSON)),
        )
    }

    /// The slot before its own, which it reads from the rows only if it must.
    #[inline(always)]
    pub fn previous(self, slot: u32, rows: &[Row]) -> Option<u32> {
        if self.0 & Self::PREVIOUS_IS_BESIDE != 0 {
            return Some(slot - 1);
        }
        (self.0 & Self::HAS_PREVIOUS != 0).then(|| rows[slot as usize].previous)
    }

    #[inline(always)]
    pub fn next(self, slot: u32, rows: &[Row]) -> Option<u32> {
        if self.0 & Self::NEXT_IS_BESIDE != 0 {
            return Some(slot + 1);
        }
        (self.0 & Self::HAS_NEXT != 0).then(|| rows[slot as usize].next)
    }

    /// The slots of a conversation up to `reach` on each side of one, if they all lie beside each other.
    /// It may say None although they do. `reach` must be under 16.
    #[inline(always)]
    pub fn stretch(all: &[Self], slot: u32, reach: u32) -> Option<Range<u32>> {
        let around = all.get(slot.checked_sub(15)? as usize..)?.first_chunk::<31>()?;
        let lacking = |thread_links: &[Self], flag: u8| {
            flagless(bytemuck::cast_slice(thread_links).first_chunk().unwrap_or(&[0; 16]), flag)
        };
        let before = lacking(&around[..16], Self::PREVIOUS_IS_BESIDE).leading_zeros().min(reach);
        let after = lacking(&around[15..], Self::NEXT_IS_BESIDE).trailing_zeros().min(reach);
        let jumps = |steps: u32, at: u32, flag: u8| (steps < reach) & (around[at as usize].0 & flag != 0);
        let is_scattered = jumps(before, 15 - before, Self::HAS_PREVIOUS) | jumps(after, 15 + after, Self::HAS_NEXT);
        (!is_scattered).then_some(slot - before..slot + after + 1)
    }

    /// Whether it asks something, or speaks to someone.
    pub fn addresses(self) -> bool {
        self.0 & Self::ADDRESSES != 0
    }
}
