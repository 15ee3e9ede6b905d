//! What the GPU and the CPU both offer.

use super::aggregate::Aggregate;
use super::task::Lines;
use wgpu_reduce::dynamic::{Method, Values};
use wgpu_reduce::{Extreme, Order, Ranked, Result};

/// The library's operations. Outputs are laid out as the library gives them, and shapes are those of [`Lines::Axes`].
///
/// A backend is made for one task. `feed` and `end_pass` stream one line of it, and the other calls take whole lines.
pub trait Backend {
    /// Appends values to the open line. `side` has the group or the weight of each, if the task has those. A scan
    /// returns the outputs that are ready.
    fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<Vec<u8>>;

    /// Closes the line and returns its remaining outputs, or returns `None` if it needs all the values again.
    fn end_pass(&mut self) -> Result<Option<Vec<u8>>>;

    /// Whether `feed` may be called more than once for a line.
    fn takes_batches(&self) -> bool {
        true
    }

    /// How many values fell into no bin of a finished histogram.
    fn left_out(&self) -> u64;

    fn aggregate(&self, aggregate: &Aggregate, values: Values, lines: Lines) -> Result<Vec<u8>>;
    fn sort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u8>>;
    fn argsort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u32>>;
    fn top(&self, extreme: Extreme, values: Values, shape: &[u64], k: u32) -> Result<Ranked<u8>>;
    fn quantiles(&self, method: Method, values: Values, lines: Lines, fractions: &[f64]) -> Result<Vec<u8>>;
}
