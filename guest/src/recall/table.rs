//! One value for each memory of a corpus, for sums over postings.

use crate::index::{Corpus, Doc};
use std::ops::{Index, IndexMut};

pub struct Table<T>(Vec<Vec<T>>);

impl<T: Clone + Default> Table<T> {
    pub fn new(corpus: &Corpus) -> Self {
        Self(corpus.partitions.iter().map(|partition| vec![T::default(); partition.rows().len()]).collect())
    }
}

impl<T> Index<Doc> for Table<T> {
    type Output = T;

    fn index(&self, doc: Doc) -> &T {
        &self.0[doc.partition as usize][doc.slot as usize]
    }
}

impl<T> IndexMut<Doc> for Table<T> {
    fn index_mut(&mut self, doc: Doc) -> &mut T {
        &mut self.0[doc.partition as usize][doc.slot as usize]
    }
}
