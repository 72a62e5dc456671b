//! Finds explicit statements with no chat model, in English and Chinese.
//!
//! A missed fact can be said again, while a wrong one misleads for months, so every rule leans towards silence.

use super::extracted::Extracted;
use super::standing;
use crate::model::Turn;
use crate::text::{self, Pattern, pattern};

/// A longer sentence is prose that was pasted or drafted, not a remark about oneself.
const SENTENCE_CHARS: usize = 400;
/// The importance of what the user asks to have remembered or followed. It is never evicted.
pub const ASKED_FOR: f64 = 0.85;

static CHATTER: Pattern = pattern!(
    r"^(@\w+|\W|\b(hi|hello|hey|yo|good (morning|afternoon|evening|night)|thanks?|thank you|thx|ty|ok(ay)?|k|yes|yep|yeah",
    r"|no|nope|sure|great|cool|nice|perfect|good|fine|got it|go on|go ahead|continue|please|bye|see you|lol|(ha)+|hm+",
    r"|ugh|there|a lot|so much|very much|sounds|same as always)\b)*$",
);
static CHATTER_ZH: Pattern = pattern!(
    r"你好|您好|早上好|晚上好|早安|晚安|谢谢你?|多谢|好的?|可以|行|嗯|哦|啊|呀|啦|吧|哈|是的|对的?|收到|明白了?|知道了|继续|再见|拜拜|没问题"
);

/// What may come before the statement proper.
static PREAMBLE: Pattern = pattern!(
    r"^(?i:(@\w+|hi|hello|hey|ok(ay)?|oh|well|so|and|but|also|actually|anyway|by the way|btw|fyi|no|nope|yes|yeah|sorry|oops",
    r"|thanks|just so you know|for the record|correction|update|these days|nowadays)\b[\s,:!-]*",
    r"|(你好|对了|另外|还有|顺便说一下|顺便说一句|顺便一提|其实|不对|不是的|错了|更正一下|不好意思|抱歉|嗯|哦)[\s，,：:！!]*)*",
);
static REMEMBER: Pattern = pattern!(
    r"^(?i:(please |can you |could you )?(remember|note|keep in mind|don'?t forget|make a note)( that\b| this:|:|,)\s*",
    r"|(please )?remember\s+(my|i|our|we|the)\b|(请你?|帮我|麻烦你?)?(记住|记一下|记下|记着|别忘了)[\s，,：:]*)",
);
/// A lasting change, whether or not it is a request.
static FROM_NOW_ON: Pattern = pattern!(r"\b(from now on|going forward|from here on)|从现在(开始|起)|从今(以后|往后)");
/// Without one of these, a request such as "answer in French" is only for this once.
static LASTING: Pattern = pattern!(
    r"\b(always|never|in (the )?future|call me)\b|以[后後]|今[后後]|往[后後]|始[终終]|一律|永[远遠]|叫我|從現在|從今",
);
static FIRST_PERSON: Pattern = pattern!(
    r"^((today|yesterday|tomorrow|tonight|now|(last|next|this|every|on) \w+),? )?(i|we|my|our)\b",
    r"|^(今天|昨天|明天|后天|今年|去年|现在|最近|平时|周末|[上下这每]个?(周|星期|月|天).?)?[，,]?(我|咱们|本人)",
);
/// First-person sentences that are about this conversation, a passing mood, or a request.
static PASSING: Pattern = pattern!(
    r"^(i|we)('d|'ll|'m|'ve|'re| am| are| was| were| have| had| do| did| would| will| can| could| should| just| really",
    r"| also| still| already| not|n't|'t| never| been| kind of)* ?\b(need|want|wanna|like (you|to)|love (you|it|that|this)",
    r"|like (it|that|this)|think|thought|guess|suppose|wonder|mean|meant|see|know|understand|get|getting|agree|hope|wish",
    r"|ask|said|say|told|tr(y|ied)|feel|felt|forg[eo]t|remember|recall|believe|doubt|appreciate|look(ing)? for|sorry|sure",
    r"|confused|curious|tired|bored|hungry|sleepy|back|here|done|fine|good|ok|okay|ready|glad|afraid so|stuck|kidding",
    r"|joking|an? (quick )?(question|problem|issue|bug|error|request|favou?r)|no idea|let|wait|check|ran|be right)(s|ed|ing)?\b",
    r"|^my (question|point|bad|mistake|guess|apolog\w+|god|last message|request)\b",
    r"|^我们?(现在|今天|刚才|刚刚|只是|就是|也|还|都|真的|有点|好|很|不太?|没有?|先|再|来)*(想|要你|需要|觉得|感觉|认为|猜|知道",
    r"|明白|懂|理解|问|说|看看|看一下|试|同意|希望|忘|记得|记不|累|困|饿|烦|无聊|回来了|走了|来了|该|应该|要去睡|去睡|去吃|在写|在看|遇到|有个问题|的意思|的问题|是说)",
);
/// What someone is doing is mostly over within the hour, except in a few walks of life.
static DOING: Pattern = pattern!(r"^(i'm|i am|we're|we are) (just |still |currently )?(?<verb>\w+)ing\b");
static LASTING_VERB: Pattern = pattern!(
    r"^(liv|work|study|learn|mov|plann|train|build|expect|stay|travel+|sav|rais|teach|rent|recover|fast|fly|us|tak)$"
);
static NOT_A_FACT: Pattern = pattern!(
    r"\b(you|your|if|maybe|perhaps|might|mymem|this (error|code|file|message|chat|conversation)|the (following|above))\b",
    r"|你|您|如果|假如|要是|也许|可能|这段|这个(错误|报错|文件)|(下面|以下)(这|是|的?(内容|代码|文字|问题))|[:：]$",
);
static QUESTION: Pattern = pattern!(
    r"[?？]\W*$|\b(what|how|why|which|where)\b.*\b(should|can|do|does) (i|we)\b",
    r"|(吗|呢|么|吧)[。！!]?$|什么|怎么|哪里|哪个|哪儿|为啥|多少|是不是|能不能|有没有|是谁",
);
static SCHEDULED: Pattern = pattern!(
    r"^(the|\w+'s) [\w' ]{2,40}\b(is|are|comes?|arrives?|starts?|ends?|leaves?|opens?|closes?|expires?|will)\b",
    r".*\b(tomorrow|tonight|next (week|month|\w+day)|on \w+day)\b",
    r"|^[^，,]{1,12}(明天|后天|今晚|下周.?|下个月)[^，,]{0,12}(到|送到|开始|截止|到期|出发|开会|举行)",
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
    let rest = CHATTER_ZH.replace_all(&text::fold(message), " ").into_owned();
    !rest.contains(|character: char| character.is_alphanumeric() && !character.is_ascii()) && CHATTER.is_match(&rest)
}

