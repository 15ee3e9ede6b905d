//! Checks of each reduce kernel with each grid strategy.

use super::super::{Builder, Reduce};
use super::check::{Setup::*, *};
use super::trial::{Stop, Trial};
use crate::op::Sum;
use crate::reference::Grouping;
use crate::verify::data::{self, Random};
use crate::verify::probes::Hash;
use crate::{Grid, Kernel};

pub(super) fn checks() -> Vec<Check> {
    let mut checks = vec![
        check(Kernel::Tuned, Grid::MultiPass, &[Hardware, Software, NoSubgroups, SmallHardware], MOST),
        check(Kernel::Tuned, Grid::LastBlock, &[Hardware, Stalled], &[Hardware, Software, Stalled]),
        check(Kernel::Tuned, Grid::Atomic, HARDWARE, BOTH),
    ];
    for &kernel in Kernel::ALL.iter().filter(|&&kernel| kernel != Kernel::Tuned) {
        checks.push(check(kernel, Grid::MultiPass, HARDWARE, HARDWARE));
        checks.extend([Grid::LastBlock, Grid::Atomic].map(|grid| check(kernel, grid, NONE, HARDWARE)));
    }
    checks
}

fn keeps_tree(kernel: Kernel, grid: Grid) -> bool {
    kernel.keeps_tree() && grid != Grid::Atomic
}

fn check(kernel: Kernel, grid: Grid, quick: Setups, full: Setups) -> Check {
    let named = if keeps_tree(kernel, grid) { fixed_tree } else { exact };
    named(&format!("reduce/{kernel}/{grid}"), quick, full).run(move |t| Box::pin(reduce(t, kernel, grid)))
}

async fn reduce(trial: &mut Trial, kernel: Kernel, grid: Grid) -> Result<(), Stop> {
    if kernel != Kernel::Tuned {
        // The other kernels' tiles are far shorter, so a shorter input spans as many.
        trial.longest /= 16;
    }
    let (values, spans) = (trial.values(Random::word), data::spans(trial.longest, 1));
    let choose = |builder: Builder<Reduce<u32, u32>>| builder.kernel(kernel).grid(grid);
    if keeps_tree(kernel, grid) {
        trial.reduce(Hash, &values, &spans, choose, Grouping::Tree).await
    } else {
        trial.reduce(Sum, &values, &spans, choose, Grouping::Any).await
    }
}
