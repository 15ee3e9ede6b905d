//! What every operation on lines offers to whoever cuts the input into them.

use super::Lines;
use crate::failure::Result;
use crate::output::Record;

/// Takes values, and gives packed [`Record`]s.
pub trait LineEngine {
    fn record(&self) -> Record;

    /// What becomes of an axis of this length, if the results keep it.
    fn axis_len(&self, len: u64) -> Option<u64>;

    /// How many results a line has where they do not keep its axis.
    fn results_of_line(&self) -> u64 {
        1
    }

    /// Whether it may ask for a line again.
    fn rereads(&self) -> bool {
        false
    }

    /// Appends values to the open line. A scan returns the results that are ready.
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>>;

    /// Closes the line and returns its remaining results, or with `None` asks for all its values again.
    fn end_pass(&mut self) -> Result<Option<Vec<u8>>>;

    /// The results of whole lines, in row-major order. No line is open.
    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>>;
}
