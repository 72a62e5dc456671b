//! Reads what a statement claims, closely enough to tell by rule how it stands to another.
//!
//! Losing a true fact is worse than keeping a duplicate, so likeness alone never settles anything:
//! a rule must account for every word in which the two differ.

use crate::text::{self, Pattern, pattern};

/// Longer texts hold several claims, and only an exact repeat of one is recognised.
const CLAIM_CHARS: usize = 300;

/// How a new statement stands to an older one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Distinct,
    /// Both may be true, or one may be out of date.
    Conflicts,
    /// It says all that the older one does, and more.
    Extends,
    Replaces,
    /// It adds nothing.
    Repeats,
}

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

pub struct Claim {
    /// In the first person, without fillers and punctuation at its ends.
    plain: String,
    /// Words, numbers and single CJK characters, in order, without the negation.
    words: Vec<String>,
    negations: usize,
    announces_change: bool,
}

impl Claim {
    pub fn new(statement: &str) -> Option<Self> {
        if statement.chars().nth(CLAIM_CHARS).is_some() {
            return None;
        }
        let folded = text::canonical(statement).replace('’', "'");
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
        let (negations, announces_change) = (NEGATION.find_iter(&plain).count(), CHANGE.is_match(&folded));
        (!words.is_empty()).then_some(Self { plain, words, negations, announces_change })
    }

    pub fn relation_to(&self, old: &Self) -> Relation {
        let rules = [Self::same_words, Self::stance, Self::attribute, Self::switch, Self::extension, Self::setting];
        rules.iter().find_map(|rule| rule(self, old)).unwrap_or_else(|| self.one_value_apart(old))
    }

    /// Whether the two agree in every number and in polarity, without which no one may call them the same.
    pub fn agrees_in_detail(&self, other: &Self) -> bool {
        let values =
            |claim: &Self| claim.words.iter().filter(|word| OF_A_KIND.is_match(word)).cloned().collect::<Vec<_>>();
        self.negations % 2 == other.negations % 2 && values(self).iter().all(|value| values(other).contains(value))
    }

    /// What a statement sets a value for, such as "desk" in "my desk is on floor 2".
    pub fn subject(&self) -> Option<String> {
        if let Some(words) = self.attribute_words() {
            return words[usize::from(self.plain.contains(text::is_cjk))].split(' ').next().map(str::to_owned);
        }
        let subject = MOVE.captures(&self.plain).or_else(|| SETTING.captures(&self.plain))?.name("subject")?.as_str();
        Some(subject.trim_start_matches("my ").trim_start_matches("our ").trim_start_matches('我').to_owned())
            .filter(|subject| !subject.is_empty())
    }

    fn attribute_words(&self) -> Option<[&'static str; 2]> {
        const WORDS: [[&str; 2]; 7] = [
            ["live based moved relocated", "住在 搬到 定居"],
            ["work", "工作 上班"],
            ["job work occupation", "职业 工作"],
            ["name", "名字 我叫"],
            ["call", "叫我"],
            ["age years old turned", "年龄 岁"],
            ["answer reply respond speak write", "回答 回复"],
        ];
        ATTRIBUTES.iter().position(|attribute| attribute.is_match(&self.plain)).map(|index| WORDS[index])
    }

    /// The words in which an attribute may have been stated before, since a new value need not share any.
    pub fn earlier_wordings(&self) -> String {
        self.attribute_words().unwrap_or_default().join(" ")
    }

    fn same_words(&self, old: &Self) -> Option<Relation> {
        (self.words == old.words).then(|| match () {
            () if self.negations % 2 != old.negations % 2 => Relation::Replaces,
            // The same words, with the negation elsewhere.
            () if self.negations > 0 && words(&self.plain) != words(&old.plain) => Relation::Conflicts,
            () => Relation::Repeats,
        })
    }

    fn stance(&self, old: &Self) -> Option<Relation> {
        let read = |claim: &Self| {
            let found = STANCE.captures(&claim.plain).or_else(|| STANCE_ZH.captures(&claim.plain))?;
            Some((words(found.name("what")?.as_str()), found.name("likes").is_some() != found.name("not").is_some()))
        };
        let ((what, likes), (old_what, old_likes)) = (read(self)?, read(old)?);
        (what == old_what).then_some(if likes == old_likes { Relation::Repeats } else { Relation::Replaces })
    }

