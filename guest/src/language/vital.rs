//! Recognises the facts whose loss could do harm: health, identity, and what the user asked to keep.
//!
//! It errs towards yes, since all that follows is that a memory stays.

use crate::model::Memory;
use crate::text::{self, Pattern, pattern};

const READ_CHARS: usize = 2000;

static HEALTH: Pattern = pattern!(
    r"\b(allerg|anaphyla|intoleran|c(o|oe|e)liac|gluten|lactose|asthma|diabet|insulin|epilep|seizure|cancer|tumou?r|chemo",
    r"|remission|heart|cardi|pacemaker|stent|stroke|blood|kidney|liver|lung|thyroid|cholesterol|hypert|migraine|pregnan",
    r"|miscarr|depress|anxi|bipolar|autis|adhd|ptsd|ocd|dyslex|sober|addict|disab|wheelchair|deaf|blind|diagnos|disease",
    r"|disorder|syndrome|chronic|condition|symptom|infect|injur|surg|transplant|implant|vaccin|medic|prescri|pill|tablet",
    r"|dos(e|age)|inhaler|epipen|therap|doctor|hospital|clinic|emergency|health|hiv\b|pain\b|sick\b|ill\b)",
    r"|\w(itis|a?emia|osis|pathy|algia|phobia|cillin|mycin|statin|pril|sartan|olol|azole|oxetine|azepam|formin|farin|profen)\b",
    r"|\d ?(mg|mcg|ml|iu)\b",
    r"|[过過]敏|不耐|[病症癌炎瘤药藥医醫诊診孕]|哮喘|[癫癲][痫癇]|血[型压壓糖脂]|心[脏臟]|[肾腎肝肺]|[胰][岛島]素|手[术術]|支架|起搏|移植|疫苗",
    r"|抑[郁鬱]|焦[虑慮]|残疾|殘疾|[轮輪]椅|忌口|不能[吃喝]|[紧緊]急|健康|毫克",
);
static IDENTITY: Pattern = pattern!(
    r"\b(name is|named|called|call me|born|birthday|years old|pronouns?|passport|nationality|citizen|religio\w+|muslim|jewish",
    r"|halal|kosher|vegan|vegetarian|married|lives? (in|at|on)|works? (at|for|as)",
    r"|(my|our|user's) (\w+ )?(name|address|email|phone|number|wife|husband|partner|son|daughter|child|children|kids?",
    r"|mother|father|mum|mom|dad|sister|brother))\b",
    r"|我叫|名字|姓|生日|出生|[岁歲]|[护護]照|[国國]籍|身份|住在|地址|[邮郵]箱|[电電][话話]|手[机機][号號]|[结結]婚|老[公婆]|丈夫|妻子|[儿兒]子|女[儿兒]",
    r"|[爸妈媽]|父[亲親]|母[亲親]|清真|吃素|素食",
);
static ASKED_TO_KEEP: Pattern = pattern!(
    r"\b(remember|(don't|do not|never) forget|keep in mind|make a note|note (that|this)|for the record|important)\b",
    r"|[记記](住|一下|下|着|著|好)|[别別]忘|不要忘|[牢切][记記]|重要",
);

pub fn is_vital(memory: &Memory) -> bool {
    says(memory, &[&HEALTH, &IDENTITY, &ASKED_TO_KEEP])
}

/// A cold or a visit to the doctor is about health too, so this is only a reason for caution.
pub fn is_about_health(memory: &Memory) -> bool {
    says(memory, &[&HEALTH])
}

fn says(memory: &Memory, cues: &[&Pattern]) -> bool {
    memory.wordings().map(plain).any(|plain| cues.iter().any(|cue| cue.is_match(&plain)))
}

fn plain(wording: &str) -> String {
    text::straighten(&text::fold(&text::shorten(wording, READ_CHARS)))
}
