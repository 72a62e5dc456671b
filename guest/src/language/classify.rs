//! Guesses a statement's category when nobody gave one.

use crate::api::Category;
use crate::text::{self, Pattern, pattern};

static CASE: Pattern = pattern!(
    r"\b(fixed|solved|resolved|worked around|root cause|the fix (is|was)|turned out)\b",
    r"|解决了|修复了|修好了|根本原因|排查",
);
static PATTERN: Pattern = pattern!(
    r"\b(whenever|every time|rule of thumb|pitfall|lesson|works best|the trick is|best way to|make sure to)\b",
    r"|^(when|before|after|to) [^,]{3,60}, |每次|每当|教训|经验是|诀窍|最好先|切记",
);
static PREFERENCE: Pattern = pattern!(
    r"\b(prefers?|likes?|loves?|enjoys?|hates?|dislikes?|favou?rite|rather|fond of|fan of|(can't|cannot) stand",
    r"|always|never|usually|from now on|going forward)\b",
    r"|喜欢|喜爱|讨厌|偏好|偏爱|最爱|爱吃|爱喝|习惯|受不了|不吃|不喝|从不|总是|通常|以后|今后|从现在",
);
static EVENT: Pattern = pattern!(
    r"\b(yesterday|tomorrow|tonight|(last|next) (week|month|year|night|\w+day)|ago|decided|agreed|went|visited|met",
    r"|attended|booked|bought|appointment|\d{4}-\d\d-\d\d)\b",
    r"|昨天|前天|明天|后天|今晚|上周|下周|上个?月|下个?月|去年|决定|去了|参加了|买了|预约|约了|\d+月\d+[日号]",
);
/// A date that is a lasting value, and no event.
static BIRTH_DATE: Pattern = pattern!(r"^my (birthday|date of birth) is\b|^我的?(生日|出生日期)[是在为為]");
static PROFILE: Pattern = pattern!(
    r"\b(my name|call me|i am|i'm|i live|i work|i speak|i study|i was born|my (birthday|goal|job|age)|allergic",
    r"|(the )?user (is|lives|works|speaks))\b",
    r"|我叫|我是|我住|我在.{1,12}(工作|上班|读书)|我今年|我的(名字|生日|目标|职业)|过敏|用户(是|住|叫)",
);

pub fn guess_category(statement: &str) -> Category {
    let opening = text::straighten(&text::fold(&text::shorten(statement, 400)));
    let cues = [
        (&CASE, Category::Cases),
        (&PATTERN, Category::Patterns),
        (&PREFERENCE, Category::Preferences),
        (&BIRTH_DATE, Category::Profile),
        (&EVENT, Category::Events),
        (&PROFILE, Category::Profile),
    ];
    cues.iter().find(|(cue, _)| cue.is_match(&opening)).map_or(Category::Entities, |(_, category)| *category)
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
}
