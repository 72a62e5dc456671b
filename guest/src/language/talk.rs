//! Recognises talk about earlier talk: what the assistant said, what a conversation was about, and forgetting.

use crate::text::{self, Kind, Pattern, Term, pattern};

static ASSISTANTS_WORDS: Pattern = pattern!(
    r"\byou('d|'ve| had| have| once| just| also| previously| originally)* (\w+ed|said|told|gave|given|wrote|written|sent|made|found|chose|came up|put|showed|shown|taught|drew|built)\b",
    r"|\b(did|had|didn't) you\b|\byour (\w+ ){0,2}(recommendation|suggestion|advice|answer|recipe|idea|tip|plan|list|draft|solution|explanation|version)s?\b",
    r"|\bthe assistant\b",
    r"|[你您][^，。？！,?]{0,6}(推[荐薦]|建[议議]|[说說讲講提写寫发發给給教列]|告[诉訴]|介[绍紹])[^，。？！,?]{0,6}[的过過了]",
    r"|[你您](上次|之前|以前|昨天|那天|[当當][时時]|[刚剛]才)",
);
/// The verb after it is no past tense, although "put" looks like one.
static POLITE_REQUEST: Pattern = pattern!(r"\b(can|could|would|will) you\b");
static CONVERSATIONS_TOPIC: Pattern = pattern!(
    r"\b(we|i|you and i)('d|'ve| had| have| were| was| been)* (talk|chat|discuss|spe?[ao]k|cover|go over|went over|work\w* on|ask|tell|told|sa(y|id)\b)\w*",
    r"|\b(our|the|\w+'s) (\w+ )?(conversation|chat|discussion|talk)s?\b|回[顾顧]|[总總][结結]",
    r"|\b(recap|summar(y|i[sz]e)|sum up|rundown|overview|(catch|fill) (me|us) (up|in)|(came|come|brought) up)\b|[说說谈談]了?些?(啥|什[么麼])",
    r"|(我|咱)[^，。？！,?]{0,8}(聊|[讨討][论論]|[谈談]|[说說][了过過些]|[问問][了过過你])|聊(了|[过過]|天|的)|[对對][话話]",
);
/// The words with which such a question is asked. Any other names a subject.
static FRAMING: Pattern = pattern!(
    r"\b((talk|chat+|discuss|speak|cover|work|ask|remind|remember|recall|recap|tell|say|go|happen)(s|ed|ing)?",
    r"|sum|rundown|overview|catch|fill|came|come|brought|up",
    r"|spoken?|told|said|went|give|summar(y|i[sz]e)|quick(ly)?|list|stuff|together|us|last|latest|previous|recent(ly)?",
    r"|(conversation|discussion|topic|subject|thing|time|morning|afternoon|evening|night|day|week|weekend|month|year)s?",
    r"|earlier|past|ago|back|yesterday|today|tonight|(mon|tues|wednes|thurs|fri|satur|sun)day",
    r"|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?",
    r"|one|two|three|four|five|six|seven|eight|nine|ten|\d+(st|nd|rd|th)?)\b",
    r"|[讨討][论論]|[话話][题題]|[对對][话話]|[内內]容|事情|[记記]得|[总總][结結]|回[顾顧]|告[诉訴]|最近|[问問][题題]|星期|[礼禮]拜|[时時]候|[东東]西",
    r"|[聊谈談说說问問过過些啥事跟咱們俩还還帮幫我下上次一二两三四五六七八九十日天周週月年号號今昨前晚早午本大之来着這個麼嗎]",
);
static CONVERSATION: Pattern = pattern!(r"\b(talk|chat|discuss|conversation)|聊|[讨討][论論]|[对對][话話]");
static ADVICE: Pattern = pattern!(
    r"\b(recommend|suggest)(ion|ation)?s?\b|\b(should|could|shall) (i|we)\b|\b(any|some) (good )?(ideas|tips|advice)\b",
    r"|\bi('m| am) looking for\b|\bhelp me (choose|pick|decide|find|plan)\b",
    r"|推[荐薦]|建[议議]|我们?[应應]?[该該]|[帮幫]我[挑选選]",
);
static LATEST: Pattern =
    pattern!(r"\b(last time|(last|latest|previous) (conversation|chat|talk|discussion)|(we|i) last)\b|上一?次");
