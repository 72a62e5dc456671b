//! Backfill: keeps the messages of earlier conversations as episodes, under the rules that the hooks follow.

use super::import::SAMPLE_CHARS;
use crate::access::Access;
use crate::api::{Fault, Message, MessagesImported, PastMessages, Result};
use crate::call::Call;
use crate::capture::episodes::hide_since;
use crate::conversation::{Activity, ConversationContext, Delivered, Depth, Pauses, for_capture, read_messages};
use crate::deletion::{ErasedAt, ErasedWords, Fingerprints};
use crate::episodes::{Recorded, Recorder, message_id};
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Id, Origin, Timestamp, Turn};
use crate::queue::{self, Task};
use crate::store::{self, Transaction, keys};
use crate::{language, text};
use mymem_messages as messages;

const MAX_MESSAGES: usize = 200;
const MAX_CHARS: usize = 2_000_000;
/// Two records of one message agree on its time this closely.
const SAME_TIME: i64 = 2 * Timestamp::MINUTE;
/// A file of notes may only tell the day, in an unknown zone.
const SAME_DAY: i64 = 36 * Timestamp::HOUR;
/// People repeat short messages from day to day. It takes this much in common to be the same conversation.
const SAME_CONVERSATION_CHARS: usize = 80;

pub fn import_messages(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    request: &PastMessages,
) -> Result<MessagesImported> {
    let context = check(call, access, request)?;
    let namespaces = [context.writes_to.episodes()];
    indexes.load(&namespaces)?;
    let mut transaction = call.transaction();
    let mut activity = Activity::read(call.host, &context.private)?;
    let delivered = read_messages(access, &request.messages, call.now, Depth::Whole)?;
    let is_private = |message: &Message| language::without_private(&message.text).len() < message.text.len();
    let delivered_count = delivered.len();
    let (messages, taken_back) = admit(call, &context, &mut activity.value, delivered)?;
    for (said, speaker) in taken_back {
        hide_since(call, indexes, &mut transaction, &context, said, speaker.as_deref())?;
        queue::enqueue_imported(call, &mut transaction, &context, vec![Task::Retract { said, speaker }]);
    }

    let corpus = indexes.corpus(&namespaces);
    let ids: Vec<Id> = messages.iter().map(message_id).collect();
    let stored = find_stored(&corpus, &context, &messages, &ids);
    let mut page = Page {
        recorder: Recorder::new(call, &context, Origin::Import),
        context: &context,
        transaction,
        counts: MessagesImported { imported: 0, existing: 0, skipped: 0, chat_calls: 0 },
        unread: Vec::new(),
        extracts: request.extract == Some(true),
        is_dry_run: request.dry_run == Some(true),
    };
    page.recorder.unread = !page.extracts;
    let mut erased_words = ErasedWords::default();
    let erased_words = erased_words.of(call.host, &context.private.audience)?;
    // A title sums up all that was said, so it is left out if any of that may not be kept.
    let is_whole = messages.len() == delivered_count && !request.messages.iter().any(is_private);
    let is_clear = |title: &String| {
        is_whole && messages.first().is_some_and(|it| erased_words.since(it.at).scrub_mentions(title) == *title)
    };
    page.recorder.title = request.title.clone().filter(|title| stored.iter().all(Option::is_none) && is_clear(title));
    page.add(call, &corpus, erased_words, &messages, &ids, &stored)?;
    let Page { mut transaction, mut counts, unread, extracts, .. } = page;
    let readmitted = readmit(&corpus, &mut transaction, &stored)?.min(counts.existing);
    counts.existing -= readmitted;
    counts.imported += readmitted;
    counts.skipped = (request.messages.len() as u32).saturating_sub(counts.imported + counts.existing);
    let batches = queue::chunks(&unread);
    counts.chat_calls = batches.len() as u32;
    if extracts {
        let tasks = batches.into_iter().map(|turns| Task::Capture { turns }).collect();
        queue::enqueue_imported(call, &mut transaction, &context, tasks);
    }
    // A run that finds nothing new writes nothing, unless the next page has to know how this one ended.
    if request.dry_run != Some(true) && (!transaction.is_empty() || activity.value.last_imported.hides_next()) {
        transaction.save(&activity);
        let import = match &request.importer {
            Some(importer) => call.import(&importer.agent, Some(&importer.session)),
            None => call.import(&access.agent, access.session.as_deref()),
        };
        import.record(call.host, &mut transaction)?;
        transaction.commit()?;
    }
    Ok(counts)
}

