//! Marks a memory as forgotten, or takes that mark away.

use super::edits::Edits;
use super::versions::{Versions, derived_from, versions};
use crate::api::Result;
use crate::index::{Corpus, Doc};
use crate::model::Timestamp;
use crate::store::audit::Change;

/// Hides a memory with what was derived from it, or shows them again. It touches nothing outside their scope.
pub fn set_forgotten(corpus: &Corpus, edits: &mut Edits, doc: Doc, at: Option<Timestamp>) -> Result<()> {
    let versions = versions(corpus, doc)?;
    let newest = &versions[0].1;
    for derived in derived_from(corpus, &versions)? {
        if derived[0].1.forgotten_at == newest.forgotten_at {
            stamp(corpus, edits, &derived, at)?;
        }
    }
    edits.audit(newest, if at.is_some() { Change::Forgotten } else { Change::Restored }, None);
    stamp(corpus, edits, &versions, at)
}

pub fn stamp(corpus: &Corpus, edits: &mut Edits, versions: &Versions, forgotten_at: Option<Timestamp>) -> Result<()> {
    for (doc, _) in versions {
        let version = edits.change(corpus, *doc)?;
        version.forgotten_at = forgotten_at;
        version.withdrawn = false;
    }
    Ok(())
}
