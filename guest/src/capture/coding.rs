//! Capture in a developer's conversations: the conventions of this project, and the habits that hold in all of them.

use super::source;
use crate::api::{Category, Result, State};
use crate::call::Call;
use crate::conversation::ConversationContext;
use crate::index::IndexCache;
use crate::language::reach::{self, Reach};
use crate::language::statements::{self, own_sentences};
use crate::language::{self, Extracted};
use crate::model::{Timestamp, Turn};
use crate::reconcile::{self, Edits};
use crate::store::Transaction;

/// Follows the prompt for extraction.
pub const PROMPT: &str = include_str!("coding.prompt.txt");

pub fn has_statement(message: &str) -> bool {
    !reach::statements(&own_sentences(message)).is_empty()
}

/// What the classifier finds, and the statements that say where they hold. "This project" means something only in one.
pub fn by_rule(turns: &[Turn], is_in_project: bool) -> Vec<Extracted> {
    let mut found = statements::by_classifier(turns);
    for (index, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.by_user) {
        // "That goes for all my projects" says nothing by itself.
        found.retain(|usual| usual.turn != index || !reach::extends_previous_message(&usual.text));
        let mut statements = reach::statements(&own_sentences(&turn.text));
        statements.retain(|statement| is_in_project || statement.reach == Reach::Everywhere);
        let overlaps = |words: &str| statements.iter().any(|it| it.text.contains(words) || words.contains(it.quote));
        found.retain(|usual| usual.turn != index || !overlaps(&usual.text));
        for statement in &statements {
            let extracted =
                Extracted { text: statement.text.clone(), ..Extracted::verbatim(statement.quote, 0.7, index) };
            found.push(match statement.reach {
                Reach::Everywhere => as_general_habit(extracted),
                Reach::Here if statement.is_request || language::is_standing(statement.quote) => {
                    as_instruction(extracted)
                }
                Reach::Here => extracted,
            });
        }
    }
    found
}

/// Completes a model's memories with the general habits that rules recognise in their quotes.
pub fn mark_general_habits(found: Vec<Extracted>, turns: &[Turn]) -> Vec<Extracted> {
    let statements: Vec<_> = turns.iter().map(|turn| reach::statements(&own_sentences(&turn.text))).collect();
    let mark = |found: Extracted| {
        let quote = found.quote.as_deref().unwrap_or_default();
        let is_in_habit = |it: &reach::Statement| it.reach == Reach::Everywhere && it.text.contains(quote);
        let may_be_habit = found.standing || found.category != Category::Entities;
        let is_general = found.is_general_habit || (may_be_habit && statements[found.turn].iter().any(is_in_habit));
        if is_general { as_general_habit(found) } else { found }
    };
    found.into_iter().map(mark).collect()
}

/// Turns the last preference of a message into a general habit, and forgets the copy in the project.
/// The facts in that message stay, since they are about the project.
pub fn generalise(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    context: &ConversationContext,
    said: Timestamp,
    follow_up: &Turn,
) -> Result<Vec<Extracted>> {
    let namespaces = std::slice::from_ref(&context.writes_to);
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let captured = source::captured_from(&corpus, context, said, follow_up.speaker.as_deref())?;
    let mut preferences = captured.into_iter().filter(|(_, memory)| {
        memory.state() == State::Current && (memory.standing || memory.category == Category::Preferences)
    });
    let Some((doc, memory)) = preferences.next_back() else { return Ok(Vec::new()) };
    let mut edits = Edits::default();
    reconcile::set_forgotten(&corpus, &mut edits, doc, Some(call.now))?;
    edits.write(call, transaction)?;
    Ok(vec![as_general_habit(Extracted { quote: memory.source.quote, ..Extracted::verbatim(&memory.text, 0.7, 0) })])
}

/// A habit shares no word with most of the prompts that it bears on, so it is a standing instruction.
fn as_general_habit(found: Extracted) -> Extracted {
    Extracted { is_general_habit: true, ..as_instruction(found) }
}

fn as_instruction(found: Extracted) -> Extracted {
    let importance = found.importance.max(statements::ASKED_FOR);
    Extracted { category: Category::Preferences, standing: true, importance, ..found }
}
