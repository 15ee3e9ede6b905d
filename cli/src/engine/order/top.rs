//! The best k of each line. Of a line that no batch holds, only the best so far are kept.

use super::backend::Backend;
use super::question::{Answer, Top};
use crate::dtype::Dtype;
use crate::input::Chunk;
use wgpu_reduce::{Error, Result};

pub fn of_lines(backend: &Backend, top: Top, values: &[u8], shape: &[u64]) -> Result<Vec<u8>> {
    top.check_length(shape[1])?;
    let (best, positions) = backend.top(values, shape, top.extreme(), top.k)?;
    answer(top, backend.dtype, best, positions.into_iter().map(u64::from).collect())
}

fn answer(top: Top, dtype: Dtype, best: Vec<u8>, positions: Vec<u64>) -> Result<Vec<u8>> {
    if top.skip_nan && dtype.values(&best).any(|value| value.to_f64().is_nan()) {
        return Err(Error::Range(format!("a line has fewer than {} values that are not NaN; lower --k", top.k)));
    }
    Ok(if top.answer == Answer::Values { best } else { bytemuck::cast_slice(&positions).to_vec() })
}

pub struct BestSoFar {
    top: Top,
    dtype: Dtype,
    /// The best in order, and then the values since. Among equals the earlier thus always stands first.
    candidates: Chunk,
    /// Those of the best.
    positions: Vec<u64>,
    /// How many values the line has had.
    count: u64,
}

impl BestSoFar {
    pub fn new(top: Top, dtype: Dtype) -> Self {
        Self { top, dtype, candidates: Chunk::default(), positions: Vec::new(), count: 0 }
    }

    fn held(&self) -> usize {
        self.candidates.bytes().len() / self.dtype.size()
    }

    pub fn push(&mut self, backend: &Backend, values: &[u8]) -> Result<()> {
        self.candidates.append(values);
        self.count += (values.len() / self.dtype.size()) as u64;
        // Waiting for k new values keeps the work linear where k is far larger than a batch.
        if self.held() >= 2 * self.top.k as usize { self.sift(backend) } else { Ok(()) }
    }

    fn sift(&mut self, backend: &Backend) -> Result<()> {
        let held = self.held();
        let (best, places) =
            backend.top(self.candidates.bytes(), &[1, held as u64, 1], self.top.extreme(), self.top.k)?;
        let position = |place: u32| match self.positions.get(place as usize) {
            Some(&position) => position,
            None => self.count - (held as u64 - u64::from(place)),
        };
        self.positions = places.into_iter().map(position).collect();
        self.candidates.resize(best.len()).copy_from_slice(&best);
        Ok(())
    }

    pub fn finish(mut self, backend: &Backend) -> Result<Vec<u8>> {
        self.top.check_length(self.count)?;
        if self.held() > self.positions.len() {
            self.sift(backend)?;
        }
        answer(self.top, self.dtype, self.candidates.bytes().to_vec(), self.positions)
    }
}
