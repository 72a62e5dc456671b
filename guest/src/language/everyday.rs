//! Words that say little about a fact, since most facts and most replies have some of them.

use std::sync::LazyLock;

use crate::text::{self, Term};

/// The verbs and nouns that frame a statement about oneself, words for how often, and the common ends of names.
const WORDS: &str = "live move work use like love enjoy prefer favourite favorite want need take get make go call name \
    number thing everything everyone always never usually often every day time morning evening week year now new good \
    one road street avenue lane lab inc ltd company group \
    喜欢 喜歡 工作 名字 使用 需要 每天 经常 經常 一直 现在 現在 已经 已經 一个 一個 可以 时间 時間 公司";

pub fn is_everyday(term: &Term) -> bool {
    static TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| text::keywords(WORDS));
    TERMS.contains(term)
}
