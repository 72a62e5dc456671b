//! Builds the text that goes with a prompt. Everything in it is delimited, escaped and labelled.

mod agenda;
mod block;
mod forgotten;
mod handover;
pub mod instructions;
mod intents;
mod memories;
mod preferences;
mod preview;

pub use preview::preview;

use crate::access::Access;
use crate::api::{
    Excerpts, ExcerptsRequest, Fault, Injection, MessageRequest, PromptRequest, RecallRequest, Recalled, Reference,
    Result,
};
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
    let words = words_of(access, &request.text);
    let Some(prompt) = recalled_for(call, access, &words) else { return Ok(()) };
    match search::prepare(call, indexes, searcher, access, prompt) {
        Ok(()) | Err(Fault::Pending) => learn::notice_correction(call, indexes, offers, access, prompt),
        Err(fault) => Err(fault),
    }
}

/// Follows a request to forget first, and then tells the assistant of it. Intents count as fired only if all went well.
pub fn on_prompt_build(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: &mut LiveState,
    access: &Access,
    request: &PromptRequest,
) -> Result<Injection> {
    let request = &PromptRequest { prompt: words_of(access, &request.prompt), messages: request.messages.clone() };
    let opening = text::shorten(recalled_for(call, access, &request.prompt).unwrap_or_default(), REQUEST_CHARS);
    let own_words = language::split_by_provenance(&text::redact(&opening)).own;
    let forgetting = forget::request::on_prompt(call, indexes, &mut live.forgettings, access, &own_words)?;
    let notice = forgetting.map(|forgetting| forgotten::notice(access, &forgetting)).unwrap_or_default();
    let mut transaction = call.transaction();
    let reminders = intents::block(call, &mut transaction, access, &request.prompt)?;
    let leading = vec![("forgotten", notice), ("intents", reminders.written())];
    let injection = build(call, indexes, searcher, Some(live), access, request, leading)?;
    transaction.commit().map(|()| injection.0)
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
    let request = &PromptRequest { prompt: words_of(access, &request.prompt), messages: request.messages.clone() };
    build(call, indexes, searcher, Some(live), access, request, Vec::new()).map(|(injection, _)| injection)
}

