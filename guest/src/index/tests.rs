//! However an index was built, by following the feed or from snapshots and patches, it is the same index.

use super::probe::Probe;
use super::{Corpus, Doc, Row, Snapshot, Vector};
use crate::api::{Fault, UpdateRequest, Value};
use crate::model::{Audience, Namespace, Timestamp};
use crate::store::SEGMENT_SLOTS;
use crate::testing::{Rig, update_request, word_embedder};
use crate::{Engine, search, text};
use serde_json::json;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

const WORDS: [&str; 12] =
    ["fig", "kiln", "oboe", "canoe", "ferry", "bee", "teal", "pump", "valve", "fern", "tide", "茶"];

fn sentence(random: &mut fastrand::Rng, serial: usize) -> String {
    let words: Vec<_> = (0..random.usize(1..5)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    format!("{} item{serial}", words.join(" "))
}

fn with_corpus<T>(rig: &mut Rig, read: impl FnOnce(&Corpus) -> T) -> T {
    rig.list();
    read(&rig.engine.indexes().corpus(&[Namespace::new("agent:main", Audience::Owner)]))
}

type Contents = (Vec<(Doc, Row)>, Vec<Vec<(Doc, u32)>>, Vec<Option<Vector>>, Vec<Vec<Doc>>, usize);

fn contents(corpus: &Corpus) -> Contents {
    let rows: Vec<_> = corpus.rows().map(|(doc, row)| (doc, *row)).collect();
    for (doc, row) in &rows {
        let (thread_links, all) =
            (corpus.partition(*doc).thread_links()[doc.slot as usize], corpus.partition(*doc).rows());
        let tied = [thread_links.previous(doc.slot, all), thread_links.next(doc.slot, all)]
            .map(|slot| slot.unwrap_or(Row::NO_SLOT));
        assert_eq!(tied, [row.previous, row.next]);
    }
    let docs: Vec<_> = rows.iter().map(|(doc, _)| *doc).collect();
    let postings = text::terms(&WORDS.join(" ")).into_iter().map(|term| {
        let mut postings = Vec::new();
        corpus.postings(term, |doc, count, _| postings.push((doc, count)));
        postings
    });
    let links = docs.iter().map(|doc| corpus.links(*doc).map(|(other, _)| other).collect()).collect();
    (rows, postings.collect(), corpus.vectors(&docs).unwrap(), links, corpus.len())
}

#[test]
fn random_operations_from_two_processes_agree_with_a_plain_map_and_with_a_fresh_start() {
    for seed in 0..12 {
        let (mut random, first) = (fastrand::Rng::with_seed(seed), Rig::new());
        let mut rigs = [first.second_process(), first];
        rigs[0].host.embedder.replace(word_embedder("words", 128));
        let mut expected = BTreeMap::<String, String>::new();
        for serial in 0..160 {
            let (rig, wording) = (&mut rigs[random.usize(..2)], sentence(&mut random, serial));
            rig.pass(Timestamp::MINUTE);
            rig.caller.session = Some(format!("s{}", random.u8(..3)));
            match (random.u8(..11), random.choice(expected.keys()).cloned()) {
                (0, Some(id)) => {
                    expected.remove(&id);
                    expected.insert(rig.update(&id, &wording).id, wording);
                }
                (1, Some(id)) => {
                    rig.forget(&id, random.bool()).unwrap();
                    expected.remove(&id);
                }
                (2, _) => drop(rig.step(true)),
                (3, _) => drop(rig.maintain()),
                // Later steps then move old memories to batches, and fill the caches.
                (4, _) => {
                    rig.pass(200 * Timestamp::DAY);
                    rig.recall(&wording);
                }
                _ => {
                    rig.import([json!({"text": wording, "session": rig.caller.session})]).unwrap();
                    expected
                        .insert(rig.list().into_iter().find(|memory| memory.content == wording).unwrap().id, wording);
                }
            }
        }
        let [mut first, mut second] = rigs;
        let mut fresh = first.second_process();
        let listed: BTreeMap<_, _> = fresh.list().into_iter().map(|memory| (memory.id, memory.content)).collect();
        assert_eq!(listed, expected, "seed {seed}");
        assert!(fresh.store_holds("snapshot/") && fresh.store_holds("batch/"));
        let loaded = with_corpus(&mut fresh, contents);
        assert_eq!(with_corpus(&mut first, contents), loaded, "seed {seed}");
        assert_eq!(with_corpus(&mut second, contents), loaded, "seed {seed}");
    }
}

fn filled(count: usize) -> Rig {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(7));
    rig.host.embedder.replace(word_embedder("words", 256));
    rig.import((0..count).map(|serial| json!({"text": sentence(&mut random, serial)}))).unwrap();
    rig.maintain();
    rig
}

