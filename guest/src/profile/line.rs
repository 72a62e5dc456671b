//! One line of a profile.

use crate::api::ProfileLine;
use crate::language::bearing::{self, Facet};
use crate::model::{Id, Memory, SHORT_ID};
use crate::text;
use jiff::civil::Date;

const SPEAKER_CHARS: usize = 40;

/// Lines stand in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Facet(Facet),
    /// It is here only because the user pinned it.
    Pinned,
    Project,
}

#[derive(Clone)]
pub struct Line {
    pub section: Section,
    pub text: String,
    /// Given if it may be out of date, or another fact may disagree with it.
    pub said: Option<Date>,
    pub speaker: Option<String>,
    pub is_pinned: bool,
    pub ids: Vec<Id>,
}

impl Line {
    pub fn of(fact: &Memory, section: Section, said: Option<Date>) -> Self {
        let speaker = fact.source.speaker.as_ref().map(|speaker| text::one_line(speaker, SPEAKER_CHARS));
        Self { section, text: fact.masked_summary(), said, speaker, is_pinned: fact.pinned, ids: vec![fact.id] }
    }

    /// Whether it is about safety, health or diet.
    pub fn is_limit(&self) -> bool {
        matches!(self.section, Section::Facet(facet) if bearing::is_limit(facet))
    }

    /// As a prompt gets it, with its line break.
    pub fn written(&self) -> String {
        let ids: Vec<String> = self.ids.iter().map(|id| format!("{:.SHORT_ID$}", id.to_string())).collect();
        let particulars = [
            self.said.map(|day| day.to_string()),
            self.speaker.as_ref().map(|speaker| format!("said by {speaker}")),
            Some(format!("id {}", ids.join(" "))),
        ];
        let particulars = particulars.into_iter().flatten().collect::<Vec<_>>().join(", ");
        format!("- {}\n", text::escape(&format!("{} ({particulars})", self.text)))
    }

    pub fn into_view(self) -> ProfileLine {
        let facet = match self.section {
            Section::Facet(facet) => facet.name(),
            Section::Pinned => "pinned",
            Section::Project => "project",
        };
        ProfileLine {
            facet: facet.into(),
            text: self.text,
            said: self.said.map(|day| day.to_string()),
            speaker: self.speaker,
            pinned: self.is_pinned,
            ids: self.ids.iter().map(Id::to_string).collect(),
        }
    }
}
