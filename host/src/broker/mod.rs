//! Lends the models and the archive without ever making the instance wait for one.
//!
//! An import that has no answer yet notes the request in the call's [`Exchange`], and says `pending`. The caller then
//! gets the answers from the [`Broker`], outside the instance's lock, and repeats the call. Calls that make the same
//! request at the same time share one answer, which is known as request coalescing, or single-flight.

mod exchange;
mod fifo_cache;
mod request;

pub use exchange::Exchange;

use crate::bindings::faults::Fault;
use crate::bindings::models::Purpose;
use crate::capabilities::{Archive, ModelRole, Models, NoModels, is_object_name};
use fifo_cache::FifoCache;
use parking_lot::{Condvar, Mutex};
use request::{ArchiveRequest, Key, ModelRequest, Request, Response, key};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const CACHED_VECTORS: usize = 128;
const CACHED_SCORES: usize = 4096;
/// A search can do without its vector, so even in the background it does not wait long for one.
const QUERY_EMBEDDING_TIMEOUT: Duration = Duration::from_secs(4);
/// A client gives up at its deadline. Waiting this much longer lets its own account of why arrive first.
const GRACE: Duration = Duration::from_millis(30);

type Answer = Result<Response, Fault>;

/// Asks one set of models and one archive, once per request however many calls want the answer.
pub struct Broker {
    models: Box<dyn Models>,
    archive: Option<Box<dyn Archive>>,
    in_flight: Mutex<HashMap<Key, Arc<InFlightRequest>>>,
    query_vectors: Mutex<FifoCache<Vec<Vec<f32>>, CACHED_VECTORS>>,
    scores: Mutex<FifoCache<f32, CACHED_SCORES>>,
}

/// A request that a model or the archive is working on.
pub struct InFlightRequest {
    key: Key,
    deadline: Instant,
    answer: Mutex<Option<Answer>>,
    answered: Condvar,
}

impl InFlightRequest {
    /// Waits no later than `until`, and says whether there is nothing more to wait for.
    pub fn wait(&self, until: Instant) -> bool {
        let mut answer = self.answer.lock();
        self.answered.wait_while_until(&mut answer, |answer| answer.is_none(), until.min(self.deadline));
        answer.is_some() || Instant::now() >= self.deadline
    }
}

impl Default for Broker {
    fn default() -> Self {
        Self::new(Box::new(NoModels), None)
    }
}

impl Broker {
    pub fn new(models: Box<dyn Models>, archive: Option<Box<dyn Archive>>) -> Self {
        Self { models, archive, in_flight: Mutex::default(), query_vectors: Mutex::default(), scores: Mutex::default() }
    }

    fn archive(&self) -> Result<&dyn Archive, Fault> {
        const ABSENT: &str = "no archive is configured; set archive.folder or archive.s3 to where it is";
        self.archive.as_deref().ok_or_else(|| Fault::Unavailable(ABSENT.into()))
    }

    /// Starts a request on a thread of its own, or joins the same one if it is under way.
    fn start(self: &Arc<Self>, request: Request, call_deadline: Option<Instant>) -> Arc<InFlightRequest> {
        let key = key(&request);
        let deadline = self.deadline(&request, call_deadline);
        let mut in_flight = self.in_flight.lock();
        if let Some(same) = in_flight.get(&key).filter(|same| same.deadline > Instant::now()) {
            return Arc::clone(same);
        }
        let started = Arc::new(InFlightRequest {
            key,
            deadline: deadline + GRACE,
            answer: Mutex::new(None),
            answered: Condvar::new(),
        });
        in_flight.insert(key, Arc::clone(&started));
        let broker = Arc::clone(self);
        let own = Arc::clone(&started);
        std::thread::spawn(move || {
            *own.answer.lock() = Some(broker.ask(&request, deadline));
            broker.in_flight.lock().retain(|_, other| !Arc::ptr_eq(other, &own));
            own.answered.notify_all();
        });
        started
    }

    fn deadline(&self, request: &Request, call_deadline: Option<Instant>) -> Instant {
        let timeout = match request {
            Request::Model(ModelRequest::Embed(..)) => self.models.timeout(ModelRole::Embedder),
            Request::Model(ModelRequest::Rerank(..)) => self.models.timeout(ModelRole::Reranker),
            Request::Model(ModelRequest::Chat(_)) => self.models.timeout(ModelRole::Chat),
            Request::Archive(_) => self.archive().map_or(Duration::ZERO, Archive::timeout),
        };
        let now = Instant::now();
        let is_search = matches!(request, Request::Model(ModelRequest::Embed(_, Purpose::Query)));
        let wanted = call_deadline.or(is_search.then(|| now + QUERY_EMBEDDING_TIMEOUT));
        wanted.map_or(now + timeout, |wanted| wanted.min(now + timeout))
    }

    fn ask(&self, request: &Request, deadline: Instant) -> Answer {
        match request {
            Request::Model(ModelRequest::Embed(texts, purpose)) => {
                let vectors = self.models.embed(texts, *purpose, deadline)?;
                if *purpose == Purpose::Query {
                    self.query_vectors.lock().insert(key(request), vectors.clone());
                }
                Ok(Response::Vectors(vectors))
            }
            Request::Model(ModelRequest::Rerank(query, texts)) => {
                self.rerank(query, texts, deadline).map(Response::Scores)
            }
            Request::Model(ModelRequest::Chat(request)) => self.models.chat(request, deadline).map(Response::Chat),
            Request::Archive(request) => ask_archive(self.archive()?, request, deadline),
        }
    }

    /// Asks the reranker only about the texts whose scores are not in the cache.
    fn rerank(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, Fault> {
        let cached = self.cached_scores(query, texts);
        let unscored = texts.iter().zip(&cached).filter(|(_, score)| score.is_none());
        let unscored: Vec<String> = unscored.map(|(text, _)| text.clone()).collect();
        let new_scores = self.models.rerank(query, &unscored, deadline)?;
        for (text, score) in unscored.iter().zip(&new_scores) {
            self.scores.lock().insert(key(&(query, text)), *score);
        }
        let mut new_scores = new_scores.into_iter();
        Ok(cached.into_iter().filter_map(|score| score.or_else(|| new_scores.next())).collect())
    }

    fn cached_scores(&self, query: &str, texts: &[String]) -> Vec<Option<f32>> {
        let scores = self.scores.lock();
        texts.iter().map(|text| scores.get(key(&(query, text)))).collect()
    }

    fn cached(&self, request: &Request) -> Option<Response> {
        match request {
            Request::Model(ModelRequest::Embed(..)) => {
                self.query_vectors.lock().get(key(request)).map(Response::Vectors)
            }
            Request::Model(ModelRequest::Rerank(query, texts)) => {
                self.cached_scores(query, texts).into_iter().collect::<Option<_>>().map(Response::Scores)
            }
            Request::Model(ModelRequest::Chat(_)) | Request::Archive(_) => None,
        }
    }
}

fn ask_archive(archive: &dyn Archive, request: &ArchiveRequest, deadline: Instant) -> Answer {
    Ok(match request {
        ArchiveRequest::Fetch(name) => Response::Object(archive.fetch(name, deadline)?),
        ArchiveRequest::Put(name, content) => {
            archive.put(name, content, deadline)?;
            Response::Object(archive.fetch(name, deadline)?)
        }
        ArchiveRequest::Discard(name) => {
            archive.discard(name, deadline)?;
            Response::Object(None)
        }
        ArchiveRequest::Names(folder) => {
            let mut names = archive.names(folder, deadline)?;
            names.retain(|name| is_object_name(name));
            Response::Names(names)
        }
    })
}
