//! Finds a conversation's insights, with a chat model or by rule. Each is grounded in a quote.

use super::{Insight, Kind};
use crate::api::Result;
use crate::language::{self, Quotable, statements};
use crate::llm::reply;
use crate::model::Turn;
use crate::text::{self, Pattern, pattern};

pub const PROMPT: &str = include_str!("review.prompt.txt");
const MAX_PER_KIND: usize = 5;
const INSIGHT_CHARS: usize = 240;
/// What is reviewed of a long conversation, in characters, and of one turn.
const EXCERPT_CHARS: usize = 16_000;
const TURN_CHARS: usize = 2000;
const NOTED_SENTENCES: usize = 60;

const KEYS: [(&str, Kind); 5] = [
    ("task", Kind::Task),
    ("decisions", Kind::Decision),
    ("preferences", Kind::Preference),
    ("lessons", Kind::Lesson),
    ("openLoops", Kind::OpenLoop),
];

static OPEN_LOOP: Pattern = pattern!(
    r"\b(still (need|have) to|to-?do\b|next steps?\b|remind me|follow up|not (yet )?(done|finished)|haven't \w+.* yet",
    r"|next time,? (we|let's)|later,? (we|let's)|waiting (for|on)|left to do|come back to)",
    r"|^(next( up)?|remaining( work)?|left|outstanding|pending):|\bremains? to be\b|还差|剩下的?[：:是]|接下来",
    r"|还需要|还得|还没|待办|下一步|下次再|回头再|提醒我|尚未|之后再",
);
static DECISION: Pattern = pattern!(
    r"\b(decided|let's (go with|use|stick with|switch)|(we|i)('ll| will) (go with|use)|going with|settled on|agreed (on|to)|chose)\b",
    r"|决定|就用|就选|定了|选定|敲定|改用|采用",
);
static LESSON: Pattern = pattern!(
    r"\b(lesson|turn(s|ed) out|the (fix|problem|cause) (is|was)|root cause|that (fixed|solved)|fixed (it )?by",
    r"|(didn't|doesn't|did not|does not) work because|should have)\b",
    r"|教训|原来是|原因是|问题出在|解决了|修好了|早知道",
);
static PREFERENCE: Pattern = pattern!(
    r"\b(i (really )?(prefer|like|love|hate|dislike)|i'd rather|from now on|going forward|please (always|never))\b",
    r"|我(更|最|很|不)?(喜欢|讨厌|偏好)|从现在|以后(都|请|别|不要)",
);

static RESUME: Pattern = pattern!(
    r"(?i:\b(where (were|was|did) (we|i)|(continue|carry on|pick up|resume|keep going)\b|last (time|conversation|chat)",
    r"|what (were|was|did) (we|i) (just )?(do|talk|work|discuss|decid)|what'?s (next|left)))|继续|上次|刚才|之前(聊|说|做)|说到哪|接着",
);

/// Whether a prompt points back at the conversation before.
pub fn asks_to_resume(prompt: &str) -> bool {
    RESUME.is_match(&text::shorten(prompt, 300))
}

fn kind_of(sentence: &str, by_user: bool) -> Option<Kind> {
    if sentence.ends_with(['?', '？']) || text::holds_secret(sentence) {
        return None;
    }
    let plain = text::straighten(&sentence.to_lowercase());
    let cues = [
        (&OPEN_LOOP, Kind::OpenLoop),
        (&DECISION, Kind::Decision),
        (&LESSON, Kind::Lesson),
        (&PREFERENCE, Kind::Preference),
    ];
    // Only the user decides or prefers. The assistant may find a cause, or name what is left.
    let mut cues = cues.into_iter().filter(|(_, kind)| by_user || matches!(kind, Kind::Lesson | Kind::OpenLoop));
    cues.find(|(cue, _)| cue.is_match(&plain)).map(|(_, kind)| kind)
}

/// The sentences of a turn that a review by rule would quote.
pub fn notes(turn: &Turn) -> Vec<Turn> {
    let notable = statements::own_sentences(&turn.text)
        .into_iter()
        .take(NOTED_SENTENCES)
        .filter(|sentence| kind_of(sentence, turn.by_user).is_some() && !asks_to_forget(sentence));
    notable.map(|sentence| turn.part(with_its_list(&turn.text, sentence))).collect()
}

