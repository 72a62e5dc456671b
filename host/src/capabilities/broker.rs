//! Lends the models and the archive without ever making the instance wait for one.
//!
//! An import that has no answer yet notes the question and says `pending`. The caller then gets the answers from
//! the [`Broker`], outside the instance's lock, and repeats the call.

use super::Fault;
use super::archive::{self, Archive};
use mymem_models::{ChatReply, ChatRequest, Configured, ModelError, Models, Purpose};
use parking_lot::{Condvar, Mutex, RwLock};
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

const CACHED_VECTORS: usize = 128;
/// Each takes a thread.
const MOST_ASKED: usize = 64;
const CACHED_SCORES: usize = 4096;
/// A search can do without its vector, so even in the background it does not wait long for one.
const SEARCH_PATIENCE: Duration = Duration::from_secs(4);

#[derive(Debug, Clone, Hash)]
pub(super) enum Question {
    Embed(Vec<String>, Purpose),
    Rerank(String, Vec<String>),
    Chat(ChatRequest),
    Archive(archive::Request),
}

#[derive(Debug, Clone)]
pub(super) enum Reply {
    Vectors(Vec<Vec<f32>>),
    Scores(Vec<f32>),
    Chat(ChatReply),
    Archive(archive::Reply),
}

type Answer = Result<Reply, ModelError>;
/// Caches hold this in place of a user's text.
type Key = u128;

fn key(question: &impl Hash) -> Key {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    question.hash(&mut hasher);
    hasher.digest128()
}

/// The model that an agent's runtime lends when the config names none. It outlives a change of config.
pub type LentChat = Arc<RwLock<Option<Configured<dyn mymem_models::Chat>>>>;

/// Asks the models and the archive of one configuration, once per question however many calls want the answer.
#[derive(Default)]
pub struct Broker {
    pub(super) models: Models,
    pub(super) archive: Option<Archive>,
    lent_chat: LentChat,
    flights: Mutex<HashMap<Key, Arc<Flight>>>,
    query_vectors: Mutex<Cache<Vec<Vec<f32>>, CACHED_VECTORS>>,
    scores: Mutex<Cache<f32, CACHED_SCORES>>,
}

/// A question that a model is working on.
pub struct Flight {
    key: Key,
    deadline: Instant,
    answer: Mutex<Option<Answer>>,
    landed: Condvar,
}

impl Flight {
    /// Waits no later than `until`, and says whether there is nothing more to wait for.
    pub fn wait(&self, until: Instant) -> bool {
        let mut answer = self.answer.lock();
        self.landed.wait_while_until(&mut answer, |answer| answer.is_none(), until.min(self.deadline));
        answer.is_some() || Instant::now() >= self.deadline
    }
}

impl Broker {
    pub fn new(models: Models, archive: Option<Archive>, lent_chat: LentChat) -> Self {
        Self { models, archive, lent_chat, ..Self::default() }
    }

    pub(super) fn with_chat<T>(&self, work: impl FnOnce(Option<&Configured<dyn mymem_models::Chat>>) -> T) -> T {
        work(self.models.chat.as_ref().or(self.lent_chat.read().as_ref()))
    }

    fn timeout(&self, question: &Question) -> Duration {
        let timeout = match question {
            Question::Embed(..) => self.models.embedder.as_ref().map(|model| model.timeout),
            Question::Rerank(..) => self.models.reranker.as_ref().map(|model| model.timeout),
            Question::Chat(_) => self.with_chat(|model| model.map(|model| model.timeout)),
            Question::Archive(_) => self.archive.as_ref().map(|archive| archive.timeout),
        };
        timeout.unwrap_or(Duration::from_secs(1))
    }

    fn launch(self: &Arc<Self>, question: Question, deadline: Option<Instant>) -> Arc<Flight> {
        // A client gives up at its deadline. The grace lets its own account of why arrive first.
        const GRACE: Duration = Duration::from_millis(30);
        let (key, timeout) = (key(&question), Instant::now() + self.timeout(&question));
        let is_search = matches!(question, Question::Embed(_, Purpose::Query));
        let deadline = deadline.or(is_search.then(|| Instant::now() + SEARCH_PATIENCE));
        let deadline = deadline.map_or(timeout, |deadline| deadline.min(timeout));
        let mut flights = self.flights.lock();
        if let Some(flight) = flights.get(&key).filter(|flight| flight.deadline > Instant::now()) {
            return Arc::clone(flight);
        }
        let flight =
            Arc::new(Flight { key, deadline: deadline + GRACE, answer: Mutex::new(None), landed: Condvar::new() });
        flights.insert(key, Arc::clone(&flight));
        let (broker, own) = (Arc::clone(self), Arc::clone(&flight));
        std::thread::spawn(move || {
            *own.answer.lock() = Some(broker.ask(&question, deadline));
            broker.flights.lock().retain(|_, flight| !Arc::ptr_eq(flight, &own));
            own.landed.notify_all();
        });
        flight
    }

