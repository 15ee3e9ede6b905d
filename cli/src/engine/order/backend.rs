//! What the GPU and the CPU both offer, on the bytes of wide values.

use super::question::Quantiles;
use bytemuck::Pod;
use wgpu_reduce::{Extreme, Order, Result};

/// Lines along the middle axis of a row-major array.
pub type Shape = [usize; 3];

pub trait Backend {
    fn sort(&self, values: &[u8], order: Order) -> Result<Vec<u8>>;
    fn argsort(&self, values: &[u8], order: Order) -> Result<Vec<u32>>;
    /// The values and their positions, with `k` in the middle axis's place.
    fn top(&self, values: &[u8], shape: Shape, extreme: Extreme, k: u32) -> Result<(Vec<u8>, Vec<u32>)>;
    /// A row for each fraction, with a result for each line.
    fn quantiles(&self, values: &[u8], shape: Shape, quantiles: &Quantiles) -> Result<Vec<u8>>;
    fn quantile_passes(&self, quantiles: &Quantiles) -> Result<Box<dyn Passes>>;
}

/// Finds quantiles by reading one line several times.
pub trait Passes {
    fn feed(&mut self, values: &[u8]) -> Result<()>;
    /// `None` asks for the same values again.
    fn end_pass(&mut self) -> Result<Option<Vec<u8>>>;
}

pub fn into_bytes<W: Pod>(values: Vec<W>) -> Vec<u8> {
    bytemuck::cast_slice(&values).to_vec()
}
