//! `mymem doctor --repair`.

use super::{Context, progress};
use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use crate::service::mistakes::Mistake;
use crate::service::repair::{Repaired, Salvaged};
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::{Value, json};
use std::process::ExitCode;

/// It is no argument of the tool, so no model can give it.
pub fn flag() -> Arg {
    let help =
        "First back up, rebuild what is derived, set damaged records aside, and bring back what 1.0 guessed away";
    Arg::new("repair").long("repair").action(ArgAction::SetTrue).help(help)
}

pub fn is_wanted(matches: &ArgMatches) -> bool {
    matches.subcommand_matches("doctor").is_some_and(|doctor| doctor.get_flag("repair"))
}

pub fn run(context: &Context, args: Value) -> Result<ExitCode> {
    if context.caller["owner"] != true {
        return Err(Kind::Invalid.because("--repair is for the whole store; leave out --audience"));
    }
    let repaired = context.service.repair()?;
    progress::flush(context)?;
    let mut result = context.call("mymem_doctor", args)?;
    let text = format!("{}\n\n{}", account(&repaired), render::text("mymem_doctor", &result, Reader::Person));
    result["repaired"] = json!(repaired);
    context.print(&result, &text);
    Ok(if result["status"] == "fail" { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn account(Repaired { salvaged, backup, flaws, mistakes }: &Repaired) -> String {
    let mut lines = Vec::new();
    if let Some(Salvaged { file, records, has_gaps }) = salvaged {
        lines.push(format!("The damaged file is now {}. A new one holds {records} of its records.", file.display()));
        let loss =
            "Some could not be read. To go back to a backup instead, see `mymem backup --list` and `mymem restore`.";
        lines.extend(has_gaps.then(|| loss.to_owned()));
    }
    lines.extend(backup.iter().map(|file| format!("Backed up to {}.", file.display())));
    for flaw in flaws {
        lines.push(format!("{} {}: {}.", if flaw.is_derived { "Rebuilt" } else { "Set aside" }, flaw.key, flaw.cause));
    }
    for Mistake { id, summary, cause } in mistakes {
        lines.push(format!("Corrected {id}: {summary} (it was {cause})"));
    }
    lines.push("Rebuilt the indexes.".into());
    mymem_escape::for_person(&lines.join("\n"))
}
