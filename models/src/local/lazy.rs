//! Loads a model on first use, without holding a caller past its deadline.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::cache::{Cache, split_revision};
use crate::ModelError;

pub struct Lazy<T> {
    name: String,
    load: fn(&str, &Path) -> Result<T, String>,
    shared: Arc<Shared<T>>,
}

/// What callers share with the thread that loads.
struct Shared<T> {
    state: Mutex<State<T>>,
    finished: Condvar,
}

enum State<T> {
    Unloaded,
    Loading,
    Ready(Arc<T>),
    /// The next call tries again: the files may have been downloaded meanwhile.
    Failed(String),
}

impl<T: Send + Sync + 'static> Lazy<T> {
    pub fn new(name: &str, load: fn(&str, &Path) -> Result<T, String>) -> Self {
        let shared = Shared { state: Mutex::new(State::Unloaded), finished: Condvar::new() };
        Self { name: name.to_owned(), load, shared: Arc::new(shared) }
    }

    /// The model. A load that misses the deadline goes on, for the benefit of later calls.
    pub fn get(&self, deadline: Instant) -> Result<Arc<T>, ModelError> {
        let mut state = self.shared.state.lock();
        if matches!(*state, State::Unloaded | State::Failed(_)) {
            *state = State::Loading;
            self.spawn_load();
        }
        self.shared.finished.wait_while_until(&mut state, |state| matches!(state, State::Loading), deadline);
        match &*state {
            State::Ready(model) => Ok(model.clone()),
            State::Failed(cause) => Err(ModelError::Unavailable(cause.clone())),
            State::Unloaded | State::Loading => Err(self.unavailable("still loading")),
        }
    }

    fn spawn_load(&self) {
        let name = self.name.clone();
        let load = self.load;
        let shared = self.shared.clone();
        std::thread::spawn(move || {
            let attempt = || {
                let folder = Cache::from_environment().locate(&name)?;
                load(split_revision(&name).0, &folder).map_err(|cause| format!("{name}: {cause}"))
            };
            let outcome =
                std::panic::catch_unwind(attempt).unwrap_or_else(|_| Err(format!("{name}: its files are damaged")));
            *shared.state.lock() = outcome.map_or_else(State::Failed, |model| State::Ready(Arc::new(model)));
            shared.finished.notify_all();
        });
    }

    pub fn unavailable(&self, cause: &str) -> ModelError {
        ModelError::Unavailable(format!("{}: {cause}", self.name))
    }
}
