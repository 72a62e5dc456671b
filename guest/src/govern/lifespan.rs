//! Tells from its words how long a statement holds, and whether it is a standing instruction.

use crate::model::{Moment, Zone};
use crate::text::{self, Pattern, pattern};
use jiff::ToSpan;

/// A state that the speaker is in for now. "Today I learned…" dates a statement, and is not one of these.
static PASSING: Pattern = pattern!(
    r"\b(i'm|i am|we're|we are|user is) (in|at|on|out|off|away|busy|sick|ill|free|staying|working|travel+ing|fasting)\b",
    r"|\b(i have|user has) (a cold|a fever|a headache|the flu|the day off)",
    r"|(我|用户)[^，,]{0,16}(在[^，,]{1,8}$|出差|休假|请假|感冒|发烧|头疼|居家办公|值班|没空|有空)",
);
static LASTING: Pattern = pattern!(
    r"\b(learn\w*|found out|reali[sz]\w+|discover\w*|diagnos\w+|allerg\w+|since|from|starting|as of|because)\b",
    r"|发现|得知|才知道|确诊|过敏|开始|起|因为",
);
static SPANS: [Pattern; 3] = [
    pattern!(r"\b(today|tonight|this (morning|afternoon|evening))\b|今天|今晚"),
    pattern!(r"\bthis week(end)?\b|[这本]个?(周|星期)"),
    pattern!(r"\bthis month\b|[这本]个?月"),
];

static ORDER: Pattern = pattern!(
    r"^(please,? )?((from now on|going forward|in (the )?future|from here on),? (please )?|always |never )",
    r"|^[^,]+,? (from now on|going forward)$|^请?你?(以后|今后|往后|从现在(开始|起)|从今(以后|往后)|始终|一律|永远)",
);
static OWN_PLAN: Pattern = pattern!(
    r"^((from now on|going forward|in (the )?future|from here on),? )?(i|we|my|our|the|it)\b|^never mind",
    r"|^(以后|今后|往后|从现在(开始|起)|从今(以后|往后))[，,]?(我|再)",
);
static ABOUT_REPLIES: Pattern = pattern!(
    r"^(please )?((answer|reply|respond)( to)?( me)? (in|with|briefly|concisely)|call me|address me|be (brief|concise)",
    r"|keep (your )?(answers|replies|responses))\b|^((give|put|state) (me )?(the )?)?conclusions? first\b",
    r"|\b(i|user) (always )?(prefers?|wants?|likes?) (\w+ ){0,3}(answers|replies|responses|to be (called|addressed|answered))\b",
    r"|^请?(叫我|先[说给]结论|结论先行|用.{1,3}[文语](回答|回复)|回[答复](要|请|尽量|时))|(我|用户)(希望|喜欢|偏好|要求).{0,12}(回答|回复|先[说给]结论)",
);

fn plain(statement: &str) -> Option<String> {
    statement.chars().nth(300).is_none().then(|| text::canonical(statement).replace('’', "'"))
}

/// When a passing state ends: at the end of the day, week or month that it names.
pub fn expiry(statement: &str, said: Moment, zone: &Zone) -> Option<Moment> {
    let plain = plain(statement)
        .filter(|plain| PASSING.is_match(plain) && !LASTING.is_match(&plain.replace("from home", "")))?;
    let today = zone.date(said);
    let last_day = match SPANS.iter().rposition(|span| span.is_match(&plain))? {
        0 => today,
        1 => today.checked_add(i64::from(6 - today.weekday().to_monday_zero_offset()).days()).ok()?,
        _ => today.last_of_month(),
    };
    zone.moment(last_day.tomorrow().ok()?.into())
}

/// Whether a statement tells the assistant how to behave in every conversation.
pub fn is_standing(statement: &str) -> bool {
    plain(statement)
        .is_some_and(|plain| ABOUT_REPLIES.is_match(&plain) || (ORDER.is_match(&plain) && !OWN_PLAN.is_match(&plain)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_passing_state_expires() {
        let (tuesday, zone) = ("2031-03-04T09:00:00Z".parse().unwrap(), Zone::parse(Some("+08:00")).unwrap());
        let ends = |statement| expiry(statement, tuesday, &zone).map(|moment| moment.to_string());
        assert_eq!(ends("I'm working from home today").as_deref(), Some("2031-03-04T16:00:00Z"));
        assert_eq!(ends("我这周在上海出差").as_deref(), Some("2031-03-09T16:00:00Z"));
        for lasting in [
            "Today I learned that I am allergic to penicillin",
            "I am in the choir",
            "我今天发现自己对青霉素过敏",
            "I bought a kiln today",
        ] {
            assert_eq!(ends(lasting), None, "{lasting}");
        }
    }

    #[test]
    fn instructions_are_told_from_plans_and_facts() {
        for order in [
            "From now on, answer in Chinese",
            "answer in Chinese from now on",
            "Conclusion first",
            "Never use emoji",
            "User prefers short answers",
            "以后请用中文回答",
            "先说结论",
        ] {
            assert!(is_standing(order), "{order}");
        }
        for other in [
            "From now on I cycle to work",
            "I always drink tea",
            "Never mind the rain",
            "以后我每天跑步",
            "The answer is 42",
        ] {
            assert!(!is_standing(other), "{other}");
        }
    }
}
