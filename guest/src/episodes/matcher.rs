//! Recognises a memory's words in the sentences of passages, by the terms that they share.

use super::numbers::LongNumbers;
use crate::language::{Claim, Relation};
use crate::model::{Memory, Sentences};
use crate::text::{self, Kind, Term, Wording};

/// A restatement may lack one term in this many.
const TERMS_PER_MISS: usize = 5;
/// A statement of fewer words is also found inside remarks on other matters, as "I have a dog" is.
const MIN_SPECIFIC_WORDS: usize = 3;
/// A word this long is seldom an everyday one.
const LONG_WORD_CHARS: usize = 8;
/// A shorter number may be an item's in a list.
const MIN_NUMBER_CHARS: usize = 2;
/// A sentence with a smaller share of a fact's terms is not read as a claim.
const REPEAT_COVERAGE: f32 = 0.5;

pub struct Matcher {
    statements: Vec<Statement>,
    /// Its words and pairs of characters, sorted. Of an assistant's passage, only the names and numbers.
    pub terms: Vec<Term>,
    /// Its terms other than everyday words, and its long numbers. The manual calls them telling words.
    pub clues: Vec<Term>,
    /// The clues that are unlikely to come up by chance: names, numbers and long words.
    distinctive: Vec<Term>,
    pub numbers: LongNumbers,
    /// The words of a fact.
    fact: Option<String>,
}

/// One sentence of a memory.
struct Statement {
    /// Its words, folded, with a space between them.
    phrase: String,
    terms: Vec<Term>,
    /// Its names and numbers. A sentence with others in their place says something else.
    required: Vec<Term>,
    is_specific: bool,
}

fn is_in(sorted: &[Term], term: &Term) -> bool {
    sorted.binary_search(term).is_ok()
}

fn numbers_of(wording: &str) -> impl Iterator<Item = &str> {
    let is_number = |word: &&str| word.len() >= MIN_NUMBER_CHARS && word.contains(|it: char| it.is_ascii_digit());
    wording.split(|it: char| !it.is_ascii_alphanumeric()).filter(is_number)
}

fn names_and_numbers(wording: &str) -> Vec<Term> {
    let numbers = numbers_of(wording).map(str::to_owned);
    text::keywords(&text::entities(wording).into_iter().chain(numbers).collect::<Vec<_>>().join(" "))
}

fn without_everyday(terms: &[Term]) -> Vec<Term> {
    sorted(terms.iter().copied().filter(|term| !text::is_everyday(term)).collect())
}

impl Statement {
    fn of(sentence: &str) -> Self {
        let kinds: Vec<Kind> = text::tokens(sentence).iter().map(|token| token.kind).collect();
        let count = |wanted: Kind| kinds.iter().filter(|kind| **kind == wanted).count();
        Self {
            phrase: Wording::new(sentence).words().collect::<Vec<_>>().join(" "),
            terms: text::keywords(sentence),
            required: names_and_numbers(sentence),
            is_specific: count(Kind::Word) + count(Kind::Character) / 2 >= MIN_SPECIFIC_WORDS,
        }
    }

    fn allowed_misses(&self) -> usize {
        self.terms.len() / TERMS_PER_MISS
    }

    fn is_restated_by(&self, sentence: &str, terms: &[Term]) -> bool {
        let missing: Vec<&Term> = self.terms.iter().filter(|term| !is_in(terms, term)).collect();
        if missing.len() > self.allowed_misses() || missing.iter().any(|term| is_in(&self.required, term)) {
            return false;
        }
        self.is_specific || terms.len() < 2 * self.terms.len() || Wording::new(sentence).has(&self.phrase)
    }
}