/// A sentence such as "Next steps:" goes on to the end of the list below it.
fn with_its_list<'a>(message: &'a str, sentence: &'a str) -> &'a str {
    static LIST: Pattern = pattern!(r"^[* ]*(\n\s*([-*•] |\d+[.)、])[^\n]*){1,8}");
    let opens_list = sentence.trim_end_matches('*').ends_with([':', '：']);
    let Some(start) = message.find(sentence).filter(|_| opens_list) else { return sentence };
    let end = start + sentence.len();
    let whole = &message[start..end + LIST.find(&message[end..]).map_or(0, |list| list.end())];
    if whole.chars().nth(2 * INSIGHT_CHARS).is_some() || text::holds_secret(whole) { sentence } else { whole }
}

/// The first sentence of a user's turn that says what the conversation is about. A bare "carry on" does not.
pub fn topic(turn: &Turn) -> Option<&str> {
    let says_something = |sentence: &&str| {
        let terms = text::terms(sentence).len();
        // How long a request to resume can be without naming any work. Chinese text gives more terms.
        let bare_request_terms = if sentence.contains(text::is_cjk) { 14 } else { 4 };
        let only_resumes = asks_to_resume(sentence) && terms <= bare_request_terms;
        terms >= 2 && !only_resumes && !text::holds_secret(sentence) && !asks_to_forget(sentence)
    };
    if !turn.by_user {
        return None;
    }
    statements::own_sentences(&turn.text).into_iter().find(says_something)
}

/// Fits a conversation into one model call: its opening and its end whole, and notes from the middle.
pub fn excerpt(turns: Vec<Turn>) -> Vec<Turn> {
    let mut room = EXCERPT_CHARS;
    let mut kept = Vec::new();
    for (index, mut turn) in turns.into_iter().enumerate().rev() {
        turn.text = text::shorten(&turn.text, TURN_CHARS);
        let parts = if index < 2 || room > EXCERPT_CHARS / 4 { vec![turn] } else { notes(&turn) };
        for part in parts.into_iter().rev() {
            if index < 2 || room > 0 {
                room = room.saturating_sub(part.text.chars().count() + part.brought_in.chars().count());
                kept.push(part);
            }
        }
    }
    kept.reverse();
    kept
}

pub fn by_rule(turns: &[Turn]) -> Vec<Insight> {
    let verbatim =
        |kind, words: &str| Insight { kind, text: text::one_line(words, INSIGHT_CHARS), quote: words.into() };
    let mut insights: Vec<Insight> = Vec::new();
    for note in turns.iter().flat_map(notes).collect::<Vec<_>>().iter().rev() {
        let Some(kind) = kind_of(&note.text, note.by_user) else { continue };
        let is_new = insights.iter().all(|known| known.quote != note.text);
        if is_new && insights.iter().filter(|known| known.kind == kind).count() < MAX_PER_KIND {
            insights.push(verbatim(kind, &note.text));
        }
    }
    let opening = turns.iter().find_map(topic);
    let task = opening
        .filter(|opening| insights.iter().all(|known| known.quote != *opening || known.kind == Kind::Preference));
    insights.extend(task.map(|opening| verbatim(Kind::Task, opening)));
    insights.reverse();
    insights
}

pub fn by_model(answer: &str, turns: &[Turn]) -> Result<Vec<Insight>> {
    let object = reply::object_with(answer, &KEYS.map(|(key, _)| key))?;
    let said: Vec<_> = turns.iter().map(|turn| (turn.by_user, Quotable::new(&turn.text))).collect();
    let grounded = |kind, item| {
        let note = reply::field(item, "text")?;
        let quote = reply::field(item, "quote")?;
        let mut sources = said.iter().filter(|(by_user, _)| *by_user || kind != Kind::Preference);
        let quote: String =
            sources.find_map(|(_, words)| words.support(quote, note))?.chars().take(2 * INSIGHT_CHARS).collect();
        let is_safe = !text::holds_secret(note) && !text::holds_secret(&quote) && !asks_to_forget(&quote);
        is_safe.then(|| Insight { kind, text: text::one_line(note, INSIGHT_CHARS), quote })
    };
    let of_kind =
        |(key, kind)| reply::items(&object, key).iter().filter_map(move |item| grounded(kind, item)).take(MAX_PER_KIND);
    Ok(KEYS.into_iter().flat_map(of_kind).collect())
}

/// Such a request tells its subject once more, so it is never carried into another conversation.
fn asks_to_forget(sentence: &str) -> bool {
    language::subject_to_forget(sentence).is_some()
}
