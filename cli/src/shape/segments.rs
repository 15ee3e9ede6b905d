//! Lines of any lengths, one after another.

use super::pump::Pump;
use crate::engine::Lines;
use crate::failure::{Result, refuse};
use crate::input::Input;
use crate::output::Sink;

/// Skips `first` values and then takes a line of each length. Returns how many values were in no line.
pub(super) fn run(
    pump: &mut Pump,
    input: &mut Input,
    first: u64,
    next_len: &mut dyn FnMut() -> Result<Option<u64>>,
    sink: &mut Sink,
    source: &str,
) -> Result<u64> {
    let reached = |input: &Input, is_complete: bool| {
        if !is_complete {
            refuse!(
                "the {source} go on past the {} values of {}; check that they belong together",
                input.position,
                input.name
            );
        }
        Ok(())
    };
    let skipped = skip(pump, input, first)?;
    reached(input, skipped == first)?;

    let mut offsets = vec![0u32];
    loop {
        let (len, held) = (next_len()?, offsets[offsets.len() - 1]);
        let fits = len.is_some_and(|len| len <= pump.batch - held as u64 && offsets.len() as u64 <= pump.most_lines());
        if !fits && offsets.len() > 1 {
            let count = input.read(&mut pump.chunk, held as usize)?;
            reached(input, count == held as usize)?;
            sink.write(&pump.engine.batch(pump.chunk.bytes(), Lines::Segments(&offsets))?)?;
            pump.progress.advance(held.into());
            offsets.truncate(1);
        }
        match len {
            Some(len) if len <= pump.batch => offsets.push(offsets[offsets.len() - 1] + len as u32),
            Some(len) => {
                let count = pump.line(input, Some(len), &mut |records| sink.write(records))?;
                reached(input, count == len)?;
            }
            None => return Ok(first + skip(pump, input, u64::MAX)?),
        }
    }
}

/// Reads past at most `most` values, and returns how many.
fn skip(pump: &mut Pump, input: &mut Input, most: u64) -> Result<u64> {
    let mut done = 0;
    loop {
        match input.read(&mut pump.chunk, pump.batch.min(most - done) as usize)? {
            0 => return Ok(done),
            count => done += count as u64,
        }
    }
}
