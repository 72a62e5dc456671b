//! Chooses memories on the command line, by their ids or by a filter.

use super::{Context, consent};
use crate::failure::{Kind, Result};
use crate::frontends::render::{self, Reader};
use serde::Serialize;
use serde_json::{Value, json};

/// How many matches a preview lists.
const PREVIEWED: u32 = 20;

/// The fields of `find-request` that every command has alike. A memory must meet all that are given.
#[derive(clap::Args, Default, PartialEq, Serialize)]
#[command(next_help_heading = "Filter")]
pub struct Filter {
    /// From this date or time, such as 2026-03-01, yesterday or last week
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Up to this time, or to the end of this date
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// How they came to be remembered
    #[arg(long, value_parser = ["tool", "capture", "import", "derived"])]
    origin: Option<String>,
    /// With this tag
    #[arg(long)]
    tag: Option<String>,
    /// From this conversation, by an id that `mymem history` prints
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// From a Markdown file whose path holds this
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// In this category
    #[arg(long)]
    category: Option<String>,
    /// Facts, passages of conversations, or mirrored notes [default: facts]
    #[arg(long, value_parser = ["facts", "passages", "notes"])]
    kind: Option<String>,
    /// Such as archived or forgotten [default: current]
    #[arg(long)]
    state: Option<String>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What goes with passages, for their preview.
    fn drawn_facts(&self, context: &Context) -> Result<String> {
        let warning = "\nThe facts that were drawn from these passages go too, with their earlier versions and the \
            sentences that tell them.";
        let Some(conversation) = &self.conversation else { return Ok(warning.into()) };
        let facts = context.call("find", json!({"conversation": conversation, "limit": PREVIEWED}))?;
        Ok(format!("{warning}\n{}", render::text("find", &facts, Reader::Person)))
    }

    /// `others` are further fields of the request.
    pub fn find(&self, context: &Context, mut others: Value) -> Result<Value> {
        for (name, value) in json!(self).as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            others[name] = value.clone();
        }
        // An unset shell variable must not choose everything.
        let is_blank = |(_, value): &(&String, &Value)| value.as_str().is_some_and(|text| text.trim().is_empty());
        if let Some((name, _)) = others.as_object().into_iter().flatten().find(is_blank) {
            return Err(Kind::Invalid.because(format!("--{name} is empty")));
        }
        context.call("find", others)
    }
}

#[derive(clap::Args)]
pub struct Selection {
    /// Ids, or unique prefixes of them
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    #[arg(long, hide = true, conflicts_with = "ids")]
    pub memory_id: Option<String>,
    /// Those that hold all of these words
    #[arg(long, value_name = "WORDS")]
    pub query: Option<String>,
    /// Look only in this scope
    #[arg(long)]
    pub scope: Option<String>,
    /// Change what the filter matches without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Only list what would change
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub filter: Filter,
}

impl Selection {
    /// The one id that was given, if that is all.
    pub fn single(&self) -> Option<&String> {
        self.memory_id
            .as_ref()
            .or(self.ids.first())
            .filter(|_| self.ids.len() <= 1 && self.filter.is_empty() && !self.dry_run)
    }

    /// The ids to change. None once it has printed a preview, and nothing is to be done.
    pub fn confirmed(&self, context: &Context, verb: &str) -> Result<Option<Vec<String>>> {
        let ids: Vec<String> = self.ids.iter().chain(&self.memory_id).cloned().collect();
        let has_filter = self.query.is_some() || !self.filter.is_empty();
        if ids.is_empty() != has_filter {
            return Err(
                Kind::Invalid.because("choose the memories either by their ids, or with a filter such as --query")
            );
        }
        if !has_filter && !self.dry_run {
            return Ok(Some(ids));
        }
        let found = if has_filter {
            self.filter
                .find(context, json!({"query": self.query, "scope": self.scope, "limit": PREVIEWED, "allIds": true}))?
        } else {
            let shown = ids.iter().map(|id| context.call("show", json!({"memoryId": id})));
            json!({"memories": shown.collect::<Result<Vec<_>>>()?, "total": ids.len(), "ids": ids})
        };
        let ids: Vec<String> = serde_json::from_value(found["ids"].clone()).unwrap_or_default();
        let mut preview = render::text("find", &found, Reader::Person);
        if self.filter.kind.as_deref() == Some("passages") && !ids.is_empty() {
            preview += &self.filter.drawn_facts(context)?;
        }
        let may_go_on = !self.dry_run && !ids.is_empty();
        let asks = may_go_on && !self.yes && !context.json && consent::can_ask();
        if may_go_on && (self.yes || (asks && consent::confirm(&format!("{preview}\n{verb} these {}?", ids.len())))) {
            return Ok(Some(ids));
        }
        let advice =
            if ids.is_empty() { String::new() } else { format!(" To {} them, add --yes.", verb.to_lowercase()) };
        context.print(&found, format!("{}\nNothing was changed.{advice}", if asks { "" } else { &preview }).trim());
        Ok(None)
    }
}
