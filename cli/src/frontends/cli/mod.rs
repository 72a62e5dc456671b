//! The command line. Exit status: 0 done, 1 failed, 2 wrong usage.

mod backfill;
mod backup;
mod bulk;
mod consent;
mod context;
mod encryption;
mod examples;
mod export;
mod hook;
mod import;
mod import_summary;
mod input;
mod markdown;
mod mmr;
mod models;
mod progress;
mod projects;
mod relocate;
mod repair;
mod selection;
mod setup;
mod stats;
mod team;
mod tokens;
mod tools;

pub use context::Context;

use crate::config::Sources;
use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use crate::home::Home;
use crate::projects::Project;
use crate::service::Service;
use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use context::print;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Options {
    /// The data folder [default: ~/.mymem]
    #[arg(long, global = true, env = "MYMEM_HOME", value_name = "DIR")]
    home: Option<std::ffi::OsString>,
    /// Read this file in place of config.json in the data folder
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run this build of the memory component, under the same limits as the built-in one
    #[arg(long, global = true, value_name = "FILE")]
    component: Option<PathBuf>,
    /// The agent whose memory to use
    #[arg(long, global = true, default_value = "main", value_name = "ID")]
    agent: String,
    /// Use the memory of the repository that this folder is in, as its coding agents do
    #[arg(long, global = true, conflicts_with = "agent", value_name = "DIR")]
    project: Option<std::ffi::OsString>,
    /// Use a guest's or a group's memory: sender:CHANNEL:ID or chat:CHANNEL:ID
    #[arg(long, global = true, default_value = "owner", value_parser = super::audience::caller)]
    audience: Value,
    /// Print the structured result, and nothing else
    #[arg(long, global = true)]
    json: bool,
}

