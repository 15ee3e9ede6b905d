//! Every row of the benchmark: its name, its ceiling, its data and its work.

use crate::ceiling::{self, Ceiling, Ceiling::*};
use crate::data;
use crate::failure::Fault;
use crate::inputs::{Inputs, Pattern, Pattern::*};
use crate::timer::Timer;
use crate::work::Checked;
use std::fmt;
use wgpu_reduce::op::{Compensated, Exact, Mean, Product, Stats, Sum, ToF16};
use wgpu_reduce::{Grid, Kernel, Tolerance, reference};

/// A name, the ceiling that the work is compared with, the patterns that each give it a row, and how to set it up.
type Definition = (&'static str, Ceiling, &'static [Pattern], fn(&Inputs, Pattern) -> Result<Checked, Fault>);

/// In the order of the report.
const NAMED: &[Definition] = &[
    ("cpu/sequential", Read, &[Random], |on, _| on.cpu(|values| values.iter().sum())),
    ("cpu/threads", Read, &[Random], |on, _| on.cpu(|values| reference::reduce_threaded(Sum, values))),
    ("cpu/threads/exact", Read, &[Random], |on, _| on.cpu(|values| reference::reduce_threaded(Exact(Sum), values))),
    ("sum/f32", Read, &[Random], |on, _| on.reduce(Sum, on.normal()?, Tolerance::Bits)),
    ("sum/u32", Read, &[Random], |on, _| on.reduce(Sum, on.words()?, Tolerance::Bits)),
    ("sum/f32/compensated", Read, &[Random], |on, _| on.reduce(Compensated(Sum), on.normal()?, Tolerance::Promised)),
    ("sum/f32/exact", Read, &[Random], |on, _| on.reduce(Exact(Sum), on.normal()?, Tolerance::Bits)),
    ("sum/f32/exact/worst", Read, &[Random], |on, _| {
        on.reduce(Exact(Sum), &on.resident(data::random_exponents)?, Tolerance::Bits)
    }),
    ("mean/f32", Read, &[Random], |on, _| on.reduce(Mean, on.normal()?, Tolerance::Bits)),
    ("product/f32", Read, &[Random], |on, _| on.reduce(Product, &on.resident(data::factors)?, Tolerance::Bits)),
    ("stats/f32", Read, &[Random], |on, _| on.reduce(Stats::new(0), on.normal()?, Tolerance::Promised)),
    ("scan/u32", Copy, &[Random], |on, _| on.scan(Sum, on.words()?)),
    ("scan/f32", Copy, &[Random], |on, _| on.scan(Sum, on.normal()?)),
    ("scan/f32/to-f16", Copy, &[Random], |on, _| on.scan(ToF16(Sum), on.normal()?)),
    ("select/u32", Copy, &[Random], |on, _| on.select()),
    ("rows/square", Read, &[Random], |on, _| on.along_axes(&on.square(), &[1])),
    ("rows/16", Read, &[Random], |on, _| on.along_axes(&[on.elements / 16, 16], &[1])),
    ("columns/square", Read, &[Random], |on, _| on.along_axes(&on.square(), &[0])),
    ("axes/nchw", Read, &[Random], |on, _| on.channels()),
    ("axes/transposed", Read, &[Random], |on, _| on.transposed()),
    ("segments/tiny", Read, &[Random], |on, _| on.segments(&data::tiny_segments(on.elements as u32))),
    ("segments/skewed", Read, &[Random], |on, _| on.segments(&data::skewed_segments(on.elements as u32))),
    ("segments/scan", Copy, &[Random], |on, _| on.segment_scans(&data::skewed_segments(on.elements as u32))),
    ("segments/rows", Read, &[Random], |on, _| on.row_segments(on.elements.min(64) as u32)),
    ("histogram/256", Read, &[Random], |on, _| on.histogram()),
    ("group/256/u32", Read, &[Random, Equal], |on, keys| on.bins(Sum, on.words()?, keys)),
    ("group/256/f32/exact", Read, &[Random], |on, keys| on.bins(Exact(Sum), on.normal()?, keys)),
    ("group/256/f32", Read, &[Random, Equal], |on, keys| on.bins(Sum, on.normal()?, keys)),
    ("group/many/f32", Read, &[Random], |on, _| on.many_groups()),
    ("sort/u32", Copy, &[Random, Equal, Sorted], |on, keys| on.sort(keys)),
    ("sort/pairs", Copy, &[Random], |on, _| on.sort_pairs()),
    ("sort/rows", Copy, &[Random], |on, _| on.sort_rows(2048)),
    ("sort/segments", Copy, &[Random], |on, _| on.sort_segments(&data::skewed_segments(on.elements as u32))),
    ("median/f32", Read, &[Random, Equal, Sorted, LastBits], |on, values| on.median(values)),
    ("median/rows", Read, &[Random], |on, _| on.median_of_rows(256)),
    ("top/100", Read, &[Random, Equal, Sorted, LastBits], |on, values| on.top(values, 100)),
    ("top/rows", Read, &[Random], |on, values| on.top_of_rows(values, [on.elements / 32_768, 32_768], 50)),
    ("top/long-rows", Read, &[Random], |on, values| {
        let width = on.elements.min(128_256);
        on.top_of_rows(values, [on.elements / width, width], 50)
    }),
    ("map", Copy, &[Random], |on, _| on.map()),
    ("bounds", Read, &[Random], |on, _| on.key_offsets()),
    ("expand", Copy, &[Random], |on, _| on.expand(0)),
    ("expand/skewed", Copy, &[Random], |on, _| on.expand(on.elements / 2)),
];

