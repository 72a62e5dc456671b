//! Draws a handoff from a conversation's insights.

use super::{Insight, Kind, review};
use crate::handoff::{Chain, Document, tokens};
use crate::language::statements;
use crate::model::{Timestamp, Turn};
use crate::text;

const MAX_PER_SECTION: usize = 5;
/// A written handoff stops growing here, so that with its headers it stays near 200 tokens.
const CONTENT_TOKENS: usize = 170;
const CODE_TOKENS: usize = 90;

/// Fills a document from a conversation's insights, the most needed first.
pub fn compose(document: &mut Document, insights: &[Insight], turns: &[Turn]) {
    document.insights = Vec::new();
    document.open_loops = Vec::new();
    let code = turns.iter().rev().find_map(|turn| last_code_block(&turn.text).or(last_code_block(&turn.brought_in)));
    document.code = code
        .filter(|code| tokens(code) <= CODE_TOKENS && !text::holds_secret(code))
        .into_iter()
        .map(str::to_owned)
        .collect();
    let mut room = CONTENT_TOKENS;
    for kind in [Kind::OpenLoop, Kind::Decision, Kind::Task, Kind::Lesson] {
        // A handoff goes with prompts on any subject. What people say of themselves waits until it is relevant.
        let is_about_work = |insight: &&Insight| kind != Kind::Task || !statements::has_statement(&insight.quote);
        for insight in insights.iter().filter(|insight| insight.kind == kind).filter(is_about_work) {
            let (items, line) = match kind {
                Kind::OpenLoop => (&mut document.open_loops, insight.text.clone()),
                _ => (&mut document.insights, format!("{}: {}", kind.label(), insight.text)),
            };
            if let Some(left) = room.checked_sub(tokens(&line)).filter(|_| items.len() < MAX_PER_SECTION) {
                room = left;
                items.push(line);
            }
        }
    }
}

fn last_code_block(message: &str) -> Option<&str> {
    let parts: Vec<&str> = message.split("```").collect();
    let closed = parts[..parts.len() - 1].iter().skip(1).step_by(2).next_back()?;
    Some(closed.split_once('\n')?.1.trim_end_matches('\n')).filter(|code| !code.trim().is_empty())
}

/// The document that would come next in a chain, drawn from some turns by rule. None if they hold nothing to hand over.
pub fn draft_handoff(chain: &Chain, agent: &str, at: Timestamp, turns: &[Turn]) -> Option<Document> {
    let mut document = Document { name: chain.next_name(agent), time: Some(at), ..Document::default() };
    compose(&mut document, &review::by_rule(turns), turns);
    (!document.is_empty()).then_some(document)
}
