//! `mymem import`.

use super::backfill::{self, Backfilled, Counts};
use super::progress::{Progress, flush};
use super::{Context, input};
use crate::encoding;
use crate::failure::{Failure, Kind, Result};
use crate::sources::conversations::{Conversations, UNKNOWN_AUDIENCE};
use crate::sources::{self, Format, Source};
use clap::Args;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

const BATCH_LINES: usize = 250;
const BATCH_BYTES: usize = 1 << 20;
/// The text shows this many notices. `--json` has them all.
const SHOWN_NOTICES: usize = 10;
const COUNTS: [&str; 3] = ["imported", "existing", "ignored"];

#[derive(Args, Default)]
pub struct Import {
    /// OpenClaw's folder or workspace, Claude Code's transcripts, a data export of ChatGPT or Claude, an export of
    /// MyMem, JSON Lines, a Mnemon database, Markdown, a .mmr file, or - for standard input
    file: PathBuf,
    /// The scope for lines that name none [default: the agent's own]
    #[arg(long)]
    scope: Option<String>,
    /// Check and count, and change nothing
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
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    /// How many identical lines came before it.
    repeat: u32,
    json: &'a str,
}

/// What one pass over the lines found.
#[derive(Default)]
struct Totals {
    /// In the order of [`COUNTS`].
    counts: [u64; 3],
    notices: Vec<String>,
}

/// What an import did, of memories and of conversations.
#[derive(Default)]
pub struct Summary {
    imported: u64,
    existing: u64,
    /// The fields of the result that only one of the two has.
    details: serde_json::Map<String, Value>,
    /// What was imported, in words.
    lines: Vec<String>,
    skipped: BTreeMap<String, usize>,
    notices: Vec<String>,
    /// Why a file could not be read to its end.
    bad_file: Option<String>,
}

impl Summary {
    /// Adds its fields to a result.
    pub fn to_json(&self, mut result: Value) -> Value {
        result["imported"] = self.imported.into();
        result["existing"] = self.existing.into();
        self.details.iter().for_each(|(name, value)| result[name] = value.clone());
        self.skipped.iter().for_each(|(reason, count)| result["skipped"][reason] = (*count).into());
        if !self.notices.is_empty() {
            result["notices"] = json!(self.notices);
        }
        result
    }

    pub fn text(&self) -> String {
        let mut lines = self.lines.clone();
        lines.extend(self.skipped.iter().map(|(reason, count)| format!("Skipped {reason}: {count}")));
        if self.skipped.contains_key(UNKNOWN_AUDIENCE) {
            lines.push(
                "If nobody but you has talked to this assistant in private, --only-me takes more of them.".into(),
            );
        }
        lines.extend(self.notices.iter().take(SHOWN_NOTICES).map(|notice| format!("Note: {notice}")));
        if self.notices.len() > SHOWN_NOTICES {
            lines.push(format!("{} more notes are in the output of --json.", self.notices.len() - SHOWN_NOTICES));
        }
        mymem_escape::for_person(&lines.join("\n"))
    }
}

impl Import {
    /// The import of a path with no options.
    pub fn of(file: &Path) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn run(&self, context: &Context) -> Result<()> {
        let summary = self.bring_in(context)?;
        let worked = if self.dry_run { json!({}) } else { flush(context)? };
        context.print(&summary.to_json(worked), &summary.text());
        summary.bad_file.map_or(Ok(()), |cause| Err(Kind::Failed.because(mymem_escape::for_person(&cause))))
    }

    /// Imports what the path holds. A workspace holds both notes and conversations.
    pub fn bring_in(&self, context: &Context) -> Result<Summary> {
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
        let Backfilled { conversations, counts, findings } = backfill::run(context, found, options)?;
        let Counts { imported, existing, chat_calls, .. } = counts;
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
        // Every line is checked before any is kept, so a wrong one changes nothing.
        if batches.len() > 1 && !self.dry_run {
            self.pass(context, &source, &batches, true)?;
        }
        let Totals { counts: [imported, existing, ignored], notices } =
            self.pass(context, &source, &batches, self.dry_run)?;
        summary.imported += imported;
        summary.existing += existing;
        summary.details.insert("ignored".into(), ignored.into());
        let what = if summary.lines.is_empty() { "" } else { " from notes" };
        summary.lines.push(format!("{} {imported}{what}; {existing} already there.", self.verb()));
        let ignored_line = format!("Skipped lines of other types, with no text, or erased earlier: {ignored}");
        summary.lines.extend((ignored > 0).then_some(ignored_line));
        summary.skipped.extend(source.skipped);
        summary.notices.extend(notices);
        Ok(())
    }

    fn verb(&self) -> &'static str {
        if self.dry_run { "Would import" } else { "Imported" }
    }

    fn read(&self, context: &Context) -> Result<Source> {
        let read = |path: &Path| input::text(path, sources::MAX_BYTES);
        let component = |method: &str, args| context.call(method, args);
        let source = match Format::of(&self.file) {
            Format::Folder => Source::of_folder(&self.file, read, &component),
            Format::Database => Source::of_database(&self.file),
            Format::Text => Source::of_text(&self.file, read(&self.file)?, &component),
        };
        source.map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &str) -> Failure {
        Kind::Failed.because(format!("{}: {cause}. Nothing was imported", self.file.display()))
    }

    fn pass(&self, context: &Context, source: &Source, batches: &[Vec<Line>], dry_run: bool) -> Result<Totals> {
        let mut totals = Totals::default();
        let progress = Progress::new();
        let lines: usize = batches.iter().map(Vec::len).sum();
        for batch in batches {
            let line = |line: &Line| json!({"number": line.number, "repeat": line.repeat, "json": encoding::repair_surrogates(line.json)});
            let args =
                json!({"lines": batch.iter().map(line).collect::<Value>(), "scope": self.scope, "dryRun": dry_run});
            let (outcome, coded) = mymem_messages::collect(|| context.call("import", args));
            let counts = outcome.map_err(|failure| match failure.kind {
                Kind::Invalid => self.refusal(&source.locate(&failure.message, &coded)),
                _ => failure,
            })?;
            for (total, name) in totals.counts.iter_mut().zip(COUNTS) {
                *total += counts[name].as_u64().unwrap_or(0);
            }
            let notices = counts["notices"].as_array().into_iter().flatten().filter_map(Value::as_str);
            totals.notices.extend(notices.map(|notice| source.locate(notice, &coded)));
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
