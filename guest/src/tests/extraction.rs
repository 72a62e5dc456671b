//! What the chat model is shown, what its verdicts do, and what happens when it is a poor one.

use super::answering;
use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::{Value, json};

impl Rig {
    fn will_answer(&self, memories: Value) {
        self.script_chat(move |_| Ok(json!({"memories": memories}).to_string()));
    }

    fn last_request(&self) -> ChatRequest {
        self.host.chats.borrow().last().unwrap().clone()
    }

    fn store_as(&mut self, text: &str, category: Category) -> String {
        self.call(Engine::mymem_store, &StoreRequest { category: Some(category), ..store_request(text) }).unwrap().id
    }
}

#[test]
fn the_model_is_shown_the_profile_and_the_nearest_facts_of_each_sentence() {
    let mut rig = Rig::new();
    rig.store_as("User's home is in Hull", Category::Profile);
    rig.store_as("The canoe is green", Category::Entities);
    rig.store_as("The loft has bats", Category::Entities);
    for number in 0..40 {
        rig.store_as(&format!("Kiln{number} has a cracked shelf and a rusty door"), Category::Entities);
    }
    rig.caller.session = Some("later".into());
    rig.will_answer(json!([]));
    rig.say("Every cracked shelf and rusty door is mended. We settled in Cardiff at last. The canoe came too.");
    assert!(rig.model_saw("Hull") && rig.model_saw("canoe is green") && !rig.model_saw("bats"));
}

#[test]
fn a_models_correction_holds_for_an_event() {
    for until in [Value::Null, json!("2031-03-14")] {
        let mut rig = Rig::new();
        let id = rig.store_as("The vet sees Biscuit on 12 March at 9", Category::Events);
        let summary = "The vet sees Biscuit on 14 March at 11";
        rig.will_answer(json!([{
            "summary": summary, "category": "events", "quote": "the 14th at 11", "until": until,
            "known": id, "relation": "replaces",
        }]));
        rig.say("They moved it to the 14th at 11");
        assert_eq!(rig.texts(), [summary]);
    }
}

#[test]
fn an_accepted_recommendation_becomes_a_fact_that_leads_to_its_conversation() {
    let mut rig = answering(json!([]));
    rig.chat("Which tent for Skye?", "Either the Fjellheim Two or, for wind, the Norrland Dome.");
    rig.will_answer(
        json!([{"summary": "User chose the Norrland Dome tent", "category": "events", "quote": "I'll get the second"}]),
    );
    rig.chat("Great, I'll get the second", "Enjoy the trip.");
    assert!(rig.last_request().prompt.contains("for wind, the Norrland Dome"));
    let memory_id = Some(rig.list().remove(0).id);
    let request = HistoryRequest { query: None, since: None, until: None, memory_id, limit: None, scope: None };
    let messages = rig.call(Engine::mymem_history, &request).unwrap().messages;
    assert!(messages.iter().any(|said| said.role == Role::Assistant && said.text.contains("Norrland")));
}

#[test]
fn a_cause_is_linked_with_no_call_of_its_own() {
    for is_named in [true, false] {
        let mut rig = Rig::new();
        let id = rig.store("The garden pump stalled in the heat").id;
        let effect = "I replanted the beds because the garden pump stalled";
        rig.will_answer(json!([{"summary": effect, "quote": effect, "cause": is_named.then_some(&id)}]));
        rig.say(effect);
        let links = rig.show(&id).unwrap().memory.links;
        let is_cause = links.iter().any(|link| link.kind == LinkKind::Causal && link.from == id);
        assert_eq!((is_cause, rig.chat_calls()), (is_named, 1));
    }
}

#[test]
fn the_classifier_reads_what_a_reply_fails_on() {
    let invented = json!({"summary": "User is rich", "quote": "I am rich"});
    let supported = json!({"summary": "User lives in Hull", "quote": "I live in Hull"});
    for (reply, expected) in [
        ("Sure! Here are".to_owned(), ["I am allergic to sesame.", "I live in Hull."]),
        (json!({"memories": "none"}).to_string(), ["I am allergic to sesame.", "I live in Hull."]),
        (json!({"memories": [invented]}).to_string(), ["I am allergic to sesame.", "I live in Hull."]),
        (json!({"memories": [invented, supported]}).to_string(), ["I am allergic to sesame.", "User lives in Hull"]),
    ] {
        let mut rig = Rig::new();
        rig.script_chat(move |_| Ok(reply.clone()));
        rig.say("I live in Hull. I am allergic to sesame.");
        assert_eq!((rig.texts(), rig.chat_calls()), (expected.map(String::from).to_vec(), 1));
    }
}

#[test]
fn an_empty_list_counts_until_the_model_has_missed_many_plain_facts() {
    let mut rig = answering(json!([]));
    rig.say("Remember that locker 48 is mine");
    assert_eq!(rig.texts(), ["locker 48 is mine"]);
    (0..15).for_each(|_| rig.say("My sister lives in Porto"));
    assert_eq!(rig.texts().len(), 1);
    (0..5).for_each(|_| rig.say("My sister lives in Porto"));
    assert!(rig.texts().contains(&"My sister lives in Porto".to_owned()));
}

#[test]
fn a_model_that_mostly_fails_retires_nothing() {
    let mut rig = Rig::new();
    let id = rig.store_as("User lives in Hull", Category::Profile);
    rig.script_chat(|_| Ok("no".into()));
    ["Tell me of otters", "Tell me of voles"].into_iter().for_each(|said| rig.say(said));
    rig.will_answer(json!([{"summary": "User likes tea", "quote": "like tea", "known": id, "relation": "replaces"}]));
    rig.say("I like tea");
    assert!(rig.texts().contains(&"User lives in Hull".to_owned()));
}

#[test]
fn guidance_goes_to_the_model_whose_silence_then_counts() {
    let mut rig = answering(json!([]));
    rig.engine.open(r#"{"capture": {"guidance": "Leave out food."}}"#).unwrap();
    for food in ["sesame", "kiwi", "celery", "mustard", "soy", "lupin"] {
        rig.say(&format!("I am allergic to {food}"));
    }
    assert!(rig.last_request().system.ends_with("Leave out food.") && rig.texts().is_empty());
    let too_long = json!({"capture": {"guidance": "x".repeat(1001)}}).to_string();
    assert!(rig.engine.open(&too_long).unwrap_err().cause().contains("capture.guidance"));
}

#[test]
fn a_state_with_a_stated_end_is_not_given_afterwards() {
    let mut rig = Rig::new();
    rig.say("I'm staying in Ghent until Friday");
    rig.caller.session = Some("later".into());
    assert!(rig.prompt("Am I in Ghent?").context.contains("Ghent"));
    rig.pass(60 * Timestamp::DAY);
    assert_eq!(rig.prompt("Am I in Ghent?").context, "");
}
