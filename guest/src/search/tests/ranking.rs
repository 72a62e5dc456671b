//! Time, filters, priors, and the stages that use a model.

use super::{Shelf, explain_request};
use crate::api::*;
use crate::search::plain_request;
use serde_json::json;
use std::collections::BTreeMap;

#[test]
fn a_superseded_fact_is_hidden_by_default_and_found_as_of_its_time() {
    let mut shelf = Shelf::with(&[]);
    shelf.import(&[json!({"text": "My desk is on floor 2", "at": shelf.days_ago(100)})]);
    shelf.update("My desk is on floor 2", Some("My desk is on floor 5"), None);
    assert_eq!(shelf.recall("Where is my desk?"), ["My desk is on floor 5"]);
    let (then, earlier) = (shelf.days_ago(50), shelf.days_ago(200));
    assert_eq!(shelf.texts(&RecallRequest { as_of: Some(then), ..plain_request("desk") }), ["My desk is on floor 2"]);
    assert!(shelf.texts(&RecallRequest { as_of: Some(earlier), ..plain_request("desk") }).is_empty());
}

#[test]
fn a_year_old_exact_answer_beats_a_vague_one_from_yesterday() {
    let (exact, vague) = ("The bicycle lock code is 4821", "I should oil the bicycle lock");
    for mut shelf in [Shelf::everyday(), Shelf::everyday().embedded()] {
        shelf.import(&[
            json!({"text": exact, "at": shelf.days_ago(365), "category": "events"}),
            json!({"text": vague, "at": shelf.days_ago(1), "importance": 1.0}),
        ]);
        assert_eq!(shelf.recall("What is the bicycle lock code?")[..2], [exact, vague]);
    }
}

#[test]
fn age_importance_category_and_feedback_order_equal_matches() {
    let (oak, elm) = ("Shelves from oak", "Shelves from elm");
    let old = Shelf::with(&[]).days_ago(60);
    for (query, first, second) in [
        ("shelves", json!({"text": oak}), json!({"text": elm, "at": old})),
        ("shelves", json!({"text": oak, "importance": 0.9}), json!({"text": elm})),
        (
            "shelves",
            json!({"text": oak, "at": old, "category": "profile"}),
            json!({"text": elm, "at": old, "category": "events"}),
        ),
        (
            "shelves I prefer",
            json!({"text": oak, "category": "preferences"}),
            json!({"text": elm, "category": "events"}),
        ),
        (
            "shelves last time",
            json!({"text": oak, "category": "events"}),
            json!({"text": elm, "category": "preferences"}),
        ),
    ] {
        let mut shelf = Shelf::with(&[]);
        shelf.import(&[first, second]);
        assert_eq!(shelf.recall(query), [oak, elm], "{query}");
        shelf.update(oak, None, Some(Feedback::Wrong));
        assert_eq!(shelf.recall(query), [elm, oak], "{query}");
    }
}

#[test]
fn a_date_in_the_query_picks_among_like_memories() {
    let mut shelf = Shelf::with(&[]);
    shelf.import(&[
        json!({"text": "Hiked the ridge 徒步", "at": "2023-05-14T10:00:00Z"}),
        json!({"text": "Hiked the coast 徒步", "at": shelf.days_ago(7)}),
        json!({"text": "Hiked the moor 徒步", "at": shelf.days_ago(70)}),
        json!({"text": "Hiked the gorge 徒步"}),
    ]);
    for (query, place) in [
        ("Where did I hike in May 2023?", "ridge"),
        ("2023年5月去哪里徒步", "ridge"),
        ("Where did I hike last week?", "coast"),
        ("上周做了什么", "coast"),
        ("hike", "gorge"),
    ] {
        assert!(shelf.first(query).contains(place), "{query}");
    }
}

#[test]
fn filters_come_before_the_cut() {
    let weak = "Somewhere behind the long shed there may be a ladder";
    let mut lines: Vec<_> =
        (0..500).map(|number| json!({"text": format!("Tall ladder {number}"), "category": "entities"})).collect();
    lines.push(json!({"text": weak, "scope": "global", "tags": ["yard"], "category": "events"}));
    let mut shelf = Shelf::with(&[]).embedded();
    shelf.import(&lines);
    let request = || RecallRequest { limit: Some(3), ..plain_request("tall ladder") };
    assert!(!shelf.texts(&request()).contains(&weak.into()));
    for request in [
        RecallRequest { scope: Some("global".into()), ..request() },
        RecallRequest { tags: vec!["Yard".into()], ..request() },
        RecallRequest { category: Some(Category::Events), ..request() },
        RecallRequest { type_: Some(Channel::Experience), ..request() },
    ] {
        assert_eq!(shelf.texts(&request), [weak]);
    }
}

