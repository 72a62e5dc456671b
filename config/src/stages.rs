//! The stages of a search, by the names that `explain` prints and `retrieval.disabledStages` takes.

macro_rules! steps {
    ($($step:ident = $name:literal,)+) => {
        /// One stage of a search.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Step { $(#[doc = concat!("The `", $name, "` stage.")] $step),+ }

        impl Step {
            /// In the order that `explain` prints them.
            pub const ALL: &[Self] = &[$(Self::$step),+];

            /// The name that users see.
            pub fn name(self) -> &'static str {
                match self { $(Self::$step => $name),+ }
            }
        }
    };
}

steps! {
    Intent = "intent",
    Expansion = "expansion",
    Vector = "vector",
    Bm25 = "bm25",
    Gate = "gate",
    Speaker = "speaker",
    Context = "context",
    Graph = "graph",
    Hop = "hop",
    Fusion = "fusion",
    Time = "time",
    Form = "form",
    Importance = "importance",
    Decay = "decay",
    Rerank = "rerank",
    Mmr = "mmr",
    Utility = "utility",
    Budget = "budget",
}

/// The stages that run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Steps {
    /// A bit set, indexed by [`Step`].
    off: u32,
}

impl Steps {
    /// All but those named. The error says what is wrong with a name.
    pub fn without(names: &[String]) -> Result<Self, String> {
        let optional = || Step::ALL.iter().filter(|step| **step != Step::Budget);
        let mut steps = Self::default();
        for name in names {
            let step = optional().find(|step| step.name() == name).ok_or_else(|| {
                let known: Vec<_> = optional().map(|step| step.name()).collect();
                format!("{name:?} is no stage that can be turned off; those are {}", known.join(", "))
            })?;
            steps.off |= 1 << *step as u32;
        }
        Ok(steps)
    }

    /// These stages, but for those that send the query to a model.
    pub fn without_models(self) -> Self {
        Self { off: self.off | 1 << Step::Vector as u32 | 1 << Step::Rerank as u32 }
    }

    /// Whether a stage runs.
    #[inline]
    pub fn runs(self, step: Step) -> bool {
        self.off & (1 << step as u32) == 0
    }
}
