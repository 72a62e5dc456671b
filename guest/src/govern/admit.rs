//! The one way in for a new statement, from the tool or from capture.

use super::audit::Change;
use super::claim::{Claim, Relation};
use super::{Edits, guess_category, judge, lifespan, relate, supersede};
use crate::access::Access;
use crate::api::{Action, Category, Channel, Purpose, Result, State, StoreRequest, Stored};
use crate::index::{Corpus, Doc, Marker, Vector};
use crate::model::{Id, Memory, Moment, Origin, Provenance, Zone};
use crate::store::Transaction;
use crate::{Engine, limits, recall, text};

/// How many memories a statement is compared with, by keyword and again by vector.
const NEIGHBOURS: usize = 12;
/// From this share of common terms, or this cosine, two statements that no rule settles are a close call.
const CLOSE_OVERLAP: f32 = 0.6;
pub(super) const CLOSE_COSINE: f32 = 0.9;

pub struct Statement {
    pub memory: Memory,
    pub vector: Option<Vector>,
    /// How a model thinks it stands to a memory that the model was shown.
    pub advice: Option<(Id, Advice)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Advice {
    Same,
    Refines,
    Replaces,
    Contradicts,
}

pub struct Admitted {
    pub stored: Stored,
    /// The new memory and a neighbour, if a model should look at the two.
    pub close_call: Option<[Memory; 2]>,
}

impl Advice {
    pub fn from_name(name: &str) -> Option<Self> {
        let names = [
            ("same", Self::Same),
            ("refines", Self::Refines),
            ("replaces", Self::Replaces),
            ("contradicts", Self::Contradicts),
        ];
        names.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|(_, advice)| advice)
    }

    /// A model may be careless with detail, so it cannot make a statement a repeat that says anything new.
    fn relation(self, new: &Memory, old: &Memory) -> Relation {
        let agrees =
            Claim::new(&new.text).zip(Claim::new(&old.text)).is_some_and(|(new, old)| new.agrees_in_detail(&old));
        let old_words = text::fold(&old.text);
        let names_nothing_new =
            text::entities(&new.text).iter().chain(&new.entities).all(|name| old_words.contains(&text::fold(name)));
        let is_covered = new.text.is_ascii() || text::overlap(&text::terms(&new.text), &text::terms(&old.text)) >= 0.9;
        match self {
            Self::Same if agrees && names_nothing_new && is_covered => Relation::Repeats,
            Self::Same => Relation::Distinct,
            Self::Refines => Relation::Extends,
            Self::Replaces => Relation::Replaces,
            Self::Contradicts => Relation::Conflicts,
        }
    }
}

impl Statement {
    /// Reads from the words whether it passes, and whether it is a standing instruction.
    pub fn new(mut memory: Memory, zone: &Zone) -> Self {
        let wordings = || [Some(&memory.text), memory.source.quote.as_ref()].into_iter().flatten();
        let is_lasting = matches!(memory.category, Category::Cases | Category::Patterns);
        let expiry = wordings().filter(|_| !is_lasting).find_map(|wording| lifespan::expiry(wording, memory.at, zone));
        let is_order =
            memory.category.channel() == Channel::Knowledge && wordings().any(|wording| lifespan::is_standing(wording));
        memory.valid_until = memory.valid_until.or(expiry);
        memory.standing |= is_order;
        Self { memory, vector: None, advice: None }
    }
}

pub fn store(engine: &mut Engine, access: &Access, request: &StoreRequest) -> Result<Stored> {
    let words = limits::text("text", &request.text, limits::TEXT_CHARS)?;
    let place = access.writable(request.scope.as_deref())?;
    let category = request.category.unwrap_or_else(|| guess_category(words));
    let (agent, session) = (access.agent.clone(), access.session.clone());
    let source = Provenance { origin: Origin::Tool, agent, session, speaker: access.speaker(), quote: None };
    let memory = Memory {
        importance: limits::fraction("importance", request.importance.unwrap_or(Memory::DEFAULT_IMPORTANCE))?,
        tags: limits::names("tags", &request.tags, limits::TAGS)?,
        entities: limits::names("entities", &request.entities, limits::ENTITIES)?,
        ..Memory::new(engine.new_id(), place.clone(), words, category, engine.now, source)
    };
    let places = [place];
    engine.load(&places)?;
    let vector = engine.embed_one(words, Purpose::Passage)?.ready();
    let (mut edits, mut transaction) = (Edits::by(&access.agent), Transaction::new(engine));
    let statement = Statement { vector, ..Statement::new(memory, &access.zone) };
    let admitted = admit(&engine.corpus(&places), &mut edits, statement)?;
    if let Some(pair) = &admitted.close_call {
        judge::enqueue(engine, &mut transaction, pair);
    }
    edits.write(engine, &mut transaction)?;
    transaction.commit()?;
    Ok(admitted.stored)
}

