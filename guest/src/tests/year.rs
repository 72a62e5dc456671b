//! A seeded year of daily use on a fake clock, with no model. `bench/README.md` has its figures; to print them:
//! `cargo test --release --workspace year -- --nocapture`

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;

/// A fact that changes: ways to state it, the question that asks for it, and its values.
struct Changing(&'static [&'static str], &'static str, &'static [&'static str]);

const CHANGING: [Changing; 8] = [
    Changing(&["I live in {}", "I moved to {}"], "Where do I live?", &["Leeds", "Porto", "Ghent", "Malmo"]),
    Changing(&["I work at {}"], "Where do I work?", &["Acme", "Initech", "Globex"]),
    Changing(&["My favourite tea is {}"], "What is my favourite tea?", &["oolong", "sencha", "rooibos"]),
    Changing(
        &["My desk is on floor {}", "My desk moved to floor {}"],
        "Which floor is my desk on?",
        &["12", "15", "19"],
    ),
    Changing(&["I {} jogging"], "How do I feel about jogging?", &["enjoy", "cannot stand"]),
    Changing(&["我的车位是{}号", "我的车位换成{}号了"], "我的车位是几号？", &["31", "47", "88"]),
    Changing(&["我最喜欢的水果是{}"], "我最喜欢的水果是什么？", &["荔枝", "芒果", "柚子"]),
    Changing(&["我{}香菜"], "我对香菜是什么态度？", &["喜欢", "讨厌"]),
];
/// Each topic gets a fact of each kind. Replies only ever draw on one kind, which ranking cannot know beforehand.
const TOPICS: [&str; 10] = ["kiln", "canoe", "oboe", "hive", "pump", "loom", "lathe", "tent", "drone", "telescope"];
const KINDS: [&str; 4] = ["manual lives upstairs", "came from my uncle", "is insured with Aviva", "was made in Sweden"];
const NOISE: [&str; 8] = [
    "thanks!",
    "What is the capital of Peru?",
    "ugh, why do you never get this right",
    "I need a limerick about rain",
    "Translate this: I am a teapot",
    "好的",
    "我想知道明天的天气",
    "帮我写一封请假邮件",
];
const MISTAKEN: [(&str, &str); 2] =
    [("My dentist is Dr Okoro", "Who is my dentist?"), ("我的牙医是林医生", "我的牙医是谁？")];

#[derive(Debug, Default)]
struct Figures {
    turns: usize,
    facts: usize,
    changes: usize,
    /// Current memories at the end of each quarter.
    memories: Vec<usize>,
    asked: usize,
    current_first: usize,
    stale_injected: usize,
    /// Without a word that a later memory disagrees.
    stale_unmarked: usize,
    wrong_injected: usize,
    /// The mean reciprocal rank of the fact that replies draw on, at the year's end.
    useful_rank: f32,
}

fn live_a_year(seed: u64, config: &str) -> Figures {
    let (mut random, mut rig, mut figures) = (fastrand::Rng::with_seed(seed), Rig::new(), Figures::default());
    rig.engine.open(config).unwrap();
    let mut turn = |rig: &mut Rig, said: &str, answer: &str| {
        rig.call(Engine::on_message, &MessageRequest { text: said.into() }).unwrap();
        let context = rig.prompt(said).context;
        rig.chat(said, answer);
        figures.turns += 1;
        context
    };
    for (fact, question) in MISTAKEN {
        turn(&mut rig, fact, "PromptLog.");
        turn(&mut rig, question, fact);
        turn(&mut rig, if fact.is_ascii() { "No, that's wrong" } else { "你记错了" }, "Sorry.");
    }
    let useful = TOPICS.map(|_| KINDS[random.usize(..KINDS.len())]);
    let (mut values, mut told) = ([None::<&str>; CHANGING.len()], std::collections::BTreeSet::new());
    for day in 1..=364 {
        rig.pass(Timestamp::DAY);
        for _ in 0..6 {
            let (index, topic) = (random.usize(..CHANGING.len()), random.usize(..TOPICS.len()));
            let Changing(wordings, question, options) = &CHANGING[index];
            match (random.u8(..12), values[index]) {
                (0, known) => {
                    let value = known.filter(|_| random.bool()).unwrap_or(options[random.usize(..options.len())]);
                    let is_change = known.is_some_and(|known| known != value);
                    let wording = wordings[if is_change { random.usize(..wordings.len()) } else { 0 }];
                    turn(&mut rig, &wording.replace("{}", value), "PromptLog.");
                    (values[index], figures.changes) = (Some(value), figures.changes + usize::from(is_change));
                }
                (1, Some(value)) => {
                    let found = rig.recall(question);
                    let context = turn(&mut rig, question, value);
                    figures.asked += 1;
                    figures.current_first += usize::from(found.first().is_some_and(|best| best.contains(value)));
                    let stale = options.iter().filter(|other| **other != value);
                    let stale: Vec<_> = stale.flat_map(|old| wordings.iter().map(|it| it.replace("{}", old))).collect();
                    let lines: Vec<_> =
                        context.lines().filter(|line| stale.iter().any(|it| line.contains(it))).collect();
                    figures.stale_injected += usize::from(!lines.is_empty());
                    figures.stale_unmarked +=
                        usize::from(lines.iter().any(|line| !line.contains("later memory disagrees")));
                }
                (2 | 3, _) => {
                    let fact = format!("My {} {}", TOPICS[topic], KINDS[random.usize(..KINDS.len())]);
                    turn(&mut rig, &fact, "PromptLog.");
                    told.insert(fact);
                }
                (4 | 5, _) => {
                    drop(turn(&mut rig, &format!("What should I know about my {}?", TOPICS[topic]), useful[topic]))
                }
                (6, _) => {
                    let (fact, question) = MISTAKEN[index % 2];
                    let context = turn(&mut rig, question, "I do not know.");
                    figures.wrong_injected += usize::from(context.contains(fact));
                }
                _ => drop(turn(&mut rig, NOISE[index], "Here you are.")),
            }
        }
        if random.u8(..3) == 0 {
            rig.reset(&[]);
        }
        figures.memories.extend((day % 91 == 0).then(|| rig.list().len()));
    }
    let rank =
        |(topic, kind): (&&str, &str)| rig.recall(&format!("my {topic}")).iter().position(|found| found.contains(kind));
    figures.useful_rank = TOPICS.iter().zip(useful).filter_map(rank).map(|rank| 0.1 / (1.0 + rank as f32)).sum();
    figures.facts = told.len() + values.iter().flatten().count() + MISTAKEN.len();
    figures
}

#[test]
fn after_a_year_the_store_is_small_true_and_current() {
    for seed in [1, 2, 3] {
        let (on, off) = (live_a_year(seed, "{}"), live_a_year(seed, r#"{"learningMemory": {"enabled": false}}"#));
        println!("seed {seed}, learning on:  {on:?}\nseed {seed}, learning off: {off:?}");
        assert_eq!((on.current_first, on.stale_unmarked, on.wrong_injected), (on.asked, 0, 0));
        assert!(on.changes > 20 && (on.facts..=on.facts + 20).contains(&on.memories[3]) && on.turns > 40 * on.facts);
        assert!(on.useful_rank > 0.8 && off.useful_rank < 0.7 && off.wrong_injected > 0);
    }
}
