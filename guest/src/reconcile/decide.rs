//! The one way in for a new statement, from a tool or from capture: it repeats, extends, replaces or conflicts, or is new.

use super::edits::Edits;
use super::judge::{Judge, RuleJudge};
use super::neighbours::{NEIGHBOURS, neighbours};
use super::versions::supersede;
use super::{conflicts, relate};
use crate::api::{Action, Category, Channel, Result, State, Stored};
use crate::index::{Corpus, Doc, Ranking, Vector};
use crate::language::{self, Relation};
use crate::model::{Id, Memory, ModelVerdict, Origin, Timestamp, Zone};
use crate::store::audit::Change;
use crate::{lifecycle, limits, text};

/// From this share of common terms, or this cosine, two statements that no rule settles are a close call.
const CLOSE_OVERLAP: f32 = 0.6;
pub const CLOSE_COSINE: f32 = 0.9;

pub struct Statement {
    pub memory: Memory,
    pub vector: Option<Vector>,
    /// None unless a model drew it from the conversation.
    pub verdict: Option<ModelVerdict>,
    /// Whether its speaker went on to qualify it, so that its words alone prove nothing.
    pub is_qualified: bool,
}

pub struct Reconciled {
    pub stored: Stored,
    /// The new memory and a neighbour, if a model should look at the two.
    pub close_call: Option<[Memory; 2]>,
}

impl Statement {
    /// Reads from the words their dates, whether they state their own end, and whether they are a standing instruction.
    pub fn new(mut memory: Memory, zone: &Zone) -> Self {
        let is_lasting = matches!(memory.category, Category::Cases | Category::Patterns);
        let expiry = language::expiry(&memory.text, memory.at, zone).filter(|_| !is_lasting);
        let instructs = memory.wordings().any(language::is_standing);
        memory.standing |= memory.category.channel() == Channel::Knowledge && instructs;
        memory.valid_until = memory.valid_until.or(expiry);
        memory.end_checked = memory.valid_until.is_some();
        memory.dates = language::resolve_dates(&memory.text, zone.date(memory.at));
        memory.happens = language::occasions_of(&memory, zone);
        Self { memory, vector: None, verdict: None, is_qualified: false }
    }
}

/// Decides what becomes of a statement, given the memories of its namespace.
pub fn reconcile(corpus: &Corpus, edits: &mut Edits, statement: Statement, now: Timestamp) -> Result<Reconciled> {
    let rules = RuleJudge::new(&statement.memory.text);
    let said = statement.memory.at;
    let in_force = |doc: Doc| corpus.row(doc).state_at(said) == Some(State::Current);
    let near =
        statement.vector.as_ref().map(|vector| corpus.nearest_of_recent(vector, NEIGHBOURS, in_force)).transpose()?;
    let named_by_model = statement.verdict.as_ref().and_then(|verdict| corpus.find(verdict.judgement?.0));
    let known = named_by_model.into_iter().chain(near.iter().flatten().map(|(doc, _)| *doc)).collect();
    let neighbours = neighbours(corpus, edits, &statement.memory, rules.claim.as_ref(), known, in_force)?;
    let related = related(&statement, &rules, &neighbours, now);

    let Statement { mut memory, vector, .. } = statement;
    let Some(action) = settle(corpus, edits, &mut memory, &related, now)? else {
        return repeat(corpus, edits, &memory, related[0].1);
    };
    let doubtful = match action {
        Action::Conflict => related.iter().find(|(relation, _)| *relation != Relation::Repeats).map(|(_, old)| *old),
        Action::Created => close_neighbour(corpus, &memory, &neighbours, near.as_ref()),
        _ => None,
    };
    let close_call = doubtful.map(|old| [old.clone(), memory.clone()]);
    let candidates = relate::introduce(corpus, edits, &mut memory, near)?;
    let stored = Stored { id: memory.id.to_string(), action, candidates };
    edits.add(memory, vector, change_of(action));
    Ok(Reconciled { stored, close_call })
}

