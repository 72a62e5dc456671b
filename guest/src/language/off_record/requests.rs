//! The forms of a request not to keep something. Each is matched in folded text that has no apostrophes.
//!
//! A request must fill the rest of its clause, so "don't save that file" is none.

use crate::text::{Pattern, Phrases, compile, pattern, phrases};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// Parts of every request, so that most messages are passed without compiling a pattern.
const HINTS: &str = "dont|not |never|no need|didnt|shouldnt|mustnt|neednt|record|between|keep th|keep it|forget|scratch that\
    |memory|confiden|delete |erase |别|別|不要|不用|不必|不许|不許|不准|不需|不想|不希望|无需|無需|勿|甭|忘|删|刪|撤回|保密|我没|我沒|当没|當沒|知道就|听听就|聽聽就";

/// A negative imperative. The `bare` ones are statements when a subject comes before them.
const DO_NOT: &str = concat!(
    r"\b((can|could|would|will) you (please )?not|you (should|must|need)(nt| not)|you (dont|do not) (need|have) to",
    r"|(rather|prefer( it)?( if| that)?|make sure) you (didnt|dont|did not|do not|not)",
    r"|((i|we) (really )?)?(dont|do not) (want|need) you( to)?",
    r"|(?<bare>dont|do not|never|no need to|(dont|do not) (need|have) to|not to))( ever| go| bother)?",
);
const KEEP: &str = r"((sav|stor|remember|record|keep|log|memori[sz]|retain|not|writ|put|add)(e|g?ing)?|(make|keep) an? (note|record) of)";
/// What was said or will be.
const WORDS: &str = concat!(
    r"((any of )?(my|the|that) (last|previous|next) (message|thing i said)|what (i am|im) (about|going) to (say|tell you)",
    r"|(what|anything|everything) (i|ive) (just )?(said|told you|wrote|mentioned|shared|say next)( about [^,.;:!?\n]{1,40})?)",
);
const THIS: &str = concat!(
    r"((any |all )?(of )?(this|that|it|these|those)",
    r"( (last |next )?(part|bit|one|info|information|details?|message|fact|stuff|conversation|chat))?",
    r"|the (next|following|last|above)( \w+)?)",
);
const MEMORY: &str = r"((your |the )?(long[- ]term )?(memory|memories|notes|records?)|my (profile|record))";
/// It opens a clause, or is said of the conversation. Anywhere else it may be a title.
const OFF_THE_RECORD: &str = concat!(
    r"(^|[^a-z ] ?|\b(but|and|so|ok(ay)?|btw|just|go|going|speaking|this|thats?|its?|say|said|told you|follows|we",
    r"|((the|this|that) )?((next|last) )?(bit|part|message))( (is|are|was|stays|all|strictly))* |\bstrictly )off[ -]the[ -]record",
);
const CLAUSE_END: &str = concat!(
    r"( (down|anywhere|about me|for later|pl(ease|s|z)|tho(ugh)?|ok(ay)?|alright|thanks|thx|lol|haha|btw|either|at all))*",
    r" ?([.,;:!?)\n-]|[^\x00-\x7f]|$|\b(but|and|because|since)\b)",
);

const DO_NOT_CHINESE: &str = concat!(
    r"(我不(想|希望|要)[让讓]?你|(?<bare_chinese>不要|[别別]|不用|不必|不[许許准]|不需要?|[无無]需|勿|甭))",
    r"(再|[帮幫给給替]我)?(把[^,。]{1,12})?",
);
const KEEP_CHINESE: &str = concat!(
    r"(([记記][录錄住下着著]?|保存|[储儲]存|存[档檔]?)(下[来來]|起[来來])?|留下?[记記纪紀][录錄]",
    r"|([记記存写寫放]|保存)[进進到在入]你?的?[记記][忆憶][里裡中]?|往你?的?[记記][忆憶][里裡中][记記存写寫放])",
);
const WORDS_CHINESE: &str =
    r"(我?(刚|剛|[上前下][一面]|接下)[^,。]{0,8}?|[这這那]([个個条條句段些]|件事|事)(话|話|消息|信息|[内內]容)?)";
const CLAUSE_END_CHINESE: &str = r"([了啊哦哈吧呀吗嗎嘛哟喔啦]|好不好|[好行可]以?[吗嗎])*([^一-鿿a-z0-9]|$)";

