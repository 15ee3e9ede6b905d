//! Moves values into an engine a batch at a time, and shows the progress.

use crate::engine::driver::Engine;
use crate::failure::Result;
use crate::input::{Chunk, Input};
use crate::output::Progress;

/// Receives packed results.
pub type Emit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

pub struct Pump<'a> {
    pub engine: &'a mut Engine,
    /// The most values in a batch.
    pub batch: u64,
    pub chunk: Chunk,
    pub progress: Progress,
}

impl<'a> Pump<'a> {
    pub fn new(engine: &'a mut Engine, batch: u64, total: Option<u64>) -> Self {
        Self { engine, batch, chunk: Chunk::default(), progress: Progress::new(total) }
    }

    /// The most lines in a batch. A result can be many times the size of a value.
    pub fn most_lines(&self) -> u64 {
        self.batch.div_ceil(self.engine.task.results_of_line().max(8))
    }

    /// Streams one line of `len` values, or of all that are left. Returns how many there were.
    pub fn line(&mut self, input: &mut Input, len: Option<u64>, emit: Emit) -> Result<u64> {
        if self.engine.task.rereads() {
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
            emit(&self.engine.feed(self.chunk.bytes(), &[])?)?;
            done += count;
            self.progress.advance(count);
        }
    }
}

/// Feeds all of `input` with a key or a weight of `size` bytes for each cell. `read_side` reads the next batch of those,
/// and returns how many it has. If their numbers differ, it returns whether the input has "fewer" or "more".
pub fn feed_with_side(
    engine: &mut Engine,
    input: &mut Input,
    size: usize,
    total: Option<u64>,
    mut read_side: impl FnMut(&mut Chunk) -> Result<usize>,
) -> Result<Option<&'static str>> {
    let (mut values, mut side, mut first, progress) = (Chunk::default(), Chunk::default(), 0, Progress::new(total));
    while let cells @ 1.. = read_side(&mut side)? {
        let bytes = side.resize(cells * size);
        let kept = input.gaps.as_ref().map_or(bytes.len(), |gaps| gaps.close_up(bytes, size, first));
        if input.read(&mut values, kept / size)? < kept / size {
            return Ok(Some("fewer"));
        }
        engine.feed(values.bytes(), &bytes[..kept])?;
        first += cells as u64;
        progress.advance(cells as u64);
    }
    Ok((input.read(&mut values, 1)? > 0).then_some("more"))
}
