//! What `explain` says, and turning stages off.

use super::{Shelf, explain_request};
use crate::api::*;
use crate::config::Step;
use crate::search::plain_request;
use serde_json::json;

#[test]
fn explain_lists_every_stage_and_agrees_with_recall() {
    let (mut shelf, query) = (Shelf::everyday().embedded(), "Why did the backup fail?");
    let (explained, recalled) = (shelf.explain(&explain_request(query)), shelf.ask(&plain_request(query)).unwrap());
    assert!(explained.stages.iter().map(|stage| &*stage.name).eq(Step::ALL.iter().map(|step| step.name())));
    assert_eq!(explained.stages[Step::Intent as usize].detail, "why");
    assert!(explained.stages[Step::Gate as usize].detail.contains("would get memories"));
    assert!(!recalled.memories.is_empty() && explained.memories.len() == recalled.memories.len());
    for (explained, recalled) in explained.memories.iter().zip(&recalled.memories) {
        assert_eq!((&explained.id, explained.score), (&recalled.id, recalled.score));
        for hit in [explained, recalled] {
            assert!((hit.signals.iter().map(|signal| signal.1).sum::<f64>() - hit.score).abs() < 0.01);
        }
    }
}

#[test]
fn explain_says_why_a_memory_was_dropped() {
    let mut shelf = Shelf::with(&["Ladder in the old barn", "Ladder for sale", "Tea is in the tin", "?!"]);
    shelf.update("Ladder in the old barn", Some("Ladder by the new well"), None);
    shelf.forget("Ladder for sale");
    shelf.import(&[
        json!({"text": "Tall ladder", "session": "s"}),
        json!({"text": "Bins go out on Monday", "session": "s"}),
        json!({"text": "Tall red ladder"}),
        json!({"text": "Shared ladder", "scope": "global"}),
        json!({"text": "Far behind the long shed there may once have been a ladder"}),
    ]);
    shelf.import(&(0..150).map(|number| json!({"text": format!("Ladder {number}")})).collect::<Vec<_>>());
    let reason = |shelf: &mut Shelf, text: &str| {
        let (id, scope) = (shelf.id(text), Some("agent:main".into()));
        let request =
            ExplainRequest { memory_id: Some(id.clone()), limit: Some(1), scope, ..explain_request("tall ladder") };
        shelf.explain(&request).dropped.into_iter().find(|dropped| dropped.id == id).map(|dropped| dropped.reason)
    };
    assert_eq!(reason(&mut shelf, "Tall ladder"), None);
    for (text, expected) in [
        ("Shared ladder", "scope"),
        ("Ladder in the old barn", "superseded"),
        ("Ladder for sale", "forgotten"),
        ("Tea is in the tin", "no match"),
        ("?!", "noise filter"),
        ("Bins go out on Monday", "threshold"),
        ("Far behind the long shed there may once have been a ladder", "pool size"),
        ("Tall red ladder", "limit"),
    ] {
        assert_eq!(reason(&mut shelf, text).as_deref(), Some(expected), "{text}");
    }
    shelf.rerank_by(|text| Ok(f32::from(text.contains("red"))));
    assert_eq!(reason(&mut shelf, "Tall ladder").as_deref(), Some("rerank"));
}

#[test]
fn a_stage_that_is_off_adds_nothing() {
    let mut shelf = Shelf::everyday().embedded();
    for step in Step::ALL.iter().filter(|step| **step != Step::Budget) {
        shelf.configure(&json!({"retrieval": {"disabledStages": [step.name()]}})).unwrap();
        let explained = shelf.explain(&explain_request("When did I hurt my knee in January 2025?"));
        assert!(explained.stages[*step as usize].detail.starts_with("turned off"), "{step:?}");
        assert!(explained.memories[0].summary.contains("knee"), "{step:?}");
        assert!(explained.memories[0].signals.iter().all(|(name, _)| !name.starts_with(step.name())), "{step:?}");
    }
    let fault = shelf.configure(&json!({"retrieval": {"disabledStages": ["magic"]}})).unwrap_err();
    assert!(fault.cause().starts_with("config key retrieval.disabledStages: \"magic\" is no stage"));
}
