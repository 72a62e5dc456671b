//! Follows "forget what I said about X" with no tool call. It only ever soft-deletes, and only a clear match.

use super::{Deletion, load_reach};
use crate::access::Access;
use crate::api::{Result, Role, State, TurnRequest};
use crate::call::Call;
use crate::conversation::{Conversation, ConversationContext, Depth, Forgetting, Forgettings, Seen, read_messages};
use crate::episodes::{self, View};
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::language::{self, Subject, talk};
use crate::model::{Collection, Id, Memory, Namespace, Origin, Provenance};
use crate::reconcile::Edits;
use crate::store::audit::Change;
use crate::text;

/// A subject that has more facts or passages than this is too broad to be sure of.
const MAX_FACTS: usize = 6;
const MAX_PASSAGES: usize = 12;

/// What a subject matches.
#[derive(Default)]
struct Matches {
    facts: Vec<(Doc, Memory)>,
    /// The user's sentences that no fact was drawn from, each with its passage.
    sentences: Vec<(Memory, String)>,
    notes: Vec<(Doc, Memory)>,
}

/// Before a reply. None if the user's own words make no such request.
pub fn on_prompt(
    call: &Call,
    indexes: &mut IndexCache,
    forgettings: &mut Forgettings,
    access: &Access,
    own_words: &str,
) -> Result<Option<Forgetting>> {
    follow(call, indexes, forgettings, access, own_words, |_| true)
}

/// After a reply, for a request whose prompt never came. What the assistant has just stored may be the correction.
pub fn on_turn_end(
    call: &Call,
    indexes: &mut IndexCache,
    forgettings: &mut Forgettings,
    access: &Access,
    request: &TurnRequest,
) -> Result<()> {
    let last = request.messages.iter().rposition(|message| message.role == Role::User);
    let Some(last) = last.map(|last| &request.messages[last..=last]) else { return Ok(()) };
    let Some(message) = read_messages(access, last, call.now, Depth::Start)?.into_iter().next() else { return Ok(()) };
    let context = ConversationContext::of(access).filter(|_| language::subject_to_forget(&message.opening).is_some());
    let Some(context) = context else { return Ok(()) };
    if Conversation::read(call.host, context, call.now)?.value.seen(message.mark, false) != Seen::Never {
        return Ok(());
    }
    let said = message.turn.at;
    let is_earlier = |memory: &Memory| match memory.source.origin {
        Origin::Tool if memory.source.session == access.session => memory.valid_from.plus(episodes::TURN_TIME) < said,
        _ => memory.at <= said,
    };
    follow(call, indexes, forgettings, access, &message.opening, is_earlier).map(drop)
}

fn follow(
    call: &Call,
    indexes: &mut IndexCache,
    forgettings: &mut Forgettings,
    access: &Access,
    own_words: &str,
    admit: impl Fn(&Memory) -> bool,
) -> Result<Option<Forgetting>> {
    let context = ConversationContext::of(access).filter(|_| access.automation.is_none());
    let Some((context, subject)) = context.and_then(|it| Some((it, language::subject_to_forget(own_words)?))) else {
        return Ok(None);
    };
    let mut namespaces = access.collections(None)?;
    namespaces.retain(|namespace| namespace.audience == context.writes_to.audience);
    indexes.load(&namespaces)?;
    // In a group, one forgets only one's own words.
    let speaker = access.speaker().as_deref().map(Row::short_hash);
    let is_own = |row: &Row| !access.is_group() || Some(row.speaker) == speaker;
    let mut matches = find(call, indexes, &namespaces, &subject, is_own, admit)?;
    let request = Forgettings::key(context.id(), own_words);
    if !matches.is_clear(&subject) {
        // A hook may be called again, and then finds nothing left.
        return Ok(Some(forgettings.recent(request, call.now).unwrap_or(Forgetting::Unclear)));
    }
    // A request for one thing reaches a note only through a fact that the note tells, unless nothing else matches.
    if subject.is_whole_subject || (matches.facts.is_empty() && matches.sentences.is_empty()) {
        matches.facts.append(&mut matches.notes);
    }
    let facts = matches.facts.iter().map(|(_, fact)| fact.masked_summary());
    let sentences = matches.sentences.iter().map(|(passage, sentence)| passage.mask(sentence));
    let statements = facts.chain(sentences).collect();
    let files = hide(call, indexes, &namespaces, &access.agent, matches)?;
    let done = Forgetting::Done { statements, files };
    forgettings.note(request, call.now, done.clone());
    indexes.catch_up()?;
    Ok(Some(done))
}

