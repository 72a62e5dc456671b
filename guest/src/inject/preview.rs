//! What a prompt would get, and which words of some texts match it.

use super::{build, words_of};
use crate::access::Access;
use crate::api::{Preview, PreviewRequest, PromptRequest, Result};
use crate::call::Call;
use crate::index::IndexCache;
use crate::limits;
use crate::search::Searcher;
use crate::text::{self, Term};
use std::collections::BTreeSet;

const MAX_TEXTS: usize = 50;
const TEXT_CHARS: usize = 1000;

pub fn preview(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &PreviewRequest,
) -> Result<Preview> {
    let prompt = words_of(access, limits::text("prompt", &request.prompt, limits::QUERY_CHARS)?);
    let sought: BTreeSet<Term> = text::keywords(&prompt).into_iter().collect();
    let is_match = |piece: &String| text::keywords(piece).iter().any(|term| sought.contains(term));
    let texts = request.texts.iter().take(MAX_TEXTS).map(|text| text::shorten(text, TEXT_CHARS));
    let matches: BTreeSet<String> = texts.flat_map(|text| pieces(&text)).filter(is_match).collect();
    let prompt = PromptRequest { prompt, messages: Vec::new() };
    let (injection, ids) = build(call, indexes, searcher, None, access, &prompt, Vec::new())?;
    Ok(Preview {
        is_on: call.config.injects_for(&access.agent),
        context: injection.context,
        memory_ids: ids.iter().map(ToString::to_string).collect(),
        matches: matches.into_iter().collect(),
    })
}

/// The words of a text. Chinese has no spaces, so each of its characters stands alone.
fn pieces(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric() || text::is_cjk(character));
    let characters = text.chars().filter(|character| text::is_cjk(*character));
    words.filter(|word| !word.is_empty()).map(str::to_owned).chain(characters.map(String::from)).collect()
}
