//! Finds the phrase that extends a statement to all of the speaker's projects, and tells its kind.

use crate::text::{Pattern, pattern};
use regex::Captures;
use std::ops::Range;

/// How a phrase reaches all projects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// "In all projects", which may also be the rows of a table.
    Universal,
    /// "In all my projects", which may also be a task for each.
    Own,
    /// "In any project", "whatever the repo". A free choice includes projects that do not exist yet, so no task has it.
    FreeChoice,
    /// "Everywhere", which means everywhere in the code unless it is said of a rule.
    Adverb,
}

#[derive(Debug)]
pub struct Extent {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// A quantifier over projects. `owner` and `mine` make them the speaker's, and `next` is the word after them.
static QUANTIFIED: Pattern = pattern!(
    r"(?i:(^|\b(in|for|across|on|with|throughout|to|within|and|or) )((?<any>any|future)|(?<each>each)|all|every|(?<others>(my|our) other))",
    r"( (and every|single|one|of|the|other|own|coding|(?<owner>my|our|their|the user['’]s)|(?<future>future|new)))*",
    r"( (python|rust|go|java|kotlin|swift|ruby|php|node|javascript|typescript|react|web|c\+\+|c#|\.net))?",
    r" (projects?|repos?|repositor(y|ies)|code ?bases?)\b",
    r"(?<mine> of mine| (that )?(i|we) (ever )?(\w+ (on|in)|touch|start|have|open|write|own|create|maintain|build)\b)?(?<next> \w+)?)",
);
static QUANTIFIED_CHINESE: Pattern = pattern!(
    r"(^|[，,：: ]|[后後住条條点點]|[这這][个個]|[习習][惯慣]|[规規][则則])(?<mine>我)?(在|[对對][于於]?|[适適]用[于於]|[写寫做])?",
    r"(?<owner>我[们們]?的?)?(所有|全部|每一?[个個]|(?<any>任何一?[个個]?)|各[个個]|一切)的? ?",
    r"([项項]目|專案|[仓倉][库庫]|代[码碼][库庫]|儲存庫|工程|repo) ?(?<edge>$|[里裡中上都也我请請，,：:。]|一律|[统統]一|通用|默[认認])",
);
/// The speaker's projects, or all of their work, with no quantifier to parse.
static OWN: Pattern = pattern!(
    r"(?i:\bacross (my |our )?(projects|repos|repositories|code ?bases)\b|\b(in|for|across|to) all (of )?my (other )?(code|work)\b",
    r"|\bevery(thing|where( else)?) (i|we) (build|write|work( on)?|make|ship|code)\b|^(globally|across the board)[,:])",
    r"|我[写寫]的(所有|任何)代[码碼]|(其[他它]|[别別]的)([项項]目|專案|[仓倉][库庫])[里裡]?也([适適]用|一[样樣]|通用|照)",
);
/// Concessive phrases, and the names of a rule that holds in general.
static FREE_CHOICE: Pattern = pattern!(
    r"(?i:\b(no matter|(it )?doesn['’]?t matter|regardless of|irrespective of|whatever|whichever)( (which|what|whose|the))?",
    r" (project|repo|repository|code ?base)\b( (we|i|you|it)(['’]\w+)?( \w+){0,3} (in|on|for)\b| it is)?",
    r"|\b(whatever|wherever|whichever|no matter (what|where)) (i|we|you)(['’](m|re)| am| are)? (work|build|cod|write code)\w*( on\b)?",
    r"|\banything( else)? (i|we) (build|write|work on|make|ship)\b|\b(any time|whenever|when) (you|i|we) (start|create) a (new )?(project|repo)\b",
    r"|\b(global|universal|cross-project|user-level|my general) (rule|preference|habit)\b|\b(project|repo)-(independent|agnostic)\b)",
    r"|(不管|[无無不][论論])[^，,。]{0,3}(哪一?[个個]|什[么麼]|啥)([项項]目|專案|[仓倉][库庫]|代[码碼][库庫]|工程| ?repo)",
    r"|(哪[个個]|什[么麼]|啥)([项項]目|專案|[仓倉][库庫]|代[码碼][库庫])[里裡]?都|(凡是|只要是)我的?([项項]目|專案|[仓倉][库庫])",
    r"|(以[后後]|今[后後])的?新([项項]目|專案|[仓倉][库庫])|[跟和与與][项項]目[无無][关關]",
    r"|跨[项項]目(通用|的?[习習][惯慣])|(全局|通用)(偏好|[习習][惯慣])|全局[规規][则則]",
);
/// Names this project only to go beyond it.
pub static BEYOND_THIS_PROJECT: Pattern = pattern!(
    r"(?i:(\bnot|n['’]?t) (just|only|merely|specific|limited)( (in|for|to|about))? (here|this (one|project|repo|repository|code ?base))\b",
    r"|\b(outside|beyond) (of )?this (project|repo|repository|code ?base),? (too|as well)\b)",
    r"|不(只|[仅僅]+|光|限[于於])是?在?([这這][个個]|[当當]前|本)([项項]目|專案|[仓倉]?[库庫])",
);
static QUOTED: Pattern = pattern!(r#""[^"]*"|“[^”]*”|「[^」]*」|`[^`]*`"#);
static ADVERB: Pattern = pattern!(r"(?i:\b(everywhere|globally|universally)\b)|全局");
/// After the projects, these narrow them to some: "in this workspace", "that use Go".
static NARROWS: Pattern =
    pattern!(r"^(?i: (in|of|for|at|under|that|which|with|inside|within|here|where|whose|using))$");
/// After one project, these start a new clause. Another word may be a noun that it qualifies: "every project card".
static STARTS_CLAUSE: Pattern = pattern!(
    r"^(?i: (i|we|you|always|never|please|use|prefer|keep|avoid|ask|do|don|dont|and|but|so|because|too|not|as|any|anymore|by|going|from|to))$",
);

/// The phrase that is the strongest evidence of a habit. One in quotation marks does not count.
pub fn find(sentence: &str) -> Option<Extent> {
    let plain = |pattern: &Pattern, kind| pattern.find(sentence).map(|found| Extent { kind, span: found.range() });
    let quantified = QUANTIFIED.captures_iter(sentence).chain(QUANTIFIED_CHINESE.captures_iter(sentence));
    let quoted: Vec<_> = QUOTED.find_iter(sentence).map(|found| found.range()).collect();
    plain(&FREE_CHOICE, Kind::FreeChoice)
        .into_iter()
        .chain(quantified.filter_map(|found| read_quantified(sentence, &found)))
        .chain(plain(&OWN, Kind::Own))
        .chain(plain(&BEYOND_THIS_PROJECT, Kind::Own))
        .chain(plain(&ADVERB, Kind::Adverb))
        .find(|extent| !quoted.iter().any(|span| span.contains(&(extent.span.end - 1))))
}

fn read_quantified(sentence: &str, found: &Captures) -> Option<Extent> {
    static ALSO: Pattern = pattern!(r"(?i:\b(too|also|as well|same)\b)");
    let has = |name| found.name(name).is_some();
    if has("others") && !ALSO.is_match(sentence) {
        return None;
    }
    let whole = found.get(0)?;
    let after = found.name("next").or(found.name("edge"));
    let span = whole.start()..after.map_or(whole.end(), |after| after.start());
    let phrase = whole.as_str()[..span.len()].to_lowercase();
    let is_own = has("owner") || has("mine") || has("others");
    if let Some(next) = found.name("next").map(|next| next.as_str()) {
        let may_qualify_noun = !phrase.ends_with('s') && !has("mine");
        if NARROWS.is_match(next) || (!STARTS_CLAUSE.is_match(next) && (may_qualify_noun || !is_own)) {
            return None;
        }
    }
    let kind = if has("any") || has("future") {
        Kind::FreeChoice
    } else if is_own {
        Kind::Own
    } else if has("each") && !phrase.contains("every") {
        // "For each project" is how a loop is described.
        return None;
    } else {
        Kind::Universal
    };
    Some(Extent { kind, span })
}
