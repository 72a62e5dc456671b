//! Builds the text that goes with a prompt. Everything in it is delimited, escaped and labelled.

mod agenda;
mod block;
mod forgotten;
pub mod instructions;
mod memories;
mod notes;
mod preferences;

use crate::access::Access;
use crate::api::{Fault, Injection, MessageRequest, PromptRequest, RecallRequest, Recalled, Reference, Result};
use crate::call::Call;
use crate::conversation::prompt_log::{Entry, Given};
use crate::conversation::{self, Conversation, ConversationContext, Depth, LiveState, Offer, Offers, RecentTurns};
use crate::index::IndexCache;
use crate::model::{Id, Memory, Turn};
use crate::profile::Profile;
use crate::search::{self, Governing, Searcher};
use crate::{forget, language, learn, text};
use block::{Block, Budget};

const RECENT_TURNS: usize = 6;
/// How much of a prompt is read for a request to forget.
const REQUEST_CHARS: usize = 2000;

pub fn on_message(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    offers: &mut Offers,
    access: &Access,
    request: &MessageRequest,
) -> Result<()> {
    let Some(prompt) = prompt_of(call, access, &request.text) else { return Ok(()) };
    match search::prepare(call, indexes, searcher, access, &prompt) {
        Ok(()) | Err(Fault::Pending) => learn::notice_correction(call, indexes, offers, access, &prompt),
        Err(fault) => Err(fault),
    }
}

/// Follows a request to forget first, and then tells the assistant of it.
pub fn on_prompt_build(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: &mut LiveState,
    access: &Access,
    request: &PromptRequest,
) -> Result<Injection> {
    let prompt = text::shorten(&prompt_of(call, access, &request.prompt).unwrap_or_default(), REQUEST_CHARS);
    let own_words = language::split_by_provenance(&text::redact(&prompt)).own;
    let forgetting = forget::request::on_prompt(call, indexes, &mut live.forgettings, access, &own_words)?;
    let notice = forgetting.map(|forgetting| forgotten::notice(access, &forgetting));
    build(call, indexes, searcher, live, access, request, notice)
}

/// `mymem-context`, which a read-only client may call.
pub fn context(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: &mut LiveState,
    access: &Access,
    request: &PromptRequest,
) -> Result<Injection> {
    build(call, indexes, searcher, live, access, request, None)
}

fn build(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: &mut LiveState,
    access: &Access,
    request: &PromptRequest,
    forgotten: Option<String>,
) -> Result<Injection> {
    let Some(prompt) = prompt_of(call, access, &request.prompt) else {
        return Ok(Injection { context: String::new(), memories: Vec::new() });
    };
    let context = ConversationContext::of(access).filter(|_| access.automation.is_none());
    let recent = recent_turns(call, &live.recent, access, context.as_ref(), request)?
        .into_iter()
        .filter(|turn| !turn.text.is_empty() && turn.text != prompt);
    let recent: Vec<_> = recent.map(|turn| (turn.role(), turn.text)).collect();
    // The messages that a host gives are in the model's context, whatever the session is called.
    let is_in_context =
        |passage: &Memory| !request.messages.is_empty() && recent.iter().any(|(_, said)| said.contains(&passage.text));
    let chosen = memories::choose(call, indexes, searcher, access, &prompt, &recent, is_in_context)?;
    let profile = Profile::of(call, indexes, access)?;
    let instructions = instructions::block(call, indexes, access)?;
    let conversation = context.clone().map(|context| Conversation::read(call.host, context, call.now)).transpose()?;
    let conversation = conversation.map(|record| record.value);

    let reasons = agenda::Reasons {
        is_first_turn: conversation.as_ref().is_none_or(|it| is_first_turn(call, access, it)),
        asks_for_advice: chosen.preferences.is_some(),
    };
    let agenda = agenda::block(call, indexes, access, &prompt, &reasons)?;
    let is_given = |it: &Governing| {
        let is_repeated = |line: &String| line.contains(it.words.trim_end_matches(['.', '。']));
        profile.holds(it.memory.id) || chosen.block.lines.iter().chain(&instructions.lines).any(is_repeated)
    };
    let preferences = preferences::block(call, access, chosen.preferences.unwrap_or_default(), is_given);
    let talk = notes::Talk { prompt: &prompt, recent: &recent, recalled: &chosen.memories };
    let notes = conversation.as_ref().map(|conversation| notes::blocks(call, indexes, conversation, &talk));
    let [handoff, reflection] = notes.transpose()?.unwrap_or_default();

    // What bears on this prompt comes before the profile and the notes, in case a host cuts the text short.
    let mut blocks = vec![
        ("forgotten", forgotten.unwrap_or_default()),
        ("instructions", instructions.written()),
        ("memories", chosen.block.written()),
        ("preferences", preferences.written()),
        ("agenda", agenda.written()),
        ("profile", profile.text),
        ("handoff", handoff),
        ("reflection", reflection),
    ];
    blocks.retain(|(_, text)| !text.is_empty());
    if let Some(context) = context {
        let offer = Offer {
            prompt: text::shorten(&prompt, 200),
            memories: chosen.block.ids,
            background: [preferences.ids, agenda.ids].concat(),
        };
        live.prompts.note(
            call.host,
            &context,
            &prompt,
            log_entry(call, &context, &offer, &instructions.ids, &blocks),
        )?;
        live.offers.open(context.id(), offer);
    }
    let reference = |memory: Memory| Reference { id: memory.id.to_string(), external_id: memory.external_id };
    let text = blocks.into_iter().map(|(_, block)| block).collect::<Vec<_>>().join("\n");
    Ok(Injection { context: text, memories: chosen.memories.into_iter().map(reference).collect() })
}

