//! The checks that every extracted statement must pass on its way into memory.

use super::{Activity, Extracted, Setting, Turn, dates};
use crate::api::{Action, Category, Result};
use crate::govern::{self, Edits, Statement};
use crate::model::{Memory, Origin, Provenance};
use crate::store::Transaction;
use crate::{Engine, text};

/// Admits what was extracted from some turns.
pub fn keep(
    engine: &mut Engine,
    transaction: &mut Transaction,
    setting: &Setting,
    turns: &[Turn],
    mut extracted: Vec<Extracted>,
    activity: &mut Activity,
) -> Result<()> {
    let places = std::slice::from_ref(&setting.writes_to);
    engine.load(places)?;
    extracted.sort_by_key(|found| found.turn);
    let mut edits = Edits::by(&setting.agent);
    for found in extracted {
        if [Some(&found.text), found.summary.as_ref(), found.quote.as_ref()]
            .into_iter()
            .flatten()
            .any(|part| text::holds_secret(part))
        {
            activity.count("dropped: secret", 1);
            continue;
        }
        let turn = &turns[found.turn];
        let pin = |statement: &str| dates::pin(statement, setting.zone.date(turn.at));
        let (agent, session, speaker) = (setting.agent.clone(), setting.session.clone(), turn.speaker.clone());
        let source = Provenance { origin: Origin::Capture, agent, session, speaker, quote: found.quote };
        let category = found.category.unwrap_or_else(|| govern::guess_category(&found.text));
        let memory = Memory {
            summary: found.summary.as_deref().map(pin),
            importance: found.importance,
            confidence: found.confidence,
            entities: found.entities,
            standing: found.standing && category == Category::Preferences,
            // A model takes a time word for an expiry too readily, so what is important never expires on its word.
            valid_until: found.expires.filter(|_| found.importance < 0.8),
            ..Memory::new(engine.new_id(), places[0].clone(), &pin(&found.text), category, turn.at, source)
        };
        let statement = Statement { advice: found.advice, ..Statement::new(memory.clone(), &setting.zone) };
        let corpus = engine.corpus(places);
        let stored = govern::admit(&corpus, &mut edits, statement)?.stored;
        govern::cause::enqueue(engine, transaction, &corpus, memory, &stored)?;
        activity.count(
            if matches!(stored.action, Action::Skipped | Action::Supported) { "repeats" } else { "captured" },
            1,
        );
        activity.last_capture = Some(engine.now);
    }
    edits.write(engine, transaction)
}
