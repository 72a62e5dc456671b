//! Undoing soft deletes, and repeating hard ones on a copy of the store.

use crate::Engine;
use crate::api::*;
use crate::deletion::{ErasedWords, erased_among};
use crate::fuzzing::copy_of;
use crate::handoff::{Chain, Handoff};
use crate::model::{Audience, Id, Memory, Namespace, Origin, Timestamp};
use crate::store::{self, keys};
use crate::testing::*;
use serde_json::json;

/// Three decisions, each with a word that only it has.
const DECISIONS: [[(&str, &str); 3]; 2] = [
    [
        ("We decided to pave the courtyard with basalt", "basalt"),
        ("We decided to hire a falconer for Saturday", "falconer"),
        ("We decided to repaint every gutter ochre", "ochre"),
    ],
    [
        ("我们决定用玄武岩铺院子", "玄武岩"),
        ("我们决定周六请驯鹰师来表演", "驯鹰师"),
        ("我们决定把排水槽刷成赭色", "赭色"),
    ],
];

fn undo(rig: &mut Rig, id: &str) {
    rig.pass(Timestamp::SECOND);
    assert_eq!(rig.call(Engine::mymem_undo, &UndoRequest { memory_id: Some(id.into()) }).unwrap().action, "restored");
}

fn delete(rig: &mut Rig, id: &str, hard: bool) {
    rig.pass(Timestamp::SECOND);
    rig.forget(id, hard).unwrap();
}

/// Ends a conversation in which these were said. Only its reflection and its handoff keep them.
fn discuss(rig: &mut Rig, said: &[&str]) {
    rig.engine.open(r#"{"autoCapture": false}"#).unwrap();
    rig.pass(Timestamp::MINUTE);
    rig.reset(&said.iter().map(|text| user(text)).collect::<Vec<_>>());
    rig.maintain();
}

/// Two decisions in one conversation and the third in another, with the ids of their memories.
fn after_deciding(decisions: [(&str, &str); 3]) -> (Rig, [String; 3]) {
    let mut rig = Rig::new();
    discuss(&mut rig, &[decisions[0].0, decisions[1].0]);
    discuss(&mut rig, &[decisions[2].0]);
    let ids = decisions.map(|(text, _)| rig.store(text).id);
    (rig, ids)
}

fn journal(rig: &mut Rig) -> Journal {
    let verified = rig.call(Engine::mmr_verify, &ChainRequest { files: vec![] }).unwrap();
    assert_eq!(verified.status, Health::Ok, "{verified:?}");
    rig.call(Engine::mymem_journal, &StatsRequest { scope: None }).unwrap()
}

fn journal_tells(rig: &mut Rig, word: &str) -> [bool; 2] {
    let Journal { reflections, handoffs } = journal(rig);
    [format!("{reflections:?}").contains(word), handoffs.iter().any(|file| file.text.contains(word))]
}

fn records(rig: &Rig, prefix: &str) -> Vec<String> {
    let text = |entry: Entry| if let Value::Text(text) = entry.value { text } else { panic!("{}", entry.key) };
    store::scan_prefix(&*rig.host, prefix).unwrap().into_iter().map(text).collect()
}

fn replay(copy: &mut Rig, tombstones: &[String]) -> TombstonesApplied {
    copy.pass(Timestamp::DAY);
    copy.call(|engine, _, tombstones: &Vec<String>| engine.apply_tombstones(tombstones), &tombstones.to_vec()).unwrap()
}

#[test]
fn lines_return_byte_for_byte_in_whatever_order_deletes_are_undone() {
    for decisions in DECISIONS {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let (mut rig, ids) = after_deciding(decisions);
            let before = journal(&mut rig);
            ids.iter().for_each(|id| delete(&mut rig, id, false));
            for (step, index) in order.into_iter().enumerate() {
                for (text, word) in order[step..].iter().map(|hidden| decisions[*hidden]) {
                    assert!(journal_tells(&mut rig, word) == [false; 2] && !rig.prompt(text).context.contains(word));
                }
                undo(&mut rig, &ids[index]);
                assert_eq!(journal_tells(&mut rig, decisions[index].1), [true; 2]);
            }
            assert!(journal(&mut rig) == before && records(&rig, keys::WITHHELD).is_empty());
        }
    }
}

#[test]
fn a_handoff_that_was_written_meanwhile_is_linked_to_the_one_that_returns() {
    for (decisions, later) in DECISIONS.into_iter().zip(["We decided to sell the tandem", "我们决定卖掉双人自行车"])
    {
        let (mut rig, ids) = after_deciding(decisions);
        let before = journal(&mut rig).handoffs;
        delete(&mut rig, &ids[2], false);
        discuss(&mut rig, &[later]);
        undo(&mut rig, &ids[2]);
        let after = journal(&mut rig).handoffs;
        assert!(after[1..] == before && after[0].text.contains(later), "{after:?}");
    }
}

