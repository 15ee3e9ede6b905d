//! Lines of any lengths, one after another.

use super::axis::{self, MergedShape};
use super::lengths::Offsets;
use super::pump::{Emit, Pump};
use crate::engine::task::Lines;
use crate::failure::{Result, refuse};
use crate::input::Input;
use crate::output::{self, Sink};

/// Takes each column of each segment of an array's rows. Returns how many rows were in no segment.
pub(super) fn of_rows(
    pump: &mut Pump,
    input: &mut Input,
    shape: &[u64],
    offsets: &mut Offsets,
    sink: &mut Sink,
) -> Result<u64> {
    let (rows, width, first, name) = (shape[0], shape[1..].iter().product(), offsets.first(), input.name.clone());
    let check = |offset: u64| {
        if offset > rows {
            refuse!("the offsets go on past the {rows} rows of {name}; with --axis 0 they count rows, not values");
        }
        Ok(())
    };
    check(first)?;
    let mut next_len = || {
        let len = offsets.next_len()?;
        output::check_size(&[offsets.segments(), width], rows * width)?;
        check(offsets.last()).map(|()| len)
    };
    if width == 0 {
        while next_len()?.is_some() {}
        input.read(&mut pump.chunk, 0)?;
    } else {
        run(pump, input, first, width, &mut next_len, &mut |records| sink.write(records), "offsets")?;
    }
    Ok(rows - (offsets.last() - first))
}

/// Skips `first` rows of `width` values, and then takes a segment of each length. Returns how many values were in none.
pub(super) fn run(
    pump: &mut Pump,
    input: &mut Input,
    first: u64,
    width: u64,
    next_len: &mut dyn FnMut() -> Result<Option<u64>>,
    emit: Emit,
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
    let skipped = skip(pump, input, first * width)?;
    reached(input, skipped == first * width)?;

    let (most_rows, most_segments) = (pump.batch / width, pump.most_lines() / width);
    let mut offsets = vec![0u32];
    loop {
        let (len, held) = (next_len()?, u64::from(offsets[offsets.len() - 1]));
        let fits = len.is_some_and(|len| len <= most_rows - held && offsets.len() as u64 <= most_segments);
        if !fits && offsets.len() > 1 {
            let count = input.read(&mut pump.chunk, (held * width) as usize)? as u64;
            reached(input, count == held * width)?;
            let lines = Lines::Segments { offsets: &offsets, width: width as u32 };
            emit(&pump.engine.batch(pump.chunk.bytes(), lines)?)?;
            pump.progress.advance(count);
            offsets.truncate(1);
        }
        match len {
            Some(len) if len <= most_rows && most_segments > 0 => offsets.push(offsets[offsets.len() - 1] + len as u32),
            Some(len) if width > 1 => axis::run(pump, input, MergedShape::around(&[len, width], &[0]), emit)?,
            Some(len) => {
                let count = pump.line(input, Some(len), emit)?;
                reached(input, count == len)?;
            }
            None => return Ok(skipped + skip(pump, input, u64::MAX)?),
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
