//! Hands each bin its terms in input order, in memory that grows neither with the terms nor with the bins.
//!
//! A reducer takes hundreds of bytes and is far quicker on many terms at once, so there are only a few thousand. If the
//! bins are more, each span of so many has its terms put on a shelf, and the spans take their turns at the end.

use super::places::for_each_bin;
use super::task::Task;
use crate::dtype::{Dtype, with_size};
use crate::failure::Failure;
use crate::input::Chunk;
use crate::shelf::Shelf;
use std::borrow::Cow;
use std::io::Read;
use wgpu_reduce::dynamic::Values;
use wgpu_reduce::{Error, Result};

const SPAN: usize = 1 << 12;
/// How many terms are sorted at once.
const AT_ONCE: usize = 1 << 19;

/// Whatever takes one bin's terms.
pub trait Hand {
    fn feed(&mut self, terms: Values) -> Result<()>;
    fn restart(&mut self);
}

pub struct Dealer<H> {
    task: Task,
    span: Span<H>,
    /// Each item is a term, and then its bin within its span as a `u16`.
    shelf: Option<Shelf>,
    pub left_out: u64,
}

impl<H: Hand> Dealer<H> {
    /// `dtype` is that of the terms.
    pub fn new(task: &Task, dtype: Dtype, hand: impl Fn() -> Result<H>) -> Result<Self> {
        let hands = (0..task.bins().min(SPAN)).map(|_| Ok((hand()?, false))).collect::<Result<_>>()?;
        let shelf = (task.bins() > SPAN).then(|| Shelf::new(task.bins().div_ceil(SPAN)));
        Ok(Self { task: task.clone(), span: Span { dtype, hands, sorted: Chunk::default() }, shelf, left_out: 0 })
    }

    pub fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        let bins: Cow<[u32]> = match &self.task {
            Task::Groups { .. } => bytemuck::cast_slice(places).into(),
            Task::Histogram { edges, dtype, .. } => {
                let mut bins = Vec::new();
                for_each_bin(edges, *dtype, places, |bin| bins.push(bin));
                self.left_out += bins.iter().filter(|&&bin| bin == edges.bins()).count() as u64;
                bins.into()
            }
        };
        with_size!(self.span.dtype, N => self.take::<N>(&bins, terms.as_chunks().0))
    }

    fn take<const N: usize>(&mut self, bins: &[u32], terms: &[[u8; N]]) -> Result<()> {
        let count = self.task.bins();
        for (bins, terms) in bins.chunks(AT_ONCE).zip(terms.chunks(AT_ONCE)) {
            let placed = bins.iter().map(|&bin| bin as usize).zip(terms).filter(|&(bin, _)| bin < count);
            let Some(shelf) = &mut self.shelf else {
                self.span.deal(placed)?;
                continue;
            };
            for (bin, term) in placed {
                let mut item = [0; 10];
                item[..N].copy_from_slice(term);
                item[N..N + 2].copy_from_slice(&((bin % SPAN) as u16).to_le_bytes());
                shelf.write(bin / SPAN, &item[..N + 2]).map_err(as_error)?;
            }
        }
        Ok(())
    }

    /// Shows each bin's hand in turn, and whether it was fed at all.
    pub fn finish(&mut self, mut show: impl FnMut(&H, bool) -> Result<()>) -> Result<()> {
        let (span, mut items) = (&mut self.span, Vec::new());
        let Some(shelf) = self.shelf.take() else { return span.close(self.task.bins(), &mut show) };
        for (first, mut strip) in (0..).step_by(SPAN).zip(shelf.into_sources()) {
            let most = (AT_ONCE * (span.dtype.size() + 2)) as u64;
            while strip.by_ref().take(most).read_to_end(&mut items).map_err(Failure::spooling).map_err(as_error)? > 0 {
                with_size!(span.dtype, N => span.deal::<N>(items.chunks_exact(N + 2).map(|item| {
                    (u16::from_le_bytes([item[N], item[N + 1]]).into(), item.first_chunk().expect("it has N bytes"))
                })))?;
                items.clear();
            }
            span.close(self.task.bins() - first, &mut show)?;
        }
        Ok(())
    }
}

/// Backends fail as the library does, and this error of its comes out as bad usage again.
fn as_error(failure: Failure) -> Error {
    Error::Invalid(failure.message().into())
}

struct Span<H> {
    dtype: Dtype,
    /// With whether it has been fed.
    hands: Vec<(H, bool)>,
    sorted: Chunk,
}

impl<H: Hand> Span<H> {
    /// Sorts the terms by counting.
    fn deal<'a, const N: usize>(&mut self, placed: impl Iterator<Item = (usize, &'a [u8; N])> + Clone) -> Result<()> {
        let mut next = vec![0; self.hands.len()];
        placed.clone().for_each(|(bin, _)| next[bin] += 1);
        let count = next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let sorted = self.sorted.resize(count * N).as_chunks_mut().0;
        for (bin, term) in placed {
            sorted[next[bin]] = *term;
            next[bin] += 1;
        }
        let mut start = 0;
        for ((hand, is_fed), end) in self.hands.iter_mut().zip(next) {
            if end > start {
                hand.feed(self.dtype.view(sorted[start..end].as_flattened()))?;
                (*is_fed, start) = (true, end);
            }
        }
        Ok(())
    }

    fn close(&mut self, most: usize, show: &mut impl FnMut(&H, bool) -> Result<()>) -> Result<()> {
        for (hand, is_fed) in self.hands.iter_mut().take(most) {
            show(hand, *is_fed)?;
            if std::mem::take(is_fed) {
                hand.restart();
            }
        }
        Ok(())
    }
}
