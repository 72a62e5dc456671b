//! Finds the sentences of episodes that tell a memory: where it was said, where it was said again, and its echoes.
//!
//! A person's other words are theirs to keep, so those go only if they plainly say the same. The assistant's go on
//! less evidence, since "Noted, no peanuts" shares one word with what it repeats.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::Result;
use crate::episodes::{self, Matcher};
use crate::index::{Corpus, Doc, Marker, Row};
use crate::language::talk;
use crate::model::{Id, Memory, Passage, Sentences};
use crate::text::{self, Kind, Term};

/// A term in more passages than this is an everyday word, which tells nothing by itself.
const RARE_FREQUENCY: usize = 200;
/// An echo with nothing else to tie it to the memory must have a term in no more passages than this.
const VERY_RARE_FREQUENCY: usize = 30;
/// The share of a memory's terms that a question and its answer hold together, if they tell it.
const EXCHANGE_COVERAGE: f32 = 0.66;

/// By passage, its record and the sentences that tell each memory.
pub type Mentions = BTreeMap<Doc, (Memory, BTreeMap<Id, Sentences>)>;

pub struct Finder<'a> {
    pub episodes: &'a Corpus<'a>,
    pub facts: &'a Corpus<'a>,
    /// All that is being deleted.
    pub deleted: &'a BTreeSet<Id>,
    pub found: Mentions,
}

