//! The best k of each line. Of a line that is longer than a batch, only the best so far are kept.

use super::backend::Backend;
use super::order::{Answer, Top};
use crate::dtype::Dtype;
use crate::input::Chunk;
use wgpu_reduce::{Error, Result};

pub fn of_lines(backend: &dyn Backend, top: Top, dtype: Dtype, values: &[u8], shape: &[u64]) -> Result<Vec<u8>> {
    top.check_length(shape[1])?;
    let best = backend.top(top.extreme(), dtype.view(values), shape, top.k)?;
    answer(top, dtype, dtype.narrow(best.values), best.positions.into_iter().map(u64::from).collect())
}

fn answer(top: Top, dtype: Dtype, best: Vec<u8>, positions: Vec<u64>) -> Result<Vec<u8>> {
    if top.skip_nan && dtype.values(&best).any(|value| value.to_f64().is_nan()) {
        return Err(Error::Range(format!("a line has fewer than {} values that are not NaN; lower --k", top.k)));
    }
    Ok(if top.answer == Answer::Values { best } else { bytemuck::cast_slice(&positions).to_vec() })
}

#[derive(Default)]
pub struct BestSoFar {
    /// The best values in order, and then those that came since. So among equals the earlier always stands first.
    candidates: Chunk,
    /// The positions of the best values.
    positions: Vec<u64>,
    /// How many values the line has had.
    count: u64,
}

impl BestSoFar {
    pub fn push(&mut self, backend: &dyn Backend, top: Top, dtype: Dtype, values: &[u8]) -> Result<()> {
        self.candidates.append(values);
        self.count += (values.len() / dtype.size()) as u64;
        // Waiting for k new values keeps the work linear where k is far larger than a batch.
        self.keep_best(backend, top, dtype, 2 * top.k as usize)
    }

    /// Cuts the candidates down to the best k, if there are at least `enough` of them.
    fn keep_best(&mut self, backend: &dyn Backend, top: Top, dtype: Dtype, enough: usize) -> Result<()> {
        let held = self.candidates.bytes().len() / dtype.size();
        if held < enough {
            return Ok(());
        }
        let best = backend.top(top.extreme(), dtype.view(self.candidates.bytes()), &[1, held as u64, 1], top.k)?;
        let position = |place: u32| match self.positions.get(place as usize) {
            Some(&position) => position,
            None => self.count - (held as u64 - u64::from(place)),
        };
        self.positions = best.positions.into_iter().map(position).collect();
        let best = dtype.narrow(best.values);
        self.candidates.resize(best.len()).copy_from_slice(&best);
        Ok(())
    }

    pub fn finish(mut self, backend: &dyn Backend, top: Top, dtype: Dtype) -> Result<Vec<u8>> {
        top.check_length(self.count)?;
        self.keep_best(backend, top, dtype, self.positions.len() + 1)?;
        answer(top, dtype, self.candidates.bytes().to_vec(), self.positions)
    }
}
