//! Labels a statement with the classifier, where nobody gave it a label.

use super::claim;
use crate::api::Category;
use crate::text::{self, Pattern, pattern};
use mymem_classifier::{self as classifier, Kind, Prediction, classify};

const LASTING: [Kind; 2] = [Kind::Fact, Kind::Instruction];
pub(super) const ASKING: [Kind; 3] = [Kind::Request, Kind::Advice, Kind::Forget];
/// How much worse it is to keep a request as a fact than to keep a remark.
const REQUEST_COST: f32 = 12.0;
const MAX_INSTRUCTION_CHARS: usize = 300;
/// An instruction goes with every prompt, so the classifier must be surer of it than of a fact.
const MIN_INSTRUCTION: f32 = 0.7;

static FOR_GOOD: Pattern = pattern!(
    r"(?i)^(please,? )?(always|never|from now on|going forward|in (the )?future)\b|^请?你?([以今往]后|从现在|从今)",
);
static QUESTION: Pattern = pattern!(r"[?？吗呢哪啥几]|什么|怎|多[少久]|会不会|是不是");

/// Rules never revise an event, and it fades sooner, so a doubt goes to another category.
const EVENT_WEIGHT: f32 = 0.5;

/// A change, such as a move, has the category of what it changed.
pub fn guess_category(statement: &str) -> Category {
    let may_be_event = !claim::tells_a_change(statement);
    let weight = |(category, probability): &(classifier::Category, f32)| match category {
        classifier::Category::Events => probability * EVENT_WEIGHT * f32::from(may_be_event),
        _ => *probability,
    };
    let likeliest = classify(statement).categories().max_by(|left, right| weight(left).total_cmp(&weight(right)));
    match likeliest.map_or(classifier::Category::Entities, |(category, _)| category) {
        classifier::Category::Profile => Category::Profile,
        classifier::Category::Preferences => Category::Preferences,
        classifier::Category::Entities => Category::Entities,
        classifier::Category::Events => Category::Events,
        classifier::Category::Cases => Category::Cases,
        classifier::Category::Patterns => Category::Patterns,
    }
}

/// Whether a statement tells the assistant how to behave in every conversation.
pub fn is_standing(statement: &str) -> bool {
    is_instruction(statement, &classify(statement))
}

/// As [`is_standing`], for a statement that has been classified.
pub(super) fn is_instruction(statement: &str, prediction: &Prediction) -> bool {
    statement.chars().nth(MAX_INSTRUCTION_CHARS).is_none()
        && prediction.probability(instruction_kinds(statement)) >= MIN_INSTRUCTION
}

/// Whether a statement opens by saying that it holds for good, and asks no question.
pub(super) fn is_for_good(statement: &str) -> bool {
    let plain = text::simplified(statement);
    FOR_GOOD.is_match(&plain) && !QUESTION.is_match(&plain)
}

/// A request that says it holds for good is an instruction, whatever it asks for.
fn instruction_kinds(statement: &str) -> &'static [Kind] {
    if is_for_good(statement) { &[Kind::Instruction, Kind::Request] } else { &[Kind::Instruction] }
}

pub(super) fn instruction_log_odds(statement: &str, prediction: &Prediction) -> f32 {
    if !is_for_good(statement) {
        return log_odds(prediction.probability(&LASTING), prediction);
    }
    let probability = prediction.probability(instruction_kinds(statement));
    (probability / (1.0 - probability).max(f32::EPSILON)).ln()
}

/// "I like short answers" may be read as either, so an instruction's share counts if the fact's is the larger.
pub(super) fn fact_log_odds(prediction: &Prediction) -> f32 {
    let [fact, instruction] = LASTING.map(|kind| prediction.probability(&[kind]));
    log_odds(if fact >= instruction { fact + instruction } else { fact }, prediction)
}

/// They are cost-sensitive: see [`REQUEST_COST`].
fn log_odds(probability: f32, prediction: &Prediction) -> f32 {
    let against = 1.0 - probability + (REQUEST_COST - 1.0) * prediction.probability(&ASKING);
    (probability / against.max(f32::EPSILON)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_category_is_reached_in_both_languages() {
        for (category, statements) in [
            (Category::Profile, ["I am allergic to penicillin", "我住在成都"]),
            (Category::Preferences, ["I prefer oolong", "我不吃香菜"]),
            (Category::Entities, ["The north kiln fires at 1200 C", "小林负责灌溉系统"]),
            (Category::Events, ["We decided on drip lines", "下周三预约了牙医"]),
            (Category::Cases, ["The pump stalled; fixed by bleeding the line", "重启网关解决了断线"]),
            (Category::Patterns, ["Before a frost, drain the hose", "每次部署前先备份"]),
        ] {
            assert_eq!(statements.map(guess_category), [category; 2], "{statements:?}");
        }
    }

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
            "以后请在周报末尾附一张图",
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
            "以后怎么给它换盆",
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
