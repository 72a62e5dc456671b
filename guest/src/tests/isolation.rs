//! No operation crosses a scope or an audience.

use crate::api::*;
use crate::testing::*;
use crate::{Engine, search};

/// Each has a word that only it ever says.
fn callers() -> [(Caller, &'static str); 7] {
    [
        (owner(), "alder"),
        (Caller { agent: "shop".into(), ..owner() }, "birch"),
        (guest("1002"), "cedar"),
        (guest("1003"), "damson"),
        (Caller { channel: Some("discord".into()), ..guest("1002") }, "elder"),
        (in_group(owner(), "family"), "fuchsia"),
        (in_group(guest("1002"), "club"), "gorse"),
    ]
}

#[test]
fn nobody_sees_or_changes_what_is_anothers() {
    for seed in 0..25 {
        let (mut random, mut rig, callers) = (fastrand::Rng::with_seed(seed), Rig::new(), callers());
        rig.host.embedder.replace(word_embedder("words", 64));
        let mut ids: Vec<(usize, String)> = Vec::new();
        for serial in 0..120 {
            let who = random.usize(..callers.len());
            let (caller, word) = callers[who].clone();
            let (whose, id) = random.choice(&ids).cloned().unwrap_or((who, "0".repeat(16)));
            let (said, by_id) = (
                format!("We decided on a surprise trip to {word} {}", serial % 5),
                MemoryRequest { memory_id: id.clone() },
            );
            rig.caller = caller;
            rig.pass(1000);
            let names_id = random.bool();
            let seen = match (names_id, random.u8(..9)) {
                (true, 0) => format!("{:?}", rig.call(Engine::mymem_show, &by_id)),
                (true, 1) => format!(
                    "{:?}",
                    rig.call(Engine::mymem_update, &UpdateRequest { text: Some(said), ..update_request(&id) })
                ),
                (true, 2) => format!("{:?}", rig.forget(&id, random.bool())),
                (true, 3) => format!("{:?}", rig.call(Engine::mymem_undo, &UndoRequest { memory_id: Some(id) })),
                (true, 4) => format!("{:?}", rig.call(Engine::mymem_promote, &by_id)),
                (true, 5) => format!("{:?}", rig.call(Engine::mymem_archive, &by_id)),
                (true, _) => {
                    let own = rig.store(&said);
                    ids.push((who, own.id.clone()));
                    let linked = rig.call(
                        Engine::mymem_link,
                        &LinkRequest { from: own.id.clone(), to: id, kind: LinkKind::Causal, weight: None },
                    );
                    format!("{linked:?} {own:?}")
                }
                (false, 0) => format!("{:?}", rig.call(Engine::mymem_recall, &search::plain_request("surprise trip"))),
                (false, 1) => format!("{:?}", rig.prompt("Where were we with our surprise trip?")),
                (false, 2) => format!("{:?}", (rig.list(), rig.every_view())),
                (false, 3) => format!("{:?}", rig.call(Engine::mymem_scenes, &StatsRequest { scope: None })),
                (false, 4) => format!("{:?}", rig.call(Engine::mymem_undo, &UndoRequest { memory_id: None })),
                (false, 5) => format!("{:?}", rig.call(Engine::on_command, &MessageRequest { text: "list".into() })),
                (false, 6) => {
                    let (query, memory_id) = ("surprise trip".into(), Some(id));
                    let request = ExplainRequest {
                        query,
                        memory_id,
                        limit: None,
                        scope: None,
                        category: None,
                        type_: None,
                        tags: vec![],
                        as_of: None,
                    };
                    format!("{:?}", rig.call(Engine::mymem_explain, &request))
                }
                (false, 7) => format!("{:?}", rig.say(&said)),
                (false, _) => format!("{:?}", (rig.reset(&[]), rig.maintain())),
            };
            assert!(!names_id || whose == who || seen.starts_with("Err(Fault::NotFound"), "seed {seed}: {seen}");
            assert!(
                callers.iter().all(|(_, other)| *other == word || !seen.contains(other)),
                "seed {seed}, as {word}: {seen}"
            );
        }
    }
}

#[test]
fn a_shared_history_gives_each_person_only_their_own_turns() {
    let from = |sender: &str, is_owner, text| Message { sender: Some(sender.into()), owner: is_owner, ..user(text) };
    let history = [
        from("1001", Some(true), "We decided to buy a piano"),
        assistant("The next step is to hide the piano."),
        from("1002", Some(false), "I play the oboe"),
        from("1003", None, "I am left-handed"),
    ];
    for (caller, kept, hidden) in
        [(owner(), "We decided to buy a piano", "oboe"), (guest("1002"), "I play the oboe", "piano")]
    {
        let mut rig = Rig::new();
        rig.caller = caller;
        rig.reset(&history);
        rig.maintain();
        assert_eq!(rig.texts(), [kept]);
        assert!(!rig.store_holds(hidden) && !rig.store_holds("left-handed"));
    }
}

#[test]
fn the_owner_is_one_person_on_every_channel_and_an_unknown_caller_is_nobody() {
    let mut rig = Rig::new();
    rig.store("I am planning a surprise trip");
    rig.caller = Caller { owner: true, ..guest("1001") };
    assert_eq!(rig.recall("trip").len(), 1);
    rig.caller = Caller { owner: false, ..owner() };
    assert_eq!(rig.recall("trip").len(), 0);
    assert!(matches!(rig.call(Engine::mymem_store, &store_request("anything")), Err(Fault::Denied(_))));
}

#[test]
fn in_a_group_one_speakers_facts_do_not_replace_anothers() {
    let mut rig = Rig::new();
    for (sender, said) in [("gus", "I live in Leeds"), ("ida", "I live in Porto")] {
        rig.caller = in_group(guest(sender), "family");
        rig.say(said);
    }
    assert_eq!(rig.texts(), ["I live in Leeds", "I live in Porto"]);
}
