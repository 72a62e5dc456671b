//! `mymem import`.

use super::backfill::{self, Backfilled, Counts};
use super::import_summary::{Summary, is_sample};
use super::progress::{Progress, flush, flush_without_vectors};
use super::{Context, input};
use crate::encoding;
use crate::failure::{Failure, Kind, Result};
use crate::frontends::detached;
use crate::notes;
use crate::sources::conversations::Conversations;
use crate::sources::{self, Format, Note, Source, markdown, mem0};
use clap::Args;
use mymem_models::Models;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const BATCH_LINES: usize = 250;
const BATCH_BYTES: usize = 1 << 20;
const COUNTS: [&str; 3] = ["imported", "existing", "ignored"];
/// The vectors of more messages than this take more than a few seconds, and are left to the background.
const MAX_AWAITED_MESSAGES: u64 = 1000;
const VECTORS_FOLLOW: &str = "They can be found by their words now. Search by meaning follows in the background, \
    newest first; `mymem maintain` waits for it.";

#[derive(Args, Default)]
pub struct Import {
    /// OpenClaw's folder or workspace, Claude Code's transcripts, a data export of ChatGPT or Claude, an export of
    /// MyMem or mem0, JSON Lines, a Mnemon database, a knowledge graph, Markdown, a .mmr file, or - for standard input
    file: PathBuf,
    /// The scope for lines that name none [default: the agent's own]
    #[arg(long)]
    scope: Option<String>,
    /// Check, count and show samples, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also have the chat model draw facts from the conversations. It first says how many calls that takes
    #[arg(long)]
    extract: bool,
    /// Make those calls without asking
    #[arg(long, short)]
    yes: bool,
    /// Nobody else has talked to OpenClaw in private, so the messages that it did not attribute are yours
    #[arg(long)]
    only_me: bool,
    /// The user whose memories to take from an export of mem0
    #[arg(long, value_name = "ID")]
    user: Option<String>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    /// How many identical lines came before it.
    repeat: u32,
    json: &'a str,
}

/// What one pass over the memories found.
#[derive(Default)]
struct Totals {
    /// In the order of [`COUNTS`].
    counts: [u64; 3],
    /// Why each wrong line was skipped.
    wrong_lines: Vec<String>,
    notices: Vec<String>,
}

impl Import {
    /// The import of a path with no options.
    pub fn of(file: &Path) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn run(&self, context: &Context) -> Result<()> {
        let (summary, worked) = self.import(context)?;
        context.print(&summary.to_json(worked), &summary.text());
        summary.bad_file.map_or(Ok(()), |cause| Err(Kind::Failed.because(mymem_escape::for_person(&cause))))
    }

    /// Imports what the path holds, and does the work that follows. Gives what `maintain` would say of that.
    pub fn import(&self, context: &Context) -> Result<(Summary, Value)> {
        let mut summary = self.bring_in(context)?;
        if self.dry_run {
            return Ok((summary, json!({})));
        }
        let has_embedder =
            Models::from_config(&context.service.settings()?.document)?.embedder.is_some_and(|it| it.client.is_ok());
        // Extraction compares each fact with the stored ones by meaning, so it needs the embedder at once.
        if summary.messages <= MAX_AWAITED_MESSAGES || self.extract || !has_embedder {
            return Ok((summary, flush(context)?));
        }
        let worked = flush_without_vectors(context)?;
        detached::work_due(&context.service);
        summary.lines.push(VECTORS_FOLLOW.into());
        Ok((summary, worked))
    }

    /// A workspace holds both notes and conversations.
    fn bring_in(&self, context: &Context) -> Result<Summary> {
        let conversations = Conversations::at(&self.file);
        let has_memories = conversations.as_ref().is_none_or(|found| found.have_notes_beside(&self.file));
        if self.scope.is_some() && !has_memories {
            return Err(Kind::Invalid.because("--scope is for memories; conversations go to their agent's own scope"));
        }
        // A wrong note changes nothing, and neither does a refusal to pay for --extract.
        let source = has_memories.then(|| self.read(context)).transpose()?;
        let mut summary = Summary::default();
        match conversations {
            None if self.extract || self.only_me => {
                return Err(self.refusal("--extract and --only-me are for conversations, and this holds none"));
            }
            None => {}
            Some(_) if has_memories && !backfill::are_episodes_kept(context) => {
                summary.notices.push("the conversations here are left out, because episodes.enabled is false".into());
            }
            Some(conversations) => self.add_conversations(context, &conversations, &mut summary)?,
        }
        source.map_or(Ok(()), |source| self.add_memories(context, source, &mut summary))?;
        Ok(summary)
    }

