//! Browsing, the overview, the graph, the journal, and settling a conflict.

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;

const ALL: StatsRequest = StatsRequest { scope: None };

fn page() -> BrowseRequest {
    let (category, state, conflicted, limit) = (None, None, None, None);
    BrowseRequest { query: None, scope: None, category, state, conflicted, before: None, after: None, limit }
}

fn whole_graph() -> GraphRequest {
    GraphRequest { memory_id: None, entity: None, kinds: vec![], scope: None }
}

impl Rig {
    fn browse(&mut self, request: BrowseRequest) -> Vec<String> {
        self.call(Engine::mymem_browse, &request).unwrap().memories.into_iter().map(|card| card.summary).collect()
    }

    fn overview(&mut self, days: u32) -> Overview {
        self.call(Engine::mymem_overview, &OverviewRequest { scope: None, days: Some(days) }).unwrap()
    }

    /// All that a dashboard would show this caller.
    pub(super) fn every_view(&mut self) -> String {
        let (graph, prompts) = (self.call(Engine::mymem_graph, &whole_graph()), self.call(Engine::mymem_prompts, &ALL));
        let journal = self.call(Engine::mymem_journal, &ALL);
        format!("{:?}", (self.browse(page()), self.overview(1), graph.unwrap(), prompts.unwrap(), journal.unwrap()))
    }
}

#[test]
fn pages_hold_each_memory_once_while_others_come_and_go() {
    let mut rig = Rig::new();
    let line = |number: usize| {
        let scope = ["global", "agent:main"][number % 2];
        json!({"text": format!("Crate {number}"), "at": format!("2030-01-{:02}", 1 + number % 7), "scope": scope})
    };
    rig.import((0..50).map(line)).unwrap();
    let (mut seen, mut after) = (Vec::new(), None);
    loop {
        let browsed = rig.call(Engine::mymem_browse, &BrowseRequest { after, limit: Some(7), ..page() }).unwrap();
        rig.forget(&browsed.memories.last().unwrap().id, true).unwrap();
        rig.import([json!({"text": format!("Latecomer {}", seen.len())})]).unwrap();
        seen.extend(browsed.memories);
        after = browsed.next;
        if after.is_none() {
            break;
        }
    }
    assert!(seen.is_sorted_by(|newer, older| newer.at >= older.at));
    assert_eq!(seen.iter().map(|card| &card.summary).collect::<std::collections::BTreeSet<_>>().len(), 50);
    assert_eq!(seen.len(), 50);
    let wrong = rig.call(Engine::mymem_browse, &BrowseRequest { after: Some("page 2".into()), ..page() });
    assert!(matches!(wrong, Err(Fault::Invalid(_))));
}

#[test]
fn a_search_needs_all_its_words_and_takes_an_unfinished_one() {
    let mut rig = Rig::new();
    let texts = ["Black coffee, no sugar", "Coffee beans from Kenya", "我不吃香菜", "The kiln is cracked"];
    rig.import((1..).zip(texts).map(|(day, text)| json!({"text": text, "at": format!("2030-01-0{day}")}))).unwrap();
    let kiln = rig.list()[0].id.clone();
    for (query, expected) in [
        ("coffee", &[texts[1], texts[0]][..]),
        ("the BLACK coffees", &[texts[0]]),
        ("coff ken", &[texts[1]]),
        ("香菜", &[texts[2]]),
        (&kiln[..6], &[texts[3]]),
        ("coffee kiln", &[]),
    ] {
        assert_eq!(rig.browse(BrowseRequest { query: Some(query.into()), ..page() }), expected, "{query}");
    }
    assert_eq!(rig.browse(BrowseRequest { before: Some("2030-01-02".into()), ..page() }), [texts[0]]);
    rig.forget(&kiln, false).unwrap();
    assert_eq!(rig.browse(BrowseRequest { state: Some(State::Forgotten), ..page() }), [texts[3]]);
}

#[test]
fn the_timeline_counts_days_in_the_callers_zone() {
    let mut rig = Rig::new();
    let times = ["2031-03-02T15:59:00Z", "2031-03-02T16:00:00Z", "2031-03-03T17:00:00Z", "2031-03-04T16:00:00Z"];
    rig.import(times.map(|at| json!({"text": at, "at": at, "category": "events"}))).unwrap();
    rig.caller.zone = Some("Asia/Shanghai".into());
    let day = |date: &str| Day { date: date.into(), counts: vec![("events".into(), 1.0)] };
    assert_eq!(rig.overview(2).timeline, [day("2031-03-03"), day("2031-03-04")]);
}

#[test]
fn a_failed_job_is_listed_without_its_words() {
    let mut rig = Rig::new();
    rig.script_chat(|_| Err(Fault::Unavailable("the model is down".into())));
    rig.say("I keep bees");
    let overview = rig.overview(1);
    let job = &overview.jobs[0];
    assert_eq!((&*job.task, job.failures, job.cause.as_deref()), ("capture", 1, Some("the model is down")));
    assert!(overview.counts.contains(&("failed jobs".into(), 1.0)) && !format!("{overview:?}").contains("bees"));
}

