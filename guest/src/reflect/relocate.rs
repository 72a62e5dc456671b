//! Moves what conversations left behind, with the memories that came from them.

use super::{Reflection, add, read};
use crate::Host;
use crate::api::Result;
use crate::handoff::{Chain, Handoff};
use crate::model::{Namespace, scope};
use crate::store::Transaction;

/// Moves the reflections of the sessions whose names start so, or all, with their handoffs. Gives their number.
/// Only an agent's or a project's own scope has any.
pub fn move_notes(
    host: &dyn Host,
    transaction: &mut Transaction,
    from: &Namespace,
    to: &Namespace,
    session: Option<&str>,
) -> Result<u32> {
    if scope::agent_of(&to.scope).is_none() {
        return Ok(0);
    }
    let is_chosen = |reflection: &mut Reflection| {
        session.is_none_or(|start| reflection.session.as_ref().is_some_and(|name| name.starts_with(start)))
    };
    let mut source = read(host, from)?;
    let moving: Vec<Reflection> = source.value.extract_if(.., is_chosen).collect();

    // A handoff names no session, but bears the same time as its reflection.
    let mut source_chain = Chain::read(host, from)?;
    let goes_along = |handoff: &mut Handoff| session.is_none() || moving.iter().any(|it| it.at == handoff.at);
    let handoffs: Vec<Handoff> = source_chain.value.0.extract_if(.., goes_along).collect();
    if moving.is_empty() && handoffs.is_empty() {
        return Ok(0);
    }
    let mut chain = Chain::read(host, to)?;
    chain.value.0.extend(handoffs.into_iter().map(|handoff| Handoff { namespace: to.clone(), ..handoff }));
    for chain in [&mut source_chain, &mut chain] {
        chain.value.relink();
        transaction.save(chain);
    }

    let count = moving.len() as u32;
    let mut destination = read(host, to)?;
    for reflection in moving {
        add(&mut destination.value, Reflection { namespace: to.clone(), ..reflection });
    }
    transaction.save(&source);
    transaction.save(&destination);
    Ok(count)
}
