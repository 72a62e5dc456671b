//! One endpoint: sends JSON within a deadline, rotating keys and retrying transient faults with exponential backoff.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Uri;

use super::breaker::CircuitBreaker;
use super::failure::{Failure, Kind, Response};
use crate::{http, text};

const MAX_REPLY_BYTES: u64 = 64 << 20;
const PINECONE_API_VERSION: &str = "2026-10";
const MAX_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A call with no more time than this is one that somebody waits for.
const INTERACTIVE_BUDGET: Duration = Duration::from_secs(5);

/// How the key is presented.
#[derive(Clone, Copy)]
pub enum KeyHeader {
    Bearer,
    ApiKey,
    /// As `ApiKey`, beside the version of Pinecone's API that the requests are written for.
    Pinecone,
}

pub struct Service {
    endpoint: Arc<Endpoint>,
    /// Calls with less time than this go through the breaker and never sleep for long.
    interactive_below: Duration,
}

struct Endpoint {
    url: Uri,
    keys: Vec<String>,
    header: KeyHeader,
    agent: OnceLock<Result<Agent, String>>,
    current_key: AtomicUsize,
    breaker: CircuitBreaker,
    throttle: Mutex<Option<Throttle>>,
}

/// The service asked for no requests until some time.
#[derive(Clone)]
struct Throttle {
    until: Instant,
    message: String,
}

impl Service {
    pub fn new(url: Uri, keys: Vec<String>, header: KeyHeader) -> Self {
        let endpoint = Endpoint {
            url,
            keys,
            header,
            agent: OnceLock::new(),
            current_key: AtomicUsize::new(0),
            breaker: CircuitBreaker::default(),
            throttle: Mutex::new(None),
        };
        Self { endpoint: Arc::new(endpoint), interactive_below: Duration::ZERO }
    }

    /// For a service on the recall path, whose background calls are given `timeout`.
    pub fn with_breaker(self, timeout: Duration) -> Self {
        Self { interactive_below: INTERACTIVE_BUDGET.max(timeout / 4), ..self }
    }

    /// The failure for a reply that arrived but cannot be used.
    pub fn unusable(&self, problem: &str) -> Failure {
        self.endpoint.failure(Kind::Refused, problem)
    }

    /// The failure for a reply that is wrong through no fault of the input.
    pub fn faulty(&self, problem: &str) -> Failure {
        self.endpoint.failure(Kind::Permanent, problem)
    }

    pub fn post_json(&self, body: &Value, deadline: Instant) -> Result<Value, Failure> {
        self.parse(&self.post(body, deadline)?)
    }

    pub fn parse(&self, reply: &str) -> Result<Value, Failure> {
        // A page in place of JSON is a wrong URL or a captive portal, and no fault of the input.
        serde_json::from_str(reply).map_err(|_| Failure {
            response: Response::NotJson,
            ..self.endpoint.failure(Kind::Permanent, "the reply is not JSON; check the URL")
        })
    }

    pub fn post(&self, body: &Value, deadline: Instant) -> Result<String, Failure> {
        let body = body.to_string();
        let budget = deadline.saturating_duration_since(Instant::now());
        let is_interactive = budget <= self.interactive_below;
        if is_interactive {
            self.check_breaker(&body, budget)?;
        }
        let can_wait = |wait: Duration| Instant::now() + wait < deadline && (!is_interactive || wait < FIRST_BACKOFF);
        self.wait_out_throttle(can_wait)?;
        self.send_with_retries(&body, deadline, can_wait)
    }

    /// Fails at once while the circuit is open. When a probe is due, this request is sent as one, in the background.
    fn check_breaker(&self, body: &str, budget: Duration) -> Result<(), Failure> {
        let Err(open) = self.endpoint.breaker.admit(Instant::now(), budget) else { return Ok(()) };
        if open.should_probe {
            let endpoint = self.endpoint.clone();
            let body = body.to_owned();
            // Only the outcome matters, and `send` gives that to the breaker.
            thread::spawn(move || endpoint.send(&body, Instant::now() + budget).is_ok());
        }
        Err(Failure::new(Kind::Permanent, format!("{} (skipped until it answers again)", open.cause)))
    }