/// Whether a message states a fact among its first sentences.
pub fn has_statement(message: &str) -> bool {
    own_sentences(message).into_iter().take(60).any(|sentence| statement(sentence).is_some())
}

pub fn by_rule(turns: &[Turn]) -> Vec<Extracted> {
    let of_turn = |(index, turn): (usize, &Turn)| {
        let sentences = own_sentences(&turn.text);
        let found = sentences.iter().enumerate().filter_map(|(position, sentence)| {
            let (words, importance) = statement(sentence)?;
            let next = sentences.get(position + 1).map(|next| plain(next)).unwrap_or_default();
            let extracted = Extracted::verbatim(words, importance, index);
            (!JOKE.is_match(&next)).then(|| Extracted { is_qualified: QUALIFIES.is_match(&next), ..extracted })
        });
        found.collect::<Vec<_>>()
    };
    turns.iter().enumerate().filter(|(_, turn)| turn.by_user).flat_map(of_turn).collect()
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

pub fn asks_to_remember(sentence: &str) -> bool {
    REMEMBER.is_match(without_preamble(sentence))
}

fn without_preamble(sentence: &str) -> &str {
    &sentence[PREAMBLE.find(sentence).map_or(0, |preamble| preamble.end())..]
}

fn is_for_good(sentence: &str) -> bool {
    let lowered = plain(sentence);
    FROM_NOW_ON.is_match(&lowered) || (LASTING.is_match(&lowered) && standing::is_standing(sentence))
}

fn plain(sentence: &str) -> String {
    text::straighten(&sentence.to_lowercase())
}

/// The part of a sentence that is worth keeping, and its importance.
fn statement(sentence: &str) -> Option<(&str, f64)> {
    let words = without_preamble(sentence);
    if text::tells_only_a_secret(words) {
        return None;
    }
    if let Some(cue) = REMEMBER.captures(words) {
        // In "remember my …" the last word of the cue belongs to the statement.
        let start = cue.get(5).map_or(cue[0].len(), |subject| subject.start());
        let asked = words[start..].trim_end_matches(['?', '？']);
        let is_question = QUESTION.is_match(&plain(if cue.get(1).is_some() { asked } else { words }));
        return (!is_question && text::terms(asked).len() >= 2).then_some((asked, ASKED_FOR));
    }
    let words = before_question(words)?;
    let lowered = plain(words);
    if is_for_good(words) {
        return Some((words, ASKED_FOR));
    }
    let is_passing = PASSING.is_match(&lowered)
        || DOING.captures(&lowered).is_some_and(|doing| !LASTING_VERB.is_match(&doing["verb"]));
    let is_fact = (FIRST_PERSON.is_match(&lowered) && !is_passing) || SCHEDULED.is_match(&lowered);
    let has_substance =
        lowered.split_whitespace().count() >= 3 || lowered.chars().filter(|c| text::is_cjk(*c)).count() >= 4;
    (is_fact && has_substance && !NOT_A_FACT.is_match(&lowered)).then_some((words, 0.7))
}

/// A statement often leads into a question or request: "I am vegetarian, so what can I cook?"
fn before_question(sentence: &str) -> Option<&str> {
    static TURN: Pattern = pattern!(
        r"(?i:[,;] *(so |and |but )?(what|how|any|can you|could you|do you|please|help me",
        r"|(where|which|who)\b.*(\?|\b(should|can|do) (i|we|you)\b))(\b|$))",
        r"|[，,](那|那么|所以)?(请|帮我|你|能不能|有什么|有没有|怎么|该|推荐)",
    );
    let cut = TURN.find(sentence).filter(|_| !is_for_good(sentence));
    let words = cut.map_or(sentence, |turn| &sentence[..turn.start()]);
    (!QUESTION.is_match(&plain(words))).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(message: &str) -> Vec<String> {
        let own = crate::language::provenance::split_by_provenance(&text::redact(message)).own;
        own_sentences(&own).into_iter().filter_map(statement).map(|(words, _)| words.to_owned()).collect()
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
            "My badge says floor 5, which is wrong",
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
