//! `mymem backup` and `mymem restore`.

use super::Context;
use crate::failure::{Kind, Result};
use crate::home;
use crate::service::backup::{self, Restored};
use serde_json::json;
use std::fs::File;
use std::io::{IsTerminal, Seek};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write, or - for standard output
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A backup, or - for standard input
    file: PathBuf,
    /// Only check that the backup is whole
    #[arg(long)]
    dry_run: bool,
}

impl Backup {
    pub fn run(&self, context: &Context) -> Result<()> {
        let sources = &context.service.sources;
        if self.file != Path::new("-") {
            let records = backup::save(sources, &self.file)?;
            context.print(
                &json!({"file": self.file, "records": records}),
                &format!("Wrote {records} records to {}.", self.file.display()),
            );
            return Ok(());
        }
        if std::io::stdout().is_terminal() {
            return Err(Kind::Invalid.because("a backup is not text; redirect it, or name a file"));
        }
        backup::stream(sources, "standard output", std::io::stdout().lock())
    }
}

impl Restore {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (sources, is_piped) = (&context.service.sources, self.file == Path::new("-"));
        let name = if is_piped { "standard input".into() } else { self.file.display().to_string() };
        let file = if is_piped { spool(sources.home.path()) } else { File::open(&self.file) };
        let file = file.map_err(|error| Kind::Failed.because(format!("cannot read {name}: {error}")))?;
        if self.dry_run {
            let records = backup::verify(&name, &file)?;
            context.print(&json!({"records": records}), &format!("{name} is whole, and holds {records} records."));
            return Ok(());
        }
        let Restored { records, location, replaced } = backup::restore(sources, &name, &file)?;
        let kept = replaced.as_ref().map(|path| format!(" What it held is in {}.", path.display())).unwrap_or_default();
        let result = json!({"records": records, "store": location.to_string(), "replaced": replaced});
        context.print(&result, &format!("Restored {records} records to {location}.{kept}"));
        Ok(())
    }
}

/// A backup is read twice, so one from a pipe goes through a file that has no name.
fn spool(folder: &Path) -> std::io::Result<File> {
    home::create_private_folder(folder)?;
    let mut file = tempfile::tempfile_in(folder)?;
    std::io::copy(&mut std::io::stdin().lock(), &mut file)?;
    file.rewind().map(|()| file)
}
