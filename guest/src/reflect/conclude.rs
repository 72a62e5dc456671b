//! Puts a review's insights where they belong: the reflection, the handoff, and main memory.

use super::{Insight, Kind, Reflection, add, compose, read, review};
use crate::api::{Category, Result};
use crate::call::Call;
use crate::handoff::{Chain, Document, Handoff};
use crate::index::{self, IndexCache};
use crate::language::Extracted;
use crate::model::{Id, Turn};
use crate::queue::{Job, Review};
use crate::store::Transaction;
use crate::{Host, text};

/// Reviews a job's turns, from a model's answer or by rule. Gives what should also go through capture.
pub fn conclude(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    job: &Job,
    Review { handoff, reflects, turns }: &Review,
    answer: Option<&str>,
) -> Result<Vec<Extracted>> {
    let Job { context, made, .. } = job;
    let insights = answer.map_or_else(|| Ok(review::by_rule(turns)), |answer| review::by_model(answer, turns))?;
    if answer.is_some() {
        refine_handoff(call.host, transaction, job, turns, &insights, *handoff)?;
    }
    if !reflects {
        return Ok(Vec::new());
    }
    let lasting =
        if call.config.auto_capture { lasting(indexes, job, turns, &insights, answer.is_some())? } else { Vec::new() };
    let from = turns.iter().map(|turn| turn.at).min().unwrap_or(*made);
    let namespace = context.private.clone();
    let session = context.session.clone();
    let mut reflections = read(call.host, &namespace)?;
    if add(&mut reflections.value, Reflection { id: call.new_id(), namespace, from, at: *made, session, insights }) {
        transaction.save(&reflections);
    }
    Ok(lasting)
}

/// Only the latest handoff is replaced, since a later one holds this one's checksum.
fn refine_handoff(
    host: &dyn Host,
    transaction: &mut Transaction,
    job: &Job,
    turns: &[Turn],
    insights: &[Insight],
    id: Id,
) -> Result<()> {
    let mut chain = Chain::read(host, &job.context.private)?;
    if chain.value.0.last().is_some_and(|last| last.id != id && last.at >= job.made) {
        return Ok(());
    }
    chain.value.0.pop_if(|last| last.id == id);
    let model = host.describe().chat.map(|model| text::one_line(&model.name, 60));
    let mut document = Document {
        name: chain.value.next_name(&job.context.agent),
        time: Some(job.made),
        model,
        ..Document::default()
    };
    compose::compose(&mut document, insights, turns);
    if !document.insights.is_empty() || !document.open_loops.is_empty() {
        chain.value.append(Handoff {
            id,
            namespace: job.context.private.clone(),
            at: job.made,
            document,
            chosen: false,
        });
        transaction.save(&chain);
    }
    Ok(())
}

/// The preferences and lessons that capture has not already drawn from the same words.
/// A rule cannot tell an assistant's guess from a finding, so by rule only the user's lessons count.
fn lasting(
    indexes: &mut IndexCache,
    job: &Job,
    turns: &[Turn],
    insights: &[Insight],
    by_model: bool,
) -> Result<Vec<Extracted>> {
    let namespaces = &job.context.destinations();
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let mut lasting = Vec::new();
    for insight in insights {
        let category = match insight.kind {
            Kind::Preference if by_model => Category::Preferences,
            Kind::Lesson => Category::Patterns,
            _ => continue,
        };
        let said = turns.iter().rposition(|turn| turn.text.contains(&insight.quote) && (by_model || turn.by_user));
        let quoted = text::terms(&insight.quote);
        let near = index::by_keyword(&corpus, &[quoted.clone(), text::terms(&insight.text)].concat(), 8, |_| true);
        let near = corpus.memories(&near.into_iter().map(|(doc, _)| doc).collect::<Vec<_>>())?;
        let shares_quote = |quote: &String| {
            text::overlap(&quoted, &text::terms(quote)).max(text::overlap(&text::terms(quote), &quoted)) >= 0.8
        };
        if let Some(turn) =
            said.filter(|_| quoted.len() >= 2 && !near.iter().flat_map(|known| &known.source.quote).any(shares_quote))
        {
            let text = insight.text.clone();
            lasting.push(Extracted { text, category, ..Extracted::verbatim(&insight.quote, 0.6, turn) });
        }
    }
    Ok(lasting)
}
