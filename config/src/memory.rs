//! The keys that are memory policy, which the guest reads.

use crate::number::whole;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// The most memory that indexes may use. It leaves a quarter of the component's 2 GiB for the work of a call.
const MAX_INDEX_MB: u32 = 1536;

/// The guest's view of the document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct MemoryConfig {
    /// Whether conversations are captured.
    pub auto_capture: bool,
    /// Whether prompts get memories.
    pub auto_recall: bool,
    /// If it is not empty, only these agents' prompts get memories.
    pub auto_recall_include_agents: Vec<String>,
    /// These agents' prompts get no memories.
    pub auto_recall_exclude_agents: Vec<String>,
    /// The cron jobs that may use the owner's memories.
    pub auto_recall_cron_jobs: Vec<String>,
    /// The most memories in one prompt.
    #[serde(deserialize_with = "whole::<_, 1, 50>")]
    pub auto_recall_max_items: u32,
    /// The most characters of all their summaries.
    #[serde(deserialize_with = "whole::<_, 20, 100_000>")]
    pub auto_recall_max_chars: u32,
    /// The most characters of one summary.
    #[serde(deserialize_with = "whole::<_, 20, 32_000>")]
    pub auto_recall_per_item_max_chars: u32,
    /// A key of the TypeScript MyMem. Only `off` still means something, and no value is wrong.
    pub recall_mode: Value,
    /// A key of the TypeScript MyMem. Only `none` still means something, and no value is wrong.
    pub session_strategy: Value,
    /// How conversations become memories.
    pub capture: Capture,
    /// When old memories are compressed.
    pub cold_storage: ColdStorage,
    /// Whether what was said is kept.
    pub episodes: Episodes,
    /// The budgets of guests and groups.
    pub guests: Guests,
    /// What stays in memory.
    pub index: Index,
    /// Learning from use and feedback.
    pub learning_memory: Learning,
    /// How memories age.
    pub lifecycle: Lifecycle,
    /// The facts that go with every prompt.
    pub profile: Profile,
    /// What a conversation leaves for the next.
    pub reflection: Reflection,
    /// How long memories are kept.
    pub retention: Retention,
    /// How a search runs.
    pub retrieval: Retrieval,
    /// Which agents share memories.
    pub scopes: Scopes,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        Self {
            auto_capture: true,
            auto_recall: true,
            auto_recall_include_agents: Vec::new(),
            auto_recall_exclude_agents: Vec::new(),
            auto_recall_cron_jobs: Vec::new(),
            auto_recall_max_items: 5,
            auto_recall_max_chars: 1200,
            auto_recall_per_item_max_chars: 240,
            recall_mode: Value::Null,
            session_strategy: Value::Null,
            capture: Capture::default(),
            cold_storage: ColdStorage::default(),
            episodes: Episodes::default(),
            guests: Guests::default(),
            index: Index::default(),
            learning_memory: Learning::default(),
            lifecycle: Lifecycle::default(),
            profile: Profile::default(),
            reflection: Reflection::default(),
            retention: Retention::default(),
            retrieval: Retrieval::default(),
            scopes: Scopes::default(),
        }
    }
}

/// The `capture` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Capture {
    /// How long a job waits for the chat model before rules take over.
    #[serde(deserialize_with = "whole::<_, 0, 10_080>")]
    pub rules_after_minutes: u32,
    /// The user's own sentence on what to keep or leave out, for the chat model.
    pub guidance: String,
}

impl Default for Capture {
    fn default() -> Self {
        Self { rules_after_minutes: 30, guidance: String::new() }
    }
}

/// The `coldStorage` section. Days count from when a memory happened or was last used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ColdStorage {
    /// `false` brings every memory back to a plain record.
    pub enabled: bool,
    /// When a memory goes into an LZ4 batch.
    #[serde(deserialize_with = "whole::<_, 1, 100_000>")]
    pub warm_after_days: u32,
    /// When its batch also gets a summary.
    #[serde(deserialize_with = "whole::<_, 1, 100_000>")]
    pub cold_after_days: u32,
    /// When it goes into a Zstd batch, and to the archive.
    #[serde(deserialize_with = "whole::<_, 1, 100_000>")]
    pub archive_after_days: u32,
    /// How a batch is summarised when no chat model does it.
    pub summary: SummaryMethod,
}