/// The neighbours that a statement bears on: the strongest relation first, and of those the latest.
fn related<'a>(
    statement: &Statement,
    rules: &RuleJudge,
    neighbours: &'a [Memory],
    now: Timestamp,
) -> Vec<(Relation, &'a Memory)> {
    let model = statement.verdict.as_ref().map(|verdict| verdict as &dyn Judge);
    let judged = |old: &'a Memory| match relation(&statement.memory, old, rules, model, now) {
        Relation::Distinct => None,
        Relation::Replaces if statement.is_qualified => Some((Relation::Conflicts, old)),
        relation => Some((relation, old)),
    };
    let mut related: Vec<_> = neighbours.iter().filter_map(judged).collect();
    related.sort_by_key(|(relation, old)| std::cmp::Reverse((*relation, old.valid_from)));
    related
}

/// A neighbour that is so like a new memory, in words or by vector, that a model should compare the two.
fn close_neighbour<'a>(
    corpus: &Corpus,
    new: &Memory,
    neighbours: &'a [Memory],
    near: Option<&Ranking>,
) -> Option<&'a Memory> {
    let closest = near.and_then(|near| near.first()).filter(|(_, cosine)| *cosine >= CLOSE_COSINE);
    let closest = closest.map(|(doc, _)| Id(corpus.row(*doc).id));
    let terms = text::terms(&new.text);
    let is_close =
        |old: &&Memory| Some(old.id) == closest || text::overlap(&text::terms(&old.text), &terms) >= CLOSE_OVERLAP;
    neighbours.iter().filter(|old| is_revisable(new, old)).find(is_close)
}

/// How the audit trail records an action.
fn change_of(action: Action) -> Change {
    match action {
        Action::Superseded => Change::Superseded,
        Action::Merged => Change::Merged,
        Action::Conflict => Change::Conflict,
        _ => Change::Created,
    }
}

/// Acts on how a statement stands to others, the strongest relation first. None if it only repeats that one.
fn settle(
    corpus: &Corpus,
    edits: &mut Edits,
    memory: &mut Memory,
    related: &[(Relation, &Memory)],
    now: Timestamp,
) -> Result<Option<Action>> {
    let Some(((strongest, old), others)) = related.split_first() else { return Ok(Some(Action::Created)) };
    let mut rivals: Vec<&Memory> = related.iter().map(|(_, old)| *old).collect();
    match strongest {
        Relation::Repeats => {
            // Whoever says the doubted side of a conflict again makes it the later one.
            let is_doubted = related.iter().any(|(_, rival)| is_doubted_by(old, rival));
            rivals.retain(|rival| is_doubted && rival.id != old.id);
            if rivals.is_empty() {
                return Ok(None);
            }
            replace(corpus, edits, memory, old)?;
        }
        // Two facts that one statement would both replace were kept apart before, so it proves nothing of either.
        Relation::Replaces
            if others.iter().all(|(relation, other)| *relation != Relation::Replaces || is_doubted_by(other, old)) =>
        {
            replace(corpus, edits, memory, old)?;
            for rival in others.iter().map(|(_, other)| other).filter(|other| is_doubted_by(other, old)) {
                conflicts::mark_in_order(edits.change_id(corpus, rival.id)?, memory);
            }
            return Ok(Some(Action::Superseded));
        }
        Relation::Extends => {
            if text::overlap(&text::terms(&old.text), &text::terms(&memory.text)) < 0.7 {
                memory.text = format!("{}\n{}", old.text, memory.text);
                memory.summary = None;
            }
            memory.standing |= old.standing;
            if memory.happens.is_empty() {
                memory.happens.clone_from(&old.happens);
            }
            if memory.situations.is_empty() {
                memory.situations.clone_from(&old.situations);
            }
            return replace(corpus, edits, memory, old).map(|()| Some(Action::Merged));
        }
        _ => {}
    }
    for rival in rivals {
        let stored = edits.change_id(corpus, rival.id)?;
        if is_overtaken(memory, rival, now) {
            conflicts::mark_in_order(memory, stored)
        } else {
            conflicts::mark_in_order(stored, memory)
        }
    }
    Ok(Some(Action::Conflict))
}

/// Whether a memory is the earlier side of an open conflict with another.
fn is_doubted_by(memory: &Memory, other: &Memory) -> bool {
    memory.conflicts.contains(&other.id) && memory.confidence <= lifecycle::DOUBTED
}

/// Whether a turn is processed so late that a stored memory was said after it. One that is dated in the future was
/// stored while the clock was wrong, and arrived first.
fn is_overtaken(new: &Memory, old: &Memory, now: Timestamp) -> bool {
    new.source.origin == Origin::Capture && old.at > new.at && !now.is_behind(old.at)
}

