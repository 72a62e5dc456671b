//! `mymem models`: shows the configured models, and downloads local ones.

use super::Context;
use crate::failure::{Kind, Result};
use clap::{Args, Subcommand};
use mymem_models::local::{Cache, DEFAULT_EMBEDDER, Hub, LocalEmbedder, LocalReranker, Progress, split_revision};
use mymem_models::{Configured, Embedder, Models, Purpose, Reranker};
use serde_json::{Value, json};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const TRIAL_TIME: Duration = Duration::from_secs(300);

#[derive(Subcommand)]
pub enum Action {
    /// Show the configured models, and whether they are ready (the default)
    List,
    /// Download local models and turn them on
    Pull(Pull),
}

/// With neither flag: the local models that the config names, or else the default embedder.
#[derive(Args)]
pub struct Pull {
    /// The embedder: a Hugging Face repository, or a folder
    #[arg(long, value_name = "REPO")]
    embedding: Option<String>,
    /// A cross-encoder, such as cross-encoder/ms-marco-MiniLM-L6-v2
    #[arg(long, value_name = "REPO")]
    reranker: Option<String>,
    /// Nobody chose the embedder, so it gives way to one that the plugin's config may come to name.
    #[arg(skip)]
    is_fallback: bool,
}

pub fn run(context: &Context, action: Option<Action>) -> Result<()> {
    if let Some(Action::Pull(pull)) = action {
        pull.run(context)?;
        let path = context.service.sources.path();
        eprintln!("Turned on in {}. `mymem maintain` embeds the memories that you already have.", path.display());
    }
    let models = configured(&context.service.sources.read()?)?;
    let rows = [
        row("embedder", models.embedder, "recall is by keyword; `mymem models pull` adds one"),
        row("reranker", models.reranker, "optional"),
        row("chat", models.chat, "OpenClaw's model or rules do the capturing"),
    ];
    let (entries, lines): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    context.print(&json!({"models": entries}), &lines.join("\n"));
    Ok(())
}

/// Downloads the default embedder and turns it on, unless the config has one. Gives the name of the one in use, and
/// whether it is new. A local one whose files are missing is downloaded again.
pub fn ensure_embedder(context: &Context) -> Result<(String, bool)> {
    let embedder = || configured(&context.service.sources.read()?).map(|models| models.embedder);
    let known = embedder()?;
    let is_missing = |name: &str| Cache::is_repository(name) && Cache::from_environment().locate(name).is_err();
    let is_fallback = known.is_none() || context.service.sources.read()?["embedding"]["fallback"] == true;
    if let Some(known) = known.filter(|known| !local_name(Some(known)).is_some_and(is_missing)) {
        return Ok((known.name, false));
    }
    eprintln!("Downloading the model for recall by meaning. To do without it, run setup with --no-models.");
    Pull { embedding: None, reranker: None, is_fallback }.run(context)?;
    Ok((embedder()?.map(|embedder| embedder.name).unwrap_or_default(), true))
}

