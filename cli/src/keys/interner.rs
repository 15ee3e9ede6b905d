//! Numbers keys in the order of their first appearance. Only the distinct ones stay in memory.

use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::input::{Input, Source};
use crate::waiting::Waiting;
use indexmap::IndexSet;
use std::borrow::Borrow;
use std::hash::{Hash, RandomState};

const MOST_GROUPS: usize = 1 << 24;

pub struct Interner<K> {
    seen: IndexSet<K, RandomState>,
    ids: Waiting,
    count: u64,
}

impl<K: Hash + Eq> Interner<K> {
    pub fn new() -> Self {
        Self { seen: IndexSet::default(), ids: Waiting::new(), count: 0 }
    }

    pub fn push<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized>(&mut self, key: &Q) -> Result<()>
    where
        K: Borrow<Q>,
    {
        let id = self.seen.get_index_of(key).unwrap_or_else(|| self.seen.insert_full(key.to_owned()).0);
        if id == MOST_GROUPS {
            refuse!("there are over {MOST_GROUPS} distinct keys; sort the input by key, and give the keys to --keys");
        }
        self.count += 1;
        self.ids.write(&(id as u32).to_le_bytes())
    }

    /// The distinct keys, and each key's place among them.
    pub fn finish(self) -> Result<(Vec<K>, Input)> {
        let ids = Source::Rereadable(Box::new(self.ids.into_reader()?));
        Ok((self.seen.into_iter().collect(), Input::new(ids, Dtype::U32, Some(vec![self.count]))))
    }
}
