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

    /// The inner result is the writer's.
    fn write(&self, context: &Context, writer: &mut impl Write) -> Result<std::io::Result<usize>> {
        let (mut writer, mut after, mut count) = (BufWriter::new(writer), Value::Null, 0);
        let is_named_so =
            self.output.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("md"));
        let mut markdown =
            self.format.as_ref().map_or(is_named_so, |format| format == "markdown").then(Markdown::default);
        // Standard output may be the same terminal.
        let progress = self.output.as_ref().map(|_| Progress::new());
        let mut has_warned = false;
        let scope = self.scope.as_ref().or(context.project.as_ref().map(|project| &project.name));
        loop {
            let mut page = context.call("export", json!({"after": after, "scope": scope}))?;
            match page["notes"][0].as_str() {
                Some(note) if !self.allow_summaries => {
                    return Err(Kind::Failed.because(format!("{note}. Mend that, or accept it with --allow-summaries")));
                }
                Some(note) if !std::mem::replace(&mut has_warned, true) => crate::warn(note),
                _ => {}
            }
            for line in page["lines"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                match markdown
                    .as_mut()
                    .map_or_else(|| writeln!(writer, "{line}").map(|()| true), |markdown| Ok(markdown.add(line)))
                {
                    Ok(is_written) => count += usize::from(is_written),
                    Err(error) => return Ok(Err(error)),
                }
            }
            progress.iter().for_each(|progress| progress.show(&format!("wrote {count} records")));
            after = page["next"].take();
            if after.is_null() {
                let written = markdown.map_or(Ok(()), |markdown| markdown.write(&mut writer));
                return Ok(written.and_then(|()| writer.flush()).map(|()| count));
            }
        }
    }
}