/// `namespaces` are loaded.
fn find(
    call: &Call,
    indexes: &IndexCache,
    namespaces: &[Namespace],
    subject: &Subject,
    is_own: impl Fn(&Row) -> bool,
    admit: impl Fn(&Memory) -> bool,
) -> Result<Matches> {
    let [facts, episodes, notes] = [Collection::Facts, Collection::Episodes, Collection::Notes].map(|collection| {
        indexes.corpus(&namespaces.iter().filter(|it| it.collection == collection).cloned().collect::<Vec<_>>())
    });
    let all = indexes.corpus(namespaces);
    let mut matches = Matches::default();
    let found = holding(&facts, subject, |row| is_own(row) && !row.has(Row::DERIVED), MAX_FACTS)?;
    if found.len() > MAX_FACTS {
        return Ok(matches);
    }
    for (_, fact) in found {
        let doc = all.find(fact.id).filter(|_| admit(&fact) && !fact.is_from_team());
        matches.facts.extend(doc.map(|doc| (doc, fact)));
    }
    let noted = holding(&notes, subject, |_| true, MAX_PASSAGES)?;
    if noted.len() <= MAX_PASSAGES && !subject.terms.iter().all(text::is_everyday) {
        matches.notes.extend(noted.into_iter().filter_map(|(_, note)| Some((all.find(note.id)?, note))));
    }
    let passages = holding(&episodes, subject, |row| is_own(row) && row.is_own_words(), MAX_PASSAGES)?;
    if passages.len() > MAX_PASSAGES || subject.terms.iter().all(text::is_everyday) {
        return Ok(matches);
    }
    let view = View::new(&facts, call.now, episodes::Purpose::RECORD);
    for (_, passage) in passages.into_iter().filter(|(_, passage)| admit(passage)) {
        let is_drawn = |sentence: &str| {
            let is_source = |fact: &Memory| episodes::is_source(&passage, sentence, fact, &episodes::Matcher::of(fact));
            matches.facts.iter().any(|(_, fact)| is_source(fact))
        };
        let visible = view.read(passage.clone())?.passage.text;
        let mut sentences = text::sentences(&visible);
        sentences.retain(|it| subject.is_in(it) && !is_drawn(it) && !talk::speaks_of_forgetting(it));
        let sentences: Vec<_> = sentences.into_iter().map(|it| (passage.clone(), it.to_owned())).collect();
        matches.sentences.extend(sentences);
    }

    Ok(matches)
}

/// The memories that hold all of a subject's terms, and have been neither forgotten nor replaced. It reads at most one
/// more than `limit`.
fn holding(
    corpus: &Corpus,
    subject: &Subject,
    admit: impl Fn(&Row) -> bool,
    limit: usize,
) -> Result<Vec<(Doc, Memory)>> {
    let Some(rarest) = subject.terms.iter().min_by_key(|term| corpus.frequency(**term)) else { return Ok(Vec::new()) };
    let mut docs = Vec::new();
    corpus.postings(*rarest, |doc, _, _| docs.push(doc));
    let is_match = |doc: &Doc| {
        let row = corpus.row(*doc);
        matches!(row.state(), Some(State::Current | State::Archived))
            && admit(row)
            && subject.terms.iter().all(|term| corpus.count(*doc, *term).is_some())
    };
    let docs: Vec<Doc> = docs.into_iter().filter(is_match).take(limit + 1).collect();
    Ok(docs.iter().copied().zip(corpus.memories(&docs)?).collect())
}

impl Matches {
    /// A request for one thing must match one thing, and so must a subject that has only everyday words.
    fn is_clear(&self, subject: &Subject) -> bool {
        let takes_several = subject.is_whole_subject && !subject.terms.iter().all(text::is_everyday);
        let counts = [self.facts.len(), self.sentences.len(), self.notes.len()];
        let count = counts.into_iter().find(|count| *count > 0).unwrap_or(0);
        count == 1 || (count > 1 && takes_several)
    }
}

/// Soft-deletes the matches as one change, which one undo reverts. Names the files that hold their words.
fn hide(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    agent: &str,
    matches: Matches,
) -> Result<Vec<String>> {
    let change = call.new_id();
    let docs: Vec<Doc> = matches.facts.iter().map(|(doc, _)| *doc).collect();
    let mut reach = load_reach(call, indexes, namespaces, &docs)?;
    let own_episodes = namespaces.iter().filter(|namespace| namespace.is_episodes() && !reach.contains(namespace));
    reach.extend(own_episodes.cloned().collect::<Vec<_>>());
    let mut edits = Edits::by(agent).in_one_change(change);
    let mut deletion = Deletion::new(&namespaces[0].audience, namespaces, &reach);
    for (passage, sentence) in &matches.sentences {
        edits.audit(passage, Change::Forgotten, None);
        let statement = as_statement(change, passage, sentence);
        deletion.words.add(change, &statement, call.now);
        deletion.unstored.push(statement);
    }
    deletion.add(call, indexes, &docs, false, &mut edits)?;
    deletion.add_notes(indexes)?;
    let mut transaction = call.transaction();
    super::soft::hide(call, indexes, &mut transaction, &mut edits, &deletion)?;
    Ok(deletion.commit_with(call, transaction, edits, deletion.files())?.unreached)
}

/// A sentence as the fact that capture would have drawn from it, so that its deletion reaches just as far.
fn as_statement(id: Id, passage: &Memory, sentence: &str) -> Memory {
    let source = Provenance { quote: Some(sentence.to_owned()), ..passage.source.clone() };
    Memory::new(id, passage.namespace.clone(), sentence, passage.category, passage.at, source)
}
