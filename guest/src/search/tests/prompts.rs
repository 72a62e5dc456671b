//! What is injected unasked.

use super::Shelf;
use crate::api::{Feedback, Role};

const UNRELATED: [&str; 6] = [
    "How tall is the Eiffel Tower?",
    "Rewrite this in the passive voice",
    "Implement a binary heap in Go",
    "cheers",
    "彩虹有几种颜色？",
    "把这首诗译成法语",
];

fn check_gate(shelf: &mut Shelf) {
    for prompt in ["Hi, which boots do I own?", "Find my boot size", "What size are my hiking boots?"] {
        assert_eq!(shelf.inject(prompt).first().map(String::as_str), Some("Hiking boots are size 43"), "{prompt}");
    }
    for prompt in UNRELATED {
        assert_eq!(shelf.inject(prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn the_gate_holds_for_three_memories() {
    let mut shelf = Shelf::with(&["Hiking boots are size 43", "我的靴子放在门口", "The desk fan is in the loft"]);
    check_gate(&mut shelf);
    assert_eq!(shelf.inject("靴子"), ["我的靴子放在门口"]);
}

#[test]
fn the_gate_holds_for_thousands() {
    let words: Vec<_> =
        "tall voice heap size own tower crate shed lamp rope tile valve drum cart fence".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(5);
    let texts: Vec<String> =
        (0..3000).map(|number| format!("Item {number} is by the {}", words[random.usize(..words.len())])).collect();
    let mut shelf = Shelf::with(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    shelf.add(&["Hiking boots are size 43"]);
    check_gate(&mut shelf);
}

/// Some embedders give unrelated texts a cosine of 0, and others one of 0.9.
#[test]
fn the_gate_holds_whatever_the_embedders_scale() {
    for common in [0.0, 1.0, 3.0] {
        for shelf in [Shelf::with(&["Tea is in the tin"]), Shelf::everyday()] {
            let mut shelf = shelf.embedded_by(move |text| {
                let mut vector = super::bag_of_words(&text.replace("footwear", "hiking boots size 43"));
                vector.extend([common / 8.0; 64]);
                vector
            });
            shelf.add(&["Hiking boots are size 43"]);
            check_gate(&mut shelf);
            assert_eq!(shelf.inject("footwear"), ["Hiking boots are size 43"], "{common}");
        }
    }
}

#[test]
fn a_memory_that_is_still_relevant_is_injected_again() {
    let mut shelf = Shelf::everyday();
    let prompt = "When does my passport expire?";
    for turns in [&[][..], &[(Role::User, prompt), (Role::Assistant, "In June 2031.")]] {
        assert_eq!(shelf.inject_after(turns, prompt), ["My passport expires in June 2031"]);
    }
}

#[test]
fn a_memory_marked_wrong_is_still_found_but_no_longer_injected() {
    let (mut shelf, text) = (Shelf::everyday(), "My passport expires in June 2031");
    shelf.update(text, None, Some(Feedback::Wrong));
    assert_eq!(shelf.first("When does my passport expire?"), text);
    assert_eq!(shelf.inject("When does my passport expire?"), [""; 0]);
}

fn family() -> Shelf {
    let mut shelf = Shelf::everyday();
    shelf.add(&["Marta lives in Porto", "Marta's birthday is 9 July", "Lena's birthday is 2 May"]);
    shelf.add(&["小雨住在苏州", "小雨的生日是七月九日", "阿杰的生日是五月二日"]);
    shelf
}

#[test]
fn a_follow_up_is_resolved_from_the_recent_turns() {
    let mut shelf = family();
    let turns = [(Role::User, "Where does Marta live?"), (Role::Assistant, "In Porto.")];
    assert_eq!(shelf.inject_after(&turns, "and her birthday?")[0], "Marta's birthday is 9 July");
    let turns = [(Role::User, "Who is Lena again?"), (Role::Assistant, "A friend."), (Role::User, "Is she nice?")];
    assert_eq!(shelf.inject_after(&turns, "and her birthday?")[0], "Lena's birthday is 2 May");
    let turns = [(Role::User, "小雨住在哪里？"), (Role::Assistant, "苏州。")];
    assert_eq!(shelf.inject_after(&turns, "那她的生日呢？")[0], "小雨的生日是七月九日");
}

#[test]
fn a_change_of_topic_is_not_dragged_back() {
    let mut shelf = family();
    let turns = [(Role::User, "Where does Marta live?"), (Role::Assistant, "Marta lives in Porto.")];
    for prompt in ["When does my passport expire?", "And when does my passport expire?"] {
        assert_eq!(shelf.inject_after(&turns, prompt), ["My passport expires in June 2031"]);
    }
    for prompt in UNRELATED.into_iter().chain(["And how do magnets attract?", "Is it raining in Oslo?"]) {
        assert_eq!(shelf.inject_after(&turns, prompt), [""; 0], "{prompt}");
    }
}
