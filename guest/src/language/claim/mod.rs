//! Reads what a statement claims, closely enough to tell by rule how it stands to another.
//!
//! Patterns cannot tell a change from a remark, so a rule retires a fact only on a proof: the same statement negated,
//! or the same subject with a new value of the same type. Anything that only looks like a change is a conflict, in
//! which both statements stay.

#[cfg(test)]
mod tests;

use super::values::{Template, is_placeholder};
use crate::text::{self, Pattern, pattern};

/// Longer texts hold several claims, and only an exact repeat of one is recognised.
const CLAIM_CHARS: usize = 300;
/// The words that may stand around a value, as "on floor" does. With more, the value is only a detail.
const MAX_FRAME_WORDS: usize = 3;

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

/// People often leave out the apostrophe.
static BARE_NEGATION: Pattern = pattern!(r"\b(do|does|did|is|are|has|have)nt\b");
static SELF: Pattern = pattern!(r"\b(the )?user('s)?\b|用[户戶]|\bi'?m\b|\bi'?ve\b|\b(can'?t|cannot|won'?t)\b|n't\b",);
/// Words that date a statement or lead into it, and do not change what it claims.
static FILLER: Pattern = pattern!(
    r"^(no|nope|sorry|oops|correction|update|不|不对|不對|不是|更正|抱歉|不好意思)[,:] ?|^the\b|^[请請]",
    r"|\b(do|does|now|nowadays|these days|any ?more|currently|really|actually|also|still|definitely|please|at all",
    r"|from now on|going forward)\b",
    r"|[从從][现現]在(开始|開始|起)|[现現]在|如今|目前|已[经經]|其[实實]|真的|以[后後][都请請]?|今[后後]|也|[还還]是|的|[了啦]$",
);
/// Words of degree. After a negation they are what is denied: "I don't always drink tea".
static INTENSIFIER: Pattern = pattern!(r"\b(just|always|very much|a lot)\b|非常|特[别別]|很");
static NEGATION: Pattern = pattern!(r"\b(no longer|not|never|no) |^(不要|别|別)|不再|再也不|不");
/// With one of these, a statement and its negation can both be true.
static PARTIAL: Pattern = pattern!(
    r"\b(if|when|whenever|unless|while|who|which|that|because|until|some|sometimes|often|many|might|friend)\b|\?",
    r"|如果|要是|的[话話]|有[时時些的]|[时時]候|可能|[吗嗎]|不[^,]*的[^,]",
);
static CHANGE: Pattern = pattern!(
    r"\b(now|moved|changed|switched|rescheduled|updated|upgraded|instead|these days|correction)\b",
    r"|[现現]在|如今|搬[到去]|改[成到为為用]|[换換][成到]",
);
/// Says that there is one more, which is no change.
static ADDITION: Pattern = pattern!(r"\b(also|too|another|other|second|as well|plus)\b|也|[还還]有|[还還]在|另|兼");

/// A subject and its value. The first that matches counts.
static SETTINGS: [Pattern; 3] = [
    pattern!(
        r"^(?<subject>.+?) ?(?:(?:has |was |is )?(?:moved|changed|rescheduled|switched|upgraded|updated) to ",
        r"|(?:搬[到去]|改[成到为為]|[换換][成到])了?)(?<value>.+)$"
    ),
    pattern!(r"^(?<subject>.+?)(?: is |是)(?<value>.+)$"),
    pattern!(r"^(?<subject>.+?)[为為在](?<value>.+)$"),
];
/// Subjects that may be a different thing each time: pronouns, indefinite ones, and relatives and pets.
static VAGUE_SUBJECT: Pattern = pattern!(
    r"^(i|we|it|he|she|this|that|there|here|我们?|我們|[这這那][个個]?|[它他她])$|^(a|an|some|each|every|another|有|每)\b",
    r"|\b(son|daughter|child|kid|brother|sister|cousin|niece|nephew|friend|colleague|cat|dog)$",
    r"|(儿子|兒子|女儿|女兒|孩子|[哥弟姐妹]|朋友|同事|[猫貓狗])$",
);
/// Parts of a subject that do not change what it is: "my new email address" is "my email".
static SUBJECT_PADDING: Pattern = pattern!(r"\b(new|current) |新|( address| number|地址|[号號][码碼]?)$");
static FAVOURITE: Pattern = pattern!(r"\b(favou?rite|preferred)\b|最(喜[欢歡]|[爱愛])");
static AGE: Pattern = pattern!(r"^i (?:am|turned) (\d+) years old$|^我(?:今年)?(\d+)[岁歲]$");
static REPLY_LANGUAGE: Pattern = pattern!(
    r"^(?:answer|reply|respond|speak|write)(?: to)?(?: me)? in (english|french|dutch|greek|hindi|arabic|\w+(?:ese|ish|ian|man|ean))$",
    r"|^你?用(.{1,3}[文语語])(?:回答|回[复覆])我?$",
);
static STANCE: Pattern = pattern!(
    r"^(?:i |我)(?<not>not |no longer |不再|不)?",
    r"(?:(?<mild>like|enjoy|喜[欢歡])|(?<strong>love|adore|喜[爱愛]|[热熱][爱愛])|hate|dislike|detest|can not stand|[讨討][厌厭])",
    r"(?:s? |\b|)(?<what>.+)$",
);

