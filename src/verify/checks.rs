//! The list of checks, as plain data. It is the same on every device.

use super::keyed::Keyed;
use crate::{Error, Grid, Kernel, Result, ScanAlgorithm};

/// Which checks to run, and how hard.
#[derive(Clone, Debug)]
pub struct Suite {
    pub(crate) is_quick: bool,
    pub(crate) checks: Vec<Check>,
    pub(crate) has_planted_fault: bool,
}

impl Suite {
    /// Every kernel, grid strategy, scan algorithm, shape and family of operators once, on short inputs.
    pub fn quick() -> Self {
        Self { is_quick: true, checks: list(true), has_planted_fault: false }
    }

    /// Those under both profiles and in more combinations, on longer inputs and with more repeats.
    pub fn full() -> Self {
        Self { is_quick: false, checks: list(false), has_planted_fault: false }
    }

    /// Keeps the check called `name`, in either suite, or if there is none those whose names hold it. A check gets
    /// the same data whichever others run.
    pub fn only(mut self, name: &str) -> Result<Self> {
        match [true, false].into_iter().flat_map(list).find(|check| check.name == name) {
            Some(check) => self.checks = vec![check],
            None => self.checks.retain(|check| check.name.contains(name)),
        }
        if self.checks.is_empty() {
            return Err(Error::Invalid(format!(
                "no check of this suite has `{name}` in its name; give part of a name, such as `scan` or `sum/f32`"
            )));
        }
        Ok(self)
    }

    /// Spoils the kernels that pass totals between workgroups, to see the checks fail.
    #[doc(hidden)]
    #[must_use]
    pub fn with_planted_fault(self) -> Self {
        Self { has_planted_fault: true, ..self }
    }

    /// The checks' names, in the order in which they run.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().map(|check| check.name.as_str())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub name: String,
    pub task: Task,
    pub setup: Setup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promise {
    Exact,
    FixedTree,
    Bounded,
}

/// The options that a check runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setup {
    /// What the caller's own work gets.
    Own,
    Hardware,
    Software,
    NoSubgroups,
    /// Tiles and bindings so small that short inputs have many levels and windows.
    SmallHardware,
    SmallSoftware,
    /// Small, and every third tile publishes nothing, as if its workgroup had stalled.
    Stalled,
}

impl Setup {
    fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Hardware => "hardware",
            Self::Software => "software",
            Self::NoSubgroups => "no-subgroups",
            Self::SmallHardware => "small-hardware",
            Self::SmallSoftware => "small-software",
            Self::Stalled => "stalled",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Pinning,
    Broadcast,
    UserTypes,
    Reduce(Kernel, Grid),
    Scan(ScanAlgorithm),
    ScanInPlace,
    LoadedReduce(Grid),
    LoadedLookBack,
    LoadedFloatScan,
    LiveLength,
    Select,
    SelectRounded,
    ReduceAxis,
    ScanAxis,
    Views,
    ReduceSegments,
    RowSegments,
    ScanSegments,
    Runs,
    IntegerTexture,
    FloatTexture,
    ReduceStream,
    ScanStream,
    Operator(Family),
    Keyed(Keyed),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Sum,
    SumScan,
    AtomicSum,
    HalfSum,
    HalfResults,
    CompensatedSum,
    ExactSum,
    ExactDoubleSum,
    EmulatedDouble,
    NativeDouble,
    Products,
    Overflow,
    Dot,
    Order,
    Vectors,
    Bytes,
    Checked,
    Statistics,
    Deviation,
    IntegerDeviation,
    ExactMean,
    IntegerMean,
    Affine,
}