/// Brings back the messages whose import was undone, with their title, and counts them.
fn readmit(corpus: &Corpus, transaction: &mut Transaction, stored: &[Option<Doc>]) -> Result<u32> {
    let mut count = 0;
    for first in stored.iter().flatten().filter(|doc| !corpus.row(**doc).is_current()) {
        let title = corpus.previous(*first).filter(|doc| corpus.row(*doc).has(Row::TITLE));
        let next_part = |doc: &Doc| corpus.next(*doc).filter(|next| corpus.row(*next).has(Row::CONTINUES));
        let docs: Vec<Doc> = title.into_iter().chain(std::iter::successors(Some(*first), next_part)).collect();
        for (doc, passage) in docs.iter().zip(corpus.memories(&docs)?).filter(|(_, passage)| passage.withdrawn) {
            transaction.readmit(doc.slot, passage)?;
            count += u32::from(doc == first);
        }
    }
    Ok(count)
}

fn check(call: &Call, access: &Access, request: &PastMessages) -> Result<ConversationContext> {
    if !call.config.episodes {
        return Err(Fault::Denied("conversations are not kept while episodes.enabled is false".into()));
    }
    let chars = || request.messages.iter().map(|message| message.text.chars().count()).sum::<usize>();
    if request.messages.len() > MAX_MESSAGES || chars() > MAX_CHARS {
        return Err(Fault::Invalid(format!(
            "one call imports at most {MAX_MESSAGES} messages and {MAX_CHARS} characters"
        )));
    }
    if let Some(undated) = request.messages.iter().position(|message| message.at.is_none()) {
        return Err(Fault::Invalid(format!("message {} has no at; an earlier message needs its time", undated + 1)));
    }
    access.writable(None)?;
    let automated = || Fault::Denied("only conversations that a person started are kept".into());
    ConversationContext::of(access).filter(|_| access.automation.is_none()).ok_or_else(automated)
}

/// A message's time and speaker.
type Said = (Timestamp, Option<String>);

/// The messages that are neither off the record nor from a pause, and those of earlier pages that these take back.
fn admit(
    call: &Call,
    context: &ConversationContext,
    activity: &mut Activity,
    delivered: Vec<Delivered>,
) -> Result<(Vec<Turn>, Vec<Said>)> {
    let pauses = Pauses::read(call.host, &context.private.audience)?.value;
    let start = delivered.first().map_or(call.now, |first| first.turn.at);
    let mut admitted: Vec<Turn> = Vec::new();
    let mut taken_back = Vec::new();
    let mut hides_reply = false;
    for mut message in delivered {
        if message.turn.by_user {
            let said = activity.last_imported.follow(context.id(), &mut message, &admitted);
            taken_back.extend(said.filter(|said| *said < start).map(|said| (said, message.turn.speaker.clone())));
            hides_reply = message.off_record.is_some() || pauses.cover(message.turn.at);
        } else {
            activity.last_imported.note_reply(&message);
        }
        if !hides_reply {
            admitted.push(message.whole);
        }
    }
    Ok((admitted, taken_back))
}

