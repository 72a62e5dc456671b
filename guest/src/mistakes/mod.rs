//! Finds what the rules of MyMem 1.0 did to true facts and today's would not, and on request takes it back.

mod guesses;
#[cfg(test)]
mod tests;

use crate::api::{self, ExamineRequest, Fault, Mistakes, Result, State};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::language::{self, Relation};
use crate::model::{Memory, NamespaceKey, Origin, Timestamp, Zone, scope};
use crate::queue::attempts;
use crate::reconcile::{self, Edits, conflicts};
use crate::store::audit::Change;
use crate::store::{self, Head, keys};
use crate::text;

/// How many memories one call reads.
const PAGE: usize = 32;
const MAX_SUCCESSORS: usize = 32;
/// Capture by rule gave this confidence, and capture by model gave more.
const BY_RULE: f64 = 0.8;

#[derive(Clone, Copy)]
enum Mistake {
    /// A later statement replaced it without proof.
    Retired { by: Doc },
    /// It was given an end that it does not state.
    Expired,
    /// A remark was made a standing instruction.
    Instruction,
}

/// Looks at one page of one namespace. The cursor is the key of the last slot that was looked at.
pub fn review(call: &Call, indexes: &mut IndexCache, request: &ExamineRequest) -> Result<Mistakes> {
    let (from, first) = match request.after.as_deref().map(keys::parse_slot) {
        None => (keys::HEADS.to_owned(), 0),
        Some(Some((_, namespace, u32::MAX))) => (keys::just_after(&keys::head(namespace)), 0),
        Some(Some((_, namespace, slot))) => (keys::head(namespace), slot + 1),
        Some(None) => return Err(Fault::Invalid("after must be the `next` of the page before".into())),
    };
    let mut transaction = call.transaction();
    let Some(entry) = call.host.scan(&from, &keys::end_of(keys::HEADS), 1)?.pop() else {
        if request.repair {
            attempts::retry_set_aside(call, &mut transaction)?;
        }
        return transaction.commit().map(|()| Mistakes { mistakes: Vec::new(), next: None });
    };
    let key: NamespaceKey =
        entry.key[keys::HEADS.len()..].parse().map_err(|cause: String| store::damaged(&entry.key, &cause))?;
    let namespace = store::decode::<Head>(&entry).ok().map(|head| head.namespace);
    let namespaces: Vec<_> = namespace.into_iter().filter(|namespace| namespace.is_facts()).collect();
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let is_suspect = |doc: &Doc| {
        let row = corpus.row(*doc);
        matches!(row.state(), Some(State::Current | State::Superseded))
            && (row.valid_until != i64::MAX || row.has(Row::STANDING))
    };
    let docs: Vec<Doc> = corpus.slots(first..u32::MAX).filter(is_suspect).take(PAGE).collect();
    let mut edits = Edits::default();
    let mut mistakes = Vec::new();
    for (doc, memory) in docs.iter().zip(corpus.memories(&docs)?) {
        let Some(mistake) = find(&corpus, *doc, &memory)? else { continue };
        mistakes.push(api::Mistake {
            id: memory.id.to_string(),
            summary: memory.masked_summary(),
            cause: format!("{}, in {}", mistake.cause(&corpus)?, memory.namespace.scope),
        });
        if request.repair {
            take_back(&corpus, &mut edits, *doc, mistake)?;
        }
    }
    edits.write(call, &mut transaction)?;
    transaction.commit()?;
    let last = docs.last().filter(|_| docs.len() == PAGE).map_or(u32::MAX, |last| last.slot);
    Ok(Mistakes { mistakes, next: Some(keys::memory(key, last)) })
}

impl Mistake {
    fn cause(self, corpus: &Corpus) -> Result<String> {
        Ok(match self {
            Self::Retired { by } => {
                format!("replaced without proof by \"{}\"", text::shorten(&corpus.memory(by)?.masked_summary(), 60))
            }
            Self::Expired => "given an end that it does not state".into(),
            Self::Instruction => "taken for a standing instruction".into(),
        })
    }
}