/// Things of which a person mostly has one, each with the words in which it may have been stated before.
static ATTRIBUTES: [(Pattern, &str); 5] = [
    (
        pattern!(
            r"^(?:i|we) (?:lives? in|am (?:based|living) in|(?:have |has )?(?:moved|relocated) to) (\D+)$",
            r"|^我[们們]?(?:住在|搬[到去]了?|定居在?)(\D+)$"
        ),
        "live based moved relocated 住在 搬到 定居",
    ),
    (
        pattern!(
            r"^i (?:works? (?:at|for)|am working (?:at|for)) (\D+)$|^我(?:在|跳槽[到去]了?)([^,]+?)(?:工作|上班)$"
        ),
        "work 工作 上班",
    ),
    (
        pattern!(r"^i works? as an? (.+)$|^my (?:job|occupation) is an? (.+)$|^我(?:职业|職業)是(.+)$"),
        "job work 职业 職業",
    ),
    (pattern!(r"^my name is (.+)$|^我名字[是叫](.+)$"), "name 名字"),
    (pattern!(r"^call me (.+)$|^叫我(.+)$"), "call 叫我"),
];

pub struct Claim {
    written: String,
    /// In the first person, folded, and without fillers.
    plain: String,
    template: Template,
    /// Words, numbers and single CJK characters, in order, without the negation.
    words: Vec<String>,
    negations: usize,
    is_partial: bool,
    announces_change: bool,
    is_addition: bool,
}

/// What a statement sets a value for, and how it words the value.
struct Setting {
    subject: String,
    value: Vec<String>,
    is_move: bool,
}

/// Whether a statement says that something has a new value.
pub fn tells_a_change(statement: &str) -> bool {
    CHANGE.is_match(&text::straighten(&text::fold(&text::shorten(statement, CLAIM_CHARS))))
}

impl Claim {
    pub fn new(statement: &str) -> Option<Self> {
        if statement.chars().nth(CLAIM_CHARS).is_some() {
            return None;
        }
        let folded = text::straighten(&text::canonical(statement));
        let spoken = in_first_person(&folded).replace("没有", "不有").replace("沒有", "不有");
        let mut plain = tidy(&FILLER.replace_all(&spoken, ""));
        let negations = NEGATION.find_iter(&plain).count();
        if negations == 0 {
            plain = tidy(&INTENSIFIER.replace_all(&plain, ""));
        }
        let words = words(&NEGATION.replace_all(&plain, " "));
        (!words.is_empty()).then(|| Self {
            written: statement.to_owned(),
            template: Template::of(&plain),
            plain,
            words,
            negations,
            is_partial: PARTIAL.is_match(&folded),
            announces_change: CHANGE.is_match(&folded),
            is_addition: ADDITION.is_match(&folded),
        })
    }

    pub fn relation_to(&self, old: &Self) -> Relation {
        let rules =
            [Self::same_words, Self::extension, Self::stance, Self::new_value, Self::attribute, Self::one_value_apart];
        rules.iter().find_map(|rule| rule(self, old)).unwrap_or(Relation::Distinct)
    }

    /// Whether the two agree in every value and in polarity, without which no one may call them the same.
    pub fn agrees_in_detail(&self, other: &Self) -> bool {
        self.negations % 2 == other.negations % 2
            && self.template.values.iter().all(|value| other.template.values.contains(value))
    }