    fn ask(&self, question: &Question, deadline: Instant) -> Answer {
        match question {
            Question::Embed(texts, purpose) => {
                let vectors = client(self.models.embedder.as_ref())?.embed(texts, *purpose, deadline)?;
                let vectors: Vec<_> = vectors.into_iter().map(Option::unwrap_or_default).collect();
                if *purpose == Purpose::Query {
                    self.query_vectors.lock().insert(key(question), vectors.clone());
                }
                Ok(Reply::Vectors(vectors))
            }
            Question::Rerank(query, texts) => {
                let known: Vec<_> = texts.iter().map(|text| self.scores.lock().get(key(&(query, text)))).collect();
                let new: Vec<_> = texts
                    .iter()
                    .zip(&known)
                    .filter(|(_, known)| known.is_none())
                    .map(|(text, _)| text.clone())
                    .collect();
                let scores = client(self.models.reranker.as_ref())?.rerank(query, &new, deadline)?;
                new.iter()
                    .zip(&scores)
                    .for_each(|(text, score)| self.scores.lock().insert(key(&(query, text)), *score));
                let mut scores = scores.into_iter();
                Ok(Reply::Scores(known.into_iter().filter_map(|known| known.or_else(|| scores.next())).collect()))
            }
            Question::Chat(request) => self.with_chat(client)?.chat(request, deadline).map(Reply::Chat),
            Question::Archive(request) => {
                let archive = self.archive.as_ref().ok_or_else(|| archive::ABSENT.to_owned());
                archive.and_then(|it| it.serve(request, deadline)).map(Reply::Archive).map_err(ModelError::Unavailable)
            }
        }
    }

    fn cached(&self, question: &Question) -> Option<Reply> {
        match question {
            Question::Embed(..) => self.query_vectors.lock().get(key(question)).map(Reply::Vectors),
            Question::Rerank(query, texts) => {
                let scores = self.scores.lock();
                texts.iter().map(|text| scores.get(key(&(query, text)))).collect::<Option<_>>().map(Reply::Scores)
            }
            Question::Chat(_) | Question::Archive(_) => None,
        }
    }
}

fn client<T: ?Sized>(model: Option<&Configured<T>>) -> Result<Arc<T>, ModelError> {
    model
        .map_or(Err("no such model is configured".into()), |model| model.client.clone())
        .map_err(ModelError::Unavailable)
}

/// One call's questions and answers.
#[derive(Default)]
pub struct Exchange {
    pub(super) broker: Arc<Broker>,
    /// None for one that came too late.
    answers: HashMap<Key, Option<Answer>>,
    asked: Vec<Question>,
    /// Sent off, and not collected yet.
    flying: Vec<Arc<Flight>>,
    /// Time or rounds have run out, so a question with no answer fails at once.
    is_closed: bool,
}

impl Exchange {
    pub fn new(broker: Arc<Broker>) -> Self {
        Self { broker, ..Self::default() }
    }

    /// Sends off what the component has asked. With no deadline, each model's own timeout holds.
    pub fn launch(&mut self, deadline: Option<Instant>) {
        self.flying.extend(self.asked.drain(..).map(|question| self.broker.launch(question, deadline)));
    }

    pub fn flights(&self) -> &[Arc<Flight>] {
        &self.flying
    }

    /// Takes in the answers that have come, and counts the rest as late.
    pub fn collect(&mut self) {
        self.answers.extend(self.flying.drain(..).map(|flight| (flight.key, flight.answer.lock().clone())));
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub(super) fn answer(&mut self, question: Question) -> Result<Reply, Fault> {
        let key = key(&question);
        let known = self.answers.get(&key).map(|answer| answer.clone().unwrap_or_else(|| Err(late(&question))));
        let known = known.or_else(|| self.broker.cached(&question).map(Ok));
        match known.or_else(|| self.is_closed.then(|| Err(late(&question)))) {
            Some(Ok(reply)) => Ok(reply),
            Some(Err(ModelError::Unavailable(cause))) => Err(Fault::Unavailable(cause)),
            Some(Err(ModelError::Rejected(cause))) => Err(Fault::Rejected(cause)),
            None if self.flying.iter().any(|flight| flight.key == key) => Err(Fault::Pending),
            None if self.asked.len() + self.flying.len() >= MOST_ASKED => {
                Err(Fault::Rejected("too many requests at once".into()))
            }
            None => {
                self.asked.push(question);
                Err(Fault::Pending)
            }
        }
    }
}

fn late(question: &Question) -> ModelError {
    let asked = if matches!(question, Question::Archive(_)) { "archive" } else { "model" };
    ModelError::Unavailable(format!("the {asked} did not answer in time"))
}

pub(super) fn mismatch() -> Fault {
    Fault::Unavailable("the answer was to another kind of question".into())
}

/// Keeps the latest `MOST` values.
#[derive(Default)]
struct Cache<T, const MOST: usize> {
    values: HashMap<Key, T>,
    order: VecDeque<Key>,
}

impl<T: Clone, const MOST: usize> Cache<T, MOST> {
    fn get(&self, key: Key) -> Option<T> {
        self.values.get(&key).cloned()
    }

    fn insert(&mut self, key: Key, value: T) {
        if self.values.insert(key, value).is_none() {
            self.order.push_back(key);
        }
        if self.order.len() > MOST
            && let Some(oldest) = self.order.pop_front()
        {
            self.values.remove(&oldest);
        }
    }
}
