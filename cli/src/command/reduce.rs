//! `sum`, `min`, `stats` and the other reductions.

use super::aggregate::{AggregateArgs, AggregateCommand};
use super::groups::{self, GroupArgs};
use crate::device::one_of;
use crate::engine::{Op, Schedule};
use crate::failure::{Result, refuse};
use wgpu_reduce::{Grid, Kernel};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// For var, std and stats: divide by the count less D [default: 0]
    #[arg(long, value_name = "D")]
    ddof: Option<u32>,
    /// The kernel that reduces a workgroup's tile [default: tuned]
    #[arg(long, value_name = "K", conflicts_with_all = ["cpu", "axis", "offsets", "keys", "by", "by_file"])]
    #[arg(value_parser = one_of(Kernel::ALL, Kernel::name))]
    kernel: Option<Kernel>,
    /// How the tiles' results are combined [default: auto]
    #[arg(long, value_name = "G", conflicts_with_all = ["cpu", "axis", "offsets", "keys", "by", "by_file"])]
    #[arg(value_parser = one_of(Grid::ALL, Grid::name))]
    grid: Option<Grid>,
    #[command(flatten)]
    aggregate: AggregateArgs,
    #[command(flatten)]
    groups: GroupArgs,
}

pub fn run(op: Op, args: &Args) -> Result<()> {
    if args.ddof.is_some() && !matches!(op, Op::Var | Op::Std | Op::Stats) {
        refuse!("--ddof applies to var, std and stats, not to {op}; leave it out");
    }
    let schedule = Schedule { kernel: args.kernel, grid: args.grid, algorithm: None };
    let command = AggregateCommand { op, scan: None, ddof: args.ddof.unwrap_or(0), schedule };
    if args.groups.are_asked_for() {
        groups::run(&command, &args.aggregate, &args.groups)
    } else {
        command.run(&args.aggregate)
    }
}
