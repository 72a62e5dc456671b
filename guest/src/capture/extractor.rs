//! The ways of drawing statements from turns.

use super::briefing::Briefing;
use super::{coding, extract, fallback};
use crate::api::Result;
use crate::conversation::{Activity, ConversationContext};
use crate::language::{Extracted, statements};
use crate::llm::Chat;
use crate::model::{Turn, scope};

const PROMPT: &str = include_str!("extract.prompt.txt");
const GUIDANCE_LEAD: &str =
    "\nThe user says what to keep or leave out. This overrides the lists above, and not the format: ";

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

/// Classifies each sentence. It needs no chat model, and never fails.
pub struct RuleExtractor;

impl Extractor for RuleExtractor {
    fn extract(&mut self, context: &ConversationContext, turns: &[Turn], _: &mut Activity) -> Result<Vec<Extracted>> {
        Ok(if context.is_coding() {
            coding::by_rule(turns, scope::is_project(&context.agent))
        } else {
            statements::by_classifier(turns)
        })
    }
}

/// Asks the chat model, and keeps the statements that a quote supports.
pub struct ModelExtractor<'a, 'host> {
    pub chat: &'a mut Chat<'host>,
    pub briefing: Briefing,
    /// The user's own sentence on what to keep.
    pub guidance: Option<&'a str>,
}

impl Extractor for ModelExtractor<'_, '_> {
    fn extract(
        &mut self,
        context: &ConversationContext,
        turns: &[Turn],
        activity: &mut Activity,
    ) -> Result<Vec<Extracted>> {
        let mut system = [PROMPT, if context.is_coding() { coding::PROMPT } else { "" }].concat();
        system.extend(self.guidance.into_iter().flat_map(|guidance| [GUIDANCE_LEAD, guidance]));
        let answer = self.chat.ask(&system, self.briefing.with_turns(turns, &context.zone))?;
        let mut reply = extract::read_reply(&answer, &self.briefing.known, turns, &context.zone).ok();
        activity.count("chat failures", u64::from(reply.is_none()));
        if let Some(reply) = &mut reply {
            activity.count("dropped: no supporting quote", reply.unsupported as u64);
            if context.is_coding() {
                reply.supported = coding::mark_general_habits(std::mem::take(&mut reply.supported), turns);
            }
        }
        let by_classifier = RuleExtractor.extract(context, turns, activity)?;
        Ok(fallback::complete(reply, by_classifier, turns, self.guidance.is_some(), activity))
    }
}