#[test]
fn a_line_that_tells_two_deleted_memories_waits_for_both() {
    for (said, facts, word) in [
        (
            "We decided that Odile brews the cider and Pavel roasts the chestnuts",
            ["Odile brews the cider", "Pavel roasts the chestnuts"],
            "chestnuts",
        ),
        ("我们决定由欧迪酿苹果酒，帕维尔烤栗子", ["欧迪酿苹果酒", "帕维尔烤栗子"], "栗子"),
    ] {
        let mut rig = Rig::new();
        discuss(&mut rig, &[said]);
        let ids = facts.map(|fact| rig.store(fact).id);
        ids.iter().for_each(|id| delete(&mut rig, id, false));
        undo(&mut rig, &ids[0]);
        assert_eq!(journal_tells(&mut rig, word), [false; 2]);
        undo(&mut rig, &ids[1]);
        assert_eq!(journal_tells(&mut rig, word), [true; 2]);
    }
}

#[test]
fn a_note_returns_for_the_coming_reflection() {
    for [(text, word), (other, other_word), _] in DECISIONS {
        for is_undone in [true, false] {
            let mut rig = Rig::new();
            rig.engine.open(r#"{"autoCapture": false}"#).unwrap();
            rig.turn(&[user(text), user(other)]);
            let id = rig.store(text).id;
            delete(&mut rig, &id, false);
            if is_undone {
                undo(&mut rig, &id);
            }
            // A new process has only the notes to go by.
            let mut rig = rig.second_process();
            discuss(&mut rig, &[]);
            assert_eq!(
                [journal_tells(&mut rig, word), journal_tells(&mut rig, other_word)],
                [[is_undone; 2], [true; 2]]
            );
        }
    }
}

#[test]
fn a_hard_delete_reaches_what_was_kept_for_an_undo() {
    for decisions in DECISIONS {
        let (mut rig, ids) = after_deciding(decisions);
        rig.caller.session = Some("still open".into());
        rig.turn(&[user(decisions[0].0), user(decisions[1].0)]);
        ids.iter().for_each(|id| delete(&mut rig, id, false));
        delete(&mut rig, &ids[0], true);
        assert!(!rig.store_holds(decisions[0].1));
        undo(&mut rig, &ids[1]);
        assert_eq!(journal_tells(&mut rig, decisions[1].1), [true; 2]);
        assert_eq!(journal_tells(&mut rig, decisions[2].1), [false; 2]);
    }
}

#[test]
fn a_pattern_returns_with_the_last_of_its_cases_unless_it_was_deleted_itself() {
    let english =
        ["attic", "cellar", "garage"].map(|room| format!("The {room} fuse blew under load; fixed by rewiring"));
    let chinese = ["阁楼", "地窖", "车库"].map(|room| format!("{room}的保险丝因为过载烧断了，重新布线之后解决了"));
    for cases in [english, chinese] {
        let mut rig = Rig::new();
        let ids = cases.map(|case| {
            let request = StoreRequest { category: Some(Category::Cases), ..store_request(&case) };
            rig.call(Engine::mymem_store, &request).unwrap().id
        });
        rig.call(Engine::mymem_compact, &StatsRequest { scope: None }).unwrap();
        let pattern = |rig: &mut Rig| rig.list().into_iter().find(|it| !it.members.is_empty()).map(|it| it.id);
        let id = pattern(&mut rig).unwrap();
        for [first, second] in [[0, 1], [1, 0]] {
            delete(&mut rig, &ids[0], false);
            delete(&mut rig, &ids[1], false);
            undo(&mut rig, &ids[first]);
            assert_eq!(pattern(&mut rig), None);
            undo(&mut rig, &ids[second]);
            assert_eq!(pattern(&mut rig).as_ref(), Some(&id));
        }
        delete(&mut rig, &ids[2], false);
        delete(&mut rig, &id, false);
        undo(&mut rig, &ids[2]);
        assert_eq!((pattern(&mut rig), rig.list().len()), (None, 3));
    }
}

#[test]
fn a_tombstone_takes_the_words_out_of_every_earlier_copy_and_nothing_else() {
    for [(text, word), (kept, kept_word), (correction, correction_word)] in DECISIONS {
        let mut rig = Rig::new();
        rig.host.embedder.replace(word_embedder("words", 32));
        rig.turn(&[user(text), user(kept)]);
        let mut copies = vec![(copy_of(&rig), 0)];
        discuss(&mut rig, &[]);
        rig.store(kept);
        let id = rig.store(text).id;
        copies.push((copy_of(&rig), 1));
        let id = rig.update(&id, correction).id;
        // Enough for a snapshot, and old enough for a batch.
        rig.import((0..40).map(|number| json!({"text": format!("Filler {number}")}))).unwrap();
        rig.pass(100 * Timestamp::DAY);
        rig.maintain();
        assert!(!store::scan_prefix(&*rig.host, keys::BATCHES).unwrap().is_empty());
        copies.push((copy_of(&rig), 1));
        delete(&mut rig, &id, false);
        copies.push((copy_of(&rig), 1));
        delete(&mut rig, &id, true);

        let tombstones = records(&rig, "tombstone/");
        for (mut copy, memories) in copies {
            let mut others = copy.texts();
            others.retain(|other| !other.contains(word) && !other.contains(correction_word));
            assert!(copy.store_holds(word));
            assert_eq!(replay(&mut copy, &tombstones), TombstonesApplied { memories, is_changed: true });
            assert!(!copy.store_holds(word) && !copy.store_holds(correction_word) && copy.store_holds(kept_word));
            assert_eq!(copy.second_process().texts(), others);
            assert!(copy.second_process().recall(word).is_empty());
            assert_eq!(replay(&mut copy, &tombstones), TombstonesApplied { memories: 0, is_changed: false });
        }
    }
}

#[test]
fn a_tombstone_spares_duplicates_other_audiences_and_what_was_said_again() {
    for [(text, _), ..] in DECISIONS {
        let mut rig = Rig::new();
        let mut elsewhere = copy_of(&rig);
        elsewhere.host.world.seeds.set(1 << 40);
        elsewhere.store(text);
        rig.import(["a", "b"].map(|id| json!({"id": id, "text": text}))).unwrap();
        rig.caller = guest("7");
        rig.store(text);
        rig.caller = owner();
        let mut before = copy_of(&rig);
        let id = rig.list().remove(0).id;
        delete(&mut rig, &id, true);
        let tombstones = records(&rig, "tombstone/");

        assert_eq!((replay(&mut before, &tombstones).memories, before.texts()), (1, vec![text.to_owned()]));
        before.caller = guest("7");
        assert_eq!(before.texts(), [text]);
        // The same statement under another id goes too, and can then be stored again.
        assert_eq!(replay(&mut elsewhere, &tombstones).memories, 1);
        elsewhere.store(text);
        assert_eq!((replay(&mut elsewhere, &tombstones).memories, elsewhere.texts()), (0, vec![text.to_owned()]));
    }
}

#[test]
fn the_words_of_every_one_of_many_versions_are_erased() {
    let mut rig = Rig::new();
    let text = |number: usize| format!("We decided on shade{number}x and trim{number}x and tile{number}x");
    discuss(&mut rig, &[&text(0), &text(599), DECISIONS[0][0].0]);
    let mut id = rig.store(&text(0)).id;
    let mut copy = copy_of(&rig);
    for number in 1..600 {
        id = rig.update(&id, &text(number)).id;
    }
    assert_eq!(rig.forget(&id, true).unwrap().forgotten.len(), 600);
    replay(&mut copy, &records(&rig, "tombstone/"));
    assert!(!rig.store_holds("shade") && !copy.store_holds("shade") && rig.store_holds("basalt"));
}

#[test]
fn an_import_can_tell_what_was_erased() {
    for decisions @ [(text, word), (kept, kept_word), _] in DECISIONS {
        let (mut rig, ids) = after_deciding(decisions);
        let stored = store::all::<Memory>(&*rig.host, keys::MEMORIES).unwrap().remove(0).value;
        let handoffs = Chain::read(&*rig.host, &Namespace::new("agent:main", Audience::Owner)).unwrap().value.0;
        delete(&mut rig, &ids[0], true);

        let later = stored.valid_from.plus(Timestamp::DAY);
        let said_again = Memory { id: Id(1), valid_from: later, ..stored.clone() };
        let mut note = Memory { text: format!("{}.", text.to_uppercase()), ..said_again.clone() };
        note.source.origin = Origin::Import;
        let edited = Memory { text: kept.into(), ..stored.clone() };
        let other = Memory { text: kept.into(), ..note.clone() };
        let guests = Memory { namespace: Namespace::new("global", Audience::sender("telegram", "7")), ..note.clone() };
        let erased = erased_among(&*rig.host, &[&stored, &note, &edited, &said_again, &other, &guests]).unwrap();
        assert_eq!(erased, [true, true, true, false, false, false]);

        let left: Handoff = ErasedWords::default().filter(&*rig.host, &Audience::Owner, &handoffs[0]).unwrap().unwrap();
        assert!(!left.document.text().contains(word) && left.document.text().contains(kept_word));
    }
}

#[test]
fn a_tombstone_of_a_newer_version_is_refused() {
    let refused = Rig::new().engine.apply_tombstones(&[r#"{"version": 3}"#.into()]).unwrap_err();
    assert!(refused.cause().contains("newer MyMem"));
}

#[test]
fn an_erase_in_slices_may_be_cut_short_and_asked_for_again_whichever_version_is_named() {
    for named in [0, 150, 299] {
        let mut rig = Rig::new();
        let mut ids = vec![rig.store("The dial is at 0").id];
        for number in 1..300 {
            ids.push(rig.update(&ids[number - 1], &format!("The dial is at {number}")).id);
        }
        let request = ForgetRequest { memory_id: Some(ids[named].clone()), query: None, scope: None, hard: Some(true) };
        assert_eq!(rig.engine.mymem_forget(&owner(), &request), Err(Fault::Again));
        let mut next = rig.second_process();
        assert_eq!((next.texts().len(), next.show(&ids[named]).unwrap().history.len()), (1, 299 - 64));
        let erased = next.forget(&ids[named], true).unwrap();
        assert_eq!((erased.forgotten.len(), erased.unreached.len()), (300 - 64, 0));
        assert!(!rig.store_holds("dial"));
    }
}
