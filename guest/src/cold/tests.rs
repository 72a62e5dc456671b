use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;

const THINGS: [&str; 10] =
    ["kayak", "violin", "teapot", "ladder", "compass", "lantern", "saddle", "anvil", "quilt", "telescope"];

/// Too long to be its own summary. Only its end has the word `cellar{number}`.
fn story(number: usize) -> String {
    let thing = THINGS[number % THINGS.len()];
    let middle = format!("We talked about the {thing} for an hour. The {thing} had come from an aunt.\r\n").repeat(4);
    format!("Ines lent her {thing} to Bruno.  {middle}那天下着雨 🌧. Stored in cellar{number}")
}

/// Imports `count` stories, which happened some days ago.
fn add(rig: &mut Rig, first: usize, count: usize, days: i64) {
    let at = Timestamp(rig.host.world.now.get() - days * Timestamp::DAY).to_string();
    rig.import((first..first + count).map(|number| json!({"text": story(number), "at": at}))).unwrap();
}

/// Six memories at each temperature.
fn aged() -> Rig {
    let mut rig = Rig::new();
    for (index, days) in [3000, 500, 100, 10].into_iter().enumerate() {
        add(&mut rig, 6 * index, 6, days);
    }
    rig
}

fn cooling(rig: &mut Rig) -> impl FnMut(&mut Rig) -> Result<Progress> + use<> {
    rig.pass(1);
    let request = WorkRequest { flush_since: Some(rig.host.world.now.get()), cool: Some(true) };
    move |rig| rig.call(|engine, _, request| engine.work(request), &request)
}

fn cool(rig: &mut Rig) -> Progress {
    let mut step = cooling(rig);
    (0..1000).map(|_| step(rig).unwrap()).find(|progress| progress.did.is_none()).expect("work never ends")
}

fn temperatures(rig: &mut Rig) -> Vec<u32> {
    let figures = rig.call(Engine::mymem_stats, &StatsRequest { scope: None }).unwrap().temperatures;
    figures.into_iter().map(|(_, count)| count as u32).collect()
}

fn export(rig: &mut Rig) -> (Vec<String>, Vec<String>) {
    let (mut lines, mut notes, mut after) = (Vec::new(), Vec::new(), None);
    loop {
        let page = rig.call(Engine::export_lines, &ExportRequest { after, scope: None }).unwrap();
        lines.extend(page.lines);
        notes.extend(page.notes);
        match page.next {
            Some(next) => after = Some(next),
            None => return (lines, notes),
        }
    }
}

fn find(rig: &mut Rig, query: &str) -> Recalled {
    let request = RecallRequest { include_full_text: Some(true), ..crate::search::plain_request(query) };
    rig.call(Engine::mymem_recall, &request).unwrap()
}

fn id_of(rig: &mut Rig, number: usize) -> String {
    find(rig, &format!("cellar{number}")).memories.remove(0).id
}

fn batches(rig: &mut Rig, query: Option<&str>) -> Vec<Batch> {
    let request = BatchesRequest { query: query.map(Into::into), limit: None, scope: None };
    rig.call(Engine::mymem_batches, &request).unwrap().batches
}

fn archive_holds(rig: &Rig, words: &str) -> bool {
    rig.host
        .world
        .objects
        .borrow()
        .values()
        .flat_map(|it| crate::store::frame::unpack(it))
        .any(|(_, lines)| lines.contains(words))
}

fn count_records(rig: &Rig, family: &str) -> usize {
    rig.host.world.records.borrow().keys().filter(|key| key.starts_with(family)).count()
}