fn definition(name: &str) -> &'static Definition {
    NAMED.iter().find(|(known, ..)| *known == name).expect("tasks come from `Task::all`")
}

/// A row of the benchmark. `Display` gives its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// The fastest of several plain kernels.
    Ceiling(Ceiling),
    /// An f32 sum with a named kernel and grid strategy.
    Ladder(Kernel, Grid),
    /// Any other work that [`Task::all`] lists, on data of one pattern.
    Named(&'static str, Pattern),
}

impl Task {
    /// The simplest kernel, which speed-ups are measured from.
    pub const FIRST_RUNG: Self = Self::Ladder(Kernel::Interleaved, Grid::MultiPass);

    /// Every task, in the order of the report.
    pub fn all() -> Vec<Self> {
        let named =
            NAMED.iter().flat_map(|&(name, _, patterns, _)| patterns.iter().map(move |&p| Self::Named(name, p)));
        let (on_cpu, on_gpu): (Vec<Self>, Vec<Self>) = named.partition(|task| task.is_on_cpu());
        let grids = || Grid::ALL.iter().filter(|&&grid| grid != Grid::Auto);
        let ladder = Kernel::ALL.iter().flat_map(|&kernel| grids().map(move |&grid| Self::Ladder(kernel, grid)));
        [Read, Copy].map(Self::Ceiling).into_iter().chain(on_cpu).chain(ladder).chain(on_gpu).collect()
    }

    /// Whether it runs without a filter. Rows on patterned data do not, to save time and memory.
    pub fn is_default(self) -> bool {
        !matches!(self, Self::Named(_, pattern) if pattern != Random)
    }

    /// Whether it runs on the host, for comparison.
    pub fn is_on_cpu(self) -> bool {
        matches!(self, Self::Named(name, _) if name.starts_with("cpu/"))
    }

    /// The ceiling that it is compared with.
    pub fn ceiling(self) -> Ceiling {
        match self {
            Self::Ceiling(ceiling) => ceiling,
            Self::Ladder(..) => Read,
            Self::Named(name, _) => definition(name).1,
        }
    }

    /// Whether it computes the same sum as [`Self::FIRST_RUNG`], so that a speed-up over that makes sense.
    pub(crate) fn is_plain_f32_sum(self) -> bool {
        matches!(self, Self::Ladder(..) | Self::Named("cpu/sequential" | "cpu/threads" | "sum/f32", _))
    }

    /// Sets up every way to do it, runs each once, and checks the results.
    pub(crate) fn check(self, inputs: &Inputs, timer: &Timer) -> Result<Vec<Checked>, Fault> {
        match self {
            Self::Ceiling(kind) => ceiling::all(inputs, kind, timer),
            Self::Ladder(kernel, grid) => Ok(vec![inputs.rung(kernel, grid)?]),
            Self::Named(name, pattern) => Ok(vec![definition(name).3(inputs, pattern)?]),
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Self::Ceiling(Read) => "ceiling/read".into(),
            Self::Ceiling(Copy) => "ceiling/copy".into(),
            Self::Ladder(kernel, grid) => format!("ladder/{kernel}/{grid}"),
            Self::Named(name, Random) => name.into(),
            Self::Named(name, Equal) => format!("{name}/equal"),
            Self::Named(name, Sorted) => format!("{name}/sorted"),
            Self::Named(name, LastBits) => format!("{name}/last-bits"),
        })
    }
}
