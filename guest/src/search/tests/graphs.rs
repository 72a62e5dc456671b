//! Answers that are reached from a match, and share no word with the question.

use super::Shelf;
use crate::api::LinkKind;
use serde_json::json;

const EFFECT: &str = "The launch was postponed to autumn";
const CAUSE: &str = "Our supplier went bankrupt";
const ROOT: &str = "A flood ruined their warehouse";

#[test]
fn a_why_question_reaches_a_cause_that_shares_no_word_with_it() {
    let mut shelf = Shelf::everyday();
    shelf.add(&[EFFECT, CAUSE, ROOT, "The launch poster is green", "Marketing lost its budget"]);
    let question = "Why was the launch postponed?";
    assert!(!shelf.recall(question).contains(&CAUSE.into()));
    shelf.link(CAUSE, EFFECT, LinkKind::Causal);
    shelf.link(ROOT, CAUSE, LinkKind::Causal);
    shelf.link(EFFECT, "Marketing lost its budget", LinkKind::Causal);
    let found = shelf.recall(question);
    assert!(found[..2] == [EFFECT, CAUSE] && found[2..4].contains(&ROOT.into()), "{found:?}");
    assert_eq!(shelf.inject(question)[..2], [EFFECT, CAUSE]);
    let why = shelf.signal(question, CAUSE, "graph.causal");
    assert!(why > 2.0 * shelf.signal("launch postponed", CAUSE, "graph.causal"));
}

#[test]
fn a_when_question_follows_time_in_the_direction_asked() {
    let mut shelf = Shelf::everyday();
    let (earlier, later) = ("Pressure dropped in the radiators", "A plumber swapped the valve");
    shelf.import(&[
        json!({"text": later, "at": "2024-02-03T15:00:00Z"}),
        json!({"text": "Painted the fence", "at": "2024-02-09T12:00:00Z"}),
        json!({"text": "The furnace broke down", "at": "2024-02-03T12:00:00Z"}),
        json!({"text": earlier, "at": "2024-02-03T09:00:00Z"}),
    ]);
    assert_eq!(shelf.recall("What happened after the furnace broke?"), ["The furnace broke down", later, earlier]);
    assert_eq!(shelf.recall("What came before the furnace broke?"), ["The furnace broke down", earlier, later]);
    assert_eq!(shelf.recall("When did the furnace break?").len(), 3);
    assert_eq!(shelf.recall("furnace"), ["The furnace broke down"]);
}

#[test]
fn an_about_question_follows_shared_names() {
    let mut shelf = Shelf::everyday();
    shelf.import(&[
        json!({"text": "The allotment has clay soil", "entities": ["Plot 9"]}),
        json!({"text": "Rent is forty a year", "entities": ["plot 9"]}),
    ]);
    assert_eq!(shelf.recall("Tell me about the allotment"), ["The allotment has clay soil", "Rent is forty a year"]);
    assert!(shelf.signal("Tell me about the allotment", "Rent is forty a year", "graph.entity") > 0.0);
}

#[test]
fn a_semantic_link_is_walked_but_never_to_a_forgotten_memory() {
    let mut shelf = Shelf::with(&["Sourdough needs a warm corner", "Rye rises slowly"]);
    shelf.link("Sourdough needs a warm corner", "Rye rises slowly", LinkKind::Semantic);
    assert_eq!(shelf.recall("sourdough").len(), 2);
    shelf.forget("Rye rises slowly");
    assert_eq!(shelf.recall("sourdough").len(), 1);
}

#[test]
fn a_second_hop_joins_two_facts() {
    let mut shelf = Shelf::everyday();
    shelf.add(&["Imran plays the tuba", "Imran relocated to Leeds", "Greta plays the harp", "Olu plays the drums"]);
    let found = shelf.recall("What does the one who relocated to Leeds play?");
    assert_eq!(found[..2], ["Imran relocated to Leeds", "Imran plays the tuba"]);
}

#[test]
fn an_answer_is_found_by_its_question_in_a_dialogue_but_not_among_facts() {
    let turns = ["How are you?", "Fine, and you?", "What do you call your parrot?", "Biscuit, since he steals them."];
    let lines = |texts: &[&str]| -> Vec<_> {
        let line =
            |(text, speaker)| json!({"text": text, "speaker": speaker, "session": "s", "at": "2024-02-03T12:00:00Z"});
        texts.iter().zip(["Ana", "Bo"].iter().cycle()).map(line).collect()
    };
    let mut dialogue = Shelf::everyday();
    dialogue.import(&lines(&turns));
    assert_eq!(dialogue.first("What is Bo's parrot called?"), turns[3]);
    let mut facts = Shelf::with(&[]);
    facts.import(&lines(&["Tea is in the tin", "The parrot is green", "Bins go out on Monday"]));
    assert_eq!(facts.recall("parrot"), ["The parrot is green"]);
}
