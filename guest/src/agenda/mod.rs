//! The agenda: the facts that happen in some coming days.

mod changes;

pub use changes::Changes;

use crate::access::Access;
use crate::api::{self, AgendaItem, AgendaRequest, Result};
use crate::call::Call;
use crate::index::{Corpus, IndexCache, Marker, Row};
use crate::model::{Memory, Occasion, Timestamp, Zone};
use crate::{language, lifecycle, limits, text};
use jiff::ToSpan;
use jiff::civil::Date;
use std::collections::BTreeSet;
use std::ops::Range;

pub const DEFAULT_DAYS: u32 = 7;
const MAX_DAYS: u32 = 366;
const MAX_LISTED: usize = 200;
/// How many of a bucket's latest facts are read.
const MAX_READ: usize = 1000;

/// One time at which a fact happens.
pub struct Item {
    pub fact: Memory,
    pub occasion: Occasion,
}

/// What falls on some days, the earliest first.
pub fn items(corpus: &Corpus, days: &Range<Date>, zone: &Zone, now: Timestamp) -> Result<Vec<Item>> {
    let holds = |row: &Row| row.holds_at(now) && !lifecycle::is_doubted(row) && !row.has(Row::DERIVED);
    let mut docs = BTreeSet::new();
    for bucket in Occasion::buckets_of(days) {
        docs.extend(corpus.marked(Marker::Happens(&bucket)).filter(|doc| holds(corpus.row(*doc))).take(MAX_READ));
    }
    let mut items = Vec::new();
    let mut seen = BTreeSet::new();
    for fact in corpus.memories(&Vec::from_iter(docs))?.into_iter().rev() {
        let occasions = language::occasions_of(&fact, zone).into_iter().flat_map(|occasion| occasion.within(days));
        let is_new =
            |occasion: &Occasion| seen.insert((occasion.day, text::canonical(&fact.text), fact.source.speaker.clone()));
        items.extend(occasions.filter(is_new).map(|occasion| Item { fact: fact.clone(), occasion }));
    }
    items.sort_by_key(|Item { fact, occasion }| (occasion.day, occasion.time, fact.at, fact.id));
    Ok(items)
}

impl Item {
    /// Such as "Fri 2031-03-07 15:00, weekly".
    pub fn when(&self) -> String {
        let Occasion { day, time, extra_days, repeats } = self.occasion;
        let written = |day: Date| day.strftime("%a %Y-%m-%d").to_string();
        let parts = [
            Some(written(day)),
            time.map(|time| time.strftime(" %H:%M").to_string()),
            (extra_days > 0).then(|| format!(" to {}", written(self.occasion.last_day()))),
            repeats.map(|repeat| format!(", {}", repeat.name())),
        ];
        parts.into_iter().flatten().collect()
    }
}

/// The caller's facts, and their episodes if those are in use.
pub fn corpora<'a>(call: &Call, indexes: &'a mut IndexCache, access: &Access) -> Result<[Corpus<'a>; 2]> {
    let both = [access.readable(None)?, access.episodes_in_use(call.config)?];
    indexes.load(&both.concat())?;
    Ok(both.map(|namespaces| indexes.corpus(&namespaces)))
}

/// So many days, from one on.
pub fn days_from(first: Date, count: u32) -> Range<Date> {
    first..first.saturating_add(i64::from(count).days())
}

/// `mymem-agenda`.
pub fn show(call: &Call, indexes: &mut IndexCache, access: &Access, request: &AgendaRequest) -> Result<api::Agenda> {
    let count = limits::count("days", request.days, DEFAULT_DAYS, MAX_DAYS)?;
    let days = days_from(access.zone.date(call.now), count as u32);
    let [corpus, episodes] = corpora(call, indexes, access)?;
    let changes = Changes::new(&corpus, &episodes, call.now);
    let items = items(&corpus, &days, &access.zone, call.now)?;
    let view = |item: &Item| {
        let Item { fact, occasion } = item;
        Ok(AgendaItem {
            id: fact.id.to_string(),
            summary: fact.masked_summary(),
            day: occasion.day.to_string(),
            last_day: (occasion.extra_days > 0).then(|| occasion.last_day().to_string()),
            time: occasion.time.map(|time| time.strftime("%H:%M").to_string()),
            repeats: occasion.repeats.map(|repeat| repeat.name().to_owned()),
            said: access.zone.date(fact.at).to_string(),
            speaker: fact.source.speaker.clone(),
            later: changes.of(fact)?.map(|change| change.words),
        })
    };
    Ok(api::Agenda {
        first_day: days.start.to_string(),
        last_day: days.end.saturating_sub(1.day()).to_string(),
        items: items.iter().take(MAX_LISTED).map(view).collect::<Result<_>>()?,
        total: items.len() as u32,
    })
}
