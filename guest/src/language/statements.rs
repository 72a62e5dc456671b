//! Finds the lasting statements of a message with no chat model, in English and Chinese.

pub use super::lasting::{ASKED_FOR, asks_to_remember};

use super::classify::is_for_good;
use super::extracted::Extracted;
use super::lasting::{self, Candidate};
use super::mixed;
use crate::model::Turn;
use crate::text::{self, Pattern, pattern};

/// A longer sentence is prose that was pasted or drafted, not a remark about oneself.
const SENTENCE_CHARS: usize = 400;
/// The log-odds from which a sentence that stands alone is kept.
const MIN_LOG_ODDS: f32 = -0.5;
/// How the bar rises with the rest of a message: for each doubling past some words, for a task, and at most.
const FREE_WORDS: f32 = 8.0;
const RISE_PER_DOUBLING: f32 = 1.5;
const RISE_FOR_A_TASK: f32 = 2.0;
const MAX_RISE: f32 = 4.5;
/// Beside a request, an instruction may be meant for that request alone.
const RISE_FOR_A_CONSTRAINT: f32 = 1.0;
/// The share of that rise which a fact about health or identity must clear.
const VITAL_SHARE: f32 = 0.5;
/// The log-odds from which the classifier is seldom wrong.
const SURE_LOG_ODDS: f32 = 2.0;
/// How many of a message's first sentences tell whether it states anything.
const OPENING_SENTENCES: usize = 60;

static CHATTER: Pattern = pattern!(
    r"^(@\w+|\W|\b(hi|hello|hey|yo|good (morning|afternoon|evening|night)|thanks?|thank you|thx|ty|ok(ay)?|k|yes|yep|yeah",
    r"|no|nope|sure|great|cool|nice|perfect|good|fine|got it|go on|go ahead|continue|please|bye|see you|lol|(ha)+|hm+",
    r"|ugh|there|a lot|so much|very much|sounds|same as always)\b)*$",
);
static CHATTER_ZH: Pattern = pattern!(
    r"你好|您好|早上好|晚上好|早安|晚安|谢谢你?|多谢|好的?|可以|行|嗯|哦|啊|呀|啦|吧|哈|是的|对的?|收到|明白了?|知道了|继续|再见|拜拜|没问题"
);

/// Takes back the sentence before it.
static JOKE: Pattern = pattern!(
    r"^((ha)+|lol|no|nah|[哈,， ])*((i'm |i was )?(just |only )?(kidding|joking)\b|jk\b|i wish\W*$|我?([开開]个?玩笑|[骗騙]你|逗你))"
);
/// Limits the sentence before it, says which of several that is about, or says that an earlier one still holds.
static QUALIFIES: Pattern = pattern!(
    r"\b(still|both|other|also|as well|too|only|though)\b|^(but|that|this|it)\b",
    r"|[还還]([在能是有])|也([在能是有还還])|仍|都[在能]|另一|只|^(不[过過]|但|可是|[这這那])",
);

/// Whether a message is nothing but greetings, thanks and assent.
pub fn is_chatter(message: &str) -> bool {
    if message.len() > 200 {
        return false;
    }
    let rest = CHATTER_ZH.replace_all(&text::simplified(&text::fold(message)), " ").into_owned();
    !rest.contains(|character: char| character.is_alphanumeric() && !character.is_ascii()) && CHATTER.is_match(&rest)
}

/// Whether a message states a fact among its first sentences.
pub fn has_statement(message: &str) -> bool {
    let mut sentences = own_sentences(message);
    sentences.truncate(OPENING_SENTENCES);
    !lasting_among(&sentences).is_empty()
}

/// Whether the classifier has next to no doubt that some words are worth keeping.
pub fn is_surely_lasting(words: &str) -> bool {
    lasting::candidate(words).is_some_and(|candidate| candidate.log_odds >= SURE_LOG_ODDS)
}

pub fn by_classifier(turns: &[Turn]) -> Vec<Extracted> {
    let of_turn = |(index, turn): (usize, &Turn)| {
        let sentences = own_sentences(&turn.text);
        let found = lasting_among(&sentences).into_iter().filter_map(|(position, candidate)| {
            let next =
                sentences.get(position + 1).map(|next| text::straighten(&next.to_lowercase())).unwrap_or_default();
            let extracted = Extracted::verbatim(candidate.words, candidate.importance, index);
            (!JOKE.is_match(&next)).then(|| Extracted { is_qualified: QUALIFIES.is_match(&next), ..extracted })
        });
        found.collect::<Vec<_>>()
    };
    turns.iter().enumerate().filter(|(_, turn)| turn.by_user).flat_map(of_turn).collect()
}