impl Default for ColdStorage {
    fn default() -> Self {
        Self {
            enabled: true,
            warm_after_days: 90,
            cold_after_days: 365,
            archive_after_days: 1826,
            summary: SummaryMethod::default(),
        }
    }
}

/// The `episodes` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Episodes {
    /// `false` keeps no passages of conversations.
    pub enabled: bool,
}

impl Default for Episodes {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// The `profile` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Profile {
    /// The most characters of its block, or 0 for none.
    #[serde(deserialize_with = "whole::<_, 0, 8000>")]
    pub max_chars: u32,
}

impl Default for Profile {
    fn default() -> Self {
        Self { max_chars: 600 }
    }
}

/// The `guests` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Guests {
    /// For one guest or group.
    #[serde(deserialize_with = "whole::<_, 0, 100_000>")]
    pub chat_calls_per_day: u32,
    /// For all of them together.
    #[serde(deserialize_with = "whole::<_, 0, 1_000_000>")]
    pub total_chat_calls_per_day: u32,
    /// For one guest or group in one scope.
    #[serde(deserialize_with = "whole::<_, 1, 10_000_000>")]
    pub storage_kb: u32,
}

impl Default for Guests {
    fn default() -> Self {
        Self { chat_calls_per_day: 50, total_chat_calls_per_day: 500, storage_kb: 4096 }
    }
}

/// The `index` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Index {
    /// The most for all indexes.
    #[serde(deserialize_with = "whole::<_, 1, MAX_INDEX_MB>")]
    pub memory_mb: u32,
    /// The most for cached vectors and records.
    #[serde(deserialize_with = "whole::<_, 0, MAX_INDEX_MB>")]
    pub cache_mb: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self { memory_mb: MAX_INDEX_MB, cache_mb: 160 }
    }
}

/// The `learningMemory` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Learning {
    /// `false` restores plain ranking and injection.
    pub enabled: bool,
}

impl Default for Learning {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// The `lifecycle` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Lifecycle {
    /// The most current memories of one scope and audience, not counting imports, or 0 for no limit.
    #[serde(deserialize_with = "whole::<_, 0, 10_000_000>")]
    pub capacity: u32,
}

impl Default for Lifecycle {
    fn default() -> Self {
        Self { capacity: 20_000 }
    }
}

/// The `reflection` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Reflection {
    /// If it is absent, reflection is on unless `sessionStrategy` is `none`.
    pub enabled: Option<bool>,
    /// How long a conversation lies idle before it is reviewed, or 0 for never.
    #[serde(deserialize_with = "whole::<_, 0, 100_000>")]
    pub idle_minutes: u32,
}

impl Default for Reflection {
    fn default() -> Self {
        Self { enabled: None, idle_minutes: 240 }
    }
}

/// The `retention` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Retention {
    /// The guest reads each rule, since a rule names the guest's own types.
    pub rules: Vec<Value>,
}

/// The keys of the `retrieval` section that are not about the reranker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Retrieval {
    /// How long a recall may wait for models.
    #[serde(deserialize_with = "whole::<_, 200, 14_000>")]
    pub deadline_ms: u32,
    /// The names of the [stages](crate::stages) to leave out.
    pub disabled_stages: Vec<String>,
}

impl Default for Retrieval {
    fn default() -> Self {
        Self { deadline_ms: 1500, disabled_stages: Vec::new() }
    }
}

/// The `scopes` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Scopes {
    /// Where agents write.
    pub default: Option<String>,
    /// For each agent or project, the scopes that it may use.
    pub agent_access: BTreeMap<String, Vec<String>>,
}

/// How a batch of old memories is summarised without a chat model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SummaryMethod {
    /// By cluster where there are vectors, and otherwise by TextRank.
    #[default]
    Auto,
    /// The most central sentences.
    TextRank,
    /// One memory from each cluster of vectors.
    Cluster,
    /// Subject, relation and object.
    Triples,
}
