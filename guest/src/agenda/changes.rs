//! Finds what was said later about a plan being moved or called off. Rules retire no event, so the reader decides.

use crate::api::Result;
use crate::episodes::{Purpose, View};
use crate::index::{self, Corpus, Doc, Row};
use crate::language;
use crate::model::{Memory, Timestamp};
use crate::text::{self, Term};

/// How many later facts, and how many later passages, a plan is compared with.
const CANDIDATES: usize = 6;

pub struct Change {
    pub at: Timestamp,
    pub words: String,
}

pub struct Changes<'a> {
    facts: &'a Corpus<'a>,
    episodes: &'a Corpus<'a>,
    view: View<'a>,
    now: Timestamp,
}

impl<'a> Changes<'a> {
    pub fn new(facts: &'a Corpus, episodes: &'a Corpus, now: Timestamp) -> Self {
        Self { facts, episodes, view: View::new(facts, now, Purpose { unasked: true, ..Purpose::default() }), now }
    }

    /// The latest, in a fact or in the user's own words.
    pub fn of(&self, plan: &Memory) -> Result<Option<Change>> {
        let subject = language::subject_of_plan(&plan.text);
        let mut said = Vec::new();
        for fact in self.later(self.facts, plan, &subject)? {
            said.push(Change { at: fact.at, words: fact.masked_summary() });
        }
        for passage in self.later(self.episodes, plan, &subject)? {
            let Memory { at, text, .. } = self.view.read(passage)?.passage;
            let statements = text::sentences(&text).into_iter().filter(|sentence| !sentence.ends_with(['?', '？']));
            said.extend(statements.map(|sentence| Change { at, words: sentence.to_owned() }));
        }
        said.retain(|change| language::reschedules(&change.words) && is_about(&change.words, &subject));
        said.retain(|change| plan.wordings().all(|own| !change.words.contains(own)));
        Ok(said.into_iter().max_by_key(|change| change.at))
    }

    fn later(&self, corpus: &Corpus, plan: &Memory, subject: &[Term]) -> Result<Vec<Memory>> {
        let is_later = |row: &Row| row.at >= plan.at.0 && row.id != plan.id.0;
        let admit = |doc: Doc| {
            let row = corpus.row(doc);
            is_later(row) && row.holds_at(self.now) && row.is_own_words()
        };
        let docs: Vec<Doc> =
            index::by_keyword(corpus, subject, CANDIDATES, admit).into_iter().map(|(doc, _)| doc).collect();
        corpus.memories(&docs)
    }
}

/// Whether most of the terms of one of the two subjects are the other's too.
fn is_about(words: &str, subject: &[Term]) -> bool {
    let own = language::subject_of_plan(words);
    2 * own.iter().filter(|term| subject.contains(term)).count() > own.len().min(subject.len())
}
