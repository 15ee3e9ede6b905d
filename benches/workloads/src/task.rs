//! What can be timed, by name.

use std::fmt;
use wgpu_reduce::{Grid, Kernel};

/// A speed that the adapter's memory allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    /// Reading the input once.
    Read,
    /// Reading it once and writing it once.
    Copy,
}

/// How the keys or values lie. All but random ones invite contention or slow paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Independent draws.
    Random,
    /// One value throughout.
    Equal,
    /// Random, in ascending order.
    Sorted,
    /// Random in the last 8 bits, and otherwise equal.
    LastBits,
}

impl Pattern {
    fn suffix(self) -> &'static str {
        match self {
            Self::Random => "",
            Self::Equal => "/equal",
            Self::Sorted => "/sorted",
            Self::LastBits => "/last-bits",
        }
    }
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
    /// The mean of f32.
    Mean,
    /// The product of f32.
    Product,
    /// Count, sum, min, max, mean and standard deviation of f32.
    Stats,
    /// The inclusive u32 sum scan.
    ScanU32,
    /// The inclusive f32 sum scan.
    ScanF32,
    /// The same, stored as f16.
    ScanToF16,
    /// A select that keeps a random half of u32.
    Select,
    /// The f32 sum of each row of a nearly square matrix.
    SquareRows,
    /// The f32 sum of each row of 16.
    ShortRows,
    /// The f32 sum of each column of a nearly square matrix.
    SquareColumns,
    /// The f32 sum of each channel of a batch of images, of 64 × 64 × 64 × 64 at 2²⁴ elements.
    Nchw,
    /// The f32 sum of the transpose of a nearly square matrix.
    Transposed,
    /// The f32 sums of segments of 0 to 8 rows of 64.
    RowSegments,
    /// The f32 sums of segments of 0 to 8 elements.
    TinySegments,
    /// The f32 sums of one huge segment and many of 1 to 4,096 elements.
    SkewedSegments,
    /// The counts of f32 in 256 even bins.
    Histogram,
    /// The wrapping u32 sums by 256 keys.
    BinsU32(Pattern),
    /// The exact f32 sums by 256 keys.
    BinsExact,
    /// The tree-order f32 sums by 256 keys.
    BinsF32(Pattern),
    /// The tree-order f32 sums by 32-bit keys, each of which comes about 16 times.
    ManyGroups,
    /// A sort of u32.
    Sort(Pattern),
    /// A sort of u32 keys with u32 values.
    SortPairs,
    /// The median of f32.
    Median(Pattern),
    /// The 100 greatest f32.
    Top(Pattern),
    /// The 50 greatest f32 of each row of 32,768.
    TopOfRows,
}

impl Task {
    /// The simplest kernel, which speed-ups are measured from.
    pub const FIRST_RUNG: Self = Self::Ladder(Kernel::Interleaved, Grid::MultiPass);

    /// Every task, in the order of the report.
    pub fn all() -> Vec<Self> {
        use Task::*;
        let mut all = vec![Ceiling(self::Ceiling::Read), Ceiling(self::Ceiling::Copy), CpuSequential];
        all.extend([CpuThreads, CpuExact]);
        for &kernel in Kernel::ALL {
            all.extend(Grid::ALL.iter().filter(|&&grid| grid != Grid::Auto).map(|&grid| Ladder(kernel, grid)));
        }
        all.extend([SumF32, SumU32, Compensated, Exact, ExactWorst, Mean, Product, Stats]);
        all.extend([ScanU32, ScanF32, ScanToF16, Select]);
        all.extend([SquareRows, ShortRows, SquareColumns, Nchw, Transposed, TinySegments, SkewedSegments, RowSegments]);
        let (random, equal) = (Pattern::Random, Pattern::Equal);
        all.extend([Histogram, BinsU32(random), BinsU32(equal), BinsExact, BinsF32(random), BinsF32(equal)]);
        all.extend([ManyGroups, Sort(random), Sort(equal), SortPairs]);
        let patterns = [random, equal, Pattern::Sorted, Pattern::LastBits];
        all.extend(patterns.map(Median).into_iter().chain(patterns.map(Top)).chain([TopOfRows]));
        all
    }

    /// Whether it runs without a filter. Rows on patterned data do not, to save time and memory.
    pub fn is_default(self) -> bool {
        self.pattern() == Pattern::Random
    }

    /// Whether it runs on the host, for comparison.
    pub fn is_on_cpu(self) -> bool {
        matches!(self, Self::CpuSequential | Self::CpuThreads | Self::CpuExact)
    }

    fn pattern(self) -> Pattern {
        match self {
            Self::BinsU32(pattern) | Self::BinsF32(pattern) | Self::Sort(pattern) => pattern,
            Self::Median(pattern) | Self::Top(pattern) => pattern,
            _ => Pattern::Random,
        }
    }

    /// The ceiling that it is compared with.
    pub fn ceiling(self) -> Ceiling {
        match self {
            Self::Ceiling(ceiling) => ceiling,
            Self::ScanU32 | Self::ScanF32 | Self::ScanToF16 | Self::Select | Self::Sort(_) | Self::SortPairs => {
                Ceiling::Copy
            }
            _ => Ceiling::Read,
        }
    }

    /// Whether it computes the same sum as [`Self::FIRST_RUNG`], so that a speed-up over that makes sense.
    pub(crate) fn is_plain_f32_sum(self) -> bool {
        matches!(self, Self::CpuSequential | Self::CpuThreads | Self::Ladder(..) | Self::SumF32)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let work = match self {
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
            Self::Mean => "mean/f32",
            Self::Product => "product/f32",
            Self::Stats => "stats/f32",
            Self::ScanU32 => "scan/u32",
            Self::ScanF32 => "scan/f32",
            Self::ScanToF16 => "scan/f32/to-f16",
            Self::Select => "select/u32",
            Self::SquareRows => "rows/square",
            Self::ShortRows => "rows/16",
            Self::SquareColumns => "columns/square",
            Self::Nchw => "axes/nchw",
            Self::Transposed => "axes/transposed",
            Self::RowSegments => "segments/rows",
            Self::TinySegments => "segments/tiny",
            Self::SkewedSegments => "segments/skewed",
            Self::Histogram => "histogram/256",
            Self::BinsU32(_) => "group/256/u32",
            Self::BinsExact => "group/256/f32/exact",
            Self::BinsF32(_) => "group/256/f32",
            Self::ManyGroups => "group/many/f32",
            Self::Sort(_) => "sort/u32",
            Self::SortPairs => "sort/pairs",
            Self::Median(_) => "median/f32",
            Self::Top(_) => "top/100",
            Self::TopOfRows => "top/rows",
        };
        f.pad(&[work, self.pattern().suffix()].concat())
    }
}