/// Decides what becomes of a statement, given the memories of its place.
pub fn admit(corpus: &Corpus, edits: &mut Edits, statement: Statement) -> Result<Admitted> {
    let Statement { mut memory, vector, advice } = statement;
    let claim = Claim::new(&memory.text);
    let in_force = |doc: Doc| corpus.row(doc).state_at(memory.at) == Some(State::Current);
    let near = vector.as_ref().map(|vector| corpus.nearest_of_recent(vector, NEIGHBOURS, in_force)).transpose()?;
    let closest = near.iter().flatten().next().filter(|(_, cosine)| *cosine >= CLOSE_COSINE);
    let nearest = closest.map(|(doc, _)| Id(corpus.row(*doc).id));
    let known =
        advice.and_then(|(id, _)| corpus.find(id)).into_iter().chain(near.iter().flatten().map(|(doc, _)| *doc));
    let neighbours = neighbours(corpus, edits, &memory, claim.as_ref(), known.collect(), in_force)?;
    let mut related: Vec<_> =
        neighbours.iter().map(|old| (relation(&memory, claim.as_ref(), old, advice), old)).collect();
    related.retain(|(relation, _)| *relation != Relation::Distinct);
    related.sort_by_key(|(relation, old)| std::cmp::Reverse((*relation, old.valid_from)));
    // "I moved to floor 5" cannot replace both the desk's floor and the gym's.
    let rivals = related.iter().filter(|(relation, _)| *relation == Relation::Replaces).count();
    let action = match related.first().copied() {
        Some((Relation::Repeats, old)) => return repeat(corpus, edits, &memory, old),
        Some((Relation::Replaces, old)) if rivals == 1 || same_subject(&related) => {
            replace(corpus, edits, &mut memory, old)?;
            for (_, other) in related.iter().skip(1).filter(|(relation, _)| *relation == Relation::Replaces) {
                edits.change_id(corpus, other.id)?.valid_until = Some(memory.valid_from);
            }
            Action::Superseded
        }
        Some((Relation::Extends, old)) => {
            if text::overlap(&text::terms(&old.text), &text::terms(&memory.text)) < 0.7 {
                (memory.text, memory.summary) = (format!("{}\n{}", old.text, memory.text), None);
            }
            replace(corpus, edits, &mut memory, old)?;
            Action::Merged
        }
        Some(_) => {
            for (_, old) in &related {
                judge::mark_conflict(edits.change_id(corpus, old.id)?, &mut memory);
            }
            Action::Conflict
        }
        None => Action::Created,
    };
    let terms = text::terms(&memory.text);
    let is_close =
        |old: &&Memory| Some(old.id) == nearest || text::overlap(&text::terms(&old.text), &terms) >= CLOSE_OVERLAP;
    let doubtful = match action {
        Action::Conflict => related.first().map(|(_, old)| *old),
        Action::Created => neighbours.iter().filter(|old| is_revisable(&memory, old)).find(is_close),
        _ => None,
    };
    let close_call = doubtful.map(|old| [old.clone(), memory.clone()]);
    let candidates = relate::introduce(corpus, edits, &mut memory, near)?;
    let stored = Stored { id: memory.id.to_string(), action, candidates };
    let change = match action {
        Action::Superseded => Change::Superseded,
        Action::Merged => Change::Merged,
        Action::Conflict => Change::Conflict,
        _ => Change::Created,
    };
    edits.add(memory, vector, change);
    Ok(Admitted { stored, close_call })
}

/// The speaker's memories in force that a statement may bear on: some that are known, and those with its words.
fn neighbours(
    corpus: &Corpus,
    edits: &Edits,
    memory: &Memory,
    claim: Option<&Claim>,
    mut docs: Vec<Doc>,
    in_force: impl Fn(Doc) -> bool + Copy,
) -> Result<Vec<Memory>> {
    docs.extend(corpus.marked(Marker::Statement(&memory.text)).filter(|doc| in_force(*doc)).take(NEIGHBOURS));
    for wording in claim.into_iter().flat_map(|claim| [memory.text.clone(), claim.earlier_wordings()]) {
        docs.extend(
            recall::by_keyword(corpus, &text::terms(&wording), NEIGHBOURS, in_force).into_iter().map(|(doc, _)| doc),
        );
    }
    docs.sort_unstable();
    docs.dedup();
    let mut neighbours = edits.view(corpus, &docs)?;
    neighbours.retain(|old| {
        old.state_at(memory.at) == State::Current
            && old.source.speaker == memory.source.speaker
            && old.members.is_empty()
    });
    Ok(neighbours)
}

