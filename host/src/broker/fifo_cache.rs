//! A cache that evicts first in, first out.

use super::request::Key;
use std::collections::{HashMap, VecDeque};

/// Keeps the latest `CAPACITY` values.
#[derive(Default)]
pub struct FifoCache<T, const CAPACITY: usize> {
    values: HashMap<Key, T>,
    order: VecDeque<Key>,
}

impl<T: Clone, const CAPACITY: usize> FifoCache<T, CAPACITY> {
    pub fn get(&self, key: Key) -> Option<T> {
        self.values.get(&key).cloned()
    }

    pub fn insert(&mut self, key: Key, value: T) {
        if self.values.insert(key, value).is_none() {
            self.order.push_back(key);
        }
        if self.order.len() > CAPACITY
            && let Some(oldest) = self.order.pop_front()
        {
            self.values.remove(&oldest);
        }
    }
}