#[test]
fn every_term_is_found_among_more_segments_than_one_filter_holds() {
    let (mut rig, count) = (Rig::new(), 70 * SEGMENT_SLOTS as usize);
    for first in [0, count / 2] {
        rig.import(
            (first..first + count / 2).map(|serial| json!({"id": serial, "text": format!("item{}", serial % 500)})),
        )
        .unwrap();
    }
    with_corpus(&mut rig, |corpus| {
        for number in 0..500 {
            let (term, mut slots) = (text::terms(&format!("item{number}"))[0], Vec::new());
            corpus.postings(term, |doc, _, _| slots.push(doc.slot as usize));
            assert_eq!(slots, (number..count).step_by(500).collect::<Vec<_>>());
            assert_eq!(corpus.frequency(term), slots.len());
            assert!((1..=5 * slots.len()).contains(&corpus.rough_frequency(term)));
        }
        assert_eq!(corpus.rough_frequency(text::terms("item")[0]), count);
        assert_eq!(corpus.rough_frequency(text::terms("absent")[0]), 0);
        let is_low = |number: &usize| corpus.min_frequency(text::terms(&format!("{number}"))[0]) <= 3;
        assert!((0..500).filter(is_low).count() > 400);
        assert!((200..=count).contains(&corpus.min_frequency(text::terms("item")[0])));
    });
}

#[test]
fn a_large_partition_loads_in_slices() {
    let mut fresh = filled(40 * SEGMENT_SLOTS as usize).second_process();
    let request = search::plain_request("item5");
    assert_eq!(Engine::mymem_recall(&mut fresh.engine, &fresh.caller, &request), Err(Fault::Again));
    assert!(fresh.recall("item5")[0].ends_with("item5"));
}

#[test]
fn the_query_is_embedded_while_a_large_partition_loads() {
    let (mut fresh, asked) = (filled(40 * SEGMENT_SLOTS as usize).second_process(), Rc::new(Cell::new(0)));
    let count = Rc::clone(&asked);
    let is_waiting = move |_: &str| {
        count.set(count.get() + 1);
        Err(Fault::Pending)
    };
    fresh.host.embedder.replace(Some(("words".into(), Box::new(is_waiting))));
    let request = search::plain_request("item5");
    for _ in 0..2 {
        assert_eq!(Engine::mymem_recall(&mut fresh.engine, &fresh.caller, &request), Err(Fault::Again));
        assert_eq!(asked.get(), 1);
    }
}

#[test]
fn a_narrow_filter_still_gets_the_nearest_that_it_admits() {
    with_corpus(&mut filled(900).second_process(), |corpus| {
        let admit = |doc: Doc| doc.slot % 45 == 7;
        let docs: Vec<_> = corpus.rows().map(|(doc, _)| doc).filter(|doc| admit(*doc)).collect();
        let vectors: Vec<_> = corpus.vectors(&docs).unwrap().into_iter().flatten().collect();
        let exact = docs.iter().zip(&vectors).map(|(doc, vector)| (*doc, vector.cosine(&vectors[0])));
        assert_eq!(corpus.nearest(&vectors[0], 10, admit).unwrap(), super::best(exact.collect(), 10));
        assert_eq!(corpus.nearest(&vectors[0], 10, |_| false).unwrap(), []);
    });
}

