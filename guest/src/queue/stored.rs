//! A job's record in the store format, which gives every kind of payload as a list of turns.

use super::attempts::Attempt;
use super::{Digest, Failure, Job, Pair, Review, Task};
use crate::api::Role;
use crate::conversation::ConversationContext;
use crate::language::Extracted;
use crate::model::{Excerpt, Id, Timestamp, Turn, is_default};
use crate::store;
use crate::store::batch::Slots;
use crate::text::hash;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StoredJob {
    task: StoredTask,
    #[serde(rename = "setting")]
    context: ConversationContext,
    turns: Vec<Turn>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    found: Vec<Extracted>,
    made: Timestamp,
    due: Timestamp,
    wants_model: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    failure: Option<Failure>,
    #[serde(default)]
    attempt: Attempt,
}

/// A task without its texts.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredTask {
    Capture,
    Keep,
    Retract {
        said: Timestamp,
        speaker: Option<String>,
    },
    Generalise {
        said: Timestamp,
    },
    Habits,
    Cases,
    Review {
        handoff: Id,
        reflects: bool,
    },
    Judge {
        old: Id,
        new: Id,
    },
    /// Only version 1.0 queued these, and there is nothing left to do for them.
    Cause {},
    Summarise {
        scene: Option<Id>,
        members: Vec<Id>,
    },
    Condense {
        members: Vec<Id>,
    },
    Digest {
        group: u32,
        slots: Slots,
        sources: Slots,
    },
}

/// A hash of what a task is about, so that queueing it twice at one instant writes one record.
pub(super) fn identity(job: &Job) -> u64 {
    hash(&[&store::encode(&StoredJob::from(job.clone()).task)])
}

impl From<Job> for StoredJob {
    fn from(Job { task, context, made, due, wants_model, failure, attempt }: Job) -> Self {
        let as_turns = |excerpts: Vec<Excerpt>, role| excerpts.iter().map(|excerpt| excerpt.as_turn(role)).collect();
        let mut found = Vec::new();
        let (task, turns) = match task {
            Task::Capture { turns } => (StoredTask::Capture, turns),
            Task::Keep { statements, turns } => {
                found = statements;
                (StoredTask::Keep, turns)
            }
            Task::Retract { said, speaker } => (StoredTask::Retract { said, speaker }, Vec::new()),
            Task::Generalise { said, follow_up } => (StoredTask::Generalise { said }, vec![follow_up]),
            Task::Habits { requests } => (StoredTask::Habits, requests),
            Task::Cases { cases } => (StoredTask::Cases, as_turns(cases, Role::Assistant)),
            Task::Review(Review { handoff, reflects, turns }) => (StoredTask::Review { handoff, reflects }, turns),
            Task::Judge(Pair { old, new, excerpts }) => {
                (StoredTask::Judge { old, new }, as_turns(excerpts, Role::User))
            }

            Task::Summarise { scene, members, excerpts } => {
                (StoredTask::Summarise { scene, members }, as_turns(excerpts, Role::User))
            }
            Task::Condense { members, excerpts } => (StoredTask::Condense { members }, as_turns(excerpts, Role::User)),
            Task::Digest(Digest { group, slots, sources, excerpts }) => {
                (StoredTask::Digest { group, slots, sources }, as_turns(excerpts, Role::User))
            }
        };
        Self { task, context, turns, found, made, due, wants_model, failure, attempt }
    }
}

impl From<StoredJob> for Job {
    fn from(
        StoredJob { task, context, mut turns, found, made, due, wants_model, failure, attempt }: StoredJob,
    ) -> Self {
        let excerpts = |turns: Vec<Turn>| turns.into_iter().map(|Turn { text, at, .. }| Excerpt { text, at }).collect();
        let task = match task {
            StoredTask::Capture => Task::Capture { turns },
            StoredTask::Keep => Task::Keep { statements: found, turns },
            StoredTask::Retract { said, speaker } => Task::Retract { said, speaker },
            StoredTask::Generalise { said } => Task::Generalise { said, follow_up: turns.pop().unwrap_or_default() },
            StoredTask::Habits => Task::Habits { requests: turns },
            StoredTask::Cases => Task::Cases { cases: excerpts(turns) },
            StoredTask::Review { handoff, reflects } => Task::Review(Review { handoff, reflects, turns }),
            StoredTask::Judge { old, new } => Task::Judge(Pair { old, new, excerpts: excerpts(turns) }),
            StoredTask::Cause {} => Task::Keep { statements: Vec::new(), turns: Vec::new() },
            StoredTask::Summarise { scene, members } => Task::Summarise { scene, members, excerpts: excerpts(turns) },
            StoredTask::Condense { members } => Task::Condense { members, excerpts: excerpts(turns) },
            StoredTask::Digest { group, slots, sources } => {
                Task::Digest(Digest { group, slots, sources, excerpts: excerpts(turns) })
            }
        };
        Self { task, context, made, due, wants_model, failure, attempt }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn every_kind_of_job_is_written_back_as_it_was_stored() {
        let id = "00000000000000a1";
        let at = "2031-03-04T09:00:00Z";
        let home = json!({"scope": "agent:main", "audience": "owner"});
        let turn = |by_user: bool| json!([{"byUser": by_user, "text": "The kiln is cold", "at": at}]);
        for (task, turns) in [
            (json!("capture"), turn(true)),
            (json!("keep"), turn(true)),
            (json!({"retract": {"said": at, "speaker": "7"}}), json!([])),
            (json!({"generalise": {"said": at}}), turn(true)),
            (json!("habits"), turn(true)),
            (json!("cases"), turn(false)),
            (json!({"review": {"handoff": id, "reflects": true}}), turn(false)),
            (json!({"judge": {"old": id, "new": id}}), turn(true)),
            (json!({"summarise": {"scene": null, "members": [id]}}), turn(true)),
            (json!({"condense": {"members": [id]}}), turn(true)),
            (json!({"digest": {"group": 8, "slots": "f", "sources": "3"}}), turn(true)),
        ] {
            let record = json!({
                "task": task,
                "setting": {"agent": "main", "session": "s1", "zone": "UTC", "writesTo": home, "private": home},
                "turns": turns, "made": at, "due": at, "wantsModel": true,
                "attempt": {"by": id, "at": at, "takeovers": 1},
            });
            assert_eq!(store::encode(&Job::deserialize(&record).unwrap()), record.to_string());
        }
    }

    #[test]
    fn a_cause_question_of_version_1_is_read_as_an_empty_job() {
        let at = "2031-03-04T09:00:00Z";
        let home = json!({"scope": "agent:main", "audience": "owner"});
        let record = json!({
            "task": {"cause": {"old": "00000000000000a1", "new": "00000000000000a2"}},
            "setting": {"agent": "main", "session": "s1", "zone": "UTC", "writesTo": home, "private": home},
            "turns": [{"byUser": true, "text": "The kiln is cold", "at": at}], "made": at, "due": at, "wantsModel": true,
        });
        assert!(
            matches!(Job::deserialize(&record).unwrap().task, Task::Keep { statements, .. } if statements.is_empty())
        );
    }
}
