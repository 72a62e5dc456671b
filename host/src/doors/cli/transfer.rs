//! The long commands: `import`, `export` and `maintain`.

use super::{Context, input};
use crate::failure::{Kind, Result};
use crate::{encoding, home};
use clap::Args;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;

const FILE_BYTES: u64 = 2 << 30;
const BATCH_LINES: usize = 250;
const BATCH_BYTES: usize = 1 << 20;
const COUNTS: [&str; 3] = ["imported", "existing", "ignored"];

#[derive(Args)]
pub struct Import {
    /// A file with one JSON object a line, or - for standard input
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

impl Import {
    pub fn run(&self, context: &Context) -> Result<()> {
        let text = input::text(&self.file, FILE_BYTES)?;
        let batches = batches(&text);
        // Every line is checked before any is kept, so a wrong one changes nothing.
        if batches.len() > 1 && !self.dry_run {
            self.pass(context, &batches, true)?;
        }
        let [imported, existing, ignored] = self.pass(context, &batches, self.dry_run)?;
        let mut result = if self.dry_run { json!({}) } else { maintain(context)? };
        COUNTS.iter().zip([imported, existing, ignored]).for_each(|(name, count)| result[*name] = count.into());
        let verb = if self.dry_run { "Would import" } else { "Imported" };
        context
            .print(&result, &format!("{verb} {imported}; {existing} already there; {ignored} lines of other types."));
        Ok(())
    }

    fn pass(&self, context: &Context, batches: &[Vec<Line>], dry_run: bool) -> Result<[u64; 3]> {
        let (mut totals, progress) = ([0; 3], Progress::new());
        for batch in batches {
            let line = |line: &Line| json!({"number": line.number, "repeat": line.repeat, "json": encoding::repair_surrogates(line.json)});
            let args =
                json!({"lines": batch.iter().map(line).collect::<Value>(), "scope": self.scope, "dryRun": dry_run});
            let counts = context.call("import", args).map_err(|failure| match failure.kind {
                Kind::Invalid => {
                    Kind::Failed.because(format!("{}: {failure}. Nothing was imported", self.file.display()))
                }
                _ => failure,
            })?;
            totals.iter_mut().zip(COUNTS).for_each(|(total, name)| *total += counts[name].as_u64().unwrap_or(0));
            progress.show(&format!(
                "{} {} lines",
                if dry_run { "checked" } else { "read" },
                totals.iter().sum::<u64>()
            ));
        }
        Ok(totals)
    }
}

fn batches(text: &str) -> Vec<Vec<Line<'_>>> {
    let (mut batches, mut bytes, mut seen) = (vec![Vec::new()], 0, HashMap::<&str, u32>::new());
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

#[derive(Args)]
pub struct Export {
    /// Write to this file, which appears only once it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only this scope [default: every scope and audience]
    #[arg(long)]
    scope: Option<String>,
}

impl Export {
    pub fn run(&self, context: &Context) -> Result<()> {
        let Some(path) = &self.output else {
            return match self.write(context, &mut std::io::stdout().lock())? {
                Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                    Err(Kind::Failed.because(format!("cannot write: {error}")))
                }
                _ => Ok(()),
            };
        };
        let unwritable = |error| Kind::Failed.because(format!("cannot write {}: {error}", path.display()));
        let mut draft = home::draft_of(path).map_err(unwritable)?;
        let lines = self.write(context, &mut draft)?.map_err(unwritable)?;
        draft.as_file().sync_all().map_err(unwritable)?;
        draft.persist(path).map_err(|failed| unwritable(failed.error))?;
        context
            .print(&json!({"exported": lines, "file": path}), &format!("Wrote {lines} lines to {}.", path.display()));
        Ok(())
    }

    /// The inner result is the writer's.
    fn write(&self, context: &Context, writer: &mut impl Write) -> Result<std::io::Result<usize>> {
        let (mut writer, mut after, mut count) = (BufWriter::new(writer), Value::Null, 0);
        loop {
            let mut page = context.call("export", json!({"after": after, "scope": self.scope}))?;
            for line in page["lines"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                if let Err(error) = writeln!(writer, "{line}") {
                    return Ok(Err(error));
                }
                count += 1;
            }
            after = page["next"].take();
            if after.is_null() {
                return Ok(writer.flush().map(|()| count));
            }
        }
    }
}

/// Does the waiting work, and warns of what cannot be done now.
pub fn maintain(context: &Context) -> Result<Value> {
    let progress = Progress::new();
    let result = context.service.maintain(|did| progress.show(did))?;
    drop(progress);
    result["waiting"].as_array().into_iter().flatten().filter_map(Value::as_str).for_each(crate::warn);
    Ok(result)
}

/// One line on a terminal that rewrites itself, and is cleared at the end.
struct Progress {
    is_shown: bool,
}

impl Progress {
    fn new() -> Self {
        Self { is_shown: std::io::stderr().is_terminal() }
    }

    fn show(&self, state: &str) {
        if self.is_shown {
            eprint!("\r\x1b[2K{state}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
