//! The CPU's reduce stream and a GPU's, behind one interface.

use bytemuck::Pod;
use wgpu_reduce::op::Twin;
use wgpu_reduce::{Item, Result, StreamState, blocking, reference};

/// A rank merges where it reduced, so a rank with a GPU needs no twin, and one with a twin needs no GPU.
pub(crate) trait Stream<R> {
    fn merge(&mut self, state: &StreamState) -> Result<()>;
    fn state(&mut self) -> Result<StreamState>;
    fn finish(self: Box<Self>) -> Result<R>;
}

impl<T: Item, O: Twin<T>> Stream<O::Output> for reference::ReduceStream<T, O> {
    fn merge(&mut self, state: &StreamState) -> Result<()> {
        Self::merge(self, state)
    }

    fn state(&mut self) -> Result<StreamState> {
        Self::state(self)
    }

    fn finish(self: Box<Self>) -> Result<O::Output> {
        Self::finish(*self)
    }
}

impl<T: Item, R: Pod> Stream<R> for blocking::ReduceStream<T, R> {
    fn merge(&mut self, state: &StreamState) -> Result<()> {
        Self::merge(self, state)
    }

    fn state(&mut self) -> Result<StreamState> {
        Self::state(self)
    }

    fn finish(self: Box<Self>) -> Result<R> {
        Self::finish(*self)
    }
}
