//! Writes the user's additions, corrections and removals to a team's file.

use super::file::{self, MAX_FACT_CHARS, TeamFile};
use super::{Base, Line, Status, current_with, memory_of, no_changes, personal, project_of, report};
use crate::access::Access;
use crate::api::{Fault, Result, State, TeamLine, TeamRequest, TeamSync};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::model::{Id, Memory};
use crate::store::audit::{self, Change};
use crate::{archive, lifecycle, reconcile, text};
use std::collections::{BTreeMap, BTreeSet};

/// Gives the file's new text. The file must have been followed, or the team's changes would pass for the user's.
pub fn share(call: &Call, indexes: &mut IndexCache, access: &Access, request: &TeamRequest) -> Result<TeamSync> {
    let namespaces = [project_of(access)?];
    let file = TeamFile::parse(&request.text)?;
    let mut base = Base::read(call.host, &namespaces[0])?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let included = request.include.iter().map(|id| corpus.resolve(id)).collect::<Result<BTreeSet<Doc>>>()?;
    let mut outcome = no_changes();

    let trail = audit::trail(call.host, &namespaces)?;
    let facts = file.facts();
    let mut listed = BTreeSet::new();
    let mut removed = BTreeSet::new();
    let mut corrections = BTreeSet::new();
    for (key, item) in &facts {
        let Some(line) = base.value.lines.get_mut(key) else { continue };
        let same_words = current_with(&corpus, &item.text);
        let memory = memory_of(&corpus, line)?.map(|(_, memory)| memory);
        if let Some(id) = same_words.or(memory.filter(|memory| still_holds(memory, &trail)).map(|memory| memory.id)) {
            *line = Line { memory: id, status: Status::Listed };
            listed.insert(id);
        } else {
            line.status = Status::Removed;
            removed.insert(*key);
            if let Some(doc) = corpus.find(line.memory) {
                corrections.insert(reconcile::versions(&corpus, doc)?[0].0);
            }
            outcome.removed.push(report(line.memory, &item.text));
        }
    }

    let mut added = BTreeMap::new();
    for (doc, memory) in candidates(call, &corpus, &listed)? {
        let fact = fact_of(&memory);
        let key = file::key_of(&fact);
        if facts.contains_key(&key) || added.contains_key(&key) {
            continue;
        }
        let reason = match base.value.lines.get(&key).map(|line| line.status) {
            _ if memory.secret || text::holds_secret(&fact) => Some("it holds a secret"),
            _ if fact.chars().count() > MAX_FACT_CHARS => Some("it is too long"),
            _ if included.contains(&doc) => None,
            Some(Status::Listed) if !request.text.trim().is_empty() && !corrections.contains(&doc) => {
                Some("an earlier share wrote it, and it is no longer in the file")
            }
            None if file.removed.contains(&key) => Some("the team has removed it"),
            // It was shared before, so someone has judged it fit.
            Some(_) => None,
            None if lifecycle::is_doubted(corpus.row(doc)) => Some("a later memory disagrees"),
            None if memory.usage.is_wrong() => Some("it was marked wrong"),
            None => personal::objection(&memory),
        };
        if let Some(reason) = reason {
            outcome
                .left_out
                .push(TeamLine { reason: Some(reason.into()), ..report(memory.id, &memory.masked_summary()) });
            continue;
        }
        base.value.lines.insert(key, Line { memory: memory.id, status: Status::Listed });
        outcome.added.push(report(memory.id, &fact));
        added.insert(key, fact);
    }

    outcome.text = Some(file.edited(&added, &removed)?);
    if request.dry_run != Some(true) {
        // Even the old text must be merged again, if the new one is discarded or reverted.
        base.value.digest = Id(0);
        let mut transaction = call.transaction();
        transaction.save(&base);
        transaction.commit()?;
    }
    Ok(outcome)
}

/// A memory that was archived, or evicted for room, is no reason to take its line from the team.
fn still_holds(memory: &Memory, trail: &[audit::Entry]) -> bool {
    match memory.state() {
        State::Superseded => false,
        State::Forgotten => {
            trail.iter().find(|entry| entry.memory == memory.id).is_some_and(|entry| entry.change == Change::Evicted)
        }
        _ => true,
    }
}

/// The current memories that no line of the file stands for, whole.
fn candidates(call: &Call, corpus: &Corpus, listed: &BTreeSet<Id>) -> Result<Vec<(Doc, Memory)>> {
    let is_candidate = |row: &Row| {
        row.state_at(call.now) == Some(State::Current) && !row.has(Row::DERIVED) && !listed.contains(&Id(row.id))
    };
    let docs: Vec<Doc> = corpus.rows().filter(|(_, row)| is_candidate(row)).map(|(doc, _)| doc).collect();
    let mut memories = corpus.memories(&docs)?;
    if let Some(cause) = archive::complete(call.host, &mut memories)? {
        return Err(Fault::Unavailable(format!("nothing was shared, since the archive is out of reach: {cause}")));
    }
    Ok(docs.into_iter().zip(memories).collect())
}

/// One line that means the same on any day.
fn fact_of(memory: &Memory) -> String {
    let words = text::one_line(&memory.text, MAX_FACT_CHARS + 1);
    memory.dates_in_words().map_or(words.clone(), |dates| format!("{words} ({dates})"))
}