    fn attribute(&self, old: &Self) -> Option<Relation> {
        // A statement that goes on to say more is not replaced whole.
        let is_bare = !old.plain.contains([',', ';']) && !old.plain.contains(" and ");
        ATTRIBUTES.iter().filter(|_| is_bare).find_map(|attribute| {
            let value =
                |claim: &Self| Some(words(attribute.captures(&claim.plain)?.iter().skip(1).flatten().next()?.as_str()));
            let (value, old_value) = (value(self)?, value(old)?);
            match () {
                () if value == old_value => Some(Relation::Repeats),
                () if value.starts_with(&old_value) || old_value.starts_with(&value) => None,
                () => Some(Relation::Replaces),
            }
        })
    }

    /// "I switched from coffee to tea" ends "I drink coffee", and leaves "I am allergic to coffee" alone.
    fn switch(&self, old: &Self) -> Option<Relation> {
        let found = SWITCH.captures(&self.plain)?;
        let left = words(found.iter().skip(1).flatten().next()?.as_str());
        let is_habit = old.words.iter().all(|word| self.words.contains(word) || HABIT.is_match(word));
        let position = |words: &[String]| words.windows(left.len().max(1)).position(|window| window == left);
        let was_left_before = SWITCH.captures(&old.plain).is_some_and(|found| {
            found.iter().skip(1).flatten().next().is_some_and(|earlier| words(earlier.as_str()) == left)
        });
        (old.negations == 0 && is_habit && !was_left_before && position(&old.words).is_some())
            .then_some(Relation::Replaces)
    }

    /// One is the other with a further clause. "I like coffee cake" is no extension of "I like coffee".
    fn extension(&self, old: &Self) -> Option<Relation> {
        let extends = |long: &Self, short: &Self| {
            let rest = long.plain.strip_prefix(&short.plain).unwrap_or_default();
            [",", ";", " and ", " because ", " especially "].iter().any(|joint| rest.starts_with(joint))
        };
        extends(self, old).then_some(Relation::Extends).or(extends(old, self).then_some(Relation::Repeats))
    }

    /// Both give a value to one subject.
    fn setting(&self, old: &Self) -> Option<Relation> {
        let (new_parts, old_parts) = (
            MOVE.captures(&self.plain).or_else(|| SETTING.captures(&self.plain))?,
            MOVE.captures(&old.plain).or_else(|| SETTING.captures(&old.plain))?,
        );
        let (subject, old_subject) = (new_parts.name("subject")?.as_str(), old_parts.name("subject")?.as_str());
        let (value, old_value) = (words(new_parts.name("value")?.as_str()), words(old_parts.name("value")?.as_str()));
        let frame = |value: &[String]| {
            let is_frame = |word: &&String| !OF_A_KIND.is_match(word) && !is_place_word(word);
            value.iter().filter(is_frame).cloned().collect::<Vec<_>>()
        };
        let has_value = |value: &[String]| value.iter().any(|word| OF_A_KIND.is_match(word));
        let same_slot = frame(&value) == frame(&old_value) && has_value(&value) && has_value(&old_value);
        let bare =
            |value: &[String]| value[usize::from(value.first().is_some_and(|word| is_place_word(word)))..].to_vec();
        let is_self = |subject: &str| matches!(subject, "i" | "we" | "我" | "我们");
        if self.negations > 0 || old.negations > 0 {
            return None;
        }
        if bare(&value) == bare(&old_value) {
            let is_reworded = MOVE.is_match(&self.plain) != MOVE.is_match(&old.plain);
            return (is_reworded && words(subject) == words(old_subject)).then_some(Relation::Repeats);
        }
        if words(subject) == words(old_subject) && (same_slot || !is_self(subject)) {
            let is_single = same_slot || ONE_OF_A_SUBJECT.is_match(subject) || MOVE.is_match(&self.plain);
            return is_single.then_some(Relation::Replaces).or(self.announces_change.then_some(Relation::Conflicts));
        }
        // "I moved to floor 5" after "my desk is on floor 2".
        let is_own = ["my ", "our ", "我"].iter().any(|own| old_subject.starts_with(own));
        let is_move = is_self(subject) && MOVE.is_match(&self.plain) && !frame(&value).is_empty();
        (is_move && is_own && same_slot).then_some(Relation::Replaces)
    }

    /// The same sentence with another number or day, anywhere but in its subject.
    fn one_value_apart(&self, old: &Self) -> Relation {
        let differing: Vec<_> =
            self.words.iter().zip(&old.words).enumerate().filter(|(_, (new, old))| new != old).collect();
        let is_value = |(index, (new, old)): &(usize, (&String, &String))| {
            *index >= 2 && 2 * *index >= self.words.len() && OF_A_KIND.is_match(new) && OF_A_KIND.is_match(old)
        };
        let is_aligned = self.words.len() == old.words.len() && self.negations == old.negations;
        match (is_aligned && differing.len() == 1 && differing.iter().all(is_value), self.announces_change) {
            (true, true) => Relation::Replaces,
            (true, false) => Relation::Conflicts,
            (false, _) => Relation::Distinct,
        }
    }
}

