//! Stable compaction.

use super::{Dispatch, Planner, Source, View, pieces};
use crate::shader::kernels::Kept;
use crate::shader::{Field, NONE, Parts, Shader, Slot, Utility};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Selector {
    pub parts: Parts,
    pub shader: Shader,
}

/// The scratch word that holds how many elements matched, whether or not they fitted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matched(u32);

impl Matched {
    /// Writes how many fitted `capacity`.
    pub fn count(self, planner: &mut Planner, capacity: u64, view: View) -> Result<()> {
        planner.push(self.report(planner, capacity, view)?)
    }

    /// Writes 1 if any did not, else 0.
    pub fn overflow(self, planner: &mut Planner, capacity: u64, view: View) -> Result<()> {
        planner.push(self.report(planner, capacity, view)?.set(Field::Level, 1u32))
    }

    fn report(self, planner: &Planner, capacity: u64, view: View) -> Result<Dispatch> {
        let report = planner.utility(Utility::Report, 1u32)?.write(view, &planner.limits);
        Ok(report.set(Field::Total, self.0).set(Field::Capacity, capacity.min(NONE.into())))
    }
}

impl Selector {
    /// `parts` holds an operator from `predicates::counting`.
    pub fn new(parts: Parts, kept: Kept) -> Result<Self> {
        let mut geometry = parts.walk(parts.target.tuning().select, parts.chunk(), false);
        // A leaf takes two words of workgroup memory: its marks and its count.
        geometry.leaves = geometry.leaves.min(1024 / geometry.workgroup).min(32);
        Ok(Self { shader: parts.select(kept, geometry)?, parts })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        vec![&self.shader]
    }

    /// Selects from each source in turn, as from one.
    pub fn plan(&self, planner: &mut Planner, sources: &[Source], output: View) -> Result<Matched> {
        if sources.iter().map(|source| source.len.capacity).sum::<u64>() >= NONE.into() {
            return Err(Error::Unsupported(
                "a select counts in 32 bits; split an input of 2³² - 1 elements or more".into(),
            ));
        }
        let geometry = self.shader.geometry;
        let tile = u64::from(geometry.tile());
        let largest = Planner::protocol_tiles(&self.parts, self.parts.tile_steps(geometry)) * tile;
        let total = planner.scratch(3);
        // An empty input writes no total.
        if sources.iter().all(|source| source.len.is_live() || source.len.capacity == 0) {
            planner.clear(total, 1)?;
        }
        let output_window = output.window(&planner.limits);
        let (mut before, mut seen) = (NONE, 0);
        for source in sources {
            let size = source.window(&planner.limits).min(largest);
            planner.scoped(|planner| {
                planner.clear_ahead(source.len.capacity.div_ceil(size), size.div_ceil(tile), 1)?;
                for (first, count) in pieces(source.len.capacity, size) {
                    let window = source.part(first, count);
                    let carry = if before == total + 1 { total + 2 } else { total + 1 };
                    seen += count;
                    let reachable = output.len.min(seen);
                    for (lowest, places) in pieces(reachable.max(1), output_window) {
                        let (binding, start) = output.part(lowest, places.min(reachable)).binding(&planner.limits);
                        let dispatch = Dispatch::new(&self.shader, window.len.div_ceil(tile))
                            .read(&window, &planner.limits)
                            .bind(Slot::Output, binding)
                            .set(Field::TargetStart, start.wrapping_sub(lowest * output.stride))
                            .set(Field::TargetStep, output.stride)
                            .set(Field::Lowest, lowest)
                            .set(
                                Field::Highest,
                                if lowest + places >= reachable { NONE.into() } else { lowest + places },
                            )
                            .set(Field::Capacity, reachable)
                            .set(Field::Before, before)
                            .set(Field::Carry, carry)
                            .set(Field::Total, total);
                        planner.scoped(|planner| {
                            let dispatch = planner.with_protocol(dispatch, count.div_ceil(tile), 1)?;
                            planner.push(dispatch)
                        })?;
                    }
                    before = carry;
                }
                Ok(())
            })?;
        }
        Ok(Matched(total))
    }
}
