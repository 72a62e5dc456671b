//! Tells that a statement takes back an earlier one, for a view that shows only one of them. It retires nothing.

use super::people::subject_circle;
use crate::text::{self, Wording};

/// `Wording` divides "isn't" at its apostrophe, so "t" stands for every such contraction.
pub fn has_negation(statement: &str) -> bool {
    Wording::new(statement).has("no|not|never|cannot|without|t|dont|cant|isnt|不|没|沒|无|無")
}

/// Whether a statement is about the same person as an earlier one, repeats all of its words, and adds a negation.
pub fn denies(later: &str, earlier: &str) -> bool {
    let is_first_person = |text: &str| Wording::new(text).has("i|im|user|我|用户");
    has_negation(later)
        && !has_negation(earlier)
        && text::overlap(&text::unigrams(earlier), &text::unigrams(later)) >= 1.0
        && subject_circle(later) == subject_circle(earlier)
        && is_first_person(later) == is_first_person(earlier)
}
