//! `mymem backup`, `mymem restore` and `mymem start-afresh`.

use super::Context;
use crate::backup;
use crate::backup::restore::{self, Restored};
use crate::backup::{Scheduler, Trigger};
use crate::failure::{Kind, Result};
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

impl Backup {
    pub fn run(&self, context: &Context) -> Result<()> {
        let scheduler = context.service.scheduler()?;
        if scheduler.archive.is_some() && !self.list && !self.due {
            crate::warn("a backup does not hold the archive's objects; keep a copy of the archive too");
        }
        match self.file.as_deref() {
            None if self.list => list(context, &scheduler),
            None => self.back_up_to_home(context, &scheduler)?,
            Some(file) if file != Path::new("-") => {
                let records = backup::save(&scheduler.location, file)?;
                let text = format!("Wrote {records} records to {}.", file.display());
                context.print(&json!({"file": file, "records": records}), &text);
            }
            Some(_) if std::io::stdout().is_terminal() => {
                return Err(Kind::Invalid.because("a backup is not text; redirect it, or name a file"));
            }
            Some(_) => backup::stream(&scheduler.location, "standard output", std::io::stdout().lock())?,
        }
        Ok(())
    }

    /// Makes one of the automatic backups.
    fn back_up_to_home(&self, context: &Context, scheduler: &Scheduler) -> Result<()> {
        let made = scheduler.back_up(if self.due { Trigger::WhenDue } else { Trigger::Now });
        if made.is_ok() || self.due {
            scheduler.run_pending_or_warn();
        }
        let made = made?;
        let idle = if self.due { "No backup is due." } else { "The store is empty." };
        let text = made.as_ref().map_or(idle.into(), |file| format!("Wrote {}.", file.display()));
        context.print(&json!({"file": made}), &text);
        Ok(())
    }
}

fn list(context: &Context, scheduler: &Scheduler) {
    let files: Vec<_> = scheduler.location.backups.copies().into_iter().map(|(_, file)| file).collect();
    let lines: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    let text = if files.is_empty() { "No backups; `mymem backup` makes one.".into() } else { lines.join("\n") };
    context.print(&json!({"files": files}), &text);
}

impl Restore {
    pub fn run(&self, context: &Context) -> Result<()> {
        let scheduler = context.service.scheduler()?;
        let is_piped = self.file == Path::new("-");
        let name = if is_piped { "standard input".into() } else { self.file.display().to_string() };
        let file = if is_piped { spool(context.service.sources.home.path()) } else { File::open(&self.file) };
        let file = file.map_err(|error| Kind::Failed.because(format!("cannot read {name}: {error}")))?;
        if self.dry_run {
            let (records, key) = backup::verify(&scheduler.location, &name, &file)?;
            let kind = if key.is_some() { " encrypted" } else { "" };
            let result = json!({"records": records, "encrypted": key.is_some()});
            context.print(&result, &format!("{name} is whole, and holds {records}{kind} records."));
            return Ok(());
        }
        let Restored { records, erased, replaced, key } = restore::restore(&scheduler, &name, file)?;
        let store = scheduler.location.to_string();
        let kind = if key.is_some() { ", which is encrypted" } else { "" };
        let left_out = match erased {
            0 => String::new(),
            1 => " Left out 1 memory that was erased after the backup.".into(),
            _ => format!(" Left out {erased} memories that were erased after the backup."),
        };
        let text = format!("Restored {records} records to {store}{kind}.{left_out}{}", where_kept(replaced.as_deref()));
        let result = json!({
            "records": records, "erased": erased, "store": store, "replaced": replaced, "encrypted": key.is_some()
        });
        context.print(&result, &text);
        Ok(())
    }
}

pub fn start_afresh(context: &Context) -> Result<()> {
    let scheduler = context.service.scheduler()?;
    let Restored { replaced, key, .. } = restore::start_afresh(&scheduler)?;
    let store = scheduler.location.to_string();
    let key_in = key.as_ref().and_then(|key| scheduler.location.keyring.describe_source(&key.id()));
    let encryption = key_in.map(|place| format!(" It is encrypted, with the key in {place}.")).unwrap_or_default();
    let text = format!(
        "This home now goes on with {store}.{encryption}{} The earlier backups stay until you delete them.",
        where_kept(replaced.as_deref())
    );
    context.print(&json!({"store": store, "replaced": replaced, "encrypted": key.is_some()}), &text);
    Ok(())
}

fn where_kept(replaced: Option<&Path>) -> String {
    replaced.map(|path| format!(" What it held is in {}.", path.display())).unwrap_or_default()
}

/// A backup is read twice, so one from a pipe goes through a file that has no name.
fn spool(folder: &Path) -> std::io::Result<File> {
    mymem_files::create_private_folder(folder)?;
    let mut file = tempfile::tempfile_in(folder)?;
    std::io::copy(&mut std::io::stdin().lock(), &mut file)?;
    file.rewind().map(|()| file)
}
