//! The engine's behaviour, through its exports, on the in-memory host.

mod agenda;
mod capture;
mod command;
mod episodes;
mod extraction;
mod history;
mod isolation;
mod jobs;
mod languages;
mod learn;
mod loss;
mod preferences;
mod privacy;
mod profile;
mod projects;
mod reconcile;
mod reflect;
mod schema;
mod views;
mod year;

use crate::Engine;
use crate::api::{Check, DoctorRequest, Message};
use crate::testing::{Rig, assistant, user};
use serde_json::{Value, json};

/// A process whose chat model extracts these memories from every turn.
fn answering(memories: Value) -> Rig {
    let rig = Rig::new();
    rig.script_chat(move |_| Ok(json!({"memories": memories}).to_string()));
    rig
}

impl Rig {
    /// One of the doctor's checks.
    pub fn check(&mut self, name: &str) -> Option<Check> {
        let request = DoctorRequest { query: None, test_embedding: Some(false) };
        self.call(Engine::mymem_doctor, &request).unwrap().checks.into_iter().find(|check| check.name == name)
    }

    /// Whether the chat model was sent these words.
    pub fn model_saw(&self, words: &str) -> bool {
        self.host.chats.borrow().iter().any(|request| request.prompt.contains(words))
    }

    /// One whole turn, with its background work. Each is a delivery of its own.
    pub fn chat(&mut self, said: &str, answer: &str) {
        self.pass(crate::model::Timestamp::SECOND);
        let id = Some(self.host.world.now.get().to_string());
        self.turn(&[Message { id: id.clone(), ..user(said) }, Message { id, ..assistant(answer) }]);
        self.maintain();
    }

    pub fn say(&mut self, said: &str) {
        self.chat(said, "PromptLog.");
    }

    pub fn chat_calls(&self) -> usize {
        self.host.chats.borrow().len()
    }
}
