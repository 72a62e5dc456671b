//! Memory policy: the guest's view of the config document, in the units that the guest works in.

pub use mymem_config::memory::SummaryMethod as Method;
pub use mymem_config::stages::{Step, Steps};

use crate::api::{Category, Fault, Result};
use crate::limits::check_scope;
use crate::model::{Collection, Timestamp, category, scope};
use mymem_config::memory::{ColdStorage, Guests, Index, MemoryConfig};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// It goes with every call for extraction.
const MAX_GUIDANCE_CHARS: usize = 1000;

/// The dotted name of every key that is read here.
pub fn keys() -> Vec<String> {
    mymem_config::keys::<MemoryConfig>()
}

#[derive(Debug, Clone)]
pub struct Config {
    pub auto_capture: bool,
    /// Whether passages of conversations are kept and recalled.
    pub episodes: bool,
    pub auto_recall: bool,
    include_agents: Vec<String>,
    exclude_agents: Vec<String>,
    /// Those that the owner has opted in.
    pub cron_jobs: Vec<String>,
    pub inject_items: usize,
    pub inject_chars: usize,
    pub inject_item_chars: usize,
    /// The most characters of the profile's block.
    pub profile_chars: usize,
    /// How long a job waits for the chat model before rules take over.
    pub rules_after_minutes: u32,
    /// What the user wants kept or left out, for the chat model.
    pub capture_guidance: Option<String>,
    pub guests: GuestLimits,
    pub budget: Budget,
    pub cold: Policy,
    pub retention: Vec<Rule>,
    pub learning: bool,
    /// The most current memories in one namespace, imports aside, or 0 for no limit.
    pub capacity: usize,
    pub reflection: bool,
    /// The milliseconds without a turn after which a conversation is reviewed, if it ever is.
    pub idle_time: Option<i64>,
    pub deadline_ms: u32,
    /// The stages of a search that run.
    pub steps: Steps,
    pub default_scope: Option<String>,
    pub agent_access: BTreeMap<String, Vec<String>>,
}

/// What each guest and each group may use of the owner's account and disk.
#[derive(Debug, Clone)]
pub struct GuestLimits {
    /// In a day.
    pub chat_calls: u32,
    /// In a day, for all of them together.
    pub total_chat_calls: u32,
    /// In one scope.
    pub storage_bytes: u64,
}

impl From<Guests> for GuestLimits {
    fn from(section: Guests) -> Self {
        Self {
            chat_calls: section.chat_calls_per_day,
            total_chat_calls: section.total_chat_calls_per_day,
            storage_bytes: u64::from(section.storage_kb) << 10,
        }
    }
}

/// The memory that indexes may use, in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub total: usize,
    /// For records, and for full vectors beside their sketches, which only saves reading them from the store.
    pub cache: usize,
}

impl From<Index> for Budget {
    fn from(section: Index) -> Self {
        Self { total: (section.memory_mb as usize) << 20, cache: (section.cache_mb as usize) << 20 }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Index::default().into()
    }
}

/// When memories move to cold storage.
#[derive(Debug, Clone, Copy)]
pub struct Policy {
    pub is_enabled: bool,
    /// The days untouched after which a memory is warm, cold and archived.
    pub after_days: [u32; 3],
    pub summary: Method,
}

impl From<ColdStorage> for Policy {
    fn from(section: ColdStorage) -> Self {
        let after_days = [section.warm_after_days, section.cold_after_days, section.archive_after_days];
        Self { is_enabled: section.enabled, after_days, summary: section.summary }
    }
}

/// A retention rule. An unknown field is refused, since a rule that lost a condition to a typo would delete too much.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    pub scope: Option<String>,
    pub collection: Option<Collection>,
    pub category: Option<OfCategory>,
    pub state: Option<InState>,
    pub after_days: Option<u32>,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct OfCategory(#[serde(with = "category::Stored")] pub Category);

/// A superseded version goes with its memory, so no rule names it.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InState {
    Current,
    Expired,
    Archived,
    Forgotten,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Keep,
    Forget,
    Erase,
}

impl Rule {
    /// `number` counts from 1, and is for the error.
    fn parse(number: usize, json: &Value) -> Result<Self> {
        let wrong = |cause: &str| Fault::Invalid(format!("config key retention.rules, rule {number}: {cause}"));
        let rule = Self::deserialize(json).map_err(|error| wrong(&error.to_string()))?;
        match (rule.action, rule.after_days) {
            _ if rule.collection == Some(Collection::Notes) => Err(wrong("notes come and go with their files")),
            (Action::Keep, Some(_)) => Err(wrong("a rule that keeps takes no afterDays")),
            (Action::Forget | Action::Erase, None | Some(0)) => Err(wrong("afterDays must be 1 or more")),
            _ => Ok(rule),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from_view(MemoryConfig::default()).expect("the defaults are valid")
    }
}

impl Config {
    pub fn parse(json: &str) -> Result<Self> {
        let document: Value = serde_json::from_str(json)
            .map_err(|error| Fault::Invalid(format!("the config is not valid JSON: {error}")))?;
        if !document.is_object() {
            return Err(Fault::Invalid("the config must be a JSON object".into()));
        }

        let view = mymem_config::read(&document).map_err(|error| Fault::Invalid(error.quoting(&document).message()))?;
        Self::from_view(view)
    }