#[test]
fn a_repeat_gives_way_but_a_near_twin_does_not() {
    let (north, south) = ("The north kiln fires at 1200 C", "The south kiln fires at 1200 C");
    let mut shelf = Shelf::with(&[south, north, "the north kiln fires at 1200 C!"]);
    assert_eq!(shelf.recall("kiln fires")[1], south);
    assert_eq!(shelf.inject("How hot do my kilns fire?").len(), 2);
}

#[test]
fn a_repeat_in_other_words_of_grammar_is_noticed() {
    let first = "Our children bought purple kayaks near the harbour museum yesterday";
    let again = "Yesterday, near a harbour museum, THE KIDS would buy a purple kayak";
    let mut shelf = Shelf::with(&[first, again, "Those kayaks leak badly whenever tides turn before dawn breaks"]);
    let hits = shelf.explain(&explain_request("kayaks")).memories;
    let repeats = hits.iter().filter(|hit| hit.signals.iter().any(|(name, _)| name == "mmr.repetition"));
    assert!(matches!(repeats.collect::<Vec<_>>()[..], [hit] if hit.summary.contains("purple")), "{hits:?}");
}

#[test]
fn context_is_the_same_when_conversations_were_stored_in_turns() {
    let words = ["kiln", "glaze", "fig", "canoe", "oboe", "ferry", "tide", "fern"];
    let mut random = fastrand::Rng::with_seed(2);
    let mut line = |serial: usize| {
        let text = format!("{} n{serial}{}", words[random.usize(..words.len())], random.choice([".", "?"]).unwrap());
        json!({"text": text, "session": (serial / 20).to_string(), "at": "2024-03-01T10:00:00Z"})
    };
    let together: Vec<_> = (0..100).map(&mut line).collect();
    let in_turns: Vec<_> = (0..100).map(|index| together[index % 5 * 20 + index / 5].clone()).collect();
    let [together, in_turns] = [together, in_turns].map(|lines| {
        let mut shelf = Shelf::with(&[]);
        shelf.import(&lines);
        let mut signals = BTreeMap::new();
        for hit in shelf.explain(&ExplainRequest { limit: Some(50), ..explain_request("kiln glaze") }).memories {
            let own =
                hit.signals.into_iter().filter(|(name, _)| name.starts_with("context.") || name == "form.dialogue");
            signals.insert(hit.summary, own.collect::<Vec<_>>());
        }
        signals.retain(|text, _| text.contains("kiln") || text.contains("glaze"));
        signals
    });
    assert!(together.len() > 15 && together.values().any(|signals| signals.len() == 5), "{together:?}");
    assert_eq!(together, in_turns);
}

#[test]
fn the_question_in_a_chatty_prompt_counts_most() {
    let prompt = "The tomatoes and basil on the balcony look great. Anyway, when does my passport expire?";
    assert_eq!(Shelf::everyday().first(prompt), "My passport expires in June 2031");
}

#[test]
fn an_exact_keyword_match_survives_a_low_cosine() {
    let mut shelf = Shelf::everyday().embedded_by(|text| match text {
        "我的靴子是43码" => vec![-1.0, 0.1],
        _ => vec![1.0, text.len() as f32 / 100.0],
    });
    shelf.add(&["我的靴子是43码"]);
    assert_eq!(shelf.first("靴子"), "我的靴子是43码");
    assert!(shelf.inject("我的靴子呢？").contains(&"我的靴子是43码".into()));
}

#[test]
fn the_reranker_is_blended_and_not_obeyed() {
    let (exact, close, far) = ("The attic ladder is red", "A red ladder is in the attic loft", "Red wine stains");
    let mut shelf = Shelf::everyday();
    shelf.add(&[exact, close, far]);
    assert_eq!(shelf.recall("red attic ladder"), [exact, close, far]);
    shelf.rerank_by(|text| {
        Ok(if text.contains("wine") {
            900.0
        } else if text.contains("loft") {
            800.0
        } else {
            0.0
        })
    });
    assert_eq!(shelf.recall("red attic ladder"), [close, exact, far]);
}

#[test]
fn a_failing_reranker_leaves_the_order_and_a_note() {
    let mut shelf = Shelf::with(&["Red ladder", "Red wine"]);
    let broken: [fn(&str) -> Result<f32>; 2] = [|_| Err(Fault::Unavailable("too slow".into())), |_| Ok(f32::NAN)];
    for reranker in broken {
        shelf.rerank_by(reranker);
        let recalled = shelf.ask(&plain_request("red ladder")).unwrap();
        assert_eq!(recalled.memories[0].summary, "Red ladder");
        assert!(recalled.notes[0].starts_with("not reranked: "));
    }
}