impl Task {
    fn name(self) -> String {
        match self {
            Self::Reduce(kernel, grid) => return format!("reduce/{kernel}/{grid}"),
            Self::Scan(algorithm) => return format!("scan/{algorithm}"),
            Self::LoadedReduce(grid) => return format!("load/{grid}"),
            Self::Pinning => "pinning",
            Self::Broadcast => "broadcast",
            Self::UserTypes => "user/types",
            Self::ScanInPlace => "scan/in-place",
            Self::LoadedLookBack => "load/look-back",
            Self::LoadedFloatScan => "load/scan-f32",
            Self::LiveLength => "live-length",
            Self::Select => "select",
            Self::SelectRounded => "select/rounded",
            Self::ReduceAxis => "axis/reduce",
            Self::ScanAxis => "axis/scan",
            Self::Views => "axis/views",
            Self::RowSegments => "segments/rows",
            Self::ReduceSegments => "segments/reduce",
            Self::ScanSegments => "segments/scan",
            Self::Runs => "runs",
            Self::IntegerTexture => "texture/u32",
            Self::FloatTexture => "texture/f16",
            Self::ReduceStream => "stream/reduce",
            Self::ScanStream => "stream/scan",
            Self::Operator(Family::Sum) => "sum/f32",
            Self::Operator(Family::SumScan) => "scan/f32",
            Self::Operator(Family::AtomicSum) => "sum/f32/atomic",
            Self::Operator(Family::HalfSum) => "sum/f16",
            Self::Operator(Family::HalfResults) => "results/f16",
            Self::Operator(Family::CompensatedSum) => "sum/f32/compensated",
            Self::Operator(Family::ExactSum) => "sum/f32/exact",
            Self::Operator(Family::ExactDoubleSum) => "sum/f64/exact",
            Self::Operator(Family::EmulatedDouble) => "mean/f64/emulated",
            Self::Operator(Family::NativeDouble) => "sum-product/f64/native",
            Self::Operator(Family::Products) => "product-squares/f32",
            Self::Operator(Family::Overflow) => "overflow/f32",
            Self::Operator(Family::Dot) => "dot/f32",
            Self::Operator(Family::Order) => "extremes/f32",
            Self::Operator(Family::Vectors) => "extremes/vec3",
            Self::Operator(Family::Bytes) => "sum-logic/u8",
            Self::Operator(Family::Checked) => "checked/i64",
            Self::Operator(Family::Statistics) => "statistics/f32",
            Self::Operator(Family::Deviation) => "std-dev/f32",
            Self::Operator(Family::IntegerDeviation) => "std-dev/i64",
            Self::Operator(Family::ExactMean) => "mean/f32/exact",
            Self::Operator(Family::IntegerMean) => "mean/i64",
            Self::Operator(Family::Affine) => "user/affine",
            Self::Keyed(check) => check.name(),
        }
        .into()
    }

    pub fn promise(self) -> Promise {
        use Family::*;
        match self {
            Self::Reduce(kernel, grid) if !kernel.keeps_tree() || grid == Grid::Atomic => Promise::Exact,
            Self::Scan(ScanAlgorithm::ReduceThenScan | ScanAlgorithm::LookBack) => Promise::FixedTree,
            Self::Scan(_) => Promise::Exact,
            Self::LoadedReduce(_) | Self::LoadedLookBack | Self::Select | Self::SelectRounded => Promise::Exact,
            Self::Broadcast | Self::UserTypes => Promise::Exact,
            Self::Operator(ExactSum | ExactDoubleSum | Order | Vectors | Bytes | Checked) => Promise::Exact,
            Self::Operator(ExactMean | IntegerMean | HalfResults) => Promise::Exact,
            Self::Operator(AtomicSum | Statistics | Deviation | IntegerDeviation) => Promise::Bounded,
            Self::Keyed(check) if !check.follows_tree() => Promise::Exact,
            _ => Promise::FixedTree,
        }
    }

    /// Whether every device runs it, on the same data, and owes the same bits.
    pub fn is_comparable(self) -> bool {
        let is_sized_by_device =
            matches!(self, Self::Broadcast | Self::LoadedReduce(_) | Self::LoadedLookBack | Self::LoadedFloatScan);
        self.promise() != Promise::Bounded && !is_sized_by_device && self != Self::Operator(Family::NativeDouble)
    }
}

