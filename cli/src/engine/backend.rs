//! What the GPU and the CPU both offer.

use super::Lines;
use wgpu_reduce::Error;

/// Where the work is done. Values are in the input's type, and outputs as the operator lays them out.
pub(super) trait Backend {
    /// Appends values to the open line. A scan returns the outputs that are ready.
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>, Error>;
    /// Closes the line. A reduce returns its output, and a scan its remaining ones.
    fn end_line(&mut self) -> Result<Vec<u8>, Error>;
    /// The outputs of whole lines, in row-major order. No line is open.
    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>, Error>;
}
