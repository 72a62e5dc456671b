//! The ways of telling how a new statement stands to an older one.

use crate::language::{Claim, Relation};
use crate::model::{Memory, ModelRelation, ModelVerdict, Origin};
use crate::text;

/// Compares two statements. It changes nothing, and `decide.rs` applies the same safeguards to every judge's answer.
pub trait Judge {
    /// None if it has no opinion on these two.
    fn relation(&self, new: &Memory, old: &Memory) -> Option<Relation>;
}

/// Judges one new statement by its words alone, and so finds a change only where there is a proof.
pub struct RuleJudge {
    /// None for a text that is too long to be one claim.
    pub claim: Option<Claim>,
}

impl RuleJudge {
    pub fn new(new: &str) -> Self {
        Self { claim: Claim::new(new) }
    }

    fn relation_of_words(&self, new: &str, old: &str) -> Relation {
        if text::canonical(new) == text::canonical(old) {
            return Relation::Repeats;
        }
        self.claim.as_ref().and_then(|claim| Some(claim.relation_to(&Claim::new(old)?))).unwrap_or(Relation::Distinct)
    }
}

impl Judge for RuleJudge {
    fn relation(&self, new: &Memory, old: &Memory) -> Option<Relation> {
        // "Tomorrow" is another day each day. Version 1.0 kept no dates beside the words.
        let is_of_another_day = !old.dates.is_empty() && !new.dates.is_empty() && new.dates != old.dates;
        Some(if is_of_another_day { Relation::Distinct } else { self.relation_of_words(&new.text, &old.text) })
    }
}

/// How one text stands to an older one, by rule.
pub fn relation_by_rule(new: &str, old: &str) -> Relation {
    RuleJudge::new(new).relation_of_words(new, old)
}

impl Judge for ModelVerdict {
    /// None if the model did not see the older memory. If it saw it and said nothing, it kept the two apart.
    fn relation(&self, new: &Memory, old: &Memory) -> Option<Relation> {
        let Some((_, judgement)) = self.judgement.filter(|(id, _)| *id == old.id) else {
            let is_in_same_reply = old.source.origin == Origin::Capture
                && old.at >= self.since
                && old.source.session == new.source.session;
            return (self.shown.contains(&old.id) || is_in_same_reply).then_some(Relation::Distinct);
        };
        Some(match judgement {
            ModelRelation::Same if says_nothing_new(new, old) => Relation::Repeats,
            ModelRelation::Same => Relation::Distinct,
            ModelRelation::Refines => Relation::Extends,
            ModelRelation::Replaces => Relation::Replaces,
            ModelRelation::Contradicts => Relation::Conflicts,
        })
    }
}

/// A model may be careless with detail, so it cannot make a statement a repeat that says anything new.
fn says_nothing_new(new: &Memory, old: &Memory) -> bool {
    let agrees = Claim::new(&new.text).zip(Claim::new(&old.text)).is_some_and(|(new, old)| new.agrees_in_detail(&old));
    let old_words = text::fold(&old.text);
    let names_nothing_new =
        text::entities(&new.text).iter().chain(&new.entities).all(|name| old_words.contains(&text::fold(name)));
    let is_covered = new.text.is_ascii() || text::overlap(&text::terms(&new.text), &text::terms(&old.text)) >= 0.9;
    agrees && names_nothing_new && is_covered
}
