//! `mymem setup`: wires MyMem into the agents that are installed, then proves that this binary can remember.

use super::import::Import;
use super::{Context, backfill, consent, models};
use crate::agents::{self, Agent, Change, Launch};
use crate::check::{Check, Status, with_states};
use crate::config::Sources;
use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use crate::home::Home;
use crate::notes;
use crate::openclaw::{self, Registration};
use crate::service::{Request, Service};
use crate::sources::{self, Found};
use serde_json::json;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

const TRIAL_FACT: &str = "The spare lantern hangs in the boathouse";
const TRIAL_QUERY: &str = "Where is the spare lantern?";

#[derive(clap::Args)]
pub struct Setup {
    /// Only these [default: all that are installed]
    #[arg(long, value_delimiter = ',', value_parser = ["openclaw", "claude-code", "cursor", "codex"])]
    target: Vec<String>,
    /// Accept every offer: wire each coding agent that is installed, and import what is found
    #[arg(long, short)]
    yes: bool,
    /// Download nothing. Recall is then by keyword, unless an embedder is configured
    #[arg(long)]
    no_models: bool,
    /// Take MyMem out of their settings again. The memories stay
    #[arg(long)]
    remove: bool,
}

/// What the steps of a setup have done and found.
#[derive(Default)]
struct Report {
    lines: Vec<String>,
    checks: Vec<Check>,
    openclaw: Option<Registration>,
    /// What OpenClaw's own memory did, and MyMem does not.
    stops: Vec<String>,
    /// The changes to each coding agent's files, by its name.
    agents: serde_json::Map<String, serde_json::Value>,
    /// The targets that the user did not agree to.
    skipped: Vec<&'static str>,
    /// What could be imported, and was not.
    importable: Vec<Found>,
    /// The path and the counts of each import.
    imported: Vec<serde_json::Value>,
}

impl Setup {
    pub fn run(&self, context: &Context) -> Result<ExitCode> {
        let launch = (!self.remove).then(|| prepare(context)).transpose()?;
        let mut report = Report::default();
        if self.target.is_empty() || self.names("openclaw") {
            self.wire_openclaw(context, &mut report)?;
        }
        let is_wanted = |agent: &Agent| self.names(agent.name()) || (self.target.is_empty() && agent.is_installed());
        for agent in Agent::ALL.into_iter().filter(is_wanted) {
            self.wire_agent(context, agent, launch.as_ref(), &mut report);
        }
        if !self.remove {
            // `doctor` names what keeps the store from being read.
            let _ = context.service.publish_key();
            report.checks.push(check_trial());
            self.provide_embedder(context, &mut report);
            Self::take_over(context, &mut report);
            self.offer_imports(context, &mut report);
        }
        Ok(self.print(context, report, launch))
    }

    fn wire_openclaw(&self, context: &Context, report: &mut Report) -> Result<()> {
        let home = &context.service.sources.home;
        if !self.remove && !self.agrees_to_switch(context, report) {
            report.lines.push("OpenClaw was not changed. To switch: mymem setup --target openclaw".into());
            report.skipped.push("openclaw");
            return Ok(());
        }
        let change = if self.remove { openclaw::unregister } else { openclaw::register };
        report.openclaw = change(home.path()).map_err(|error| Kind::Failed.because(format!("{error:#}")))?;
        report.lines.extend(self.describe(report.openclaw.as_ref(), home.path()));
        if self.remove {
            return notes::unlink(home).map(|()| notes::catch_up(&context.service));
        }
        report.checks.extend(with_states(openclaw::checks));
        notes::link(home)
    }

    /// Says what will stop. Someone at a terminal may then decline.
    fn agrees_to_switch(&self, context: &Context, report: &mut Report) -> bool {
        report.stops = openclaw::what_stops();
        if report.stops.is_empty() {
            return true;
        }
        let list: String = report.stops.iter().map(|line| format!("\n  {line}")).collect();
        let notice = format!("MyMem takes OpenClaw's memory slot. Your notes stay as they are, but:{list}");
        if self.yes || !consent::can_ask() {
            if !context.json {
                super::context::print(&notice);
            }
            return true;
        }
        consent::confirm(&format!("{notice}\nSwitch?"))
    }

    /// Mirrors the notes, and takes over the standing intents.
    fn take_over(context: &Context, report: &mut Report) {
        if report.openclaw.is_none() {
            return;
        }
        report.checks.extend(with_states(|| vec![notes::check(&context.service, &context.caller["agent"])]));
        match notes::adopt_intents(&context.service) {
            Ok(0) => {}
            Ok(count) => {
                report.checks.push(Check::ok("intents", format!("{count} of OpenClaw's standing intents go on")))
            }
            Err(failure) => {
                report.checks.push(Check::trouble("intents", Status::Warn, failure.message, "Run this again"))
            }
        }
    }

