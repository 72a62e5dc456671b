//! The profile: the few facts that bear on almost anything, and so go with every prompt.
//!
//! It is worked out from the facts on each read, so it follows a correction or a forget at once. Nothing in it depends
//! on use or on the prompt, so its text stays the same from turn to turn, and a provider can cache it.

mod choose;
pub mod condensed;
mod line;

use crate::access::Access;
use crate::api::{self, Result, StatsRequest};
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::model::{Id, Namespace, Zone, scope};
use choose::Subject;
use line::Line;

const OPENING_TAG: &str = "<mymem-profile>\n";
const CLOSING_TAG: &str = "</mymem-profile>";
const MORE_ON_HEALTH: &str = "- There is more on health or diet: search the memory.\n";

#[derive(Default)]
pub struct Profile {
    lines: Vec<Line>,
    left_out: Vec<Line>,
    /// The block for a prompt, or nothing.
    pub text: String,
}

impl Profile {
    pub fn of(call: &Call, indexes: &mut IndexCache, access: &Access) -> Result<Self> {
        if call.config.profile_chars == 0 {
            return Ok(Self::default());
        }
        let (subject, namespaces) = match () {
            () if scope::is_project(&access.agent) => (Subject::Project, access.readable(Some(&access.agent))?),
            () if access.is_group() => (Subject::Group, access.readable(None)?),
            () => (Subject::Person, own_namespaces(access)?),
        };
        indexes.load(&namespaces)?;
        Self::from_facts(call, &indexes.corpus(&namespaces), subject, &access.zone)
    }

    fn from_facts(call: &Call, corpus: &Corpus, subject: Subject, zone: &Zone) -> Result<Self> {
        let room = call.config.profile_chars;
        let lines = choose::lines(corpus, subject, zone, call.now)?;
        let plain = Self::fitted(lines.clone(), subject, room);
        if plain.left_out.is_empty() {
            return Ok(plain);
        }
        Ok(Self::fitted(condensed::apply(call.host, corpus, lines)?, subject, room))
    }

    /// Takes the lines in their order of need while there is room, and then sorts them by facet.
    fn fitted(candidates: Vec<Line>, subject: Subject, room: usize) -> Self {
        let frame = [OPENING_TAG, subject.label(), CLOSING_TAG].map(length).iter().sum();
        let room = room.saturating_sub(frame);
        let (mut lines, mut left_out) = take_fitting(&candidates, room);
        let is_health_cut = left_out.iter().any(Line::is_limit) && room >= length(MORE_ON_HEALTH);
        if is_health_cut {
            (lines, left_out) = take_fitting(&candidates, room - length(MORE_ON_HEALTH));
        }
        lines.sort_by_key(|line| line.section);
        let mut body: String = lines.iter().map(Line::written).collect();
        body.extend(is_health_cut.then_some(MORE_ON_HEALTH));
        let text = if body.is_empty() { body } else { [OPENING_TAG, subject.label(), &body, CLOSING_TAG].concat() };
        Self { lines, left_out, text }
    }

    /// The facts that its lines give.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.lines.iter().flat_map(|line| line.ids.iter().copied())
    }

    /// Whether a line gives a fact.
    pub fn holds(&self, fact: Id) -> bool {
        self.ids().any(|id| id == fact)
    }
}

/// An assistant may read the projects' scopes, but those say nothing of the person.
fn own_namespaces(access: &Access) -> Result<Vec<Namespace>> {
    let mut namespaces = access.readable(None)?;
    namespaces.retain(|namespace| !scope::is_project(&namespace.scope));
    Ok(namespaces)
}

/// The lines that fit, and those that do not.
fn take_fitting(candidates: &[Line], mut room: usize) -> (Vec<Line>, Vec<Line>) {
    candidates.iter().cloned().partition(|line| {
        let left = room.checked_sub(length(&line.written()));
        room = left.unwrap_or(room);
        left.is_some()
    })
}

fn length(text: &str) -> usize {
    text.chars().count()
}

/// `mymem-profile`.
pub fn show(call: &Call, indexes: &mut IndexCache, access: &Access, _: &StatsRequest) -> Result<api::Profile> {
    let Profile { lines, left_out, text } = Profile::of(call, indexes, access)?;
    let [lines, left_out] = [lines, left_out].map(|lines| lines.into_iter().map(Line::into_view).collect());
    Ok(api::Profile { lines, left_out, context: text })
}
