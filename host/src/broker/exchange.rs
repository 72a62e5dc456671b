//! The `models` and `archive` imports, as one call and its repeats see them.

use super::request::{ArchiveRequest, Key, ModelRequest, Request, Response, key};
use super::{Answer, Broker, InFlightRequest};
use crate::bindings::faults::Fault;
use crate::bindings::models::{ChatReply, ChatRequest, ModelSet, Purpose};
use crate::bindings::{archive, models};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

/// Each takes a thread.
const MAX_OPEN_REQUESTS: usize = 64;

/// One call's requests and their answers.
#[derive(Default)]
pub struct Exchange {
    broker: Arc<Broker>,
    /// None for one that came too late.
    answers: HashMap<Key, Option<Answer>>,
    /// Made by the component, and not sent yet.
    unsent: Vec<Request>,
    /// Sent, and not collected yet.
    in_flight: Vec<Arc<InFlightRequest>>,
    /// Time or rounds have run out, so a request with no answer fails at once.
    is_closed: bool,
}

impl Exchange {
    pub fn new(broker: Arc<Broker>) -> Self {
        Self { broker, answers: HashMap::new(), unsent: Vec::new(), in_flight: Vec::new(), is_closed: false }
    }

    /// Sends what the component has asked for. With no deadline, each model's own timeout holds.
    pub fn send(&mut self, deadline: Option<Instant>) {
        self.in_flight.extend(self.unsent.drain(..).map(|request| self.broker.start(request, deadline)));
    }

    pub fn in_flight(&self) -> &[Arc<InFlightRequest>] {
        &self.in_flight
    }

    /// Takes in the answers that have come, and counts the rest as late.
    pub fn collect(&mut self) {
        self.answers.extend(self.in_flight.drain(..).map(|request| (request.key, request.answer.lock().clone())));
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    fn answer(&mut self, request: Request) -> Answer {
        let key = key(&request);
        if let Some(answer) = self.answers.get(&key) {
            return answer.clone().unwrap_or_else(|| Err(too_late(&request)));
        }
        if let Some(response) = self.broker.cached(&request) {
            return Ok(response);
        }
        if self.is_closed {
            return Err(too_late(&request));
        }
        if self.in_flight.iter().any(|sent| sent.key == key) {
            return Err(Fault::Pending);
        }
        if self.unsent.len() + self.in_flight.len() >= MAX_OPEN_REQUESTS {
            return Err(Fault::Rejected("too many requests at once".into()));
        }
        self.unsent.push(request);
        Err(Fault::Pending)
    }

    fn ask_archive(&mut self, request: ArchiveRequest) -> Answer {
        if !request.is_allowed() {
            return Err(Fault::Rejected("the archive takes no such name or size".into()));
        }
        self.broker.archive()?;
        self.answer(Request::Archive(request))
    }
}

impl models::Host for Exchange {
    fn describe(&mut self) -> ModelSet {
        self.broker.models.describe()
    }

    fn embed(&mut self, texts: Vec<String>, purpose: Purpose) -> Result<Vec<Vec<f32>>, Fault> {
        match self.answer(Request::Model(ModelRequest::Embed(texts, purpose)))? {
            Response::Vectors(vectors) => Ok(vectors),
            _ => Err(mismatch()),
        }
    }

    fn rerank(&mut self, query: String, texts: Vec<String>) -> Result<Vec<f32>, Fault> {
        match self.answer(Request::Model(ModelRequest::Rerank(query, texts)))? {
            Response::Scores(scores) => Ok(scores),
            _ => Err(mismatch()),
        }
    }

    fn chat(&mut self, request: ChatRequest) -> Result<ChatReply, Fault> {
        match self.answer(Request::Model(ModelRequest::Chat(request)))? {
            Response::Chat(reply) => Ok(reply),
            _ => Err(mismatch()),
        }
    }
}

impl archive::Host for Exchange {
    fn locate(&mut self) -> Option<String> {
        self.broker.archive.as_ref().map(|archive| archive.location())
    }

    fn fetch(&mut self, name: String) -> Result<Option<Vec<u8>>, Fault> {
        match self.ask_archive(ArchiveRequest::Fetch(name))? {
            Response::Object(content) => Ok(content),
            _ => Err(mismatch()),
        }
    }

    fn put(&mut self, name: String, content: Vec<u8>) -> Result<Vec<u8>, Fault> {
        match self.ask_archive(ArchiveRequest::Put(name, content))? {
            Response::Object(Some(read_back)) => Ok(read_back),
            Response::Object(None) => {
                Err(Fault::Unavailable("the archive took an object, and then did not have it".into()))
            }
            _ => Err(mismatch()),
        }
    }

    fn discard(&mut self, name: String) -> Result<(), Fault> {
        self.ask_archive(ArchiveRequest::Discard(name)).map(drop)
    }

    fn names(&mut self, folder: String) -> Result<Vec<String>, Fault> {
        match self.ask_archive(ArchiveRequest::Names(folder))? {
            Response::Names(names) => Ok(names),
            _ => Err(mismatch()),
        }
    }
}

fn too_late(request: &Request) -> Fault {
    let asked = if matches!(request, Request::Archive(_)) { "archive" } else { "model" };
    Fault::Unavailable(format!("the {asked} did not answer in time"))
}

fn mismatch() -> Fault {
    Fault::Unavailable("the answer was to another kind of question".into())
}
