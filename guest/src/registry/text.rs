//! How each family that holds user text is scrubbed and exported.

use crate::api::Result;
use crate::deletion::withheld::{self, Item, Scrub};
use crate::handoff::Handoff;
use crate::intents::Intent;
use crate::learn::scenes;
use crate::model::{Audience, Id, Namespace};
use crate::profile::condensed;
use crate::reflect::Reflection;
use crate::store::{self, Transaction, keys};
use crate::{Host, conversation, queue};
use std::collections::BTreeSet;

/// A deletion, or the undo of one, as the holders of text see it.
pub struct Removal<'a> {
    pub audience: &'a Audience,
    /// As far as it is followed.
    pub namespaces: &'a [Namespace],
    /// Every version of the memories, and of those derived from them.
    pub ids: &'a BTreeSet<Id>,
    pub scrub: Scrub<'a>,
}

/// An item of a list that is stored whole, in one record for each agent and audience.
pub trait ListItem: Item {
    const FAMILY: &str;
    /// The `type` of its line in an export.
    const LINE_TYPE: &str;

    fn namespace(&self) -> &Namespace;
}

impl ListItem for Reflection {
    const FAMILY: &str = keys::name_of(keys::REFLECTIONS);
    const LINE_TYPE: &str = "reflection";

    fn namespace(&self) -> &Namespace {
        &self.namespace
    }
}

impl ListItem for Handoff {
    const FAMILY: &str = keys::name_of(keys::HANDOFFS);
    const LINE_TYPE: &str = "handoff";

    fn namespace(&self) -> &Namespace {
        &self.namespace
    }
}

impl ListItem for Intent {
    const FAMILY: &str = keys::name_of(keys::INTENTS);
    const LINE_TYPE: &str = "intent";

    fn namespace(&self) -> &Namespace {
        &self.namespace
    }
}

pub fn scrub_lists<T: ListItem>(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    let is_theirs = |item: &T| item.namespace().audience == *removal.audience;
    withheld::scrub_lists(host, transaction, &format!("{}/", T::FAMILY), is_theirs, removal.scrub)
}

pub fn export_lists<T: ListItem>(host: &dyn Host, scope: Option<&str>) -> Result<Vec<String>> {
    let lists = store::all::<Vec<T>>(host, &format!("{}/", T::FAMILY))?;
    let wanted = lists
        .iter()
        .flat_map(|list| &list.value)
        .filter(|item| scope.is_none_or(|scope| scope == item.namespace().scope));
    Ok(wanted.map(|item| store::line(T::LINE_TYPE, item)).collect())
}

pub fn scrub_conversations(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    conversation::scrub(host, transaction, removal.audience, removal.scrub)
}

/// A job that has yet to run loses the sentences for good, even to a soft delete.
pub fn scrub_jobs(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    match removal.scrub {
        Scrub::Hide(words) | Scrub::Erase(words) => queue::scrub(host, transaction, removal.audience, words),
        Scrub::Reveal(_) => Ok(()),
    }
}

/// A scene shows nothing of a hidden member, so only an erase changes it.
pub fn scrub_scenes(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    let Scrub::Erase(_) = removal.scrub else { return Ok(()) };
    removal.namespaces.iter().try_for_each(|namespace| scenes::scrub(host, transaction, namespace, removal.ids))
}

/// As with a scene, a wording is not used while one of its facts is hidden.
pub fn scrub_condensed(host: &dyn Host, transaction: &mut Transaction, removal: &Removal) -> Result<()> {
    let Scrub::Erase(_) = removal.scrub else { return Ok(()) };
    removal.namespaces.iter().try_for_each(|namespace| condensed::scrub(host, transaction, namespace, removal.ids))
}
