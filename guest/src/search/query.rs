//! A query as weighted terms. In a chatty prompt, the question counts most.

use crate::index::{Corpus, Marker};
use crate::language::talk;
use crate::text::{self, Kind, Language, Term, Token};

/// The terms of a query are bits of a `u64`.
pub const MAX_TERMS: usize = 64;
/// The weight of the sentences around the question, and of those that it leans on.
const ASIDE: f32 = 0.2;
const SETTING: f32 = 0.6;
/// See [`Query::for_passages`].
const FRAMING: f32 = 0.2;
/// A question with this few words or fewer leans on the sentences around it.
const FEW_WORDS: f32 = 2.0;
/// Of a long prompt, this much of each end is read. What lies between is most often pasted material.
const END_CHARS: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub struct QueryTerm {
    pub token: Token,
    pub weight: f32,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Question,
    /// Another sentence, by its number.
    Aside(usize),
    /// The recent turns. It counts only in a memory that the prompt matches by itself, so it drags no old topic along.
    Borrowed,
    /// A name in the recent turns that a pronoun stands for.
    Referent,
}

#[derive(Clone)]
pub struct Query {
    pub text: String,
    /// The last sentence that asks something, or else all of the text.
    pub question: String,
    /// Without repeats.
    pub terms: Vec<QueryTerm>,
    /// Names from the recent turns that a pronoun of the question stands for.
    pub referents: Vec<String>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let text = ends(text);
        let sentences = text::sentences(&text);
        let asking =
            sentences.iter().rposition(|sentence| sentence.ends_with(['?', '？'])).filter(|_| sentences.len() > 1);
        let question = asking.map_or(&*text, |index| sentences[index]).to_owned();
        let mut query = Self { text: String::new(), question, terms: Vec::new(), referents: Vec::new() };
        query.add(&text::tokens(&query.question), 1.0, Origin::Question);
        let around = if query.words() <= FEW_WORDS { SETTING } else { ASIDE };
        for (index, sentence) in
            sentences.iter().enumerate().rev().filter(|(index, _)| asking.is_some_and(|asking| asking != *index))
        {
            query.add(&text::tokens(sentence), around, Origin::Aside(index));
        }
        if query.terms.is_empty() {
            query.terms.extend(text::tokens(&text).into_iter().map(|token| QueryTerm {
                token,
                weight: 1.0,
                origin: Origin::Question,
            }));
            query.terms.sort_by_key(|query_term| query_term.token.term);
            query.terms.dedup_by_key(|query_term| query_term.token.term);
        }
        Self { text, ..query }
    }

    /// Adds the terms that are new and are not function words.
    pub fn add(&mut self, tokens: &[Token], weight: f32, origin: Origin) {
        for token in tokens.iter().filter(|token| token.kind != Kind::Weak) {
            if !self.holds(token.term) {
                let strength = match token.kind {
                    Kind::Character => 0.7,
                    Kind::Joint => 0.5,
                    _ => 1.0,
                };
                self.terms.push(QueryTerm { token: *token, weight: weight * strength, origin });
            }
        }
    }

    /// A query is too short to tell its language. So a word takes the stem of any language of the corpus under which
    /// it finds more.
    pub fn stem_for(&mut self, corpus: &Corpus) {
        let is_used = |language: &Language| corpus.marked(Marker::Language(*language)).next().is_some();
        let languages = Language::ALL.into_iter().filter(is_used);
        let stems: Vec<(Term, Term)> = languages.flat_map(|language| language.stems(&self.text)).collect();
        for QueryTerm { token, .. } in self.terms.iter_mut().take(MAX_TERMS).filter(|_| !stems.is_empty()) {
            let own = stems.iter().filter(|(usual, _)| *usual == token.term).map(|(_, stem)| *stem);
            // Of equal ones, the last is taken.
            token.term = own.chain([token.term]).max_by_key(|term| corpus.frequency(*term)).unwrap_or(token.term);
        }
    }

    pub fn holds(&self, term: Term) -> bool {
        self.terms.iter().any(|query_term| query_term.token.term == term)
    }

    /// About how many words with a topic the question has.
    pub fn words(&self) -> f32 {
        let own = self.terms.iter().filter(|query_term| query_term.origin == Origin::Question);
        own.map(|query_term| match query_term.token.kind {
            Kind::Word => 1.0,
            Kind::Character => 0.5,
            _ => 0.0,
        })
        .sum()
    }

    /// Conversations are full of words such as "mention" and "week". Where a question only uses them to ask, or to name
    /// a period, they count for less.
    pub fn for_passages(&self, names_a_period: bool) -> Self {
        let mut framing = talk::framing_terms();
        framing.extend(if names_a_period { talk::period_terms() } else { Vec::new() });
        let mut query = self.clone();
        for query_term in query.terms.iter_mut().filter(|it| framing.contains(&it.token.term)) {
            query_term.weight *= FRAMING;
        }
        query
    }

    /// What to embed: the question, then the whole text if there is more.
    pub fn embedded_texts(&self) -> Vec<String> {
        let mut texts = vec![self.question.clone(), self.text.clone()];
        texts.dedup();
        texts
    }
}

fn ends(text: &str) -> String {
    let head = text.char_indices().nth(END_CHARS).map(|(index, _)| index);
    match head.zip(text.char_indices().nth_back(END_CHARS - 2).map(|(index, _)| index)) {
        Some((head, tail)) if head < tail => format!("{}\n{}", &text[..head], &text[tail..]),
        _ => text.to_owned(),
    }
}

impl QueryTerm {
    /// See [`Query::for_passages`].
    pub fn is_framing(&self) -> bool {
        self.origin == Origin::Question && self.weight <= FRAMING
    }
}
