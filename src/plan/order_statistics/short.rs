//! Lines that are sorted in workgroup memory, many to a workgroup, and where the best of any line go.

use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, KeyOrder, View};
use crate::plan::lines::batch::read_lines;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Result, Scalar};

#[derive(Debug)]
pub(crate) struct ShortLines {
    pub shader: Shader,
    scalar: Scalar,
}

impl ShortLines {
    /// Writes each line's first k elements. They may be a top-k's candidates.
    pub fn taking_best(linked: &LinkedSpec, of_candidates: bool) -> Result<Self> {
        let shader = linked.of_short_lines(true).with("OF_CANDIDATES", of_candidates);
        Ok(Self { shader: shader.finish("short_lines::take_best")?, scalar: linked.inputs[0].scalar })
    }

    pub fn finding_quantiles(linked: &LinkedSpec) -> Result<Self> {
        let shader = linked.of_short_lines(false).with("SORTS", true);
        Ok(Self { shader: shader.finish("quantiles::of_short_lines")?, scalar: linked.inputs[0].scalar })
    }

    pub fn longest(&self) -> u64 {
        self.shader.geometry.tile().into()
    }

    /// The lines of a workgroup.
    pub fn share(&self, length: u64) -> u64 {
        self.longest() / length.next_power_of_two()
    }

    /// Those of a dispatch.
    pub fn most_lines(&self, length: u64, limits: &Limits) -> u64 {
        self.share(length) * u64::from(limits.workgroups)
    }

    /// `order` is that of the widened elements.
    pub fn over(&self, group: &LineGroup, order: KeyOrder, limits: &Limits) -> Dispatch {
        let (length, share) = (group.length.capacity, self.share(group.length.capacity));
        let dispatch = Dispatch::new(&self.shader, group.lines.div_ceil(share)).keyed(self.scalar, order);
        read_lines(dispatch.shaped_as(group).set("share", share), &group.inputs, group.texels, &(0..length), limits)
    }
}

/// Values and their positions, each within a binding and in different buffers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Best {
    pub values: Option<View>,
    pub positions: Option<View>,
}

/// What `shaders/kernels/short_lines.wgsl` writes as an element's position.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Second {
    Nothing,
    /// In its line.
    Positions,
    /// In the whole array.
    Indices,
    /// The word at that index.
    Payloads(View),
}

impl Dispatch {
    pub fn second(self, second: Second, limits: &Limits) -> Self {
        match second {
            Second::Nothing => self.set("second", 0u32),
            Second::Positions => self.set("second", 1u32),
            Second::Indices => self.set("second", 2u32),
            Second::Payloads(words) => (self.at_word(Binding::Words(Binding::SIDE), "payload_start", words, limits))
                .set("payload_step", words.stride / 4)
                .set("second", 3u32),
        }
    }

    pub fn bind_best(mut self, best: Best, limits: &Limits) -> Self {
        if let Some(to) = best.values {
            self =
                self.at_word(Binding::Output, "best.values_start", to, limits).set("best.values_step", to.stride / 4);
        }
        if let Some(to) = best.positions {
            self = self.at_word(Binding::SecondOutput, "best.positions_start", to, limits);
            self = self.set("best.positions_step", to.stride / 4);
        }
        self
    }

    /// Writes `k` results for each line of `group`, which has the shape of `array` with k in the axis's place.
    pub fn write_best(self, best: Best, array: &LineArray, group: &LineGroup, k: u64, limits: &Limits) -> Self {
        let along = array.side_by_side;
        // Where a pitch splits the lines that lie side by side into rows, a group has only those of one slab.
        let outer = if array.inner.capacity < along { array.inner.capacity } else { along * k };
        (self.bind_best(best, limits).set("axis.output_outer_step", outer))
            .set("best.first", group.first_line / along * along * k + group.first_line % along)
            .set("best.along", along)
    }
}
