//! A module for each command.

mod aggregate;
mod bench;
mod describe;
mod groups;
mod histogram;
mod info;
mod options;
mod order;
mod quantiles;
mod reduce;
mod scan;
mod trace;
mod tune;
mod verify;
mod wgsl;

use crate::engine::Op;
use crate::engine::order::Answer;
use crate::failure::Result;

#[derive(clap::Subcommand, Debug)]
pub enum Command {
    /// The sum. Integers widen to 64 bits, and must fit
    Sum(reduce::Args),
    /// The product. Integers widen to 64 bits, and must fit
    Prod(reduce::Args),
    /// The least value
    Min(reduce::Args),
    /// The greatest value
    Max(reduce::Args),
    /// The first position of the least value
    Argmin(reduce::Args),
    /// The first position of the greatest value
    Argmax(reduce::Args),
    /// Whether any value is non-zero
    Any(reduce::Args),
    /// Whether every value is non-zero
    All(reduce::Args),
    /// The mean
    Mean(reduce::Args),
    /// The variance
    Var(reduce::Args),
    /// The standard deviation
    Std(reduce::Args),
    /// The count, sum, min, max, mean and std, in one pass
    Stats(reduce::Args),
    /// The count, missing, min, max, mean and std of each tensor, or each numeric column
    Describe(describe::Args),
    /// A running sum, product, min or max
    Scan(scan::Args),
    /// Count the values in each bin, or sum their weights
    Histogram(histogram::Args),
    /// The values in order. The sort is stable, and NaN comes last
    Sort(order::SortArgs),
    /// The positions of the values in sorted order
    Argsort(order::SortArgs),
    /// The median
    Median(quantiles::LineArgs),
    /// Quantiles, such as the 99th percentile
    Quantile(quantiles::Args),
    /// The K greatest or least values, in order
    Top(order::TopArgs),
    /// Show the carry tree of a sum, job by job
    Trace(trace::Args),
    /// Time every kernel and operation against the adapter's own ceilings
    Bench(bench::Args),
    /// Find the sizes and algorithms that are fastest on the adapter
    Tune(tune::Args),
    /// Check that the adapter keeps every promise
    Verify(verify::Args),
    /// List the adapters, their limits, and what would be chosen on each
    Info,
    /// Write the complete shaders that ship, for both profiles
    Wgsl(wgsl::Args),
}

impl Command {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Sum(args) => reduce::run(Op::Sum, args),
            Self::Prod(args) => reduce::run(Op::Prod, args),
            Self::Min(args) => reduce::run(Op::Min, args),
            Self::Max(args) => reduce::run(Op::Max, args),
            Self::Argmin(args) => reduce::run(Op::Argmin, args),
            Self::Argmax(args) => reduce::run(Op::Argmax, args),
            Self::Any(args) => reduce::run(Op::Any, args),
            Self::All(args) => reduce::run(Op::All, args),
            Self::Mean(args) => reduce::run(Op::Mean, args),
            Self::Var(args) => reduce::run(Op::Var, args),
            Self::Std(args) => reduce::run(Op::Std, args),
            Self::Stats(args) => reduce::run(Op::Stats, args),
            Self::Describe(args) => describe::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Histogram(args) => histogram::run(args),
            Self::Sort(args) => order::sort(args, Answer::Values),
            Self::Argsort(args) => order::sort(args, Answer::Positions),
            Self::Median(args) => quantiles::median(args),
            Self::Quantile(args) => quantiles::quantile(args),
            Self::Top(args) => order::top(args),
            Self::Trace(args) => trace::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Tune(args) => tune::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Info => info::run(),
            Self::Wgsl(args) => wgsl::run(args),
        }
    }
}
