//! Brings the changes in a team's file into the project's memory.

use super::file::{Item, MAX_FACT_CHARS, TeamFile};
use super::{Base, Line, Status, current_with, memory_of, no_changes, project_of, report};
use crate::access::Access;
use crate::api::{Category, Result, State, TeamLine, TeamRequest, TeamSync};
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::model::{Id, Memory, Namespace, Origin, Provenance, Timestamp};
use crate::reconcile::{self, Edits};
use crate::store::audit::Change;
use crate::text::{self, hash};
use crate::{deletion, language};
use std::collections::BTreeSet;

pub fn follow(call: &Call, indexes: &mut IndexCache, access: &Access, request: &TeamRequest) -> Result<TeamSync> {
    let project = project_of(access)?;
    let mut base = Base::read(call.host, &project)?;
    let digest = Id(hash(&[&request.text]));
    if base.value.digest == digest {
        return Ok(no_changes());
    }
    let before = base.value.clone();
    let file = TeamFile::parse(&request.text)?;
    let namespaces = [project];
    indexes.load(&namespaces)?;
    let seed = call.new_id();
    let mut merge = Merge::new(call, indexes, &namespaces, seed, request.history.as_deref());
    let facts = file.facts();
    for item in facts.values() {
        let line = merge.take_in(item, base.value.lines.get(&item.key))?;
        base.value.lines.extend(line.map(|line| (item.key, line)));
    }
    for (key, line) in base.value.lines.iter_mut().filter(|(key, _)| !facts.contains_key(key)) {
        line.status = merge.take_out(*key, line, file.removed.contains(key))?;
    }
    let Merge { edits, report, .. } = merge;
    if report.needs_history {
        return Ok(TeamSync { needs_history: true, ..no_changes() });
    }
    if request.dry_run != Some(true) {
        // The digest lets an unchanged file be skipped. A file that still lists a removed line is read each time,
        // since the same text may later come from a commit that reverts the removal.
        let has_stale_line =
            facts.keys().any(|key| base.value.lines.get(key).is_some_and(|line| line.status == Status::Removed));
        base.value.digest = if has_stale_line { Id(0) } else { digest };
        let mut transaction = call.transaction();
        if base.value != before {
            transaction.save(&base);
        }
        edits.write(call, &mut transaction)?;
        transaction.commit()?;
    }
    Ok(report)
}

/// Hides the teammates' facts, until the file is followed again. The user's own stay.
pub fn leave(call: &Call, indexes: &mut IndexCache, access: &Access, request: &TeamRequest) -> Result<TeamSync> {
    let namespaces = [project_of(access)?];
    let mut base = Base::read(call.host, &namespaces[0])?;
    indexes.load(&namespaces)?;
    let mut merge = Merge::new(call, indexes, &namespaces, Id(0), Some(""));
    for (key, line) in &mut base.value.lines {
        line.status = merge.take_out(*key, line, false)?;
    }
    if request.dry_run != Some(true) {
        base.value.digest = Id(0);
        let mut transaction = call.transaction();
        transaction.save(&base);
        merge.edits.write(call, &mut transaction)?;
        transaction.commit()?;
    }
    Ok(merge.report)
}

/// What the commits that lead to a checkout have ever had in the file.
struct History {
    facts: BTreeSet<Id>,
    tombstones: BTreeSet<Id>,
}

struct Merge<'a> {
    call: &'a Call<'a>,
    corpus: Corpus<'a>,
    project: &'a Namespace,
    /// The ids of new memories are derived from it.
    seed: Id,
    history: Option<History>,
    edits: Edits,
    report: TeamSync,
}

impl<'a> Merge<'a> {
    fn new(
        call: &'a Call,
        indexes: &'a IndexCache,
        namespaces: &'a [Namespace; 1],
        seed: Id,
        history: Option<&str>,
    ) -> Self {
        let history = history.map(TeamFile::read).map(|all| History { facts: all.keys(), tombstones: all.removed });
        let edits = Edits::by(Memory::TEAM_FILE);
        Self {
            call,
            corpus: indexes.corpus(namespaces),
            project: &namespaces[0],
            seed,
            history,
            edits,
            report: no_changes(),
        }
    }