#[test]
fn a_stretch_of_time_has_exactly_its_memories() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(5));
    // Mostly in order, as in a real store.
    let at = |serial: i64| {
        Timestamp((20_000 + serial / 3 + if random.u8(..9) == 0 { random.i64(-30..30) } else { 0 }) * Timestamp::DAY)
    };
    rig.import((0..150).map(at).enumerate().map(|(id, at)| json!({"id": id, "text": "tide", "at": at}))).unwrap();
    with_corpus(&mut rig, |corpus| {
        for day in 19_960..20_090 {
            let (times, mut found) = (day * Timestamp::DAY..=(day + 2) * Timestamp::DAY, Vec::new());
            corpus.each_within(times.clone(), |_| true, |doc, _| found.push(doc));
            let within = corpus.rows().filter(|(_, row)| times.contains(&row.at));
            assert_eq!(found, within.map(|(doc, _)| doc).collect::<Vec<_>>());
            assert!(found.iter().all(|doc| corpus.may_be_within(*doc, &times)));
        }
    });
}

#[test]
fn sketches_find_nearly_what_an_exact_search_does() {
    with_corpus(&mut filled(900).second_process(), |corpus| {
        assert!(corpus.partitions[0].segments.iter().all(|segment| segment.vectors.full.is_none()));
        let docs: Vec<_> = corpus.rows().map(|(doc, _)| doc).collect();
        let vectors: Vec<_> = corpus.vectors(&docs).unwrap().into_iter().flatten().collect();
        let agreeing = |query: &Vector| {
            let mut exact: Vec<_> = vectors.iter().map(|vector| vector.cosine(query)).collect();
            exact.sort_by(|left, right| right.total_cmp(left));
            corpus.nearest(query, 10, |_| true).unwrap().iter().filter(|(_, cosine)| *cosine >= exact[9]).count()
        };
        assert!(vectors.iter().take(30).map(agreeing).sum::<usize>() >= 291);
    });
}

#[test]
fn a_damaged_snapshot_is_ignored_and_saved_again() {
    let mut rig = filled(40);
    let key = rig.host.world.records.borrow().keys().find(|key| key.starts_with("snapshot/")).unwrap().clone();
    let sound = rig.host.world.records.borrow()[&key].0.clone();
    rig.host.world.records.borrow_mut().get_mut(&key).unwrap().0 = Value::Bytes(vec![1; 99]);
    let mut fresh = rig.second_process();
    assert_eq!(with_corpus(&mut fresh, contents), with_corpus(&mut rig, contents));
    fresh.maintain();
    assert_eq!(rig.host.world.records.borrow()[&key].0, sound);
}

/// It fails when the layout or a sketch's meaning changes, and then the version must too.
#[test]
fn a_snapshot_of_version_4_gives_the_same_estimates_as_a_new_one() {
    let rig = filled(40);
    let records = rig.host.world.records.borrow();
    let Some((_, (Value::Bytes(new), _))) = records.iter().find(|(key, _)| key.starts_with("snapshot/")) else {
        panic!()
    };
    let [old, new] = [include_bytes!("../../../tests/fixtures/v4/snapshot.bin"), &new[..]].map(|bytes| {
        let Snapshot { sketch, postings, .. } = Snapshot::decode(bytes, 0).unwrap();
        let query = Vector::quantize(&word_embedder("words", 256).unwrap().1("fern by the pump").unwrap()).unwrap();
        let mut scores = Vec::new();
        sketch.estimate(&mut Probe::new(&query), &mut scores);
        assert!(!scores[0][..SEGMENT_SLOTS as usize].contains(&0));
        (scores, postings.get(text::terms("fern")[0]).iter().collect::<Vec<_>>())
    });
    assert_eq!(old, new);
    assert!(Snapshot::decode(include_bytes!("../../../tests/fixtures/v2/snapshot.bin"), 0).is_none());
    assert!(Snapshot::decode(include_bytes!("../../../tests/fixtures/v3/snapshot.bin"), 0).is_none());
}