/// A chat that is never reset begins anew each day.
fn is_first_turn(call: &Call, access: &Access, conversation: &Conversation) -> bool {
    conversation.turns == 0 || access.zone.date(conversation.touched) < access.zone.date(call.now)
}

fn log_entry(
    call: &Call,
    context: &ConversationContext,
    offer: &Offer,
    standing: &[Id],
    blocks: &[(&str, String)],
) -> Entry {
    let mut memories: Vec<Given> = Vec::new();
    let offered = offer.all().map(|id| (id, false));
    for (id, instruction) in offered.chain(standing.iter().map(|id| (*id, true))) {
        if memories.iter().all(|given| given.id != id) {
            memories.push(Given { id, instruction, ..Given::default() });
        }
    }
    let blocks = blocks.iter().map(|(name, block)| ((*name).to_owned(), block.chars().count())).collect();
    Entry { id: call.new_id(), at: call.now, session: context.session.clone(), memories, blocks }
}

/// `mymem-recall`, whose results count as given to the turn in progress.
pub fn recall(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    offers: &mut Offers,
    access: &Access,
    request: &RecallRequest,
) -> Result<Recalled> {
    let recalled = search::recall(call, indexes, searcher, access, request)?;
    if let Some(context) = ConversationContext::of(access).filter(|_| access.automation.is_none()) {
        offers.add(context.id(), recalled.memories.iter().filter_map(|hit| hit.id.parse().ok()));
    }
    Ok(recalled)
}

/// The person's words, or a trusted job's, if this turn gets an injection at all.
fn prompt_of(call: &Call, access: &Access, raw: &str) -> Option<String> {
    let prompt = language::without_private(&language::clean(raw)).trim().to_owned();
    let prompt = if access.is_trusted_job { language::without_job_label(&prompt).to_owned() } else { prompt };
    let is_wanted = (access.automation.is_none() || access.is_trusted_job) && call.config.injects_for(&access.agent);
    (is_wanted && !prompt.is_empty() && !language::is_automated(&prompt)).then_some(prompt)
}

fn recent_turns(
    call: &Call,
    recent: &RecentTurns,
    access: &Access,
    context: Option<&ConversationContext>,
    request: &PromptRequest,
) -> Result<Vec<Turn>> {
    // Whose an assistant's message is follows from the user's before it, so the window is read with some lead.
    let given = &request.messages[request.messages.len().saturating_sub(3 * RECENT_TURNS)..];
    let mut turns: Vec<Turn> = match context {
        Some(context) if given.is_empty() => recent.of(context.id()).to_vec(),
        _ => conversation::read_messages(access, given, call.now, Depth::Start)?
            .into_iter()
            .map(|message| message.turn)
            .collect(),
    };
    Ok(turns.split_off(turns.len().saturating_sub(RECENT_TURNS)))
}
