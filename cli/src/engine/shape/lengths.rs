//! The lengths of lines, read as they are needed from a file of offsets or of keys.

use crate::dtype::{Dtype, Value};
use crate::failure::{Result, refuse};
use crate::input::{Chunk, Input};
use crate::output::{self, Sink};
use std::path::Path;

/// An input that is read one value at a time.
struct SideInput {
    input: Input,
    chunk: Chunk,
    at: usize,
}

impl SideInput {
    fn new(input: Input) -> Self {
        Self { input, chunk: Chunk::default(), at: 0 }
    }

    /// The next value and its bytes, without moving past it.
    fn peek(&mut self) -> Result<Option<(Value, &[u8])>> {
        if self.at == self.chunk.bytes().len() {
            self.input.read(&mut self.chunk, 1 << 16)?;
            self.at = 0;
        }
        let dtype = self.input.dtype;
        let bytes = self.chunk.bytes()[self.at..].chunks_exact(dtype.size()).next();
        Ok(bytes.and_then(|bytes| Some((dtype.values(bytes).next()?, bytes))))
    }

    fn advance(&mut self) {
        self.at += self.input.dtype.size();
    }
}

pub struct Offsets {
    side: SideInput,
    first: u64,
    last: u64,
    count: u64,
}

impl Offsets {
    pub fn new(input: Input) -> Result<Self> {
        let (name, dtype, side) = (input.name.clone(), input.dtype, SideInput::new(input));
        if dtype.is_float() || dtype == Dtype::Bool {
            refuse!("{name}: offsets are whole numbers, but these are {dtype}; save them as integers");
        }
        let mut offsets = Self { side, first: 0, last: 0, count: 0 };
        let Some(first) = offsets.next_len()? else { refuse!("{name}: there are no offsets; m segments need m+1") };
        Ok(Self { first, ..offsets })
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// The last one so far.
    pub fn last(&self) -> u64 {
        self.last
    }

    /// How many segments there are in all if that is known ahead, or else so far.
    pub fn segments(&self) -> u64 {
        self.side.input.count().unwrap_or(self.count) - 1
    }

    /// All of them, where they must cover `count` values.
    pub fn covering(mut self, count: u32) -> Result<Vec<u32>> {
        let mut all = vec![0];
        while self.next_len()?.is_some() && self.last <= count.into() {
            output::check_size(&[all.len() as u64], count.into())?;
            all.push(self.last as u32);
        }
        if (self.first, self.last) != (0, count.into()) {
            let (name, first, last) = (&self.side.input.name, self.first, self.last);
            refuse!("{name}: the offsets begin at {first} and reach {last}; for a sort, run them from 0 to {count}");
        }
        Ok(all)
    }

    pub fn next_len(&mut self) -> Result<Option<u64>> {
        let Some((Value::Whole(offset), _)) = self.side.peek()? else { return Ok(None) };
        let (last, index) = (self.last, self.count);
        if offset < last.into() {
            let name = &self.side.input.name;
            refuse!("{name}: the offset at index {index} is {offset}, below {last}; offsets ascend from 0 or more");
        }
        self.side.advance();
        (self.last, self.count) = (offset as u64, index + 1);
        Ok(Some(self.last - last))
    }
}

/// Keys are equal as numbers are: 0 and −0 share a run, and each NaN is a run of its own.
pub struct KeyRuns {
    side: SideInput,
    keys_out: Option<Sink>,
}

impl KeyRuns {
    pub fn new(keys: Input, values: &Input, keys_out: Option<&Path>) -> Result<Self> {
        let side = SideInput::new(keys);
        match (side.input.count(), values.cells()) {
            (Some(keys), Some(count)) if keys != count => {
                refuse!("{} has {keys} keys for {count} values; give one key for each value", side.input.name)
            }
            _ => Ok(Self { keys_out: keys_out.map(|path| Sink::side_file(path, side.input.dtype)).transpose()?, side }),
        }
    }

    pub fn next_len(&mut self) -> Result<Option<u64>> {
        let Some((key, bytes)) = self.side.peek()? else { return Ok(None) };
        if let Some(keys_out) = &mut self.keys_out {
            keys_out.write(bytes)?;
        }
        let mut len = 0;
        loop {
            self.side.advance();
            len += 1;
            if self.side.peek()?.is_none_or(|(next, _)| next != key) {
                return Ok(Some(len));
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some(keys_out) = self.keys_out else { return Ok(()) };
        let shape = [keys_out.count];
        keys_out.finish(&shape, serde_json::Map::new())
    }
}
