//! `mymem find`, `forget`, `archive` and `recategorise`. Several memories make one change, which one undo reverts.

use super::selection::{Filter, Selection};
use super::{Context, run_method};
use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use serde_json::{Value, json};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Find {
    /// Words that a memory must all hold
    words: Vec<String>,
    /// The same words, as the other commands take them
    #[arg(long, value_name = "WORDS", conflicts_with = "words")]
    query: Option<String>,
    /// Look only in this scope
    #[arg(long)]
    scope: Option<String>,
    /// Most results; 60 when left out
    #[arg(long)]
    limit: Option<u32>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(clap::Args)]
pub struct Forget {
    /// Erase them and their earlier versions for good; otherwise they can be restored
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "false")]
    hard: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
pub struct Recategorise {
    /// profile, preferences, entities, events, cases or patterns
    #[arg(long, value_name = "CATEGORY")]
    to: String,
    #[command(flatten)]
    selection: Selection,
}

impl Find {
    pub fn run(self, context: &Context) -> Result<()> {
        let query = self.query.or((!self.words.is_empty()).then(|| self.words.join(" ")));
        let found = self.filter.find(context, json!({"query": query, "scope": self.scope, "limit": self.limit}))?;
        context.print(&found, &render::text("find", &found, Reader::Person));
        Ok(())
    }
}

impl Forget {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let Self { hard, selection } = self;
        let Selection { query, scope, .. } = &selection;
        // Words alone are a search, which also finds what only comes close.
        let is_search = selection.ids.is_empty() && selection.filter.is_empty() && !selection.yes && !selection.dry_run;
        if is_search || selection.single().is_some() {
            let args = json!({"memoryId": selection.single(), "query": query, "scope": scope, "hard": hard});
            return run_method(context, "forget", "mymem_forget", args);
        }
        let wrong = |_| Kind::Invalid.because("--hard takes true or false");
        let is_hard = hard.map_or(Ok(false), |hard| hard.parse().map_err(wrong))?;
        let Some(ids) = selection.confirmed(context, if is_hard { "Erase" } else { "Forget" })? else {
            return Ok(ExitCode::SUCCESS);
        };
        if is_hard {
            erase(context, &ids)
        } else {
            apply(context, "Forgot", json!({"action": "forget", "memoryIds": ids}))
        }
    }
}

impl Recategorise {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let Some(ids) = self.selection.confirmed(context, "Recategorise")? else { return Ok(ExitCode::SUCCESS) };
        apply(context, "Recategorised", json!({"action": "recategorise", "category": self.to, "memoryIds": ids}))
    }
}

pub fn archive(context: &Context, selection: &Selection) -> Result<ExitCode> {
    if let Some(id) = selection.single() {
        return run_method(context, "archive", "mymem_archive", json!({"memoryId": id}));
    }
    let Some(ids) = selection.confirmed(context, "Archive")? else { return Ok(ExitCode::SUCCESS) };
    apply(context, "Archived", json!({"action": "archive", "memoryIds": ids}))
}

fn apply(context: &Context, done: &str, args: Value) -> Result<ExitCode> {
    let is_forgetting = args["action"] == "forget";
    let mut result = context.call("bulk", args)?;
    let text = format!("{done} {}", render::text("bulk", &result, Reader::Person));
    if is_forgetting {
        result["forgotten"] = result["memories"].clone();
    }
    context.print(&result, &text);
    Ok(ExitCode::SUCCESS)
}

/// There is no undo, so every id is checked before the first is erased.
fn erase(context: &Context, ids: &[String]) -> Result<ExitCode> {
    let whole_id = |id: &String| Ok(context.call("show", json!({"memoryId": id}))?["memory"]["id"].take());
    let mut whole = [Vec::<Value>::new(), Vec::new()];
    for id in ids.iter().map(whole_id).collect::<Result<Vec<_>>>()? {
        // One memory may take another along, as a passage takes its facts.
        if !whole[0].contains(&id) {
            let erased = context.call("mymem_forget", json!({"memoryId": id, "hard": true}))?;
            for (all, field) in whole.iter_mut().zip(["forgotten", "unreached"]) {
                let new: Vec<Value> =
                    erased[field].as_array().into_iter().flatten().filter(|it| !all.contains(it)).cloned().collect();
                all.extend(new);
            }
        }
    }
    let result = json!({"forgotten": whole[0], "unreached": whole[1]});
    context.print(&result, &render::text("mymem_forget", &result, Reader::Person));
    Ok(ExitCode::SUCCESS)
}