impl Matcher {
    pub fn of(memory: &Memory) -> Self {
        // A model writes "User lives in Leeds" for "I live in Leeds".
        let wordings = memory.wordings().chain(memory.summary.as_deref());
        let wordings: Vec<String> = wordings.map(|wording| without_subject(wording, memory)).collect();
        let whole = wordings.join("\n");
        let names = names_and_numbers(&whole);
        if memory.passage.as_ref().is_some_and(|passage| !passage.is_own()) {
            let clues = without_everyday(&names);
            return Self {
                statements: Vec::new(),
                terms: names,
                distinctive: clues.clone(),
                clues,
                numbers: LongNumbers::default(),
                fact: None,
            };
        }
        let mut statements = Vec::new();
        for sentences in wordings.iter().map(|wording| text::sentences(wording)) {
            // Among several sentences, one such as "Thanks." says nothing of the matter.
            let is_whole = sentences.len() == 1 && memory.passage.is_none();
            let says_something = |statement: &Statement| statement.terms.len() > usize::from(!is_whole);
            statements.extend(sentences.iter().map(|sentence| Statement::of(sentence)).filter(says_something));
        }
        let of_kinds = |kinds: &[Kind]| {
            let tokens = text::tokens(&whole).into_iter().filter(|token| kinds.contains(&token.kind));
            sorted(tokens.map(|token| token.term).collect())
        };
        let words = of_kinds(&[Kind::Word, Kind::Pair]);
        let long = whole.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() >= LONG_WORD_CHARS);
        let terms = if words.is_empty() { of_kinds(&[Kind::Character]) } else { words };
        let numbers = LongNumbers::of(&whole);
        Self {
            statements,
            clues: without_everyday(&[terms.clone(), numbers.terms(), text::joint_words(&whole)].concat()),
            distinctive: without_everyday(
                &[names, numbers.terms(), text::keywords(&long.collect::<Vec<_>>().join(" "))].concat(),
            ),
            terms,
            numbers,
            fact: memory.passage.is_none().then(|| memory.text.clone()),
        }
    }

    /// With further distinctive clues.
    pub fn with_clues(self, clues: Vec<Term>) -> Self {
        let distinctive = sorted([self.distinctive, clues.clone()].concat());
        Self { clues: sorted([self.clues, clues].concat()), distinctive, ..self }
    }

    /// Whether a sentence says what one of the memory's does, in much the same words.
    pub fn is_restated_by(&self, sentence: &str) -> bool {
        let terms = text::keywords(sentence);
        self.statements.iter().any(|statement| statement.is_restated_by(sentence, &terms))
            || (text::overlap(&self.terms, &terms) >= REPEAT_COVERAGE && self.is_repeated_by(sentence))
    }

    /// Whether capture would have merged a sentence into the fact, as it does "I live in York" into "I moved to York".
    fn is_repeated_by(&self, sentence: &str) -> bool {
        let Some(fact) = self.fact.as_deref().filter(|_| !sentence.ends_with(['?', '？'])) else { return false };
        let both = Claim::new(sentence).and_then(|said| Some((said, Claim::new(fact)?)));
        both.is_some_and(|(said, fact)| said.relation_to(&fact) == Relation::Repeats)
    }

    /// Those of its clues that a text holds.
    pub fn clues_in(&self, text: &str) -> Vec<Term> {
        let words = text::terms(text).into_iter().filter(|term| is_in(&self.clues, term));
        sorted(words.chain(self.numbers.terms_in(text)).collect())
    }

    /// Those clauses of one sentence that tell the memory. The others speak of something else, and add no clue.
    pub fn telling_clauses<'a>(&self, mut clauses: Vec<&'a str>) -> Vec<&'a str> {
        let most = clauses.iter().map(|clause| self.clues_in(clause)).max_by_key(Vec::len).unwrap_or_default();
        let is_new = |term: &Term| !text::is_everyday(term) && !self.statements.iter().any(|it| is_in(&it.terms, term));
        clauses.retain(|clause| {
            let held = self.clues_in(clause);
            let adds_no_clue = held.len() < most.len() && held.iter().all(|term| is_in(&most, term));
            !adds_no_clue || !text::keywords(clause).iter().any(is_new)
        });
        clauses
    }

    /// Of sentences that tell the memory, the parts that do. A person's other clauses are theirs to keep.
    pub fn narrow(&self, passage: &Memory, sentences: Sentences) -> Sentences {
        let is_own = passage.passage.as_ref().is_some_and(|it| it.is_own()) && !passage.is_abridged();
        if is_own && !sentences.is_empty() {
            sentences.narrow(&passage.text, |it| self.telling_clauses(it))
        } else {
            sentences
        }
    }

    /// The terms of each of its sentences, with how many of them a restatement may lack.
    pub fn statements(&self) -> impl Iterator<Item = (&[Term], usize)> {
        self.statements.iter().map(|statement| (statement.terms.as_slice(), statement.allowed_misses()))
    }

    /// Those of its terms that a text holds.
    pub fn shared_with(&self, text: &str) -> Vec<Term> {
        text::keywords(text).into_iter().filter(|term| is_in(&self.terms, term)).collect()
    }

    /// The share of its terms that a text holds.
    pub fn coverage(&self, text: &str) -> f32 {
        self.shared_with(text).len() as f32 / self.terms.len().max(1) as f32
    }

    /// The share of its Chinese characters that a text holds. Pairs understate that, since many span two words.
    pub fn character_coverage(&self, text: &str) -> f32 {
        let terms = self.statements.iter().flat_map(|statement| &statement.terms);
        let characters: Vec<Term> = terms.filter(|term| !is_in(&self.terms, term)).copied().collect();
        text::overlap(&characters, &text::keywords(text))
    }

    /// Whether it is a fact with numbers, and a text has all of them.
    pub fn has_numbers_in(&self, text: &str) -> bool {
        let own: Vec<&str> = numbers_of(self.fact.as_deref().unwrap_or_default()).collect();
        !own.is_empty() && own.iter().all(|number| numbers_of(text).any(|other| other == *number))
    }

    pub fn is_distinctive(&self, term: &Term) -> bool {
        is_in(&self.distinctive, term)
    }
}

fn without_subject(wording: &str, memory: &Memory) -> String {
    let subjects =
        ["The user's", "The user", "User's", "User", "用户"].into_iter().chain(memory.source.speaker.as_deref());
    let ends_a_word = |rest: &&str| !rest.starts_with(|next: char| next.is_ascii_alphanumeric());
    let rest = subjects.filter_map(|subject| wording.strip_prefix(subject)).find(ends_a_word);
    rest.filter(|_| memory.passage.is_none()).unwrap_or(wording).to_owned()
}

fn sorted(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_unstable();
    terms.dedup();
    terms
}