/// Rules only ever append events and cases, and a passing state replaces nothing that lasts.
pub fn is_revisable(new: &Memory, old: &Memory) -> bool {
    [new, old].iter().all(|memory| memory.category.channel() == Channel::Knowledge)
        && (new.valid_until.is_none() || old.valid_until.is_some())
}

/// A model may also correct an event, such as an appointment that was moved.
fn is_correctable(new: &Memory, old: &Memory) -> bool {
    old.category.channel() != Channel::Knowledge || new.valid_until.is_none() || old.valid_until.is_some()
}

/// The model's word counts over the rules', but for a repeat. Either is then held to the safeguards below.
fn relation(new: &Memory, old: &Memory, rules: &dyn Judge, model: Option<&dyn Judge>, now: Timestamp) -> Relation {
    let by_rule = rules.relation(new, old).unwrap_or(Relation::Distinct);
    let by_model = model.and_then(|model| model.relation(new, old)).filter(|_| by_rule != Relation::Repeats);
    let is_anothers_instruction =
        old.standing && new.source.origin == Origin::Tool && new.source.agent != old.source.agent;
    let may_change = if by_model.is_some() { is_correctable(new, old) } else { is_revisable(new, old) };
    match by_model.unwrap_or(by_rule) {
        // The same thing may happen again on another day.
        Relation::Repeats if new.category == Category::Events && (new.at.0 - old.at.0).abs() >= Timestamp::DAY => {
            Relation::Distinct
        }
        // A team's line is no instruction, so the same words from the user need a memory of their own.
        Relation::Repeats if old.is_from_team() && new.standing && new.source.origin == Origin::Capture => {
            Relation::Distinct
        }
        Relation::Repeats => Relation::Repeats,
        _ if is_anothers_instruction => Relation::Distinct,
        _ if !may_change => Relation::Distinct,
        // A merge would carry over only the summary.
        Relation::Extends if old.is_abridged() => Relation::Distinct,
        // It would carry a teammate's words into an instruction.
        Relation::Extends if old.is_from_team() && new.standing => Relation::Distinct,
        // A turn that was processed late must not undo what was said after it.
        Relation::Replaces if is_overtaken(new, old, now) => Relation::Conflicts,
        relation => relation,
    }
}

/// Saying it again supports it. Storing the very same words again changes nothing, unless it brings new labels.
fn repeat(corpus: &Corpus, edits: &mut Edits, new: &Memory, old: &Memory) -> Result<Reconciled> {
    let settled = |id: Id, action| {
        Ok(Reconciled { stored: Stored { id: id.to_string(), action, candidates: Vec::new() }, close_call: None })
    };
    if new.source.origin == Origin::Tool && new.tags.iter().any(|tag| !old.tags.contains(tag)) {
        let mut labelled =
            Memory { text: old.text.clone(), summary: old.summary.clone(), stub: old.stub.clone(), ..new.clone() };
        replace(corpus, edits, &mut labelled, old)?;
        edits.add(labelled, None, Change::Merged);
        return settled(new.id, Action::Merged);
    }
    let is_verbatim = new.source.origin == Origin::Tool && text::canonical(&new.text) == text::canonical(&old.text);
    if is_verbatim && !old.usage.is_wrong() && old.conflicts.is_empty() && (old.secret || !new.secret) {
        return settled(old.id, Action::Skipped);
    }
    let known = edits.change_id(corpus, old.id)?;
    known.usage.support(new.at);
    known.confidence = known.confidence.max(new.confidence);
    known.secret |= new.secret;
    // What an agent wrote down has now been said by the user.
    if new.standing && known.source.quote.is_none() && new.source.quote.is_some() && known.standing {
        known.source.quote.clone_from(&new.source.quote);
    }
    settled(old.id, Action::Supported)
}

fn replace(corpus: &Corpus, edits: &mut Edits, new: &mut Memory, old: &Memory) -> Result<()> {
    for name in old.entities.iter().filter(|name| !text::fold(&old.text).contains(&text::fold(name))).cloned() {
        if !new.entities.contains(&name) && new.entities.len() < limits::ENTITIES {
            new.entities.push(name);
        }
    }
    new.tags.extend(old.tags.iter().filter(|tag| !new.tags.contains(tag)).cloned().collect::<Vec<_>>());
    new.tags.truncate(limits::TAGS);
    new.importance = new.importance.max(old.importance);
    supersede(corpus, edits, old.id, new)
}
