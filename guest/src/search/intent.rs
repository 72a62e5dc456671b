//! What kind of answer a question wants, from its wording.

use super::pool::Candidate;
use super::weights::Signal;
use crate::api::{Category, LinkKind};
use crate::index::Row;
use crate::text::{Manner, Wording};
use mymem_messages as messages;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Aim {
    Why,
    When,
    About,
    #[default]
    General,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Before,
    After,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Intent {
    pub aim: Aim,
    /// It asks what came before or after something.
    pub direction: Option<Direction>,
    category: Option<Category>,
    wants_time: bool,
    wants_name: bool,
}

const CATEGORY_CUES: [(Category, &str); 5] = [
    (Category::Events, "last time|happened|上次|上一次|发生"),
    (Category::Preferences, "prefer|prefers|preference|preferences|favorite|favourite|i like|偏好|喜欢|习惯"),
    (Category::Cases, "fix|fixed|solve|solved|error|解决|修复|报错"),
    (Category::Patterns, "best way|pitfall|pitfalls|lesson learned|经验|教训"),
    (Category::Profile, "who am i|about me|my name|我是谁|我叫"),
];

impl Intent {
    pub fn of(wording: &Wording) -> Self {
        let wants_time = wording.opens_with("when")
            || wording
                .has("when did|when is|when was|when do|when does|when will|how long|what time|what day|what date")
            || wording.has("what year|which year|what month|which month|什么时候|何时|哪天|哪一天|哪年|几点|多久");
        let direction = [
            (Direction::After, "after|afterwards|happened next|之后|后来|然后"),
            (Direction::Before, "before|之前|以前"),
        ];
        let direction = direction.iter().find(|(_, cues)| wording.has(cues)).map(|(direction, _)| *direction);
        let aim = if wording.has("why|how come|reason|cause|caused|led to|为什么|为何|为啥|原因|导致|怎么会")
        {
            Aim::Why
        } else if wants_time || direction.is_some() {
            Aim::When
        } else if wording.has("me about|know about|remember about|who is|who s|关于|是谁|介绍")
            || wording.opens_with("about")
        {
            Aim::About
        } else {
            Aim::General
        };
        let category = CATEGORY_CUES.iter().find(|(_, cues)| wording.has(cues)).map(|(category, _)| *category);
        Self {
            aim, direction, category, wants_time, wants_name: wording.has("where|which|who|name|哪里|哪儿|谁|名字")
        }
    }

    /// How much of the walk each graph carries.
    pub fn weight(&self, kind: LinkKind) -> f32 {
        let [causal, temporal, entity, semantic] = match self.aim {
            Aim::Why => [0.70, 0.20, 0.05, 0.05],
            Aim::When => [0.15, 0.65, 0.10, 0.10],
            Aim::About => [0.10, 0.05, 0.55, 0.30],
            Aim::General => [0.25; 4],
        };
        match kind {
            LinkKind::Causal => causal,
            LinkKind::Temporal => temporal,
            LinkKind::Entity => entity,
            LinkKind::Semantic => semantic,
        }
    }

    pub fn describe(&self, row: &Row, candidate: &mut Candidate) {
        candidate[Signal::TellsTime] = f32::from(self.wants_time && row.manner.has(Manner::TELLS_TIME));
        candidate[Signal::Names] = f32::from(self.wants_name && row.manner.has(Manner::NAMES));
        if let Some(wanted) = self.category {
            let held = row.category();
            candidate[Signal::Category] =
                (f32::from(wanted == held) + f32::from(wanted.channel() == held.channel())) / 2.0;
        }
    }

    pub fn in_words(&self) -> String {
        let mut words = match self.aim {
            Aim::Why => messages::intent_why(),
            Aim::When => messages::intent_when(),
            Aim::About => "about".to_owned(),
            Aim::General => messages::intent_general(),
        };
        words.extend(self.direction.map(|direction| format!(", what came {direction:?}").to_lowercase()));
        match self.category {
            Some(category) => messages::intent_favouring(words, category.name()),
            None => words,
        }
    }
}
