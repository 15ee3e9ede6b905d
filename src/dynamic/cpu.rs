//! The carry tree and the fixed scan order, fed chunks of any size.

use super::built_in::{Reducing, Scanning};
use super::op::Op;
use super::resolved::Resolved;
use super::values::Values;
use crate::op::{Position, unless_wrapped};
use crate::{Result, Scalar};
use std::sync::Arc;

/// The most elements that are widened at once.
const CHUNK: usize = 1 << 20;

pub(super) fn chunks(values: Values<'_>) -> impl Iterator<Item = Values<'_>> {
    (0..values.len()).step_by(CHUNK).map(move |first| values.part(first, CHUNK.min(values.len() - first)))
}

/// As [`reference::Reducer`](crate::reference::Reducer).
pub struct Reducer {
    pub(super) resolved: Arc<Resolved>,
    members: Vec<Box<dyn Reducing>>,
}

impl Reducer {
    /// A reducer of such elements that holds nothing yet.
    pub fn new(element: Scalar, op: impl Into<Op>) -> Result<Self> {
        Ok(Self::of(Resolved::of(element, op.into())?.into()))
    }

    pub(super) fn of(resolved: Arc<Resolved>) -> Self {
        Self { members: resolved.members.iter().map(|member| member.built_in.reducer()).collect(), resolved }
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.members.iter_mut().for_each(|part| part.restart(base));
    }

    /// Appends `values`.
    pub fn feed(&mut self, values: Values) -> Result<()> {
        self.feed_by(values, |part, chunk| part.feed(chunk))
    }

    /// As [`feed`](Self::feed), on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn feed_threaded(&mut self, values: Values) -> Result<()> {
        self.feed_by(values, |part, chunk| part.feed_threaded(chunk))
    }

    /// On threads if the feature `rayon` is on.
    pub(super) fn feed_fastest(&mut self, values: Values) -> Result<()> {
        #[cfg(feature = "rayon")]
        return self.feed_threaded(values);
        #[cfg(not(feature = "rayon"))]
        self.feed(values)
    }

    fn feed_by(&mut self, values: Values, feed: fn(&mut dyn Reducing, Values)) -> Result<()> {
        self.resolved.admit(values)?;
        chunks(values).for_each(|chunk| self.members.iter_mut().for_each(|part| feed(&mut **part, chunk)));
        Ok(())
    }

    /// The result of the values so far.
    pub fn result(&self) -> Vec<u8> {
        let (mut stored, mut own) = (Vec::new(), Vec::new());
        if self.resolved.is_plain() {
            self.members[0].result(&mut stored);
            return stored;
        }
        for (member, part) in self.resolved.members.iter().zip(&self.members) {
            own.clear();
            part.result(&mut own);
            member.store(&own, &mut stored);
        }
        stored
    }
}

/// As [`reference::Scanner`](crate::reference::Scanner).
pub struct Scanner {
    pub(super) resolved: Arc<Resolved>,
    pub(super) is_exclusive: bool,
    members: Vec<Box<dyn Scanning>>,
}

impl Scanner {
    /// An inclusive scan of such elements, in the fixed order.
    pub fn new(element: Scalar, op: impl Into<Op>) -> Result<Self> {
        Resolved::of(element, op.into()).map(|resolved| Self::of(resolved.into(), false))
    }

    /// Starts afresh, and makes output `i` hold the values before `i`.
    #[must_use]
    pub fn exclusive(self) -> Self {
        Self::of(self.resolved, true)
    }

    fn of(resolved: Arc<Resolved>, is_exclusive: bool) -> Self {
        let members = resolved
            .members
            .iter()
            .map(|member| member.built_in.scanner(is_exclusive, resolved.wgsl.is_running))
            .collect();
        Self { resolved, is_exclusive, members }
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.members.iter_mut().for_each(|part| part.restart(base));
    }

    /// Appends `values`, and returns an output for each.
    pub fn feed(&mut self, values: Values) -> Result<Vec<u8>> {
        self.resolved.admit(values)?;
        unless_wrapped(|| self.outputs(values))
    }

    fn outputs(&mut self, values: Values) -> Vec<u8> {
        let mut stored = Vec::new();
        for chunk in chunks(values) {
            if self.resolved.is_plain() {
                self.members[0].feed(chunk, &mut stored);
                continue;
            }
            let mut outputs = vec![Vec::new(); self.members.len()];
            self.members.iter_mut().zip(&mut outputs).for_each(|(part, own)| part.feed(chunk, own));
            let mut each: Vec<_> = outputs.iter().map(|own| own.chunks_exact(own.len() / chunk.len())).collect();
            for _ in 0..chunk.len() {
                for (member, own) in self.resolved.members.iter().zip(&mut each) {
                    member.store(own.next().unwrap_or_default(), &mut stored);
                }
            }
        }
        stored
    }
}
