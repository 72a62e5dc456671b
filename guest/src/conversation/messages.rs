//! A message, cleaned, checked to be the caller's, and split by whose words it holds.

use crate::access::Access;
use crate::api::{Message, Result, Role};
use crate::language::{self, OffRecord, statements};
use crate::model::{Id, Timestamp, Turn};
use crate::text::{self, Redactor, Term, hash};

/// The assistant's words and brought-in text are never a source of facts, so their start is enough for capture.
const CONTEXT_CHARS: usize = 1500;
/// How much of each is kept as episodes.
const EPISODE_CHARS: usize = 32_000;
/// How much of a message is read: of the owner's in private, and of anyone else's.
const OWNER_CHARS: usize = 128_000;
const GUEST_CHARS: usize = 32_000;
/// A secret is recognised whole, so this much more is redacted before a text is cut.
const REDACTION_MARGIN: usize = 200;
/// How much of a message's end is read for a request, and of a reply's end for an offer.
const REQUEST_BYTES: usize = 200;
const OFFER_BYTES: usize = 600;

/// A turn as a hook delivered it. One that is off the record has no text.
pub struct Delivered {
    pub turn: Turn,
    /// The same turn with all of the reply or the brought-in text, if that was read.
    pub whole: Turn,
    /// The high half tells deliveries apart. The low half is of the words alone, since a reset may deliver a turn
    /// again without the id or time that it first had.
    pub mark: Id,
    pub is_dated: bool,
    pub off_record: Option<OffRecord>,
    /// What the request is about.
    topic: Vec<Term>,
    /// The start of the user's own words, even if they are off the record. It is read for a request to forget a subject.
    pub opening: String,
    /// Whether it is a reply that offers to save something, which the next message may turn down.
    pub offers_to_save: bool,
    /// Whether it is a reply that asks for a password or the like, which the next message may give with no label.
    pub asks_for_secret: bool,
    pub secrets: usize,
    /// Whether the user's message went on past the limit.
    pub is_cut: bool,
}

impl Delivered {
    pub fn hide(&mut self) {
        self.turn = self.turn.part("");
        self.whole = self.turn.clone();
        self.off_record.get_or_insert(OffRecord::This);
    }

    /// Where a request is followed by something else, that part becomes a message of its own.
    fn split_off_sequel(&mut self) -> Option<Self> {
        if !self.turn.by_user || !self.turn.brought_in.is_empty() {
            return None;
        }
        let (request, rest) = language::split_after_request(&self.turn.text)?;
        let mark = mark(hash(&[&self.mark.to_string()]), hash(&[rest]));
        let off_record = language::off_record(rest).map(|_| OffRecord::This);
        let sequel = Self {
            turn: self.turn.part(rest),
            whole: self.turn.part(rest),
            mark,
            off_record,
            topic: Vec::new(),
            opening: String::new(),
            secrets: 0,
            is_cut: false,
            ..*self
        };
        self.off_record = language::off_record(request);
        self.topic.clear();
        Some(sequel)
    }

    /// Whether its request takes back the speaker's previous message, given whether the assistant has just offered to
    /// save something.
    pub fn takes_back(&self, previous: &str, follows_offer: bool) -> bool {
        let is_about_it = !self.topic.is_empty() && text::overlap(&self.topic, &text::terms(previous)) >= 1.0;
        is_about_it || self.off_record.is_some_and(|request| request.takes_back(follows_offer))
    }

    /// Whether it is a "thanks" or the like, which a request to take something back reaches past.
    pub fn is_small_talk(&self) -> bool {
        self.off_record.is_none() && self.turn.brought_in.is_empty() && statements::is_chatter(&self.turn.text)
    }
}

/// How much of a reply is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Its start, which is enough for context.
    Start,
    Whole,
}

/// The caller's own messages, without wrappers, secrets, commands, automated turns, or the replies to those.
pub fn read_messages(access: &Access, messages: &[Message], now: Timestamp, depth: Depth) -> Result<Vec<Delivered>> {
    let mut delivered: Vec<Delivered> = Vec::new();
    let mut redactor = Redactor::default();
    let mut is_callers = true;
    // A reply may repeat what was said in private.
    let mut hides_reply = false;
    let mut users_to_come = messages.iter().filter(|message| message.role == Role::User).count() as i64;
    for message in messages {
        let by_user = message.role == Role::User;
        let cleaned = language::clean(&message.text);
        let public = language::without_private(&cleaned);
        if by_user {
            users_to_come -= 1;
            is_callers = belongs_to(access, message) && !language::is_automated(&cleaned);
            hides_reply = public.len() < cleaned.len();
        }
        if !is_callers || (hides_reply && !by_user) || public.trim().is_empty() {
            continue;
        }
        // Undated exchanges are a millisecond apart, so that each can be told by its time.
        let at = now.plus(-users_to_come);
        let mut next = read_message(access, message, public.trim(), &mut redactor, at, depth)?;
        let sequel = next.split_off_sequel();
        let points_elsewhere = next.off_record.is_some_and(|request| request != OffRecord::This);
        if points_elsewhere && sequel.is_none() && users_to_come == 0 && !has_id_or_time(message) {
            // The same bare request may be made again, of another message.
            next.mark = Id(next.mark.0 ^ hash(&[&now.to_string()]));
        }
        for mut next in [next].into_iter().chain(sequel) {
            follow_off_record_requests(&mut delivered, &mut next);
            hides_reply |= next.off_record.is_some();
            delivered.push(next);
        }
    }
    Ok(delivered)
}

