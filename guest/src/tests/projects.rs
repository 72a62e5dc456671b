//! Projects' scopes, habits, wildcards, and moves between scopes.

use super::answering;
use crate::Engine;
use crate::api::*;
use crate::testing::{Rig, guest, store_request, user};
use serde_json::json;

const ORCHARD: &str = "project:example.com/acme/orchard";
const GAME: &str = "project:example.com/ana/game";

impl Rig {
    /// Makes an agent the caller, in a conversation of its own.
    pub fn as_agent(&mut self, agent: &str) -> &mut Self {
        self.caller = Caller { session: Some(format!("chat of {agent}")), ..Caller::owner_of(agent) };
        self
    }

    fn allow(&mut self, access: serde_json::Value) {
        self.engine.open(&json!({"scopes": {"agentAccess": access}}).to_string()).unwrap();
    }

    fn undo_last(&mut self) -> Result<Undone> {
        self.call(Engine::mymem_undo, &UndoRequest { memory_id: None })
    }
}

fn move_to(to: &str, ids: &[&str]) -> MoveRequest {
    let memory_ids = ids.iter().map(ToString::to_string).collect();
    MoveRequest {
        change: None,
        memory_ids,
        query: None,
        session: None,
        all: None,
        from: None,
        to: to.into(),
        dry_run: None,
    }
}

