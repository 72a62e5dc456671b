//! Builds the text that goes with a prompt. Everything in it is delimited, escaped and labelled.

mod forgotten;
pub mod instructions;
mod memories;
mod notes;

use crate::access::Access;
use crate::api::{Fault, Injection, MessageRequest, PromptRequest, RecallRequest, Recalled, Reference, Result};
use crate::call::Call;
use crate::conversation::prompt_log::{Entry, Given};
use crate::conversation::{self, ConversationContext, Depth, LiveState, Offer, Offers, RecentTurns};
use crate::index::IndexCache;
use crate::model::{Id, Memory, Turn};
use crate::search::{self, Searcher};
use crate::{forget, language, learn, text};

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
    let notice = forgetting.and_then(|forgetting| forgotten::notice(access, &forgetting));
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
    let memories::Chosen { memories: recalled, label, lines: memory_lines } =
        memories::choose(call, indexes, searcher, access, &prompt, &recent, is_in_context)?;
    let (standing, instruction_lines): (Vec<Id>, Vec<String>) =
        instructions::lines(call, indexes, access)?.into_iter().unzip();
    let notes = context.clone().map(|context| notes::blocks(call, indexes, context, &prompt, &recalled)).transpose()?;
    let [handoff, reflection] = notes.unwrap_or_default();
    let blocks = [
        ("forgotten", forgotten),
        ("instructions", block("instructions", instructions::LABEL, &instruction_lines)),
        // What bears on this prompt comes before what is only carried over, in case a host cuts the text short.
        ("memories", block("memories", label, &memory_lines)),
        ("handoff", handoff),
        ("reflection", reflection),
    ];
    let blocks: Vec<(&str, String)> = blocks.into_iter().filter_map(|(name, block)| Some((name, block?))).collect();
    if let Some(context) = context {
        let offered: Vec<Id> = recalled.iter().map(|memory| memory.id).collect();
        let given = offered.iter().chain(standing.iter().filter(|id| !offered.contains(id)));
        let entry = Entry {
            id: call.new_id(),
            at: call.now,
            session: context.session.clone(),
            memories: given
                .map(|id| Given { id: *id, instruction: !offered.contains(id), ..Given::default() })
                .collect(),
            blocks: blocks.iter().map(|(name, block)| ((*name).to_owned(), block.chars().count())).collect(),
        };
        live.prompts.note(call.host, &context, &prompt, entry)?;
        live.offers.open(context.id(), Offer { prompt: text::shorten(&prompt, 200), memories: offered });
    }
    let reference = |memory: Memory| Reference { id: memory.id.to_string(), external_id: memory.external_id };
    let text = blocks.into_iter().map(|(_, block)| block).collect::<Vec<_>>().join("\n");
    Ok(Injection { context: text, memories: recalled.into_iter().map(reference).collect() })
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

fn block(name: &str, label: &str, lines: &[String]) -> Option<String> {
    let items: String =
        lines.iter().map(|line| format!("- {}\n", mymem_escape::indent(&text::escape(&text::redact(line))))).collect();
    (!lines.is_empty()).then(|| format!("<mymem-{name}>\n{label}\n{items}</mymem-{name}>"))
}

/// Characters that a block may still take.
struct Budget(usize);

impl Budget {
    /// Spends a text's length, if there is that much left.
    fn admits(&mut self, text: &str) -> bool {
        self.0.checked_sub(text.chars().count()).inspect(|left| self.0 = *left).is_some()
    }
}