    /// Honours the `Retry-After` of an earlier call.
    fn wait_out_throttle(&self, can_wait: impl Fn(Duration) -> bool) -> Result<(), Failure> {
        let throttle = self.endpoint.throttle.lock().clone();
        let Some(throttle) = throttle.filter(|throttle| throttle.until > Instant::now()) else { return Ok(()) };
        let wait = throttle.until.saturating_duration_since(Instant::now());
        if !can_wait(wait) {
            return Err(Failure::new(Kind::Throttled(Some(wait)), throttle.message));
        }
        thread::sleep(wait);
        Ok(())
    }

    fn send_with_retries(
        &self,
        body: &str,
        deadline: Instant,
        can_wait: impl Fn(Duration) -> bool,
    ) -> Result<String, Failure> {
        let mut retries = 0;
        loop {
            let failure = match self.endpoint.send_with_any_key(body, deadline) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let wait = match failure.kind {
                Kind::Throttled(Some(wait)) => {
                    let throttle = Throttle { until: Instant::now() + wait, message: failure.message.clone() };
                    *self.endpoint.throttle.lock() = Some(throttle);
                    wait
                }
                Kind::Throttled(None) | Kind::Transient => FIRST_BACKOFF * 4u32.pow(retries),
                Kind::Refused | Kind::Key | Kind::Permanent => return Err(failure),
            };
            if retries == MAX_RETRIES || !can_wait(wait) {
                return Err(failure);
            }
            retries += 1;
            thread::sleep(wait);
        }
    }
}

impl Endpoint {
    fn send_with_any_key(&self, body: &str, deadline: Instant) -> Result<String, Failure> {
        let mut outcome = self.send(body, deadline);
        for _ in 1..self.keys.len() {
            if !matches!(outcome, Err(Failure { kind: Kind::Key | Kind::Throttled(_), .. })) {
                break;
            }
            self.current_key.fetch_add(1, Ordering::Relaxed);
            outcome = self.send(body, deadline);
        }
        outcome
    }

    fn send(&self, body: &str, deadline: Instant) -> Result<String, Failure> {
        let started = Instant::now();
        let outcome = self.exchange(body, deadline);
        match &outcome {
            Err(failure) if failure.kind != Kind::Refused => {
                self.breaker.failed(&failure.message, started, Instant::now())
            }
            _ => self.breaker.answered(),
        }
        outcome
    }

    fn exchange(&self, body: &str, deadline: Instant) -> Result<String, Failure> {
        let agent = self.agent.get_or_init(|| http::agent(&self.url));
        let agent = agent.as_ref().map_err(|cause| self.failure(Kind::Permanent, cause))?;
        let budget = deadline.saturating_duration_since(Instant::now());
        if budget.is_zero() {
            return Err(self.failure(Kind::Permanent, "no time was left to ask"));
        }
        // A redirect would carry the user's text to a server that they did not name.
        let mut request = agent.post(&self.url).config().timeout_global(Some(budget)).max_redirects(0).build();
        if !self.keys.is_empty() {
            let key = &self.keys[self.current_key.load(Ordering::Relaxed) % self.keys.len()];
            request = match self.header {
                KeyHeader::Bearer => request.header("authorization", format!("Bearer {key}")),
                KeyHeader::ApiKey | KeyHeader::Pinecone => request.header("api-key", key),
            };
        }
        if matches!(self.header, KeyHeader::Pinecone) {
            request = request.header("x-pinecone-api-version", PINECONE_API_VERSION);
        }
        let unreachable = |error| self.failure(Kind::Transient, &http::cause(&error, agent));
        let mut response = request.content_type("application/json").send(body).map_err(unreachable)?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(unreachable)?;
        let text = text::decode(&bytes).into_owned();
        if response.status().is_success() {
            return Ok(text);
        }
        let text = self.without_keys(text);
        Err(Failure::from_response(http::host(&self.url), response.status().as_u16(), response.headers(), &text))
    }

    fn failure(&self, kind: Kind, cause: &str) -> Failure {
        Failure::new(kind, format!("{}: {}", http::host(&self.url), self.without_keys(cause.to_owned())))
    }

    /// Services echo a wrong key. A placeholder such as "x" is no secret, and would garble the text.
    fn without_keys(&self, text: String) -> String {
        self.keys.iter().filter(|key| key.len() > 4).fold(text, |text, key| text.replace(key, "[key]"))
    }
}
