//! What every operation is given: the host, the config, and the time and random numbers of this call.
//!
//! It holds nothing that lasts from one call to the next. An operation that needs such state, such as the indexes,
//! takes it as a parameter of its own, so its signature says what it reads and changes.

use crate::Host;
use crate::access::Access;
use crate::api::{Caller, Result};
use crate::config::Config;
use crate::index::{IndexCache, Space};
use crate::model::{Id, Timestamp};
use crate::store::imports::Import;
use crate::store::{Baseline, Transaction};
use crate::text::hash;
use std::cell::RefCell;

/// One attempt at one export. The engine makes a new one each time that it starts over.
pub struct Call<'a> {
    pub host: &'a dyn Host,
    pub config: &'a Config,
    pub now: Timestamp,
    /// Names this instance in leases.
    pub instance: Id,
    /// The id of the change that it makes.
    pub change: Id,
    baseline: Baseline,
    space: Option<Space>,
    random: RefCell<fastrand::Rng>,
    notices: RefCell<Vec<String>>,
}

impl<'a> Call<'a> {
    /// The indexes must have caught up with the store. The same seed gives the same ids, so a call can be replayed.
    pub fn new(
        host: &'a dyn Host,
        config: &'a Config,
        indexes: &IndexCache,
        instance: Id,
        now: Timestamp,
        seed: u64,
    ) -> Self {
        Self {
            host,
            config,
            now,
            instance,
            change: Id(hash(&["change", &seed.to_string(), &now.0.to_string()])),
            baseline: indexes.baseline(),
            space: indexes.space().cloned(),
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
            notices: RefCell::default(),
        }
    }

    /// An empty transaction, which loses if it changes a namespace that has been written since this call began.
    pub fn transaction(&self) -> Transaction {
        Transaction::new(self.baseline.clone(), self.now, self.config.guests.storage_bytes)
    }

    /// The vector space that the store uses.
    pub fn space(&self) -> Option<&Space> {
        self.space.as_ref()
    }

    /// Resolves a caller against the config, and its patterns against the store.
    pub fn access(&self, indexes: &mut IndexCache, caller: &Caller) -> Result<Access> {
        let mut access = Access::new(caller, self.config)?;
        if access.has_patterns() {
            access.add_matching(indexes.namespaces()?);
        }
        Ok(access)
    }

    /// The start of the record of an import. The pages that this instance gets for one session are one change.
    pub fn import(&self, agent: &str, session: Option<&str>) -> Import {
        let id = session.map_or(self.change, |session| Id(hash(&["import", &self.instance.to_string(), session])));
        Import::new(id, self.now, agent)
    }

    pub fn new_id(&self) -> Id {
        Id(self.random.borrow_mut().u64(1..))
    }

    /// A random number from 0 to 1.
    pub fn roll(&self) -> f32 {
        self.random.borrow_mut().f32()
    }

    /// Tells the caller something beside the result.
    pub fn notify(&self, notice: String) {
        self.notices.borrow_mut().push(notice);
    }

    pub fn notify_all(&self, notices: impl IntoIterator<Item = String>) {
        self.notices.borrow_mut().extend(notices);
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }
}
