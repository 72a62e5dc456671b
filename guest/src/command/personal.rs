//! `/mymem profile`, `agenda`, `pin` and `unpin`.

use super::{Language, line};
use crate::access::Access;
use crate::api::{AgendaItem, AgendaRequest, Fault, MemoryRequest, ProfileLine, Result, StatsRequest};
use crate::call::Call;
use crate::index::IndexCache;
use crate::{agenda, edit, profile};

/// More would not fit a chat message.
const MAX_ITEMS: usize = 25;

pub fn profile(call: &Call, indexes: &mut IndexCache, access: &Access, language: Language) -> Result<String> {
    let profile = profile::show(call, indexes, access, &StatsRequest { scope: None })?;
    let written = |it: &ProfileLine| {
        let pinned = if it.pinned { language.say(" (pinned)", "（已置顶）") } else { "" };
        let others: String = it.ids[1..].iter().map(|id| format!("{id:.0$} ", super::SHORT_ID)).collect();
        format!("{others}{:.width$}  {}{pinned}", it.ids[0], it.text, width = super::SHORT_ID)
    };
    let mut lines: Vec<String> = profile.lines.iter().map(written).collect();
    if lines.is_empty() {
        lines.push(language.say("The profile is empty.", "档案还是空的。").into());
    }
    let count = profile.left_out.len();
    lines.extend(
        (count > 0).then(|| language.say(format!("No room for {count} more."), format!("还有 {count} 条放不下。"))),
    );
    Ok(lines.join("\n"))
}

pub fn agenda(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    days: &str,
    language: Language,
) -> Result<String> {
    let not_a_number =
        |_| Fault::Invalid(language.say("Give a number of days, such as 30.", "请给出天数，例如 30。").into());
    let days = (!days.is_empty()).then(|| days.parse().map_err(not_a_number)).transpose()?;
    let agenda = agenda::show(call, indexes, access, &AgendaRequest { days })?;
    let written = |item: &AgendaItem| {
        let time = item.time.as_ref().map(|time| format!(" {time}")).unwrap_or_default();
        let end = item.last_day.as_ref().map(|day| format!(" – {day}")).unwrap_or_default();
        let later = item.later.as_ref().map(|later| format!("\n    {}{later}", language.say("Later: ", "后来：")));
        let repeats = item.repeats.as_deref().map_or("", |repeats| match repeats {
            "weekly" => language.say(", weekly", "，每周"),
            "monthly" => language.say(", monthly", "，每月"),
            _ => language.say(", yearly", "，每年"),
        });
        format!("{}{time}{end}{repeats}  {}{}", item.day, line(&item.id, &item.summary), later.unwrap_or_default())
    };
    let mut lines: Vec<String> = agenda.items.iter().take(MAX_ITEMS).map(written).collect();
    let (last, more) = (&agenda.last_day, agenda.total as usize - lines.len());
    if lines.is_empty() {
        lines.push(language.say(format!("Nothing is coming up by {last}."), format!("到 {last} 为止没有安排。")));
    }
    lines.extend((more > 0).then(|| language.say(format!("And {more} more."), format!("还有 {more} 项。"))));
    Ok(lines.join("\n"))
}

pub fn pin(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    id: &str,
    is_pinned: bool,
    language: Language,
) -> Result<String> {
    let change = if is_pinned { edit::promote } else { edit::unpin };
    change(call, indexes, access, &MemoryRequest { memory_id: id.to_owned() })?;
    Ok(if is_pinned {
        language.say("Pinned.", "已置顶。")
    } else {
        language.say("Unpinned.", "已取消置顶。")
    }
    .into())
}
