//! The arguments of a caller's own indirect dispatch.

use super::runtime::{Context, Plan, Slice};
use crate::plan::Utility;
use crate::types::Layout;
use crate::wgsl::Binding;
use crate::{Error, Result};

impl Context {
    /// Plans the arguments of `dispatch_workgroups_indirect` that give a workgroup to each `per_workgroup` of `count`
    /// elements. The first call on a context creates a small pipeline.
    ///
    /// Workgroups beyond the device's limit fold into y and z, and a few may then be spare. So your shader numbers its
    /// workgroup `id.x + groups.x * (id.y + groups.y * id.z)`, and compares each element with the count.
    ///
    /// ```
    /// use wgpu_reduce::blocking::Gpu;
    ///
    /// let gpu = Gpu::open()?;
    /// let (count, arguments) = (gpu.upload(&[1000])?, gpu.allocate(1)?);
    /// gpu.run(&gpu.context().dispatch_arguments(&count, 64, &arguments)?)?;
    /// assert_eq!(gpu.read(&arguments)?, [[16, 1, 1]]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn dispatch_arguments(
        &self,
        count: impl Into<Slice<u32>>,
        per_workgroup: u32,
        arguments: impl Into<Slice<[u32; 3]>>,
    ) -> Result<Plan> {
        if per_workgroup == 0 {
            return Err(Error::Range("a workgroup takes 0 elements; give it 1 or more".into()));
        }
        self.bind(|binder| {
            let count = binder.fixed("count", &count.into().raw, Layout::WORD)?.take("count", 1, "to be read")?;
            binder.planner.access.read("count", count);
            let (arguments, limits) =
                (binder.single("output", &arguments.into().raw, Layout::of::<[u32; 3]>()?)?, binder.planner.limits);
            let dispatch = (binder.planner.utility(Utility::DispatchArguments, 1u32)?)
                .at_word(Binding::Words(0), "input_word", count, &limits)
                .at_word(Binding::Output, "output_word", arguments, &limits)
                .set("share", per_workgroup)
                .set("most_groups", limits.workgroups);
            binder.planner.push(dispatch)
        })
    }
}
