//! The passes of the sort on software adapters: each counts, scans and scatters. See `shaders/software/sort.wgsl`.

use super::kernels::{DIGITS, Kernels};
use super::pass::Pass;
use crate::Result;
use crate::plan::core::{Count, Planner, Source, View};
use crate::plan::scan::Scanner;
use crate::wgsl::{Binding, NONE};

/// Each span's count of each digit, and the scan of those.
#[derive(Debug)]
pub(super) struct Walk {
    spans: u64,
    counts: View,
    places: View,
}

impl Walk {
    pub fn new(planner: &mut Planner, capacity: u64) -> Result<Self> {
        let (limits, spans) = (planner.limits, capacity.div_ceil(planner.platform.tuning().sort_keys.into()));
        let spans = spans.min(limits.workgroups.into()).min((limits.binding_bytes / 4 - 4) / DIGITS).max(1);
        let (counts, places) = (planner.temporary(DIGITS * spans + 1)?, planner.temporary(DIGITS * spans + 1)?);
        Ok(Self { spans, counts, places })
    }

    /// Where a pass that drops keys put each digit's, and where they end.
    pub fn starts(&self) -> View {
        View { stride: 4 * self.spans, ..self.places }.part(0, DIGITS + 1)
    }

    pub fn plan(&self, planner: &mut Planner, kernels: &Kernels, scan: &Scanner, pass: &Pass) -> Result<()> {
        let (limits, digits) = (planner.limits, 1u64 << pass.digit().len());
        // Fewer keys take fewer spans, unless the caller reads the table.
        let (spans, entries) = if pass.len.is_live() && pass.greatest == NONE {
            let spans = pass.len.div_ceil(pass.len.capacity.div_ceil(self.spans).max(1));
            (spans, planner.settled_product(spans, digits.into()))
        } else {
            (self.spans.into(), Count::from(self.spans * digits + 1))
        };
        let groups = spans.div_ceil(kernels.scatter.geometry.workgroup);
        let count = pass.counting(&kernels.count, &limits).groups(groups).set("spans", spans);
        planner.push(count.whole(Binding::Output, self.counts))?;
        let [counts, places] = [self.counts, self.places].map(|table| table.part(0, entries.capacity));
        planner.scoped(|planner| scan.plan(planner, &Source::of(vec![counts], entries), places, None, None))?;
        let scatter = pass.scattering(&kernels.scatter, &limits).groups(groups).set("spans", spans);
        planner.push(scatter.whole(Binding::Table, places))
    }
}
