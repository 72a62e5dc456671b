//! The version that follows a memory. It keeps whatever the change does not touch.

use crate::access::Access;
use crate::api::{Category, Channel, Result};
use crate::call::Call;
use crate::index::{Corpus, Doc};
use crate::model::{Id, Memory, Namespace, Origin, Provenance, Timestamp, Usage};
use crate::reconcile::{Edits, Statement, conflicts, supersede};
use crate::text::{self, hash};

/// New words that share less with the old ones are about something else.
const SAME_SUBJECT: f32 = 0.5;

/// A person's edit puts the same statement better. What the assistant corrects in a conversation is news from there.
pub fn is_news(access: &Access) -> bool {
    access.session.is_some()
}

/// A memory with new words.
pub fn reworded(
    call: &Call,
    access: &Access,
    old: &Memory,
    namespace: Namespace,
    words: &str,
    category: Category,
) -> Memory {
    let agent = access.agent.clone();
    let session = access.session.clone();
    let source = Provenance { origin: Origin::Tool, agent, session, speaker: old.source.speaker.clone(), quote: None };
    let said = |words: &str, at: Timestamp| {
        Statement::new(Memory::new(old.id, namespace.clone(), words, category, at, source.clone()), &access.zone).memory
    };
    let has_name = |text: &str, name: &str| text::fold(text).contains(&text::fold(name));
    let names = old.entities.iter().filter(|name| has_name(words, name) || !has_name(&old.text, name));
    let mut new = Memory {
        id: call.new_id(),
        external_id: old.external_id.clone(),
        tags: old.tags.clone(),
        entities: names.cloned().collect(),
        ..said(words, call.now)
    };
    new.standing |= old.standing && category.channel() == Channel::Knowledge;
    new.standing &= access.automation.is_none();
    // In a group, whoever corrects a memory cannot make it a standing order of another speaker.
    new.standing &= !access.is_group() || new.source.speaker == access.speaker();
    if is_news(access) {
        // A corrected event still happened when it did.
        return Memory { at: if category.channel() == Channel::Experience { old.at } else { new.at }, ..new };
    }

    // A "tomorrow" that was there before is still the day after it was said.
    if new.dates.iter().all(|date| old.text.contains(&date.words)) {
        let (before, after) = (said(&old.text, old.at), said(words, old.at));
        let has_ended = old.valid_until.is_some_and(|until| until <= call.now);
        new.happens = if after.happens == before.happens { old.happens.clone() } else { after.happens };
        new.valid_until =
            if after.valid_until == before.valid_until && !has_ended { old.valid_until } else { after.valid_until };
        new.end_checked = new.valid_until.is_some();
        new.dates = after.dates;
    }
    if text::overlap(&text::terms(&old.text), &text::terms(words)) >= SAME_SUBJECT {
        new.situations.clone_from(&old.situations);
    }
    // Curation and a team's file would overwrite what still seemed theirs.
    if old.source.origin != Origin::Derived && !old.is_from_team() {
        new.source = old.source.clone();
        new.edited = true;
        new.place.clone_from(&old.place);
        new.place.iter_mut().filter(|_| !words.starts_with(old.lead_and_body().0)).for_each(|place| place.lead = 0);
    }
    Memory { at: old.at, archived: old.archived, usage: Usage { wrong: 0, ..old.usage }, ..new }
}

/// Retires the latest version in favour of a new one, which takes over its conflicts.
pub fn follow(corpus: &Corpus, edits: &mut Edits, old: &Memory, new: &mut Memory, is_news: bool) -> Result<()> {
    supersede(corpus, edits, old.id, new)?;
    conflicts::inherit(corpus, edits, old, new, is_news)
}

/// Adds a copy of an earlier version after the latest one, and gives it. The caller makes the entry in the trail.
pub fn revive(call: &Call, corpus: &Corpus, edits: &mut Edits, earlier: Doc, newest: &Memory) -> Result<Memory> {
    let version = corpus.memory(earlier)?;
    let replaced_at = version.superseded_by.and_then(|id| corpus.find(id)).map(|doc| corpus.row(doc).valid_from);
    let mut new = Memory {
        // A call that is repeated draws the same random ids again.
        id: Id(hash(&["revived", &newest.id.to_string()])),
        valid_from: call.now,
        // A passing fact keeps its own end. Any other ended only because it was replaced.
        valid_until: version.valid_until.filter(|until| Some(until.0) != replaced_at),
        superseded_by: None,
        links: Vec::new(),
        archived: newest.archived,
        ..version
    };
    follow(corpus, edits, newest, &mut new, false)?;
    edits.add_with_vector(new.clone(), corpus.vectors(&[earlier])?.pop().flatten());
    Ok(new)
}
