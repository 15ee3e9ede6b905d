//! Several outputs for each item: a scan of the counts, and then `shaders/kernels/expand.wgsl`.

use crate::op::predicates;
use crate::plan::core::{Dispatch, Planner, Source, Spec, View, power_of_two_floor, split};
use crate::plan::map::share_of;
use crate::plan::scan::Scanner;
use crate::plan::select::Matched;
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, NONE, Shader};
use crate::{Error, Result, ScanAlgorithm};

/// The loop iterations of the two searches for an output's item.
const SEARCH_STEPS: u64 = 64;

#[derive(Debug)]
pub(crate) struct Expander {
    /// It has the function beside its operator, which is not used.
    pub linked: LinkedSpec,
    scanner: Scanner,
    shader: Shader,
}

impl Expander {
    pub fn new(linked: LinkedSpec) -> Result<Self> {
        let sums = Spec::counting(predicates::saturating_sum(), vec![Layout::WORD]).link(&linked.platform)?;
        let shader = linked.mapping(linked.output, 1).finish("kernels::expand::expand", "expand")?;
        Ok(Self { scanner: Scanner::new(sums, ScanAlgorithm::Auto, false, false)?, shader, linked })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [vec![&self.shader], self.scanner.shaders()].concat()
    }

    /// `counts` is as long as `items`.
    pub fn plan(&self, planner: &mut Planner, items: &Source, counts: View, output: View) -> Result<Matched> {
        let limits = planner.limits;
        let ends = planner.temporary(counts.len)?;
        if !items.views.iter().chain([&ends]).all(|view| view.fits_binding(&limits)) {
            return Err(
                planner.too_small("`max_storage_buffer_binding_size`, which must hold all items, and 4 bytes for each")
            );
        }
        if output.len >= NONE.into() {
            return Err(Error::Unsupported(
                "an expansion counts in 32 bits; give it an output below 2³² - 1 elements".into(),
            ));
        }
        planner.scoped(|planner| self.scanner.plan(planner, &Source::of(vec![counts], items.len), ends, None, None))?;
        let (total, steps) = (planner.scratch(1), SEARCH_STEPS + self.linked.mapping_steps(output.layout));
        let share = share_of(planner, &self.shader, steps);
        let window = output.window(&limits).min(power_of_two_floor(limits.workgroups.into()) * share);
        // Even with no room for an output, one workgroup reports the total.
        for (first, count) in split(output.len.max(1), window) {
            let part = output.part(first, count.min(output.len));
            let expand = (Dispatch::new(&self.shader, count.div_ceil(share)).read(items, &limits).write(part, &limits))
                .whole(Binding::Table, ends)
                .set("share", share)
                .set("first_place", first)
                .set("end_place", first + part.len)
                .set("total", if first == 0 { total } else { NONE });
            planner.push(expand)?;
        }
        Ok(Matched::in_scratch(total))
    }
}
