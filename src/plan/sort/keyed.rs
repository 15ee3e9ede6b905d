//! Keys that a user's function makes of the elements. It runs once for each, so it may round as it likes.

use crate::Result;
use crate::plan::core::{Planner, Source, View};
use crate::plan::map::Mapper;
use crate::types::Layout;
use crate::wgsl::LinkedSpec;

/// `inner` works on the keys.
#[derive(Debug)]
pub(crate) struct Keyed<P> {
    pub mapper: Mapper,
    pub inner: P,
}

impl<P> Keyed<P> {
    pub fn new(linked: LinkedSpec, key: Layout, inner: P) -> Result<Self> {
        Ok(Self { mapper: Mapper::new(linked, key, false)?, inner })
    }

    pub fn keys_of(&self, planner: &mut Planner, source: &Source) -> Result<View> {
        let keys = planner.temporary_of(self.mapper.result, source.len.capacity)?;
        self.mapper.plan(planner, source, keys).map(|()| keys)
    }
}
