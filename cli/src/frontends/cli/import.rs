//! `mymem import`.

use super::progress::{Progress, flush};
use super::{Context, input};
use crate::encoding;
use crate::failure::{Failure, Kind, Result};
use crate::sources::{self, Format, Source};
use clap::Args;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const BATCH_LINES: usize = 250;
const BATCH_BYTES: usize = 1 << 20;
/// The text shows this many notices. `--json` has them all.
const SHOWN_NOTICES: usize = 10;
const COUNTS: [&str; 3] = ["imported", "existing", "ignored"];

#[derive(Args)]
pub struct Import {
    /// An export, JSON Lines, a Mnemon database, Markdown, a .mmr file, OpenClaw's workspace, or - for standard input
    file: PathBuf,
    /// The scope for lines that name none [default: the agent's own]
    #[arg(long)]
    scope: Option<String>,
    /// Check and count, and change nothing
    #[arg(long)]
    dry_run: bool,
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

impl Import {
    pub fn run(&self, context: &Context) -> Result<()> {
        let source = self.read(context)?;
        source.warnings.iter().for_each(|warning| crate::warn(format!("{}: {warning}", self.file.display())));
        let batches = batches(&source.lines);
        // Every line is checked before any is kept, so a wrong one changes nothing.
        if batches.len() > 1 && !self.dry_run {
            self.pass(context, &source, &batches, true)?;
        }
        let Totals { counts, notices } = self.pass(context, &source, &batches, self.dry_run)?;
        let [imported, existing, ignored] = counts;
        let mut result = if self.dry_run { json!({}) } else { flush(context)? };
        COUNTS.iter().zip(counts).for_each(|(name, count)| result[*name] = count.into());
        let verb = if self.dry_run { "Would import" } else { "Imported" };
        let mut text = format!("{verb} {imported}; {existing} already there.");
        text.extend(
            (ignored > 0)
                .then(|| format!("\nSkipped lines of other types, with no text, or erased earlier: {ignored}")),
        );
        for (reason, count) in &source.skipped {
            result["skipped"][reason] = (*count).into();
            text.push_str(&format!("\nSkipped {reason}: {count}"));
        }
        text.extend(notices.iter().take(SHOWN_NOTICES).map(|notice| format!("\nNote: {notice}")));
        if notices.len() > SHOWN_NOTICES {
            text.push_str(&format!("\n{} more notes are in the output of --json.", notices.len() - SHOWN_NOTICES));
        }
        if !notices.is_empty() {
            result["notices"] = notices.into();
        }
        context.print(&result, &text);
        Ok(())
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