/// What is worth keeping of a message's sentences, each with its position.
///
/// The premises of a task read much like facts, and among many sentences one is likely to by chance. So the bar rises
/// with the rest of the message.
fn lasting_among<'a>(sentences: &[&'a str]) -> Vec<(usize, Candidate<'a>)> {
    let mut likely = Vec::new();
    let mut rest: Vec<&str> = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        match lasting::candidate(sentence).filter(|candidate| candidate.log_odds >= MIN_LOG_ODDS) {
            Some(candidate) => {
                let (before, after) = sentence.split_at(text::offset(sentence, candidate.words));
                rest.extend([before, &after[candidate.words.len()..]]);
                likely.push((index, candidate));
            }
            None => rest.push(sentence),
        }
    }
    if !likely.is_empty() {
        let rise = rise_for(&rest);
        let has_request = rest.iter().take(OPENING_SENTENCES).any(|part| part.len() > 3 && mixed::is_request(part));
        let rise_of = |candidate: &Candidate| match candidate {
            Candidate { is_instruction: true, words, .. } if is_for_good(words) => 0.0,
            Candidate { is_instruction: true, .. } => rise + RISE_FOR_A_CONSTRAINT * f32::from(has_request),
            Candidate { importance: lasting::VITAL, .. } => VITAL_SHARE * rise,
            _ => rise,
        };
        likely.retain(|(_, candidate)| candidate.log_odds >= MIN_LOG_ODDS + rise_of(candidate));
    }
    likely
}

fn rise_for(rest: &[&str]) -> f32 {
    // A Chinese word has about two characters.
    let words_in = |part: &&str| part.split_whitespace().count() + part.matches(text::is_cjk).count() / 2;
    let words = rest.iter().map(words_in).sum::<usize>() as f32;
    let has_task = rest.iter().take(OPENING_SENTENCES).any(|part| mixed::is_task(part));
    let rise = RISE_PER_DOUBLING * (words / FREE_WORDS).max(1.0).log2() + RISE_FOR_A_TASK * f32::from(has_task);
    rise.min(MAX_RISE)
}

/// The sentences of a turn that are short enough to be a remark, and are in no code block or quotation.
pub fn own_sentences(message: &str) -> Vec<&str> {
    let prose = message.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim_start().starts_with('>'));
    let mut is_quoted = false;
    let unquoted = prose.flat_map(text::sentences).filter(|sentence| {
        let was_quoted = is_quoted;
        is_quoted ^= sentence.matches(['"', '“', '”', '「', '」']).count() % 2 == 1;
        !was_quoted && sentence.chars().nth(SENTENCE_CHARS).is_none()
    });
    unquoted.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(message: &str) -> Vec<String> {
        let own = crate::language::provenance::split_by_provenance(&text::redact(message)).own;
        lasting_among(&own_sentences(&own)).into_iter().map(|(_, candidate)| candidate.words.to_owned()).collect()
    }

    #[test]
    fn explicit_statements_are_kept_whole() {
        for message in [
            "I keep bees.",
            "I also play the oboe",
            "Our boiler is serviced every October",
            "My cron jobs all run on the shed server",
            "Today I learned that I am allergic to penicillin",
            "I don't eat pork",
            "My daughter goes to Elm Road School, which is next to my office",
            "I'm learning Japanese",
            "The parcel comes tomorrow",
            "From now on, answer in Chinese",
            "我对花生过敏。",
            "我不吃香菜",
            "我家的猫叫团子",
            "周末我在阳台种了番茄",
            "以后请先说结论",
            "快递明天到",
        ] {
            assert_eq!(kept(message), [message]);
        }
    }

    #[test]
    fn a_statement_is_taken_out_of_its_surroundings() {
        for (message, statement) in [
            ("Hi! By the way, my sister lives in Porto. What's the weather there?", "my sister lives in Porto."),
            ("I am vegetarian, so what can I cook tonight?", "I am vegetarian"),
            ("Please remember that locker 48 is mine", "locker 48 is mine"),
            ("Remember my bike is the blue one", "my bike is the blue one"),
            ("记住：三号柜是我的", "三号柜是我的"),
            ("Rename the billing module and update its imports. Never push to main.", "Never push to main."),
            ("請記住，備用鑰匙在鞋櫃上", "備用鑰匙在鞋櫃上"),
            ("Suggest a quick lunch, I can't eat gluten", "I can't eat gluten"),
            ("im allergic to cats what dog should i get", "im allergic to cats"),
            ("对了，我住在成都，有什么好吃的？", "我住在成都"),
        ] {
            assert_eq!(kept(message), [statement]);
        }
    }

    #[test]
    fn everything_else_is_left_alone() {
        for message in [
            "ugh, why do you never get this right",
            "yep, same as always",
            "Ideas for dinner?",
            "I need a summary of this article",
            "I don't know",
            "I live in Hull, don't I?",
            "我对芒果过敏，对吗？",
            "I'm going to bed now",
            "I have a problem with my build",
            "I'd like to book a table",
            "I think you are wrong",
            "Never mind that",
            "Remember when I went to Oslo?",
            "For my story, pretend I am a lighthouse keeper. I live on a rock.",
            "> I am left-handed",
            "Gus sent \"Hello. I am left-handed. Bye\"",
            "```\nI am a comment\n```",
            "My password is Tul1p-99",
            "If I were rich I would sail",
            "我想知道今天的天气",
            "我喜欢什么茶？",
            "假装我是一名宇航员。我住在月球。",
            "我觉得你说得不对",
            "我的密码是hunter22",
        ] {
            assert_eq!(kept(message), [""; 0], "{message}");
        }
    }

    #[test]
    fn a_first_word_or_a_short_length_does_not_make_chatter() {
        assert!(["ok", "Thanks a lot!", "好的，谢谢", "👍"].iter().all(|message| is_chatter(message)));
        assert!(!["Hi, which boots do I own?", "靴子", "Hiking", "43"].iter().any(|message| is_chatter(message)));
    }
}
