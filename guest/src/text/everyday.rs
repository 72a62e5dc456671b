//! Words that say little about a fact, since most facts and most replies have some of them.

use std::sync::LazyLock;

use super::Term;

/// The verbs and nouns that frame a statement about oneself, words for how often, and the common ends of names.
const WORDS: &str = "live move work use like love enjoy prefer favourite favorite want need take get make go call name \
    decide plan try start keep think know say tell ask remember \
    number thing everything everyone always never usually often every day time morning evening week year now new good \
    one road street avenue lane lab inc ltd company group \
    喜欢 喜歡 工作 名字 使用 需要 每天 经常 經常 一直 现在 現在 已经 已經 一个 一個 可以 时间 時間 公司 \
    决定 決定 打算 计划 計劃 开始 開始 觉得 覺得 记得 記得 住在 正在 没有 沒有 还有 還有 还是 還是 所有 其他";

pub fn is_everyday(term: &Term) -> bool {
    static TERMS: LazyLock<Vec<Term>> =
        LazyLock::new(|| super::tokens_as_written(WORDS).iter().map(|token| token.term).collect());
    TERMS.contains(term)
}
