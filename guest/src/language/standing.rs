//! Tells a standing instruction, which is a lasting request to the assistant, from a remark with the same opening.

use crate::text::{self, Pattern, pattern};

const MAX_CHARS: usize = 300;

/// Makes a request last. The request is what remains.
static FOR_GOOD: Pattern = pattern!(
    r"^(please,? )?(from now on|going forward|in (the )?future|from here on( out)?)\b[,:]? |,? (from now on|going forward)$",
);
static ALWAYS: Pattern = pattern!(r"^(please,? )?(always|never( ever)?) (?<request>.+)");
/// Openings that address the assistant without a verb of their own first.
static ADDRESS: Pattern = pattern!(
    r"^(pl(ease|s|z)|don'?t|do not|no|only|just|be|(can|could|would) you|you (should|must|are to|need to|can|may)",
    r"|i('d| would)? (want|need|like|expect) (you|your|all)|(all |your |every )+(answers?|repl(y|ies)|responses?)",
    r"|(when|whenever|if|before|after) (you|i (ask|say|send|paste|write|mention)|\w+ing))\b",
);
/// "Never seen that before" leaves out "I have". With a verb like "read" or "put", only these words show it.
static EXPERIENCE: Pattern = pattern!(
    r"\b(before|again|yet|so far|in my life|until now|myself|personally)$|^(mind|give up|say never|know|get (it|that|this)|want(ed)? to)\b|\?$",
);
static ABOUT_REPLIES: Pattern = pattern!(
    r"^(please )?((answer|reply|respond)( to)?( me)? (in|with|briefly|concisely)|address me|be (brief|concise)",
    r"|keep (your )?(answers|replies|responses))\b|^((give|put|state) (me )?(the )?)?conclusions? first\b",
    r"|\b(i|user) (always )?(prefers?|wants?|likes?) (\w+ ){0,3}(answers|replies|responses|to be (called|addressed|answered))\b",
    r"|^[请請]?(先[说說给給][结結][论論]|[结結][论論]先行|用.{1,3}[文语語](回答|回[复覆])|回[答复覆](要|[请請]|尽量|盡量|[时時]))",
    r"|(我|用[户戶])(希望|喜[欢歡]|偏好|要求)[^他她]{0,12}(回答|回[复覆]|先[说說给給][结結][论論])",
);
/// Gives the words to someone else.
static ATTRIBUTED: Pattern = pattern!(
    r"\b(used to (say|tell)|always (said|says|told)|as (they|the saying|my \w+) (says?|said|goes)|my \w+ (said|says|told me)$)",
    r"|[常总總老]是?(跟我|[对對]我)?[这這]?[么麼]?[说說]的?$|俗[话話]",
);
static CALL_ME: Pattern = pattern!(r"^(please,? )?call me (?<name>.+)|^[请請]?叫我(?<chinese>.+)");
/// What follows "call me" when it is no name.
static NO_NAME: Pattern = pattern!(
    r"^(a|an|at|on|in|if|when|after|before|back|later|now|today|tonight|tomorrow|next|this|\w+day)\b|\bbut\b",
    r"|^(起床|起来|起來|一[声聲下]|去|来|來|怎|干|幹|做|吃)",
);
static FOR_GOOD_CHINESE: Pattern = pattern!(
    r"^[请請]?你?(以[后後]|今[后後]|往[后後]|[从從][现現]在([开開]始|起)|[从從]今(以[后後]|往[后後])|始[终終]|一律|永[远遠])[, ]?(?<request>.+)",
);
/// An imperative shows by a word of asking or forbidding, or by a verb for what an assistant does.
static IMPERATIVE_CHINESE: Pattern = pattern!(
    r"[请請][^假客教]|不要|不[许許准]|^都?你?[别別][^人的]|[记記]得|[务務]必|一律|[帮幫给給]我|你(都|要|必[须須]|得|先|只|每次|直接)",
    r"|^你?[都要先只少多]*(直接|尽量|盡量)?(用|使用|[说說写寫]|回答|回[复覆]|叫我|[称稱]呼|提醒|列|把|按|保持|[输輸]出|翻[译譯]|解[释釋]|推[荐薦]",
    r"|[简簡][短洁潔]|[详詳][细細]|附|加上|[带帶]上|默[认認]|所有|每次|代[码碼]|跟我|和我)",
);
/// A prediction, a question, a plan of one's own, a maxim about an attitude, or a set phrase.
static REMARK_CHINESE: Pattern = pattern!(
    r"^我[^你请請]*$|^你?(就|也|可能|也[许許]|大概|[会會])|[吗嗎呢?]$|^(不要|[别別])(放[弃棄]|[低高]估|小看|[后後]悔|害怕|灰心)|就[行好]$|^[记記]得[那他她你]",
    r"|多多?([关關]照|指教|包涵|保重)|^你?可?[别別]([说說]我|怪)",
);

