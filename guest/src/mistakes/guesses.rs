//! Recognises the guesses of MyMem 1.0 in what it stored.
//!
//! Its records do not say whether a rule, the user or the model ended a fact. So these are its rules, as far as they
//! are needed to tell that. They read stored data only, and must not change.

use crate::text::{self, Pattern, pattern};

const CLAIM_CHARS: usize = 300;

static SELF: Pattern = pattern!(r"\b(the )?user('s)?\b|用户|\bi'm\b|\bi've\b|\b(can't|cannot|won't)\b|n't\b");
/// Words that date a statement or lend it force, and do not change what it claims.
static FILLER: Pattern = pattern!(
    r"\b(a|an|the|do|does|did|now|nowadays|these days|any ?more|currently|really|actually|also|still|just|definitely",
    r"|please|always|very much|a lot|at all|from now on|going forward)\b",
    r"|从现在(开始|起)|现在|如今|目前|已经|其实|真的|非常|特别|以后|今后|请|也|还是|很|了|的|啦|都",
);
static NEGATION: Pattern = pattern!(r"\b(no longer|not|never|no)\b|不再|再不|没有|不要|不|没|别");
static CHANGE: Pattern = pattern!(
    r"\b(now|moved|changed|switched|rescheduled|updated|upgraded|instead|these days|actually|correction)\b",
    r"|现在|如今|搬到|搬去|改成|改到|改为|改用|换成|换到|其实",
);
static STANCE: Pattern = pattern!(
    r"^i (?<not>not |no longer |never )?(?:(?<likes>like|love|enjoy|adore|am fond of|am into)|hate|dislike|detest",
    r"|can not stand|am sick of)s? (?<what>.+)$",
);
static STANCE_ZH: Pattern = pattern!(r"^我(?<not>不再|不太|不)?(?:(?<likes>喜欢|喜爱|热爱|爱)|讨厌|受不)(?<what>.+)$");
static SWITCH: Pattern = pattern!(
    r"\bswitched from (?<a>.+?) to |\binstead of (?<b>.+)$|^i prefers? .+ (?:over|to) (?<c>.+)$",
    r"|从(?<d>.+?)(?:换成|换到|改成|改用)|不再?(?:用|喝|吃)(?<e>[^,，]+)[,，]改",
);
/// All that a habit may say besides its object, for a switch to end it.
static HABIT: Pattern =
    pattern!(r"^(i|we|use|drink|prefer|drive|usually|like|over|to|for|我|们|用|喝|吃|开|喜|欢|平|时|使)$");
static SETTING: Pattern = pattern!(r"^(?<subject>.{2,60}?)(?: (?:is|are) |是|为|在)(?<value>.+)$");
static MOVE: Pattern = pattern!(
    r"^(?<subject>.{1,60}?) ?(?:(?:has |have |was |is )?(?:moved|changed|rescheduled|switched|upgraded) to |搬到|搬去|改成|改到|改为|换成|换到)(?<value>.+)$",
);
static OF_A_KIND: Pattern = pattern!(
    r"^(\d[\d.:-]*\w{0,2}|(mon|tue|wedn|thur|fri|satur|sun)\w*day|january|february|march|april|june|july|august",
    r"|(septem|octo|novem|decem)ber|one|two|three|four|five|six|seven|eight|nine|ten|[一二两三四五六七八九十日])$",
);