#[test]
fn only_the_owner_may_list_agents_and_audiences() {
    let mut rig = Rig::new();
    rig.caller = Caller { agent: "shop".into(), ..guest("1002") };
    rig.store("I play the oboe");
    assert!(matches!(rig.call(Engine::mymem_directory, &ALL), Err(Fault::Denied(_))));
    rig.caller = owner();
    let Directory { agents, places } = rig.call(Engine::mymem_directory, &ALL).unwrap();
    assert_eq!(agents[1], AgentView { agent: "shop".into(), scopes: vec!["agent:shop".into(), "global".into()] });
    assert_eq!(places, [PlaceView { scope: "agent:shop".into(), audience: "sender:telegram:1002".into() }]);
}

#[test]
fn the_graph_follows_only_the_kinds_asked_for() {
    let mut rig = Rig::new();
    let texts = ["We met Noor at the fair", "Lunch with Noor", "The pump failed", "The cellar flooded"];
    rig.import(texts.map(|text| json!({"text": text}))).unwrap();
    let ids: Vec<String> = rig.list().into_iter().rev().map(|memory| memory.id).collect();
    for (from, to) in [(1, 2), (2, 3)] {
        let link = LinkRequest { from: ids[from].clone(), to: ids[to].clone(), kind: LinkKind::Causal, weight: None };
        rig.call(Engine::mymem_link, &link).unwrap();
    }
    let mut around = |request: GraphRequest| {
        let graph = rig.call(Engine::mymem_graph, &request).unwrap();
        (
            graph.memories.len(),
            graph.entities.into_iter().map(|node| (node.name, node.mentions)).collect(),
            graph.edges.len(),
        )
    };
    let (lunch, noor) = (Some(ids[1].clone()), vec![("Noor".to_owned(), 2)]);
    assert_eq!(around(GraphRequest { memory_id: lunch.clone(), ..whole_graph() }), (4, noor.clone(), 4));
    assert_eq!(
        around(GraphRequest { memory_id: lunch, kinds: vec![LinkKind::Causal], ..whole_graph() }),
        (3, vec![], 2)
    );
    assert_eq!(around(GraphRequest { entity: Some("NOOR".into()), ..whole_graph() }), (3, noor, 3));
}

#[test]
fn a_settled_conflict_can_be_opened_again() {
    for both_hold in [false, true] {
        let mut rig = Rig::new();
        let monday = rig.store("Bins go out on Monday").id;
        rig.pass(Timestamp::HOUR);
        rig.store("I keep bees");
        let thursday = rig.store("Bins go out on Thursday").id;
        let open = |rig: &mut Rig| rig.browse(BrowseRequest { conflicted: Some(true), ..page() }).len();
        assert_eq!(open(&mut rig), 2);
        let verdict = ResolveRequest { memory_id: monday.clone(), other_id: thursday, both_hold: Some(both_hold) };
        rig.call(Engine::mymem_resolve, &verdict).unwrap();
        assert_eq!((open(&mut rig), rig.recall("bins").len()), (0, 1 + usize::from(both_hold)));
        assert_eq!(rig.show(&monday).unwrap().memory.confidence, 1.0);
        assert!(matches!(rig.call(Engine::mymem_resolve, &verdict), Err(Fault::Invalid(_))));
        rig.call(Engine::mymem_undo, &UndoRequest { memory_id: None }).unwrap();
        assert_eq!((open(&mut rig), rig.texts().len()), (2, 3));
    }
}

#[test]
fn the_journal_has_each_reflection_and_a_linked_chain() {
    let mut rig = Rig::new();
    for said in ["We decided to use drip lines", "I still need to price a valve"] {
        rig.say(said);
        rig.reset(&[]);
        rig.maintain();
    }
    let Journal { reflections, handoffs } = rig.call(Engine::mymem_journal, &ALL).unwrap();
    assert!(reflections[0].findings.iter().any(|found| found.kind == "open loop" && found.quote.contains("valve")));
    assert_eq!((reflections.len(), &handoffs[0].previous), (2, &handoffs[1].checksum));
}

#[test]
fn explain_names_matches_that_never_became_candidates() {
    let mut rig = Rig::new();
    rig.import([json!({"text": "Shared ladder", "scope": "global"})]).unwrap();
    rig.import((0..150).map(|number| json!({"text": format!("Ladder {number}")}))).unwrap();
    let (old, gone) = (rig.store("The ladder is in the barn").id, rig.store("A neighbour stole my other ladder").id);
    rig.update(&old, "It is by the well");
    rig.forget(&gone, false).unwrap();
    let (query, scope) = ("ladder".into(), Some("agent:main".into()));
    let request = ExplainRequest {
        query,
        scope,
        memory_id: None,
        limit: None,
        category: None,
        type_: None,
        tags: vec![],
        as_of: None,
    };
    let dropped = rig.call(Engine::mymem_explain, &request).unwrap().dropped;
    for reason in ["scope", "superseded", "pool size"] {
        assert!(dropped.iter().any(|dropped| dropped.reason == reason), "{reason}: {dropped:?}");
    }
    assert!(dropped.iter().all(|dropped| dropped.id != gone));
}

#[test]
fn a_conflict_stays_listed_when_its_older_side_is_said_again() {
    let mut rig = Rig::new();
    for day in ["Monday", "Thursday", "Monday"] {
        rig.pass(Timestamp::HOUR);
        rig.store(&format!("Bins go out on {day}"));
    }
    assert!(rig.overview(1).counts.contains(&("conflicts".into(), 2.0)));
}
