//! `mymem backup` and `mymem restore`.

use super::Context;
use crate::failure::{Kind, Result};
use crate::home;
use crate::service::backup::{self, Restored};
use crate::service::keeper::{Keeper, Urge};
use serde_json::json;
use std::fs::File;
use std::io::{IsTerminal, Seek};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write, or - for standard output [default: one of the automatic backups]
    file: Option<PathBuf>,
    /// List the backups in the data folder, oldest first
    #[arg(long, conflicts_with = "file")]
    list: bool,
    /// Make an automatic backup only if one is due
    #[arg(long, conflicts_with_all = ["file", "list"])]
    due: bool,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A backup, or - for standard input
    file: PathBuf,
    /// Only check that the backup is whole
    #[arg(long)]
    dry_run: bool,
}

/// Read afresh, with no component, so that these commands work when little else does.
pub fn keeper(context: &Context) -> Result<Keeper> {
    let sources = &context.service.sources;
    Keeper::from_config(&sources.read()?, &sources.home)
}

impl Backup {
    pub fn run(&self, context: &Context) -> Result<()> {
        let keeper = keeper(context)?;
        if keeper.archive.is_some() && !self.list && !self.due {
            crate::warn("a backup does not hold the archive's objects; keep a copy of the archive too");
        }
        match self.file.as_deref() {
            None if self.list => list(context, &keeper),
            None => {
                let made = keeper.tend(if self.due { Urge::WhenDue } else { Urge::Now })?;
                let idle = if self.due { "No backup is due." } else { "The store is empty." };
                let text = made.as_ref().map_or(idle.into(), |file| format!("Wrote {}.", file.display()));
                context.print(&json!({"file": made}), &text);
            }
            Some(file) if file != Path::new("-") => {
                let records = backup::save(&keeper.location, file)?;
                let text = format!("Wrote {records} records to {}.", file.display());
                context.print(&json!({"file": file, "records": records}), &text);
            }
            Some(_) if std::io::stdout().is_terminal() => {
                return Err(Kind::Invalid.because("a backup is not text; redirect it, or name a file"));
            }
            Some(_) => backup::stream(&keeper.location, "standard output", std::io::stdout().lock())?,
        }
        Ok(())
    }
}

fn list(context: &Context, keeper: &Keeper) {
    let files: Vec<_> = keeper.location.backups.copies().into_iter().map(|(_, file)| file).collect();
    let lines: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    let text = if files.is_empty() { "No backups; `mymem backup` makes one.".into() } else { lines.join("\n") };
    context.print(&json!({"files": files}), &text);
}

impl Restore {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (keeper, is_piped) = (keeper(context)?, self.file == Path::new("-"));
        let name = if is_piped { "standard input".into() } else { self.file.display().to_string() };
        let file = if is_piped { spool(context.service.sources.home.path()) } else { File::open(&self.file) };
        let file = file.map_err(|error| Kind::Failed.because(format!("cannot read {name}: {error}")))?;
        if self.dry_run {
            let (records, key) = backup::verify(&keeper.location, &name, &file)?;
            let kind = if key.is_some() { " encrypted" } else { "" };
            let result = json!({"records": records, "encrypted": key.is_some()});
            context.print(&result, &format!("{name} is whole, and holds {records}{kind} records."));
            return Ok(());
        }
        let Restored { records, replaced, is_encrypted } = backup::restore(&keeper, &name, &file)?;
        let (store, kind) = (keeper.location.to_string(), if is_encrypted { ", which is encrypted" } else { "" });
        let kept = replaced.as_ref().map(|path| format!(" What it held is in {}.", path.display())).unwrap_or_default();
        let result = json!({"records": records, "store": store, "replaced": replaced, "encrypted": is_encrypted});
        context.print(&result, &format!("Restored {records} records to {store}{kind}.{kept}"));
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
