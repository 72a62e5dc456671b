//! The ways of drawing statements from turns.

use super::{coding, extract};
use crate::api::Result;
use crate::conversation::{Activity, ConversationContext};
use crate::language::{Extracted, statements};
use crate::llm::Chat;
use crate::model::{Memory, Turn, scope};

/// Finds what is worth keeping in some turns. It stores nothing: every statement then passes the same checks in
/// [`super::keep`].
pub trait Extractor {
    /// It may be run again on the same turns, when a call is replayed. `activity` counts what it drops.
    fn extract(
        &mut self,
        context: &ConversationContext,
        turns: &[Turn],
        activity: &mut Activity,
    ) -> Result<Vec<Extracted>>;
}

/// Matches patterns of explicit statements. It needs no model, and never fails.
pub struct RuleExtractor;

impl Extractor for RuleExtractor {
    fn extract(&mut self, context: &ConversationContext, turns: &[Turn], _: &mut Activity) -> Result<Vec<Extracted>> {
        Ok(if context.is_coding() {
            coding::by_rule(turns, scope::is_project(&context.agent))
        } else {
            statements::by_rule(turns)
        })
    }
}

/// Asks the chat model, and keeps the statements that a quote supports.
pub struct ModelExtractor<'a, 'host> {
    pub chat: &'a mut Chat<'host>,
    /// The memories that the turns may repeat or change.
    pub known: Vec<Memory>,
}

impl Extractor for ModelExtractor<'_, '_> {
    fn extract(
        &mut self,
        context: &ConversationContext,
        turns: &[Turn],
        activity: &mut Activity,
    ) -> Result<Vec<Extracted>> {
        let system = [extract::PROMPT, if context.is_coding() { coding::PROMPT } else { "" }].concat();
        let answer = self.chat.ask(&system, extract::material(&self.known, turns, &context.zone))?;
        let found = extract::by_model(&answer, &self.known, turns, &context.zone, activity)?;
        Ok(if context.is_coding() { coding::mark_general_habits(found, turns) } else { found })
    }
}
