//! `mymem stats`: the statistics, and what each of the latest turns was given.

use super::Context;
use crate::failure::Result;
use crate::frontends::render::{self, Reader};
use serde_json::{Value, json};
use std::process::ExitCode;

const LISTED_TURNS: usize = 10;

pub fn run(context: &Context, args: Value) -> Result<ExitCode> {
    let mut result = context.call("mymem_stats", args)?;
    let mut lines = vec![render::text("mymem_stats", &result, Reader::Person)];
    // Another build of the component may not list its prompts.
    let prompts = context.call("prompts", json!({})).unwrap_or_default();
    let turns: Vec<Value> = prompts["prompts"].as_array().into_iter().flatten().map(injected).collect();
    lines.extend((!turns.is_empty()).then(|| "Characters injected, the latest turn first:".to_owned()));
    lines.extend(turns.iter().take(LISTED_TURNS).map(|turn| render::text("injected", turn, Reader::Person)));
    if let Some(fields) = result.as_object_mut() {
        fields.insert("injected".into(), turns.into());
    }
    context.print(&result, &lines.join("\n"));
    Ok(ExitCode::SUCCESS)
}

fn injected(prompt: &Value) -> Value {
    let sizes = prompt["blocks"].as_object().into_iter().flatten().filter_map(|(_, size)| size.as_f64());
    json!({"at": prompt["at"], "characters": sizes.sum::<f64>() as u64, "blocks": prompt["blocks"]})
}