/// For each message, a passage of it that the store already has.
fn find_stored(corpus: &Corpus, context: &ConversationContext, messages: &[Turn], ids: &[Id]) -> Vec<Option<Doc>> {
    let conversation = Row::short_hash(context.session.as_deref().unwrap_or_default());
    let distance = |doc: &Doc, message: &Turn| (corpus.row(*doc).at - message.at.0).abs();
    let nearest = |message: &Turn, id: Id| {
        let speaker = message.speaker.as_deref().map_or(0, Row::short_hash);
        let same_words = corpus.marked(Marker::Message(id));
        // A file of notes names no speakers.
        let by_speaker = same_words.filter(|doc| speaker == 0 || [0, speaker].contains(&corpus.row(*doc).speaker));
        by_speaker.min_by_key(|doc| (distance(doc, message), *doc)).filter(|doc| distance(doc, message) <= SAME_DAY)
    };
    // The hooks may have known that a message was forwarded, where its stored form does not say so.
    let from_hooks = |message: &Turn| {
        let mut found = None;
        corpus.each_within(
            message.at.0..=message.at.0,
            |_| true,
            |doc, row| {
                let is_same = row.conversation == conversation && row.has(Row::BROUGHT_IN) && !row.has(Row::IMPORTED);
                found = found.or((is_same && message.by_user).then_some(doc));
            },
        );
        found
    };
    let near: Vec<Option<Doc>> =
        messages.iter().zip(ids).map(|(message, id)| nearest(message, *id).or_else(|| from_hooks(message))).collect();
    let is_elsewhere = |doc: &Doc| corpus.row(*doc).conversation != conversation;
    let matched = messages.iter().zip(&near).filter(|(_, doc)| doc.as_ref().is_some_and(is_elsewhere));
    let is_a_copy = matched.map(|(message, _)| message.chars()).sum::<usize>() >= SAME_CONVERSATION_CHARS;
    let is_same = |doc: &Doc, message: &Turn| distance(doc, message) <= SAME_TIME || (is_a_copy && is_elsewhere(doc));
    messages.iter().zip(near).map(|(message, doc)| doc.filter(|doc| is_same(doc, message))).collect()
}

/// One call's messages on their way into the store.
struct Page<'a> {
    recorder: Recorder<'a>,
    context: &'a ConversationContext,
    transaction: Transaction,
    counts: MessagesImported,
    /// The turns that no facts have been drawn from.
    unread: Vec<Turn>,
    extracts: bool,
    is_dry_run: bool,
}

impl Page<'_> {
    fn add(
        &mut self,
        call: &Call,
        corpus: &Corpus,
        erased_words: &Fingerprints,
        messages: &[Turn],
        ids: &[Id],
        stored: &[Option<Doc>],
    ) -> Result<()> {
        let context = self.context;
        let audience = &context.private.audience;
        let erased = call.host.get(&ids.iter().map(|id| keys::erased(audience, *id)).collect::<Vec<_>>())?;
        let mut told = Fingerprints::default();
        let mut is_unread = false;
        for (((message, id), stored), erased) in messages.iter().zip(ids).zip(stored).zip(erased) {
            let rest = erased_words.scrub_message(message, message.at, &mut told);
            let erased_at = erased.and_then(|entry| store::decode_or_warn::<ErasedAt>(call.host, &entry));
            let needs_reading = match stored {
                Some(doc) => {
                    self.counts.existing += 1;
                    self.take_unread(corpus, *doc)?
                }
                None if erased_at.is_some_and(|erased_at| erased_at >= message.at) => false,
                None => {
                    let recorded = self.recorder.record_as(&mut self.transaction, &rest, *id)?;
                    if self.is_dry_run
                        && message.by_user
                        && self.counts.imported == 0
                        && matches!(recorded, Recorded::From(_))
                    {
                        call.notify(messages::would_keep(
                            text::one_line(&rest.text, SAMPLE_CHARS),
                            context.zone.write(rest.at),
                            "current",
                        ));
                    }
                    self.counts.imported += u32::from(matches!(recorded, Recorded::From(_)));
                    matches!(recorded, Recorded::From(_))
                }
            };
            if message.by_user {
                is_unread = needs_reading;
            }
            self.unread.extend(is_unread.then(|| for_capture(&rest)));
        }
        Ok(())
    }

    /// Whether a stored passage has yet to be read for facts. If it is now, that is noted.
    fn take_unread(&mut self, corpus: &Corpus, doc: Doc) -> Result<bool> {
        if !corpus.row(doc).has(Row::IMPORTED) || corpus.row(doc).has(Row::BY_ASSISTANT | Row::HAS_HIDDEN) {
            return Ok(false);
        }
        let mut memory = corpus.memory(doc)?;
        let is_current = memory.forgotten_at.is_none();
        let Some(passage) = memory.passage.as_mut().filter(|it| it.unread && is_current) else { return Ok(false) };
        if self.extracts {
            passage.unread = false;
            self.transaction.replace(doc.slot, &memory)?;
        }
        Ok(true)
    }
}
