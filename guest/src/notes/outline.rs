//! The headings above a place in a file, and the day that they name.

use super::item::as_label;
use crate::language;
use crate::text::Wording;
use jiff::civil::Date;

/// A bold label ranks below every heading.
pub const LABEL_LEVEL: u32 = 7;

/// A name or a title of only these words says nothing of what follows.
const GENERIC_WORDS: [&str; 24] = [
    "memory",
    "memories",
    "note",
    "notes",
    "long",
    "term",
    "daily",
    "log",
    "journal",
    "index",
    "readme",
    "untitled",
    "md",
    "my",
    "your",
    "curated",
    "记忆",
    "长期记忆",
    "笔记",
    "我的笔记",
    "日记",
    "日志",
    "每日笔记",
    "未命名",
];

#[derive(Clone)]
struct Section {
    level: u32,
    label: Option<String>,
    day: Option<Date>,
}

/// A stack of sections. The first stands for the file.
#[derive(Clone)]
pub struct Outline {
    sections: Vec<Section>,
    file_name: String,
    today: Date,
}

impl Outline {
    pub fn of_file(path: &str, today: Date) -> Self {
        let file_name = path.rsplit('/').next().unwrap_or_default();
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let mut outline = Self { sections: Vec::new(), file_name: file_name.to_owned(), today };
        // Some keep a folder for each year and month.
        let day = outline.past_day(stem).or_else(|| {
            let mut parts: Vec<&str> = path.rsplit('/').take(3).collect();
            parts.reverse();
            outline.leading_day(&parts.join("/"))
        });
        let label = as_label(&stem.replace('_', " ")).filter(|label| day.is_none() && !is_generic(label));
        outline.sections.push(Section { level: 0, label, day });
        outline
    }

    /// Takes the title or the date that front matter gives.
    pub fn describe_file(&mut self, title: Option<&str>, date: Option<&str>) {
        let day = date.and_then(|date| self.past_day(date));
        let file = &mut self.sections[0];
        file.day = day.or(file.day);
        file.label = title.and_then(as_label).filter(|title| !is_generic(title)).or(file.label.take());
    }

    /// Begins a section, which ends those of its level and below.
    pub fn open(&mut self, level: u32, heading: &str) {
        self.close(level);
        let heading = heading
            .strip_prefix(&self.file_name)
            .map_or(heading, |rest| rest.trim_start_matches([' ', '-', '–', '—', ':']));
        let day = self.past_day(heading);
        // A day that is still to come dates nothing, so it stays as words.
        let is_a_plan = day.is_none() && language::written_date(heading).is_some();
        let is_dated = day.is_some() || (self.day().is_some() && heading.contains(char::is_numeric));
        let is_spent =
            (is_dated && language::only_tells_time(heading) && !is_a_plan) || (level == 1 && is_generic(heading));
        self.sections.push(Section { level, label: as_label(heading).filter(|_| !is_spent), day });
    }

    pub fn close(&mut self, level: u32) {
        self.sections.retain(|section| section.level < level.max(1));
    }

    /// The outermost first. A title takes the place of the file's name.
    pub fn labels(&self) -> Vec<String> {
        let has_title = self.sections.iter().any(|section| section.level == 1 && section.label.is_some());
        self.sections[usize::from(has_title)..].iter().filter_map(|section| section.label.clone()).collect()
    }

    pub fn day(&self) -> Option<Date> {
        self.sections.iter().rev().find_map(|section| section.day)
    }

    /// The day that a text opens with, as an entry of a log does.
    pub fn leading_day(&self, text: &str) -> Option<Date> {
        language::written_date(text).filter(|date| date.is_leading && self.is_past(date.day)).map(|date| date.day)
    }

    fn past_day(&self, text: &str) -> Option<Date> {
        language::written_date(text).map(|date| date.day).filter(|day| self.is_past(*day))
    }

    /// The file may have been written in a zone that is ahead.
    fn is_past(&self, day: Date) -> bool {
        day <= self.today.tomorrow().unwrap_or(self.today)
    }
}

fn is_generic(title: &str) -> bool {
    Wording::new(title).words().all(|word| GENERIC_WORDS.contains(&word))
}
