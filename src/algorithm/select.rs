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

/// The scratch words of the matches before a window, of those through it, and of all.
#[derive(Clone, Copy)]
struct CountWords {
    before: u32,
    carry: u32,
    total: u32,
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
        let (mut before, mut seen) = (NONE, 0);
        for source in sources {
            let size = source.window(&planner.limits).min(largest);
            planner.scoped(|planner| {
                planner.clear_ahead(source.len.capacity.div_ceil(size), size.div_ceil(tile), 1)?;
                for (first, count) in pieces(source.len.capacity, size) {
                    let carry = if before == total + 1 { total + 2 } else { total + 1 };
                    seen += count;
                    let counts = CountWords { before, carry, total };
                    self.plan_window(planner, &source.part(first, count), output, output.len.min(seen), counts)?;
                    before = carry;
                }
                Ok(())
            })?;
        }
        Ok(Matched(total))
    }

    /// One dispatch for each binding of the `reachable` places of `output` that this window could write.
    fn plan_window(
        &self,
        planner: &mut Planner,
        window: &Source,
        output: View,
        reachable: u64,
        counts: CountWords,
    ) -> Result<()> {
        let tiles = window.len.div_ceil(self.shader.geometry.tile());
        for (lowest, places) in pieces(reachable.max(1), output.window(&planner.limits)) {
            let (binding, start) = output.part(lowest, places.min(reachable)).binding(&planner.limits);
            let dispatch = Dispatch::new(&self.shader, tiles)
                .read(window, &planner.limits)
                .bind(Slot::Output, binding)
                .set(Field::TargetStart, start.wrapping_sub(lowest * output.stride))
                .set(Field::TargetStep, output.stride)
                .set(Field::Lowest, lowest)
                .set(Field::Highest, if lowest + places >= reachable { NONE.into() } else { lowest + places })
                .set(Field::Capacity, reachable)
                .set(Field::Before, counts.before)
                .set(Field::Carry, counts.carry)
                .set(Field::Total, counts.total);
            planner.scoped(|planner| {
                let dispatch = planner.with_protocol(dispatch, tiles.capacity, 1)?;
                planner.push(dispatch)
            })?;
        }
        Ok(())
    }
}