    /// Asks the history. If the host has not given it, the call only tells the host to do so.
    fn history_has(&mut self, ask: impl FnOnce(&History) -> bool) -> bool {
        self.report.needs_history |= self.history.is_none();
        self.history.as_ref().is_some_and(ask)
    }

    /// Acts on a line that the file has. Gives its new entry in the base, if it gets one.
    fn take_in(&mut self, item: &Item, known: Option<&Line>) -> Result<Option<Line>> {
        let is_due = match known.map(|line| line.status) {
            None | Some(Status::Absent) => true,
            Some(Status::Listed) => false,
            // If this branch has had the tombstone, someone has lifted it on purpose.
            Some(Status::Removed) => self.history_has(|history| history.tombstones.contains(&item.key)),
        };
        if !is_due {
            return Ok(None);
        }
        let listed = |memory: Id| Some(Line { memory, status: Status::Listed });
        if let Some(id) = current_with(&self.corpus, &item.text) {
            return Ok(listed(id));
        }
        match known.map(|line| memory_of(&self.corpus, line)).transpose()?.flatten() {
            Some((doc, memory)) if memory.superseded_by.is_none() => {
                if memory.state() == State::Forgotten {
                    reconcile::set_forgotten(&self.corpus, &mut self.edits, doc, None)?;
                    self.report.added.push(report(memory.id, &memory.text));
                }
                Ok(listed(memory.id))
            }
            _ => Ok(self.create(item)?.and_then(listed)),
        }
    }

    fn create(&mut self, item: &Item) -> Result<Option<Id>> {
        let id = Id(hash(&[&self.seed.to_string(), &item.key.to_string()]).max(1));
        let memory = as_memory(id, self.project, &item.text, self.call.now);
        let objection = if item.text.chars().count() > MAX_FACT_CHARS {
            Some(format!("it is over {MAX_FACT_CHARS} characters"))
        } else if memory.text.is_empty() || text::tells_only_a_secret(&memory.text) {
            Some("it is private, or only tells a secret".into())
        } else {
            deletion::erased_among(self.call.host, &[&memory])?[0].then(|| "you have erased it".into())
        };
        if objection.is_some() {
            let text = text::shorten(&memory.text, 80);
            self.report.left_out.push(TeamLine { id: String::new(), text, reason: objection });
            return Ok(None);
        }
        self.report.added.push(report(id, &memory.text));
        self.edits.add(memory, None, Change::Created);
        Ok(Some(id))
    }

    /// Acts on a line that the file lacks, and gives its new status.
    fn take_out(&mut self, key: Id, line: &Line, has_tombstone: bool) -> Result<Status> {
        if line.status != Status::Listed {
            return Ok(line.status);
        }
        let Some((doc, memory)) = memory_of(&self.corpus, line)?.filter(|(_, it)| it.state() == State::Current) else {
            return Ok(if has_tombstone { Status::Removed } else { Status::Listed });
        };
        // The user's own fact may be on another branch, or they took it out before they committed the file.
        if !has_tombstone && !memory.is_from_team() && !self.history_has(|history| history.facts.contains(&key)) {
            return Ok(Status::Listed);
        }
        reconcile::set_forgotten(&self.corpus, &mut self.edits, doc, Some(self.call.now))?;
        self.report.removed.push(report(memory.id, &memory.text));
        Ok(Status::Absent)
    }
}

/// It is never a standing instruction, and never about who the user is.
fn as_memory(id: Id, project: &Namespace, fact: &str, now: Timestamp) -> Memory {
    let words = text::redact(language::without_private(fact).trim());
    let category = match language::guess_category(&words) {
        Category::Profile | Category::Preferences => Category::Entities,
        category => category,
    };
    let source = Provenance {
        origin: Origin::Import,
        agent: project.scope.clone(),
        session: Some(Memory::TEAM_FILE.into()),
        speaker: None,
        quote: None,
    };
    Memory::new(id, project.clone(), &words, category, now, source)
}
