//! Gives each distinct key a number. Only the distinct ones stay in memory.

use super::texts::Texts;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::input::{Input, Source};
use crate::temp::TempBuffer;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

const MOST_GROUPS: usize = 1 << 24;

/// The number of each key that was pushed.
pub struct Ids {
    ids: TempBuffer,
    count: u64,
    hasher: RandomState,
}

impl Ids {
    fn new() -> Self {
        Self { ids: TempBuffer::new(), count: 0, hasher: RandomState::default() }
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

/// With millions of keys, a look into one table would wait for memory each time. So keys wait in queues, one for each of
/// many small tables, and each table is used for all of its queue while it stays in the cache.
pub struct NumberInterner {
    shards: Vec<Shard>,
    /// The shard of each key that waits.
    waiting: Vec<u8>,
    /// A short cut for the usual keys, which are small: the number of each from `zero` on, plus one.
    small: Vec<u32>,
    zero: u64,
    count: u32,
    ids: Ids,
}

const SHARDS: usize = 64;
const SMALL_KEYS: usize = 1 << 22;
const MOST_WAITING: usize = 1 << 21;

#[derive(Clone, Default)]
struct Shard {
    /// As bytes, a key and its number take 12 and not 16.
    table: HashTable<([u8; 8], u32)>,
    /// Keys, and then their numbers.
    queue: Vec<u64>,
}

impl NumberInterner {
    /// `zero` is the key that stands for 0.
    pub fn new(zero: u64) -> Self {
        let (shards, small) = (vec![Shard::default(); SHARDS], vec![0; SMALL_KEYS]);
        Self { shards, waiting: Vec::new(), small, zero, count: 0, ids: Ids::new() }
    }

    pub fn push(&mut self, keys: &[u64]) -> Result<()> {
        let known = |key: &u64| self.small.get(usize::try_from(key.wrapping_sub(self.zero)).ok()?)?.checked_sub(1);
        if self.waiting.is_empty()
            && let Some(ids) = keys.iter().map(known).collect::<Option<Vec<u32>>>()
        {
            return self.ids.push(&ids, self.count as usize);
        }
        self.waiting.extend(keys.iter().map(|&key| {
            // The tables use the highest and the lowest bits of a hash.
            let shard = (self.ids.hasher.hash_one(key) >> 40) as usize % SHARDS;
            self.shards[shard].queue.push(key);
            shard as u8
        }));
        if self.waiting.len() >= MOST_WAITING { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let hash = |key: [u8; 8]| self.ids.hasher.hash_one(u64::from_ne_bytes(key));
        for Shard { table, queue } in &mut self.shards {
            for item in queue {
                let (key, place) = (item.to_ne_bytes(), item.wrapping_sub(self.zero));
                if let Some(&(_, id)) = table.find(hash(key), |entry| entry.0 == key) {
                    *item = id.into();
                    continue;
                }
                table.insert_unique(hash(key), (key, self.count), |entry| hash(entry.0));
                (*item, self.count) = (self.count.into(), self.count + 1);
                if place < SMALL_KEYS as u64 {
                    self.small[place as usize] = self.count;
                }
            }
        }
        let mut queues: Vec<_> = self.shards.iter().map(|shard| shard.queue.iter()).collect();
        let next = |shard: u8| *queues[usize::from(shard)].next().expect("each key was queued") as u32;
        let ids: Vec<u32> = self.waiting.drain(..).map(next).collect();
        self.shards.iter_mut().for_each(|shard| shard.queue.clear());
        self.ids.push(&ids, self.count as usize)
    }

    /// The distinct keys, and each key's place among them.
    pub fn finish(mut self) -> Result<(Vec<u64>, Input)> {
        self.flush()?;
        let mut seen = vec![0; self.count as usize];
        let entries = self.shards.into_iter().flat_map(|shard| shard.table);
        entries.for_each(|(key, id)| seen[id as usize] = u64::from_ne_bytes(key));
        Ok((seen, self.ids.finish()?))
    }
}