fn read_message(
    access: &Access,
    message: &Message,
    words: &str,
    redactor: &mut Redactor,
    now: Timestamp,
    depth: Depth,
) -> Result<Delivered> {
    let by_user = message.role == Role::User;
    let limit = match by_user {
        true if access.is_owner() => OWNER_CHARS,
        true => GUEST_CHARS,
        false if depth == Depth::Whole => EPISODE_CHARS,
        false => CONTEXT_CHARS,
    };
    let secrets_before = redactor.count;
    let whole = text::shorten(&redactor.redact(&text::shorten(words, limit + REDACTION_MARGIN)), limit);
    let at = message.at.as_deref().map(|at| access.zone.read("a message's at", at)).transpose()?;
    let start = if by_user { whole.clone() } else { text::shorten(&whole, CONTEXT_CHARS) };
    let words_hash = hash(&[if by_user { "user" } else { "assistant" }, &start]);
    let identity = message.id.as_deref().or(message.at.as_deref()).unwrap_or_default();
    let mut whole = Turn { by_user, text: whole, at: at.unwrap_or(now), ..Turn::default() };
    if by_user {
        let split = language::split_by_provenance(&whole.text);
        whole.text = split.own;
        whole.brought_in = text::shorten(&split.brought_in, EPISODE_CHARS);
        whole.speaker = message.sender.clone().or(access.speaker()).filter(|_| access.is_group());
    }
    let turn = for_capture(&whole);
    let off_record = by_user.then(|| off_record(&turn.text, words)).flatten();
    Ok(Delivered {
        mark: mark(hash(&[identity, &words_hash.to_string()]), words_hash),
        is_dated: at.is_some(),
        off_record,
        topic: if off_record == Some(OffRecord::This) { language::topic_of_request(&turn.text) } else { Vec::new() },
        opening: if by_user { text::shorten(&turn.text, CONTEXT_CHARS) } else { String::new() },
        offers_to_save: !by_user && language::offers_to_save(ending(words, OFFER_BYTES)),
        asks_for_secret: !by_user && text::asks_for_secret(words),
        secrets: redactor.count - secrets_before,
        is_cut: by_user && words.chars().nth(limit).is_some(),
        turn,
        whole,
    })
}

/// A whole turn, cut to what capture reads of it.
pub fn for_capture(whole: &Turn) -> Turn {
    let words = text::shorten(&whole.text, if whole.by_user { usize::MAX } else { CONTEXT_CHARS });
    Turn { brought_in: text::shorten(&whole.brought_in, CONTEXT_CHARS), ..whole.part(&words) }
}

/// See [`Delivered::mark`].
fn mark(delivery_hash: u64, words_hash: u64) -> Id {
    Id((delivery_hash << 32) | u64::from(words_hash as u32))
}

/// A request often ends a message, where it may follow a paste and so not count among the own words.
fn off_record(own_words: &str, message: &str) -> Option<OffRecord> {
    match language::off_record(own_words) {
        request if own_words.len() == message.len() => request,
        request => request.or_else(|| language::off_record(ending(message, REQUEST_BYTES))).map(|_| OffRecord::This),
    }
}

fn ending(message: &str, bytes: usize) -> &str {
    &message[message.floor_char_boundary(message.len().saturating_sub(bytes))..]
}

fn has_id_or_time(message: &Message) -> bool {
    message.id.is_some() || message.at.is_some()
}

/// Hides the next message, or the speaker's last exchange, as a request among the messages so far says.
fn follow_off_record_requests(earlier: &mut [Delivered], next: &mut Delivered) {
    if !next.turn.by_user {
        return;
    }
    let is_speakers = |other: &Delivered| other.turn.by_user && other.turn.speaker == next.turn.speaker;
    if earlier.iter().rfind(|other| is_speakers(other)).is_some_and(|last| last.off_record == Some(OffRecord::Next)) {
        next.off_record.get_or_insert(OffRecord::This);
    }
    if next.off_record.is_some()
        && let Some(last) = earlier.iter().rposition(|other| is_speakers(other) && !other.is_small_talk())
    {
        let follows_offer = earlier.last().is_some_and(|reply| reply.offers_to_save);
        let replies = earlier[last + 1..].iter().take_while(|reply| !reply.turn.by_user).count();
        if next.takes_back(&earlier[last].turn.text, follows_offer) {
            earlier[last..=last + replies].iter_mut().for_each(Delivered::hide);
        }
    }
    if next.off_record.is_some() {
        next.hide();
    }
}

/// The owner and guests can share one session, and so one history.
fn belongs_to(access: &Access, message: &Message) -> bool {
    let same_sender = message.sender.is_none() || message.sender == access.sender;
    access.is_group()
        || match message.owner {
            Some(owner) => owner == access.is_owner() && (owner || (message.sender.is_some() && same_sender)),
            None => same_sender,
        }
}