    fn from_view(view: MemoryConfig) -> Result<Self> {
        for scope in view.scopes.agent_access.values().flatten().chain(&view.scopes.default) {
            check_scope(scope).map_err(|fault| Fault::Invalid(format!("config key scopes: {}", fault.cause())))?;
        }
        let learning = view.learning_memory.enabled;
        let mut disabled_stages = view.retrieval.disabled_stages;
        if !learning {
            disabled_stages.push(Step::Utility.name().to_owned());
        }
        let steps = Steps::without(&disabled_stages)
            .map_err(|cause| Fault::Invalid(format!("config key retrieval.disabledStages: {cause}")))?;
        let guidance = view.capture.guidance.trim();
        if guidance.chars().nth(MAX_GUIDANCE_CHARS).is_some() {
            return Err(Fault::Invalid(format!(
                "config key capture.guidance: it may have at most {MAX_GUIDANCE_CHARS} characters"
            )));
        }
        let reflection = view.reflection.enabled.unwrap_or(view.session_strategy != "none");
        let idle_minutes = view.reflection.idle_minutes;
        let rules = (1..).zip(&view.retention.rules).map(|(number, rule)| Rule::parse(number, rule));
        Ok(Self {
            auto_capture: view.auto_capture,
            episodes: view.episodes.enabled,
            auto_recall: view.auto_recall && view.recall_mode != "off",
            include_agents: view.auto_recall_include_agents,
            exclude_agents: view.auto_recall_exclude_agents,
            cron_jobs: view.auto_recall_cron_jobs,
            inject_items: view.auto_recall_max_items as usize,
            inject_chars: view.auto_recall_max_chars as usize,
            inject_item_chars: view.auto_recall_per_item_max_chars as usize,
            profile_chars: view.profile.max_chars as usize,
            rules_after_minutes: view.capture.rules_after_minutes,
            capture_guidance: (!guidance.is_empty()).then(|| guidance.to_owned()),
            guests: view.guests.into(),
            budget: view.index.into(),
            cold: view.cold_storage.into(),
            retention: rules.collect::<Result<_>>()?,
            learning,
            capacity: view.lifecycle.capacity as usize,
            reflection,
            idle_time: (reflection && idle_minutes > 0).then(|| i64::from(idle_minutes) * Timestamp::MINUTE),
            deadline_ms: view.retrieval.deadline_ms,
            steps,
            default_scope: view.scopes.default,
            agent_access: view.scopes.agent_access,
        })
    }

    /// The scopes and patterns that an agent may use. A project always has its own scope, and the most specific key
    /// of `scopes.agentAccess` gives the rest.
    pub fn scopes_of(&self, agent: &str) -> Vec<String> {
        let own = scope::of_agent(agent);
        let covering = self.agent_access.iter().filter(|(key, _)| scope::covers(key, agent));
        let listed = covering.max_by_key(|(key, _)| (*key == agent, key.len())).map(|(_, listed)| listed.clone());
        match listed {
            Some(listed) if scope::is_project(agent) => [vec![own], listed].concat(),
            Some(listed) => listed,
            None if scope::is_project(agent) => vec![own, scope::HABITS.into()],
            None => ["global".into(), own].into_iter().chain(self.default_scope.clone()).collect(),
        }
    }

    /// An include list wins over an exclude list. Listing `main` lists the projects too.
    pub fn injects_for(&self, agent: &str) -> bool {
        let names =
            |listed: &String| scope::covers(listed, agent) || (scope::is_project(agent) && listed == scope::MAIN_AGENT);
        let listed = |agents: &[String]| agents.iter().any(names);
        self.auto_recall
            && if self.include_agents.is_empty() { !listed(&self.exclude_agents) } else { listed(&self.include_agents) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_value_names_its_key() {
        for (json, expected) in [
            (r#"{"autoRecall":"yes"}"#, r#"autoRecall must be true or false, not "yes""#),
            (r#"{"retrieval":{"deadlineMs":5}}"#, "retrieval.deadlineMs must be a whole number from 200"),
            (r#"{"retrieval":7}"#, "retrieval must be an object"),
            (r#"{"scopes":{"default":""}}"#, "scopes: scope is empty"),
            ("[]", "must be a JSON object"),
        ] {
            let fault = Config::parse(json).unwrap_err();
            assert!(fault.cause().contains(expected), "{json}: {fault:?}");
        }
    }

    #[test]
    fn what_an_old_config_turned_off_stays_off() {
        let off = Config::parse(r#"{"autoRecall":true,"recallMode":"off","sessionStrategy":"none"}"#).unwrap();
        let on = Config::parse(r#"{"recallMode":"l0","sessionStrategy":"memoryReflection"}"#).unwrap();
        assert_eq!([off.auto_recall, off.reflection, on.auto_recall, on.reflection], [false, false, true, true]);
    }

    #[test]
    fn an_include_list_wins_and_unknown_keys_are_ignored() {
        let json = r#"{"autoRecallIncludeAgents":["a"],"autoRecallExcludeAgents":["a"],"tuningPreset":"balanced"}"#;
        let config = Config::parse(json).unwrap();
        assert!(config.injects_for("a") && !config.injects_for("b"));
    }
}