impl Pull {
    fn run(mut self, context: &Context) -> Result<()> {
        let sources = &context.service.sources;
        let document = sources.read()?;
        let models = configured(&document)?;
        if self.embedding.is_none() && self.reranker.is_none() {
            self.embedding = Some(local_name(models.embedder.as_ref()).unwrap_or(DEFAULT_EMBEDDER).to_owned());
            self.reranker = local_name(models.reranker.as_ref()).map(str::to_owned);
        }
        let trial = ["A trial.".to_owned()];
        let mut changes = Vec::new();
        if let Some(wanted) = self.embedding.as_deref() {
            let model = pull_embedder(wanted, local_name(models.embedder.as_ref()))?;
            let vectors = LocalEmbedder::new(&model).embed(&trial, Purpose::Passage, Instant::now() + TRIAL_TIME);
            if vectors.map_err(|error| Kind::Failed.because(error))?.contains(&None) {
                return Err(Kind::Failed.because(format!("{model} gives no usable vector")));
            }
            let (name, commit) = split_revision(&model);
            changes.extend([("embedding", "provider", "local".to_owned()), ("embedding", "model", name.to_owned())]);
            // A blank one overrides the revision of an earlier model.
            if commit.is_some() || !document["embedding"]["revision"].is_null() {
                changes.push(("embedding", "revision", commit.unwrap_or_default().to_owned()));
            }
        }
        if let Some((model, _)) = self.reranker.as_deref().map(download).transpose()? {
            LocalReranker::new(&model)
                .rerank("trial", &trial, Instant::now() + TRIAL_TIME)
                .map_err(|error| Kind::Failed.because(error))?;
            changes.extend([("retrieval", "rerankProvider", "local".to_owned()), ("retrieval", "rerankModel", model)]);
            if !document["retrieval"]["rerank"].is_null() {
                changes.push(("retrieval", "rerank", "cross-encoder".to_owned()));
            }
        }
        sources.edit(|own| {
            // The file may have been edited during the download.
            configured(&sources.read()?)?;
            changes.into_iter().for_each(|(section, key, value)| own[section][key] = value.into());
            if self.is_fallback {
                own["embedding"]["fallback"] = true.into();
            } else if let Some(section) =
                own.get_mut("embedding").and_then(Value::as_object_mut).filter(|_| self.embedding.is_some())
            {
                section.remove("fallback");
            }
            Ok(())
        })
    }
}

/// Gives the embedder's name with its commit, so that other weights are another model, and are embedded anew.
/// The one in use keeps its name while its files are there, and with it the vectors that are stored.
fn pull_embedder(wanted: &str, in_use: Option<&str>) -> Result<String> {
    let in_use = in_use.filter(|name| *name == wanted || split_revision(name).0 == wanted);
    let keeps_name = in_use.is_some_and(|name| Cache::from_environment().locate(name).is_ok());
    let (name, folder) = download(in_use.unwrap_or(wanted))?;
    Ok(match folder.file_name().filter(|_| Cache::is_repository(&name) && !keeps_name) {
        Some(commit) => format!("{}@{}", split_revision(&name).0, commit.display()),
        None => name,
    })
}

/// Returns the name to put in the config, where a folder must not depend on the working directory, and the folder.
fn download(model: &str) -> Result<(String, PathBuf)> {
    let is_terminal = std::io::stderr().is_terminal();
    let mut shown = (String::new(), 0);
    let mut report = |Progress { file, done, total }: Progress| {
        let percent = done * 100 / total;
        let step = (file.to_owned(), if is_terminal { percent } else { percent / 10 });
        if total >= 1_000_000 && std::mem::replace(&mut shown, step.clone()) != step {
            let end = if is_terminal && done < total { '\r' } else { '\n' };
            eprint!("{model} {file}: {percent}% of {} MB{end}", total / 1_000_000);
        }
    };
    let folder = Hub::from_environment().pull(model, &mut report).map_err(|cause| Kind::Failed.because(cause))?;
    if Cache::is_repository(model) {
        return Ok((model.to_owned(), folder));
    }
    let folder = std::path::absolute(folder).map_err(|error| Kind::Failed.because(error))?;
    Ok((folder.display().to_string(), folder))
}

fn configured(document: &Value) -> Result<Models> {
    Ok(Models::from_config(document)?)
}

fn local_name<T: ?Sized>(model: Option<&Configured<T>>) -> Option<&str> {
    model?.name.strip_prefix("local:")
}

/// One role, as JSON and as a line of text.
fn row<T: ?Sized>(role: &str, model: Option<Configured<T>>, without: &str) -> (Value, String) {
    let Some(model) = model else { return (json!({"role": role, "name": null}), format!("{role:9} none: {without}")) };
    let missing = local_name(Some(&model)).and_then(|name| Cache::from_environment().locate(name).err());
    let problem = model.client.err().or(missing);
    let line = format!(
        "{role:9} {}{}",
        model.name,
        problem.as_ref().map_or(String::new(), |problem| format!(", not ready: {problem}"))
    );
    (json!({"role": role, "name": model.name, "problem": problem}), line)
}