#[test]
fn memories_cool_by_age_and_come_back_the_same() {
    for has_archive in [false, true] {
        let mut rig = aged();
        rig.host.archive.set(has_archive.then_some(true));
        let (exported, found) = (export(&mut rig), find(&mut rig, "violin aunt"));
        cool(&mut rig);
        assert_eq!(temperatures(&mut rig), [6, 6, 6, 6]);
        assert_eq!(count_records(&rig, "memory/"), 6);
        assert_eq!(archive_holds(&rig, "cellar3"), has_archive);
        assert_eq!((export(&mut rig), find(&mut rig, "violin aunt")), (exported.clone(), found));

        let before = rig.host.world.records.borrow().clone();
        cool(&mut rig);
        assert_eq!(*rig.host.world.records.borrow(), before, "a second pass changes nothing");

        rig.engine.open(r#"{"coldStorage": {"enabled": false}}"#).unwrap();
        cool(&mut rig);
        assert_eq!([count_records(&rig, "batch/"), count_records(&rig, "shelf/")], [0, 0]);
        rig.host.archive.set(None);
        assert_eq!(export(&mut rig), exported);
    }
}

#[test]
fn an_export_needs_no_head_and_no_shelf() {
    let mut rig = aged();
    cool(&mut rig);
    let exported = export(&mut rig);
    rig.host.world.records.borrow_mut().retain(|key, _| !key.starts_with("head/") && !key.starts_with("shelf/"));
    assert_eq!((exported.0.len(), export(&mut rig.second_process())), (24, exported));
}

#[test]
fn the_background_moves_them_within_a_day() {
    let mut rig = aged();
    rig.maintain();
    assert_eq!(temperatures(&mut rig), [24, 0, 0, 0]);
    rig.pass(Timestamp::DAY);
    while rig.step(false).did.is_some() {}
    assert_eq!(temperatures(&mut rig), [6, 6, 6, 6]);
}

#[test]
fn a_new_process_can_take_over_after_any_step() {
    let mut rig = aged();
    let exported = export(&mut rig);
    for steps in 1..60 {
        rig = rig.second_process();
        rig.host.archive.set(Some(true));
        let mut step = cooling(&mut rig);
        (0..1 + steps / 20).for_each(|_| drop(step(&mut rig).unwrap()));
        assert_eq!((export(&mut rig), rig.list().len()), (exported.clone(), 24));
    }
    assert_eq!(temperatures(&mut rig), [6, 6, 6, 6]);
}

#[test]
fn a_batch_that_reads_back_wrong_frees_no_record() {
    let mut rig = Rig::new();
    add(&mut rig, 0, 5, 500);
    let (exported, mut step) = (export(&mut rig), cooling(&mut rig));
    while count_records(&rig, "batch/") == 0 {
        step(&mut rig).unwrap();
    }
    for (key, (value, _)) in rig.host.world.records.borrow_mut().iter_mut() {
        if let (true, Value::Bytes(bytes)) = (key.starts_with("batch/"), value) {
            bytes[30] ^= 1;
        }
    }
    cool(&mut rig);
    assert_eq!((count_records(&rig, "memory/"), export(&mut rig)), (5, exported));
}

#[test]
fn a_write_that_races_a_move_is_kept() {
    let mut rig = aged();
    let id = id_of(&mut rig, 7);
    let mut step = cooling(&mut rig);
    for round in 0..12 {
        let (mut other, id, importance) = (rig.second_process(), id.clone(), f64::from(round) / 20.0);
        let request = UpdateRequest { importance: Some(importance), ..update_request(&id) };
        rig.host
            .before_commit
            .replace(Some(Box::new(move || drop(other.call(Engine::mymem_update, &request).unwrap()))));
        step(&mut rig).unwrap();
        if rig.host.before_commit.take().is_none() {
            assert_eq!(rig.show(&id).unwrap().memory.importance, importance);
        }
    }
    cool(&mut rig);
    assert_eq!(temperatures(&mut rig), [6, 6, 6, 6]);
}

#[test]
fn use_makes_a_memory_hot_again() {
    let mut rig = aged();
    rig.host.archive.set(Some(true));
    cool(&mut rig);
    let id = id_of(&mut rig, 2);
    assert_eq!(rig.show(&id).unwrap().temperature, "archive");
    rig.host.archive.set(Some(false));
    rig.call(Engine::mymem_update, &UpdateRequest { feedback: Some(Feedback::Helpful), ..update_request(&id) })
        .unwrap();
    assert!(cool(&mut rig).waiting[0].contains("the archive is away"));
    rig.host.archive.set(Some(true));
    cool(&mut rig);
    rig.host.archive.set(Some(false));
    let shown = rig.show(&id).unwrap();
    assert_eq!((shown.temperature.as_str(), shown.memory.content, shown.notes), ("hot", story(2), vec![]));
}

#[test]
fn without_the_archive_a_recall_gives_the_summary_and_says_so() {
    let mut rig = aged();
    rig.host.archive.set(Some(false));
    assert!(cool(&mut rig).waiting[0].contains("the archive is away"));
    assert_eq!(find(&mut rig, "cellar1").memories[0].content, Some(story(1)), "nothing left the store");
    rig.host.archive.set(Some(true));
    cool(&mut rig);

    // It has to build its index from the stubs.
    rig.host.world.records.borrow_mut().retain(|key, _| !key.starts_with("snapshot/"));
    let mut other = rig.second_process();
    let found = find(&mut other, "cellar1");
    let content = found.memories[0].content.clone().unwrap();
    assert!(content.contains("violin") && content.chars().count() <= 240, "{content}");
    assert!(found.notes[0].contains("given as summaries"), "{found:?}");
    assert!(!export(&mut other).1.is_empty());

    // A new version, and its undoing, keep the way to the original.
    let updated = other.update(&found.memories[0].id, "Bruno gave the violin back");
    let undone = other.call(Engine::mymem_undo, &UndoRequest { memory_id: Some(updated.id) }).unwrap();
    assert_eq!(rig.show(&undone.id).unwrap().memory.content, story(1));
}

#[test]
fn a_hard_delete_reaches_batches_summaries_and_the_archive() {
    let mut rig = aged();
    rig.host.archive.set(Some(true));
    cool(&mut rig);
    for number in [1, 7, 13] {
        let (id, words) = (id_of(&mut rig, number), format!("cellar{number}\""));
        assert!(rig.store_holds(&words) || archive_holds(&rig, &words));
        assert_eq!(rig.forget(&id, true).unwrap().unreached, [""; 0]);
        assert!(!rig.store_holds(&words) && !archive_holds(&rig, &words), "{number}");
    }
    let id = id_of(&mut rig, 2);
    rig.host.archive.set(Some(false));
    assert!(rig.forget(&id, true).unwrap().unreached[0].contains("the archive"));
    assert!(cool(&mut rig).waiting.iter().any(|reason| reason.contains("erased memories are still in the archive")));
    rig.host.archive.set(Some(true));
    cool(&mut rig);
    assert!(!archive_holds(&rig, "cellar2\""));
    rig.pass(Timestamp::HOUR);
    cool(&mut rig);
    assert_eq!((count_records(&rig, "purge/"), temperatures(&mut rig)), (0, vec![6, 5, 5, 4]));
    let left: Vec<_> = (0..24).filter(|number| ![1, 2, 7, 13].contains(number)).map(story).collect();
    assert!(rig.texts().iter().all(|text| left.contains(text)));
}

#[test]
fn a_hard_delete_finds_an_object_whose_move_was_cut_short() {
    let mut rig = Rig::new();
    rig.host.archive.set(Some(true));
    add(&mut rig, 0, 3, 3000);
    let mut step = cooling(&mut rig);
    let before = std::iter::repeat_with(|| {
        let before = rig.host.world.records.borrow().clone();
        step(&mut rig).unwrap();
        archive_holds(&rig, "cellar1").then_some(before)
    });
    let before = before.flatten().next().unwrap();
    rig.host.world.records.replace(before);
    let mut rig = rig.second_process();
    rig.host.archive.set(Some(true));
    let id = id_of(&mut rig, 1);
    rig.forget(&id, true).unwrap();
    assert!(!archive_holds(&rig, "cellar1") && archive_holds(&rig, "cellar2"));
}

#[test]
fn an_empty_archive_is_not_taken_for_the_one_in_use() {
    let mut rig = aged();
    rig.host.archive.set(Some(true));
    cool(&mut rig);
    let (id, unmounted) = (id_of(&mut rig, 1), rig.host.world.objects.take());
    add(&mut rig, 24, 3, 3000);
    assert!(rig.forget(&id, true).unwrap().unreached[0].contains("not the one that this store has used"));
    rig.pass(Timestamp::HOUR);
    cool(&mut rig);
    assert!(rig.host.world.objects.replace(unmounted).is_empty());
    cool(&mut rig);
    assert!(!archive_holds(&rig, "cellar1\"") && archive_holds(&rig, "cellar25"));
}

#[test]
fn each_method_summarises_a_batch() {
    for (method, expected) in [("textrank", "textrank"), ("auto", "cluster"), ("triples", "triples")] {
        let mut rig = Rig::new();
        rig.engine.open(&json!({"coldStorage": {"summary": method}}).to_string()).unwrap();
        rig.host.embedder.replace(word_embedder("words", 64));
        let texts = [
            "The gutter leaks",
            "In May, Ines planted tomatoes with Bruno in the garden",
            "The garden tomatoes need water",
            "Later Ines picked the tomatoes",
        ];
        rig.import(texts.map(|text| json!({"text": text, "at": "2029-01-01"}))).unwrap();
        cool(&mut rig);
        let [batch] = &batches(&mut rig, Some("tomato"))[..] else { panic!("{method}") };
        assert_eq!((batch.method.as_deref(), batch.memories, batch.algorithm.as_str()), (Some(expected), 4, "lz4"));
        assert_eq!(batch.model.is_some(), expected == "cluster");
        assert!(method != "triples" || batch.summary == ["Ines → planted tomatoes with → Bruno"], "{batch:?}");
        assert!(batches(&mut rig, Some("submarine")).is_empty());
    }
}

#[test]
fn a_chat_model_words_the_summary_until_a_source_is_forgotten() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Ok(r#"{"summary": "Things that Ines lent"}"#.into()));
    add(&mut rig, 0, 6, 500);
    cool(&mut rig);
    let batch = batches(&mut rig, None).remove(0);
    assert_eq!((batch.summary, batch.model), (vec!["Things that Ines lent".into()], Some("scripted chat".into())));
    let id = id_of(&mut rig, 3);
    rig.forget(&id, false).unwrap();
    assert!(batches(&mut rig, None)[0].summary.is_empty());
    cool(&mut rig);
    assert!(!batches(&mut rig, None)[0].summary.is_empty());
    assert!(!rig.host.chats.borrow().last().unwrap().prompt.contains("ladder"));
}

#[test]
fn retention_rules_forget_and_then_erase() {
    let mut rig = aged();
    let rules = json!([
        {"scope": "global", "action": "keep"},
        {"state": "forgotten", "afterDays": 30, "action": "erase"},
        {"afterDays": 365, "action": "forget"},
    ]);
    rig.engine.open(&json!({"retention": {"rules": rules}}).to_string()).unwrap();
    rig.import([json!({"text": "The old well is dry", "at": "2001-01-01", "scope": "global"})]).unwrap();
    let promoted = id_of(&mut rig, 0);
    rig.call(Engine::mymem_promote, &MemoryRequest { memory_id: promoted }).unwrap();
    cool(&mut rig);
    assert_eq!(rig.list().len(), 12 + 2);
    rig.pass(29 * Timestamp::DAY);
    cool(&mut rig);
    assert!(rig.store_holds("cellar7"));
    rig.pass(Timestamp::DAY);
    cool(&mut rig);
    assert!(!rig.store_holds("cellar7") && rig.store_holds("cellar0") && rig.store_holds("old well"));
    assert_eq!(export(&mut rig).0.len(), 12 + 2);
}

#[test]
fn a_rule_with_a_mistake_is_refused() {
    for (rule, cause) in [
        (json!({"catgory": "events", "afterDays": 9, "action": "erase"}), "rule 1: unknown field `catgory`"),
        (json!({"action": "erase"}), "afterDays must be 1 or more"),
        (json!({"afterDays": 9, "action": "shred"}), "expected one of `keep`, `forget`, `erase`"),
    ] {
        let fault = Rig::new().engine.open(&json!({"retention": {"rules": [rule]}}).to_string()).unwrap_err();
        assert!(fault.cause().contains(cause), "{fault:?}");
    }
}