    fn add_conversations(&self, context: &Context, found: &Conversations, summary: &mut Summary) -> Result<()> {
        let options = backfill::Options {
            dry_run: self.dry_run,
            extract: self.extract,
            is_agreed: self.yes,
            is_only_user: self.only_me,
        };
        let (backfilled, coded) = mymem_messages::collect(|| backfill::run(context, found, options));
        let Backfilled { conversations, counts, findings } = backfilled?;
        summary.add_samples(&coded);
        let Counts { imported, existing, chat_calls, .. } = counts;
        summary.messages = imported;
        summary.imported += imported;
        summary.existing += existing;
        summary.details.insert("conversations".into(), conversations.into());
        let (messages, conversations) = (counted(imported, "message"), counted(conversations, "conversation"));
        summary.lines.push(format!("{} {messages} of {conversations}; {existing} already there.", self.verb()));
        if self.extract {
            summary.details.insert("chatCalls".into(), chat_calls.into());
            summary.lines.push(format!("Extracting facts takes {} to the chat model.", counted(chat_calls, "call")));
        }
        summary.bad_file = findings.bad_file;
        summary.skipped.extend(findings.skipped.into_iter().map(|(reason, count)| (reason.to_owned(), count)));
        summary.notices.extend(findings.problems);
        Ok(())
    }

    fn add_memories(&self, context: &Context, source: Source, summary: &mut Summary) -> Result<()> {
        source.warnings.iter().for_each(|warning| crate::warn(format!("{}: {warning}", self.file.display())));
        let batches = batches(&source.lines);
        // A line from a newer MyMem stops the import, so all are checked before any is kept.
        if batches.len() > 1 && !self.dry_run {
            self.add_lines(context, &source, &batches, true, &mut Summary::default())?;
        }
        let mut totals = self.add_lines(context, &source, &batches, self.dry_run, summary)?;
        self.add_notes(context, &source.notes, &mut totals, summary)?;
        let Totals { counts: [imported, existing, ignored], wrong_lines, notices } = totals;
        if let Some(first) = wrong_lines.first().filter(|_| imported + existing == 0) {
            return Err(self.refusal(first));
        }
        summary.imported += imported;
        summary.existing += existing;
        summary.details.insert("ignored".into(), ignored.into());
        let what = if summary.details.contains_key("conversations") { " from notes" } else { "" };
        summary.lines.insert(
            usize::from(!what.is_empty()),
            format!("{} {imported}{what}; {existing} already there.", self.verb()),
        );
        let others = ignored - wrong_lines.len() as u64;
        let ignored_line = format!("Skipped lines of other types, with no text, or erased earlier: {others}");
        summary.lines.extend((others > 0).then_some(ignored_line));
        summary.skipped.extend(source.skipped);
        summary.skipped.extend((!wrong_lines.is_empty()).then(|| ("wrong lines".to_owned(), wrong_lines.len())));
        summary
            .notices
            .extend(notices.into_iter().chain(wrong_lines.iter().map(|cause| format!("{cause}; it is skipped"))));
        Ok(())
    }

    /// A file that is mirrored is only brought up to date, since facts from it would double its notes.
    fn add_notes(&self, context: &Context, notes: &[Note], totals: &mut Totals, summary: &mut Summary) -> Result<()> {
        if notes.is_empty() {
            return Ok(());
        }
        let is_mirrored = notes::is_mirrored(&context.service, context.caller["agent"].as_str().unwrap_or_default());
        let (mirrored, others): (Vec<_>, Vec<_>) =
            notes.iter().partition(|note| self.scope.is_none() && is_mirrored(&note.file));
        if !mirrored.is_empty() {
            summary.skipped.insert("files that are mirrored, and so need no import".into(), mirrored.len());
            if !self.dry_run {
                notes::sync(&context.service)?;
            }
        }
        let progress = Progress::new();
        let mut archived = 0;
        for Note { file, path, text } in others {
            progress.show(&mymem_escape::for_person(path));
            let modified =
                file.metadata().and_then(|it| it.modified()).ok().and_then(|it| jiff::Timestamp::try_from(it).ok());
            let described = json!({"file": file.to_string_lossy(), "path": path, "modified": modified.map(|time| format!("{time:.3}"))});
            let request = json!({"file": described, "scope": self.scope, "dryRun": self.dry_run});
            let send = || markdown::send(text, "import.notes", &request, &|method, args| context.import(method, args));
            let (read, coded) = mymem_messages::collect(send);
            let read = read?;
            summary.add_samples(&coded);
            totals
                .counts
                .iter_mut()
                .zip([read.added, read.existing, read.ignored])
                .for_each(|(total, count)| *total += count);
            totals
                .notices
                .extend(read.notices.iter().filter(|it| !is_sample(it, &coded)).map(|it| format!("{path}, {it}")));
            archived += read.removed;
        }
        if archived > 0 {
            let verb = if self.dry_run { "Would archive" } else { "Archived" };
            summary
                .lines
                .push(format!("{verb} {archived} of an earlier import, which the files no longer hold as they were."));
            summary.details.insert("archived".into(), archived.into());
        }
        Ok(())
    }

