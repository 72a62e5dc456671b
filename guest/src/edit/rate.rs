//! Feedback on a memory that went with a prompt.

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::conversation::PromptLog;
use crate::index::IndexCache;
use crate::reconcile::{Edits, versions};
use mymem_messages as messages;

/// Marks a memory as beside the point of one prompt, or takes that back. Each prompt counts once.
pub fn rate(
    call: &Call,
    indexes: &mut IndexCache,
    prompts: &mut PromptLog,
    access: &Access,
    request: &RateRequest,
) -> Result<()> {
    let missing = || Fault::NotFound(messages::not_in_recent_prompt());
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let (mut record, _) = prompts.read(call.host, &access.private().ok_or_else(missing)?)?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::default();
    let mut transaction = call.transaction();
    let doc = corpus.resolve(&request.memory_id)?;
    let entry = record.value.iter_mut().find(|entry| entry.id.to_string() == request.prompt_id).ok_or_else(missing)?;
    let given = entry.memories.iter_mut().find(|given| given.id.0 == corpus.row(doc).id).ok_or_else(missing)?;
    if std::mem::replace(&mut given.irrelevant, request.irrelevant) == request.irrelevant {
        return Ok(());
    }
    // It may have been edited since, and only its latest version is ranked.
    let usage = &mut edits.change(&corpus, versions(&corpus, doc)?[0].0)?.usage;
    usage.irrelevant = usage.irrelevant.saturating_add_signed(if request.irrelevant { 1 } else { -1 });
    transaction.save(&record);
    edits.write(call, &mut transaction)?;
    transaction.commit()
}
