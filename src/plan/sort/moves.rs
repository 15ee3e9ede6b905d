//! Moves elements of any type by their positions, and makes the words that a sort goes by.

use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, View, split};
use crate::wgsl::{Binding, LinkedSpec, Shader, SourceKind};
use crate::{Error, Result, Scalar};

/// The most words or narrow scalars of an element, which one workgroup loops over.
const MOST_UNITS: u32 = 1 << 16;

/// Which element goes to each of `len` places: that at its position, or else that of its own number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origins {
    /// Dense words within one binding.
    pub positions: Option<View>,
    /// What that is then divided by, unless it is 0.
    pub divisor: Count,
    pub len: Count,
}

impl Origins {
    pub fn at(positions: Option<View>, len: Count) -> Self {
        Self { positions, divisor: 0u32.into(), len }
    }
}

#[derive(Debug)]
pub(crate) struct Mover {
    pub linked: LinkedSpec,
    gather: Shader,
    gather_narrow: Shader,
    key_words: Shader,
    origins: Shader,
    copy_texels: Option<Shader>,
}

impl Mover {
    pub fn new(linked: LinkedSpec) -> Result<Self> {
        let platform = &linked.platform;
        Ok(Self {
            gather: platform.mover("gather")?,
            gather_narrow: platform.mover("gather_narrow")?,
            key_words: platform.mover("key_words")?,
            origins: platform.mover("origins")?,
            copy_texels: (linked.source != SourceKind::Buffers).then(|| linked.copy_texels()).transpose()?,
            linked,
        })
    }

    /// Those that buffers of whole words need.
    pub fn of_words(&self) -> Vec<&Shader> {
        vec![&self.gather, &self.key_words, &self.origins]
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [&self.gather, &self.gather_narrow, &self.key_words].into_iter().chain(&self.copy_texels).collect()
    }

    /// The ranges of `source`. A texture is copied into one.
    pub fn buffered(&self, planner: &mut Planner, source: &Source) -> Result<Vec<View>> {
        let Some(shader) = self.copy_texels.as_ref() else { return Ok(source.views.clone()) };
        let copy = planner.temporary_of(self.linked.inputs[0], source.len.capacity)?;
        for (first, count) in split(copy.len, copy.window(&planner.limits)) {
            let dispatch = Dispatch::new(shader, 0u32).read(&source.part(first, count), &planner.limits);
            let dispatch = dispatch.shared_out(planner, count.into(), 1);
            planner.push(into(dispatch, copy.part(first, count), planner))?;
        }
        Ok(vec![copy])
    }

    pub fn gather(&self, planner: &mut Planner, from: View, origins: Origins, to: View) -> Result<()> {
        let (layout, units) = (from.layout, from.layout.words());
        if units > MOST_UNITS {
            return Err(Error::Unsupported(format!(
                "elements of {} bytes are too large to move; sort their positions instead",
                layout.size
            )));
        }
        let dispatch = Dispatch::new(if layout.is_narrow() { &self.gather_narrow } else { &self.gather }, 0u32);
        let dispatch = dispatch.set("units", units).set("bytes", layout.alignment());
        over_windows(planner, &dispatch, from, origins, to, units)
    }

    /// Gathers each range into its output. One that is its own output is copied first.
    pub fn gather_all(&self, planner: &mut Planner, ranges: &[(View, View)], origins: Origins) -> Result<()> {
        for &(mut from, to) in ranges {
            if from.overlaps(to) {
                let copy = planner.temporary_of(from.layout, from.len)?;
                self.gather(planner, from, Origins::at(None, origins.len), copy)?;
                from = copy;
            }
            self.gather(planner, from, origins, to)?;
        }
        Ok(())
    }

    /// The high or low word of the key of each number.
    pub fn key_words(
        &self,
        planner: &mut Planner,
        (numbers, order): (View, KeyOrder),
        is_high: bool,
        origins: Origins,
        to: View,
    ) -> Result<()> {
        let dispatch = Dispatch::new(&self.key_words, 0u32).ordered(order).set("bytes", numbers.size());
        // Any byte but 0 is true.
        let dispatch = if order.scalar == Scalar::Bool { dispatch.set("greatest", 1u32 << 24) } else { dispatch };
        over_windows(planner, &dispatch.set("takes_high", is_high), numbers, origins, to, 1)
    }

    /// Writes the origins themselves, within one binding.
    pub fn write_origins(&self, planner: &mut Planner, origins: Origins, to: View) -> Result<()> {
        let dispatch = from_origins(Dispatch::new(&self.origins, 0u32), origins, (0, to.len), 1, planner);
        planner.push(into(dispatch, to, planner))
    }
}

fn into(dispatch: Dispatch, to: View, planner: &Planner) -> Dispatch {
    let (binding, start) = to.binding(&planner.limits);
    dispatch.bind(Binding::Output, binding).set("to", start).set("to_step", to.stride)
}

fn from_origins(
    dispatch: Dispatch,
    origins: Origins,
    (first, count): (u64, u64),
    units: u32,
    planner: &Planner,
) -> Dispatch {
    let dispatch = dispatch.shared_out(planner, origins.len.window(first, count), units);
    let dispatch = dispatch.set("first_place", first).set("divisor", origins.divisor);
    match origins.positions {
        Some(positions) => dispatch.at_word(Binding::Table, "positions", positions.part(first, count), &planner.limits),
        None => dispatch,
    }
}

/// A dispatch for each window of `to`, and each window of `from` that may hold some of its elements.
fn over_windows(
    planner: &mut Planner,
    dispatch: &Dispatch,
    from: View,
    origins: Origins,
    to: View,
    units: u32,
) -> Result<()> {
    let is_scattered = origins.positions.is_some() || origins.divisor.capacity > 0;
    let reach =
        |view: View| if view.fits_binding(&planner.limits) { view.len.max(1) } else { view.window(&planner.limits) };
    let (read, written) = (reach(from), reach(to));
    for (first, count) in split(origins.len.capacity, if is_scattered { written } else { written.min(read) }) {
        let placed = into(
            from_origins(dispatch.clone(), origins, (first, count), units, planner),
            to.part(first, count),
            planner,
        );
        let windows = if is_scattered { split(from.len, read).collect() } else { vec![(first, count)] };
        for (first_bound, bound) in windows {
            let (binding, start) = from.part(first_bound, bound).binding(&planner.limits);
            let dispatch = placed.clone().bind(Binding::Words(0), binding).set("input.start_a", start);
            planner
                .push(dispatch.set("input.step_a", from.stride).set("first_bound", first_bound).set("bound", bound))?;
        }
    }
    Ok(())
}
