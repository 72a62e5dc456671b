//! One suite for every kind of store. Each test gets a way to connect to a store of its own.

use super::*;
use mymem_host::Fault;
use mymem_host::bindings::store::{Entry, Expectation, Position, Value, Write};
use std::collections::BTreeMap;
use std::time::Duration;

#[path = "../../tests/product/database.rs"]
#[allow(dead_code)]
mod database;

type Test = fn(&Location);

const SUITE: [(&str, Test); 7] = [
    ("scans", scans_are_ordered_by_bytes_bounded_and_see_other_connections),
    ("conflicts", nothing_is_written_when_an_expectation_fails),
    ("feed", the_feed_restarts_a_reader_that_fell_behind_or_is_from_another_store),
    ("model", random_commits_agree_with_a_plain_map),
    ("races", racing_writers_lose_no_update),
    ("dump", a_dump_is_of_one_moment_while_others_write),
    ("replace", a_replacement_is_whole_or_nothing_and_outdates_every_reader),
];

#[test]
fn sqlite_passes_the_suite() {
    let folder = tempfile::tempdir().unwrap();
    SUITE.iter().for_each(|(name, test)| test(&Location::sqlite(folder.path().join(name))));
}

#[test]
fn postgres_passes_the_suite() {
    let Some(server) = database::Database::start() else { return };
    for (name, test) in SUITE {
        let address = PostgresAddress::parse(&server.create(name), Duration::from_secs(10)).unwrap();
        let backend = Backend::Postgres(Box::new(address));
        test(&Location::new(backend, Default::default(), "unused".into(), "unused.json".into()));
    }
}

fn text(key: &str, text: impl ToString) -> Write {
    Write { key: key.into(), value: Some(Value::Text(text.to_string())) }
}

fn put(key: &str) -> Write {
    text(key, format!("茶 of {key}"))
}

fn read(store: &mut dyn Store, key: &str) -> Option<Entry> {
    store.get(vec![key.into()]).unwrap().remove(0)
}

fn keys(store: &mut dyn Store, limit: u32) -> Vec<String> {
    store.scan("a".into(), "d".into(), limit).unwrap().into_iter().map(|entry| entry.key).collect()
}

/// Collects a dump, and does something after its first record.
#[derive(Default)]
struct Collected<'a> {
    records: Vec<(String, Value)>,
    meanwhile: Option<&'a mut dyn FnMut()>,
    is_finished: bool,
}

impl Sink for Collected<'_> {
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault> {
        self.meanwhile.take().into_iter().for_each(|act| act());
        self.records.push((key.into(), value.clone()));
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.is_finished = true;
        Ok(())
    }
}

fn scans_are_ordered_by_bytes_bounded_and_see_other_connections(location: &Location) {
    let mut first = location.open_unchecked();
    let mut second = location.open_unchecked();
    first.commit(vec![], ["d", "b", "a~", "ab", "a/z", "aB", "a ", "a", "A", "a%'"].map(put).into(), false).unwrap();
    first.commit(vec![], vec![Write { key: "b".into(), value: None }], true).unwrap();
    assert_eq!(keys(&mut *second, 9), ["a", "a ", "a%'", "a/z", "aB", "ab", "a~"]);
    assert_eq!((keys(&mut *second, 1), keys(&mut *second, 0)), (vec!["a".to_owned()], vec![]));
    let found = second.get(["d", "b", "A", "d"].map(String::from).into()).unwrap();
    assert_eq!(
        found.iter().map(|entry| entry.as_ref().map(|it| it.version)).collect::<Vec<_>>(),
        [Some(1), None, Some(9), Some(1)]
    );
    second.wipe_traces(Traces::Erased).unwrap();
    second.verify().unwrap();
}

fn nothing_is_written_when_an_expectation_fails(location: &Location) {
    let mut first = location.open_unchecked();
    let mut second = location.open_unchecked();
    let expect = |version| vec![Expectation { key: "a".into(), version }];
    assert_eq!(first.commit(expect(1), vec![put("a")], false), Err(Fault::Conflict));
    first.commit(expect(0), vec![put("a")], false).unwrap();
    assert_eq!(second.commit(expect(0), vec![put("b"), put("a")], false), Err(Fault::Conflict));
    assert_eq!(keys(&mut *first, 9), ["a"]);
    let version = read(&mut *second, "a").unwrap().version;
    second.commit(expect(version), vec![put("b")], false).unwrap();
    second.commit(expect(version), vec![], false).unwrap();
    assert_eq!(keys(&mut *first, 9), ["a", "b"]);
}