fn list(is_quick: bool) -> Vec<Check> {
    use Setup::*;
    let mut checks = Vec::new();
    // Most of the time goes into compiling pipelines, so the quick suite varies one choice at a time.
    let mut add = |task: Task, quick: &[Setup], full: &[Setup]| {
        let named = |&setup: &Setup| Check { name: format!("{}/{}", task.name(), setup.name()), task, setup };
        checks.extend(if is_quick { quick } else { full }.iter().map(named));
    };
    let both = &[Hardware, Software];
    let all = &[Hardware, Software, NoSubgroups, SmallHardware, SmallSoftware];

    add(Task::Pinning, &[Own], &[Own]);
    add(Task::Broadcast, &[Hardware], both);
    add(Task::Reduce(Kernel::Tuned, Grid::MultiPass), &all[..4], all);
    add(Task::Reduce(Kernel::Tuned, Grid::LastBlock), &[Hardware, Stalled], &[Hardware, Software, Stalled]);
    add(Task::Reduce(Kernel::Tuned, Grid::Atomic), &[Hardware], both);
    for &kernel in Kernel::ALL.iter().filter(|&&kernel| kernel != Kernel::Tuned) {
        add(Task::Reduce(kernel, Grid::MultiPass), &[Hardware], &[Hardware]);
        add(Task::Reduce(kernel, Grid::LastBlock), &[], &[Hardware]);
        add(Task::Reduce(kernel, Grid::Atomic), &[], &[Hardware]);
    }
    add(Task::Scan(ScanAlgorithm::ReduceThenScan), both, all);
    for algorithm in [ScanAlgorithm::HillisSteele, ScanAlgorithm::Blelloch, ScanAlgorithm::Propagate] {
        add(Task::Scan(algorithm), &[Hardware], &[Hardware]);
    }
    add(Task::Scan(ScanAlgorithm::LookBack), &[Hardware, Stalled], &[Hardware, Software, Stalled]);
    add(Task::ScanInPlace, &[], both);
    for task in [Task::LoadedReduce(Grid::LastBlock), Task::LoadedReduce(Grid::Atomic), Task::LoadedLookBack] {
        add(task, &[Hardware], &[Hardware, SmallHardware]);
    }
    add(Task::LoadedFloatScan, &[Hardware], &[Hardware, SmallHardware, Stalled]);
    add(Task::Select, &[Own, Hardware], &[Hardware, Software, Stalled]);
    add(Task::SelectRounded, &[Stalled], &[Hardware, Software, Stalled]);
    for task in [Task::LiveLength, Task::ReduceAxis, Task::ReduceSegments, Task::ScanSegments] {
        add(task, &[Own], both);
    }
    add(Task::Runs, &[Own], both);
    add(Task::ScanAxis, &[Hardware], both);
    add(Task::Views, &[Hardware], all);
    add(Task::RowSegments, &[], both);
    add(Task::IntegerTexture, &[Own], both);
    add(Task::FloatTexture, &[], &[Own]);
    add(Task::ReduceStream, &[SmallHardware], &[SmallHardware, SmallSoftware]);
    add(Task::ScanStream, &[Own], &[SmallHardware, SmallSoftware]);

    use Family::*;
    for family in [Sum, CompensatedSum, ExactSum] {
        add(Task::Operator(family), &[Own], both);
    }
    for family in [ExactDoubleSum, EmulatedDouble, NativeDouble, Dot, Order, Bytes, Checked, Statistics, Affine] {
        add(Task::Operator(family), &[Own], &[Own]);
    }
    add(Task::UserTypes, &[Own], both);
    for family in [Deviation, ExactMean, Overflow] {
        add(Task::Operator(family), &[Own], &[Own]);
    }
    add(Task::Operator(SumScan), &[Hardware], &[Own, Hardware, NoSubgroups]);
    for family in [AtomicSum, HalfSum, HalfResults, Products, Vectors, IntegerDeviation, IntegerMean] {
        add(Task::Operator(family), &[], &[Own]);
    }

    use Keyed::*;
    add(Task::Keyed(SortPairs), &[Hardware], all);
    for check in [SortKeys, SortPositions, SortDescending, SortLong, SortNarrow, SortBits, SortLiveLength] {
        add(Task::Keyed(check), &[], both);
    }
    add(Task::Keyed(BinsHash), &[Own], both);
    add(Task::Keyed(BinsExact), &[Hardware], all);
    for check in [BinsFloat, BinsIntegers, BinsKeyFunction, Groups, GroupsLong] {
        add(Task::Keyed(check), &[], both);
    }
    add(Task::Keyed(HistogramEdges), &[Own], all);
    for check in [HistogramLong, HistogramTexture, HistogramWeights] {
        add(Task::Keyed(check), &[], both);
    }
    add(Task::Keyed(Quantiles), &[Own], all);
    for check in [QuantilesRounded, QuantilesLong, QuantilesShortRows, QuantilesLongRows, QuantilesTexture] {
        add(Task::Keyed(check), &[], both);
    }
    add(Task::Keyed(Top), &[Hardware], all);
    for check in [TopMany, TopLong, TopShortRows, TopLongRows] {
        add(Task::Keyed(check), &[], both);
    }
    checks
}
