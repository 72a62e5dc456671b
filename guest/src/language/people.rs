//! Tells whom a statement is about, from the closed class of words for a person's relations.

use crate::text::{self, Wording};

/// How near someone stands to the speaker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Circle {
    /// A partner, a child or a pet.
    Household,
    Relative,
    Acquaintance,
}

const RELATIONS: [(Circle, &str); 3] = [
    (
        Circle::Household,
        "wife husband partner spouse girlfriend boyfriend fiance fiancee fiancé fiancée son daughter kid child children baby \
         toddler twin eldest youngest stepson stepdaughter dog cat puppy kitten \
         老婆 老公 妻子 丈夫 太太 先生 爱人 媳妇 对象 女朋友 男朋友 女友 男友 儿子 女儿 闺女 孩子 小孩 宝宝 娃 狗 猫",
    ),
    (
        Circle::Relative,
        "mother father mum mom dad parent sister brother sibling aunt uncle cousin niece nephew grandmother grandfather \
         grandma grandpa gran granny grandson granddaughter grandparent ex \
         妈 爸 母亲 父亲 父母 姐 妹 哥 弟 叔 舅 姑 姨 伯 婶 嫂 侄 甥 奶奶 爷爷 外婆 外公 姥 祖母 祖父 婆婆 公公 岳 孙 前妻 前夫",
    ),
    (
        Circle::Acquaintance,
        "friend mate boss manager supervisor colleague coworker teammate employee assistant intern client customer \
         neighbour neighbor landlord landlady teacher tutor student classmate coach doctor dentist therapist accountant \
         朋友 闺蜜 发小 同事 同学 老板 上司 领导 经理 主管 下属 助理 客户 邻居 房东 老师 导师 学生 教练 医生 合伙人",
    ),
];
/// How many words or characters may stand between "my" and the relation, as in "my little sister" and 我的大舅.
const MAX_MODIFIERS: usize = 2;

/// The circle of the person whom a statement is about. None if that is its speaker, or if it does not say.
pub fn subject_circle(statement: &str) -> Option<Circle> {
    let plain = text::simplified(statement);
    if plain.contains(text::is_cjk) { in_chinese(&plain) } else { in_english(&Wording::new(&plain)) }
}

fn relations() -> impl Iterator<Item = (Circle, &'static str)> {
    RELATIONS.into_iter().flat_map(|(circle, words)| words.split_whitespace().map(move |word| (circle, word)))
}

fn in_english(wording: &Wording) -> Option<Circle> {
    let words: Vec<&str> = wording.words().collect();
    let circle_of = |word: &str| relations().find(|(_, it)| word == *it || word.strip_suffix('s') == Some(it));
    let (place, (circle, _)) = words.iter().enumerate().find_map(|(place, word)| Some((place, circle_of(word)?)))?;
    let (before, after) = (&words[..place], &words[place + 1..]);
    let is_speaker =
        |at: usize| matches!(words[at], "i" | "im" | "we") || (words[at] == "user" && words[at + 1] != "s");
    let is_owned = before.iter().rev().take(MAX_MODIFIERS + 1).any(|word| matches!(*word, "my" | "our" | "s"));
    // "Manager at Initech" is a job, and "wife is a nurse" has only dropped its "my".
    let has_dropped_owner = place == 0 && circle != Circle::Acquaintance;
    let is_shared = after.starts_with(&["and", "i"]);
    ((is_owned || has_dropped_owner) && !is_shared && !(0..place).any(is_speaker)).then_some(circle)
}

fn in_chinese(statement: &str) -> Option<Circle> {
    let found = relations()
        .filter(|(_, word)| !word.is_ascii())
        .filter_map(|(circle, word)| Some((statement.find(word)?, circle, word)));
    let (place, circle, word) = found.min_by_key(|(place, ..)| *place)?;
    let (before, after) = (&statement[..place], &statement[place + word.len()..]);
    let owner_end = ["我", "用户"].iter().filter_map(|owner| Some(before.rfind(owner)? + owner.len())).max();
    let between = before[owner_end.unwrap_or(0)..].trim_start_matches(['们', '的', '家']);
    let is_owned = between.chars().count() <= MAX_MODIFIERS
        && between.chars().all(|it| "大小二三老表堂亲外好男女新位个一".contains(it));
    let is_shared = ["和我", "跟我"].iter().any(|with| after.trim_start_matches(word).starts_with(with));
    let has_spoken_of_self = before.matches('我').count() > 1;
    (is_owned && !is_shared && !has_spoken_of_self).then_some(circle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_about_a_relation_is_theirs() {
        for (circle, statements) in [
            (Circle::Household, ["wife is a vet", "User's son has asthma", "我家狗叫豆豆", "女儿在上幼儿园"]),
            (
                Circle::Relative,
                ["My little sister lives in Cork", "Olu is my uncle", "我的表姐是律师", "我媽媽住在台南"],
            ),
            (
                Circle::Acquaintance,
                ["My boss's name is Ida", "Our neighbours moved", "老周是我的同事", "用户的房东姓马"],
            ),
        ] {
            assert_eq!(statements.map(subject_circle), [Some(circle); 4], "{statements:?}");
        }
    }

    #[test]
    fn one_about_the_speaker_is_not() {
        let statements = [
            "I live in Cork with my wife",
            "My husband and I moved to Cork",
            "Manager at a bakery",
            "User is a teacher",
            "My name is Ida",
            "我是老师",
            "我当医生十年了",
            "我和老婆住在苏州",
            "老公和我搬到了苏州",
            "我叫孙悦",
        ];
        assert_eq!(statements.map(subject_circle), [None; 10]);
    }
}