#[test]
fn a_snapshot_of_version_1_is_rebuilt_and_saved_again() {
    let mut rig = filled(40);
    let sound = rig.host.world.records.borrow().clone();
    for (key, (value, _)) in rig.host.world.records.borrow_mut().iter_mut() {
        let Value::Bytes(bytes) = value else { continue };
        if key.starts_with("snapshot/") {
            let body = [&1u32.to_le_bytes(), &bytes[4..bytes.len() - 8]].concat();
            *bytes = [&body[..], &xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes()].concat();
        }
    }
    let mut fresh = rig.second_process();
    assert_eq!(with_corpus(&mut fresh, contents), with_corpus(&mut rig, contents));
    assert_eq!(with_corpus(&mut fresh, |corpus| corpus.embedded()), 40);
    fresh.maintain();
    for (key, (value, _)) in sound.iter().filter(|(key, _)| key.starts_with("snapshot/")) {
        assert_eq!(rig.host.world.records.borrow()[key].0, *value);
    }
}

#[test]
fn cached_records_follow_another_process() {
    let mut rig = filled(40);
    let id = rig.store("The shed is teal").id;
    rig.recall("shed");
    rig.maintain();
    assert!(with_corpus(&mut rig, |corpus| (0..41).all(|slot| corpus.partitions[0].records.get(slot).is_some())));
    let (mut other, request) = (rig.second_process(), UpdateRequest { importance: Some(0.25), ..update_request(&id) });
    other.call(Engine::mymem_update, &request).unwrap();
    assert_eq!(rig.show(&id).unwrap().memory.importance, 0.25);
    rig.maintain();
    other.forget(&id, true).unwrap();
    assert!(rig.show(&id).is_err() && with_corpus(&mut rig, |corpus| corpus.partitions[0].records.get(40).is_none()));
}

#[test]
fn cached_vectors_change_no_answer_and_give_way_to_the_budget() {
    let mut rig = filled(300).second_process();
    rig.host.embedder.replace(word_embedder("words", 256));
    let is_cached =
        |corpus: &Corpus| corpus.partitions[0].segments.iter().all(|segment| segment.vectors.full.is_some());
    let answer = rig.recall("fern by the tide pump");
    assert!(!with_corpus(&mut rig, is_cached));
    rig.maintain();
    assert!(with_corpus(&mut rig, is_cached));
    assert_eq!(rig.recall("fern by the tide pump"), answer);

    rig.engine.indexes().budget.cache = 20 << 10;
    rig.store("The shed is teal");
    rig.maintain();
    let cached = with_corpus(&mut rig, |corpus| {
        corpus.segments().map(|(_, segment)| segment.vectors.full.is_some()).collect::<Vec<_>>()
    });
    assert!(
        cached.is_sorted() && (4..=6).contains(&cached.iter().filter(|is_cached| **is_cached).count()),
        "{cached:?}"
    );
}

#[test]
fn a_store_past_the_budget_says_so_and_loses_nothing() {
    let mut writer = Rig::new();
    let (own, mut random) = (writer.store("The gate code is on the fridge").id, fastrand::Rng::with_seed(3));
    writer.import((0..300).map(|serial| json!({"text": sentence(&mut random, serial)}))).unwrap();
    writer.maintain();
    let oldest = writer.list().into_iter().find(|memory| memory.content.ends_with("item0")).unwrap();

    let mut small = writer.second_process();
    small.engine.indexes().budget.total = 36 << 10;
    let recalled = small.call(Engine::mymem_recall, &search::plain_request("item299")).unwrap();
    assert!(recalled.notes[0].contains("index.memoryMb") && recalled.memories[0].summary.ends_with("item299"));
    assert!(!small.recall("item0").contains(&oldest.content));
    assert_eq!(small.recall("gate code")[0], "The gate code is on the fridge");
    assert_eq!(small.list().len(), 301);
    assert!(small.show(&oldest.id).is_ok());

    // That discards the snapshot of a segment which this process cannot save whole.
    small.forget(&own, true).unwrap();
    small.maintain();
    assert_eq!(writer.second_process().recall("item0")[0], oldest.content);
}

#[test]
fn an_idle_partition_makes_room_for_the_one_in_use() {
    let mut rig = filled(200);
    rig.engine.indexes().budget.total = 1000;
    rig.caller = crate::testing::guest("1002");
    rig.store("Gus plays the oboe");
    assert!(rig.engine.indexes().partition(Namespace::new("agent:main", Audience::Owner).key()).is_none());
    assert_eq!(rig.recall("oboe"), ["Gus plays the oboe"]);
}
