//! `mymem move`: moves chosen memories to another scope, which may be given as a project's folder.

use super::selection::Filter;
use super::{Context, projects};
use crate::failure::{Kind, Result};
use crate::projects::Project;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

#[derive(clap::Args)]
#[command(override_usage = "mymem move [OPTIONS] --to <SCOPE> [ID]...")]
pub struct Move {
    /// Ids, or unique prefixes of them
    #[arg(value_name = "ID", conflicts_with_all = ["query", "session", "all", "Filter"])]
    ids: Vec<String>,
    /// Those that hold all of these words
    #[arg(long, value_name = "WORDS")]
    query: Option<String>,
    /// Those from the sessions whose names start so, such as claude-code
    #[arg(long, value_name = "START", conflicts_with = "Filter")]
    session: Option<String>,
    /// Everything in the scope
    #[arg(long)]
    all: bool,
    /// The scope or the project's folder to choose from [default: the agent's own scope; for ids, any]
    #[arg(long, value_name = "SCOPE")]
    from: Option<String>,
    /// A scope, such as habits or agent:main, or a project's folder, such as .
    #[arg(long, value_name = "SCOPE")]
    to: String,
    /// Only list them
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    filter: Filter,
}

/// The most ids that one call takes.
const PAGE: usize = 1000;

impl Move {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut known = projects::known_scopes(context)?;
        known.extend(["habits".to_owned(), "global".to_owned()]);
        let from = self.from.as_deref().map(|from| scope(context, &known, from)).transpose()?;
        if let Some(from) = from.as_ref().filter(|from| !known.contains(*from)) {
            return Err(Kind::Invalid.because(format!("{from} has no memories; see `mymem projects`")));
        }
        let to = scope(context, &known, &self.to)?;
        let mut request = json!({"from": from, "to": to, "dryRun": self.dry_run});
        let mut memories = Vec::new();
        let (mut reflections, mut left) = (0, 0);
        for choice in self.choices(context, from.as_deref())? {
            choice.as_object().into_iter().flatten().for_each(|(name, value)| request[name] = value.clone());
            loop {
                let mut moved = context.call("move", request.clone())?;
                request["change"] = moved["change"].take();
                memories.extend(moved["memories"].as_array().cloned().unwrap_or_default());
                reflections += moved["reflections"].as_u64().unwrap_or_default();
                left = moved["left"].as_u64().unwrap_or_default();
                if left == 0 || self.dry_run {
                    break;
                }
            }
        }

        let mut lines: Vec<String> = memories.iter().map(describe).collect();
        let verb = if self.dry_run { "Would move" } else { "Moved" };
        let count = memories.len() as u64 + left;
        lines.push(format!("{verb} to {to}: memories {count}, reflections {reflections}."));
        if let Some(change) = request["change"].as_str().filter(|_| !self.dry_run && count > 0) {
            lines.push(format!("`mymem undo {change}` takes that back."));
        }
        if to == self.to && !known.contains(&to) {
            lines.push("No agent or project has that scope yet. `mymem projects` lists the projects' names.".into());
        }
        let result = json!({"to": to, "memories": memories, "reflections": reflections, "left": left});
        context.print(&result, &mymem_escape::for_person(&lines.join("\n")));
        Ok(())
    }

    /// The fields that choose the memories, for each request that it takes.
    fn choices(&self, context: &Context, from: Option<&str>) -> Result<Vec<Value>> {
        if self.filter.is_empty() {
            return Ok(vec![
                json!({"memoryIds": self.ids, "query": self.query, "session": self.session, "all": self.all}),
            ]);
        }
        let found =
            self.filter.find(context, json!({"query": self.query, "scope": from, "limit": 1, "allIds": true}))?;
        Ok(found["ids"]
            .as_array()
            .into_iter()
            .flat_map(|ids| ids.chunks(PAGE))
            .map(|ids| json!({"memoryIds": ids}))
            .collect())
    }
}

/// A word that is neither a scope nor a folder is more likely a slip than a new scope.
fn scope(context: &Context, known: &BTreeSet<String>, given: &str) -> Result<String> {
    match Path::new(given) {
        _ if known.contains(given) => Ok(given.to_owned()),
        folder if folder.is_dir() => Ok(Project::named(&context.service.sources.home, folder)?.name),
        _ if given.contains(':') => Ok(given.to_owned()),
        _ => Err(Kind::Invalid.because(format!("{given:?} is neither a scope nor a folder; see `mymem projects`"))),
    }
}

fn describe(memory: &Value) -> String {
    let [id, summary, scope, state] =
        ["id", "summary", "scope", "state"].map(|key| memory[key].as_str().unwrap_or_default());
    format!("{id}  {summary}  ({state}, from {scope})")
}