/// The commands that are not a tool of the manifest.
#[derive(Subcommand)]
enum Action {
    /// Wire MyMem into OpenClaw, Claude Code, Cursor and Codex, and try a store and a recall
    #[command(display_order = 0)]
    Setup(setup::Setup),
    /// Show the models, or download local ones
    Models {
        #[command(subcommand)]
        action: Option<models::Action>,
    },
    /// Print one memory in full, with its quote, links and history
    Show {
        /// An id, or a unique prefix of it
        id: String,
    },
    /// List the memories that a filter admits
    Find(bulk::Find),
    /// Forget memories by id or by a filter; --query alone only lists candidates
    Forget(bulk::Forget),
    /// Set memories aside without forgetting them
    Archive(selection::Selection),
    /// Put memories in another category
    Recategorise(bulk::Recategorise),
    /// Make an old version of a memory the current one
    Revive {
        /// The old version's id, as `mymem show` lists it
        id: String,
    },
    /// Print the facts that go with every prompt
    Profile,
    /// Take back `mymem pin`
    Unpin {
        /// An id, or a unique prefix of it
        id: String,
    },
    /// List what is coming up
    Agenda {
        /// How many days, today included; 7 when left out
        #[arg(long, value_name = "N")]
        days: Option<u32>,
    },
    /// Bring the mirrored notes up to date, and say what is mirrored
    Notes,
    /// List the standing intents
    Intents {
        /// Cancel this one
        #[arg(long, value_name = "ID")]
        cancel: Option<String>,
    },
    /// Revert a change, such as an edit, a bulk delete or an import
    Undo {
        /// The id of a change that `mymem audit` lists, or of a memory [default: the latest change]
        id: Option<String>,
    },
    /// Move memories to another scope or project
    Move(relocate::Move),
    /// List the projects that have a memory of their own
    Projects,
    /// Write this project's facts to a file in its repository, for the team
    Share(team::Share),
    /// Take in the facts that the team shares in this repository, now and as they change
    Follow(team::Follow),
    /// List the latest changes
    Audit {
        /// Most changes; 20 when left out
        #[arg(long)]
        limit: Option<u32>,
    },
    /// List the groups of memories about one person, project or period
    Scenes,
    /// List the batches that old memories are compressed in, or search their summaries
    Batches {
        /// Words to look for in the summaries
        query: Vec<String>,
        /// Most batches; 20 when left out
        #[arg(long)]
        limit: Option<u32>,
    },
    /// Write, read or verify .mmr handoffs
    #[command(subcommand)]
    Mmr(mmr::Mmr),
    /// Add past conversations, or the memories of an export, of notes or of another memory system
    Import(import::Import),
    /// Write every memory as JSON Lines, or the current ones as Markdown
    Export(export::Export),
    /// Copy the whole store to a file, while it is in use
    Backup(backup::Backup),
    /// Replace the store's content with a backup, keeping what it held
    Restore(backup::Restore),
    /// Go on after the store was lost or replaced, keeping its backups
    StartAfresh,
    /// Encrypt the store, its archive and its automatic backups
    Encrypt(encryption::Encrypt),
    /// Turn encryption off again
    Decrypt,
    /// Do all waiting background work now
    Maintain {
        /// Leave turns that wait for others, to share one model call
        #[arg(long)]
        due: bool,
    },
    /// Serve MCP on standard input and output
    Mcp,
    /// Serve MCP over HTTP, to those who hold a token
    Serve(super::mcp::serve::Options),
    /// Add, list or revoke the tokens of `mymem serve`
    #[command(subcommand)]
    Token(tokens::Tokens),
    /// Open the page that shows, questions and corrects the memories
    Dashboard(super::dashboard::Options),
    /// Run one hook, with its params as JSON on standard input
    Hook(hook::Hook),
    /// Serve JSON-RPC on standard input and output
    Rpc {
        /// Also leave the plugin's config, without secrets, in the data folder
        #[arg(long)]
        gateway: bool,
    },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let matches = match command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) if hook::must_not_fail() => {
            let _ = error.print();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    match run(&matches) {
        Ok(status) => status,
        Err(failure) => {
            crate::warn(&failure);
            ExitCode::from(match failure.kind {
                _ if hook::must_not_fail() => 0,
                Kind::Invalid | Kind::UnknownMethod => 2,
                _ => 1,
            })
        }
    }
}

fn command() -> Command {
    let command = Command::new("mymem").subcommands(tools::commands());
    examples::add_to(Action::augment_subcommands(Options::augment_args(command)))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let options = Options::from_arg_matches(matches).map_err(|error| Kind::Invalid.because(error))?;
    let folder = options.project.clone().map(PathBuf::from);
    // A server finds its project anew for each call, and names a fault there.
    let is_server = matches.subcommand_name() == Some("mcp");
    let context = new_context(options, folder.as_deref().filter(|_| !is_server))?;
    let status = match tools::request(matches)? {
        Some((method, args)) => run_tool(&context, matches, method, args),
        None => act(&context, Action::from_arg_matches(matches).map_err(|error| Kind::Invalid.because(error))?, folder),
    };
    if context.service.needs_backup() {
        super::detached::back_up(&context.service);
    }
    context.service.close();
    status
}

/// With a folder, the caller is its project.
fn new_context(options: Options, project_folder: Option<&Path>) -> Result<Context> {
    let sources = Sources::from_environment(Home::locate(options.home.map(PathBuf::from))?, options.config);
    let service = Arc::new(Service::new(sources).with_component(options.component));
    let project = project_folder.map(|folder| Project::named(&service.sources.home, folder)).transpose()?;
    let mut caller = options.audience;
    caller["agent"] = project.as_ref().map_or(options.agent, |project| project.name.clone()).into();
    Ok(Context { service, caller, project, json: options.json })
}

/// Runs a command that is a tool of the manifest.
fn run_tool(context: &Context, matches: &ArgMatches, method: &str, args: Value) -> Result<ExitCode> {
    if repair::is_wanted(matches) {
        return repair::run(context, args);
    }
    run_method(context, matches.subcommand_name().unwrap_or_default(), method, args)
}