fn find(corpus: &Corpus, doc: Doc, memory: &Memory) -> Result<Option<Mistake>> {
    // The user may have undone the mistake, or said the thing again.
    let is_other_in_force = |doc: Doc| corpus.row(doc).id != memory.id.0 && corpus.summary(doc).is_lasting();
    if memory.end_checked || corpus.marked(Marker::Statement(&memory.text)).any(is_other_in_force) {
        return Ok(None);
    }
    if let Some(successor) = memory.superseded_by {
        let Some(by) = corpus.find(successor) else { return Ok(None) };
        // What replaced the guess may have the proof that the guess lacked.
        let is_proof =
            |(_, later): &(Doc, Memory)| reconcile::relation_by_rule(&later.text, &memory.text) > Relation::Conflicts;
        let is_mistake = was_retired_by_guess(memory, &corpus.memory(by)?)
            && !reconcile::newer(corpus, doc, MAX_SUCCESSORS)?.iter().any(is_proof);
        return Ok(is_mistake.then_some(Mistake::Retired { by }));
    }
    let is_captured_by_rule = memory.source.origin == Origin::Capture && memory.confidence <= BY_RULE;
    // Version 1.0 had neither projects nor habits, whose instructions have other wordings.
    let is_of_coding = scope::is_project(&memory.source.agent) || memory.namespace.scope == scope::HABITS;
    let is_remark =
        memory.standing && is_captured_by_rule && !is_of_coding && !memory.wordings().any(language::is_standing);
    Ok(expired_by_guess(memory).then_some(Mistake::Expired).or(is_remark.then_some(Mistake::Instruction)))
}

fn was_retired_by_guess(old: &Memory, new: &Memory) -> bool {
    // An undo, or a corrected event, makes a version that is valid from later than it was said.
    let is_statement = matches!(new.source.origin, Origin::Tool | Origin::Capture) && new.valid_from == new.at;
    // A rule left the old subject on the new memory, and a correction by the user did not.
    let keeps_subject = guesses::subject(&old.text)
        .is_none_or(|subject| text::fold(&new.text).contains(&subject) || new.entities.contains(&subject));
    is_statement && keeps_subject && guesses::retired(&old.text, &new.text)
}

fn expired_by_guess(memory: &Memory) -> bool {
    let Some(end) = memory.valid_until else { return false };
    // A period ends at midnight. Any other end is the moment of a statement that replaced several facts at once.
    let has_lost_to_a_rival = end.0 % Timestamp::MINUTE != 0 && memory.source.origin != Origin::Import;
    // Version 1.0 may have put dates in the text, so the quote is read too.
    let states_its_end = memory.wordings().any(|wording| language::expiry(wording, memory.at, &Zone::utc()).is_some());
    let was_guessed = memory.source.origin != Origin::Import && memory.wordings().any(guesses::expired);
    has_lost_to_a_rival || (was_guessed && !states_its_end)
}

fn take_back(corpus: &Corpus, edits: &mut Edits, doc: Doc, mistake: Mistake) -> Result<()> {
    match mistake {
        Mistake::Retired { by } => {
            reconcile::reinstate(corpus, edits, doc, by)?;
            // If the later one may still be a change, it must come first.
            let mut later = edits.change(corpus, by)?.clone();
            let earlier = edits.change(corpus, doc)?;
            if reconcile::relation_by_rule(&later.text, &earlier.text) == Relation::Conflicts {
                conflicts::mark_conflict(earlier, &mut later);
                *edits.change(corpus, by)? = later;
            }
        }
        Mistake::Expired => edits.change(corpus, doc)?.valid_until = None,
        Mistake::Instruction => edits.change(corpus, doc)?.standing = false,
    }
    let memory = edits.change(corpus, doc)?.clone();
    edits.audit(&memory, Change::Restored, None);
    Ok(())
}
