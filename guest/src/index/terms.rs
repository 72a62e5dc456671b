//! The terms under which the index lists a memory: those of its text, and markers.

use super::Row;
use crate::language::bearing::{Bearing, Facet, Topic};
use crate::language::occasions_anywhere;
use crate::model::{Id, Memory, Occasion};
use crate::text::{self, Kind, Language, Manner, Term, Wording, hash};

/// A term that no text can produce. Its postings serve as a look-up table or as a graph's edges.
#[derive(Debug, Clone, Copy)]
pub enum Marker<'a> {
    Id(Id),
    /// The whole text, whatever its case, spacing and final stop.
    Statement(&'a str),
    /// The same, for a note's text without its headings.
    Body(&'a str),
    /// It is from the Markdown file with this whole path.
    File(&'a str),
    /// It is from any Markdown file.
    Placed,
    Tag(&'a str),
    Entity(&'a str),
    /// One word of the speaker's name.
    Speaker(&'a str),
    /// By [`Row::conversation`].
    Conversation(u32),
    /// A standing instruction, by its author in a group, and otherwise by "".
    Standing(&'a str),
    /// It was derived from this memory.
    Member(Id),
    /// By [`Passage::message`].
    Message(Id),
    /// It is also indexed under the stems of this language.
    Language(Language),
    /// It may be a line of the profile.
    Facet(Facet),
    /// It tells a preference.
    Preference,
    /// It tells a preference on this topic. The term's count is the topic's probability, in [`Marker::TOPIC_STEPS`].
    Topic(Topic),
    /// It happens at a time in this bucket. See [`Occasion::buckets`].
    Happens(&'a str),
}

impl Marker<'_> {
    pub const TOPIC_STEPS: f32 = 8.0;

    pub fn term(self) -> Term {
        let (kind, value) = match self {
            Self::Id(id) => ("id", id.to_string()),
            Self::Statement(statement) => ("statement", text::canonical(statement)),
            Self::Body(body) => ("body", text::canonical(body)),
            Self::File(file) => ("file", file.to_owned()),
            Self::Placed => ("placed", String::new()),
            Self::Tag(tag) => ("tag", text::fold(tag)),
            Self::Entity(name) => ("entity", text::entity_key(name)),
            Self::Speaker(name) => ("speaker", text::fold(name)),
            Self::Conversation(hash) => ("conversation", hash.to_string()),
            Self::Standing(author) => ("standing", author.to_owned()),
            Self::Member(id) => ("member", id.to_string()),
            Self::Message(id) => ("message", id.to_string()),
            Self::Language(language) => ("language", language.code().to_owned()),
            Self::Facet(facet) => ("facet", facet.name().to_owned()),
            Self::Preference => ("preference", String::new()),
            Self::Topic(topic) => ("topic", topic.0.to_string()),
            Self::Happens(bucket) => ("happens", bucket.to_owned()),
        };
        Term(hash(&[kind, &value]))
    }
}

/// A new memory's row, and every term under which it is found, with repeats.
pub(super) fn analyze(memory: &Memory) -> (Row, Vec<Term>) {
    let tokens = text::tokens(&memory.searchable());
    let found = text::entities(&memory.text);
    let length = tokens.iter().filter(|token| token.kind != Kind::Weak).count();
    let speaker = Wording::new(memory.source.speaker.as_deref().unwrap_or_default());
    let names_another = found.iter().any(|name| !speaker.has(&text::fold(name)));
    let row = Row::new(memory, length, Manner::of(&memory.text, names_another));
    let mut terms: Vec<Term> = tokens.iter().flat_map(|token| token.family.into_iter().chain([token.term])).collect();
    let labels = memory.tags.iter().chain(&memory.entities).chain(&memory.situations).chain(&memory.source.speaker);
    let label_terms: Vec<_> =
        labels.flat_map(|label| text::terms(label)).filter(|term| !terms.contains(term)).collect();
    terms.extend(label_terms);
    let language = Language::of(&memory.text);
    terms.extend(language.iter().flat_map(|language| language.stems(&memory.text)).map(|(_, stem)| stem));
    let markers = [Marker::Id(memory.id), Marker::Statement(&memory.text)]
        .into_iter()
        .chain(row.has(Row::NOTE).then(|| Marker::Body(memory.lead_and_body().1)))
        .chain(memory.place.iter().flat_map(|place| [Marker::File(&place.file), Marker::Placed]))
        .chain(memory.tags.iter().map(|tag| Marker::Tag(tag)))
        .chain(memory.entities.iter().chain(&found).map(|name| Marker::Entity(name)))
        .chain(speaker.words().map(Marker::Speaker))
        .chain(language.map(Marker::Language))
        .chain(memory.passage.iter().map(|passage| Marker::Message(passage.message)))
        .chain(memory.members.iter().map(|member| Marker::Member(*member)))
        .chain(memory.standing.then(|| Marker::Standing(memory.source.speaker.as_deref().unwrap_or_default())))
        .chain((row.conversation != 0).then_some(Marker::Conversation(row.conversation)));
    terms.extend(markers.map(Marker::term));
    // The profile, the preferences and the agenda say that "I" is the user.
    let may_be_the_assistant =
        row.manner.has(Manner::FIRST_PERSON) && memory.place.as_ref().is_some_and(|place| place.is_assistants());
    if !row.is_transcript() && !row.has(Row::NOTE) && !may_be_the_assistant {
        terms.extend(bearing_markers(memory));
    }
    (row, terms)
}

/// The markers by which the profile, the preferences and the agenda find a memory.
fn bearing_markers(memory: &Memory) -> Vec<Term> {
    let Bearing { facet, preferences } = Bearing::of(memory);
    let mut terms: Vec<Term> = facet.iter().map(|facet| Marker::Facet(*facet).term()).collect();
    terms.extend((!preferences.is_empty()).then(|| Marker::Preference.term()));
    let mut topics: Vec<(Topic, f32)> = preferences.into_iter().flat_map(|preference| preference.topics.0).collect();
    topics.sort_by(|left, right| left.0.0.cmp(&right.0.0).then(right.1.total_cmp(&left.1)));
    topics.dedup_by_key(|(topic, _)| *topic);
    for (topic, probability) in topics {
        let count = (probability * Marker::TOPIC_STEPS).ceil() as usize;
        terms.extend(std::iter::repeat_n(Marker::Topic(topic).term(), count));
    }
    let occasions = occasions_anywhere(memory);
    terms.extend(occasions.iter().flat_map(Occasion::buckets).map(|bucket| Marker::Happens(&bucket).term()));
    terms
}
