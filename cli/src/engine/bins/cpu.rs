//! The CPU reference for each bin, as a backend and as a check of the GPU. Memory grows with the bins alone.

use super::task::{Backend, Task, Totals};
use crate::dtype::{Dtype, Value};
use crate::engine::results::Results;
use crate::engine::verdict;
use crate::input::Chunk;
use std::cmp::Ordering;
use wgpu_reduce::dynamic::Values;
use wgpu_reduce::dynamic::reference::{Checker, Reducer};
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

pub fn backend(task: &Task) -> Result<Box<dyn Backend>> {
    let Some(request) = task.request() else {
        return Ok(Box::new(Counts { task: task.clone(), counts: vec![0; task.bins() + 1] }));
    };
    let (dtype, op) = (request.dtype, request.operator());
    let reducers = (0..task.bins()).map(|_| Reducer::new(dtype.scalar(), &op)).collect::<Result<_>>()?;
    Ok(Box::new(Reducers { dealer: Dealer::new(task, dtype), reducers }))
}

/// The bin of each place. One that has none gets the number after the last bin's.
fn bins_of(task: &Task, places: &[u8]) -> Vec<u32> {
    let Task::Histogram { edges, dtype, .. } = task else { return bytemuck::pod_collect_to_vec(places) };
    let (&last, lower_edges) = edges.values().split_last().expect("a bin has two edges");
    let bin = |value: Value| {
        let reached = lower_edges.partition_point(|&edge| value.compare(edge).is_some_and(Ordering::is_ge));
        let is_inside = reached > 0 && value.compare(last).is_some_and(Ordering::is_le);
        if is_inside { reached as u32 - 1 } else { edges.bins() }
    };
    dtype.values(places).map(bin).collect()
}

struct Counts {
    task: Task,
    /// The last is of the values that were left out.
    counts: Vec<u64>,
}

impl Backend for Counts {
    fn feed(&mut self, places: &[u8], _: &[u8]) -> Result<()> {
        bins_of(&self.task, places).into_iter().for_each(|bin| self.counts[bin as usize] += 1);
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        let left_out = self.counts.pop().unwrap_or(0);
        Ok(Totals { outputs: bytemuck::cast_slice(&self.counts).to_vec(), left_out })
    }
}

/// Sorts a batch's terms by bin, since a reducer is far quicker on many at once.
struct Dealer {
    task: Task,
    /// Of the terms.
    dtype: Dtype,
    sorted: Chunk,
    left_out: u64,
}

impl Dealer {
    fn new(task: &Task, dtype: Dtype) -> Self {
        Self { task: task.clone(), dtype, sorted: Chunk::default(), left_out: 0 }
    }

    /// The terms of each bin in turn, in input order.
    fn deal(&mut self, places: &[u8], terms: &[u8]) -> impl Iterator<Item = Values<'_>> {
        let bins = bins_of(&self.task, places);
        let (dtype, size) = (self.dtype, self.dtype.size());
        let mut next = vec![0; self.task.bins() + 1];
        bins.iter().for_each(|&bin| next[bin as usize] += size);
        self.left_out += (next[self.task.bins()] / size) as u64;
        next.iter_mut().fold(0, |start, bytes| start + std::mem::replace(bytes, start));
        let sorted = self.sorted.resize(terms.len());
        for (&bin, term) in bins.iter().zip(terms.chunks_exact(size)) {
            sorted[next[bin as usize]..][..size].copy_from_slice(term);
            next[bin as usize] += size;
        }
        let sorted = self.sorted.bytes();
        next.into_iter().scan(0, move |start, end| Some(dtype.view(&sorted[std::mem::replace(start, end)..end])))
    }
}

struct Reducers {
    dealer: Dealer,
    reducers: Vec<Reducer>,
}

impl Backend for Reducers {
    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        let mut dealt = self.reducers.iter_mut().zip(self.dealer.deal(places, terms));
        dealt.try_for_each(|(reducer, terms)| reducer.feed_threaded(terms))
    }

    fn finish(&mut self) -> Result<Totals> {
        let outputs = self.reducers.drain(..).flat_map(|reducer| reducer.result()).collect();
        Ok(Totals { outputs, left_out: self.dealer.left_out })
    }
}

/// Follows a [`Backend`] call for call.
pub struct Check(Checking);

enum Checking {
    Counts(Box<dyn Backend>, Tolerance),
    Reductions { dealer: Dealer, judges: Vec<Checker>, output_size: usize },
}

impl Check {
    pub fn new(task: &Task, tolerance: Tolerance) -> Result<Self> {
        let Some(request) = task.request() else { return Ok(Self(Checking::Counts(backend(task)?, tolerance))) };
        let (dtype, op, output_size) = (request.dtype, request.operator(), Results::new(request).output_size);
        let judge = |_| Checker::new(dtype.scalar(), &op, tolerance, Grouping::Tree);
        let judges = (0..task.bins()).map(judge).collect::<Result<_>>()?;
        Ok(Self(Checking::Reductions { dealer: Dealer::new(task, dtype), judges, output_size }))
    }

    pub fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        match &mut self.0 {
            Checking::Counts(counts, _) => counts.feed(places, terms),
            Checking::Reductions { dealer, judges, .. } => {
                let mut dealt = judges.iter_mut().zip(dealer.deal(places, terms));
                dealt.try_for_each(|(judge, terms)| judge.feed(terms))
            }
        }
    }

    pub fn verdict(self, outputs: &[u8]) -> Result<Verdict> {
        match self.0 {
            Checking::Counts(mut counts, tolerance) => {
                verdict::compare(Dtype::U64, outputs, &counts.finish()?.outputs, tolerance)
            }
            Checking::Reductions { judges, output_size, .. } if outputs.len() == judges.len() * output_size => {
                let mut judged = judges.into_iter().zip(outputs.chunks_exact(output_size));
                judged
                    .try_fold(Verdict::default(), |verdict, (judge, output)| Ok(verdict.merge(judge.verdict(output)?)))
            }
            Checking::Reductions { .. } => Err(Error::Incomplete),
        }
    }
}