/// The prompt is cleaned. `blocks` come first, and go even with a prompt that gets no memories.
/// Without `live` it is in no conversation, and leaves no record. It also gives the memories of every block.
fn build(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: Option<&mut LiveState>,
    access: &Access,
    request: &PromptRequest,
    mut blocks: Vec<(&'static str, String)>,
) -> Result<(Injection, Vec<Id>)> {
    let Some(prompt) = recalled_for(call, access, &request.prompt) else {
        return Ok((Injection { context: joined(&blocks), memories: Vec::new() }, Vec::new()));
    };
    let context = ConversationContext::of(access).filter(|_| access.automation.is_none() && live.is_some());
    let recent = live.as_ref().map(|live| recent_turns(call, &live.recent, access, context.as_ref(), request));
    let recent = recent.transpose()?.into_iter().flatten().filter(|turn| !turn.text.is_empty() && turn.text != prompt);
    let recent: Vec<_> = recent.map(|turn| (turn.role(), turn.text)).collect();
    // The messages that a host gives are in the model's context, whatever the session is called.
    let is_in_context =
        |passage: &Memory| !request.messages.is_empty() && recent.iter().any(|(_, said)| said.contains(&passage.text));
    let chosen = memories::choose(call, indexes, searcher, access, prompt, &recent, is_in_context)?;
    let profile = Profile::of(call, indexes, access)?;
    let instructions = instructions::block(call, indexes, access)?;
    let conversation = context.clone().map(|context| Conversation::read(call.host, context, call.now)).transpose()?;
    let conversation = conversation.map(|record| record.value);

    let reasons = agenda::Reasons {
        is_first_turn: conversation.as_ref().is_none_or(|it| is_first_turn(call, access, it)),
        asks_for_advice: chosen.preferences.is_some(),
    };
    let agenda = agenda::block(call, indexes, access, prompt, &reasons)?;
    let is_given = |it: &Governing| {
        let is_repeated = |line: &String| line.contains(it.words.trim_end_matches(['.', '。']));
        profile.holds(it.memory.id)
            || [&chosen.block, &chosen.notes, &instructions].iter().flat_map(|block| &block.lines).any(is_repeated)
    };
    let preferences = preferences::block(call, access, chosen.preferences.unwrap_or_default(), is_given);
    let talk = handover::Talk { prompt, recent: &recent, recalled: &chosen.memories };
    let handed_over = conversation.as_ref().map(|conversation| handover::blocks(call, indexes, conversation, &talk));
    let [handoff, reflection] = handed_over.transpose()?.unwrap_or_default();

    let recalled = chosen.memories.iter().map(|memory| memory.id);
    let in_blocks = [&preferences.ids, &agenda.ids, &instructions.ids].into_iter().flatten().copied();
    let given = recalled.chain(in_blocks).chain(profile.ids()).collect();

    // What bears on this prompt comes before the profile and the handoff, in case a host cuts the text short.
    blocks.extend([
        ("instructions", instructions.written()),
        ("memories", chosen.block.written()),
        ("notes", chosen.notes.written()),
        ("preferences", preferences.written()),
        ("agenda", agenda.written()),
        ("profile", profile.text),
        ("handoff", handoff),
        ("reflection", reflection),
    ]);
    blocks.retain(|(_, text)| !text.is_empty());
    if let Some((context, live)) = context.zip(live) {
        let offer = Offer {
            prompt: text::shorten(prompt, 200),
            memories: chosen.memories.iter().map(|memory| memory.id).collect(),
            background: [preferences.ids, agenda.ids].concat(),
        };
        live.prompts.note(
            call.host,
            &context,
            prompt,
            log_entry(call, &context, &offer, &instructions.ids, &blocks),
        )?;
        live.offers.open(context.id(), offer);
    }
    let reference = |memory: &Memory| Reference { id: memory.id.to_string(), external_id: memory.external_reference() };
    Ok((Injection { context: joined(&blocks), memories: chosen.memories.iter().map(reference).collect() }, given))
}

fn joined(blocks: &[(&str, String)]) -> String {
    let texts = blocks.iter().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join("\n")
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
    offer(offers, access, recalled.memories.iter().map(|hit| &hit.id));
    Ok(recalled)
}

/// `find-excerpts`, whose results count in the same way.
pub fn excerpts(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    offers: &mut Offers,
    access: &Access,
    request: &ExcerptsRequest,
) -> Result<Excerpts> {
    let found = search::excerpts(call, indexes, searcher, access, request)?;
    offer(offers, access, found.excerpts.iter().map(|excerpt| &excerpt.id));
    Ok(found)
}

fn offer<'a>(offers: &mut Offers, access: &Access, ids: impl Iterator<Item = &'a String>) {
    if let Some(context) = ConversationContext::of(access).filter(|_| access.automation.is_none()) {
        offers.add(context.id(), ids.filter_map(|id| id.parse().ok()));
    }
}

/// The person's words, or a trusted job's. It is empty for any other turn.
fn words_of(access: &Access, raw: &str) -> String {
    let prompt = language::without_private(&language::clean(raw)).trim().to_owned();
    let prompt = if access.is_trusted_job { language::without_job_label(&prompt).to_owned() } else { prompt };
    let is_wanted = (access.automation.is_none() || access.is_trusted_job) && !language::is_automated(&prompt);
    if is_wanted { prompt } else { String::new() }
}

/// Those words, if this turn gets memories at all.
fn recalled_for<'a>(call: &Call, access: &Access, words: &'a str) -> Option<&'a str> {
    (!words.is_empty() && call.config.injects_for(&access.agent)).then_some(words)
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