fn the_feed_restarts_a_reader_that_fell_behind_or_is_from_another_store(location: &Location) {
    let mut writer = location.open_unchecked();
    let mut reader = location.open_unchecked();
    let start = reader.changes(None, 9).unwrap().next;
    writer.commit(vec![], ["b", "a", "c"].map(put).into(), false).unwrap();
    let page = reader.changes(Some(start), 2).unwrap();
    assert_eq!((page.keys, page.restart), (vec!["b".to_owned(), "a".to_owned()], false));
    assert_eq!(reader.changes(Some(page.next), 2).unwrap().keys, ["c"]);
    for stranger in [Position { generation: start.generation + 1, ..start }, Position { sequence: u64::MAX, ..start }] {
        assert!(reader.changes(Some(stranger), 9).unwrap().restart);
    }
    writer.commit(vec![], ["a"; 8].map(put).into(), false).unwrap();
    let page = reader.changes(Some(page.next), 2).unwrap();
    assert_eq!((page.restart, page.next.sequence), (true, 11));
}

fn random_commits_agree_with_a_plain_map(location: &Location) {
    let mut store = location.open_unchecked();
    let mut model = BTreeMap::new();
    let mut sequence = 0;
    for round in 0..100_u64 {
        let roll = |salt: u64, sides: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&salt.to_le_bytes(), round) % sides;
        let write = |index: u64| Write {
            key: format!("b{}", roll(index, 12)),
            value: match roll(100 + index, 3) {
                0 => None,
                1 => Some(Value::Text("é".repeat(roll(200 + index, 3) as usize))),
                _ => Some(Value::Bytes(vec![0; roll(200 + index, 3) as usize])),
            },
        };
        let writes: Vec<_> = (0..roll(300, 8)).map(write).collect();
        let before = store.changes(None, 0).unwrap().next;
        store.commit(vec![], writes.clone(), false).unwrap();
        assert!(store.changes(Some(before), 9).unwrap().keys.iter().eq(writes.iter().map(|write| &write.key)));
        for Write { key, value } in writes {
            sequence += 1;
            match value {
                Some(value) => model.insert(key.clone(), Entry { key, value, version: sequence }),
                None => model.remove(&key),
            };
        }
        assert!(store.scan("a".into(), "d".into(), 99).unwrap().iter().eq(model.values()), "round {round}");
    }
}

fn racing_writers_lose_no_update(location: &Location) {
    let count_on = |store: &mut dyn Store| {
        let (count, version) = match read(store, "count") {
            Some(Entry { value: Value::Text(count), version, .. }) => (count.parse().unwrap(), version),
            _ => (0, 0),
        };
        store.commit(vec![Expectation { key: "count".into(), version }], vec![text("count", count + 1)], false)
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut store = location.open_unchecked();
                let outcomes = std::iter::repeat_with(|| count_on(&mut *store));
                outcomes.filter(|outcome| *outcome != Err(Fault::Conflict)).take(20).for_each(Result::unwrap);
            });
        }
    });
    assert_eq!(read(&mut *location.open_unchecked(), "count").unwrap().value, Value::Text("80".into()));
}

fn a_dump_is_of_one_moment_while_others_write(location: &Location) {
    let mut store = location.open_unchecked();
    let mut other = location.open_unchecked();
    let all = |words| (0..300).map(|number| text(&format!("b{number:03}"), words)).collect::<Vec<_>>();
    store.commit(vec![], all("old"), false).unwrap();
    let mut rewrite = || other.commit(vec![], all("new"), false).unwrap();
    let mut dumped = Collected { meanwhile: Some(&mut rewrite), ..Collected::default() };
    store.dump(&mut dumped).unwrap();
    assert!(dumped.is_finished);
    assert!(dumped.records.into_iter().map(|(key, value)| Write { key, value: Some(value) }).eq(all("old")));
    assert_eq!(read(&mut *store, "b299").unwrap().value, Value::Text("new".into()));
}

fn a_replacement_is_whole_or_nothing_and_outdates_every_reader(location: &Location) {
    let mut store = location.open_unchecked();
    let mut reader = location.open_unchecked();
    store.commit(vec![], ["a", "b"].map(put).into(), false).unwrap();
    let place = reader.changes(None, 0).unwrap().next;
    let version = read(&mut *reader, "b").unwrap().version;
    let record = |key: &str| Ok((key.to_owned(), Value::Bytes(vec![7; 3 << 20])));

    let mut broken = [record("b"), record("c"), Err(Fault::Storage("cut short".into()))].into_iter();
    assert_eq!(store.replace(&mut Collected::default(), &mut broken), Err(Fault::Storage("cut short".into())));
    assert!(keys(&mut *reader, 9) == ["a", "b"] && !reader.changes(Some(place), 9).unwrap().restart);

    let mut old = Collected::default();
    store.replace(&mut old, &mut ["b", "c", "cc"].map(record).into_iter()).unwrap();
    assert!(old.is_finished && old.records.iter().map(|(key, _)| key).eq(["a", "b"]));
    let page = reader.changes(Some(place), 9).unwrap();
    assert!(keys(&mut *reader, 9) == ["b", "c", "cc"] && page.restart);
    assert!((version + 1..=page.next.sequence).contains(&read(&mut *reader, "b").unwrap().version));
}