/// Things of which a person has one at a time. The first group that matched is the value.
static ATTRIBUTES: [Pattern; 7] = [
    pattern!(
        r"^i (?:lives? in|am (?:based|living) in|(?:have |has )?(?:moved|relocated) to) (\D+)$|^我(?:住在|搬到|搬去|定居在?)(\D+)$"
    ),
    pattern!(r"^i (?:works? (?:at|for)|am working (?:at|for)) (\D+)$|^我(?:在|跳槽到|跳槽去)([^,，]+?)(?:工作|上班)$"),
    pattern!(r"^i works? as (.+)$|^my (?:job|occupation) is (.+)$|^我(?:职业|工作)是(.+)$"),
    pattern!(r"^my name is (.+)$|^我(?:叫|名字[是叫])(.+)$"),
    pattern!(r"^call me (.+)$|^叫我(.+)$"),
    pattern!(r"^i (?:am|is|turned) (\d+)(?: years old)?$|^我(?:今年)?(\d+)岁$"),
    pattern!(
        r"^(?:answer|reply|respond|speak|write)(?: to)?(?: me)? in (english|\w+(?:ese|ish|an|ch))$|^你?用(.{1,3}[文语])(?:回答|回复)我?$"
    ),
];
static ONE_OF_A_SUBJECT: Pattern = pattern!(
    r"\b(favou?rite|preferred|main|default|current)\b|\b(name|number|email|address|birthday|time ?zone|manager|boss|size",
    r"|deadline|colou?r|port|version)$|最喜欢|最爱|默认|(名字|号码?|邮箱|地址|生日|时区|经理|老板|尺码|端口|版本)$",
);

static PASSING: Pattern = pattern!(
    r"\b(i'm|i am|we're|we are|user is) (in|at|on|out|off|away|busy|sick|ill|free|staying|working|travel+ing|fasting)\b",
    r"|\b(i have|user has) (a cold|a fever|a headache|the flu|the day off)",
    r"|(我|用户)[^，,]{0,16}(在[^，,]{1,8}$|出差|休假|请假|感冒|发烧|头疼|居家办公|值班|没空|有空)",
);
static PERIOD: Pattern = pattern!(
    r"\b(today|tonight|this (morning|afternoon|evening|week|weekend|month))\b|今天|今晚|[这本]个?(周|星期|月)"
);

/// Whether 1.0 took a statement for a passing state.
pub fn expired(statement: &str) -> bool {
    let plain = text::straighten(&text::canonical(statement));
    PASSING.is_match(&plain) && PERIOD.is_match(&plain)
}

/// Whether 1.0 retired one statement for another by rule.
pub fn retired(old: &str, new: &str) -> bool {
    let Some((old, new)) = Claim::new(old).zip(Claim::new(new)) else { return false };
    let is_negated = new.words == old.words && new.negations % 2 != old.negations % 2;
    let is_extended = [",", " and "]
        .iter()
        .any(|joint| new.plain.strip_prefix(&old.plain).is_some_and(|rest| rest.starts_with(joint)));
    let guesses = [
        Claim::changes_stance,
        Claim::changes_attribute,
        Claim::switches,
        Claim::changes_setting,
        Claim::changes_value,
    ];
    is_negated || is_extended || guesses.iter().any(|guess| guess(&new, &old).unwrap_or(false))
}

/// The subject of a statement. When a rule replaced it, 1.0 added this to the entities of a successor that lacked the word.
pub fn subject(statement: &str) -> Option<String> {
    const OF_ATTRIBUTES: [[&str; 2]; 7] = [
        ["live", "住在"],
        ["work", "工作"],
        ["job", "职业"],
        ["name", "名字"],
        ["call", "叫我"],
        ["age", "年龄"],
        ["answer", "回答"],
    ];
    let plain = Claim::new(statement)?.plain;
    if let Some(attribute) = ATTRIBUTES.iter().position(|attribute| attribute.is_match(&plain)) {
        return Some(OF_ATTRIBUTES[attribute][usize::from(plain.contains(text::is_cjk))].to_owned());
    }
    let subject = MOVE.captures(&plain).or_else(|| SETTING.captures(&plain))?.name("subject")?.as_str();
    let subject = subject.trim_start_matches("my ").trim_start_matches("our ").trim_start_matches('我');
    (!subject.is_empty() && subject != "i").then(|| subject.to_owned())
}

struct Claim {
    plain: String,
    words: Vec<String>,
    negations: usize,
    announces_change: bool,
}

