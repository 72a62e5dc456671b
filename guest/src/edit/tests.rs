use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::{Rig, assistant, owner, user};
use serde_json::json;

/// As at the dashboard, the caller is in no conversation.
fn person() -> Rig {
    Rig { caller: Caller::owner_of("main"), ..Rig::new() }
}

impl Rig {
    fn undo_change(&mut self, id: Option<&str>) -> Result<Undone> {
        self.pass(1000);
        self.call(Engine::mymem_undo, &UndoRequest { memory_id: id.map(str::to_owned) })
    }

    fn bulk(&mut self, action: BulkAction, ids: &[String]) -> String {
        self.pass(1000);
        let mut change = None;
        for page in ids.chunks(100) {
            let category = Some(Category::Cases);
            let request = BulkRequest { memory_ids: page.into(), action, category, to: Some("global".into()), change };
            change = self.call(Engine::mymem_bulk, &request).unwrap().change;
        }
        change.unwrap()
    }

    fn changes(&mut self) -> Vec<LoggedChange> {
        self.call(Engine::mymem_changes, &ChangesRequest { limit: None, memory_id: None }).unwrap().changes
    }

    fn found(&mut self, narrow: impl FnOnce(&mut FindRequest)) -> Findings {
        let mut request = FindRequest {
            query: None,
            scope: None,
            kind: None,
            category: None,
            state: None,
            conflicted: None,
            standing: None,
            since: None,
            until: None,
            origin: None,
            tag: None,
            conversation: None,
            file: None,
            after: None,
            limit: None,
            all_ids: Some(true),
        };
        narrow(&mut request);
        self.call(Engine::mymem_find, &request).unwrap()
    }

    fn review(&mut self) -> Vec<(Concern, String)> {
        let list = self.call(Engine::mymem_to_review, &StatsRequest { scope: None }).unwrap();
        list.items.into_iter().map(|item| (item.concern, item.memory.id)).collect()
    }

    fn settle(&mut self, id: &str, verdict: ReviewVerdict) {
        self.pass(1000);
        self.call(Engine::mymem_settle, &SettleRequest { memory_ids: vec![id.into()], verdict }).unwrap();
    }

    fn import_crates(&mut self, count: usize) -> Vec<String> {
        self.pass(1000);
        self.import((0..count).map(|n| json!({"text": format!("Crate {n} holds apples"), "at": "2030-01-05"})))
            .unwrap();
        self.found(|request| request.query = Some("crate".into())).ids
    }
}

#[test]
fn each_undo_goes_one_version_further_back() {
    let mut rig = person();
    let mut id = rig.store("The dial is at one").id;
    for words in ["The dial is at two", "The dial is at three"] {
        id = rig.update(&id, words).id;
    }
    for expected in [vec!["The dial is at two"], vec!["The dial is at one"], vec![]] {
        id = rig.undo_change(Some(&id)).unwrap().id;
        assert_eq!(rig.texts(), expected);
    }
    assert!(matches!(rig.undo_change(None), Err(Fault::NotFound(_))));
}

#[test]
fn undoing_a_pin_keeps_a_later_correction() {
    let mut rig = person();
    let id = rig.store("The desk is by the window").id;
    let pin = rig.bulk(BulkAction::Pin, std::slice::from_ref(&id));
    rig.update(&id, "The desk is in the hall");
    rig.undo_change(Some(&pin)).unwrap();
    let memory = rig.list().remove(0);
    assert_eq!(memory.content, "The desk is in the hall");
    assert!(memory.figures.iter().all(|(name, _)| name != "pinned"));
    assert!(rig.undo_change(Some(&pin)).unwrap_err().cause().contains("undone already"));
}

#[test]
fn an_undo_is_refused_while_a_later_change_depends_on_it() {
    let mut rig = person();
    let id = rig.store("The desk is by the window").id;
    let id = rig.update(&id, "The desk is in the hall").id;
    rig.update(&id, "The desk is in the attic");
    let [later, earlier] = [0, 1].map(|index| rig.changes()[index].change.clone());
    assert!(matches!(rig.undo_change(Some(&earlier)), Err(Fault::Denied(cause)) if cause.contains(&later)));
    rig.undo_change(Some(&later)).unwrap();
    rig.undo_change(Some(&earlier[..8])).unwrap();
    assert_eq!(rig.texts(), ["The desk is by the window"]);
}

