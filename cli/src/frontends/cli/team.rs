//! `mymem share` and `mymem follow`: a project's facts, to and from the file in its repository.

use super::Context;
use super::context::require_owner;
use crate::failure::{Kind, Result};
use crate::projects::Project;
use crate::projects::team::{self, FILE, TeamFile};
use serde_json::{Value, json};
use std::path::Path;

#[derive(clap::Args)]
pub struct Share {
    /// Share this memory although it was left out; repeat for more
    #[arg(long, value_name = "ID")]
    include: Vec<String>,
    /// Only list what would change
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Follow {
    /// Stop, and hide the facts that came from the file
    #[arg(long)]
    stop: bool,
    /// Only list what would change
    #[arg(long)]
    dry_run: bool,
}

impl Share {
    pub fn run(&self, context: &Context) -> Result<()> {
        let service = &context.service;
        let project = &project(context)?;
        let file = TeamFile::read(service, project)?;
        if file.exists() && !team::is_followed(service, project) {
            return Err(Kind::Failed.because(format!(
                "this repository has {FILE} already, and sharing merges with it. Read it, and run `mymem follow` first"
            )));
        }
        let followed = if file.exists() { file.follow(false)? } else { Value::Null };
        let shared = file.share(&self.include, self.dry_run)?;
        let is_changed = shared["added"][0].is_object() || shared["removed"][0].is_object();
        if is_changed && !self.dry_run {
            team::set_followed(service, project, true)?;
        }
        let mut lines = section("Taken in from the file", &followed["added"]);
        lines.extend(section("Hidden, since the file no longer has them", &followed["removed"]));
        let [add, remove] = if self.dry_run { ["Would add", "Would remove"] } else { ["Added", "Removed"] };
        lines.extend(section(add, &shared["added"]));
        lines.extend(section(remove, &shared["removed"]));
        lines.extend(section("Left out (`mymem share --include ID` shares one)", &shared["leftOut"]));
        lines.push(match (is_changed, self.dry_run) {
            (true, true) => format!("{FILE} was not changed."),
            (true, false) => format!("Read {FILE}, and commit its folder."),
            (false, _) if file.exists() => format!("{FILE} is up to date."),
            (false, _) => format!("{} has no facts to share. `mymem store --project . TEXT` adds one.", project.name),
        });
        print(context, project, &shared, &lines);
        Ok(())
    }
}

impl Follow {
    pub fn run(&self, context: &Context) -> Result<()> {
        let service = &context.service;
        let project = &project(context)?;
        let outcome = if self.stop {
            team::leave(service, project, self.dry_run)?
        } else {
            let file = TeamFile::read(service, project)?;
            if !file.exists() {
                return Err(Kind::Failed.because(format!("this repository has no {FILE}; `mymem share` writes it")));
            }
            file.follow(self.dry_run)?
        };
        if !self.dry_run {
            team::set_followed(service, project, !self.stop)?;
        }
        let [add, remove] = if self.dry_run { ["Would take in", "Would hide"] } else { ["Taken in", "Hidden"] };
        let mut lines = section(add, &outcome["added"]);
        lines.extend(section(remove, &outcome["removed"]));
        lines.extend(section("Left out", &outcome["leftOut"]));
        lines.push(match (self.dry_run, self.stop) {
            (true, _) => "Nothing was changed.".into(),
            (false, true) => format!("{} does not follow {FILE}.", project.name),
            (false, false) => format!("{} follows {FILE} from now on.", project.name),
        });
        print(context, project, &outcome, &lines);
        Ok(())
    }
}

/// The one that `--project` names, or that of the working folder.
fn project(context: &Context) -> Result<Project> {
    require_owner()?;
    match &context.project {
        _ if context.caller["owner"] != true => Err(Kind::Invalid.because("only the owner's memories can be shared")),
        Some(project) => Ok(project.clone()),
        None if context.caller["agent"] == "main" => Project::named(&context.service.sources.home, Path::new(".")),
        None => Err(Kind::Invalid.because("a team's file belongs to a repository; give --project, not --agent")),
    }
}

fn section(title: &str, facts: &Value) -> Vec<String> {
    let line = |fact: &Value| {
        let [id, text] = ["id", "text"].map(|key| fact[key].as_str().unwrap_or_default());
        format!("  {id}  {text}{}", fact["reason"].as_str().map(|reason| format!("  ({reason})")).unwrap_or_default())
    };
    let lines: Vec<String> = facts.as_array().into_iter().flatten().map(line).collect();
    (!lines.is_empty()).then(|| format!("{title}:")).into_iter().chain(lines).collect()
}

fn print(context: &Context, project: &Project, outcome: &Value, lines: &[String]) {
    let result = json!({
        "project": project.name, "file": team::path(project).to_string_lossy(),
        "added": outcome["added"], "removed": outcome["removed"], "leftOut": outcome["leftOut"],
    });
    context.print(&result, &mymem_escape::for_person(&lines.join("\n")));
}
