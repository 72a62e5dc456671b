//! Query expansion for a prompt that cannot stand alone, such as "and her birthday?", with terms of the turns before it.

use super::query::{Origin, Query};
use crate::api::Role;
use crate::text::{self, Wording};

/// A prompt with more words than this states its own topic.
const MAX_WORDS: f32 = 4.0;
const TURNS: usize = 4;
const TURN_CHARS: usize = 400;
const MAX_NAMES: usize = 2;
/// The weight of all that is borrowed, in words of the prompt.
const BORROWED_WORDS: f32 = 1.6;
const PERSONS: &str = "he|she|him|his|her|hers|they|them|their|他|她";
const THINGS: &str = "it|its|that|those|there|它|那个|那里|那儿";
const CONTINUES: &str = "and|also|what about|how about|那|还有";

/// Borrows terms from the recent turns, oldest first, unless the prompt has a topic of its own.
pub fn resolve(query: &mut Query, recent: &[(Role, String)]) {
    let wording = Wording::new(&query.text.replace("其他", ""));
    let means_person = wording.has(PERSONS);
    let leans = means_person || wording.has(THINGS) || wording.opens_with(CONTINUES) || wording.has("呢");
    if !leans || query.words() > MAX_WORDS || query.question != query.text || !text::entities(&query.text).is_empty() {
        return;
    }
    let latest = || recent.iter().rev().filter(|(_, said)| said.trim() != query.text).take(TURNS);
    let cut = |(_, said): &(Role, String)| text::shorten(said, TURN_CHARS);
    // The user's last turn with a topic sets the subject. One that was itself a follow-up does not.
    let mut asked: Vec<String> = Vec::new();
    for said in latest().filter(|(role, _)| *role == Role::User).map(cut) {
        let stands_alone = !Wording::new(&said).has(PERSONS) && !text::terms(&said).is_empty();
        asked.push(said);
        if stands_alone {
            break;
        }
    }
    let answered = latest().take(1).filter(|(role, _)| *role == Role::Assistant).map(cut);
    let names = asked.iter().cloned().chain(answered).map(|said| text::entities(&said)).find(|names| !names.is_empty());
    let names: Vec<String> = names.into_iter().flatten().take(MAX_NAMES).collect();
    let topic = text::tokens(asked.last().map_or("", String::as_str));
    let share = if names.is_empty() { BORROWED_WORDS } else { BORROWED_WORDS / 2.0 };
    query.add(&text::tokens(&names.join(" ")), share, if means_person { Origin::Referent } else { Origin::Borrowed });
    query.add(&topic, (share / (topic.len() as f32).sqrt().max(1.0)).min(0.8), Origin::Borrowed);
    if means_person {
        query.referents = names;
    }
}