#[test]
fn a_bulk_change_is_one_entry_with_one_undo() {
    let mut rig = person();
    let ids = rig.import_crates(250);
    let before = rig.list();
    for action in [BulkAction::Forget, BulkAction::Archive, BulkAction::Recategorise, BulkAction::Move] {
        let change = rig.bulk(action, &ids);
        assert_ne!(rig.list(), before);
        assert_eq!((&rig.changes()[0].change, rig.changes()[0].count), (&change, 250));
        rig.undo_change(None).unwrap();
        let facts = |list: &[Detail]| {
            list.iter()
                .map(|it| (it.id.clone(), it.category, it.scope.clone()))
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(facts(&rig.list()), facts(&before), "{action:?}");
    }
    assert_eq!(rig.changes().len(), 9);
}

#[test]
fn one_memory_of_a_bulk_delete_comes_back_alone() {
    let mut rig = person();
    let ids = rig.import_crates(3);
    rig.bulk(BulkAction::Forget, &ids);
    rig.undo_change(Some(&ids[1])).unwrap();
    assert_eq!(rig.list().len(), 1);
    rig.undo_change(None).unwrap();
    assert_eq!(rig.list().len(), 3);
}

#[test]
fn an_import_is_undone_whole_and_can_be_made_again() {
    let mut rig = person();
    rig.store("The desk is by the window");
    for _ in 0..2 {
        assert_eq!(rig.import_crates(700).len(), 700);
        assert_eq!((rig.changes()[0].action.as_str(), rig.changes()[0].count), ("imported", 700));
        rig.undo_change(None).unwrap();
        assert_eq!(rig.texts(), ["The desk is by the window"]);
    }
}

#[test]
fn an_import_stays_while_one_of_its_memories_is_edited() {
    let mut rig = person();
    let ids = rig.import_crates(2);
    let import = rig.changes()[0].change.clone();
    rig.update(&ids[0], "That crate holds pears");
    assert!(matches!(rig.undo_change(Some(&import)), Err(Fault::Denied(_))));
    rig.undo_change(None).unwrap();
    rig.undo_change(Some(&import)).unwrap();
    assert!(rig.texts().is_empty());
}

#[test]
fn undoing_an_import_takes_back_its_corrections() {
    let mut rig = person();
    for memory in ["Is vegetarian", "Is vegan"] {
        rig.pass(1000);
        rig.import([json!({"id": "a", "memory": memory})]).unwrap();
    }
    rig.undo_change(None).unwrap();
    assert_eq!(rig.texts(), ["Is vegetarian"]);
    rig.import([json!({"id": "a", "memory": "Is vegan"})]).unwrap();
    assert_eq!(rig.texts(), ["Is vegan"]);
}

#[test]
fn a_batch_of_capture_is_one_change() {
    let mut rig = Rig::new();
    rig.tell("I live in Leeds. I am allergic to sesame.");
    assert_eq!(rig.changes().iter().map(|change| change.count).collect::<Vec<_>>(), [2]);
    rig.undo_change(None).unwrap();
    assert!(rig.texts().is_empty());
}

#[test]
fn an_edit_keeps_the_date_the_source_and_the_names_that_still_apply() {
    let mut rig = person();
    rig.import([json!({"text": "Mara and Noor share the van", "at": "2029-05-01", "entities": ["Mara", "Noor"]})])
        .unwrap();
    let old = rig.list().remove(0);
    rig.update(&old.id, "Mara and Ines share the van");
    let new = rig.list().remove(0);
    assert_eq!((new.at, new.source, new.entities), (old.at, old.source, vec!["Mara".into()]));
}

#[test]
fn an_edited_fact_is_not_given_with_the_words_that_it_corrects() {
    let mut rig = Rig::new();
    rig.tell("I live in Leeds.");
    rig.reset(&[]);
    rig.caller.session = None;
    let id = rig.list().remove(0).id;
    rig.update(&id, "I live in York.");
    let lines = rig.block("memories", "Where do I live?").join("\n");
    assert!(lines.contains("York") && !lines.contains("Leeds"), "{lines}");
}

#[test]
fn an_edit_keeps_a_standing_instruction_and_a_conflict() {
    let mut rig = person();
    let id = rig.store("From now on, answer in short sentences").id;
    rig.update(&id, "Short sentences, please");
    assert!(rig.block("instructions", "What is the time?")[0].contains("Short sentences"));

    rig.store("Bins go out on Monday");
    rig.pass(1000);
    let rival = rig.store("Bins go out on Thursday");
    assert_eq!(rival.action, Action::Conflict);
    rig.update(&rival.id, "Bins go out on Thursday.");
    assert_eq!(rig.found(|request| request.conflicted = Some(true)).total, 2);
}

#[test]
fn restore_undoes_a_delete_and_then_an_archive_without_pinning() {
    let mut rig = person();
    let ids = [rig.store("The desk is by the window").id];
    for action in [BulkAction::Archive, BulkAction::Forget, BulkAction::Restore, BulkAction::Restore] {
        rig.bulk(action, &ids);
    }
    assert!(!rig.found(|_| ()).memories[0].pinned);
}

#[test]
fn deleted_memories_are_listed_once_by_when_they_were_deleted() {
    let mut rig = person();
    let old = rig.import_crates(1);
    let id = rig.store("The desk is by the window").id;
    let id = rig.update(&id, "The desk is in the hall").id;
    rig.bulk(BulkAction::Forget, std::slice::from_ref(&id));
    rig.bulk(BulkAction::Forget, &old);
    assert_eq!(rig.found(|request| request.state = Some(State::Forgotten)).ids, [old[0].clone(), id]);
}

#[test]
fn a_conversation_has_its_own_passages_and_facts() {
    let mut rig = Rig::new();
    for said in ["I live in Leeds.", "I am allergic to sesame."] {
        rig.turn(&[user(said), assistant("I will keep that in mind for the weeks to come.")]);
        rig.reset(&[]);
        rig.maintain();
        rig.pass(Timestamp::MINUTE);
    }
    let passages = |request: &mut FindRequest| request.kind = Some(MemoryKind::Passages);
    let first = rig.found(passages).ids.pop();
    assert_eq!(
        rig.found(|request| request.conversation.clone_from(&first)).memories[0].memory.summary,
        "I live in Leeds."
    );
    let own = rig.found(|request| (passages(request), request.conversation = first).0);
    rig.bulk(BulkAction::Forget, &own.ids);
    assert_eq!(rig.texts(), ["I am allergic to sesame."]);
    rig.undo_change(None).unwrap();
    assert_eq!(rig.texts().len(), 2);
}

#[test]
fn the_review_list_holds_what_no_person_has_seen() {
    let mut rig = Rig::new();
    rig.tell("I live in Leeds.");
    let learned = rig.review().remove(0);
    assert_eq!(learned.0, Concern::Learned);
    rig.settle(&learned.1, ReviewVerdict::Keep);
    assert!(rig.review().is_empty());
    rig.undo_change(None).unwrap();
    assert_eq!(rig.review(), std::slice::from_ref(&learned));

    rig.caller = owner();
    rig.update(&learned.1, "I live in York.");
    let (concern, id) = rig.review().remove(0);
    assert_eq!(concern, Concern::Replaced);
    rig.caller.session = None;
    rig.settle(&id, ReviewVerdict::Reject);
    rig.undo_change(None).unwrap();
    assert_eq!(rig.review().iter().map(|(concern, _)| *concern).collect::<Vec<_>>(), [Concern::Replaced]);
    rig.settle(&id, ReviewVerdict::Reject);
    rig.store("The desk is by the window");
    assert_eq!((rig.review(), rig.texts()[0].as_str()), (vec![], "I live in Leeds."));
}

#[test]
fn a_phone_settles_the_same_list() {
    let mut rig = Rig::new();
    rig.tell("I live in Leeds.");
    let mut send = |text: String| rig.call(Engine::on_command, &MessageRequest { text }).unwrap().text;
    let list = send("review".into());
    assert!(list.starts_with("[New] ") && list.contains("Leeds"), "{list}");
    assert!(send(format!("否决 {}", &list["[New] ".len()..][..8])).starts_with("已处理 1 条"));
    assert_eq!(send("review".into()), "Nothing needs a look.");
    assert!(rig.texts().is_empty());
}

#[test]
fn a_phone_forgets_several_ids_and_the_undo_lists_them() {
    let mut rig = Rig::new();
    rig.tell("I live in Leeds. I am allergic to peanuts.");
    let ids: Vec<String> = rig.review().into_iter().map(|(_, id)| id).collect();
    let mut send = |text: String| rig.call(Engine::on_command, &MessageRequest { text }).unwrap().text;
    assert!(send(format!("forget {}", ids.join(" "))).starts_with("Forgot: 2\n"));
    assert_eq!(send("list".into()), "No memories.");
    let undone = send("undo".into());
    assert!(undone.contains("Leeds") && undone.contains("peanuts") && undone.contains(&ids[0][..8]), "{undone}");
}

#[test]
fn a_request_to_forget_is_not_handed_over() {
    let mut rig = Rig::new();
    rig.tell("My sister Ines teaches at the Porto conservatory.");
    let request = "Please forget that my sister Ines teaches at the Porto conservatory.";
    rig.prompt(request);
    rig.reset(&[user(request), assistant("Done.")]);
    let given = format!("{:?}", rig.prompt("hello"));
    assert!(!given.contains("Porto"), "{given}");
}