#[test]
fn a_project_keeps_to_itself_whatever_the_default_scope() {
    let mut rig = Rig::new();
    rig.engine.open(r#"{"scopes": {"default": "global"}}"#).unwrap();
    rig.say("My dentist is Dr Quill");
    rig.as_agent(ORCHARD).say("We use PostgreSQL. In this repo, always start commits with the ticket.");
    rig.as_agent(GAME).say("这个项目用 SQLite");
    assert_eq!(rig.texts(), ["这个项目用 SQLite"]);
    let context = rig.prompt("Who is my dentist, and do we use PostgreSQL?").context;
    assert!(!["Quill", "PostgreSQL", "ticket"].iter().any(|words| context.contains(words)), "{context}");
    for scope in ["global", "agent:main", ORCHARD] {
        let request = StoreRequest { scope: Some(scope.into()), ..store_request("The boss has three phases") };
        assert!(matches!(rig.call(Engine::mymem_store, &request), Err(Fault::Denied(_))), "{scope}");
    }
    assert!(rig.as_agent(ORCHARD).prompt("Commit this").context.contains("the ticket"));
    assert_eq!(rig.as_agent("main").texts(), ["My dentist is Dr Quill"]);
}

#[test]
fn a_general_habit_goes_with_every_prompt_of_every_project_and_no_other() {
    for (said, habit, local) in [
        ("I use pnpm in all my projects, but here we use yarn.", "pnpm", "yarn"),
        ("For all my repos:\n- never force-push\n\nWe deploy on Thursdays.", "force-push", "Thursdays"),
        ("我所有的项目都用四个空格缩进。我们的客户是明水公司。", "四个空格", "明水"),
    ] {
        let mut rig = Rig::new();
        rig.as_agent(ORCHARD).say(said);
        assert!(rig.texts().concat().contains(local), "{said}");
        let context = rig.as_agent(GAME).prompt("Add a pause menu").context;
        assert!(context.contains(habit) && !rig.texts().concat().contains(local), "{said}: {context}");
        assert_eq!(rig.as_agent("main").texts(), [""; 0]);
    }
}

#[test]
fn a_habit_travels_from_a_model_and_from_the_tool_and_can_be_taken_back() {
    let memory = |quote: &str, everywhere| json!({"summary": quote, "quote": quote, "everywhere": everywhere});
    let mut rig = answering(json!([memory("tabs wherever I land", true), memory("Staging is on Fly", false)]));
    rig.as_agent(ORCHARD).say("Give me tabs wherever I land. Staging is on Fly.");
    assert!(rig.host.chats.borrow().iter().all(|chat| chat.agent == "main" && chat.system.contains("everywhere")));
    assert_eq!(rig.as_agent(GAME).texts(), ["tabs wherever I land"]);

    let mut rig = Rig::new();
    let id = rig.as_agent(ORCHARD).store("User signs commits in all their repos").id;
    rig.update(&id, "User signs commits with SSH");
    rig.say("In all my projects, use the Brightwater proxy");
    rig.say("Don't save that");
    let context = rig.as_agent(GAME).prompt("Add a pause menu").context;
    assert!(context.contains("with SSH") && !rig.store_holds("Brightwater"), "{context}");
}

#[test]
fn an_assistant_reads_the_projects_that_a_wildcard_covers_and_is_not_bound_by_them() {
    let mut rig = Rig::new();
    rig.allow(json!({"main": ["project:example.com/acme/*", "agent:main"]}));
    rig.store("The hives need feeding");
    let mut other = rig.second_process();
    other.as_agent(ORCHARD).say("We use PostgreSQL. Always start commits with the ticket.");
    other.as_agent(GAME).say("We use SQLite");
    let context = rig.prompt("Do we use PostgreSQL or SQLite?").context;
    assert!(context.contains(&format!("in {ORCHARD}")) && !context.contains("SQLite"), "{context}");
    assert_eq!(rig.prompt("Write a birthday poem").context, "");
    assert_eq!(rig.list().iter().filter(|memory| memory.scope == "agent:main").count(), 1);

    rig.allow(json!({"main": ["project:*"]}));
    assert_eq!(rig.recall("SQLite")[0], "We use SQLite");
    assert!(rig.call(Engine::mymem_store, &store_request("Nowhere to go")).is_err());
    rig.caller = guest("7");
    assert_eq!(rig.texts(), [""; 0]);
}

#[test]
fn the_most_specific_key_says_what_a_project_reads_beside_its_own() {
    let mut rig = Rig::new();
    rig.store("I am colour-blind");
    rig.as_agent(GAME).say("In all my projects, use pnpm");
    rig.allow(json!({"project:*": ["habits", "agent:main"], "project:example.com/acme/*": []}));
    assert_eq!(rig.texts(), ["I am colour-blind", "In all my projects, use pnpm"]);
    rig.as_agent(ORCHARD).say("In all my projects, use the Brightwater proxy");
    assert_eq!(rig.texts(), ["In all my projects, use the Brightwater proxy"]);
    assert_eq!(rig.as_agent(GAME).texts().len(), 2);
}

#[test]
fn a_move_takes_ids_versions_and_instructions_along_and_one_undo_brings_all_back() {
    let mut rig = Rig::new();
    let first = rig.store("Orchard deploys on Mondays").id;
    let second = rig.update(&first, "Orchard deploys on Thursdays").id;
    let rule = rig.store("Always start commits with the ticket").id;
    rig.store("My dentist is Dr Quill");
    let request = move_to(ORCHARD, &[&first[..6], &rule]);
    let listed = rig.call(Engine::mymem_move, &MoveRequest { dry_run: Some(true), ..request.clone() }).unwrap();
    assert_eq!((listed.memories.len(), rig.texts().len()), (2, 3));

    rig.call(Engine::mymem_move, &request).unwrap();
    assert_eq!(rig.texts(), ["My dentist is Dr Quill"]);
    assert_eq!(rig.prompt("Write a birthday poem").context, "");
    assert!(rig.as_agent(ORCHARD).prompt("Commit this").context.contains("the ticket"));
    assert_eq!(rig.show(&second).unwrap().history[0].id, first);

    rig.as_agent("main").undo_last().unwrap();
    assert_eq!(rig.texts().len(), 3);
    assert!(rig.prompt("Write a birthday poem").context.contains("the ticket"));
    assert_eq!(rig.as_agent(ORCHARD).texts(), [""; 0]);
}

#[test]
fn a_move_ends_conflicts_between_projects_and_takes_a_sessions_handoff() {
    let mut rig = Rig::new();
    rig.caller.session = Some("claude-code:1".into());
    rig.say("I live in Leeds");
    rig.reset(&[user("I still need to fix the rounding")]);
    rig.as_agent("main").say("I live in Bristol");
    assert!(rig.list().iter().all(|memory| !memory.conflicts.is_empty()));
    let request = MoveRequest { session: Some("claude-code".into()), ..move_to(ORCHARD, &[]) };
    assert_eq!(rig.call(Engine::mymem_move, &request).unwrap().reflections, 1);
    for (agent, has_handoff) in [("main", false), (ORCHARD, true)] {
        let [memory] = &rig.as_agent(agent).list()[..] else { panic!("{agent}") };
        assert!(memory.conflicts.is_empty() && memory.confidence >= 0.8);
        assert_eq!(rig.prompt("Continue where we left off").context.contains("rounding"), has_handoff);
    }
}

#[test]
fn a_wrong_move_is_refused_whole() {
    let mut rig = Rig::new();
    let id = rig.store("Orchard deploys on Mondays").id;
    for request in [move_to(ORCHARD, &[&id, "ffffffff"]), move_to("project:*", &[&id]), move_to(ORCHARD, &[])] {
        assert!(rig.call(Engine::mymem_move, &request).is_err(), "{request:?}");
    }
    let only_stop_words = MoveRequest { query: Some("?".into()), ..move_to(ORCHARD, &[]) };
    assert_eq!(rig.call(Engine::mymem_move, &only_stop_words).unwrap().memories, []);
    assert_eq!(rig.texts().len(), 1);
    rig.caller = guest("7");
    assert!(matches!(rig.call(Engine::mymem_move, &move_to(ORCHARD, &[&id])), Err(Fault::Denied(_))));
}

#[test]
fn the_next_message_may_say_that_a_rule_holds_everywhere() {
    for (said, next, rule) in [
        ("We bill Brightwater monthly. Always run the formatter.", "That goes for all my projects.", "formatter"),
        ("以后请先写测试。我们的客户是明水公司。", "所有项目都一样。", "先写测试"),
    ] {
        let mut rig = Rig::new();
        rig.as_agent(ORCHARD).say(said);
        rig.say(next);
        assert_eq!(rig.texts().len(), 2);
        let texts = rig.as_agent(GAME).texts();
        assert!(texts.len() == 1 && rig.prompt("Add a pause menu").context.contains(rule), "{texts:?}");
    }
}

#[test]
fn a_handoff_needs_no_transcript_and_outlasts_a_conversation_that_only_resumed() {
    let mut rig = Rig::new();
    rig.as_agent(ORCHARD)
        .chat("Stream the rows in the parser", "Done. Next steps:\n- wire the store\n- add tests\n\nBye.");
    rig.second_process().as_agent(ORCHARD).reset(&[]);
    for resume in ["Continue where we left off", "继续上次的工作", "Carry on"] {
        let mut rig = rig.second_process();
        rig.as_agent(ORCHARD).maintain();
        let context = rig.prompt(resume).context;
        assert!(["Stream the rows", "add tests"].iter().all(|part| context.contains(part)), "{context}");
        rig.say(resume);
        rig.reset(&[]);
    }
}

#[test]
fn a_conversation_that_never_ended_is_handed_over_when_asked_for_in_its_project() {
    let mut rig = Rig::new();
    rig.as_agent(ORCHARD).reset(&[user("Rework the exporter")]);
    rig.caller.session = Some("killed".into());
    rig.say("Stream the rows in the parser");
    rig.caller.session = Some("new".into());
    assert!(rig.prompt("Where were we?").context.contains("Stream the rows"));
    assert!(!rig.prompt("Add a pause menu").context.contains("Stream the rows"));
    assert_eq!(rig.as_agent(GAME).prompt("Where were we?").context, "");
}

#[test]
fn a_projects_own_rule_holds_over_a_later_habit() {
    let mut rig = Rig::new();
    rig.as_agent(ORCHARD).say("In this repo, always use yarn");
    rig.as_agent(GAME).say("In all my projects, always use pnpm");
    let context = rig.as_agent(ORCHARD).prompt("Add lodash").context;
    assert!(context.find("pnpm").unwrap() < context.find("yarn").unwrap(), "{context}");
}

#[test]
fn one_passing_question_leaves_the_handoff_as_it_was() {
    let mut rig = Rig::new();
    for said in ["I still need to fix the rounding", "What does git stash do?"] {
        rig.as_agent(ORCHARD).say(said);
        rig.reset(&[]);
        rig.maintain();
    }
    assert!(rig.prompt("Continue where we left off").context.contains("rounding"));
}
