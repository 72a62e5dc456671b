//! Compares a stored memory with the old vectors of a very large namespace, which its write left out to stay quick.

use super::decide::{CLOSE_COSINE, is_revisable};
use super::edits::Edits;
use super::{close_call, relate};
use crate::api::Result;
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Row, first_recent_slot};
use crate::model::{Namespace, Origin};

/// Whether a memory of a namespace that is the whole corpus may need it.
pub fn is_owed(corpus: &Corpus, doc: Doc) -> bool {
    let row = corpus.row(doc);
    first_recent_slot(doc.slot) > 0
        && row.is_current()
        && !row.has(Row::IMPORTED | Row::DERIVED)
        && corpus.has_vector(doc)
}

/// Links it to its twins in meaning, and has a model look at the closest. The namespace must be loaded.
pub fn look_back(call: &Call, indexes: &IndexCache, namespace: &Namespace, doc: Doc) -> Result<()> {
    let corpus = indexes.corpus(std::slice::from_ref(namespace));
    let mut edits = Edits::default();
    let new = corpus.memory(doc)?;
    // A captured memory was compared with all of them when it got its vector.
    let vector = corpus.vectors(&[doc])?.pop().flatten().filter(|_| new.source.origin == Origin::Tool);
    let Some(vector) = vector else { return Ok(()) };
    let is_old = |other: Doc| other.slot < first_recent_slot(doc.slot);
    let near = relate::link_by_meaning(&corpus, &mut edits, doc, &vector, is_old)?;
    let mut transaction = call.transaction();
    if let Some((closest, _)) = near.first().filter(|(_, cosine)| *cosine >= CLOSE_COSINE) {
        let old = corpus.memory(*closest)?;
        if old.source.speaker == new.source.speaker && old.members.is_empty() && is_revisable(&new, &old) {
            close_call::enqueue(call, &mut transaction, &[old, new]);
        }
    }
    edits.write(call, &mut transaction)?;
    transaction.commit()
}
