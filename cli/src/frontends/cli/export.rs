//! `mymem export`.

use super::Context;
use super::markdown::Markdown;
use super::progress::Progress;
use crate::failure::{Kind, Result};
use clap::Args;
use serde_json::{Value, json};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;

#[derive(Args)]
pub struct Export {
    /// Write to this file, which appears only once it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only this scope [default: every scope and audience, or that of --project]
    #[arg(long)]
    scope: Option<String>,
    /// Markdown is for reading, and holds only the current memories [default: markdown for a .md file, else jsonl]
    #[arg(long, value_parser = ["jsonl", "markdown"])]
    format: Option<String>,
    /// Go on if the archive is out of reach, with summaries in place of the texts that are there
    #[arg(long)]
    allow_summaries: bool,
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
        let mut draft = mymem_files::draft_of(path).map_err(unwritable)?;
        let lines = self.write(context, &mut draft)?.map_err(unwritable)?;
        draft.as_file().sync_all().map_err(unwritable)?;
        draft.persist(path).map_err(|failed| unwritable(failed.error))?;
        context
            .print(&json!({"exported": lines, "file": path}), &format!("Wrote {lines} records to {}.", path.display()));
        Ok(())
    }

    /// Gives the count of records. The inner result is the writer's.
    fn write(&self, context: &Context, writer: &mut impl Write) -> Result<std::io::Result<usize>> {
        let mut output =
            Output { writer: BufWriter::new(writer), markdown: self.is_markdown().then(Markdown::default), count: 0 };
        // Standard output may be the same terminal.
        let progress = self.output.as_ref().map(|_| Progress::new());
        let scope = self.scope.as_ref().or(context.project.as_ref().map(|project| &project.name));
        let mut has_warned = false;
        let mut after = Value::Null;
        loop {
            let mut page = context.call("export", json!({"after": after, "scope": scope}))?;
            match page["notes"][0].as_str() {
                Some(note) if !self.allow_summaries => {
                    return Err(Kind::Failed.because(format!("{note}. Mend that, or accept it with --allow-summaries")));
                }
                Some(note) if !std::mem::replace(&mut has_warned, true) => crate::warn(note),
                _ => {}
            }
            let mut lines = page["lines"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Err(error) = lines.try_for_each(|line| output.add(line)) {
                return Ok(Err(error));
            }
            if let Some(progress) = &progress {
                progress.show(&format!("wrote {} records", output.count));
            }
            after = page["next"].take();
            if after.is_null() {
                return Ok(output.finish());
            }
        }
    }

    fn is_markdown(&self) -> bool {
        match &self.format {
            Some(format) => format == "markdown",
            None => {
                self.output.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("md"))
            }
        }
    }
}

/// Writes JSON Lines as they come, or gathers them to write as Markdown at the end.
struct Output<W: Write> {
    writer: BufWriter<W>,
    markdown: Option<Markdown>,
    count: usize,
}

impl<W: Write> Output<W> {
    fn add(&mut self, line: &str) -> std::io::Result<()> {
        let is_kept = match &mut self.markdown {
            Some(markdown) => markdown.add(line),
            None => writeln!(self.writer, "{line}").map(|()| true)?,
        };
        self.count += usize::from(is_kept);
        Ok(())
    }

    fn finish(mut self) -> std::io::Result<usize> {
        if let Some(markdown) = self.markdown {
            markdown.write(&mut self.writer)?;
        }
        self.writer.flush()?;
        Ok(self.count)
    }
}
