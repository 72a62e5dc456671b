//! Reads a request such as "don't save that", and tells which message it means.

mod requests;
#[cfg(test)]
mod tests;

use crate::text::{Pattern, Term, Wording, fold, is_cjk, pattern, sentences, terms};

/// A request, with what leads into it, is no longer than this.
const REQUEST_BYTES: usize = 200;

/// Interjections, apologies, and comments on what was said. Beside a request, they tell nothing of their own.
static PADDING: Pattern = pattern!(
    r"\b(thats|that (is|was)|i (shouldnt|should not|didnt mean to)) [^,.;!?]*|\b((my|the|this) )?(next|last) (message|one|bit|part|thing)\b",
    r"|\b(actually|wait|o+h|w?oops|ah|ugh|u+m|hm+|hey|so|no|nope|sorry|pl(ease|s|z)|thanks?|thx|ok(ay)?|lol|(ha)+|btw",
    r"|by the way|on second thoughts?|(scratch|never ?mind)( that)?|lets)\b",
    r"|我?(刚|剛)[才刚剛]?|接下[来來]|[上下前后後](面|一)|我?要?[说說]的|[对對算]了|等等|等一下|不好意思|抱歉|[谢謝]{2}|麻[烦煩]|[还還]是|其[实實]",
    r"|能不能|可不?可?以|[吗嗎]|撤回|[说說]漏嘴|[删刪][掉除]|件?事情?|消息|[讯訊]息|[内內]容|[了这這那个個条條句段些话話的就请請你哎呀哦啊嗯哈呃吧嘛哟喔啦]",
);
static POINTS_AHEAD: Pattern =
    pattern!(r"\b(next|following|about to|going to)\b|^\W*off[ -]the[ -]record|接下|下[面一]");
/// Names what the user said, or memory, and so cannot be about a file.
static NAMES_MESSAGE: Pattern =
    pattern!(r"\b(said|told|mentioned|wrote|message|memory)\b|[说說]|刚|剛|[上前][一面]|[记記][忆憶]");

/// With nothing before it in its message, this can only mean an earlier one.
static POINTS_BACK: Pattern = pattern!(r"\b(that|said|told|mentioned|wrote|last|previous)\b|那|刚|剛|[上前][一面]");
static TOPIC: Pattern =
    pattern!(r"\b(?<just>just )?(said|told you|wrote|mentioned|shared) about (?<topic>[^,.;:!?\n]+)");
static CHANGES_SUBJECT: Pattern = pattern!(
    r"(?i)^(anyway|btw|by the way|moving on|separately|unrelated|on another note)\b|^([对對]了|[顺順]便|[换換][个個])"
);
/// It changes the subject only after a request that points back.
static ADDS: Pattern = pattern!(r"(?i)^(also|instead)\b|^(另外|[还還]有)");

/// Which message is to be left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OffRecord {
    /// The one that holds the request.
    This,
    /// What the user said before it.
    Previous,
    /// The same, but it may also be the answer to an offer to save something else.
    PreviousUnlessAnswer,
    /// It stands alone, and means what the user will say next.
    Next,
}

impl OffRecord {
    /// Whether it takes back the user's previous message, given whether the reply to that [`offers_to_save`].
    pub fn takes_back(self, follows_offer: bool) -> bool {
        self == Self::Previous || (self == Self::PreviousUnlessAnswer && !follows_offer)
    }
}

/// Reads the user's own words for a request not to keep something.
pub fn off_record(own_words: &str) -> Option<OffRecord> {
    let plain = plain(own_words);
    let request = requests::find(&plain)?;
    let says_more_before = has_content(&plain[..request.range.start]);
    let says_more_after = has_content(&requests::without_any(&plain[request.range.end..]));
    let wording = &plain[..request.range.end];
    let opens_pointing_back = !says_more_before
        && !request.names_a_fact
        && !wording.ends_with(':')
        && POINTS_BACK.is_match(wording)
        && !POINTS_AHEAD.is_match(wording);
    let names_topic = TOPIC.captures(wording).is_some_and(|topic| topic.name("just").is_none());
    Some(match () {
        // "Forget that, I moved to Milan" is a correction, and is to be kept.
        () if request.is_to_forget && says_more_after && !says_more_before => return None,
        // In "I'm pregnant, don't save that", erasing the message before it would be a loss.
        () if names_topic || ((says_more_before || says_more_after) && !opens_pointing_back) => OffRecord::This,
        () if !opens_pointing_back && POINTS_AHEAD.is_match(&plain) => OffRecord::Next,
        () if NAMES_MESSAGE.is_match(if says_more_after { wording } else { &plain }) => OffRecord::Previous,
        () => OffRecord::PreviousUnlessAnswer,
    })
}

/// What a short message with a request is about. An earlier message that has all these terms is meant too.
pub fn topic_of_request(own_words: &str) -> Vec<Term> {
    if own_words.len() > REQUEST_BYTES {
        return Vec::new();
    }
    let plain = plain(own_words);
    let topic = TOPIC.captures(&plain).map_or_else(|| requests::without_any(&plain), |found| found["topic"].to_owned());
    terms(&PADDING.replace_all(&topic, " "))
}

/// Splits a message that takes back the one before it and then goes on to something else.
pub fn split_after_request(own_words: &str) -> Option<(&str, &str)> {
    let opening = &own_words[..own_words.floor_char_boundary(REQUEST_BYTES)];
    let mut sentences = sentences(opening).into_iter();
    let first = sentences.find(|sentence| off_record(sentence).is_some())?;
    let (request, rest) = own_words.split_at(opening.find(first)? + first.len());
    let rest = rest.trim();
    let is_to_forget = requests::find(&plain(first))?.is_to_forget;
    // What follows "don't save that" may say more of the same, unless the user changes the subject.
    let changes_subject =
        CHANGES_SUBJECT.is_match(rest) || (ADDS.is_match(rest) && POINTS_BACK.is_match(&plain(first)));
    let moves_on = match off_record(request)? {
        OffRecord::This | OffRecord::Next => false,
        OffRecord::PreviousUnlessAnswer => changes_subject,
        OffRecord::Previous => changes_subject || is_to_forget,
    };
    (moves_on && !rest.is_empty()).then_some((request, rest))
}

fn plain(words: &str) -> String {
    fold(words).replace(['\'', '’'], "")
}

fn has_content(words: &str) -> bool {
    let rest = PADDING.replace_all(words, " ");
    rest.contains(is_cjk) || !terms(&rest).is_empty()
}

/// Whether a reply offers to save or keep something other than a memory, such as a file or an appointment.
pub fn offers_to_save(reply: &str) -> bool {
    sentences(reply).into_iter().any(|sentence| {
        let wording = Wording::new(sentence);
        let is_offer = sentence.ends_with(['?', '？']) || wording.has("i can|let me know|if you like|可以|需要|吗|嗎");
        is_offer
            && wording.has("save|saved|keep|store|write|put|add|record|log|存|记|記|写|寫|留")
            && !wording.has("remember|memory|in mind|save that|save this|store that|记住|記住|记得|記得|记忆|記憶")
    })
}
