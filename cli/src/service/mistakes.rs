//! The facts that the rules of MyMem 1.0 changed on a guess, for `doctor` to list and `doctor --repair` to bring back.

use super::Service;
use crate::check::{Check, Status};
use crate::failure::{Kind, Result};
use mymem_messages as messages;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// How many the doctor's check lists.
const LISTED: usize = 50;

/// `mistake` in `wit/types.wit`.
#[derive(Serialize, Deserialize)]
pub struct Mistake {
    pub id: String,
    pub summary: String,
    pub cause: String,
}

/// `mistakes` in `wit/types.wit`.
#[derive(Deserialize)]
struct Page {
    mistakes: Vec<Mistake>,
    next: Option<String>,
}

impl Service {
    /// Goes through the whole store, a page a call, so that other calls come in between.
    pub(super) fn review_mistakes(&self, repair: bool) -> Result<Vec<Mistake>> {
        let mut mistakes = Vec::new();
        let mut after = None;
        loop {
            let request = json!({"after": after, "repair": repair});
            let page = self.call_export("review-mistakes", request)?;
            let page = Page::deserialize(page).map_err(|error| Kind::Failed.because(error))?;
            mistakes.extend(page.mistakes);
            after = page.next;
            if after.is_none() {
                return Ok(mistakes);
            }
        }
    }

    /// None if there is nothing to bring back. They come from every scope, so only a person is shown their words.
    pub fn check_mistakes(&self, is_for_person: bool) -> Result<Option<Check>> {
        let mistakes = self.review_mistakes(false)?;
        let details = if is_for_person { listing(&mistakes) } else { "; `mymem doctor` lists them".to_owned() };
        let message = messages::guesses_found(mistakes.len(), details);
        let fix = messages::fix_guesses();
        Ok((!mistakes.is_empty()).then(|| Check::trouble("guesses", Status::Warn, message, fix)))
    }
}

/// A colon, and then a line for each of the first mistakes.
fn listing(mistakes: &[Mistake]) -> String {
    let mut listing = ":".to_owned();
    for Mistake { id, summary, cause } in mistakes.iter().take(LISTED) {
        listing.push_str(&format!("\n{id}  {summary}  ({cause})"));
    }
    listing.extend((mistakes.len() > LISTED).then_some("\n…"));
    listing
}
