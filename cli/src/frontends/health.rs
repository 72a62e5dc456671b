//! Whether a server can reach its store. A thread asks on a connection of its own, so a probe never waits.

use crate::failure::Failure;
use crate::service::Service;
use mymem_host::RecordStore;
use mymem_storage::{EncryptingStore, Location};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::oneshot;

const INTERVAL: Duration = Duration::from_secs(1);
/// A store that has not answered for this long is down, though its call has not timed out yet.
const STALE: Duration = Duration::from_secs(4);

/// When the store last answered, unless it has failed since.
#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<Option<Instant>>>);

impl Health {
    /// Waits for a database that is not up yet. The receiver gets any other failure at the start, such as a
    /// wrong password.
    pub fn watch(service: &Arc<Service>) -> (Self, oneshot::Receiver<Failure>) {
        let health = Self::default();
        let (sender, receiver) = oneshot::channel();
        let own = health.clone();
        let service = Arc::clone(service);
        std::thread::spawn(move || sender.send(own.probe(&service)));
        (health, receiver)
    }

    pub fn is_good(&self) -> bool {
        self.0.lock().is_some_and(|answered| answered.elapsed() < STALE)
    }

    fn probe(&self, service: &Service) -> Failure {
        let mut open = None::<(Location, EncryptingStore)>;
        let mut has_started = false;
        let mut trouble = None;
        loop {
            let location = match service.settings() {
                Ok(settings) => settings.location.clone(),
                Err(failure) => return failure,
            };
            open.take_if(|(known, _)| *known != location);
            let (location, store) = open.get_or_insert_with(|| (location.clone(), location.open()));
            let outcome = store.changes(None, 0).map_err(Failure::from);
            *self.0.lock() = outcome.is_ok().then(Instant::now);
            match outcome {
                Ok(_) => {
                    has_started = true;
                    if trouble.take().is_some() {
                        crate::warn(format!("{location} answers"));
                        service.wake();
                    }
                }
                Err(failure) if !has_started && !store.is_unreachable() => return failure,
                Err(failure) if trouble.as_ref() == Some(&failure.message) => {}
                Err(failure) => crate::warn(format!("waiting for the store: {}", trouble.insert(failure.message))),
            }
            std::thread::sleep(INTERVAL);
        }
    }
}
