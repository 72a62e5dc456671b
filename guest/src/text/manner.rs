//! How a text speaks, as opposed to what it is about.

use super::calendar::is_calendar_word;
use super::words::{Wording, listed};
use bytemuck::{Pod, Zeroable};

/// A set of the traits below. It is part of the index format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Manner(u16);

impl Manner {
    pub const ENDS_IN_QUESTION: Self = Self(1);
    pub const ASKS: Self = Self(2);
    pub const FIRST_PERSON: Self = Self(4);
    pub const SECOND_PERSON: Self = Self(8);
    pub const TELLS_TIME: Self = Self(16);
    pub const NAMES: Self = Self(32);

    /// `names` says whether the text names anything.
    pub fn of(text: &str, names: bool) -> Self {
        let wording = Wording::new(text);
        let tells_time = |word: &str| {
            is_calendar_word(word)
                || word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
                || listed!(word, "ago" "last" "month" "months" "next" "recently" "since" "today" "tomorrow" "tonight"
                    "week" "weekend" "weeks" "year" "years" "yesterday")
        };
        let traits = [
            (Self::ENDS_IN_QUESTION, text.trim_end().ends_with(['?', '？'])),
            (Self::ASKS, text.contains(['?', '？'])),
            (
                Self::FIRST_PERSON,
                text.contains('我') || wording.words().any(|word| listed!(word, "i" "me" "my" "our" "we")),
            ),
            (
                Self::SECOND_PERSON,
                text.contains(['你', '您']) || wording.words().any(|word| listed!(word, "u" "you" "your")),
            ),
            (
                Self::TELLS_TIME,
                wording.words().any(tells_time)
                    || (!text.is_ascii() && wording.has("今天|昨|明天|周|星期|月|去年|明年")),
            ),
            (Self::NAMES, names),
        ];
        Self(traits.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit.0).sum())
    }

    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_of_dialogue_differs_from_a_plain_fact() {
        let turn = Manner::of("I went last week. Did you?", false);
        let traits = [Manner::ENDS_IN_QUESTION, Manner::FIRST_PERSON, Manner::SECOND_PERSON, Manner::TELLS_TIME];
        assert!(traits.iter().all(|wanted| turn.has(*wanted)));
        assert_eq!(Manner::of("The kiln is in the yard", false), Manner::default());
    }
}