    /// Asks first, unless the command line or an earlier setup shows that the user agrees.
    fn wire_agent(&self, context: &Context, agent: Agent, launch: Option<&Launch>, report: &mut Report) {
        let terms = consent::terms(context, agent);
        let is_agreed = self.remove || self.yes || self.names(agent.name()) || agent.is_wired();
        if !is_agreed && !consent::ask(agent, &terms) {
            report.lines.push(format!("{0} was not wired. To wire it: mymem setup --target {0}", agent.name()));
            report.skipped.push(agent.name());
            return;
        }
        match agent.wire(launch) {
            Ok(changes) => {
                report.lines.extend(self.describe_agent(agent, &changes));
                if is_agreed && !self.remove && !changes.is_empty() {
                    report.lines.push(format!("  {terms}"));
                }
                report.agents.insert(agent.name().into(), json!(changes));
            }
            Err(error) => {
                let fix = "Mend that file, and run this again";
                report.checks.push(Check::trouble(agent.name(), Status::Fail, format!("{error:#}"), fix));
            }
        }
    }

    /// Everything else works without it, so a failure is only a warning.
    fn provide_embedder(&self, context: &Context, report: &mut Report) {
        if self.no_models {
            report
                .lines
                .push("No model was downloaded. For recall by meaning, with no account: mymem models pull".into());
            return;
        }
        if openclaw::has_embedder() {
            report.checks.push(Check::ok("embedder", "OpenClaw's config names one"));
            return;
        }
        report.checks.push(match models::ensure_embedder(context) {
            Ok((name, true)) => Check::ok("embedder", format!("{name} is downloaded and turned on")),
            Ok((name, false)) => Check::ok("embedder", format!("the config names {name}")),
            Err(failure) => {
                let message = format!("none was set up, so recall is by keyword: {}", failure.message);
                Check::trouble("embedder", Status::Warn, message, "Run `mymem models pull` when it can be downloaded")
            }
        });
    }

    /// With `--yes`, it imports what the chosen targets keep. The rest is left for the user to ask for.
    fn offer_imports(&self, context: &Context, report: &mut Report) {
        let is_accepted = |found: &Found| {
            self.yes && (self.target.is_empty() || found.target.is_some_and(|target| self.names(target)))
        };
        let (accepted, offered): (Vec<_>, _) =
            sources::found(backfill::are_episodes_kept(context)).into_iter().partition(is_accepted);
        report.importable = offered;
        for found in accepted {
            match Import::of(&found.path).import(context) {
                Ok((summary, _)) => {
                    report.lines.push(format!("From {} ({}):", found.what, found.path.display()));
                    report.lines.extend(summary.text().lines().map(|line| format!("  {line}")));
                    report.imported.push(summary.to_json(json!(found)));
                }
                Err(failure) => {
                    let fix = format!("Mend that, and run: mymem import {:?}", found.path);
                    report.checks.push(Check::trouble("import", Status::Warn, failure.message, fix));
                }
            }
        }
    }