static PAST: Pattern = pattern!(
    r"\b(used? to|before|previous(ly)?|former(ly)?|original(ly)?|old|earlier|at first|initial(ly)?)\b",
    r"|以前|之前|原[来來先本]|曾[经經]|最初|[当當]初",
);
static PAST_TENSE: Pattern = pattern!(r"\b(did|was|were|had|ago|last|when)\b|[了过過]|什[么麼][时時]候|上次");
static FORGETTING: Pattern = pattern!(
    r"\b(forget|forgotten)\b|\b(delet|eras|remov|wip)\w* .*\b(memory|memories|note|what i)\b|忘[记記掉了]|[删刪].*[记記][忆憶]",
);
static REMINDER: Pattern = pattern!(r"(n't|\bnot|\bnever|\bi( always| often| keep)?) forget|[别別要能我]忘");
static DELETION: Pattern = pattern!(r"\b(forg[eo]t|delet|eras|remov|wip[ei]|scrub)|忘[记記掉了]|[删刪]|清除");

fn plain(text: &str) -> String {
    text::straighten(&text::fold(text))
}

/// Whether a question asks for something that the assistant said.
pub fn asks_for_assistants_words(question: &str) -> bool {
    ASSISTANTS_WORDS.is_match(&POLITE_REQUEST.replace_all(&plain(question), " "))
}

/// Whether a prompt asks for advice or a recommendation.
pub fn asks_for_advice(prompt: &str) -> bool {
    !asks_for_assistants_words(prompt) && ADVICE.is_match(&plain(prompt))
}

/// The terms with which people ask about a conversation, whatever it was about.
pub fn framing_terms() -> Vec<Term> {
    text::keywords(
        "say tell mention ask talk discuss conversation chat remember recall remind summary summarize summarise \
         recommend recommendation suggest suggestion advice give 提到 说过 告诉 记得 推荐 建议 总结",
    )
}

/// The terms with which people name a period.
pub fn period_terms() -> Vec<Term> {
    text::keywords("last past ago day week weekend month year today yesterday")
}

/// The terms with which people say what they like and dislike.
pub fn taste_terms() -> Vec<Term> {
    let words = text::tokens(
        "like love enjoy prefer favorite favourite fan dislike hate avoid 喜欢 喜歡 偏好 讨厌 討厭 最爱 爱好",
    );
    words.into_iter().filter(|token| token.kind != Kind::Character).map(|token| token.term).collect()
}

/// Whether a question asks what was talked about, and names no subject.
pub fn asks_for_topics(question: &str) -> bool {
    let question = plain(question);
    CONVERSATIONS_TOPIC.is_match(&question) && text::keywords(&FRAMING.replace_all(&question, " ")).is_empty()
}

/// Whether a question is plainly about conversations, as "What am I working on?" is not.
pub fn names_conversations(question: &str) -> bool {
    CONVERSATION.is_match(&plain(question))
}

/// Whether a question means the conversation before this one.
pub fn means_the_latest(question: &str) -> bool {
    LATEST.is_match(&plain(question))
}

/// Whether a question asks how something was, and not how it is.
pub fn asks_about_the_past(question: &str) -> bool {
    PAST.is_match(&plain(question))
}

/// Whether a question may be about something that is over.
pub fn looks_back(question: &str) -> bool {
    asks_about_the_past(question) || PAST_TENSE.is_match(&plain(question))
}

/// Whether a sentence asks that something be forgotten, or says that it has been.
pub fn speaks_of_forgetting(sentence: &str) -> bool {
    let sentence = plain(sentence);
    FORGETTING.is_match(&sentence) && !REMINDER.is_match(&sentence)
}

/// Whether a text asks for a deletion, or tells of one.
pub fn speaks_of_deletion(text: &str) -> bool {
    DELETION.is_match(&plain(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_assistants_words_are_asked_for_in_the_past_tense() {
        let asking = [
            "Which wine did you pick?",
            "the script you wrote",
            "What was your advice?",
            "你推荐的那本书",
            "你上次说怎么修",
        ];
        let others =
            ["Can you recommend a wine?", "Could you put a list together?", "你能推荐一本书吗", "What did I order?"];
        assert_eq!(asking.map(asks_for_assistants_words), [true; 5]);
        assert_eq!(others.map(asks_for_assistants_words), [false; 4]);
    }

    #[test]
    fn a_question_for_topics_names_no_subject() {
        let asking = [
            "What were we chatting about on 3 March?",
            "Recap yesterday's conversation",
            "上周二我们聊了些什么？",
            "Fill me in on last week",
            "前天都谈了啥",
        ];
        let others =
            ["What did we say about the marathon yesterday?", "What did I eat yesterday?", "昨天我们聊的那本书叫什么"];
        assert_eq!(asking.map(asks_for_topics), [true; 5]);
        assert_eq!(others.map(asks_for_topics), [false; 3]);
    }
}
