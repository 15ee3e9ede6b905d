//! Runs a dispatch: one workgroup at a time, and in each one subgroup at a time, from barrier to barrier.

mod buffers;
mod registers;
mod subgroup;
mod workgroup_memory;

pub use buffers::{Buffer, LINE_BYTES, Range, Words, lock};

use crate::fault::Result;
use crate::program::{Fixed, Program};
use crate::{Counts, Fault};
use buffers::Buffers;
use naga::BuiltIn;
use registers::Registers;
use subgroup::{Machine, Subgroup};
use workgroup_memory::WorkgroupMemory;

/// The size of a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Lanes {
    #[value(name = "32")]
    Narrow = 32,
    #[value(name = "64")]
    Wide = 64,
}

/// How workgroups, and the subgroups of each, take their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Forward,
    Reverse,
}

pub fn dispatch(program: &Program, bindings: &[Range], grid: [u32; 3], lanes: Lanes, order: Order) -> Result<Counts> {
    let workgroups: u64 = grid.map(u64::from).iter().product();
    let mut machine = Machine {
        buffers: Buffers::new(bindings)?,
        workgroup_memory: WorkgroupMemory::new(program.workgroup_words),
        counts: Counts { dispatches: 1, workgroups, ..Counts::default() },
    };
    let value = |fixed: &Fixed| match *fixed {
        Fixed::Constant(word) => Ok(word),
        Fixed::Uniform { binding, word } => machine.buffers.word(binding, word).map(|word| *word),
        Fixed::ArrayLength { binding, start, stride } => {
            Ok(machine.buffers.len(binding).saturating_sub(start) / stride)
        }
    };
    let fixed = program.fixed.iter().map(value).collect::<Result<Vec<u32>>>()?;

    let (lanes, invocations) = (lanes as u32, program.workgroup_size.iter().product::<u32>());
    let new_subgroup = |_| Subgroup::new(program, Registers::new(lanes, &fixed, program.registers));
    let mut subgroups: Vec<Subgroup> = (0..invocations.div_ceil(lanes)).map(new_subgroup).collect();
    let in_turn = |turn: u64, all: u64| if order == Order::Reverse { all - 1 - turn } else { turn };
    for turn in 0..workgroups {
        let workgroup = coordinates(in_turn(turn, workgroups), grid);
        machine.workgroup_memory.reset(program.zeroes_workgroup_memory);
        let count = subgroups.len() as u64;
        for (subgroup, turn) in subgroups.iter_mut().zip(0..) {
            let first = in_turn(turn, count) as u32 * lanes;
            subgroup.start((invocations - first).min(lanes));
            for &(built_in, reg) in &program.built_ins {
                let value =
                    |lane| built_in_value(built_in, program.workgroup_size, grid, workgroup, lanes, first + lane);
                subgroup.registers.set_vectors(reg, value);
            }
        }
        run_workgroup(program, &mut subgroups, &mut machine)
            .map_err(|fault| fault.at(&format!("in workgroup {workgroup:?}")))?;
        for subgroup in &subgroups {
            machine.counts.instructions += subgroup.instructions;
            machine.counts.path = machine.counts.path.max(subgroup.instructions);
        }
    }
    Ok(machine.counts)
}

fn run_workgroup(program: &Program, subgroups: &mut [Subgroup], machine: &mut Machine<'_>) -> Result<()> {
    loop {
        let stops = subgroups.iter_mut().map(|subgroup| subgroup.run_to_barrier(program, machine));
        let stops = stops.collect::<Result<Vec<Option<usize>>>>()?;
        let Some(&barrier) = stops.iter().flatten().next() else { return Ok(()) };
        if stops.iter().any(|&stop| stop != Some(barrier)) {
            return Err(Fault::MissedBarrier("a whole subgroup is elsewhere".into()).at(&program.place_of(barrier)));
        }
    }
}

fn coordinates(index: u64, extents: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = extents.map(u64::from);
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

fn built_in_value(which: BuiltIn, size: [u32; 3], grid: [u32; 3], group: [u32; 3], lanes: u32, index: u32) -> [u32; 3] {
    let local = || coordinates(index.into(), size);
    match which {
        BuiltIn::WorkGroupId => group,
        BuiltIn::NumWorkGroups => grid,
        BuiltIn::LocalInvocationId => local(),
        BuiltIn::GlobalInvocationId => std::array::from_fn(|axis| group[axis] * size[axis] + local()[axis]),
        BuiltIn::LocalInvocationIndex => [index; 3],
        BuiltIn::SubgroupInvocationId => [index % lanes; 3],
        BuiltIn::SubgroupId => [index / lanes; 3],
        BuiltIn::SubgroupSize => [lanes; 3],
        BuiltIn::NumSubgroups => [size.iter().product::<u32>().div_ceil(lanes); 3],
        _ => unreachable!("the compiler takes no other"),
    }
}
