//! Moves values into an engine a batch at a time, and shows the progress.

use crate::engine::LineEngine;
use crate::failure::Result;
use crate::input::{Chunk, Input};
use crate::progress::Progress;

/// Receives packed results.
pub type Emit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

pub struct Pump<'a> {
    pub engine: &'a mut dyn LineEngine,
    /// The most values in a batch.
    pub batch: u64,
    pub chunk: Chunk,
    pub progress: Progress,
}

impl<'a> Pump<'a> {
    pub fn new(engine: &'a mut dyn LineEngine, batch: u64, total: Option<u64>) -> Self {
        Self { engine, batch, chunk: Chunk::default(), progress: Progress::new(total) }
    }

    /// The most lines in a batch. A result can be many times the size of a value.
    pub fn most_lines(&self) -> u64 {
        self.batch.div_ceil(self.engine.results_of_line().max(8))
    }

    /// Streams one line of `len` values, or of all that are left. Returns how many there were.
    pub fn line(&mut self, input: &mut Input, len: Option<u64>, emit: Emit) -> Result<u64> {
        if self.engine.rereads() {
            input.keep_for_rereading();
        }
        loop {
            let count = self.pass(input, len, emit)?;
            if let Some(results) = self.engine.end_pass()? {
                return emit(&results).map(|()| count);
            }
            input.step_back(count)?;
            self.progress.repeat(count);
        }
    }

    fn pass(&mut self, input: &mut Input, len: Option<u64>, emit: Emit) -> Result<u64> {
        let mut done = 0;
        loop {
            let wanted = len.map_or(self.batch, |len| self.batch.min(len - done));
            let count = input.read(&mut self.chunk, wanted as usize)? as u64;
            if count == 0 {
                return Ok(done);
            }
            emit(&self.engine.push(self.chunk.bytes())?)?;
            done += count;
            self.progress.advance(count);
        }
    }
}
