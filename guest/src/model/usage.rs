//! What is known of how a memory has served.

use super::{Timestamp, is_default};
use crate::api::{Feedback, Figures};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Usage {
    /// Turns in which it was injected or recalled.
    #[serde(skip_serializing_if = "is_default")]
    pub shown: u32,
    /// Those whose reply drew on it.
    #[serde(skip_serializing_if = "is_default")]
    pub used: u32,
    /// How often the user said it again.
    #[serde(skip_serializing_if = "is_default")]
    pub support: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub helpful: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub irrelevant: u32,
    /// Since it was last confirmed.
    #[serde(skip_serializing_if = "is_default")]
    pub wrong: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub used_at: Option<Timestamp>,
}

impl Usage {
    pub fn take_feedback(&mut self, feedback: Feedback, now: Timestamp) {
        match feedback {
            Feedback::Helpful => (self.helpful, self.wrong, self.used_at) = (self.helpful + 1, 0, Some(now)),
            Feedback::Irrelevant => self.irrelevant += 1,
            Feedback::Wrong => self.wrong += 1,
        }
    }

    pub fn support(&mut self, said: Timestamp) {
        self.support += 1;
        self.wrong = 0;
        self.used_at = self.used_at.max(Some(said));
    }

    pub fn is_wrong(&self) -> bool {
        self.wrong > 0
    }

    pub fn uses(&self) -> u32 {
        self.used + self.support + self.helpful
    }

    /// Good less bad evidence, with additive smoothing: between -1 and 1, and 0 with none.
    /// What the user says counts for more than what a reply shows.
    pub fn utility(&self) -> f32 {
        let good = self.helpful as f32 + 0.5 * self.used as f32 + 0.3 * self.support as f32;
        let bad = self.irrelevant as f32 + 0.1 * self.shown.saturating_sub(self.used) as f32;
        let (good, bad) = if self.is_wrong() { (0.0, bad + 3.0 * self.wrong as f32) } else { (good, bad) };
        (good - bad) / (good + bad + 2.0)
    }

    pub fn figures(&self) -> Figures {
        let Self { shown, used, support, helpful, irrelevant, wrong, .. } = *self;
        let counts = [
            ("shown", shown),
            ("used", used),
            ("support", support),
            ("helpful", helpful),
            ("irrelevant", irrelevant),
            ("wrong", wrong),
        ];
        let utility = ("utility".to_owned(), (f64::from(self.utility()) * 100.0).round() / 100.0);
        counts.map(|(name, count)| (name.to_owned(), f64::from(count))).into_iter().chain([utility]).collect()
    }
}