/// Events and cases are only ever appended, and a passing state replaces nothing that lasts.
pub(super) fn is_revisable(new: &Memory, old: &Memory) -> bool {
    [new, old].iter().all(|memory| memory.category.channel() == Channel::Knowledge)
        && (new.valid_until.is_none() || old.valid_until.is_some())
}

fn relation(new: &Memory, claim: Option<&Claim>, old: &Memory, advice: Option<(Id, Advice)>) -> Relation {
    let by_rule = match claim.zip(Claim::new(&old.text)) {
        _ if text::canonical(&new.text) == text::canonical(&old.text) => Relation::Repeats,
        Some((claim, old)) => claim.relation_to(&old),
        None => Relation::Distinct,
    };
    let advised = advice.filter(|(id, _)| *id == old.id).map(|(_, advice)| advice.relation(new, old));
    match advised.filter(|_| by_rule <= Relation::Conflicts).map_or(by_rule, |advised| advised.max(by_rule)) {
        // The same thing may happen again on another day.
        Relation::Repeats if new.category == Category::Events && (new.at.0 - old.at.0).abs() >= Moment::DAY => {
            Relation::Distinct
        }
        Relation::Repeats => Relation::Repeats,
        _ if !is_revisable(new, old) => Relation::Distinct,
        // A merge would carry over only the summary.
        Relation::Extends if old.is_abridged() => Relation::Distinct,
        // A turn that was processed late must not undo what was said after it.
        Relation::Replaces if old.at > new.at => Relation::Conflicts,
        relation => relation,
    }
}

fn same_subject(related: &[(Relation, &Memory)]) -> bool {
    let subject = |memory: &Memory| Claim::new(&memory.text).and_then(|claim| claim.subject());
    related
        .iter()
        .filter(|(relation, _)| *relation == Relation::Replaces)
        .all(|(_, old)| subject(old) == subject(related[0].1))
}

/// Saying it again supports it. Storing the very same words again changes nothing, unless it brings new labels.
fn repeat(corpus: &Corpus, edits: &mut Edits, new: &Memory, old: &Memory) -> Result<Admitted> {
    let settled = |id: Id, action| {
        Ok(Admitted { stored: Stored { id: id.to_string(), action, candidates: Vec::new() }, close_call: None })
    };
    if new.source.origin == Origin::Tool && new.tags.iter().any(|tag| !old.tags.contains(tag)) {
        let mut labelled =
            Memory { text: old.text.clone(), summary: old.summary.clone(), stub: old.stub.clone(), ..new.clone() };
        replace(corpus, edits, &mut labelled, old)?;
        edits.add(labelled, None, Change::Merged);
        return settled(new.id, Action::Merged);
    }
    let is_verbatim = new.source.origin == Origin::Tool && text::canonical(&new.text) == text::canonical(&old.text);
    if is_verbatim && !old.usage.is_wrong() && old.conflicts.is_empty() {
        return settled(old.id, Action::Skipped);
    }
    let known = edits.change_id(corpus, old.id)?;
    known.usage.support(new.at);
    known.confidence = known.confidence.max(new.confidence);
    settled(old.id, Action::Supported)
}

fn replace(corpus: &Corpus, edits: &mut Edits, new: &mut Memory, old: &Memory) -> Result<()> {
    let subject = |memory: &Memory| Claim::new(&memory.text).and_then(|claim| claim.subject());
    // "I moved to floor 5" must still be found by the desk that it is about.
    let lost_subject = subject(old).filter(|subject| subject != "i" && !text::fold(&new.text).contains(subject));
    let carried = old.entities.iter().filter(|name| !text::fold(&old.text).contains(&text::fold(name))).cloned();
    for name in lost_subject.into_iter().chain(carried) {
        if !new.entities.contains(&name) && new.entities.len() < limits::ENTITIES {
            new.entities.push(name);
        }
    }
    new.tags.extend(old.tags.iter().filter(|tag| !new.tags.contains(tag)).cloned().collect::<Vec<_>>());
    new.tags.truncate(limits::TAGS);
    new.importance = new.importance.max(old.importance);
    supersede(corpus, edits, old.id, new)
}
