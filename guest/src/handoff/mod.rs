//! Handoffs: short .mmr files from which the next conversation, or another agent, takes up the work.

mod chain;
mod document;
mod parse;

pub use chain::{Chain, Handoff};
pub use document::{Document, tokens};

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::limits;
use crate::model::Namespace;
use crate::text::{self, Pattern, pattern};
use mymem_messages as messages;
use parse::{Parsed, parse};

const ITEM_CHARS: usize = 1000;
const MAX_ITEMS: usize = 50;
/// A longer handoff can be read, but would crowd out the conversation that it is given to.
const RESUMED_TOKENS: usize = 2000;

static STATE: Pattern = pattern!(r"^\$[^\s=.]+\.[^\s=]+=");

/// Adds a handoff to the caller's chain if the request has content, and gives the latest file.
pub fn write(call: &Call, access: &Access, request: &HandoffRequest) -> Result<HandoffFile> {
    let namespace = private(access)?;
    let mut chain = Chain::read(call.host, &namespace)?;
    let items = |name: &str, items: &[String]| -> Result<Vec<String>> {
        limits::count(name, Some(items.len().max(1) as u32), 1, MAX_ITEMS as u32)?;
        items.iter().map(|item| Ok(text::one_line(limits::text(name, item, ITEM_CHARS)?, ITEM_CHARS))).collect()
    };
    let document = Document {
        name: items("name", request.name.as_slice())?.pop().unwrap_or_else(|| chain.value.next_name(&access.agent)),
        time: Some(call.now),
        model: items("model", request.model.as_slice())?.pop(),
        previous: None,
        insights: items("insights", &request.insights)?,
        state: items("state", &request.state)?,
        open_loops: items("openLoops", &request.open_loops)?,
        code: request.code.clone(),
    };
    if let Some(wrong) = document.state.iter().find(|line| !STATE.is_match(line)) {
        return Err(Fault::Invalid(format!("state must look like $object.property=value, not {wrong:?}")));
    }
    if !document.is_empty() {
        fits_a_prompt(&document)?;
        chain.value.append(Handoff { id: call.new_id(), namespace, at: call.now, document, chosen: true });
        let mut transaction = call.transaction();
        transaction.save(&chain);
        transaction.commit()?;
    }
    let none = || Fault::NotFound("there is no handoff yet; one is written when a conversation ends".into());
    Ok(file(&parse_own(&chain.value.0.last().ok_or_else(none)?.document)?))
}

/// Opens a file, or a stored handoff by its hash. To resume, it becomes the latest of the caller's chain.
pub fn read(call: &Call, access: &Access, request: &HandoffQuery) -> Result<HandoffFile> {
    let namespace = private(access)?;
    let mut chain = Chain::read(call.host, &namespace)?;
    let parsed = match (&request.text, &request.hash) {
        (Some(text), None) => parse(text).map_err(Fault::Invalid)?,
        (None, Some(hash)) => {
            let mut stored = chain.value.0.iter().rev().map(|handoff| &handoff.document);
            let found = stored.find(|document| hash.len() >= 6 && document.hash().starts_with(&hash.to_lowercase()));
            parse_own(found.ok_or_else(|| Fault::NotFound("no stored handoff has that hash".into()))?)?
        }
        _ => return Err(Fault::Invalid("give either text or hash".into())),
    };
    if request.resume == Some(true) {
        fits_a_prompt(&parsed.document)?;
        chain.value.0.retain(|known| known.document.hash() != parsed.document.hash());
        let document = parsed.document.clone();
        chain.value.append(Handoff { id: call.new_id(), namespace, at: call.now, document, chosen: true });
        let mut transaction = call.transaction();
        transaction.save(&chain);
        transaction.commit()?;
    }
    Ok(file(&parsed))
}

/// Checks files, in any order, as one chain. With none, it checks the caller's own.
pub fn verify(call: &Call, access: &Access, request: &ChainRequest) -> Result<ChainReport> {
    let named = |file: &NamedText| parse(&file.text).map_err(|cause| Fault::Invalid(format!("{}: {cause}", file.name)));
    let mut parsed: Vec<(String, Parsed)> =
        request.files.iter().map(|file| Ok((file.name.clone(), named(file)?))).collect::<Result<_>>()?;
    if parsed.is_empty() {
        for Handoff { document, .. } in Chain::read(call.host, &private(access)?)?.value.0 {
            parsed.push((document.hash()[..12].to_owned(), parse_own(&document)?));
        }
    }
    let follows = |file: &Parsed| {
        let link = file.document.previous.as_ref()?;
        parsed.iter().find(|(_, other)| other.checksum.as_ref() == Some(link)).map(|(name, _)| name)
    };
    // One file may start the chain. Any other that follows none of them shows a gap.
    let starts = parsed.iter().enumerate().filter(|(_, (_, file))| follows(file).is_none());
    let start = starts
        .min_by_key(|(_, (_, file))| (file.document.previous.is_some(), file.document.time))
        .map(|(index, _)| index);
    let check = |(index, (name, file)): (usize, &(String, Parsed))| {
        let (status, message, fix) = match (file.integrity, follows(file)) {
            (Integrity::Changed, _) => (Health::Fail, messages::handoff_changed(), Some("Use the original file")),
            (_, None) if start != Some(index) && file.document.previous.is_some() => {
                (Health::Fail, messages::handoff_predecessor_missing(), Some("Give every file of the chain"))
            }
            (Integrity::Unverified, _) => {
                (Health::Warn, messages::handoff_unverified(), Some("Read it before you rely on it"))
            }
            (_, None) if start != Some(index) => {
                (Health::Warn, messages::handoff_starts_other_chain(), Some("Give the files of one chain"))
            }
            (_, None) => (Health::Ok, "verified; the first of these".into(), None),
            (_, Some(before)) => (Health::Ok, format!("verified; follows {before}"), None),
        };
        Check { name: name.clone(), status, message, fix: fix.map(str::to_owned) }
    };
    let checks: Vec<Check> = parsed.iter().enumerate().map(check).collect();
    Ok(ChainReport { status: checks.iter().map(|check| check.status).max().unwrap_or(Health::Ok), checks })
}

fn private(access: &Access) -> Result<Namespace> {
    access.private().ok_or_else(|| Fault::Denied("this caller has no memory, and so no handoffs".into()))
}

fn fits_a_prompt(document: &Document) -> Result<()> {
    match document::tokens(&document.text()) {
        tokens if tokens > RESUMED_TOKENS => {
            Err(Fault::Invalid(format!("the handoff takes about {tokens} tokens; the limit is {RESUMED_TOKENS}")))
        }
        _ => Ok(()),
    }
}

fn parse_own(document: &Document) -> Result<Parsed> {
    parse(&document.text()).map_err(|cause| Fault::Storage(format!("a stored handoff is damaged: {cause}")))
}

fn file(Parsed { document, checksum, integrity, warnings }: &Parsed) -> HandoffFile {
    let Document { name, time, model, previous, insights, state, open_loops, code } = document.clone();
    HandoffFile {
        text: document.text(),
        hash: document.hash(),
        checksum: checksum.clone(),
        integrity: *integrity,
        warnings: warnings.clone(),
        name,
        time: time.map(|time| time.to_string()),
        model,
        previous,
        insights,
        state,
        open_loops,
        code,
    }
}
