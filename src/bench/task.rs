//! What can be timed, by name.

use crate::{Grid, Kernel};
use std::fmt;

/// A speed that the adapter's memory allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    /// Reading the input once.
    Read,
    /// Reading it once and writing it once.
    Copy,
}

/// A row of the benchmark. `Display` gives its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// The fastest of several plain kernels.
    Ceiling(Ceiling),
    /// A left fold of f32 on one CPU thread.
    CpuSequential,
    /// The carry tree of f32 on all CPU threads.
    CpuThreads,
    /// The exact sum of f32 on all CPU threads.
    CpuExact,
    /// An f32 sum with a named kernel and grid strategy.
    Ladder(Kernel, Grid),
    /// The default f32 sum.
    SumF32,
    /// The wrapping u32 sum.
    SumU32,
    /// The compensated f32 sum.
    Compensated,
    /// The exact f32 sum.
    Exact,
    /// The exact f32 sum of values with random exponents.
    ExactWorst,
    /// Count, sum, min, max, mean and standard deviation of f32.
    Stats,
    /// The inclusive u32 sum scan.
    ScanU32,
    /// The inclusive f32 sum scan.
    ScanF32,
    /// A select that keeps a random half of u32.
    Select,
    /// The f32 sum of each row of a nearly square matrix.
    SquareRows,
    /// The f32 sum of each row of 16.
    ShortRows,
    /// The f32 sum of each column of a nearly square matrix.
    SquareColumns,
    /// The f32 sums of segments of 0 to 8 elements.
    TinySegments,
    /// The f32 sums of one huge segment and many of 1 to 4,096 elements.
    SkewedSegments,
}

impl Task {
    /// What speed-ups are measured from.
    pub const FIRST_RUNG: Self = Self::Ladder(Kernel::Interleaved, Grid::MultiPass);

    /// Every task, in the order of the report.
    pub fn all() -> Vec<Self> {
        use Task::*;
        let mut all = vec![Ceiling(self::Ceiling::Read), Ceiling(self::Ceiling::Copy), CpuSequential];
        all.extend([CpuThreads, CpuExact]);
        for &kernel in Kernel::ALL {
            all.extend(Grid::ALL.iter().filter(|&&grid| grid != Grid::Auto).map(|&grid| Ladder(kernel, grid)));
        }
        all.extend([SumF32, SumU32, Compensated, Exact, ExactWorst, Stats, ScanU32, ScanF32, Select]);
        all.extend([SquareRows, ShortRows, SquareColumns, TinySegments, SkewedSegments]);
        all
    }

    /// The ceiling that it is compared with.
    pub fn ceiling(self) -> Ceiling {
        match self {
            Self::Ceiling(ceiling) => ceiling,
            Self::ScanU32 | Self::ScanF32 | Self::Select => Ceiling::Copy,
            _ => Ceiling::Read,
        }
    }

    /// Whether it does the first rung's job.
    pub(super) fn is_plain_f32_sum(self) -> bool {
        matches!(self, Self::CpuSequential | Self::CpuThreads | Self::Ladder(..) | Self::SumF32)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ceiling(Ceiling::Read) => "ceiling/read",
            Self::Ceiling(Ceiling::Copy) => "ceiling/copy",
            Self::CpuSequential => "cpu/sequential",
            Self::CpuThreads => "cpu/threads",
            Self::CpuExact => "cpu/threads/exact",
            Self::Ladder(kernel, grid) => return f.pad(&format!("ladder/{kernel}/{grid}")),
            Self::SumF32 => "sum/f32",
            Self::SumU32 => "sum/u32",
            Self::Compensated => "sum/f32/compensated",
            Self::Exact => "sum/f32/exact",
            Self::ExactWorst => "sum/f32/exact/worst",
            Self::Stats => "stats/f32",
            Self::ScanU32 => "scan/u32",
            Self::ScanF32 => "scan/f32",
            Self::Select => "select/u32",
            Self::SquareRows => "rows/square",
            Self::ShortRows => "rows/16",
            Self::SquareColumns => "columns/square",
            Self::TinySegments => "segments/tiny",
            Self::SkewedSegments => "segments/skewed",
        })
    }
}
