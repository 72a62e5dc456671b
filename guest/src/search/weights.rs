//! Every signal, its stage, and its two weights: without vectors and with them.
//!
//! `bench/fit_ranking.py` rewrites the `fitted` and `positive` rows, and keeps the latter above zero.
//! The `set` rows are for things that the evaluation banks do not hold, such as causal links and feedback.
//! For scale, the best keyword match of a query scores about 7.

use crate::config::Step;

macro_rules! signals {
    ($($(#[$doc:meta])* $step:ident . $signal:ident = $how:ident($plain:literal, $embedded:literal);)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Signal { $($(#[$doc])* $signal),+ }

        /// Each signal's name, stage and weights, in the order of [`Signal`].
        pub const SIGNALS: &[(&str, Step, [f32; 2])] = &[$((stringify!($signal), Step::$step, [$plain, $embedded])),+];
    };
}

signals! {
    /// It is of the category that the wording asks for; half for the right channel.
    Intent.Category = set(0.30, 0.30);
    /// A *when* question, and it tells a time.
    Intent.TellsTime = positive(1.23, 1.42);
    /// A *who*, *where* or *which* question, and it names something.
    Intent.Names = positive(1.08, 1.11);
    /// BM25 of the relatives of query words that it lacks.
    Expansion.Relatives = positive(2.58, 1.58);
    /// Standard deviations by which its centred cosine exceeds the store's mean, over 4.
    Vector.Centred = positive(0.05, 0.31);
    /// The square of that as a share of the best.
    Vector.Nearest = positive(0.05, 0.84);
    /// As `Centred`, for the plain cosine.
    Vector.Plain = positive(0.05, 0.69);
    /// What `Plain` loses to its bound. In a large store, this orders the matches that all reach it.
    Vector.Beyond = set(0.10, 0.10);
    /// Its cosine about the centre of the nearest memories, which stresses what tells them apart.
    Vector.Local = positive(0.05, 1.79);
    /// `Plain`, in dialogue.
    Vector.Spoken = fitted(0.05, -1.02);
    /// BM25 as a share of the best.
    Bm25.Score = positive(3.64, 1.57);
    /// The share of the query's weight that it holds.
    Bm25.Coverage = positive(2.54, 1.53);
    /// It holds every term of the query. This keeps an exact match ahead whatever the embedder makes of it.
    Bm25.Whole = set(0.50, 2.00);
    /// The query names its speaker.
    Speaker.Named = positive(1.94, 1.53);
    /// The query names its speaker first.
    Speaker.First = positive(1.21, 0.92);
    /// The query asks for advice, and it says what the user likes or dislikes.
    Intent.Taste = set(3.00, 3.00);
    /// `Taste`, from 0 for the earliest passage to 1 for the latest.
    Decay.Lately = set(2.00, 2.00);
    /// A user's message beside the assistant's, with no term of the query itself.
    Context.Aside = set(-2.00, -2.00);
    /// The assistant said it, and the query does not ask for the assistant's words.
    Speaker.Assistant = set(-5.00, -5.00);
    /// The assistant said it, and the query asks for that.
    Speaker.Recalled = set(3.00, 3.00);
    /// It was pasted or forwarded.
    Speaker.Pasted = set(-3.00, -3.00);
    /// For a reply, BM25 of the message that it answers.
    Context.Prompt = set(2.00, 2.00);
    /// For a user's message, BM25 of the reply to it.
    Context.Reply = set(2.50, 2.50);
    /// Query terms that it lacks and the two memories on each side hold.
    Context.Window = positive(1.85, 1.65);
    /// The same for six on each side, in dialogue.
    Context.Exchange = positive(1.97, 0.60);
    /// BM25 of the stretch of conversation around it.
    Context.Passage = positive(0.46, 0.44);
    /// `Passage`, in dialogue.
    Context.Topic = positive(0.20, 0.49);
    /// BM25 of another speaker's question just before it.
    Context.Answer = positive(1.83, 1.19);
    /// Vector likeness of the two turns before it.
    Context.Before = positive(0.05, 1.18);
    /// What the walk carried to it, over each graph.
    Graph.Causal = set(11.00, 11.00);
    Graph.Semantic = set(3.00, 3.00);
    Graph.Entity = positive(0.37, 1.09);
    Graph.Temporal = positive(1.09, 1.84);
    /// `Temporal`, when the query asks what came before or after.
    Graph.Sequence = set(3.00, 3.00);
    /// It is one of the best hits, from which the second hop starts.
    Hop.Anchor = positive(2.25, 2.48);
    /// It shares rare terms with them.
    Hop.Shared = positive(1.64, 1.44);
    /// It holds the query terms that they lack.
    Hop.Remainder = positive(1.18, 1.66);
    /// Both of those at once.
    Hop.Bridge = positive(3.11, 2.35);
    /// Its vector is like theirs.
    Hop.Alike = positive(0.05, 1.29);
    /// Reciprocal rank over the lists of candidates.
    Fusion.Rank = positive(0.10, 0.12);
    /// It dates from the period that the query names.
    Time.Within = positive(1.02, 0.61);
    /// It dates from about then.
    Time.Near = positive(3.66, 3.56);
    /// The logarithm of its length over the mean.
    Form.Length = fitted(-0.90, -0.76);
    /// `Length`, in dialogue.
    Form.Substance = fitted(1.16, 1.32);
    /// It is part of a dialogue.
    Form.Dialogue = fitted(-0.71, -0.39);
    /// It ends in a question.
    Form.Question = fitted(-0.46, -0.43);
    /// It opens a dialogue, where people tell their news.
    Form.Opening = fitted(0.46, 0.96);
    /// Its speaker talks of themselves, in dialogue.
    Form.Personal = fitted(0.90, 1.13);
    /// Its importance, less the default.
    Importance.Importance = set(1.50, 1.50);
    /// Its confidence, less 1.
    Importance.Confidence = set(2.00, 2.00);
    /// 1 when new, halving with each half-life.
    Decay.Freshness = set(0.50, 0.50);
    /// What it takes to come just before an earlier statement on the same subject.
    Decay.Later = set(1.00, 1.00);
    /// Standard deviations by which the reranker puts it above the worst that it saw.
    Rerank.Reranker = set(0.60, 0.50);
    /// How nearly it repeats a better result.
    Mmr.Repetition = set(-3.00, -3.00);
    /// What feedback says of it.
    Utility.Feedback = set(2.50, 2.50);
}

/// The weights that differ among passages. With an assistant, people tell their news inside their questions.
pub const PASSAGE_WEIGHTS: [(Signal, [f32; 2]); 3] =
    [(Signal::Personal, [1.60, 2.00]), (Signal::Question, [-0.20, -0.20]), (Signal::Spoken, [0.05, 1.00])];

/// The gate's evidence and its weights, in the order of `Evidence::values`. It opens when the sum is above zero.
/// `bench/fit_gate.py` rewrites them.
pub const GATE: [(&str, [f32; 2]); 11] = [
    ("bias", [-1.78, -2.86]),
    ("share", [1.62, -2.13]),
    ("mass", [3.97, 2.33]),
    ("unknown", [-0.73, -0.60]),
    ("size", [-5.15, -5.59]),
    ("name", [9.06, 6.33]),
    ("personal", [2.48, 0.81]),
    ("asks", [2.47, 3.70]),
    ("lift", [0.00, 14.18]),
    ("agreement", [0.00, 6.99]),
    ("matches", [1.39, -0.60]),
];