static NOT_TO_KEEP: Pattern = LazyLock::new(|| {
    let english = [
        format!(
            "{DO_NOT} {KEEP} (({THIS}|{WORDS})( (in|to|into|on) {MEMORY})?{CLAUSE_END}|(?<named>(that )?(i|im|my) ))"
        ),
        format!(
            r"\b(i )?(dont|do not) want {THIS} (to be )?(saved|stored|remembered|recorded|kept|(in|on) {MEMORY}){CLAUSE_END}"
        ),
        format!(
            r"\b{THIS} (shouldnt|mustnt|(should|must) not|is not to) be (saved|stored|remembered|recorded){CLAUSE_END}"
        ),
        format!(r"\bkeep {THIS} (out of {MEMORY}|between us|to yourself|confidential){CLAUSE_END}"),
        format!(r"\b(not for {MEMORY}|(stays |just )?between (us|ourselves|you and me)|in confidence){CLAUSE_END}"),
        format!(r"{OFF_THE_RECORD}({CLAUSE_END}| (i|im|my|we)\b)"),
    ];
    let chinese = format!(
        "({DO_NOT_CHINESE}{KEEP_CHINESE}({WORDS_CHINESE}|它)?|你?(知道|听听|聽聽)就(行|好|可以)|([帮幫给給替]我|[请請]|你要)保密){CLAUSE_END_CHINESE}"
    );
    compile(&format!("{}|{chinese}", english.join("|")))
});

static TO_FORGET: Pattern = LazyLock::new(|| {
    let english = format!(
        r"\b(?<bare>forget|scratch|delete|erase|remove) ({WORDS}|{THIS} from {MEMORY}|(that )?i (ever )?(said|mentioned|told you) (this|that|it|anything)){CLAUSE_END}|\b(?<bare_too>forget) (that|this){CLAUSE_END}|\b((can|could|would) you( please)?|please) forget (it|that|this){CLAUSE_END}"
    );
    let forget = "(忘[掉了记記]|[删刪][掉除了]|撤回)";
    let said = r"(我?(刚|剛)[才刚剛]?([说說]的[话話]?|那[句条條][话話]?|的[话話])|[上前]一[句条條](话|話|消息)?)";
    let chinese = format!(
        "((?<bare_chinese>{forget}{said}|把?{said}{forget})|就?[当當]我?[没沒]([说說][过過]?|[听聽看][见見到过過])){CLAUSE_END_CHINESE}"
    );
    compile(&format!("{english}|{chinese}"))
});

/// Ends the words before a statement, as in "I really don't remember that". 别 also ends other words.
static SUBJECT: Pattern = pattern!(
    r"\b(i|we|you|they|he|she|people|who|why|dont|never|(my|the|our|most|some) \w+s)",
    r"( (really|still|just|usually|honestly|often|also|even|always|normally|generally|actually|can|could|would|will|might",
    r"|should|try|tend|decided|prefer|chose|not|to))* $",
    r"|([我他她][们們]?[就也都还還]?|[特分区區告识識性级級类類]|不要|[别別])$",
);

pub struct Request {
    pub range: Range<usize>,
    /// Whether it asks to forget, and not to refrain from keeping.
    pub is_to_forget: bool,
    /// Whether it goes on to say what it means, as "don't remember that I …" does.
    pub names_a_fact: bool,
}

/// The first request in a text.
pub fn find(plain: &str) -> Option<Request> {
    static HINT: Phrases = LazyLock::new(|| phrases(HINTS.split('|')));
    if !HINT.is_match(plain) {
        return None;
    }
    let found = [(&NOT_TO_KEEP, false), (&TO_FORGET, true)].into_iter().filter_map(|(forms, is_to_forget)| {
        let request = forms.captures_iter(plain).find(|request| is_imperative(plain, request))?;
        let names_a_fact = request.name("named").is_some();
        Some(Request { range: request.get_match().range(), is_to_forget, names_a_fact })
    });
    found.min_by_key(|request| request.range.start)
}

/// A text without whatever has the form of a request.
pub fn without_any(plain: &str) -> String {
    let rest: Cow<str> = NOT_TO_KEEP.replace_all(plain, " ");
    TO_FORGET.replace_all(&rest, " ").into_owned()
}

fn is_imperative(plain: &str, request: &regex::Captures) -> bool {
    const SUBJECT_BYTES: usize = 64;
    let start = request.get_match().start();
    let before = &plain[plain.floor_char_boundary(start.saturating_sub(SUBJECT_BYTES))..start];
    let is_bare = ["bare", "bare_too", "bare_chinese"].iter().any(|name| request.name(name).is_some());
    // "Never store my passwords" is a standing instruction, and "don't put my name on it" is about something else.
    let words = request.get_match().as_str();
    let is_about_memory = ["sav", "stor", "rem", "record", "memori"].iter().any(|verb| words.contains(verb));
    let names_something_else = request.name("named").is_some() && (words.contains("never") || !is_about_memory);
    let is_about_putting_off = words.contains("for later") && (words.contains("sav") || words.contains("keep"));
    !(names_something_else || is_about_putting_off || is_bare && SUBJECT.is_match(before))
}
