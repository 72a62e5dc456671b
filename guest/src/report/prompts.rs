//! Lists the latest prompts, with the memories that went with each.

use super::cards;
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::conversation::PromptLog;
use crate::conversation::prompt_log::{Entry, Given};
use crate::deletion::Fingerprints;
use crate::index::{Corpus, IndexCache};
use crate::model::Timestamp;

pub fn prompts(
    call: &Call,
    indexes: &mut IndexCache,
    prompts: &mut PromptLog,
    access: &Access,
    _: &StatsRequest,
) -> Result<PastPrompts> {
    let Some(namespace) = access.private() else { return Ok(PastPrompts { prompts: Vec::new() }) };
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let entries = prompts.read(call.host, &namespace)?.0.value;
    let forgotten = Fingerprints::read(call.host, &namespace.audience)?.value;
    let corpus = indexes.corpus(&namespaces);
    let prompts = entries.into_iter().rev().map(|entry| view(call, prompts, &corpus, &forgotten, entry));
    Ok(PastPrompts { prompts: prompts.collect::<Result<_>>()? })
}

/// Figures for the statistics, from the latest prompts.
pub fn injected_characters(entries: &[Entry]) -> Vec<(String, u64)> {
    let sizes: Vec<u64> = entries.iter().map(|entry| entry.blocks.values().sum::<usize>() as u64).collect();
    let Some(last) = sizes.last() else { return Vec::new() };
    let mean = sizes.iter().sum::<u64>() / sizes.len() as u64;
    vec![("injected characters in the last turn".into(), *last), ("injected characters per turn".into(), mean)]
}

fn view(
    call: &Call,
    prompts: &PromptLog,
    corpus: &Corpus,
    forgotten: &Fingerprints,
    entry: Entry,
) -> Result<PastPrompt> {
    let (given, docs): (Vec<Given>, Vec<_>) =
        entry.memories.iter().filter_map(|given| Some((*given, corpus.find(given.id)?))).unzip();
    // A prompt that called up a memory, or told one, may say what has since been erased.
    let is_clear = |words: &&str| given.len() == entry.memories.len() && !forgotten.covers(words, Timestamp(0));
    let words = prompts.words(entry.id, call.now).filter(is_clear);
    let memory =
        |(Given { instruction, used, irrelevant, .. }, memory)| GivenMemory { memory, instruction, used, irrelevant };
    Ok(PastPrompt {
        id: entry.id.to_string(),
        at: entry.at.to_string(),
        words: words.map(str::to_owned),
        memories: given.into_iter().zip(cards::cards(corpus, &docs, call.now)?).map(memory).collect(),
        session: entry.session,
        blocks: entry.blocks.into_iter().map(|(name, chars)| (name, chars as f64)).collect(),
    })
}
