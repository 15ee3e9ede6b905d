//! Binary searches of sorted keys.

use super::runtime::{Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::{Integer, Number};
use crate::plan::{Bounder, Choices, Queries, Spec};
use crate::types::Layout;
use crate::{Error, Result};

operation! {
    /// A compiled search of keys `K` that are in the ascending order of a [`Sort`](super::Sort), and fit one binding. Keys
    /// that are not sorted give some place within them.
    ///
    /// ```
    /// use wgpu_reduce::blocking::Gpu;
    ///
    /// let gpu = Gpu::open()?;
    /// let (cells, offsets) = (gpu.upload(&[0u32, 0, 2, 2, 2])?, gpu.allocate(5)?);
    /// gpu.run(&gpu.context().bounds::<u32>().compile_lazily()?.bind_offsets(&cells, 4, &offsets)?)?;
    /// assert_eq!(gpu.read(&offsets)?, [0, 2, 2, 5, 5]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    plain Bounds<K>: Bounder { rows: u64, shift: u32 }
}

impl Context {
    /// Begins a search. See [`Bounds`] for an example.
    pub fn bounds<K: Number>(&self) -> Builder<Bounds<K>> {
        Builder::new(self, Spec::tallying::<K>(), Choices::default())
    }
}

impl<K> Bounds<K> {
    /// The same search, where the keys and the queries each make so many rows, and a query is sought in its own row alone.
    /// Places count from a row's start.
    #[must_use]
    pub fn rows(&self, rows: u64) -> Self {
        Self { rows: Some(rows), ..self.clone() }
    }

    /// Plans, for each query, how many keys come before it: the place of the first that does not.
    pub fn bind_lower(
        &self,
        keys: impl Into<Input<K>>,
        queries: impl Into<Slice<K>>,
        places: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        self.bind_queries(&keys.into().raw, &queries.into().raw, &places.into().raw, false)
    }

    /// The same, counting the keys that equal it too.
    pub fn bind_upper(
        &self,
        keys: impl Into<Input<K>>,
        queries: impl Into<Slice<K>>,
        places: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        self.bind_queries(&keys.into().raw, &queries.into().raw, &places.into().raw, true)
    }

    fn bind_queries(&self, keys: &RawInput, queries: &RawSlice, places: &RawSlice, is_upper: bool) -> Result<Plan> {
        if self.shift.is_some() {
            return Err(Error::Invalid("`shift` applies to offsets alone; leave it out, and shift the queries".into()));
        }
        self.compiled.bind(|binder, bounder| {
            let (keys, key, rows) = (binder.source(keys, &bounder.linked)?, bounder.linked.inputs[0], self.rows.unwrap_or(1));
            let mut len = binder.view("slice of queries", queries, key)?.len.into();
            let view = binder.beside("slice of queries", queries, key, &mut len)?;
            let is_even = rows > 0 && keys.len.capacity.is_multiple_of(rows) && view.len.is_multiple_of(rows);
            if !is_even || (rows > 1 && keys.len.is_live()) {
                return Err(Error::Invalid(format!(
                    "{} keys and {} queries do not make {rows} rows; give both a multiple of that, and the keys no `len_from`",
                    keys.len.capacity, view.len
                )));
            }
            let places = binder.output("output", places, Layout::WORD, view.len, "one for each query")?;
            bounder.plan(&mut binder.planner, &keys, Queries::Given { view, len, is_upper, rows }, places)
        })
    }
}

impl<K: Integer> Bounds<K> {
    /// The same search, whose offsets are those of `key >> bits`, as where the low bits hold a depth.
    #[must_use]
    pub fn shift(&self, bits: u32) -> Self {
        Self { shift: Some(bits), ..self.clone() }
    }

    /// Plans the lower bounds of the numbers 0 to `count`. They are the `count + 1` offsets of the segments whose keys are
    /// `0..count`.
    pub fn bind_offsets(&self, keys: impl Into<Input<K>>, count: u32, offsets: impl Into<Slice<u32>>) -> Result<Plan> {
        let (keys, offsets, shift) = (keys.into().raw, offsets.into().raw, self.shift.unwrap_or(0));
        let bits = 8 * size_of::<K>() as u32;
        if shift >= bits {
            return Err(Error::Range(format!("a shift of {shift} leaves nothing of a key; keep it below {bits}")));
        } else if self.rows.is_some() {
            return Err(Error::Invalid("`rows` applies to queries alone; leave it out for offsets".into()));
        }
        self.compiled.bind(|binder, bounder| {
            let keys = binder.source(&keys, &bounder.linked)?;
            let offsets = binder.output(
                "output",
                &offsets,
                Layout::WORD,
                u64::from(count) + 1,
                "one for each key and one more",
            )?;
            bounder.plan(&mut binder.planner, &keys, Queries::Numbers { shift }, offsets)
        })
    }
}

impl Gpu {
    async fn run_bounds<K: Number>(&self, keys: &[K], queries: &[K], is_upper: bool) -> Result<Vec<u32>> {
        let (bounds, places) =
            (self.context().bounds::<K>().compile_for_host(0)?, self.allocate(queries.len() as u64)?);
        let (keys, queries) = (Input::from(self.upload_paced(keys).await?), self.upload_paced(queries).await?);
        self.run_and_read(Some(&bounds.bind_queries(&keys.raw, &queries.raw, &places.raw, is_upper)?), &places).await
    }
}

host_calls! { Gpu;
    /// For each query, how many of the sorted `keys` come before it. See [`Bounds`].
    pub async fn lower_bounds[K: Number](&self, keys: &[K], queries: &[K]) -> Result<Vec<u32>> {
        self.run_bounds(keys, queries, false).await
    }

    /// The same, counting the keys that equal it too.
    pub async fn upper_bounds[K: Number](&self, keys: &[K], queries: &[K]) -> Result<Vec<u32>> {
        self.run_bounds(keys, queries, true).await
    }

    /// The `count + 1` offsets of the keys `0..count` among the sorted `keys`.
    pub async fn key_offsets[K: Integer](&self, keys: &[K], count: u32) -> Result<Vec<u32>> {
        let (bounds, offsets) = (self.context().bounds::<K>().compile_for_host(0)?, self.allocate(u64::from(count) + 1)?);
        self.run_and_read(Some(&bounds.bind_offsets(self.upload_paced(keys).await?, count, &offsets)?), &offsets).await
    }
}
