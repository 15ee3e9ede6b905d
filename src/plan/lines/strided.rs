//! A strided view, with as few axes as its strides allow.

use super::array::Shaped;
use crate::plan::core::{Count, Source, View};

/// The column of `Dim::steps` that numbers the results, or the elements of a copy.
pub(crate) const PLACE: usize = 2;

/// One axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dim {
    pub size: u64,
    /// In bytes or texels for each of two zipped ranges, and then in places.
    pub steps: [u64; 3],
}

impl Dim {
    pub const SINGLE: Self = Self { size: 1, steps: [0; 3] };

    /// How far apart its elements lie. Where no range moves, there is nothing to gain by taking them side by side.
    pub fn spacing(&self) -> u64 {
        Some(self.steps[0].max(self.steps[1])).filter(|&step| step > 0).unwrap_or(u64::MAX)
    }

    fn span(&self, column: usize) -> u64 {
        self.size.saturating_sub(1) * self.steps[column]
    }
}

/// From the first element to the last.
pub(crate) fn span(dims: &[Dim], column: usize) -> u64 {
    dims.iter().map(|dim| dim.span(column)).sum()
}

pub(crate) fn count(dims: &[Dim]) -> u64 {
    dims.iter().map(|dim| dim.size).product()
}

/// The axis that spans the most, if together they pass `room`.
pub(crate) fn too_wide(dims: &[Dim], column: usize, room: u64) -> Option<usize> {
    (0..dims.len()).max_by_key(|&axis| dims[axis].span(column)).filter(|_| span(dims, column) > room)
}

/// The same elements in the same order. An axis that steps over just the next one's elements joins it.
pub(crate) fn merged(dims: impl IntoIterator<Item = Dim>) -> Vec<Dim> {
    let mut merged: Vec<Dim> = Vec::new();
    for dim in dims.into_iter().filter(|dim| dim.size != 1) {
        let outer = merged.pop_if(|outer| outer.steps == dim.steps.map(|step| step * dim.size));
        merged.push(Dim { size: dim.size * outer.map_or(1, |outer| outer.size), ..dim });
    }
    merged
}

/// With places in row-major order, `unit` apart.
pub(crate) fn numbered(mut dims: Vec<Dim>, unit: u64) -> Vec<Dim> {
    dims.iter_mut().rfold(unit, |step, dim| {
        dim.steps[PLACE] = step;
        step * dim.size
    });
    dims
}

/// The farthest apart first.
pub(crate) fn in_memory_order(mut dims: Vec<Dim>) -> Vec<Dim> {
    dims.sort_by_key(|dim| std::cmp::Reverse(dim.spacing()));
    merged(dims)
}

/// The one axis of `dims`, unless they are more.
pub(crate) fn only(dims: &[Dim]) -> Option<Dim> {
    (dims.len() <= 1).then(|| dims.first().copied().unwrap_or(Dim::SINGLE))
}

/// As `shaders/source/folds.wgsl` reads them. Addresses wrap there.
pub(crate) fn table(dims: &[Dim]) -> Vec<u32> {
    let words = dims.iter().rev().flat_map(|&Dim { size, steps: [a, b, place] }| [size.max(1), a, b, place]);
    words.map(|word| word as u32).collect()
}

/// Halves `dims` along whichever axis `culprit` names, until it names none. Each part comes with its origin.
pub(crate) fn halved(dims: Vec<Dim>, culprit: impl Fn(&[Dim]) -> Option<usize>) -> Vec<([u64; 3], Vec<Dim>)> {
    let (mut waiting, mut parts) = (vec![([0; 3], dims)], Vec::new());
    while let Some((origin, mut dims)) = waiting.pop() {
        let Some(axis) = culprit(&dims) else {
            parts.push((origin, dims));
            continue;
        };
        let (Dim { size, steps }, mut rest) = (dims[axis], dims.clone());
        (dims[axis].size, rest[axis].size) = (size / 2, size - size / 2);
        waiting.push((std::array::from_fn(|column| origin[column] + size / 2 * steps[column]), rest));
        waiting.push((origin, dims));
    }
    parts
}

/// Its axes have no places yet.
#[derive(Clone, Debug)]
pub(crate) struct Strided {
    pub source: Source,
    /// The axes that are kept, on either side of the last that is worked along.
    pub before: Vec<Dim>,
    pub after: Vec<Dim>,
    pub line: Vec<Dim>,
    pub live_lines: Option<Count>,
    pub live_length: Option<Count>,
}

impl Strided {
    pub fn new(Shaped { source, array, live }: &Shaped) -> Self {
        let (shape, last) = (&array.shape, array.axes.iter().max().copied().unwrap_or(usize::MAX));
        let step = |range: usize, axis: usize| {
            let texel = u64::from(range == 0);
            let unit = source.views.get(range).map_or(texel, |view| view.stride);
            match (array.strides_of(range), &shape[axis + 1..]) {
                // Nothing has bounded a stride that is never taken.
                _ if unit == 0 || shape[axis] == 1 || shape.contains(&0) => 0,
                (Some(strides), _) => strides[axis] * unit,
                (None, []) => unit,
                (None, [between @ .., width]) => {
                    array.row_pitch.unwrap_or(width * unit) * between.iter().product::<u64>()
                }
            }
        };
        let dims = |wanted: &dyn Fn(usize, bool) -> bool| {
            let axes = (0..shape.len()).filter(|axis| wanted(*axis, array.axes.contains(axis)));
            merged(axes.map(|axis| Dim { size: shape[axis], steps: [step(0, axis), step(1, axis), 0] }))
        };
        let [live_lines, live_length] = if last == 0 { [live[1], live[0]] } else { *live };
        Self {
            source: source.clone(),
            before: dims(&|axis, is_along| !is_along && axis < last),
            after: dims(&|axis, _| axis > last),
            line: dims(&|_, is_along| is_along),
            live_lines,
            live_length,
        }
    }

    /// A texture is one range with no view.
    pub fn ranges(&self) -> impl Iterator<Item = Option<View>> {
        self.source.views.iter().copied().map(Some).chain(self.source.texels.map(|_| None))
    }

    /// Those before, along and after a line, if there is no more than one of each.
    pub fn three_axes(&self) -> Option<[Dim; 3]> {
        Some([only(&self.before)?, only(&self.line)?, only(&self.after)?])
    }

    /// The axes that number the lines, with the places of their results.
    pub fn kept(&self) -> Vec<Dim> {
        merged(numbered([&self.before[..], &self.after].concat(), 1))
    }
}
