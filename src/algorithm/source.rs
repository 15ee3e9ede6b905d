//! Where a plan's elements come from, and how a dispatch is pointed at them.

use super::{Count, Dispatch, View};
use crate::shader::{Field, Limits, Slot};

/// A rectangle of a texture. Elements are numbered through it in row-major order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Texels {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub samples: u32,
    /// The number of the source's first element.
    pub first: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// One range, two zipped ones, or none for a texture.
    pub views: Vec<View>,
    pub texels: Option<Texels>,
    pub len: Count,
    /// What the operator is told of the first element.
    pub index: u64,
}

pub(super) const STARTS: [Field; 2] = [Field::StartA, Field::StartB];
pub(super) const STEPS: [Field; 2] = [Field::StepA, Field::StepB];

impl Source {
    pub fn part(&self, first: u64, size: u64) -> Self {
        let len = self.len.window(first, size);
        Self {
            views: self.views.iter().map(|view| view.part(first, len.capacity)).collect(),
            texels: self.texels.map(|texels| Texels { first: texels.first + first, ..texels }),
            len,
            index: self.index.wrapping_add(first),
        }
    }

    /// The largest power of two of elements that one dispatch can bind and count.
    pub fn window(&self, limits: &Limits) -> u64 {
        self.views.iter().map(|view| view.window(limits)).fold(1 << 30, u64::min)
    }
}

impl Dispatch {
    /// Reads all of `source`, which fits one window.
    pub fn read(mut self, source: &Source, limits: &Limits) -> Self {
        for (range, view) in source.views.iter().enumerate() {
            let (binding, start) = view.binding(limits);
            self = self.bind(Slot::Words(range), binding).bind(Slot::Vectors(range), binding);
            self = self.set(STARTS[range], start).set(STEPS[range], view.stride);
        }
        if let Some(texels) = source.texels {
            self = self.set(Field::StartA, texels.first).set(Field::StepA, 1u32).within(texels);
        }
        self.set(Field::Vectors, source.views.iter().all(|view| view.has_vectors()))
            .set(Field::Count, source.len)
            .set(Field::IndexLow, source.index)
            .set(Field::IndexHigh, source.index >> 32)
    }

    pub(super) fn within(self, texels: Texels) -> Self {
        self.set(Field::TexelX, texels.x)
            .set(Field::TexelY, texels.y)
            .set(Field::TexelWidth, texels.width.max(1))
            .set(Field::Samples, texels.samples)
    }

    /// Reads `count` accumulators of the scratch buffer, `step` words apart.
    pub fn read_partials(self, first: u32, step: u32, count: Count) -> Self {
        self.set(Field::StartA, first).set(Field::StepA, step).set(Field::Count, count)
    }

    /// Writes results to `view`, which fits one window.
    pub fn write(self, view: View, limits: &Limits) -> Self {
        let (binding, start) = view.binding(limits);
        self.bind(Slot::Output, binding)
            .set(Field::TargetStart, start / 4)
            .set(Field::TargetStep, view.stride / 4)
            .set(Field::Finishes, true)
    }

    /// Tells `finish` how many elements the first result holds.
    pub fn holding(self, count: Count) -> Self {
        self.set(Field::HeldLow, count).set(Field::HeldHigh, count.capacity >> 32)
    }
}
