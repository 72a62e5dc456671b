//! The engine's behaviour, through its exports, on the in-memory host.

mod capture;
mod command;
mod govern;
mod history;
mod isolation;
mod jobs;
mod learn;
mod reflect;
mod schema;
mod views;
mod year;

use crate::api::Message;
use crate::testing::{Rig, assistant, user};

impl Rig {
    /// One whole turn, with its background work. Each is a delivery of its own.
    fn chat(&mut self, said: &str, answer: &str) {
        self.pass(crate::model::Moment::SECOND);
        let id = Some(self.host.world.now.get().to_string());
        self.turn(&[Message { id: id.clone(), ..user(said) }, Message { id, ..assistant(answer) }]);
        self.maintain();
    }

    fn say(&mut self, said: &str) {
        self.chat(said, "Noted.");
    }

    fn chat_calls(&self) -> usize {
        self.host.chats.borrow().len()
    }
}