    fn verb(&self) -> &'static str {
        if self.dry_run { "Would import" } else { "Imported" }
    }

    fn read(&self, context: &Context) -> Result<Source> {
        let read = |path: &Path| input::text(path, sources::MAX_BYTES);
        let component = |method: &str, args| context.call(method, args);
        let source = match Format::of(&self.file) {
            Format::Folder => Source::of_folder(&self.file, read),
            Format::Zip => mem0::unpack(&self.file),
            Format::Database => Source::of_database(&self.file),
            Format::Text => Source::of_text(&self.file, read(&self.file)?, &component),
        };
        let source =
            source.and_then(|mut source| mem0::keep_one_user(&mut source, self.user.as_deref()).map(|()| source));
        source.map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &str) -> Failure {
        Kind::Failed.because(format!("{}: {cause}. Nothing was imported", self.file.display()))
    }

    fn add_lines(
        &self,
        context: &Context,
        source: &Source,
        batches: &[Vec<Line>],
        dry_run: bool,
        summary: &mut Summary,
    ) -> Result<Totals> {
        let mut totals = Totals::default();
        let progress = Progress::new();
        let lines: usize = batches.iter().map(Vec::len).sum();
        for batch in batches.iter().filter(|_| source.notes.is_empty()) {
            let line = |line: &Line| json!({"number": line.number, "repeat": line.repeat, "json": encoding::repair_surrogates(line.json)});
            let args =
                json!({"lines": batch.iter().map(line).collect::<Value>(), "scope": self.scope, "dryRun": dry_run});
            let (outcome, coded) = mymem_messages::collect(|| context.import("import", args));
            let counts = outcome.map_err(|failure| match failure.kind {
                Kind::Invalid => self.refusal(&source.locate(&failure.message)),
                _ => failure,
            })?;
            for (total, name) in totals.counts.iter_mut().zip(COUNTS) {
                *total += counts[name].as_u64().unwrap_or(0);
            }
            summary.add_samples(&coded);
            for notice in counts["notices"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                match coded.iter().find(|message| message.text == notice).map_or("", |message| &message.code) {
                    "would_keep" => {}
                    "line_skipped" => {
                        totals.wrong_lines.push(source.locate(notice.trim_end_matches("; it is skipped")))
                    }
                    "scope_unreadable" if totals.notices.iter().any(|known| known == notice) => {}
                    "scope_unreadable" => totals.notices.insert(0, notice.to_owned()),
                    _ => totals.notices.push(source.locate(notice)),
                }
            }
            let verb = if dry_run { "checked" } else { "read" };
            let done: u64 = totals.counts.iter().sum();
            progress.show(&format!("{verb} {done} of {lines} lines"));
        }
        Ok(totals)
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn batches(text: &str) -> Vec<Vec<Line<'_>>> {
    let mut batches = vec![Vec::new()];
    let mut bytes = 0;
    let mut seen = HashMap::<&str, u32>::new();
    for (number, json) in (1..).zip(text.split('\n').map(str::trim)).filter(|(_, json)| !json.is_empty()) {
        bytes += json.len();
        if batches.last().is_some_and(|batch| batch.len() == BATCH_LINES || bytes > BATCH_BYTES) {
            batches.push(Vec::new());
            bytes = json.len();
        }
        let repeat = *seen.entry(json).and_modify(|count| *count += 1).or_default();
        batches.last_mut().into_iter().for_each(|batch| batch.push(Line { number, repeat, json }));
    }
    batches
}
