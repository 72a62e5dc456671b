//! Markdown files, mirrored or imported. `docs/notes.md` has the whole picture.
//!
//! Both are a diff of a file against what the store has of it. An item's id follows from its words, so an unchanged item
//! keeps its record, its vector and its feedback. A mirror keeps its items in a collection of their own, and drops those
//! that leave the file. An import keeps them as facts, and archives those that have left it by the next import.

mod earlier;
mod item;
mod outline;
mod page;
mod reader;

use crate::access::Access;
use crate::api::{Fault, Mirror, MirroredFile, NoteFile, NotesRead, NotesRequest, Result, StatsRequest};
use crate::call::Call;
use crate::index::IndexCache;
use crate::model::{Collection, Id, NamespaceKey, NoteSource};
use crate::store::{self, keys};
use page::{Page, Reading};
use std::collections::BTreeMap;

/// The files that this instance is partway through.
pub type Readings = BTreeMap<(NamespaceKey, Id), Reading>;

pub fn import(
    call: &Call,
    indexes: &mut IndexCache,
    readings: &mut Readings,
    access: &Access,
    request: &NotesRequest,
) -> Result<NotesRead> {
    access.require_owner("import")?;
    let namespace = access.writable(request.scope.as_deref())?;
    Page { call, access, request, facts: vec![namespace.clone()], namespace }.read(indexes, readings)
}

pub fn mirror(
    call: &Call,
    indexes: &mut IndexCache,
    readings: &mut Readings,
    access: &Access,
    request: &NotesRequest,
) -> Result<NotesRead> {
    access.require_owner("mirror notes")?;
    let own = access.private().map(|own| own.with(Collection::Notes));
    let namespace = access.notes(None)?.into_iter().find(|readable| Some(readable) == own.as_ref());
    let namespace = namespace.ok_or_else(|| Fault::Invalid("a project has no notes; name an agent".into()))?;
    Page { call, access, request, facts: access.readable(None)?, namespace }.read(indexes, readings)
}

pub fn list(call: &Call, access: &Access, _: &StatsRequest) -> Result<Mirror> {
    access.require_owner("read notes")?;
    let view = |NoteSource { agent, file, path, holder, stamp, problem, notes, .. }| {
        let file = NoteFile {
            file,
            path,
            holder,
            stamp,
            problem,
            modified: None,
            in_prompt: Vec::new(),
            former_paths: Vec::new(),
            search_only: None,
        };
        MirroredFile { agent, file, notes }
    };
    let sources = store::all::<NoteSource>(call.host, keys::NOTE_SOURCES)?;
    Ok(Mirror { files: sources.into_iter().map(|source| view(source.value)).collect() })
}
