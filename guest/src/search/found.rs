//! A result of a search, and the text in which it is given.

use std::rc::Rc;

use super::weights::{SIGNALS, Signal};
use crate::api::Hit;
use crate::config::Step;
use crate::episodes::{self, Caveat};
use crate::limits::SUMMARY_CHARS;
use crate::model::{Collection, Id, Memory, Zone};
use crate::text::{self, Highlights, Room};

/// What a result's text may take with the passages around it, and the best result's if it is code.
const RESULT_CHARS: usize = 550;
const CODE_CHARS: usize = 2400;
/// What is worth showing of an answer that does not fit whole.
const MIN_ANSWER_CHARS: usize = 120;
/// After so many results, a message gets no second one, so that one long reply does not take every place.
const OPEN_PLACES: usize = 3;
/// How much of a long text is searched for the part that matches, when it has to be masked first.
const MASKED_CHARS: usize = 8000;

/// A fact, a note or a passage that a search returned.
pub struct Found {
    /// A passage has only the text that may be shown.
    pub memory: Memory,
    pub score: f32,
    /// Each signal's stage, name, and part of the score.
    pub(super) parts: Vec<(Step, &'static str, f32)>,
    /// For a fact, the passage that it was drawn from.
    pub source: Option<Memory>,
    /// Passages of the same conversation, the most useful first.
    pub around: Vec<Neighbour>,
    pub caveat: Option<Caveat>,
    /// Its text is a list of topics.
    pub is_overview: bool,
    pub(super) highlights: Rc<Highlights>,
}

pub struct Neighbour {
    pub viewed: episodes::Viewed,
    /// In passages from the result. It is negative for an earlier one.
    pub distance: i32,
    /// It is the assistant's answer to the result, or the user's message that the result answers.
    pub is_counterpart: bool,
    /// One of the two asks what the other answers, or it matches the query too. Only those go into a prompt.
    pub is_needed: bool,
}

/// Words with who said them. Code begins on a line of its own.
pub fn attributed(attribution: &str, caveat: Option<Caveat>, words: &str) -> String {
    let caveat = caveat.map(|caveat| format!(" ({})", caveat.in_words())).unwrap_or_default();
    let space = if words.trim_start().starts_with("```") || words.starts_with("~~~") { '\n' } else { ' ' };
    format!("{attribution}{caveat}:{space}{words}")
}

impl Neighbour {
    /// Such as "After (3fa9…): The assistant said: …".
    pub fn introduce(&self, words: &str) -> String {
        let order = if self.distance < 0 { "Before" } else { "After" };
        let attribution = episodes::attribution(&self.viewed.passage);
        format!("{order} ({}): {}", self.viewed.passage.id, attributed(&attribution, self.viewed.caveat, words))
    }
}

impl Found {
    pub fn new(memory: Memory, score: f32) -> Self {
        Self {
            memory,
            score,
            parts: Vec::new(),
            source: None,
            around: Vec::new(),
            caveat: None,
            is_overview: false,
            highlights: Rc::default(),
        }
    }

    /// The passage that it is, or was drawn from.
    pub fn passage(&self) -> Option<&Memory> {
        if self.memory.passage.is_some() { Some(&self.memory) } else { self.source.as_ref() }
    }

    /// Whether it is a fact that its passage says word for word.
    pub fn is_verbatim(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.text.contains(self.memory.text.trim_end_matches('.')))
    }

    /// What its use and feedback add to its score.
    pub fn learned(&self) -> f32 {
        self.parts.iter().filter(|(step, ..)| *step == Step::Utility).map(|(.., value)| value).sum()
    }

    /// Whether it has its place as the later of two statements, and not by its own match.
    pub fn is_lifted(&self) -> bool {
        self.parts.iter().any(|(_, name, value)| *name == SIGNALS[Signal::Later as usize].0 && *value > 0.0)
    }

    fn is_of_same_message(&self, other: &Self) -> bool {
        let both = self.memory.passage.as_ref().zip(other.memory.passage.as_ref());
        both.is_some_and(|(own, theirs)| own.message == theirs.message) && self.memory.at == other.memory.at
    }

    pub fn attribution(&self) -> String {
        match self.passage() {
            Some(_) if self.is_overview => "The conversation was about".into(),
            passage => passage.map(episodes::attribution).unwrap_or_default(),
        }
    }

    /// The part of a text that matches the query.
    pub fn excerpt(&self, text: &str, room: Room) -> String {
        self.highlights.excerpt(text, room)
    }

    /// What a fact says, or of a long one the part that matches. `mask` is for a prompt.
    pub fn gist(&self, room: Room, mask: bool) -> String {
        let memory = &self.memory;
        let summary = if mask { memory.masked_summary() } else { memory.summary() };
        let whole = if mask { memory.mask(&text::shorten(&memory.text, MASKED_CHARS)) } else { memory.text.clone() };
        let matching = self.excerpt(&whole, room);
        let has_code = matching.contains("```");
        let is_cut_short = memory.text.chars().count() > room.prose;
        let says_more =
            || self.highlights.score(&matching) > self.highlights.score(&text::shorten(&summary, room.prose));
        if has_code || (is_cut_short && says_more()) {
            let matching = if has_code { matching } else { text::one_line(&matching, room.prose) };
            // The headings say whom or what a part is about.
            let (lead, _) = memory.lead_and_body();
            return if matching.starts_with(lead.trim_end()) { matching } else { format!("{lead}{matching}") };
        }
        text::shorten(&summary, room.prose)
    }

    fn full_text(&self) -> String {
        match self.memory.passage {
            Some(_) => attributed(&self.attribution(), self.caveat, &self.memory.text),
            None => self.memory.text.clone(),
        }
    }

