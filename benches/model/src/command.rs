//! What an encoder records.

use crate::fault::Result;
use crate::program::Program;
use crate::run::{self, LINE_BYTES, Lanes, Order, Range, Words, lock};
use crate::{Counts, Fault, Step};
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_WORKGROUPS: u32 = 65_535;

/// The buffers of a bind group, by their binding numbers.
pub(crate) type BindGroup = Arc<BTreeMap<u32, Range>>;

#[derive(Debug)]
pub(crate) enum Command {
    Copy { from: Range, to: Range },
    Clear(Range),
    Dispatch { program: Result<Arc<Program>>, groups: BTreeMap<u32, BindGroup>, grid: Grid },
}

#[derive(Debug)]
pub(crate) enum Grid {
    Direct([u32; 3]),
    Indirect(Range),
}

impl Command {
    pub fn run(&self, lanes: Lanes, order: Order) -> Result<Step> {
        let streamed = |label: &str, bytes: u64| {
            let counts = Counts { bytes, requests: bytes.div_ceil(LINE_BYTES), ..Counts::default() };
            Ok(Step { label: label.into(), counts })
        };
        match self {
            Self::Copy { from, to } => {
                write(to, &read(from)?)?;
                streamed("copy", 2 * from.size)
            }
            Self::Clear(range) => {
                write(range, &vec![0; range.size as usize])?;
                streamed("clear", range.size)
            }
            Self::Dispatch { program, groups, grid } => {
                let program = program.clone()?;
                let grid: [u32; 3] = match grid {
                    Grid::Direct(grid) => *grid,
                    Grid::Indirect(range) => bytemuck::pod_read_unaligned(&read(range)?),
                };
                if grid.iter().any(|&extent| extent > MOST_WORKGROUPS) {
                    return Err(Fault::Invalid(format!("`{}` is given {grid:?} workgroups", program.label)));
                }
                let bound = |place: &naga::ResourceBinding| {
                    let range = groups.get(&place.group).and_then(|group| group.get(&place.binding));
                    range.cloned().ok_or_else(|| Fault::Invalid(format!("`{}` lacks its {place:?}", program.label)))
                };
                let bindings = program.bindings.iter().map(bound).collect::<Result<Vec<Range>>>()?;
                let counts = run::dispatch(&program, &bindings, grid, lanes, order)?;
                Ok(Step { label: program.label.clone(), counts })
            }
        }
    }
}

pub(crate) fn read(range: &Range) -> Result<Vec<u8>> {
    Ok(bytes_of(&mut lock(&range.buffer), range)?.to_vec())
}

pub(crate) fn write(range: &Range, bytes: &[u8]) -> Result<()> {
    bytes_of(&mut lock(&range.buffer), range)?.copy_from_slice(bytes);
    Ok(())
}

fn bytes_of<'a>(words: &'a mut Words, range: &Range) -> Result<&'a mut [u8]> {
    let (bytes, Range { offset, size, .. }) = (bytemuck::cast_slice_mut(words), range);
    let past_end = Fault::OutOfBounds(format!("{size} bytes from {offset}, in a buffer of {}", bytes.len()));
    bytes.get_mut(*offset as usize..(offset + size) as usize).ok_or(past_end)
}
