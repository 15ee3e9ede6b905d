//! `scan`: a result for each prefix.

use super::aggregate::{AggregateArgs, AggregateCommand};
use crate::device::one_of;
use crate::engine::{Op, Schedule};
use crate::failure::Result;
use wgpu_reduce::ScanAlgorithm;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ScanOp {
    Sum,
    Prod,
    Min,
    Max,
}

#[derive(clap::Args, Debug)]
pub struct Args {
    /// What is accumulated
    op: ScanOp,
    /// Leave each element out of its own output
    #[arg(long)]
    exclusive: bool,
    /// The scan algorithm [default: auto]
    #[arg(long, value_name = "A", conflicts_with_all = ["cpu", "axis", "offsets", "keys"])]
    #[arg(value_parser = one_of(ScanAlgorithm::ALL, ScanAlgorithm::name))]
    algorithm: Option<ScanAlgorithm>,
    #[command(flatten)]
    aggregate: AggregateArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let op = match args.op {
        ScanOp::Sum => Op::Sum,
        ScanOp::Prod => Op::Prod,
        ScanOp::Min => Op::Min,
        ScanOp::Max => Op::Max,
    };
    let schedule = Schedule { algorithm: args.algorithm, ..Schedule::default() };
    AggregateCommand { op, scan: Some(args.exclusive), ddof: 0, schedule }.run(&args.aggregate)
}
