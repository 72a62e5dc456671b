//! `/mymem review`, `keep`, `reject` and `both`.

use super::{Language, ids_in, line};
use crate::access::Access;
use crate::api::{Concern, Result, ReviewItem, ReviewVerdict, SettleRequest, StatsRequest};
use crate::call::Call;
use crate::edit;
use crate::index::IndexCache;

/// More would not fit a phone's screen.
const LISTED: usize = 8;

pub fn list(call: &Call, indexes: &mut IndexCache, access: &Access, language: Language) -> Result<String> {
    let list = edit::to_review(call, indexes, access, &StatsRequest { scope: None })?;
    if list.items.is_empty() {
        return Ok(language.say("Nothing needs a look.", "没有需要审阅的记忆。").into());
    }
    let mut lines: Vec<String> = list.items.iter().take(LISTED).map(|item| written(item, language)).collect();
    let more = list.total as usize - lines.len();
    lines.extend((more > 0).then(|| language.say(format!("And {more} more."), format!("还有 {more} 条。"))));
    lines.push(
        language
            .say(
                "/mymem keep ID if it holds, /mymem reject ID if not, /mymem both ID if both sides of a conflict do. \
                 You may give several ids.",
                "对的发 /mymem 保留 编号，不对的发 /mymem 否决 编号；冲突双方都对则发 /mymem 都对 编号。可以一次写多个编号。",
            )
            .into(),
    );
    Ok(lines.join("\n"))
}

fn written(item: &ReviewItem, language: Language) -> String {
    let (label, relation) = match item.concern {
        Concern::Conflict => language.say(("Conflict", "against"), ("冲突", "另一条")),
        Concern::Replaced => language.say(("Replaced", "was"), ("替换", "原来")),
        Concern::Evicted => language.say(("Evicted", ""), ("淘汰", "")),
        Concern::Learned => language.say(("New", ""), ("新记", "")),
    };
    let other =
        item.other.as_ref().map(|other| format!("\n    {relation}: {}", crate::text::shorten(&other.summary, 120)));
    format!("[{label}] {}{}", line(&item.memory.id, &item.memory.summary), other.unwrap_or_default())
}

pub fn settle(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    ids: &str,
    verdict: ReviewVerdict,
    language: Language,
) -> Result<String> {
    let memory_ids = ids_in(ids);
    let count = edit::settle(call, indexes, access, &SettleRequest { memory_ids, verdict })?.memories.len();
    Ok(language.say(
        format!("Settled {count}. /mymem undo takes that back."),
        format!("已处理 {count} 条。/mymem 撤销 可以恢复。"),
    ))
}