    /// The words in which the same thing may have been stated before, since a new value need not share any.
    pub fn earlier_wordings(&self) -> &'static str {
        if REPLY_LANGUAGE.is_match(&self.plain) {
            return "answer reply respond speak write 回答 回复 回覆";
        }
        ATTRIBUTES.iter().find(|(attribute, _)| attribute.is_match(&self.plain)).map_or("", |(_, words)| words)
    }

    /// The first proof: the same statement, negated.
    fn same_words(&self, old: &Self) -> Option<Relation> {
        (self.words == old.words).then(|| match self.negations + old.negations {
            0 => Relation::Repeats,
            _ if words(&self.plain) == words(&old.plain) => Relation::Repeats,
            _ if self.is_partial || old.is_partial => Relation::Distinct,
            1 => Relation::Replaces,
            // The same words, with the negation elsewhere or in other terms.
            _ => Relation::Conflicts,
        })
    }

    /// One is the other with a further clause. "I like fish and chips" is no extension of "I like fish".
    fn extension(&self, old: &Self) -> Option<Relation> {
        let extends = |long: &Self, short: &Self| {
            let rest = long.plain.strip_prefix(&short.plain).unwrap_or_default();
            let joints = [",", ";", " and i ", " because ", " especially "];
            let clause = joints.iter().find_map(|joint| rest.strip_prefix(joint));
            // "500,000" does not go on from "500", and a clause that denies something may take back the first.
            clause.is_some_and(|clause| !clause.starts_with(|next: char| next.is_ascii_digit()))
                && long.negations == short.negations
        };
        extends(self, old).then_some(Relation::Extends).or(extends(old, self).then_some(Relation::Repeats))
    }

    /// Two feelings about one thing.
    fn stance(&self, old: &Self) -> Option<Relation> {
        let [new, old] = [self, old].map(|claim| STANCE.captures(&claim.plain));
        let (new, old) = new.zip(old).filter(|(new, old)| words(&new["what"]) == words(&old["what"]))?;
        let is_liking = |stance: &regex::Captures| stance.name("mild").or(stance.name("strong")).is_some();
        let is_fond = |stance: &regex::Captures| is_liking(stance) && stance.name("not").is_none();
        let denies_liking = new.name("mild").and(new.name("not")).is_some();
        Some(match (is_fond(&old), is_fond(&new)) {
            (true, true) => Relation::Repeats,
            (true, false) if denies_liking => Relation::Replaces,
            (false, false) => Relation::Distinct,
            _ => Relation::Conflicts,
        })
    }

    /// The second proof: the same subject with a new value of the same type.
    fn new_value(&self, old: &Self) -> Option<Relation> {
        if self.negations + old.negations > 0 || self.is_addition || old.is_addition || self.is_partial {
            return None;
        }
        if let Some(values) = [&AGE, &REPLY_LANGUAGE].into_iter().find_map(|typed| self.values_of(typed, old)) {
            return Some(if values[0] == values[1] { Relation::Repeats } else { Relation::Replaces });
        }
        let (new_setting, old_setting) = self.setting().zip(old.setting())?;
        if words(&new_setting.subject) != words(&old_setting.subject) || VAGUE_SUBJECT.is_match(&new_setting.subject) {
            return None;
        }
        let is_reworded = new_setting.is_move || old_setting.is_move;
        let frame = new_setting.frame(is_reworded);
        let old_frame = old_setting.frame(is_reworded);
        let is_one_value = frame.iter().filter(|word| is_placeholder(word)).count() == 1;
        // The value is the last one. Any before it are part of the subject, as in "room 4 is on floor 2".
        let values = self.template.values.split_last().zip(old.template.values.split_last());
        match values.filter(|_| frame == old_frame && is_one_value && frame.len() <= 1 + MAX_FRAME_WORDS) {
            Some(((_, subject), (_, old_subject))) if subject != old_subject => Some(Relation::Distinct),
            Some(((value, _), (old_value, _))) if value == old_value => Some(Relation::Repeats),
            Some(_) => Some(Relation::Replaces),
            None => {
                let is_typed = |frame: &[String]| frame.iter().any(|word| is_placeholder(word));
                let may_change = self.announces_change || FAVOURITE.is_match(&new_setting.subject);
                (may_change && !is_typed(frame) && !is_typed(old_frame) && self.template.values == old.template.values)
                    .then_some(Relation::Conflicts)
            }
        }
    }

    /// Another home, employer or name may be a second one, or a wider one, as England is to Leeds.
    fn attribute(&self, old: &Self) -> Option<Relation> {
        let [value, old_value] = ATTRIBUTES.iter().find_map(|(attribute, _)| self.values_of(attribute, old))?;
        let is_job = self.plain.contains(" as ");
        let are_names = is_job || (self.is_name(&value) && old.is_name(&old_value));
        let overlap = value.starts_with(&old_value) || old_value.starts_with(&value);
        (are_names && !overlap && !self.is_addition).then_some(Relation::Conflicts)
    }

    /// The same sentence with another value of the same type, anywhere but in its subject.
    fn one_value_apart(&self, old: &Self) -> Option<Relation> {
        let shape = words(&self.template.text);
        if shape != words(&old.template.text) || self.is_addition {
            return None;
        }
        let positions = shape.iter().enumerate().filter(|(_, word)| is_placeholder(word)).map(|(position, _)| position);
        let values = self.template.values.iter().zip(&old.template.values);
        let differing: Vec<usize> =
            positions.zip(values).filter(|(_, (new, old))| new != old).map(|(position, _)| position).collect();
        let is_past_subject = matches!(differing[..], [position] if position >= 2 && 2 * position + 1 >= shape.len());
        let is_proven = self.announces_change && self.negations == 0 && !self.is_partial && !self.plain.contains(',');
        is_past_subject.then_some(if is_proven { Relation::Replaces } else { Relation::Conflicts })
    }

    /// The value that each of two claims gives in a pattern's one matching group.
    fn values_of(&self, pattern: &Pattern, old: &Self) -> Option<[String; 2]> {
        let value =
            |claim: &Self| Some(pattern.captures(&claim.plain)?.iter().skip(1).flatten().next()?.as_str().into());
        Some([value(self)?, value(old)?])
    }

    fn setting(&self) -> Option<Setting> {
        let text = &self.template.text;
        let (form, parts) =
            SETTINGS.iter().enumerate().find_map(|(form, setting)| Some((form, setting.captures(text)?)))?;
        let subject = SUBJECT_PADDING.replace_all(parts["subject"].trim(), "");
        // "My address" and "my number" are not "my".
        let subject = if matches!(&*subject, "my" | "our" | "我" | "") { parts["subject"].trim() } else { &subject };
        let is_one_clause = !text.contains([',', ';']);
        is_one_clause.then(|| Setting {
            subject: subject.to_owned(),
            value: words(&parts["value"]),
            is_move: form == 0,
        })
    }

    /// Whether a value starts with a capital, for a writer who uses capitals.
    fn is_name(&self, value: &str) -> bool {
        let mut letters = value.chars();
        let capitalised: String =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.take(1)).collect();
        let has_article = ["a ", "an ", "the "].iter().any(|article| value.starts_with(article));
        let uses_capitals = self.written.contains(char::is_uppercase);
        let is_acronym = self.written.contains(&capitalised.to_uppercase());
        self.written.contains(&capitalised) || is_acronym || (!uses_capitals && !has_article)
    }
}