fn is_place_word(word: &str) -> bool {
    matches!(word, "on" | "at" | "in")
}

/// Signs, inner punctuation and tense stay: -5 is not 5, C++ is not C, and "lived" is not "live".
/// Only the ending of "keeps" goes, so that the third person reads like the first.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Relation, pairs: &[(&str, &str)]) {
        let relation = |(old, new): &(&str, &str)| Claim::new(new).unwrap().relation_to(&Claim::new(old).unwrap());
        let wrong: Vec<_> =
            pairs.iter().map(|pair| (pair, relation(pair))).filter(|(_, found)| *found != expected).collect();
        assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
    }

    #[test]
    fn a_change_of_mind_or_of_value_replaces() {
        check(
            Relation::Replaces,
            &[
                ("The annex door may be propped open", "The annex door may not be propped open"),
                ("I don't drink coffee", "I drink coffee now"),
                ("User eats fish", "I no longer eat fish"),
                ("I enjoy jogging", "I cannot stand jogging now"),
                ("I live in Leeds", "I moved to Porto"),
                ("My favourite tea is oolong", "My favourite tea is sencha"),
                ("My desk is on floor 2", "My desk is on floor 5"),
                ("My desk is on floor 2", "I moved to floor 5"),
                ("Standup is at 9:30", "Standup moved to 10:00"),
                ("Bins go out on Monday", "Bins now go out on Thursday"),
                ("I drink coffee", "I switched from coffee to tea"),
                ("I prefer tabs over spaces", "I prefer spaces over tabs"),
                ("From now on, answer in Chinese", "Please reply in English"),
                ("我吃香菜", "我不吃香菜"),
                ("我喜欢跑步", "我现在讨厌跑步了"),
                ("我住在成都", "我搬到杭州了"),
                ("我的工位在2楼", "我搬到5楼了"),
                ("我最喜欢的茶是乌龙", "我最喜欢的茶是龙井"),
                ("以后请用中文回答", "以后用英文回复"),
            ],
        );
    }

    #[test]
    fn likeness_alone_changes_nothing() {
        check(
            Relation::Distinct,
            &[
                ("The north kiln fires at 1200 C", "The south kiln fires at 1200 C"),
                ("The ferry no longer runs on Sundays", "The ferry no longer takes bicycles"),
                ("Locker 48 is mine", "Locker 49 is mine"),
                ("Ana owes Bo money", "Bo owes Ana money"),
                ("My flight is to Oslo", "My flight is from Oslo"),
                ("I like coffee", "I like coffee cake"),
                ("I like tea", "I don't like green tea"),
                ("I write C", "I write C++"),
                ("I live on a boat", "I lived on a boat"),
                ("I am allergic to peanuts", "I am allergic to shellfish"),
                ("My sister is a doctor", "My sister is left-handed"),
                ("My desk is on floor 2", "My sister moved to floor 5"),
                ("I am allergic to coffee", "I switched from coffee to tea"),
                ("I live in Leeds and keep bees", "I moved to Porto"),
                ("北窑的温度是1200度", "南窑的温度是1200度"),
                ("我对花生过敏", "我对海鲜过敏"),
                ("我喜欢喝茶", "我喜欢喝咖啡"),
            ],
        );
    }

    #[test]
    fn another_value_with_no_word_of_change_is_a_conflict() {
        check(
            Relation::Conflicts,
            &[
                ("Bins go out on Monday", "Bins go out on Thursday"),
                ("The north kiln fires at 1200 C", "The north kiln fires at 1250 C"),
                ("我每天跑步5公里", "我每天跑步8公里"),
            ],
        );
    }

    #[test]
    fn rewordings_repeat_and_further_clauses_extend() {
        check(
            Relation::Repeats,
            &[
                ("User keeps bees", "I also keep bees."),
                ("I like tea", "I really love tea!"),
                ("I keep bees, mostly Carniolans", "I keep bees"),
                ("用户喜欢爬山", "我也很喜欢爬山"),
                ("My desk moved to floor 5", "My desk is on floor 5"),
            ],
        );
        check(
            Relation::Extends,
            &[("I keep bees", "I keep bees, mostly Carniolans"), ("我养蜜蜂", "我养蜜蜂，一共三箱")],
        );
    }
}
