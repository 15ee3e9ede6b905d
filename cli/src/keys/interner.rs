//! Numbers keys in the order of their first appearance. Only the distinct ones stay in memory.

use super::texts::Texts;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::input::{Input, Source};
use crate::waiting::Waiting;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

const MOST_GROUPS: usize = 1 << 24;

/// The number of each key that was pushed.
pub struct Ids {
    ids: Waiting,
    count: u64,
    hasher: RandomState,
}

impl Ids {
    fn new() -> Self {
        Self { ids: Waiting::new(), count: 0, hasher: RandomState::default() }
    }

    fn push(&mut self, ids: &[u32], distinct: usize) -> Result<()> {
        if distinct > MOST_GROUPS {
            refuse!("there are over {MOST_GROUPS} distinct keys; sort the input by key, and give the keys to --keys");
        }
        self.count += ids.len() as u64;
        self.ids.write(bytemuck::cast_slice(ids))
    }

    fn finish(self) -> Result<Input> {
        Ok(Input::new(Source::Rereadable(Box::new(self.ids.into_reader()?)), Dtype::U32, Some(vec![self.count])))
    }
}

pub struct TextInterner {
    seen: Texts,
    table: HashTable<u32>,
    ids: Ids,
}

impl TextInterner {
    pub fn new() -> Self {
        Self { seen: Texts::default(), table: HashTable::new(), ids: Ids::new() }
    }

    pub fn push(&mut self, key: &[u8]) -> Result<()> {
        let Self { seen, table, ids } = self;
        let hash = |key: &[u8]| ids.hasher.hash_one(key);
        let id =
            *table.entry(hash(key), |&id| seen.get(id) == key, |&id| hash(seen.get(id))).or_insert(seen.count()).get();
        if id == seen.count() {
            seen.push(key);
        }
        ids.push(&[id], table.len())
    }

    /// The distinct keys, and each key's place among them.
    pub fn finish(self) -> Result<(Texts, Input)> {
        Ok((self.seen, self.ids.finish()?))
    }
}

/// As bytes, a key and its number take 12 and not 16.
type Entry = ([u8; 8], u32);

pub struct NumberInterner {
    table: HashTable<Entry>,
    ids: Ids,
}

impl NumberInterner {
    pub fn new() -> Self {
        Self { table: HashTable::new(), ids: Ids::new() }
    }

    pub fn push(&mut self, keys: &[u64]) -> Result<()> {
        let Self { table, ids } = self;
        let hash = |key: [u8; 8]| ids.hasher.hash_one(u64::from_ne_bytes(key));
        let id_of = |key: [u8; 8]| match table.find(hash(key), |entry| entry.0 == key) {
            Some(entry) => entry.1,
            None => table.insert_unique(hash(key), (key, table.len() as u32), |entry| hash(entry.0)).get().1,
        };
        let own: Vec<u32> = keys.iter().map(|key| key.to_ne_bytes()).map(id_of).collect();
        ids.push(&own, table.len())
    }

    /// The distinct keys, and each key's place among them.
    pub fn finish(self) -> Result<(Vec<u64>, Input)> {
        let mut seen = vec![0; self.table.len()];
        self.table.into_iter().for_each(|(key, id)| seen[id as usize] = u64::from_ne_bytes(key));
        Ok((seen, self.ids.finish()?))
    }
}
