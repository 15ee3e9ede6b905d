//! Binary searches of sorted keys. See `shaders/kernels/bounds.wgsl`.

use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, View, power_of_two_floor, split};
use crate::plan::map::share_of;
use crate::plan::order_statistics::keys::widened;
use crate::wgsl::{Binding, LinkedSpec, NONE, Reads, Shader};
use crate::{Error, Result};

/// The most loop iterations of one search.
const SEARCH_STEPS: u64 = 34;

#[derive(Debug)]
pub(crate) struct Bounder {
    pub linked: LinkedSpec,
    of_queries: Shader,
    of_numbers: Shader,
}

/// What is searched for. There is one for each element of the output.
#[derive(Clone, Copy)]
pub(crate) enum Queries {
    /// The keys and the queries each make so many `rows`.
    Given { view: View, len: Count, is_upper: bool, rows: u64 },
    /// The numbers from 0 up, among the keys without their lowest `shift` bits.
    Numbers { shift: u32 },
}

impl Bounder {
    pub fn new(linked: LinkedSpec) -> Result<Self> {
        let key = linked.inputs[0];
        let shader = |of_numbers, label| {
            (linked.reading(Reads::Elements, linked.platform.plain_geometry()).with_range("b", 1, key))
                .with("LONG_KEYS", key.size == 8)
                .with("FLOAT_KEYS", key.scalar.is_float())
                .with("OF_NUMBERS", of_numbers)
                .finish("kernels::bounds::search", label)
        };
        Ok(Self { of_queries: shader(false, "bounds")?, of_numbers: shader(true, "key offsets")?, linked })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [&self.of_queries]
            .into_iter()
            .chain((!self.linked.inputs[0].scalar.is_float()).then_some(&self.of_numbers))
            .collect()
    }

    pub fn plan(&self, planner: &mut Planner, keys: &Source, queries: Queries, output: View) -> Result<()> {
        let (limits, scalar) = (planner.limits, self.linked.inputs[0].scalar);
        if !keys.views.iter().all(|view| view.fits_binding(&limits)) {
            return Err(planner.too_small("`max_storage_buffer_binding_size`, which must hold all the keys"));
        }
        if keys.len.capacity.max(output.len) >= NONE.into() {
            return Err(Error::Unsupported("bounds count in 32 bits; give fewer than 2³² - 1 keys and queries".into()));
        }
        let shader = if let Queries::Given { .. } = queries { &self.of_queries } else { &self.of_numbers };
        let search = (Dispatch::new(shader, 0u32).read(keys, &limits))
            .keyed(scalar, KeyOrder::of(widened(scalar).scalar, false))
            .set("length", keys.len);
        let (search, len, window) = match queries {
            Queries::Numbers { shift } => (search.set("shift", shift), output.len.into(), u64::MAX),
            Queries::Given { view, len, is_upper, rows: 1 } => {
                (search.set("is_upper", is_upper), len, view.window(&limits))
            }
            Queries::Given { view, len, is_upper, rows } => {
                let search = search.set("length", keys.len.capacity / rows).set("row_queries", view.len / rows);
                (search.set("is_upper", is_upper), len, view.window(&limits))
            }
        };
        // A GPU hides a search's waits only behind other searches, so each invocation has one.
        let workgroup = u64::from(shader.geometry.workgroup);
        let share = if planner.platform.tuning().striped { workgroup } else { share_of(planner, shader, SEARCH_STEPS) };
        let window = window.min(output.window(&limits)).min(power_of_two_floor(limits.workgroups.into()) * share);
        for (first, count) in split(output.len, window) {
            let part = len.window(first, count);
            let mut search = (search.clone().groups(part.div_ceil(share)).write(output.part(first, count), &limits))
                .set("count", part)
                .set("share", share)
                .set("first_query", first);
            if let Queries::Given { view, .. } = queries {
                let (range, start) = view.part(first, count).binding(&limits);
                search =
                    search.bind(Binding::Words(1), range).set("input.start_b", start).set("input.step_b", view.stride);
            }
            planner.push(search)?;
        }
        Ok(())
    }
}