impl Setting {
    /// "Moved to 10:00" has lost the preposition of "is at 9:30", so a reworded value is compared without it.
    fn frame(&self, is_reworded: bool) -> &[String] {
        let has_preposition = self.value.first().is_some_and(|word| matches!(word.as_str(), "on" | "at" | "in"));
        &self.value[usize::from(is_reworded && has_preposition)..]
    }
}

fn in_first_person(folded: &str) -> String {
    let with_apostrophes = BARE_NEGATION.replace_all(folded, "${1}n't");
    let personal = SELF.replace_all(&with_apostrophes, |found: &regex::Captures| match &found[0] {
        "用户" | "用戶" => "我",
        "i'm" | "im" => "i am",
        "i've" | "ive" => "i have",
        "can't" | "cant" | "cannot" => "can not",
        "won't" | "wont" => "will not",
        "n't" => " not",
        owner if owner.ends_with("'s") => "my",
        _ => "i",
    });
    match personal.strip_prefix("i is ") {
        Some(rest) => format!("i am {rest}"),
        None => personal.into_owned(),
    }
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_matches([',', ':', ' ']).to_owned()
}

/// Signs, inner punctuation and tense stay: -5 is not 5, C++ is not C, and "lived" is not "live".
/// Indefinite articles go, and so does the ending of "keeps", so that the third person reads like the first.
fn words(plain: &str) -> Vec<String> {
    let spaced: String =
        plain.chars().flat_map(|c| if text::is_cjk(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    let trimmed: Vec<&str> = spaced
        .split_whitespace()
        .map(|word| word.trim_matches([',', '.', '!', ';', ':', '"', '。', '、']))
        .filter(|word| !word.is_empty())
        .collect();
    let base = |word: &str| match word {
        "has" => "have".to_owned(),
        _ if word.contains(|character: char| !character.is_alphabetic()) => word.to_owned(),
        _ => word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word).to_owned(),
    };
    // At the end, "a" is a value: "my blood type is A".
    let is_article = |position: usize| position + 1 < trimmed.len() && matches!(trimmed[position], "a" | "an" | "any");
    (0..trimmed.len()).filter(|position| !is_article(*position)).map(|position| base(trimmed[position])).collect()
}
