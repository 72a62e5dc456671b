//! Reads a request to forget a subject, such as "forget what I said about the loan".

use super::mixed::breaks;
use super::off_record::{OffRecord, off_record};
use super::statements::own_sentences;
use crate::text::{self, Kind, Pattern, Term, pattern};
use mymem_classifier::{self as classifier, classify};

/// A deletion follows, so the classifier must be sure.
const MIN_PROBABILITY: f32 = 0.65;
/// Such a request is a short message, or opens one.
const READ_SENTENCES: usize = 4;

/// The words with which it is asked. If one is missing here it counts as a part of the subject, and nothing matches.
static FRAMING: Pattern = pattern!(
    r"\b(forg[eo]t(ten)?|(delet|eras|remov|wip|purg|strik|sav|stor|shar|ignor)(e|ed|ing)|(scrub|drop|clear|discard|scrap|scratch|keep|kept",
    r"|remember|mention|record|note|tell|say|talk|know|ask|bring|hold|disregard|unlearn)(s|ed|ing)?|said|told|wrote|gave|brought|memory|memories",
    r"|pretend|never|stop|please|pls|want|like|need|rather|prefer|rid|get|take|let|go|everything|all|any|things?|stuff|bit|part|details?",
    r"|info(rmation)?|facts?|whole|earlier|yesterday|other day|last (week|month|time|night)|regarding|concerning|related|actually|now|anymore|longer",
    r"|um+|uh+|erm|thanks|hey|ok(ay)?|oh|dont|completely)\b",
    r"|[关有]于|有关|相关|之前|以前|上次|昨天|刚才|前面|曾经|告诉|记忆|记录|信息|资料|内容|事情|麻烦|能不能|可以|一下|所有|全部|一切|统统|彻底|不要|不用|不想|希望",
    r"|[忘删清抹去拿移][掉记了除去]|记[着住得]?|保留|[跟和对给]你|[说提讲聊][过到起]?|[那这][件条段些个回]|[请把帮我你从里中别再就当没都也的事吧吗了啊啦]",
);
/// The classifier cannot be trusted with a negation or a question. A bare "forget about" only sets a topic aside.
static NO_REQUEST: Pattern = pattern!(
    r"(n't|\bdont|\bnot|\bnever)( \w+)? (forget|delete|erase|remove|drop|wipe)\b|^\W*(did|have|had|has|why|how|do)\b.*\bforg[eo]t",
    r"|^\W*(\w+,? )?forget about\b|(别|不要|不许)(把.{1,16})?[忘删]|(是不是|怎么|为什么).*忘",
);
/// It asks for all that was said on the subject, and not for one thing.
static WHOLE_SUBJECT: Pattern =
    pattern!(r"\b(about|everything|anything|all|regarding)\b|关于|有关|相关|所有|全部|一切|事");

/// What is to be forgotten.
pub struct Subject {
    /// Its words, and its pairs of Chinese characters. A lone character stands for itself.
    pub terms: Vec<Term>,
    pub is_whole_subject: bool,
}

/// None unless the user's own words make such a request, and name a subject.
pub fn subject_to_forget(own_words: &str) -> Option<Subject> {
    let request = own_sentences(own_words).into_iter().take(READ_SENTENCES).find_map(request_in)?;
    // "Forget what I just said" takes back one message, whatever it was about.
    if off_record(own_words).is_some_and(|request| request != OffRecord::This) {
        return None;
    }
    let plain = text::simplified(&text::fold(request)).into_owned();
    let terms: Vec<Term> = FRAMING.replace_all(&plain, " ").split_whitespace().flat_map(terms_of).collect();
    (!terms.is_empty()).then(|| Subject { terms, is_whole_subject: WHOLE_SUBJECT.is_match(&plain) })
}

/// The clause that asks, without any reason that is given for it.
fn request_in(sentence: &str) -> Option<&str> {
    let probability = |words: &str| classify(words).probability(&[classifier::Kind::Forget]);
    let bounds: Vec<usize> = [0].into_iter().chain(breaks(sentence)).chain([sentence.len()]).collect();
    let clauses = bounds.windows(2).map(|bounds| &sentence[bounds[0]..bounds[1]]);
    let is_request = |words: &&str| {
        probability(words) >= MIN_PROBABILITY
            && !NO_REQUEST.is_match(&text::simplified(&text::straighten(&text::fold(words))))
    };
    let mut requests = clauses.chain([sentence]).filter(is_request);
    requests.find(|words| !text::keywords(&FRAMING.replace_all(&text::simplified(&text::fold(words)), " ")).is_empty())
}

fn terms_of(word: &str) -> Vec<Term> {
    let tokens = text::tokens(word);
    let has_pairs = tokens.iter().any(|token| matches!(token.kind, Kind::Pair | Kind::Joint));
    let is_telling = |kind: Kind| kind != Kind::Weak && (kind != Kind::Character || !has_pairs);
    tokens.iter().filter(|token| is_telling(token.kind)).map(|token| token.term).collect()
}

impl Subject {
    /// Whether a text has all of its terms.
    pub fn is_in(&self, wording: &str) -> bool {
        text::overlap(&self.terms, &text::terms(wording)) >= 1.0
    }
}