impl Finder<'_> {
    /// Adds the sentences that tell one version of a memory, or one passage.
    pub fn add(&mut self, memory: &Memory) -> Result<()> {
        let mut numbers = episodes::phone_number_forms(&memory.text);
        numbers.retain(|term| self.episodes.frequency(*term) > 0);
        let matcher = Matcher::of(memory).with_clues(numbers);
        let mut told: BTreeSet<Doc> = self.episodes.find(memory.id).into_iter().collect();
        for (doc, passage, sentences) in episodes::sources(self.episodes, memory)? {
            told.insert(doc);
            self.note(doc, passage, memory.id, &sentences);
        }
        let rare = self.rare_postings(&matcher);
        for doc in self.candidates(&matcher, &rare) {
            if self.is_someone_elses(doc, memory) {
                continue;
            }
            let facts = self.facts;
            let deleted = self.deleted;
            let is_another_fact = |sentence: &str| {
                let stays = |row: &Row| row.is_current() && !deleted.contains(&Id(row.id));
                facts.marked(Marker::Statement(sentence)).any(|fact| stays(facts.row(fact)))
            };
            // Asking to forget something tells it once more.
            let asks_to_forget = |sentence: &str| {
                let names_it = matcher.shared_with(sentence).iter().any(|term| matcher.is_distinctive(term));
                memory.passage.is_none()
                    && talk::speaks_of_forgetting(sentence)
                    && (names_it || matcher.coverage(sentence) > 0.5)
            };
            let tells =
                |_: &Memory, it: &str| (matcher.is_restated_by(it) || asks_to_forget(it)) && !is_another_fact(it);
            told.extend(self.cut(doc, memory.id, &matcher, tells)?.then_some(doc));
        }
        for doc in told.iter().filter(|doc| !self.episodes.row(**doc).has(Row::BY_ASSISTANT)) {
            for reply in episodes::reply_to(self.episodes, *doc) {
                self.cut(reply, memory.id, &matcher, |_, sentence| !matcher.clues_in(sentence).is_empty())?;
            }
        }
        self.add_echoes(memory, &matcher, &rare, &told)
    }

    /// The passages that hold each of a memory's rare clues.
    fn rare_postings(&self, matcher: &Matcher) -> BTreeMap<Term, Vec<Doc>> {
        let rare = matcher.clues.iter().filter(|term| self.episodes.frequency(**term) <= RARE_FREQUENCY);
        rare.map(|term| (*term, self.postings(*term))).collect()
    }

    fn postings(&self, term: Term) -> Vec<Doc> {
        let mut docs = Vec::new();
        self.episodes.postings(term, |doc, _, _| docs.push(doc));
        docs
    }

    /// The passages that may say the same. By the pigeonhole principle, one that lacks at most `n` of a statement's
    /// terms holds one of its `n + 1` rarest.
    fn candidates(&self, matcher: &Matcher, rare: &BTreeMap<Term, Vec<Doc>>) -> BTreeSet<Doc> {
        let mut docs: BTreeSet<Doc> = rare.values().flatten().copied().chain(self.episodes.unindexed()).collect();
        for (terms, misses) in matcher.statements() {
            let mut rarest = terms.to_vec();
            rarest.sort_by_cached_key(|term| self.episodes.frequency(*term));
            let lacks_few =
                |doc: &Doc| terms.iter().filter(|it| self.episodes.count(*doc, **it).is_none()).count() <= misses;
            docs.extend(rarest.iter().take(misses + 1).flat_map(|term| self.postings(*term)).filter(lacks_few));
        }
        docs
    }

    /// In a group, "I am vegan" from another speaker is another fact.
    fn is_someone_elses(&self, doc: Doc, memory: &Memory) -> bool {
        let speaker = self.episodes.row(doc).speaker;
        speaker != 0 && memory.source.speaker.as_deref().is_some_and(|own| Row::short_hash(own) != speaker)
    }

    /// Adds the assistant's later sentences with a word that it can only have had from the memory.
    fn add_echoes(
        &mut self,
        memory: &Memory,
        matcher: &Matcher,
        rare: &BTreeMap<Term, Vec<Doc>>,
        told: &BTreeSet<Doc>,
    ) -> Result<()> {
        let episodes = self.episodes;
        let is_users = |doc: &Doc| !episodes.row(*doc).has(Row::BY_ASSISTANT | Row::TITLE);
        // When the user first said each clue apart from the memory. From then on, a reply may have had it from there.
        let first_other = |docs: &[Doc]| {
            docs.iter().filter(|it| is_users(it) && !told.contains(it)).map(|it| episodes.row(*it).at).min()
        };
        let said_apart: BTreeMap<Term, Option<i64>> =
            rare.iter().map(|(term, docs)| (*term, first_other(docs))).collect();
        let well_known = technical_terms(memory);
        let pairs = pairs(memory);
        let session = memory.source.session.as_deref().map(Row::short_hash);
        let is_very_rare = |term: &Term| rare.get(term).is_some_and(|docs| docs.len() <= VERY_RARE_FREQUENCY);
        let holders: BTreeSet<Id> = told.iter().map(|doc| Id(episodes.row(*doc).id)).chain([memory.id]).collect();
        let first_told = told.iter().map(|doc| episodes.row(*doc).at).fold(memory.at.0, i64::min);
        let endings = matcher.numbers.endings().into_iter().filter(|term| episodes.frequency(*term) <= RARE_FREQUENCY);
        let grouped: Vec<Doc> = endings.flat_map(|term| self.postings(term)).collect();
        let replies: BTreeSet<Doc> =
            rare.values().flatten().copied().chain(grouped).filter(|doc| !is_users(doc)).collect();
        for doc in replies {
            let row = episodes.row(doc);
            if row.at < first_told && !row.has(Row::TITLE) {
                continue;
            }
            let is_near = |source: &Row| {
                source.conversation == row.conversation && (row.at - source.at).abs() <= Passage::MAX_SILENCE
            };
            let answers_it = session == Some(row.conversation) && (row.at - memory.at.0).abs() <= episodes::TURN_TIME;
            let was_in_context = answers_it || told.iter().any(|source| is_near(episodes.row(*source)));
            let is_exclusive =
                |term: &Term| said_apart.get(term).is_some_and(|first| first.is_none_or(|at| at > row.at));
            let is_asked =
                |term: &&Term| episodes::prompt_of(episodes, doc).any(|it| episodes.count(it, **term).is_some());
            let asked: Vec<&Term> = matcher.terms.iter().filter(is_asked).collect();
            self.cut(doc, memory.id, matcher, |passage, sentence| {
                let mut added = matcher.clues_in(sentence);
                added.retain(|term| !asked.contains(&term) && !well_known.contains(term));
                let exclusive: Vec<&Term> = added.iter().filter(|term| is_exclusive(term)).collect();
                let was_given = passage.passage.iter().flat_map(|it| &it.given).any(|id| holders.contains(id));
                let told_together =
                    asked.len() + matcher.shared_with(sentence).iter().filter(|it| !asked.contains(it)).count();
                let completes_it = told_together as f32 >= EXCHANGE_COVERAGE * matcher.terms.len() as f32;
                let is_distinctive = added.iter().any(|term| matcher.is_distinctive(term));
                let stands_out = |term: &Term| matcher.is_distinctive(term) || pairs.contains(term);
                let is_unmistakable = exclusive.iter().any(|term| stands_out(term) && is_very_rare(term))
                    || exclusive.iter().filter(|term| is_very_rare(term)).count() > 1;
                is_unmistakable
                    || (!exclusive.is_empty() && (was_given || was_in_context || completes_it))
                    || (is_distinctive && (was_given || (completes_it && !asked.is_empty())))
            })?;
        }
        Ok(())
    }

    /// Notes the sentences of a passage that meet a condition, and says whether there were any.
    fn cut(&mut self, doc: Doc, memory: Id, matcher: &Matcher, tells: impl Fn(&Memory, &str) -> bool) -> Result<bool> {
        let passage = self.episodes.memory(doc)?;
        // Of a passage in the archive only the words are at hand, so it goes whole or not at all.
        let sentences = match passage.is_abridged() {
            true if tells(&passage, &passage.searchable()) => Sentences::all(),
            _ => matcher.narrow(&passage, Sentences::of(&passage.text, |sentence| tells(&passage, sentence))),
        };
        self.note(doc, passage, memory, &sentences);
        Ok(!sentences.is_empty())
    }

    fn note(&mut self, doc: Doc, passage: Memory, memory: Id, sentences: &Sentences) {
        if !sentences.is_empty() && !self.deleted.contains(&passage.id) {
            let sentences = if passage.is_abridged() { &Sentences::all() } else { sentences };
            self.found.entry(doc).or_insert((passage, BTreeMap::new())).1.entry(memory).or_default().extend(sentences);
        }
    }
}

/// An assistant brings up Python or Docker by itself.
fn technical_terms(memory: &Memory) -> Vec<Term> {
    let names = text::entities(&memory.text).into_iter().filter(|name| text::is_technical(&name.to_lowercase()));
    text::keywords(&names.collect::<Vec<_>>().join(" "))
}

/// Chinese has no capitals and few long words, so any pair of characters may be a name.
fn pairs(memory: &Memory) -> Vec<Term> {
    let pairs = text::tokens(&memory.text).into_iter().filter(|token| token.kind == Kind::Pair);
    pairs.map(|token| token.term).chain(text::joint_words(&memory.text)).collect()
}
