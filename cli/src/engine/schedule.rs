//! The kernel, grid strategy or scan algorithm that the user named.

use wgpu_reduce::reference::Grouping;
use wgpu_reduce::{Grid, Kernel, ScanAlgorithm};

/// What is `None` is the library's choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub kernel: Option<Kernel>,
    pub grid: Option<Grid>,
    pub algorithm: Option<ScanAlgorithm>,
}

impl Schedule {
    pub fn is_named(self) -> bool {
        self != Self::default()
    }

    /// How deep its combines may nest, for an error bound.
    pub fn grouping(self, is_scan: bool) -> Grouping {
        if self.grid == Some(Grid::Atomic) {
            Grouping::Any
        } else if is_scan {
            Grouping::Scan
        } else {
            Grouping::Tree
        }
    }
}