/// Whether a statement tells the assistant how to behave in every conversation.
pub fn is_standing(statement: &str) -> bool {
    if statement.chars().nth(MAX_CHARS).is_some() {
        return false;
    }
    let plain = text::straighten(&text::canonical(statement));
    !ATTRIBUTED.is_match(&plain) && is_lasting_request(&plain)
}

fn is_lasting_request(plain: &str) -> bool {
    if let Some(found) = FOR_GOOD_CHINESE.captures(plain) {
        return IMPERATIVE_CHINESE.is_match(&found["request"]) && !REMARK_CHINESE.is_match(&found["request"]);
    }
    let request = FOR_GOOD.replace(plain, "");
    if let Some(found) = CALL_ME.captures(&request) {
        return found.name("name").or(found.name("chinese")).is_some_and(|name| !NO_NAME.is_match(name.as_str()));
    }
    if let Some(found) = ALWAYS.captures(&request) {
        return is_imperative(&found["request"]) && !EXPERIENCE.is_match(&found["request"]);
    }
    let is_for_good = request.len() < plain.len();
    ABOUT_REPLIES.is_match(&request) || (is_for_good && (ADDRESS.is_match(&request) || is_imperative(&request)))
}

/// Whether a clause opens with the base form of a verb: a common one, or any word with an object after it.
fn is_imperative(clause: &str) -> bool {
    let mut words = clause.split([' ', ',']).filter(|word| !word.is_empty());
    let verb = words.next().unwrap_or_default();
    let has_object = words.next().is_some_and(|next| {
        text::listed!(next, "a" "all" "an" "any" "anything" "each" "every" "everything" "me" "my" "our" "the" "your")
    });
    let is_common = text::listed!(verb, "add" "address" "answer" "apologise" "apologize" "ask" "assume" "attach" "avoid"
        "be" "begin" "book" "call" "check" "cite" "close" "comment" "commit" "confirm" "convert" "create" "default"
        "delete" "deploy" "do" "double-check" "drop" "edit" "end" "explain" "finish" "follow" "format" "give" "greet"
        "include" "indent" "keep" "label" "leave" "let" "link" "list" "make" "mention" "merge" "name" "offer" "open"
        "prefer" "prefix" "provide" "push" "put" "quote" "recommend" "refer" "remind" "reply" "respond" "return" "round"
        "run" "say" "schedule" "send" "share" "show" "sign" "skip" "sort" "speak" "spell" "start" "stick" "stop"
        "suggest" "summarise" "summarize" "talk" "tell" "test" "touch" "translate" "treat" "try" "use" "verify" "warn"
        "wrap" "write");
    is_common || (has_object && text::could_be_base_verb(verb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_request_is_an_instruction() {
        let missed: Vec<_> = [
            "From now on, answer in Chinese",
            "answer in Chinese from now on",
            "Going forward, when you write SQL, use lower case",
            "From now on I want you to skip the summary",
            "In future don't apologise",
            "Conclusion first",
            "Never use emoji",
            "Always rebase the branch first",
            "Please always give metric units.",
            "Call me Captain",
            "User prefers short answers",
            "以后请用中文回答",
            "以後都先給我結論",
            "从现在开始，不要用表情符号",
            "以后我问代码时，你只给命令",
            "今后代码注释一律用英文",
            "叫我老周",
            "先说结论",
        ]
        .into_iter()
        .filter(|request| !is_standing(request))
        .collect();
        assert_eq!(missed, [""; 0]);
    }

    #[test]
    fn a_remark_or_a_plan_is_none() {
        let mistaken: Vec<_> = [
            "Never been to Peru",
            "Never heard of that library",
            "Never had a cat",
            "Never run into this before",
            "Never thought the build would pass",
            "Never a dull moment",
            "Never mind the rain",
            "Always happens on Mondays",
            "Always loved the sea",
            "Always good to know",
            "Always the same story",
            "From now on I cycle to work",
            "From now on Priya handles the invoices",
            "Going forward, prices will rise",
            "Things get harder from now on",
            "Call me tomorrow",
            "Call me paranoid, but I lock the shed",
            "I always drink tea",
            "The answer is 42",
            "以后我每天跑步",
            "以后再说吧",
            "以后可能会搬家",
            "以后你就知道了",
            "永远搞不懂这个报错",
            "始终没找到原因",
            "叫我起床",
            "永远别小看一只鹅",
            "Never run it on Windows myself",
            "我希望他早点回复",
            "Never lend your tools, as my uncle says",
            "今后还请多多指教",
            "以后可别怪我",
        ]
        .into_iter()
        .filter(|remark| is_standing(remark))
        .collect();
        assert_eq!(mistaken, [""; 0]);
    }
}
