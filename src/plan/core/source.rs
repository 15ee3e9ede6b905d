//! Where a plan's elements come from, and how a dispatch is pointed at them.

use super::{Count, Dispatch, Range, View};
use crate::config::platform::Limits;
use crate::wgsl::Binding;

/// A rectangle of a texture. Elements are numbered through it in row-major order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Texels {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub samples: u32,
    pub channel: u32,
    /// The number of the source's first element.
    pub first: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// One range, two zipped ones, or none for a texture.
    pub views: Vec<View>,
    pub texels: Option<Texels>,
    pub len: Count,
    /// The index that the operator sees for the first element.
    pub index: u64,
}

/// Eight units in the last place below 1. Textures of up to 2¹⁸ rows then have each row found to within one.
const LOW_BY: f32 = 1.0 - 8.0 * f32::EPSILON;

pub(crate) const STARTS: [&str; 2] = ["input.start_a", "input.start_b"];
pub(crate) const STEPS: [&str; 2] = ["input.step_a", "input.step_b"];

impl Source {
    pub fn of(views: Vec<View>, len: Count) -> Self {
        Self { views, texels: None, len, index: 0 }
    }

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
            self = self.bind(Binding::Words(range), binding).bind(Binding::Vectors(range), binding);
            self = self.set(STARTS[range], start).set(STEPS[range], view.stride);
        }
        if let Some(texels) = source.texels {
            self = self.set("input.start_a", texels.first).set("input.step_a", 1u32).within(texels);
        }
        self.set("input.has_vectors", source.views.iter().all(|view| view.has_vectors()))
            .set("count", source.len)
            .set("input.index_low", source.index)
            .set("input.index_high", source.index >> 32)
    }

    pub fn within(self, texels: Texels) -> Self {
        self.set("rectangle.x", texels.x)
            .set("rectangle.y", texels.y)
            .set("rectangle.width", texels.width.max(1))
            .set("rectangle.reciprocal", (LOW_BY / texels.width.max(1) as f32).to_bits())
            .set("rectangle.channel", texels.channel)
            .set("rectangle.sample_shift", texels.samples.ilog2())
    }

    /// Reads `count` accumulators of the scratch buffer, `step` words apart.
    pub fn read_partials(self, first: u32, step: u32, count: Count) -> Self {
        self.set("input.start_a", first).set("input.step_a", step).set("count", count)
    }

    /// Binds `view`, which fits one window, and sets `field` to its first word there.
    pub fn at_word(self, binding: Binding, field: &'static str, view: View, limits: &Limits) -> Self {
        let (range, start) = view.binding(limits);
        self.bind(binding, range).set(field, start / 4)
    }

    /// Binds all of a buffer of the plan's own, whose elements begin at its start.
    pub fn whole(self, binding: Binding, view: View) -> Self {
        self.bind(binding, Range { buffer: view.buffer, offset: 0, size: view.offset + view.room })
    }

    /// Writes results to `view`, which fits one window.
    pub fn write(self, view: View, limits: &Limits) -> Self {
        let (binding, start) = view.binding(limits);
        let unit = u64::from(view.layout.alignment());
        self.bind(Binding::Output, binding)
            .set("output.start", start / unit)
            .set("output.step", view.stride / unit)
            .set("output.is_final", true)
    }

    /// Tells `finish` how many elements the first result holds.
    pub fn holding(self, count: Count) -> Self {
        self.set("output.held_low", count).set("output.held_high", count.capacity >> 32)
    }
}
