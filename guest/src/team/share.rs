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
    let trail = audit::trail(call.host, &namespaces)?;
    let is_new_file = request.text.trim().is_empty();
    let mut merge = Merge {
        corpus: &corpus,
        file: &file,
        base: &mut base.value,
        included,
        is_new_file,
        corrections: BTreeSet::new(),
        outcome: no_changes(),
    };
    let Checked { listed, removed } = merge.check_lines(&trail)?;
    let added = merge.add(candidates(call, &corpus, &listed)?);
    let outcome = TeamSync { text: Some(file.edited(&added, &removed)?), ..merge.outcome };
    if request.dry_run != Some(true) {
        // Even the old text must be merged again, if the new one is discarded or reverted.
        base.value.digest = Id(0);
        let mut transaction = call.transaction();
        transaction.save(&base);
        transaction.commit()?;
    }
    Ok(outcome)
}

/// The user's side of the three-way merge.
struct Merge<'a> {
    corpus: &'a Corpus<'a>,
    file: &'a TeamFile<'a>,
    base: &'a mut Base,
    /// The memories that the user has named to be shared.
    included: BTreeSet<Doc>,
    is_new_file: bool,
    /// The newest versions of the memories whose lines are removed.
    corrections: BTreeSet<Doc>,
    outcome: TeamSync,
}

#[derive(Default)]
struct Checked {
    /// The memories whose lines stay.
    listed: BTreeSet<Id>,
    /// The keys of the lines whose memories the user has retired.
    removed: BTreeSet<Id>,
}

impl Merge<'_> {
    /// Holds each known line of the file against its memory.
    fn check_lines(&mut self, trail: &[audit::Entry]) -> Result<Checked> {
        let mut checked = Checked::default();
        for (key, item) in self.file.facts() {
            let Some(line) = self.base.lines.get_mut(&key) else { continue };
            let same_words = current_with(self.corpus, &item.text);
            let memory = memory_of(self.corpus, line)?.map(|(_, memory)| memory);
            if let Some(id) = same_words.or(memory.filter(|memory| still_holds(memory, trail)).map(|memory| memory.id))
            {
                *line = Line { memory: id, status: Status::Listed };
                checked.listed.insert(id);
                continue;
            }
            line.status = Status::Removed;
            checked.removed.insert(key);
            if let Some(doc) = self.corpus.find(line.memory) {
                self.corrections.insert(reconcile::versions(self.corpus, doc)?[0].0);
            }
            self.outcome.removed.push(report(line.memory, &item.text));
        }
        Ok(checked)
    }

    /// The new lines, by their keys. Each candidate that gets none is reported, with the reason.
    fn add(&mut self, candidates: Vec<(Doc, Memory)>) -> BTreeMap<Id, String> {
        let facts = self.file.facts();
        let mut added = BTreeMap::new();
        for (doc, memory) in candidates {
            let fact = fact_of(&memory);
            let key = file::key_of(&fact);
            if facts.contains_key(&key) || added.contains_key(&key) {
                continue;
            }
            if let Some(reason) = self.objection(doc, &memory, &fact, key) {
                let line = TeamLine { reason: Some(reason.into()), ..report(memory.id, &memory.masked_summary()) };
                self.outcome.left_out.push(line);
                continue;
            }
            self.base.lines.insert(key, Line { memory: memory.id, status: Status::Listed });
            self.outcome.added.push(report(memory.id, &fact));
            added.insert(key, fact);
        }
        added
    }

    /// Why a memory is not shared, if so.
    fn objection(&self, doc: Doc, memory: &Memory, fact: &str, key: Id) -> Option<&'static str> {
        match self.base.lines.get(&key).map(|line| line.status) {
            _ if memory.secret || text::holds_secret(fact) => Some("it holds a secret"),
            _ if fact.chars().count() > MAX_FACT_CHARS => Some("it is too long"),
            _ if self.included.contains(&doc) => None,
            Some(Status::Listed) if !self.is_new_file && !self.corrections.contains(&doc) => {
                Some("an earlier share wrote it, and it is no longer in the file")
            }
            None if self.file.removed.contains(&key) => Some("the team has removed it"),
            // It was shared before, so someone has judged it fit.
            Some(_) => None,
            None if lifecycle::is_doubted(self.corpus.row(doc)) => Some("a later memory disagrees"),
            None if memory.usage.is_wrong() => Some("it was marked wrong"),
            None => personal::objection(memory),
        }
    }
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