impl Claim {
    fn new(statement: &str) -> Option<Self> {
        if statement.chars().nth(CLAIM_CHARS).is_some() {
            return None;
        }
        let folded = text::straighten(&text::canonical(statement));
        let personal = SELF.replace_all(&folded, |found: &regex::Captures| match &found[0] {
            "用户" => "我",
            "i'm" => "i am",
            "i've" => "i have",
            "can't" | "cannot" => "can not",
            "won't" => "will not",
            "n't" => " not",
            owner if owner.ends_with("'s") => "my",
            _ => "i",
        });
        let plain = FILLER.replace_all(&personal, "").split_whitespace().collect::<Vec<_>>().join(" ");
        let plain = plain.trim_matches([',', ':', ' ']).replace("i is ", "i am ");
        let words = words(&NEGATION.replace_all(&plain, " "));
        let negations = NEGATION.find_iter(&plain).count();
        let announces_change = CHANGE.is_match(&folded);
        (!words.is_empty()).then_some(Self { plain, words, negations, announces_change })
    }

    fn changes_stance(&self, old: &Self) -> Option<bool> {
        let read = |claim: &Self| {
            let found = STANCE.captures(&claim.plain).or_else(|| STANCE_ZH.captures(&claim.plain))?;
            Some((words(found.name("what")?.as_str()), found.name("likes").is_some() != found.name("not").is_some()))
        };
        let (what, likes) = read(self)?;
        let (old_what, old_likes) = read(old)?;
        Some(what == old_what && likes != old_likes)
    }

    fn changes_attribute(&self, old: &Self) -> Option<bool> {
        let is_bare = !old.plain.contains([',', ';']) && !old.plain.contains(" and ");
        let value = |attribute: &Pattern, claim: &Self| Some(words(first_group(attribute, &claim.plain)?));
        let (new, old) = ATTRIBUTES.iter().find_map(|attribute| value(attribute, self).zip(value(attribute, old)))?;
        Some(is_bare && !new.starts_with(&old) && !old.starts_with(&new))
    }

    fn switches(&self, old: &Self) -> Option<bool> {
        let left = words(first_group(&SWITCH, &self.plain)?);
        let is_habit = old.words.iter().all(|word| self.words.contains(word) || HABIT.is_match(word));
        Some(old.negations == 0 && is_habit && old.words.windows(left.len().max(1)).any(|window| window == left))
    }

    fn changes_setting(&self, old: &Self) -> Option<bool> {
        let [new_parts, old_parts] =
            [self, old].map(|claim| MOVE.captures(&claim.plain).or_else(|| SETTING.captures(&claim.plain)));
        let (new_parts, old_parts) = new_parts.zip(old_parts).filter(|_| self.negations + old.negations == 0)?;
        let frame = |value: &str| {
            let (values, frame): (Vec<_>, Vec<_>) = words(value).into_iter().partition(|word| OF_A_KIND.is_match(word));
            let frame: Vec<_> = frame.into_iter().filter(|word| !matches!(word.as_str(), "on" | "at" | "in")).collect();
            (!values.is_empty()).then_some(frame)
        };
        let is_same_slot = frame(&new_parts["value"]).is_some_and(|new| Some(new) == frame(&old_parts["value"]));
        let subject = &new_parts["subject"];
        let is_self = matches!(subject, "i" | "we" | "我" | "我们");
        let is_move = MOVE.is_match(&self.plain);
        let is_single = is_same_slot || (!is_self && (is_move || ONE_OF_A_SUBJECT.is_match(subject)));
        Some(if words(subject) == words(&old_parts["subject"]) {
            is_single
        } else {
            is_self && is_move && is_same_slot
        })
    }

    fn changes_value(&self, old: &Self) -> Option<bool> {
        let differing: Vec<_> = self.words.iter().zip(&old.words).filter(|(new, old)| new != old).collect();
        let [(new_word, old_word)] = differing[..] else { return None };
        let are_values = OF_A_KIND.is_match(new_word) && OF_A_KIND.is_match(old_word);
        Some(self.announces_change && self.words.len() == old.words.len() && are_values)
    }
}

fn first_group<'a>(pattern: &Pattern, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}

fn words(plain: &str) -> Vec<String> {
    let spaced: String =
        plain.chars().flat_map(|c| if text::is_cjk(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    let trimmed = spaced.split_whitespace().map(|word| word.trim_matches([',', '.', '!', ';', ':', '"', '。', '、']));
    let base = |word: &str| match word {
        "has" => "have".to_owned(),
        _ => word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word).to_owned(),
    };
    trimmed.filter(|word| !word.is_empty()).map(base).collect()
}
