//! Keys that a user's function makes of the elements. It runs once for each, so it may round as it likes.

use crate::Result;
use crate::plan::core::{Dispatch, Planner, Source, View, power_of_two_floor, split};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, Shader};

/// The elements of an invocation, unless the function's loops are long.
const RUN: u64 = 8;

/// `inner` works on the keys.
#[derive(Debug)]
pub(crate) struct Keyed<P> {
    pub linked: LinkedSpec,
    pub inner: P,
    pub write: Shader,
    key: Layout,
}

impl<P> Keyed<P> {
    /// `linked` has the function beside its operator, which is not used.
    pub fn new(linked: LinkedSpec, key: Layout, inner: P) -> Result<Self> {
        Ok(Self { write: linked.write_keys(key)?, linked, inner, key })
    }

    pub fn keys_of(&self, planner: &mut Planner, source: &Source) -> Result<View> {
        let (limits, keys) = (planner.limits, planner.temporary_of(self.key, source.len.capacity)?);
        let run =
            power_of_two_floor(planner.platform.loop_budget() / (1 + u64::from(self.linked.op.key_steps))).min(RUN);
        let share = run * u64::from(self.write.geometry.workgroup);
        let window = source.window(&limits).min(keys.window(&limits)).min(u64::from(limits.workgroups) * share);
        for (first, count) in split(keys.len, window) {
            let part = source.part(first, count);
            let dispatch = Dispatch::new(&self.write, part.len.div_ceil(share)).read(&part, &limits);
            planner.push(dispatch.set("share", share).write(keys.part(first, count), &limits))?;
        }
        Ok(keys)
    }
}