fn run_method(context: &Context, command: &str, method: &str, args: Value) -> Result<ExitCode> {
    if let Some(project) = &context.project {
        crate::projects::team::sync_if_followed(&context.service, project);
    }
    if ["mymem_recall", "mymem_explain"].contains(&method) {
        crate::notes::catch_up(&context.service);
    }
    let outcome = if method == "mymem_stats" { stats::run(context, args) } else { context.run(method, args) };
    outcome.map_err(|failure| match failure.kind {
        // The message names the tool's arguments, and the help has their flags.
        Kind::Invalid => failure.kind.because(format!("{failure}\nSee `mymem {command} --help`.")),
        _ => failure,
    })
}

fn act(context: &Context, action: Action, folder: Option<PathBuf>) -> Result<ExitCode> {
    match action {
        Action::Setup(setup) => return setup.run(context),
        Action::Models { action } => models::run(context, action)?,
        Action::Show { id } => return context.run("show", json!({"memoryId": id})),
        Action::Find(find) => find.run(context)?,
        Action::Forget(forget) => return forget.run(context),
        Action::Archive(selection) => return bulk::archive(context, &selection),
        Action::Recategorise(recategorise) => return recategorise.run(context),
        Action::Revive { id } => return context.run("revive", json!({"memoryId": id})),
        Action::Profile => return context.run("profile", json!({})),
        Action::Unpin { id } => return context.run("unpin", json!({"memoryId": id})),
        Action::Agenda { days } => return context.run("agenda", json!({"days": days})),
        Action::Notes => return context.run("notes.status", json!({})),
        Action::Intents { cancel } => {
            let action = if cancel.is_some() { "cancel" } else { "list" };
            return context.run("intent", json!({"action": action, "id": cancel}));
        }
        Action::Undo { id } => return context.run("undo", json!({"memoryId": id})),
        Action::Move(request) => request.run(context)?,
        Action::Projects => projects::list(context)?,
        Action::Share(share) => share.run(context)?,
        Action::Follow(follow) => follow.run(context)?,
        Action::Audit { limit } => return context.run("changes", json!({"limit": limit})),
        Action::Scenes => return context.run("scenes", json!({})),
        Action::Batches { query, limit } => {
            return context
                .run("batches", json!({"query": (!query.is_empty()).then(|| query.join(" ")), "limit": limit}));
        }
        Action::Mmr(mmr) => return mmr.run(context),
        Action::Import(import) => import.run(context)?,
        Action::Export(export) => export.run(context)?,
        Action::Backup(backup) => backup.run(context)?,
        Action::Restore(restore) => restore.run(context)?,
        Action::StartAfresh => backup::start_afresh(context)?,
        Action::Encrypt(encrypt) => encrypt.run(context)?,
        Action::Decrypt => encryption::decrypt(context)?,
        Action::Mcp => super::mcp::stdio::run(context, folder)?,
        Action::Serve(options) => super::mcp::serve::run(context, options)?,
        Action::Token(tokens) => tokens.run(context)?,
        Action::Maintain { due } => maintain(context, due)?,
        Action::Dashboard(options) => super::dashboard::run(context, options)?,
        Action::Hook(hook) => hook.run(context)?,
        Action::Rpc { gateway } => super::rpc::serve(&context.service, gateway)?,
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "mymem", &mut script);
            print(String::from_utf8_lossy(&script).trim_end());
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn maintain(context: &Context, only_due: bool) -> Result<()> {
    crate::notes::sync_or_warn(&context.service);
    let result = if only_due { context.service.work_due()? } else { progress::maintain(context)? };
    context.service.run_due_backups();
    let mut lines = render::notes(&result, Reader::Person);
    lines.push(if result["waiting"].is_null() { "No work is waiting." } else { "Some work must wait." }.into());
    context.print(&result, &lines.join("\n"));
    Ok(())
}