    /// What it shows beyond its summary, if anything. The passages in that are added to `shown`.
    fn content(&self, room: Room, shown: &mut Vec<Id>) -> Option<String> {
        let is_new = self.passage().is_some_and(|passage| !shown.contains(&passage.id));
        let Some((said, ids)) = self.in_conversation(room).filter(|_| is_new) else {
            // A summary is one line, which would spoil a block of code.
            return Some(self.gist(room, false)).filter(|gist| gist.contains('\n'));
        };
        shown.extend(ids);
        match &self.source {
            Some(source) if adds_nothing(source, &self.memory) && !said.contains('\n') => None,
            Some(_) if !said.contains(self.memory.text.trim_end_matches('.')) => {
                Some(format!("{}\n{said}", self.memory.summary()))
            }
            _ => Some(said),
        }
    }

    /// Its passage with what fits of those around it, and the ids of all that are shown whole.
    fn in_conversation(&self, room: Room) -> Option<(String, Vec<Id>)> {
        let passage = self.passage()?;
        let words = self.excerpt(&passage.text, room);
        let own = attributed(&self.attribution(), self.caveat, &words);
        let mut left = room.prose.saturating_sub(own.chars().count());
        let mut shown = vec![passage.id];
        let mut lines = vec![(0, own)];
        for neighbour in &self.around {
            let text = &neighbour.viewed.passage.text;
            let room = left.saturating_sub(neighbour.introduce("").chars().count());
            let is_whole = text.chars().count() <= room;
            let is_attached = lines.iter().any(|(distance, _)| (neighbour.distance - distance).abs() == 1);
            if (is_whole && is_attached) || (neighbour.is_counterpart && (is_whole || room >= MIN_ANSWER_CHARS)) {
                let line = neighbour.introduce(&self.excerpt(text, Room::of(room)));
                left = left.saturating_sub(line.chars().count());
                lines.push((neighbour.distance, line));
                shown.extend(is_whole.then_some(neighbour.viewed.passage.id));
            }
        }
        // The result's own words come first, and the others in the order that they were said.
        lines[1..].sort_by_key(|(distance, _)| *distance);
        Some((lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n"), shown))
    }

    /// Its signals are what each stage added to the score.
    fn hit(&self, content: Option<String>, layout: &Layout) -> Hit {
        let memory = &self.memory;
        let stages = self.parts.chunk_by(|left, right| left.0 == right.0);
        let stages = stages.map(|parts| (parts[0].0.name().to_owned(), rounded(parts.iter().map(|part| part.2).sum())));
        let summary = match memory.passage {
            Some(_) => {
                let room = SUMMARY_CHARS
                    .min(layout.max_chars)
                    .saturating_sub(attributed(&self.attribution(), self.caveat, "").len());
                attributed(&self.attribution(), self.caveat, &self.excerpt(&memory.text, Room::of(room)))
            }
            None => self.gist(Room::of(SUMMARY_CHARS.min(layout.max_chars)), false),
        };
        Hit {
            id: memory.id.to_string(),
            external_id: memory.external_reference(),
            summary: text::one_line(&summary, SUMMARY_CHARS.min(layout.max_chars)),
            content: content.map(|content| text::shorten(&content, layout.max_chars)),
            category: memory.category,
            scope: memory.namespace.scope.clone(),
            at: if memory.passage.is_some() { layout.zone.write(memory.at) } else { memory.at.to_string() },
            score: rounded(self.score),
            signals: stages.filter(|(_, sum)| *sum != 0.0).chain(self.collection_signal()).collect(),
        }
    }

    pub(super) fn collection_signal(&self) -> Option<(String, f64)> {
        match self.memory.namespace.collection {
            Collection::Facts => None,
            Collection::Episodes => Some(("episode".to_owned(), 0.0)),
            Collection::Notes => Some(("note".to_owned(), 0.0)),
        }
    }
}

pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

/// How results are given.
pub struct Layout<'a> {
    pub limit: usize,
    pub full_text: bool,
    pub max_chars: usize,
    pub zone: &'a Zone,
}

/// The first results, each with its hit. A passage that has been shown with a better result is none of its own.
pub fn hits<'a>(found: &'a [Found], layout: &Layout) -> Vec<(&'a Found, Hit)> {
    let mut hits: Vec<(&Found, Hit)> = Vec::new();
    let mut shown: Vec<Id> = Vec::new();
    // Facts that a shown passage says word for word. They only take places that are left over.
    let mut repeats = Vec::new();
    for found in found {
        if hits.len() == layout.limit {
            break;
        }
        let is_shown = found.passage().is_some_and(|passage| shown.contains(&passage.id));
        if is_shown && (found.memory.passage.is_some() || found.is_verbatim()) {
            repeats.extend(found.memory.passage.is_none().then_some((hits.len(), found)));
            continue;
        }
        if hits.len() >= OPEN_PLACES && hits.iter().any(|(better, _)| better.is_of_same_message(found)) {
            continue;
        }
        let prose = RESULT_CHARS.min(layout.max_chars);
        let room = Room { prose, code: if hits.is_empty() { CODE_CHARS.min(layout.max_chars) } else { prose } };
        let content = if layout.full_text { Some(found.full_text()) } else { found.content(room, &mut shown) };
        hits.push((found, found.hit(content, layout)));
    }
    for (place, found) in repeats.into_iter().take(layout.limit - hits.len()).rev() {
        hits.insert(place, (found, found.hit(None, layout)));
    }
    hits
}

/// Whether a fact says all that its passage does, down to who said it.
fn adds_nothing(source: &Memory, fact: &Memory) -> bool {
    source.source.speaker.is_none() && text::says_no_more(&source.text, &fact.text)
}