    /// Prints what was done and what to do next, and gives the exit status.
    fn print(&self, context: &Context, report: Report, launch: Option<Launch>) -> ExitCode {
        let Report { mut lines, checks, openclaw, stops, agents, skipped, importable: found, imported } = report;
        let home = context.service.sources.home.path();
        let status = checks.iter().map(|check| check.status).max().unwrap_or(Status::Ok);
        let result = json!({
            "status": status, "home": home, "openclaw": openclaw, "agents": agents, "checks": checks,
            "stops": stops, "skipped": skipped, "importable": found, "imported": imported,
        });
        lines.push(render::text("mymem_doctor", &result, Reader::Person));
        lines.extend(found.iter().map(|found| format!("To bring in {}: mymem import {:?}", found.what, found.path)));
        lines.extend(self.remove.then(|| format!("The memories stay in {}.", home.display())));
        lines.extend(launch.and_then(|launch| how_to_run(&launch.binary)));
        context.print(&result, &lines.join("\n"));
        if status == Status::Fail { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn names(&self, target: &str) -> bool {
        self.target.iter().any(|named| named == target)
    }

    fn describe(&self, registration: Option<&Registration>, home: &Path) -> Vec<String> {
        let Some(Registration { config, plugin, changes, backup }) = registration else {
            let advice =
                "Found no OpenClaw config. The rest works without one; run this again once OpenClaw is set up.";
            return if self.remove { Vec::new() } else { vec![advice.into()] };
        };
        let mut lines = Vec::new();
        if changes.is_empty() {
            let state = if self.remove {
                "does not load MyMem".into()
            } else {
                format!("loads MyMem from {}", plugin.display())
            };
            lines.push(format!("Nothing to change: {} {state}.", config.display()));
        } else {
            lines.push(format!("Changes for OpenClaw ({}):", config.display()));
            lines.extend(changes.iter().map(|change| format!("  {change}")));
            lines.extend(backup.as_ref().map(|backup| format!("The config as it was: {}", backup.display())));
            lines.push("Apply them with: openclaw gateway restart".into());
        }
        if !self.remove && Home::locate(None).is_ok_and(|default| default.path() != home) {
            lines.push(format!("The gateway uses {} only if its MYMEM_HOME says so.", home.display()));
        }
        lines
    }

    fn describe_agent(&self, agent: Agent, changes: &[Change]) -> Vec<String> {
        if changes.is_empty() {
            return vec![format!("Nothing to change for {}.", agent.name())];
        }
        let (verb, preposition) = if self.remove { ("remove", "from") } else { ("add", "to") };
        let line = |Change { file, holds, backup }: &Change| {
            let kept =
                backup.as_ref().and_then(|backup| backup.file_name()).map(|name| format!(" (was {})", name.display()));
            format!("  {verb} the {holds} {preposition} {}{}", file.display(), kept.unwrap_or_default())
        };
        let needs_trust = agent == Agent::Codex && !self.remove && changes.iter().any(|change| change.holds == "hooks");
        [format!("Changes for {}, from its next start:", agent.name())]
            .into_iter()
            .chain(changes.iter().map(line))
            .chain(
                needs_trust
                    .then(|| "  Codex runs hooks only once you trust them. Type /hooks in Codex to do so.".into()),
            )
            .collect()
    }
}

/// Makes the home, and says how an agent starts this binary on it. An editor has neither this PATH nor this folder.
fn prepare(context: &Context) -> Result<Launch> {
    if context.project.is_some() {
        return Err(Kind::Invalid.because("setup is for all repositories at once, so it takes no --project"));
    }
    let home = context.service.sources.home.path();
    mymem_files::create_private_folder(home)
        .map_err(|error| Kind::Storage.because(format!("cannot use {}: {error}", home.display())))?;
    let text = |word: OsString| {
        word.into_string().map_err(|word| Kind::Failed.because(format!("the path {} is not UTF-8", word.display())))
    };
    let binary =
        std::env::current_exe().map_err(|error| Kind::Failed.because(format!("cannot find this binary: {error}")))?;
    let mut options = context.service.options().into_iter().map(text).collect::<Result<Vec<_>>>()?;
    let agent = context.caller["agent"].as_str().filter(|agent| *agent != "main");
    options.extend(agent.map(|agent| format!("--agent={agent}")));
    // `doctor` names a config that cannot be read.
    let variables = agents::variables(&context.service.sources.read().unwrap_or_default());
    Ok(Launch { binary: text(binary.into())?, options, is_per_project: agent.is_none(), variables })
}

/// Messages name the command `mymem`, which a checkout or a package does not put on the PATH.
fn how_to_run(binary: &str) -> Option<String> {
    let name = format!("mymem{}", std::env::consts::EXE_SUFFIX);
    let is_on_path = std::env::split_paths(&std::env::var_os("PATH")?).any(|folder| folder.join(&name).is_file());
    (!is_on_path).then(|| format!("`mymem` is not on your PATH. Run it as `openclaw mymem`, or link to {binary}"))
}

fn check_trial() -> Check {
    match trial() {
        Ok(()) => Check::ok("trial", format!("stored and recalled \"{TRIAL_FACT}\" in a scratch home")),
        Err(failure) => Check::trouble("trial", Status::Fail, failure.message, "Run `mymem doctor`"),
    }
}

/// Uses none of the user's config, so it calls no model and leaves nothing behind.
fn trial() -> Result<()> {
    let folder =
        tempfile::tempdir().map_err(|error| Kind::Storage.because(format!("cannot make a scratch home: {error}")))?;
    let service = Service::new(Sources { home: Home::locate(Some(folder.path().into()))?, file: None, plugin: None });
    let call = |method, args| service.call(Request::from_params(method, json!({"args": args}))?);
    let outcome = call("mymem_store", json!({"text": TRIAL_FACT})).and_then(|stored| {
        let recalled = call("mymem_recall", json!({"query": TRIAL_QUERY}))?;
        let is_found = stored["id"].is_string() && recalled["memories"][0]["id"] == stored["id"];
        is_found.then_some(()).ok_or_else(|| Kind::Failed.because("a stored memory was not recalled"))
    });
    service.close();
    outcome
}
