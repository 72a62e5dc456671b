//! A search whose results are given as excerpts of files, as OpenClaw's `memory_search` gives them.

use super::found::{self, Found, Layout, rounded};
use super::request::Prepared;
use super::{Searcher, plain_request, search};
use crate::access::Access;
use crate::api::{Excerpts, ExcerptsRequest, FileExcerpt, Hit, LineRange, RecallRequest, Result};
use crate::call::Call;
use crate::index::IndexCache;

/// The temperature of the softmax that maps scores onto 0 to 1. A result that a prompt would still get keeps over half.
const TEMPERATURE: f32 = 12.0;

pub fn excerpts(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &ExcerptsRequest,
) -> Result<Excerpts> {
    let recall = RecallRequest { limit: request.limit, ..plain_request(&request.query) };
    let mut question = Prepared::question(call, access, &recall)?;
    question.conditions.without = request.without;
    let mut prepared = Prepared::of(call, indexes, searcher, access, question, None, false)?;
    let found = search(call.host, indexes, &mut prepared)?;
    let layout = Layout { limit: prepared.question.limit, full_text: false, max_chars: usize::MAX, zone: &access.zone };
    let top = found.first().map_or(0.0, |best| best.score);
    let excerpts = found::hits(&found, &layout).into_iter().map(|(found, hit)| excerpt(found, hit, top)).collect();
    let model = call.space().filter(|_| prepared.question.vector.is_some()).map(|space| space.name.clone());
    Ok(Excerpts { excerpts, model, notes: prepared.notes })
}

fn excerpt(found: &Found, hit: Hit, top: f32) -> FileExcerpt {
    let place = found.memory.place.as_ref().filter(|_| found.memory.namespace.is_notes());
    FileExcerpt {
        id: hit.id,
        text: if place.is_some() { found.memory.text.clone() } else { hit.content.unwrap_or(hit.summary) },
        at: hit.at,
        score: rounded(((found.score - top) / TEMPERATURE).exp().min(1.0)),
        path: place.map(|place| place.path.clone()),
        lines: place.map(|place| LineRange { first: place.first_line, last: place.last_line }),
    }
}
